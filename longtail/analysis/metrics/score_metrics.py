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
WithInfluence = tuple[float, Array]


def _mean(losses: Array, weights: Array) -> WithInfluence:
    value = float(weights @ losses)
    return value, weights * (losses - value)


def log_loss(scores: Scores, weights: Array) -> dict[str, WithInfluence]:
    """The mean of -ln(the probability given to the true class), also called cross-entropy.

    0 is perfect, and saying 'all equally likely' costs ln(classes). There is no upper limit, so one
    confident mistake can outweigh many good answers. Giving the truth 0.55 costs 0.598, and giving
    it 0.95 costs 0.051, though both count as right for accuracy.
    """
    return {"log_loss": _mean(-scores.true_log_probability[0], weights)}


def brier(scores: Scores, weights: Array) -> dict[str, WithInfluence]:
    """The mean squared distance from the probabilities to the truth (Brier 1950). 0 is perfect.

    As in scikit-learn, it sums over the classes and reaches 2, but with two classes it takes the
    positive's alone and reaches 1. Giving a positive case 0.8 costs (1 - 0.8)² = 0.04. Unlike log
    loss it is bounded, so no single row can dominate.
    """
    probabilities, truth = scores.probabilities, scores.truth
    if probabilities.ndim == 1:
        return {"brier": _mean((probabilities - truth) ** 2, weights)}
    squares = np.einsum("ij,ij->i", probabilities, probabilities)
    return {"brier": _mean(squares - 2 * probabilities[np.arange(len(truth)), truth] + 1, weights)}


@dataclass(frozen=True, eq=False)
class Reliability:
    """What the model claimed for each row and what happened, in equal-width bins."""

    claimed: Array
    happened: Array
    bin: Array

    @classmethod
    def of(cls, scores: Scores) -> "Reliability":
        """The claims of some scores: the positive's probability or, of many, the winner's."""
        if scores.predictions.kind == "confidence":
            claimed, happened = scores.given, scores.predictions.predicted == scores.truth
        elif scores.positive is not None:
            claimed, happened = scores.probabilities, scores.truth == 1
        else:
            claimed, happened = scores.probabilities.max(axis=1), scores.best_class == scores.truth
        return cls(
            claimed, np.asarray(happened), np.minimum((claimed * BINS).astype(int), BINS - 1)
        )


def calibration_error(scores: Scores, weights: Array) -> dict[str, WithInfluence]:
    """The mean gap between what was claimed and what happened (Naeini et al. 2015), from 0 to 1.

    Rows are put in 15 bins by their claim. If the rows that were '90% sure' are right 70% of the
    time, their bin's gap is 0.2. It says nothing about skill: a model that always gives the class
    shares has no gap.
    """
    rows = Reliability.of(scores)
    gaps = rows.happened - rows.claimed
    direction = np.sign(np.bincount(rows.bin, weights * gaps, BINS))
    return {"ece": _mean(direction[rows.bin] * gaps, weights)}


def ranking_quality(scores: Scores, weights: Array) -> dict[str, WithInfluence]:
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
        levels = Levels(column, scores.truth == label, weights)
        for metric in (roc_auc, average_precision):
            value, influence = metric(levels)
            total, total_influence = totals[metric.__name__]
            totals[metric.__name__] = (
                total + value / len(labels),
                total_influence + influence / len(labels),
            )
    return totals


class Levels:
    """Rows sorted once, from the highest score down. Tied rows share a level."""

    def __init__(self, score: Array, is_positive: Array, weights: Array) -> None:
        self._is_positive, self._weights = is_positive, weights
        self._level = np.unique(-score, return_inverse=True)[1]
        self.positive = np.bincount(self._level, weights * is_positive)
        self.negative = np.bincount(self._level, weights * ~is_positive)
        self.true_positives = self.positive.cumsum()
        self.false_positives = self.negative.cumsum()

    def influence(self, if_positive: Array, if_negative: Array) -> Array:
        """Each row's influence, from what a positive or a negative at each level has."""
        per_weight = np.where(self._is_positive, if_positive[self._level], if_negative[self._level])
        return np.asarray(self._weights * per_weight)


def roc_auc(levels: Levels) -> WithInfluence:
    """The chance that a random positive outscores a random negative, a tie counting as half.

    That equals the area under the ROC curve (Hanley and McNeil 1982). 1 is perfect and 0.5 is
    guessing. Neither a threshold nor the rarity of positives changes it. Here three of the four
    pairs are in order:

    >>> levels = Levels(np.array([1, 2, 3, 4]), np.array([0, 1, 0, 1]) == 1, np.full(4, 0.25))
    >>> roc_auc(levels)[0]
    0.75
    """
    positives, negatives = levels.true_positives[-1], levels.false_positives[-1]
    outranks = 1 - (levels.false_positives - levels.negative / 2) / negatives
    outranked = (levels.true_positives - levels.positive / 2) / positives
    area = float(levels.positive @ outranks / positives)
    return area, levels.influence((outranks - area) / positives, (outranked - area) / negatives)


def average_precision(levels: Levels) -> WithInfluence:
    """The mean, over the positives, of the precision at the threshold that just catches each.

    1 is perfect, and guessing gets about the share of positives, so it falls as they become
    rarer. Here the positives are caught at precisions of 1 and 2/3:

    >>> levels = Levels(np.array([1, 2, 3, 4]), np.array([0, 1, 0, 1]) == 1, np.full(4, 0.25))
    >>> round(average_precision(levels)[0], 3)
    0.833
    """
    positives = levels.true_positives[-1]
    flagged = levels.true_positives + levels.false_positives
    precision = ratio(levels.true_positives, flagged, 0.0)
    average = float(levels.positive @ precision / positives)
    # A row also moves the precision at every level from its own down.
    leverage = ratio(levels.positive, flagged, 0.0)
    lifts = (leverage * (1 - precision))[::-1].cumsum()[::-1]
    drags = (leverage * precision)[::-1].cumsum()[::-1]
    return average, levels.influence((precision - average + lifts) / positives, -drags / positives)
