"""Columns that say which case a row is. A header may suggest one, and the values decide."""

from collections.abc import Collection

from longtail.predictions import is_row_count
from longtail.readers import headers
from longtail.readers.formats.table import Column, Table


def could_be_key(column: Column) -> bool:
    """Names or whole numbers that seldom repeat, under a header that claims no other role."""
    if column.is_vector or column.fractional or headers.says(column.name, headers.SCORE_WORDS):
        return False
    if headers.truth_tier(column.name) is not None:
        return False
    return 2 * column.sample.distinct_count >= len(column.sample)


def is_unique(column: Column) -> bool:
    return column.distinct_count == len(column)


def is_fresh_index(column: Column) -> bool:
    """A saved index of 0, 1, 2... says nothing about which row is which."""
    return headers.is_index(column.name) and is_row_count(column.keys)


def id_candidates(table: Table, taken: Collection[Column | None] = ()) -> list[Column]:
    """The columns that may name this file's rows, likeliest first."""

    def holds_names(column: Column) -> bool:
        # A sentence may be the model's own, such as a judge's reasons, and so names nothing.
        return not column.numeric and not any(" " in name for name in column.sample.labels.names)

    found = [
        column
        for column in table.columns
        if column not in taken
        and could_be_key(column)
        and (headers.is_id(column.name) or holds_names(column))
    ]
    return sorted(found, key=lambda c: (headers.is_index(c.name), not headers.is_id(c.name)))


def id_column(table: Table, taken: Collection[Column | None] = ()) -> Column | None:
    """A column that names each row once. `taken` columns have another role."""
    return next(filter(is_unique, id_candidates(table, taken)), None)
