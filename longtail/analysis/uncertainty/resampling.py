"""Paired, seeded resampling of test rows, and the noise that training seeds add."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from scipy import sparse

from longtail.predictions import Array, Cases

RESAMPLES = 1000
FEWER_RESAMPLES, MANY_UNITS = 400, 25_000


@dataclass(frozen=True, eq=False)
class Mistakes:
    """How often each resample draws each kind of mistake. That holds under any class mix.

    A row counts as its weight within its class, which without sampling weights is 1.
    """

    truth: Array
    decided: Array
    drawn: Array
    """(kinds, resamples)"""

    def totals(self, labels: Array, weights: Array, classes: int) -> Array:
        """The weight of each label on each resample, given a label and a weight for each kind."""
        one_a_column = weights, labels, np.arange(len(labels) + 1)
        return np.asarray(sparse.csc_array(one_a_column, (classes, len(labels))) @ self.drawn).T

    def scaled(self, factors: Array | None) -> "Mistakes":
        """The same mistakes, with each class's multiplied by `Resampler.class_factors`."""
        return self if factors is None else replace(self, drawn=self.drawn * factors[self.truth])


class Resampler:
    """The same resamples for every model and seed that was scored on these rows.

    What is drawn is a unit: a row (within its class), or a group of dependent rows. Where there are
    very many, they are first dealt at random into equal blocks, whose sums vary as the rows' do.
    """

    def __init__(self, rows: Cases, seed: int = 0, most: int = 4000, shared: bool = True) -> None:
        """A class has at `most` about this many units.

        Draws are `shared` with later resamplers. Those of a passing use would crowd the others out.
        """
        self.rows, self.seed, self._shared = rows, seed, shared
        sizes = rows.class_counts if rows.groups is None else np.array([rows.groups.max() + 1])
        most = int(np.clip(20_000 // len(sizes), 50, most))
        self._sizes = sizes
        self._block = np.maximum(1, -(-sizes // most))
        self._units = sizes // self._block
        self.blocked = bool((self._block > 1).any())
        self.count = RESAMPLES if self._units.sum() <= MANY_UNITS else FEWER_RESAMPLES

    @cached_property
    def unit_of_row(self) -> Array:
        """The resampling unit that each row belongs to."""
        groups = self.rows.groups
        strata = self.rows.truth if groups is None else np.zeros(self._sizes[0], dtype=int)
        order = np.arange(len(strata))
        if self.blocked:
            order = np.random.default_rng(self.seed).permutation(order)
        order = order[np.argsort(strata[order].astype(np.int16), kind="stable")]
        stratum = strata[order]
        block = (
            np.arange(len(order)) - (self._sizes.cumsum() - self._sizes)[stratum]
        ) // self._block[stratum]
        unit = np.empty(len(order), dtype=np.int32)
        # The few that do not fill a block go to a last unit, which is always drawn once.
        first_unit = (self._units.cumsum() - self._units)[stratum]
        unit[order] = np.where(block < self._units[stratum], first_unit + block, self._units.sum())
        return unit if groups is None else unit[groups]

    @property
    def multiplicity(self) -> Array:
        """How often each unit is drawn, as (units, resamples)."""
        return self._drawn[0]

    @cached_property
    def _drawn(self) -> tuple[Array, Array]:
        draw = _multiplicities if self._shared else _multiplicities.__wrapped__
        return draw(tuple(self._units.tolist()), self.count, self.seed)

    def unit_totals(self, row_values: Array) -> Array:
        """The sum of a value over each unit's rows."""
        return np.bincount(self.unit_of_row, row_values, self._units.sum() + 1)

    def deviations(self, unit_influence: Array) -> Array:
        """How far each resample moves a statistic, given each unit's influence on it."""
        return np.asarray(unit_influence @ self.multiplicity - unit_influence.sum())

    def class_factors(self, fixed_mix: bool) -> Array | None:
        """What to multiply each class's weight by on each resample, if anything.

        Equal rows that are drawn within classes keep the class mix, but unequal ones do not. A mix
        that was given must be restored. One that is estimated from the weights should move, and
        also with the luck of how many rows each class got.
        """
        if not self._unequal_within_classes:
            return None
        if fixed_mix:
            return self._restoring_the_mix
        return self._class_size_noise if self.rows.groups is None else None  # groups have it

    def totals_by_class(self, values: Array, fixed_mix: bool) -> Array:
        """The sum of a value over each class's drawn rows, as (classes, resamples).

        A mix that was not given varies as it would among new rows. Where a few dear positives make
        up a cost, their number is a large part of its luck.
        """
        rows, counting = self.rows, np.flatnonzero(values)
        units, classes = self.unit_of_row[counting], len(rows.classes)
        totals = _totals(rows.truth[counting], values[counting], units, classes, self.multiplicity)
        factors = self.class_factors(fixed_mix)
        if not fixed_mix and rows.groups is None:
            factors = self._class_size_noise
        return totals if factors is None else np.asarray(totals * factors)

    @cached_property
    def _unequal_within_classes(self) -> bool:
        weights = self.rows.weights_within_class
        return weights is not None and not np.allclose(weights, 1)

    @cached_property
    def _restoring_the_mix(self) -> Array:
        rows = self.rows
        assert rows.weights_within_class is not None
        drawn = self.class_totals(rows.truth, rows.weights_within_class, len(rows.classes))
        factors = np.divide(rows.class_counts, drawn, out=np.ones_like(drawn), where=drawn > 0)
        return np.asarray(factors.T)

    @cached_property
    def _class_size_noise(self) -> Array:
        """A gamma draw varies as a count of rows does, but never empties a class."""
        sizes = np.maximum(self.rows.class_counts, 1)[:, None]
        random = np.random.default_rng([self.seed, 3])
        return np.asarray(random.gamma(sizes, 1 / sizes, (len(sizes), self.count)))

    def class_totals(
        self, labels: Array, weights: Array, classes: int, factors: Array | None = None
    ) -> Array:
        """The weight of the drawn rows with each label, as (resamples, classes)."""
        if factors is None:
            return _totals(labels, weights, self.unit_of_row, classes, self.multiplicity).T
        pair_of_row = self.rows.truth.astype(np.int64) * classes + labels
        pairs, pair = np.unique(pair_of_row, return_inverse=True)
        drawn = _totals(pair, weights, self.unit_of_row, len(pairs), self.multiplicity)
        totals = np.zeros((classes, self.count))
        np.add.at(totals, pairs % classes, drawn * factors[pairs // classes])
        return totals.T

    def mistakes(self, wrong: Array, decided: Array) -> Mistakes:
        """How often each kind of mistake is drawn. `wrong` lists where `decided` errs."""
        width = len(self.rows.classes) + 1  # the last decision is to review
        pair_of_row = self.rows.truth[wrong].astype(np.int64) * width + decided[wrong]
        pairs, pair = np.unique(pair_of_row, return_inverse=True)
        if self.rows.weights_within_class is None:
            # Whole numbers of this size are exact in float32, which is twice as quick.
            weights, times = np.ones(len(wrong), dtype=np.float32), self._drawn[1]
        else:
            weights, times = self.rows.weights_within_class[wrong], self.multiplicity
        drawn = _totals(pair, weights, self.unit_of_row[wrong], len(pairs), times)
        return Mistakes(pairs // width, pairs % width, drawn.astype(np.float64))


def _totals(labels: Array, weights: Array, units: Array, classes: int, drawn: Array) -> Array:
    """(classes, resamples), where `drawn` is (units, resamples)."""
    cells = classes * len(drawn)
    if len(labels) > 10 * cells:  # so many rows share a cell that sorting them would be a waste
        sums = np.bincount(labels.astype(np.int64) * len(drawn) + units, weights, cells)
        return np.asarray(sums.reshape(classes, -1).astype(drawn.dtype) @ drawn)
    matrix = sparse.coo_array((weights, (labels, units)), (classes, len(drawn)))
    return np.asarray(matrix.tocsr() @ drawn)


@lru_cache(maxsize=3)
def _multiplicities(units: tuple[int, ...], resamples: int, seed: int) -> tuple[Array, Array]:
    """In float64 and in float32."""
    random = np.random.default_rng([seed, 1])
    parts = []
    for size in filter(None, units):
        drawn = random.integers(size, size=(size, resamples)) * resamples + np.arange(resamples)
        parts.append(np.bincount(drawn.ravel(), minlength=size * resamples).reshape(size, -1))
    times = np.concatenate([*parts, np.ones((1, resamples))], dtype=np.float64)
    return times, times.astype(np.float32)


def seed_noise(values: Array, resamples: int) -> Array:
    """A Student-t draw for the mean of one value a seed: `t(S - 1) * sd / sqrt(S)`.

    It is linear in the values and uses the same draws for every model, so the noise on a difference
    between two models is the t draw for their paired differences.
    """
    if len(values) < 2:
        return np.zeros(resamples)
    return np.asarray(_seed_draws(len(values), resamples) @ (values - values.mean()))


@lru_cache(maxsize=16)
def _seed_draws(seeds: int, resamples: int) -> Array:
    random = np.random.default_rng([seeds, 2])
    normal = random.standard_normal((resamples, seeds))
    return np.asarray(normal / np.sqrt(seeds * random.chisquare(seeds - 1, (resamples, 1))))
