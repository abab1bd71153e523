"""Choosing a threshold afresh on each resample, so that intervals include selection variance.

Without this, two equal models held to one recall would often seem to differ clearly in precision.
"""

from dataclasses import dataclass

import numpy as np

from longtail.analysis.decisions.rules import Rule
from longtail.analysis.decisions.task import Task
from longtail.analysis.decisions.thresholds import best_steps
from longtail.analysis.metrics.counts import Counts, ratio
from longtail.analysis.metrics.scores import Scores
from longtail.analysis.uncertainty.resampling import Resampler
from longtail.predictions import Array, Predictions

CANDIDATES_EACH_SIDE = 60


@dataclass(frozen=True, eq=False)
class Retuned:
    """The threshold that each bootstrap resample chose."""

    cuts: Array
    """The candidates, highest first."""
    picks: Array
    """The candidate that each resample chose."""

    def counts(self, scores: Scores, weights: Array) -> Counts:
        """What each resample's choice does to these rows."""
        width = len(self.cuts) + 1
        totals = np.bincount(_slots(self.cuts, scores), weights, 2 * width)
        false_positives, true_positives = totals.reshape(2, width).cumsum(axis=1)
        return Counts.at_cuts(true_positives, false_positives, self.picks)


def retune(
    resampler: Resampler, rows: Predictions, weights: Array, rule: Rule, task: Task
) -> Retuned:
    """Choose the threshold again on each resample of the `rows` that `rule` was chosen on."""
    goal = task.request.goal
    assert goal and rule.cut is not None
    weights = task.cost_weighted(weights, rows.cases, goal.judged_by)
    scores = rule.scores(rows)
    cuts = _candidates(scores.positive_score, rule.cut)
    width = len(cuts) + 1
    # Validation rows are always weighted to a mix that is not their own.
    factors = resampler.class_factors(task.deployment is not None or rule.origin == "validation")
    totals = resampler.class_totals(_slots(cuts, scores), weights, 2 * width, factors)
    false_positives, true_positives = totals.reshape(-1, 2, width).cumsum(axis=2).swapaxes(0, 1)
    counts = Counts.at_cuts(true_positives, false_positives, slice(-1))
    required: Array | float = rule.required
    if goal.confident and goal.kind == "min_precision":
        # The margin for confidence grows as fewer cases are flagged, and so moves the cut further.
        flagged = counts.predicted[..., 1]
        as_chosen = weights @ (scores.positive_score >= rule.cut)
        required = goal.target + (required - goal.target) * np.sqrt(ratio(as_chosen, flagged, 1.0))
    picks, _ = best_steps(goal, required, counts)
    return Retuned(cuts, picks)


def _candidates(score: Array, chosen: float) -> Array:
    """Every cut next to the chosen one, and ever fewer further away."""
    values = np.unique(score)
    edges = np.concatenate([values[:1], values[:-1] / 2 + values[1:] / 2])
    edges = np.append(edges, values[-1] + 1e-6 * max(1.0, abs(values[-1])))
    away = np.geomspace(1, len(edges), CANDIDATES_EACH_SIDE).round().astype(int)
    places = np.searchsorted(values, chosen) + np.concatenate([-away, [0], away])
    return np.unique(np.append(edges[np.clip(places, 0, len(values))], chosen))[::-1]


def _slots(cuts: Array, scores: Scores) -> Array:
    """For each row, the first cut that flags it: among the negatives, then among the positives."""
    first = np.searchsorted(-cuts, -scores.positive_score)
    return np.asarray(first + (len(cuts) + 1) * scores.truth.astype(int))
