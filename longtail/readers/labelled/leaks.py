"""Checks for what would give the label away: serial numbers, copies of it, hidden groups, SMOTE.

`truth` numbers each row's class, and is -1 where it has none.
"""

from functools import cache

import numpy as np

from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.columns.checks import could_hold_classes
from longtail.readers.formats.table import Column

NEARLY_ALL = 0.95
FEW_VALUES = 20
FEWEST_ROWS = 10
"""Of a class, below which any of these may be chance."""


def identifies_rows(column: Column) -> bool:
    """Whether a column is an id by its header, or rises or falls as a row number does.

    In a sorted file, that gives the label away.
    """
    if column.is_vector or column.fractional:
        return False
    if headers.is_id(column.name) and (
        column.distinct_count > len(column) / 2 or "id" in headers.words(column.name)
    ):
        return True
    steps = np.diff(column.numbers) if column.numeric else np.empty(0)
    return len(steps) > 10 and bool((steps > 0).all() or (steps < 0).all())


def is_serial_number(column: Column) -> bool:
    """Whether a column is nearly unique, and also sorted, gapless or called a number."""
    if column.is_vector or column.fractional or len(column) <= 2 * FEW_VALUES:
        return False
    if column.distinct_count < NEARLY_ALL * len(column):
        return False
    said = headers.words(column.name)
    if said and said[-1] in ("number", "no", "nr", "nbr", "num", "serial", "code", "ref"):
        return True
    if not column.numeric:
        return False
    numbers = column.numbers[np.isfinite(column.numbers)]
    steps = np.diff(numbers)
    is_sorted = max(np.mean(steps >= 0), np.mean(steps <= 0)) >= NEARLY_ALL
    return bool(is_sorted or np.ptp(numbers) <= 2 * len(numbers))


def is_named_copy(column: Column, label: Column) -> bool:
    """Whether a column is the label under other names, as `target_name` is of `target`.

    The header must say so, or a good feature might go.
    """
    named = headers.says(column.name, {"label", "labels", "target", "class"})
    if not named or not could_hold_classes(column):
        return False
    classes = len(label.labels.names)
    pairs = np.unique(column.labels.codes.astype(np.int64) * classes + label.labels.codes)
    return len(pairs) == len(column.labels.names) == classes


def restating(columns: list[Column], truth: Array) -> list[Column]:
    """The columns that give the label away: copies, dummies, and flags that mark out one class."""
    rows = np.bincount(truth[truth >= 0])
    found = set()
    flags: dict[int, list[tuple[Column, Array]]] = {}
    for column in (each for each in columns if not each.is_vector):
        few_values = column.sample.distinct_count <= FEW_VALUES >= column.distinct_count
        if few_values and _determines(column.labels.codes, truth, rows):
            found.add(column)
        # A cell that is filled only after the outcome, such as a reason or a refund, is a flag too.
        values = column.missing | (column.numbers == 0) if column.numeric else column.missing
        values = column.codes if column.distinct_count == 2 else values
        for is_set in (values == 0, values != 0) if values.any() else ():
            marked = np.bincount(truth[is_set & (truth >= 0)], minlength=len(rows))
            label = int(marked.argmax())
            spares_the_others = np.delete(marked <= (1 - NEARLY_ALL) * rows, label).all()
            if marked[label] >= 0.99 * marked.sum() > 0 and spares_the_others:
                flags.setdefault(label, []).append((column, is_set))
    for label, marking in flags.items():
        marking.sort(key=lambda flag: -flag[1].sum())
        # Enough rare flags would cover any class by chance. Most of the commonest is covered by any
        # good feature, so there it takes a dummy.
        most_flags, least_covered = (1, 0.99) if rows[label] > rows.sum() / 2 else (8, 0.9)
        covered = np.any([is_set for _, is_set in marking[:most_flags]], axis=0)[truth == label]
        if rows[label] >= FEWEST_ROWS and covered.mean() >= least_covered:
            by_chance = rows[label] / rows.sum()
            found.update(column for column, is_set in marking if by_chance ** is_set.sum() < 0.05)
    return [column for column in columns if column in found]


def _determines(values: Array, truth: Array, rows: Array) -> bool:
    """Whether each value's commonest class is right for nearly every row of every class."""
    counts = np.zeros((values.max() + 1, len(rows)))
    np.add.at(counts, (values[truth >= 0], truth[truth >= 0]), 1)
    right = np.bincount(counts.argmax(axis=1), counts.max(axis=1), len(rows))
    enough_rows = rows.sum() >= FEWEST_ROWS * len(counts)
    return bool(
        enough_rows and (right >= NEARLY_ALL * rows).all() and right.sum() >= 0.99 * rows.sum()
    )


def looks_like_groups(column: Column, features: list[Column], truth: Array) -> bool:
    """Whether a column has many repeated values, each with one label and unusually alike rows."""
    if column.is_vector or not FEWEST_ROWS <= column.distinct_count <= 0.7 * len(column):
        return False
    known = np.flatnonzero((truth >= 0) & ~column.missing)
    order = np.random.default_rng(0).permutation(known)
    by_value = _neighbours(order, column.codes)
    pair_classes = truth[by_value]
    # The commonest class agrees with itself by chance, so the others decide.
    telling = (pair_classes != np.bincount(truth[known]).argmax()).any(axis=0)
    agreed = (pair_classes[0] == pair_classes[1])[telling]
    if len(agreed) < FEWEST_ROWS or agreed.mean() < 0.9:
        return False
    by_class = _neighbours(order, truth)
    gaps = [(_gap(c, by_value), _gap(c, by_class)) for c in features if c is not column]
    ratios = [
        within_value / within_class for within_value, within_class in gaps if within_class > 0
    ]
    return bool(ratios) and bool(np.quantile(ratios, 0.25) < 0.5)


def _neighbours(order: Array, values: Array) -> Array:
    """(2, pairs): rows that share a value, each paired with the next such row in `order`."""
    rows = order[np.argsort(values[order], kind="stable")]
    same = values[rows[1:]] == values[rows[:-1]]
    return np.array([rows[:-1][same], rows[1:][same]])[:, :: 1 + len(rows) // 20_000]


def _gap(column: Column, pairs: Array) -> float:
    """Between paired rows: the mean squared difference, or the share that differ."""
    if not (column.numeric or column.is_vector):
        return float(np.mean(column.codes[pairs[0]] != column.codes[pairs[1]]))
    first, second = (column.take(rows).parse_numbers() for rows in pairs)
    return float(np.nansum((first - second) ** 2) / len(first))


def class_of_blends(numbers: Array, truth: Array) -> int | None:
    """A class in which many rows lie on the line between two others, as SMOTE's do.

    Some other class must have none, or the columns may simply be functions of each other.
    """
    some_rows = numbers[:: 1 + len(numbers) // 2000]
    usable = np.flatnonzero(np.isfinite(some_rows).all(axis=0))
    variety = np.array([len(np.unique(some_rows[:, place])) for place in usable])
    chosen = usable[np.argsort(-variety, kind="stable")[: min(20, np.count_nonzero(variety > 2))]]
    values = numbers[:, chosen].astype(np.float64)
    truth = np.where(np.isfinite(values).all(axis=1), truth, -1)
    rows = np.bincount(truth[truth >= 0])
    classes = [int(label) for label in np.argsort(rows) if rows[label] >= 3 * FEWEST_ROWS]

    @cache
    def share(label: int) -> float:
        return _share_of_blends(*_standardised(values[truth == label]))

    # SMOTE grows a class to about the largest one's size, so one that dwarfs the rest is real.
    suspects = (
        classes[:-1] if len(classes) > 1 and rows[classes[-1]] > 2 * rows[classes[-2]] else classes
    )
    for label in suspects:
        if share(label) >= 0.2 and any(share(label) >= 5.5 * share(other) for other in classes):
            return label
    return None


def _standardised(values: Array) -> tuple[Array, Array]:
    """The columns that vary by themselves, and how far off its line rounding may put a blend."""
    values = values[:, np.ptp(values, axis=0) > 0]
    spread = values.std(axis=0)
    last_digit = np.array([np.diff(np.unique(column)).min() for column in values.T])
    slack = np.maximum(last_digit, 1e-6 * np.abs(values).max(axis=0)) / spread
    values = (values - values.mean(axis=0)) / spread
    # A column that others add up to would be on their line for nothing.
    some_rows = values[:: 1 + len(values) // 2000]
    unexplained = np.abs(np.diag(np.linalg.qr(some_rows, "r"))) / np.sqrt(len(some_rows))
    independent = unexplained > slack
    return values[:, independent], slack[independent]


def _share_of_blends(rows: Array, slack: Array) -> float:
    """In a sample. One end is sought among a row's neighbours, and the other straight opposite."""
    if rows.shape[1] < 2:
        return 0.0
    ranks = [rank for rank in (0, 1, 2, 4, 7, 12, 20, 35, 60) if rank < len(rows)]
    sample = np.random.default_rng(0).permutation(len(rows))[:50]
    squared_lengths = (rows**2).sum(axis=1)
    blends = 0
    for row in rows[sample]:
        distances = np.sqrt(np.maximum(squared_lengths - 2 * rows @ row + row @ row, 0))
        distances[distances < 1e-6] = np.inf  # itself, and its copies
        nearest = np.argpartition(distances, ranks[-1])[: ranks[-1] + 1]
        near = rows[nearest[np.argsort(distances[nearest])[ranks]]] - row  # (ranks, columns)
        far = rows[((near @ rows.T - (near @ row)[:, None]) / distances).argmin(axis=1)] - row
        span = far - near
        along = -(near * span).sum(axis=1) / np.maximum((span**2).sum(axis=1), 1e-300)
        off_line = np.abs(near + along[:, None] * span)
        # Each column but one is a further coincidence: these are the log odds against them all.
        odds = np.log(np.maximum(np.minimum(np.abs(near), np.abs(far)) / slack, 1))
        beyond_chance = odds.sum(axis=1) - odds.max(axis=1) >= np.log(5 * len(rows))
        is_between = (along > 0) & (along < 1) & (off_line <= 1.5 * slack).all(axis=1)
        blends += bool((is_between & beyond_chance).any())
    return blends / len(sample)
