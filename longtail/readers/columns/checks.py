"""Exact checks on the values of columns. None of them measures how well a model does."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from longtail.names import ClassFinder, plain_spelling
from longtail.predictions import Array
from longtail.readers.formats.table import Column
from longtail.readers.limits import MAX_CLASSES


def could_hold_classes(column: Column) -> bool:
    """Whether a column's values are words or whole numbers that repeat, as classes do."""
    if column.is_vector or column.fractional or column.sample.missing.all():
        return False
    distinct = column.sample.distinct_count
    repeats = distinct < len(column.sample) or distinct < 20
    return repeats and column.distinct_count <= 2 * MAX_CLASSES


def holds_words(column: Column) -> bool:
    """Whether a column holds words, other than ways to say yes and no.

    A feature can be 0 or 1, or yes or no, by chance. It is not 'cat' or 'dog' by chance.
    """
    flags = {"0", "1", "yes", "no", "y", "n"}
    return not column.numeric and not flags.issuperset(map(plain_spelling, column.labels.classes))


def holds_bits(column: Column) -> bool:
    """Whether a column holds only 0 and 1, or false and true."""
    if not could_hold_classes(column) or column.sample.distinct_count > 4:
        return False
    return set(map(plain_spelling, column.labels.classes)) <= {"0", "1"}


def within_unit(column: Column) -> bool:
    """Whether it holds fractions from 0 to 1. A stray cell is reported later, by its row."""
    if not column.fractional:
        return False
    numbers = column.sample.numbers[~np.isnan(column.sample.numbers)]
    return bool(np.mean(np.abs(numbers - 0.5) <= 0.5001) >= 0.95)


def sums_to_one(columns: Sequence[Column]) -> bool:
    """Whether rows sum to 1 or to 100, but for rounding and stray cells."""
    totals = sum(column.sample.numbers for column in columns)
    return bool(max(np.mean(np.abs(totals / whole - 1) < 0.03) for whole in (1, 100)) >= 0.8)


def highest(scores: Sequence[Column]) -> Array:
    """For each sampled row, the place of its highest score. One column may hold a vector."""
    return np.asarray(np.column_stack([column.sample.numbers for column in scores]).argmax(axis=1))


def is_unique(column: Column) -> bool:
    """Whether no two rows of a column have the same value."""
    if column.sample.distinct_count < len(column.sample):
        return False
    rises = column.numeric and bool((np.diff(column.numbers) > 0).all())  # quicker than counting
    return rises or column.distinct_count == len(column)


def places_among(column: Column, names: Sequence[str]) -> Array:
    """Each row's value as a place among `names`, or -1 if it is none of them."""
    find, place = ClassFinder(names), {name: index for index, name in enumerate(names)}
    found = {name: find(name) for name in column.labels.names}
    return column.labels.indices({name: place[match] for name, match in found.items() if match})


def agreement(column: Column, other: Column) -> Array:
    """Whether each row has the same class in both."""
    return np.asarray(places_among(column, other.labels.names) == other.labels.codes)


def is_copy(column: Column, other: Column) -> bool:
    """Whether it has the other's class in every row that has one."""
    return bool(agreement(column, other)[other.labels.holds(other.labels.classes)].all())


def share_named(column: Column, other: Column) -> float:
    """The share of `column`'s filled rows whose value is also one of `other`'s."""
    filled = ~column.labels.holds([""])
    named = places_among(column, other.labels.names) >= 0
    return float(np.mean(named[filled])) if filled.any() else 0.0


def combinations(columns: Sequence[Column]) -> Array:
    """A number for each row, shared by the rows that are alike in these columns."""
    combined = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        combined = pd.factorize(combined * column.distinct_count + column.codes)[0]
    return combined


def determines(column: Column, other: Column) -> bool:
    """Whether the rows that share a value of `column` always share a value of `other`."""
    filled = ~column.missing
    pairs = column.codes[filled].astype(np.int64) * other.distinct_count + other.codes[filled]
    return len(pd.unique(pairs)) == len(pd.unique(column.codes[filled]))


def is_recoding(column: Column, other: Column) -> bool:
    """Whether the two hold the same classes under other names, such as numbers and words."""
    return determines(column, other) and determines(other, column)


def class_above_cut(score: Column, classes: Column) -> str | None:
    """The higher of two classes, if some threshold on the score gives their column exactly."""
    if len(classes.labels.classes) != 2:
        return None
    known = ~np.isnan(score.numbers)
    scores = {
        name: score.numbers[known & classes.labels.holds([name])] for name in classes.labels.classes
    }
    if not all(map(len, scores.values())):
        return None
    low, high = sorted(scores, key=lambda name: scores[name].mean())
    # Rounding can put one value on both sides, but not most of a side.
    is_cut = scores[low].max() <= scores[high].min()
    return high if is_cut and np.median(scores[low]) < np.median(scores[high]) else None
