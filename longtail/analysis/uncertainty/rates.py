"""Exact bounds on a rate such as recall or precision, for rows that may be weighted or grouped.

A rate is counted / (counted + other). Each of the two sums gets a gamma distribution with its own
mean and variance, and the one that spoils the bound gets one more row (Fay and Feuer 1997). For
equal, independent rows that is the interval of Clopper and Pearson (1934).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betainc, betaincinv

from longtail.analysis.metrics.catalogue import Metric, RowKind
from longtail.analysis.metrics.counts import ratio
from longtail.analysis.uncertainty.intervals import ALPHA
from longtail.predictions import Array

MOST_GROWTH = 1000
"""Nobody will label more than this many times the rows that they have."""


class Sum(NamedTuple):
    """The weight of some rows. A row that is in no group counts as a group of one.

    Attributes:
        squares: the sum of the groups' squared weights, which estimates the variance of `total`.
        unseen: the weight of one more group, like the heavy ones that could have been here:
            Σw³ / Σw² over those groups, or 1 if there are none.
    """

    total: Array
    squares: Array
    unseen: Array


@dataclass(frozen=True, eq=False)
class Rate:
    """A share of some rows, and the evidence for it. Its arrays may hold many rates at once.

    >>> from longtail.analysis.metrics.catalogue import METRICS
    >>> recall = Rate.of(METRICS["recall"], np.ones(20), np.arange(20) < 18)
    >>> print(recall.value, np.round(recall.interval(), 3).ravel())
    [0.9] [0.683 0.988]
    """

    counted: Sum
    other: Sum

    @classmethod
    def of(
        cls,
        metric: Metric,
        truth: Array,
        decided: Array,
        weights: Array | None = None,
        groups: Array | None = None,
        segment: Array | None = None,
        classes: int = 2,
    ) -> "Rate":
        """A metric's rate in each `segment`, which numbers the rows from 0, or else in them all."""
        segment = np.zeros(len(truth), dtype=np.int8) if segment is None else segment
        count, masks = int(segment.max()) + 1, _masks(metric, truth, decided, classes)
        if weights is None and groups is None:
            totals = (np.bincount(segment[mask], minlength=count) * 1.0 for mask in masks)
            return cls(*(Sum(total, total, np.ones(count)) for total in totals))

        group_of_row, segment_of_group = np.arange(len(truth)), segment
        if groups is not None:
            cells, group_of_row = np.unique(
                groups.astype(np.int64) * count + segment, return_inverse=True
            )
            segment_of_group = cells % count

        def power_sums(mask: Array, *powers: int) -> list[Array]:
            mass = np.bincount(group_of_row, mask if weights is None else weights * mask)
            return [np.bincount(segment_of_group, mass**power) for power in powers]

        def sum_of(mask: Array, possible: Array) -> Sum:
            total, squares = power_sums(mask, 1, 2)
            possible_squares, possible_cubes = power_sums(possible, 2, 3)
            return Sum(total, squares, ratio(possible_cubes, possible_squares, otherwise=1.0))

        return cls(*map(sum_of, masks, _possible(metric, truth, classes)))

    @classmethod
    def swept(
        cls, metric: Metric, truth: Array, level: Array, weights: Array, groups: Array | None
    ) -> "Rate":
        """A metric's rate as 0, 1, 2... levels are flagged. `level` is each row's."""
        unflagged, flagged = (
            _masks(metric, truth, np.full_like(truth, each), 2) for each in (0, 1)
        )
        sums = []
        for before, after in zip(unflagged, flagged, strict=True):
            total, squares = _running(weights * before, weights * after, level, groups)
            possible = _by_group(weights * (before | after), groups)
            unseen = ratio(possible @ possible**2, possible @ possible, otherwise=1.0)
            sums.append(Sum(total, squares, np.broadcast_to(unseen, total.shape)))
        return cls(*sums)

    def __getitem__(self, index: Any) -> "Rate":
        return Rate(*(Sum(*(part[index] for part in each)) for each in (self.counted, self.other)))

    def times(self, factor: Array | float) -> "Rate":
        """The same rate, on this many times the rows."""
        sums = self.counted, self.other
        return Rate(
            *(Sum(factor * each.total, factor * each.squares, each.unseen) for each in sums)
        )

    @property
    def complement(self) -> "Rate":
        """1 minus this rate."""
        return Rate(self.other, self.counted)

    @property
    def value(self) -> Array:
        """The rate itself, which is NaN where there are no rows for it to be a share of."""
        with np.errstate(invalid="ignore"):
            return np.asarray(self.counted.total / (self.counted.total + self.other.total))

    @property
    def size(self) -> Array:
        """How many equal, independent rows it rests on (Kish)."""
        total = self.counted.total + self.other.total
        return np.asarray(total / ratio(self.counted.squares + self.other.squares, total, 1.0))

    def _gammas(self) -> tuple[Array, Array, Array]:
        """For a lower bound: the two sums' shapes, and the other's scale over the counted one's."""
        total, squares, _ = self.counted
        other, other_squares, unseen = self.other
        scale = ratio(squares, total, otherwise=1.0)
        other_scale = ratio(other_squares + unseen**2, other + unseen, otherwise=1.0)
        shape, other_shape = np.maximum([total / scale, (other + unseen) / other_scale], 1e-300)
        return shape, other_shape, other_scale / scale

    def p_value(self, target: float, direction: int = 1) -> Array:
        """How likely evidence this good is, if the true rate is no better than `target`.

        Higher is better, unless `direction` is -1.
        """
        if direction < 0:
            return self.complement.p_value(1 - target)
        shape, other_shape, scales = self._gammas()
        share = target * scales / (target * scales + 1 - target)
        return np.where(self.counted.total > 0, betainc(shape, other_shape, share), 1.0)

    def interval(self) -> tuple[Array, Array]:
        """The exact 95% interval."""
        known = np.where(np.isnan(self.value), np.nan, 1.0)
        return known * self._lower_bound(), known * (1 - self.complement._lower_bound())  # noqa: SLF001

    def _lower_bound(self) -> Array:
        shape, other_shape, scales = self._gammas()
        share = np.where(self.counted.total > 0, betaincinv(shape, other_shape, ALPHA / 2), 0)
        return np.asarray(share / (share + scales * (1 - share)))

    def rows_needed(self, rows: int, target: float, direction: int, alpha: float) -> int | None:
        """How many rows, where there are now `rows`, would show that this one rate beats `target`.

        That is if it stays as it is. None if no likely number would.

        >>> from longtail.analysis.metrics.catalogue import METRICS
        >>> perfect = Rate.of(METRICS["recall"], np.ones(10), np.ones(10))
        >>> perfect.rows_needed(10, 0.9, 1, alpha=0.05)
        29
        """
        sizes = np.unique(np.geomspace(1, MOST_GROWTH, 4000) * rows // 1)
        enough = self.times(sizes / max(rows, 1)).p_value(target, direction) <= alpha
        return int(sizes[enough.argmax()]) if enough.any() else None


def _masks(metric: Metric, truth: Array, decided: Array, classes: int) -> tuple[Array, Array]:
    """The rows that count, and the others that the rate is a share of."""
    assert metric.proportion
    counted, among = (_rows(kind, truth, decided, classes) for kind in metric.proportion)
    return among & counted, among & ~counted


def _rows(kind: RowKind, truth: Array, decided: Array, review: int) -> Array:
    """A mask of the rows of one kind. `review` is the decision that sends a case to a person."""
    masks: dict[RowKind, Callable[[], Array]] = {
        "rows": lambda: np.ones(len(truth), dtype=bool),
        "positives": lambda: truth == 1,
        "negatives": lambda: truth == 0,
        "right": lambda: decided == truth,
        "wrong": lambda: decided != truth,
        "flagged cases": lambda: decided == 1,
        "reviewed cases": lambda: decided == review,
        "flagged or reviewed cases": lambda: decided != 0,
        "unreviewed cases": lambda: decided != review,
    }
    return masks[kind]()


def _possible(metric: Metric, truth: Array, classes: int) -> Array:
    """The same two masks, of the rows that some decision would put in each."""
    decisions = truth, np.where(truth == 0, 1, 0), np.full(len(truth), classes)
    return np.asarray(np.any([_masks(metric, truth, each, classes) for each in decisions], axis=0))


def _by_group(values: Array, groups: Array | None) -> Array:
    return values if groups is None else np.bincount(groups, values)


def _running(
    before: Array, after: Array, level: Array, groups: Array | None
) -> tuple[Array, Array]:
    """A `Sum`'s total and squares, as each level's rows change from `before` to `after`."""
    change, group_totals = after - before, _by_group(before, groups)
    own_group = before
    if groups is not None:  # a row's group has changed already, by its rows at earlier levels
        order = np.lexsort((level, groups))
        passed = change[order].cumsum() - change[order]
        own_group = group_totals[groups]
        own_group[order] += passed - passed[np.searchsorted(groups[order], groups[order])]
    growth = change * (2 * own_group + change)
    total, squares = (
        np.maximum(np.append(start, np.bincount(level, steps)).cumsum(), 0)
        for start, steps in ((group_totals.sum(), change), (group_totals @ group_totals, growth))
    )
    return total, squares
