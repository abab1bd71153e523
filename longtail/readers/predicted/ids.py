"""Which column names each case, and which rows are not independent."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from longtail.errors import AmbiguityError, Answer
from longtail.predictions import Array, is_row_count
from longtail.readers import headers
from longtail.readers.columns.checks import combinations, determines, is_unique
from longtail.readers.columns.structure import names_a_person
from longtail.readers.formats.table import Column, Table
from longtail.readers.options import OFF

MOST_TRIED = 6
FEWEST_GROUPS = 5
"""Resampling by group needs this many."""
FEWEST_IDS = 20
"""With fewer values, a `type_id` that repeats is a category."""


def is_fresh_index(column: Column) -> bool:
    """Whether a column is a saved index of 0, 1, 2..., which says nothing of which row is which."""
    return headers.is_index(column.name) and not column.is_vector and is_row_count(column.keys)


def id_candidates(columns: Sequence[Column], truth: Column) -> list[Column]:
    """The columns that may name the cases, the likeliest first. A case has one true class."""
    classes = len(truth.labels.names)

    def could_name_cases(column: Column) -> bool:
        is_said = headers.says(column.name, headers.SCORE_WORDS)
        if is_said or column.is_vector or column.fractional or is_fresh_index(column):
            return False
        distinct = column.sample.distinct_count
        if headers.is_id(column.name):
            is_varied = distinct > classes or is_unique(column)
        elif column.numeric:
            is_varied = distinct >= max(10, 2 * classes)
        else:  # a sentence may be the model's own, such as a judge's reasons, and so names nothing
            names = column.sample.labels.names
            is_varied = distinct > max(2, classes) and not any(" " in name for name in names)
        if not is_varied or not determines(column.sample, truth.sample):
            return False
        if is_unique(column):
            return True
        is_counted_as_ids = headers.is_id(column.name) or _seldom_or_evenly_repeats(column)
        return is_counted_as_ids and determines(column, truth)

    def doubt(column: Column) -> tuple[bool, bool, bool]:
        return (
            not _is_plainly_id(column),
            headers.is_index(column.name),
            not headers.is_id(column.name),
        )

    return list(islice(filter(could_name_cases, sorted(columns, key=doubt)), MOST_TRIED))


def _seldom_repeats(column: Column) -> bool:
    return 2 * column.distinct_count >= len(column)


def _seldom_or_evenly_repeats(column: Column) -> bool:
    """As ids do under padding, or once for each model. A category such as TP or FN does neither."""
    times = np.bincount(column.codes)
    is_even = len(times) > FEWEST_GROUPS and np.bincount(times).max() >= 0.9 * len(times)
    return _seldom_repeats(column) or bool(is_even)


def _is_plainly_id(column: Column) -> bool:
    """Whole numbers under an unknown header may as well be amounts."""
    return headers.is_id(column.name) or not column.numeric


def repeats_within(ids: Column, parts: Sequence[Column]) -> bool:
    """Whether an id comes twice among the rows that are alike in `parts`."""
    return not is_unique(ids) and combinations([ids, *parts]).max() + 1 < len(ids)


def without_repeats(columns: Sequence[Column], naming: Sequence[Column]) -> Array | None:
    """The first row of each case, if some cases come again and always with the whole row.

    That is how the last batch is padded on several GPUs. `naming` are the columns that name a case.
    """
    if is_unique(naming[0]):
        return None
    cases = combinations(naming)
    firsts = np.unique(cases, return_index=True)[1]
    originals = firsts[cases]
    copies = np.flatnonzero(originals != np.arange(len(cases)))
    if not len(copies) or naming[0].missing[copies].any():
        return None
    compared = (column for column in columns if not is_fresh_index(column))
    is_whole = all(c.take(copies).has_same_values(c.take(originals[copies])) for c in compared)
    return firsts if is_whole else None


def find_key(table: Table, ids: Sequence[Column], parts: Sequence[Column]) -> Column | None:
    """The first of `ids` that names each row within `parts`, the models and the split."""
    for column in ids:
        if not repeats_within(column, parts):
            if _is_plainly_id(column) or not is_unique(column):
                return column
        elif without_repeats(table.columns, [column, *parts]) is not None:
            if _is_plainly_id(column) and (parts or _seldom_repeats(column)):
                return column
            raise AmbiguityError(
                f"{table.name}: some rows come twice, '{column.title}' and all. Is that an id?",
                [
                    Answer.of("key", column.title, comment="yes, count each case once"),
                    Answer.of("key", OFF, comment="no, they are different cases"),
                ],
            )
    return None


def find_group(
    table: Table, free: Sequence[Column], ids: Sequence[Column], key: Column | None,
    parts: Sequence[Column], is_one_model: bool,
) -> Column | None:  # fmt: skip
    """The column whose values tie rows together, if there is one. In doubt, it asks.

    A person's rows are never independent. Another id that repeats may mean either. `is_one_model`
    says that the user has ruled out that the repeats are other models'.
    """
    kept = without_repeats(table.columns, [key, *parts]) if key else None

    def repeats(column: Column) -> bool:
        if kept is None:
            return repeats_within(column, parts)
        return repeats_within(column.take(kept), [part.take(kept) for part in parts])

    def has_groups(column: Column) -> bool:
        filled = column.take(np.flatnonzero(~column.missing))
        return FEWEST_GROUPS <= filled.distinct_count < len(filled) and repeats(column)

    people = [column for column in (*free, *ids) if names_a_person(column) and has_groups(column)]
    if people:
        return min(people, key=lambda column: column.distinct_count)
    if key and not repeats(key):
        return None

    def may_be_shared(column: Column) -> bool:
        if column in ids:
            is_a_name = not column.numeric and _seldom_repeats(column)
            return column is key or headers.is_id(column.name) or is_a_name
        is_named = headers.is_id(column.name) and not headers.is_index(column.name)
        is_flat = not column.is_vector and not column.fractional
        return is_named and is_flat and column.distinct_count >= FEWEST_IDS

    shared = [c for c in dict.fromkeys([*ids, *free]) if may_be_shared(c) and has_groups(c)]
    if not shared or (is_one_model and shared[0] in ids):
        return next(iter(shared), None)
    raise AmbiguityError(
        f"{table.name}: its {len(table):,} rows have only {shared[0].distinct_count:,} values of "
        f"'{shared[0].title}'. Are the rows that share one related? If they are different models', "
        "add a column that names the models.",
        [
            *(Answer.of("group", c.title, comment="yes, resample them together") for c in shared),
            Answer.of("group", OFF, comment="no, each is a case of its own"),
        ],
    )
