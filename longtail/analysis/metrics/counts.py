"""The three counts a class that every label metric is made from, and the per-class measures."""

from dataclasses import dataclass, field

import numpy as np

from longtail.predictions import Array


@dataclass(frozen=True, eq=False)
class TotalCost:
    """What some decisions cost in all. Leading dimensions are as in `Counts`.

    Attributes:
        if_always: (..., actions): what one action for every row would have cost.
        cases: the total weight of the rows.
    """

    paid: Array
    if_always: Array
    cases: Array

    @classmethod
    def of_errors(cls, cost_weighted: "Counts", cases: Array) -> "TotalCost":
        """The cost of two sides' errors, from counts in which a row weighs its error's price."""
        return cls((cost_weighted.true - cost_weighted.hits).sum(-1), cost_weighted.true, cases)


@dataclass(frozen=True, eq=False)
class Counts:
    """What is needed of a confusion matrix: its diagonal, its column sums and its row sums.

    Each array is (..., classes). The leading dimensions let one call score a thousand resamples or
    thresholds at once. Counts may be fractions, since rows carry weights.

    Attributes:
        hits: rows of the class that were decided as that class (TP).
        predicted: rows that were decided as the class (TP + FP).
        true: rows of the class (TP + FN). Those that went to review were decided as no class.
        total_cost: what the decisions cost, for the metrics of cost.
    """

    hits: Array
    predicted: Array
    true: Array
    total_cost: TotalCost | None = None

    @classmethod
    def of(cls, truth: Array, decided: Array, row_weight: Array, classes: int) -> "Counts":
        """The weighted counts of some decisions."""
        right = truth == decided
        return cls(
            np.bincount(truth[right], row_weight[right], classes),
            np.bincount(decided, row_weight, classes)[:classes],
            np.bincount(truth, row_weight, classes),
        )

    @classmethod
    def of_cost(cls, total_cost: TotalCost) -> "Counts":
        """Counts that hold only a total cost, which is all that the metrics of cost need."""
        return cls(np.empty(0), np.empty(0), np.empty(0), total_cost)

    @classmethod
    def of_confusion(cls, matrix: Array | list[list[int]]) -> "Counts":
        """The counts of confusion matrices, given as (..., truth, decided)."""
        cells = np.asarray(matrix)
        return cls(np.diagonal(cells, axis1=-2, axis2=-1), cells.sum(-2), cells.sum(-1))

    @classmethod
    def at_cuts(
        cls, true_positives: Array, false_positives: Array, cuts: Array | slice
    ) -> "Counts":
        """Two-class counts at some places along running totals, whose last flags every row."""
        positives, negatives = true_positives[..., -1:], false_positives[..., -1:]
        true_positives, false_positives = true_positives[..., cuts], false_positives[..., cuts]
        true_negatives = negatives - false_positives
        false_negatives = positives - true_positives
        hits = np.stack([true_negatives, true_positives], axis=-1)
        predicted = np.stack(
            [true_negatives + false_negatives, true_positives + false_positives], axis=-1
        )
        true = np.broadcast_to(np.stack([negatives, positives], axis=-1), predicted.shape)
        return cls(hits, predicted, true)


@dataclass(frozen=True, eq=False)
class Roles:
    """Which classes are the head and the tail."""

    head: Array = field(default_factory=lambda: np.array([0]))
    tail: Array = field(default_factory=lambda: np.array([1]))


def ratio(top: Array, bottom: Array, otherwise: float = np.nan) -> Array:
    """A quotient, which is `otherwise` wherever the divisor is not above 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(bottom > 0, top / bottom, otherwise)


def class_recall(counts: Counts) -> Array:
    """Each class's recall, TP / (TP + FN): its own accuracy. Undefined with no rows."""
    return ratio(counts.hits, counts.true)


def class_precision(counts: Counts) -> Array:
    """Each class's precision, TP / (TP + FP), and 0 for one that is never predicted."""
    return ratio(counts.hits, counts.predicted, 0.0)


def class_f(counts: Counts, beta: float = 1.0) -> Array:
    """Each class's harmonic mean of precision and recall, with recall counting `beta` times."""
    return ratio((1 + beta**2) * counts.hits, beta**2 * counts.true + counts.predicted, 0.0)


def macro(values: Array, counts: Counts, among: Array | slice = slice(None)) -> Array:
    """The plain mean over the classes that have rows."""
    present = counts.true[..., among] > 0
    return ratio(np.where(present, values[..., among], 0).sum(-1), present.sum(-1))
