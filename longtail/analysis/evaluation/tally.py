"""What a threshold does, as the four counts of a confusion matrix."""

from dataclasses import dataclass

import numpy as np

from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import FLAGGED_SHARE


@dataclass(frozen=True)
class Tally:
    """A two-class confusion matrix: of test rows or, if `scaled`, for every 100 positives."""

    true_positives: float
    false_negatives: float
    false_positives: float
    true_negatives: float
    scaled: bool = False

    @property
    def cells(self) -> tuple[float, float, float, float]:
        """TP, FN, FP and TN."""
        return self.true_positives, self.false_negatives, self.false_positives, self.true_negatives

    @property
    def cases(self) -> float:
        return sum(self.cells)

    @property
    def precision(self) -> float:
        return _share(self.true_positives, self.false_positives)

    @property
    def recall(self) -> float:
        return _share(self.true_positives, self.false_negatives)

    @property
    def f1(self) -> float:
        return _share(2 * self.true_positives, self.false_positives + self.false_negatives)

    def per_100_positives(self) -> "Tally":
        """The same proportions, scaled to 100 positives.

        >>> Tally(0.0025, 0.0075, 0.02, 0.97).per_100_positives().cells
        (25.0, 75.0, 200.0, 9700.0)
        """
        scale = 100 / (self.true_positives + self.false_negatives)
        tp, fn, fp, tn = (scale * cell for cell in self.cells)
        return Tally(tp, fn, fp, tn, scaled=True)


def _share(part: float, rest: float) -> float:
    return part / (part + rest) if part + rest else np.nan


def tally_of(result: Result, name: str) -> Tally | None:
    """The rule's four counts on the test rows. If cross-fitted, they are a forecast."""
    scored = result.scored_run(name)
    if (
        result.binarisation is None
        or scored.decided is None
        or (result.pricing and result.pricing.queues)
    ):
        return None
    rows = scored.rows
    weights = None if rows.counts_rows else rows.weights()
    cells = np.bincount(2 * rows.truth + scored.decided, weights, 4)
    true_negatives, false_positives, false_negatives, true_positives = cells.tolist()
    tally = Tally(true_positives, false_negatives, false_positives, true_negatives)
    return tally if rows.counts_rows else tally.per_100_positives()


def flagged_share(result: Result, name: str) -> float:
    """The share of cases that the rule flags. NaN if there are no such decisions."""
    scored = result.scored_run(name)
    if result.binarisation is None or not result.has_decisions(name):
        return np.nan
    counts = scored.counts()
    if not counts.predicted[0] and not (result.pricing and result.pricing.queues):
        return 1.0
    return float(FLAGGED_SHARE.score(counts))


def flags_everything(result: Result, name: str) -> bool:
    """Whether a model's threshold lies at or below all its test scores."""
    scored = result.scored_run(name)
    cut = scored.rule.cut
    return cut is not None and bool(scored.scores().positive_score.min() >= cut)
