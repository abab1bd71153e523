"""What a threshold does, as the four counts of a confusion matrix."""

from dataclasses import dataclass

import numpy as np

from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import FLAGGED_SHARE


@dataclass(frozen=True)
class Tally:
    """Test rows as they are or, if `scaled`, reweighted cases for every 100 positives."""

    caught: float
    missed: float
    alarms: float
    cleared: float
    scaled: bool = False

    @property
    def cases(self) -> float:
        return self.caught + self.missed + self.alarms + self.cleared

    @property
    def precision(self) -> float:
        return _share(self.caught, self.alarms)

    @property
    def recall(self) -> float:
        return _share(self.caught, self.missed)

    @property
    def f1(self) -> float:
        return _share(2 * self.caught, self.alarms + self.missed)

    def per_100_positives(self) -> "Tally":
        """
        >>> Tally(0.0025, 0.0075, 0.02, 0.97).per_100_positives()
        Tally(caught=25.0, missed=75.0, alarms=200.0, cleared=9700.0, scaled=True)
        """
        scale = 100 / (self.caught + self.missed)
        caught, missed = scale * self.caught, scale * self.missed
        return Tally(caught, missed, scale * self.alarms, scale * self.cleared, scaled=True)


def _share(part: float, rest: float) -> float:
    return part / (part + rest) if part + rest else np.nan


def tally_of(result: Result, name: str) -> Tally | None:
    """The rule's four counts on the test rows. If cross-fitted, they are a forecast."""
    outcome = result.outcome(name)
    if (
        result.binarisation is None
        or outcome.decided is None
        or (result.pricing and result.pricing.queues)
    ):
        return None
    rows = outcome.rows
    weights = None if rows.counts_rows else rows.weights()
    cells = np.bincount(2 * rows.truth + outcome.decided, weights, 4)
    cleared, alarms, missed, caught = cells.tolist()
    tally = Tally(caught, missed, alarms, cleared)
    return tally if rows.counts_rows else tally.per_100_positives()


def flagged_share(result: Result, name: str) -> float:
    """The share of cases that the rule flags. NaN if there are no such decisions."""
    outcome = result.outcome(name)
    if result.binarisation is None or not result.has_decisions(name):
        return np.nan
    counts = outcome.counts()
    if not counts.predicted[0] and not (result.pricing and result.pricing.queues):
        return 1.0
    return float(FLAGGED_SHARE.score(counts))


def flags_everything(result: Result, name: str) -> bool:
    outcome = result.outcome(name)
    cut = outcome.rule.cut
    return cut is not None and bool(outcome.scores().positive_score.min() >= cut)
