"""Questions that a column's values can answer, whatever its header says."""

import numpy as np

from longtail.predictions import Array
from longtail.readers.columns.names import ClassFinder
from longtail.readers.formats.table import Column
from longtail.readers.limits import MAX_CLASSES

CHANCE = 1.645
"""A `strength` below this is no sign of a link: chance exceeds it one time in ten."""
CLEAR = 3.0
"""A `strength` that chance exceeds about three times in a thousand."""


def could_hold_classes(column: Column) -> bool:
    if column.is_vector or column.fractional or column.sample.missing.all():
        return False
    distinct = column.sample.distinct_count
    return (
        distinct < len(column.sample) or distinct < 20
    ) and column.distinct_count <= 2 * MAX_CLASSES


def within_unit(column: Column, share: float = 1.0) -> bool:
    """Whether it holds fractions, of which at least `share` lie within 0 to 1."""
    if not column.fractional:
        return False
    numbers = column.sample.numbers[~np.isnan(column.sample.numbers)]
    return bool(np.mean(np.abs(numbers - 0.5) <= 0.5001) >= share)


def in_terms_of(column: Column, other: Column) -> Array:
    """Each row's value as one of `other`'s label codes, or -1 if it has no such value."""
    find = ClassFinder(other.labels.names)
    code = {name: index for index, name in enumerate(other.labels.names)}
    found = {name: find(name) for name in column.labels.names}
    return column.labels.indices({name: code[match] for name, match in found.items() if match})


def share_named(column: Column, other: Column) -> float:
    """The share of `column`'s filled rows whose value is also one of `other`'s."""
    filled = column.labels.indices({name: 0 for name in column.labels.names if name}) == 0
    return float(np.mean(in_terms_of(column, other)[filled] >= 0)) if filled.any() else 0.0


def agreement(column: Column, other: Column) -> Array:
    """Whether each row has the same class in both."""
    return np.asarray(in_terms_of(column, other) == other.labels.codes)


def agrees_well(column: Column, truth: Column) -> bool:
    """Clearly more often than chance or, where rows are too few to be sure, much more often."""
    said, true = in_terms_of(column, truth), truth.labels.codes
    shares = np.bincount(true, minlength=len(truth.labels.names)) / len(true)
    chance = np.mean(np.where(said >= 0, shares[said], 0))
    lead = np.mean(said == true) - chance
    return bool(lead > min(CLEAR * np.sqrt(chance * (1 - chance) / len(true)), (1 - chance) / 2))


def marks_class(flag: Column, name: str, truth: Column) -> float:
    """The `strength` with which a column of numbers is higher in the rows of one class."""
    return strength(flag.numbers, np.asarray(truth.labels.indices({name: 1}) == 1, dtype=int))


def holds_bits(column: Column) -> bool:
    return column.numeric and bool(np.isin(column.sample.numbers, (0, 1)).all())


def is_copy(column: Column, other: Column) -> bool:
    return bool(agreement(column, other)[_labelled(other)].all())


def is_recoding(column: Column, other: Column) -> bool:
    """Whether each of its values goes with just one of the other's."""
    pairs = column.labels.codes.astype(np.int64) * len(other.labels.names) + other.labels.codes
    return len(np.unique(pairs)) == len(column.labels.names)


def _labelled(column: Column) -> Array:
    return np.asarray(column.labels.indices(dict.fromkeys(column.labels.classes, 0)) == 0)


def sides(column: Column) -> Array | None:
    """For a column of two classes: 0 or 1 in each row, and -1 where it is empty."""
    classes = sorted(column.labels.classes)
    return column.labels.indices({classes[0]: 0, classes[1]: 1}) if len(classes) == 2 else None


def marks(flag: Column, rows: Array) -> bool:
    """Whether a column of two values has one in exactly these rows, and the other elsewhere."""
    side = sides(flag)
    if side is None:
        return False
    same = (side == rows)[side >= 0]
    return bool(same.all() or not same.any())


def cut_reproduces(score: Column, classes: Column) -> bool:
    """Whether some threshold on the score gives exactly this column of two classes."""
    side = sides(classes)
    if side is None:
        return False
    known = ~np.isnan(score.numbers)
    one, other = (score.numbers[known & (side == each)] for each in (0, 1))
    if not len(one) or not len(other):
        return False
    low, high = sorted((one, other), key=np.mean)
    # Rounding can put one value on both sides, but not most of a side.
    return bool(low.max() <= high.min() and np.median(low) < np.median(high))


def link(numbers: Array, classes: Column) -> float:
    """The greatest `strength` with which the numbers set one of the commonest classes apart."""
    codes = classes.labels.codes
    commonest = np.argsort(np.bincount(codes))[-3:]
    return max(abs(strength(numbers, (codes == code).astype(int))) for code in commonest)


def strength(numbers: Array, side: Array) -> float:
    """How much higher the numbers are on side 1 than on side 0, in standard errors."""
    known = np.isfinite(numbers) & (side >= 0)
    numbers, side = numbers[known], side[known]
    if not len(side) or np.ptp(side) == 0 or np.ptp(numbers) == 0:
        return 0.0
    return float(np.corrcoef(numbers / np.abs(numbers).max(), side)[0, 1] * np.sqrt(len(side)))
