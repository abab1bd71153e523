"""Metrics of the scores themselves.

Each returns its value and every row's influence: the change in the value when that row is counted
once more, to first order. A resample is then a sum, not a new sort
(for AUC this is DeLong's method). Row weights sum to 1.
"""

from dataclasses import dataclass

import numpy as np

from longtail.analysis.metrics.counts import ratio
from longtail.analysis.metrics.scores import Scores
from longtail.predictions import Array

BINS = 15
Estimate = tuple[float, Array]


def _mean(losses: Array, weights: Array) -> Estimate:
    value = float(weights @ losses)
    return value, weights * (losses - value)


def log_loss(scores: Scores, weights: Array) -> dict[str, Estimate]:
    return {"log_loss": _mean(-scores.true_log_probability[0], weights)}


def brier(scores: Scores, weights: Array) -> dict[str, Estimate]:
    """As scikit-learn's: summed over classes, but the positive class alone when there are two."""
    chances, truth = scores.probabilities, scores.truth
    if chances.ndim == 1:
        return {"brier": _mean((chances - truth) ** 2, weights)}
    squares = np.einsum("ij,ij->i", chances, chances)
    return {"brier": _mean(squares - 2 * chances[np.arange(len(truth)), truth] + 1, weights)}


@dataclass(frozen=True, eq=False)
class Reliability:
    """What the model claimed for each row and what happened, in equal-width bins."""

    claimed: Array
    happened: Array
    bin: Array

    @classmethod
    def of(cls, scores: Scores) -> "Reliability":
        """With two classes the claim is the positive's probability; with more, the winner's."""
        if scores.predictions.kind == "confidence":
            claimed, happened = scores.given, scores.predictions.predicted == scores.truth
        elif scores.positive is not None:
            claimed, happened = scores.probabilities, scores.truth == 1
        else:
            claimed, happened = scores.probabilities.max(axis=1), scores.best_class == scores.truth
        return cls(
            claimed, np.asarray(happened), np.minimum((claimed * BINS).astype(int), BINS - 1)
        )


def calibration_error(scores: Scores, weights: Array) -> dict[str, Estimate]:
    rows = Reliability.of(scores)
    gaps = rows.happened - rows.claimed
    direction = np.sign(np.bincount(rows.bin, weights * gaps, BINS))
    return {"ece": _mean(direction[rows.bin] * gaps, weights)}


def ranking_quality(scores: Scores, weights: Array) -> dict[str, Estimate]:
    """ROC AUC and average precision: the positive class's, or the one-versus-rest macro mean."""
    present = np.flatnonzero(np.bincount(scores.truth, weights))
    totals = {name: (0.0, np.zeros(len(weights))) for name in ("roc_auc", "average_precision")}
    if len(present) < 2:
        return {name: (np.nan, zeros) for name, (_, zeros) in totals.items()}
    labels = [1] if scores.positive is not None else present
    for label in labels:
        column = (
            scores.one_versus_rest[:, label] if scores.positive is None else scores.positive_score
        )
        parts = _rank_one_class(column, scores.truth == label, weights)
        for (name, (total, effects)), (value, effect) in zip(totals.items(), parts, strict=True):
            totals[name] = total + value / len(labels), effects + effect / len(labels)
    return totals


def _rank_one_class(score: Array, is_positive: Array, weights: Array) -> tuple[Estimate, Estimate]:
    # Tied rows share a level, from the highest score down.
    level = np.unique(-score, return_inverse=True)[1]
    positive = np.bincount(level, weights * is_positive)
    negative = np.bincount(level, weights * ~is_positive)
    caught, alarms = positive.cumsum(), negative.cumsum()
    positives, negatives = caught[-1], alarms[-1]

    def influence(if_positive: Array, if_negative: Array) -> Array:
        return np.asarray(weights * np.where(is_positive, if_positive[level], if_negative[level]))

    outranks = 1 - (alarms - negative / 2) / negatives
    outranked = (caught - positive / 2) / positives
    auc = float(positive @ outranks / positives)

    flagged = caught + alarms
    precision = ratio(caught, flagged, 0.0)
    average = float(positive @ precision / positives)
    # A row also moves the precision at every level from its own down.
    leverage = ratio(positive, flagged, 0.0)
    lifts = (leverage * (1 - precision))[::-1].cumsum()[::-1]
    drags = (leverage * precision)[::-1].cumsum()[::-1]
    return (
        (auc, influence((outranks - auc) / positives, (outranked - auc) / negatives)),
        (average, influence((precision - average + lifts) / positives, -drags / positives)),
    )
