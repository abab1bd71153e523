"""Rows that a file holds twice, as when the last batch is padded on several GPUs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from longtail.predictions import Array
from longtail.readers.columns.keys import is_fresh_index, is_unique
from longtail.readers.formats.table import Column


def rows_without_repeats(columns: Sequence[Column], ids: Sequence[Column]) -> Array | None:
    """The first row of each id, if every later one repeats it whole. Else None.

    Without an id, equal rows are different cases that happen to have the same score.
    """
    ids = [column for column in ids if not is_fresh_index(column)]
    if not ids or any(map(is_unique, ids)):
        return None
    codes, _ = pd.factorize(ids[0].keys, use_na_sentinel=False)
    first_rows = np.unique(codes, return_index=True)[1]
    originals = first_rows[codes]
    copies = np.flatnonzero(originals != np.arange(len(codes)))
    if ids[0].missing[copies].any():
        return None
    compared = (column for column in columns if column.is_vector or not is_fresh_index(column))
    if all(_equal(column.take(copies), column.take(originals[copies])) for column in compared):
        return first_rows
    return None


def _equal(one: Column, other: Column) -> bool:
    if one.is_text:
        return bool(one.values.equals(other.values))
    return np.array_equal(one.values, other.values, equal_nan=True)
