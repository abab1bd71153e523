"""How far a rare class's new rows fall short of its training rows, in a network's hidden layer.

Take the line from a common class's training mean, at 0, to a rare class's, at 1. A test row of the
rare class that lands at 0.7 has a shortfall of 30%.
"""

from dataclasses import dataclass

import numpy as np

from longtail.analysis.metrics.counts import ratio
from longtail.analysis.uncertainty.intervals import few_groups_inflation, percentile_interval
from longtail.analysis.uncertainty.resampling import Resampler, seed_noise
from longtail.predictions import Array, Cases

OUT_OF_FOLD_INFLATION = 2.0
"""Nadeau and Bengio's factor for the variance, in the limit of many folds."""


@dataclass(frozen=True, eq=False)
class HiddenRows:
    """Rows as a hidden layer sees them. `places` says where each is among the rows of its split."""

    features: Array
    truth: Array
    places: Array

    @classmethod
    def of(cls, features: Array, truth: Array, places: Array) -> "HiddenRows":
        """The rows scaled to length 1, so that networks with other scales can be compared."""
        lengths = np.linalg.norm(features, axis=1, keepdims=True)
        return cls(ratio(features, lengths, otherwise=0.0), truth, places)

    def of_class(self, index: int) -> Array:
        """The features of one class's rows."""
        return np.asarray(self.features[self.truth == index])


@dataclass(frozen=True, eq=False)
class Hidden:
    """One network's training and test rows, as its last hidden layer sees them."""

    train: HiddenRows
    test: HiddenRows

    def centres(self, classes: Array | list[int]) -> Array:
        """Each class's training mean, as (classes, hidden units)."""
        return np.array([self.train.of_class(index).mean(axis=0, dtype=float) for index in classes])

    def trained(self, classes: Array) -> Array:
        """Those of the classes that have training rows."""
        return np.asarray(classes[np.isin(classes, self.train.truth)])


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, which is NaN if the rows are too few to give one."""

    value: float
    low: float
    high: float


def _rulers(start: Array, end: Array) -> Array:
    """The vectors whose product with a row's offset from `start` is 1 at `end`."""
    lines = end - start
    return ratio(lines, (lines**2).sum(axis=-1, keepdims=True), otherwise=0.0)


def plane(hidden: Hidden, rare: int, common: int) -> tuple[Array, Array]:
    """The (x, y) of the training rows and of the test rows.

    x is along the two classes' line. y is the first principal component of what is left of their
    rows, in the same units.
    """
    start, end = hidden.centres([common, rare])
    ruler = _rulers(start, end)
    pair = np.vstack(
        [rows.of_class(c) for rows in (hidden.train, hidden.test) for c in (rare, common)]
    )
    left_over = pair - np.outer(pair @ ruler, end - start)
    _, directions = np.linalg.eigh(np.cov(left_over, rowvar=False))
    principal = directions[:, -1]
    if (pair.mean(axis=0) - start) @ principal > 0:  # its sign is arbitrary, but must not flicker
        principal = -principal
    axes = np.column_stack([ruler, principal * np.linalg.norm(ruler)])
    return (hidden.train.features - start) @ axes, (hidden.test.features - start) @ axes


def row_shortfalls(hidden: Hidden, rare: Array, common: Array) -> Array:
    """Each test row's mean shortfall against the `common` classes, or NaN if it is not `rare`."""
    shortfalls = np.full(len(hidden.test.truth), np.nan)
    starts, rare = hidden.centres(hidden.trained(common)), hidden.trained(rare)
    for index, end in zip(rare, hidden.centres(rare), strict=True):
        mean_ruler = _rulers(starts, end).mean(axis=0)
        shortfalls[hidden.test.truth == index] = (end - hidden.test.of_class(index)) @ mean_ruler
    return shortfalls


def over_classes_and_seeds(values: Array, cases: Cases, out_of_fold: bool = False) -> Estimate:
    """The mean of (seeds, test rows) values, in which each class counts the same. NaN is left out.

    The interval is a metric's: the test rows are resampled, and a t draw is added for the seeds.
    """
    counted = np.flatnonzero(~np.isnan(values).any(axis=0))
    if not len(counted):
        return Estimate(np.nan, np.nan, np.nan)
    rows, values = cases.take(counted), values[:, counted]
    classes = int(np.count_nonzero(rows.class_counts))
    weights = 1 / (classes * rows.class_counts[rows.truth])
    by_seed, by_row = values @ weights, values.mean(axis=0)
    value = float(by_seed.mean())

    # Each class's own mean uses up one of the independent rows, or groups.
    groups = len(rows) if rows.groups is None else int(rows.groups.max()) + 1
    spare_groups = min(groups, len(rows) - classes + 1)
    if spare_groups < 2:
        return Estimate(value, np.nan, np.nan)
    class_means = np.bincount(rows.truth, by_row)[rows.truth] / rows.class_counts[rows.truth]
    resampler = Resampler(rows, shared=False)
    row_noise = resampler.deviations(resampler.unit_totals(weights * (by_row - class_means)))
    inflation = few_groups_inflation(spare_groups) * (OUT_OF_FOLD_INFLATION if out_of_fold else 1)
    replicates = value + row_noise * np.sqrt(inflation) + seed_noise(by_seed, resampler.count)
    return Estimate(value, *percentile_interval(replicates))
