"""Columns that say which case a row is. A header may suggest one, and the values decide."""

from collections.abc import Sequence

import numpy as np

from longtail.predictions import is_row_count
from longtail.readers import headers
from longtail.readers.formats.table import Column


def could_be_key(column: Column, may_repeat: bool = False) -> bool:
    """Names or whole numbers that seldom repeat."""
    if column.is_vector or column.fractional:
        return False
    distinct = column.sample.distinct_count
    if claims_another_role(column):  # as `response_id` and `reference` do, so the values must tell
        return distinct >= max(8, 0.9 * len(column.sample))
    return 2 * distinct >= len(column.sample) or (may_repeat and distinct > 5)


def claims_another_role(column: Column) -> bool:
    is_answer = headers.truth_tier(column.name) is not None
    return is_answer or column.is_vector or headers.says(column.name, headers.SCORE_WORDS)


def is_unique(column: Column) -> bool:
    if column.sample.distinct_count < len(column.sample):
        return False
    rises = column.numeric and bool((np.diff(column.numbers) > 0).all())  # quicker than counting
    return rises or column.distinct_count == len(column)


def is_fresh_index(column: Column) -> bool:
    """A saved index of 0, 1, 2... says nothing about which row is which."""
    return headers.is_index(column.name) and is_row_count(column.keys)


def id_candidates(columns: Sequence[Column]) -> list[Column]:
    """The columns that may name this file's rows, likeliest first."""

    def holds_names(column: Column) -> bool:
        # A sentence may be the model's own, such as a judge's reasons, and so names nothing.
        names = column.sample.labels.names
        return not column.numeric and len(names) > 2 and not any(" " in name for name in names)

    found = [
        column
        for column in columns
        if not claims_another_role(column)
        and could_be_key(column, may_repeat=headers.is_id(column.name))
        and (headers.is_id(column.name) or holds_names(column))
    ]
    return sorted(found, key=lambda c: (headers.is_index(c.name), not headers.is_id(c.name)))
