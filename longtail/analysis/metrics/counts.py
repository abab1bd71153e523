"""Label metrics. They need three weighted counts a class, and take any batch dimensions."""

from dataclasses import dataclass

import numpy as np

from longtail.predictions import Array


@dataclass(frozen=True, eq=False)
class Counts:
    """Each is (..., classes)."""

    hits: Array
    predicted: Array
    true: Array

    @classmethod
    def of(cls, truth: Array, decided: Array, row_weight: Array, classes: int) -> "Counts":
        right = truth == decided
        return cls(
            np.bincount(truth[right], row_weight[right], classes),
            np.bincount(decided, row_weight, classes),
            np.bincount(truth, row_weight, classes),
        )

    @classmethod
    def of_confusion(cls, matrix: Array) -> "Counts":
        """From (..., truth, decided)."""
        return cls(np.diagonal(matrix, axis1=-2, axis2=-1), matrix.sum(-2), matrix.sum(-1))

    @classmethod
    def binary(cls, caught: Array, alarms: Array, positives: Array, negatives: Array) -> "Counts":
        """Class 0 is negative and class 1 positive."""
        cleared, missed = negatives - alarms, positives - caught
        predicted = np.stack([cleared + missed, caught + alarms], axis=-1)
        true = np.broadcast_to(np.stack([negatives, positives], axis=-1), predicted.shape)
        return cls(np.stack([cleared, caught], axis=-1), predicted, true)


def ratio(top: Array, bottom: Array, otherwise: float = np.nan) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(bottom > 0, top / bottom, otherwise)


def class_recall(counts: Counts) -> Array:
    """TP / (TP + FN), also called per-class accuracy. Undefined for a class with no rows."""
    return ratio(counts.hits, counts.true)


def class_precision(counts: Counts) -> Array:
    """TP / (TP + FP), and 0 for a class that is never predicted."""
    return ratio(counts.hits, counts.predicted, 0.0)


def class_f(counts: Counts, beta: float = 1.0) -> Array:
    """The harmonic mean of precision and recall, with recall counting `beta` times as much."""
    return ratio((1 + beta**2) * counts.hits, beta**2 * counts.true + counts.predicted, 0.0)


def macro(values: Array, counts: Counts, among: Array | slice = slice(None)) -> Array:
    """The plain mean over the classes that have rows."""
    present = counts.true[..., among] > 0
    return ratio(np.where(present, values[..., among], 0).sum(-1), present.sum(-1))


def accuracy(counts: Counts) -> Array:
    """The share of rows that are right.

    >>> float(accuracy(Counts.of_confusion(np.array([[90, 0], [10, 0]]))))
    0.9
    """
    return ratio(counts.hits.sum(-1), counts.true.sum(-1))


def balanced_accuracy(counts: Counts) -> Array:
    """The mean recall.

    >>> float(balanced_accuracy(Counts.of_confusion(np.array([[90, 0], [10, 0]]))))
    0.5
    """
    return macro(class_recall(counts), counts)


def worst_class_recall(counts: Counts) -> Array:
    return np.asarray(np.fmin.reduce(class_recall(counts), axis=-1))


def matthews(counts: Counts) -> Array:
    """The correlation of truth and decisions (Gorodkin 2004), and 0 when either is constant.

    >>> float(matthews(Counts.of_confusion(np.array([[99, 0], [1, 0]]))))
    0.0
    """
    total = counts.true.sum(-1, keepdims=True)
    true, predicted = ratio(counts.true, total), ratio(counts.predicted, total)
    spreads = (1 - (true**2).sum(-1), 1 - (predicted**2).sum(-1))
    varied = np.minimum(*spreads) > 1e-12  # rounding can leave a constant a hair from zero
    covariance = accuracy(counts) - (true * predicted).sum(-1)
    return ratio(covariance, np.sqrt(np.where(varied, spreads[0] * spreads[1], 0)), 0.0)


def cost(counts: Counts, positive: int, prices: tuple[float, float]) -> Array:
    """The mean price a case, for given prices of a miss and of a false alarm."""
    misses = counts.true[..., positive] - counts.hits[..., positive]
    alarms = counts.predicted[..., positive] - counts.hits[..., positive]
    return ratio(prices[0] * misses + prices[1] * alarms, counts.true.sum(-1))
