"""How many equal, independent rows some weighted or grouped rows are worth."""

import numpy as np

from longtail.analysis.metrics.counts import ratio
from longtail.predictions import Array


class EffectiveSize:
    """Each class's effective sample size.

    A group's rows of one class count as one row, with their total weight.

    >>> truth, weights = np.array([0, 0, 0, 1, 1, 1]), np.array([5, 5, 5, 1, 1, 4])
    >>> EffectiveSize(truth, weights, classes=2).kish().tolist()
    [3.0, 2.0]
    """

    def __init__(
        self, truth: Array, weights: Array, classes: int, groups: Array | None = None
    ) -> None:
        self._weights, self._classes = weights, classes
        self._group_of_row, self._class_of_group = None, truth
        if groups is not None:
            cell_of_row = groups.astype(np.int64) * classes + truth
            cells, self._group_of_row = np.unique(cell_of_row, return_inverse=True)
            self._class_of_group = cells % classes

    def kish(self) -> Array:
        """Kish's size, (Σw)² / Σw². It is right if weights say nothing about outcomes."""
        mass = self._by_group(self._weights)
        return ratio(self._by_class(mass) ** 2, self._by_class(mass**2), 0.0).round(6)

    def for_recall(self, right: Array) -> Array:
        """The number of equal rows whose recall would vary as much, but no more than Kish's.

        Where only a sample of the unflagged cases was labelled, the misses are the heavy rows.
        A few of them then decide the recall, and Kish's size is too generous.
        """
        mass, hits = self._by_group(self._weights), self._by_group(self._weights * right)
        total = self._by_class(mass)
        recall = ratio(self._by_class(hits), total, 0.0)
        squared_errors = self._by_class((hits - recall[self._class_of_group] * mass) ** 2)
        size = ratio(recall * (1 - recall) * total**2, squared_errors, np.inf)
        return np.asarray(np.minimum(size.round(6), self.kish()))

    def _by_group(self, of_rows: Array) -> Array:
        return of_rows if self._group_of_row is None else np.bincount(self._group_of_row, of_rows)

    def _by_class(self, of_groups: Array) -> Array:
        return np.bincount(self._class_of_group, of_groups, self._classes)
