"""Rows that a file holds twice, as when the last batch is padded on several GPUs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.columns.keys import (
    claims_another_role,
    id_candidates,
    is_fresh_index,
    is_unique,
)
from longtail.readers.formats.table import Column
from longtail.readers.options import Options
from longtail.readers.rows.rows import Rows, is_off
from longtail.text import count


def each_case_once(rows: Rows, options: Options) -> Rows:
    """Drop the rows that are repeated whole, and find the column that names each of the rest."""
    if is_off(options.key, rows.table):
        return rows
    # A labels file may have one row a group, and then its key is no row's id.
    is_own = rows.key is not None and (rows.group is None or bool(options.key))
    ids = [rows.key] if rows.key and is_own else id_candidates(rows.free)
    repeating = ids or list(filter(_could_number_cases, rows.free))
    kept = None if rows.counted else first_rows([*rows.table.columns, rows.truth], repeating)
    if kept is not None:
        repeats = len(rows) - len(kept)
        message = (
            f"left out {count(repeats, 'row')} repeated whole, "
            f"'{repeating[0].title}' included, so that each case counts once."
        )
        if ids:
            rows = replace(rows, key=ids[0]).with_role("id", ids[0])
        else:
            message += " If that column is no id, `--key none` keeps them."
        rows = replace(rows, left_out=rows.left_out + repeats).take(kept)
        return rows.with_note("repeated_rows", message, "warning")
    if unique := next(filter(is_unique, ids), None):
        return rows if rows.key else replace(rows, key=unique).with_role("id", unique)
    return rows if rows.group or rows.counted else _with_doubt(rows, ids)


def _could_number_cases(column: Column) -> bool:
    """Whole numbers under an unknown header, few of which repeat."""
    if not column.numeric or column.fractional or claims_another_role(column):
        return False
    return column.sample.distinct_count >= max(10, 0.7 * len(column.sample))


def _with_doubt(rows: Rows, ids: Sequence[Column]) -> Rows:
    """An id that recurs in rows that differ may be a patient's, or a case scored twice."""
    named = [c for c in rows.free if headers.is_id(c.name) and not headers.is_index(c.name)]
    unnamed = (c for c in ids if not c.numeric and _fixes_the_truth(c, rows.truth))
    for column in [rows.key] if rows.key else named or unnamed:
        few = 2 * len(rows.truth.labels.names)  # as in `class_id`
        if not column.is_vector and few < column.distinct_count < len(rows):
            message = (
                f"the {len(rows):,} rows have only {column.distinct_count:,} different values of "
                f"'{column.title}', but were taken as independent cases. If rows that share one "
                f"are related, use `--group COLUMN`; if they are different models', "
                f"`--model-column COLUMN`."
            )
            return rows.with_note("repeated_ids", message, "warning")
    return rows


def _fixes_the_truth(ids: Column, truth: Column) -> bool:
    pairs = pd.MultiIndex.from_arrays([ids.keys, truth.labels.codes])
    return bool(pairs.nunique() == ids.distinct_count)


def first_rows(columns: Sequence[Column], ids: Sequence[Column]) -> Array | None:
    """The first row of each id, if every later one repeats it whole. Else None.

    Without an id, equal rows are different cases that happen to have the same score.
    """
    ids = [column for column in ids if not is_fresh_index(column)]
    if not ids or any(map(is_unique, ids)):
        return None
    codes, _ = pd.factorize(ids[0].keys, use_na_sentinel=False)
    firsts = np.unique(codes, return_index=True)[1]
    originals = firsts[codes]
    copies = np.flatnonzero(originals != np.arange(len(codes)))
    if ids[0].missing[copies].any():
        return None
    compared = (column for column in columns if column.is_vector or not is_fresh_index(column))
    if all(c.take(copies).has_same_values(c.take(originals[copies])) for c in compared):
        return firsts
    return None
