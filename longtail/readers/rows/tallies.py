"""A confusion table in long form: a row for each pair of classes, and how many cases it has."""

import math

import numpy as np
import pandas as pd

from longtail.errors import InputError
from longtail.readers import headers
from longtail.readers.columns.evidence import could_hold_classes, share_named
from longtail.readers.columns.keys import is_unique
from longtail.readers.formats.table import Column
from longtail.readers.options import Options
from longtail.readers.rows.rows import Rows


def tally_column(rows: Rows, options: Options) -> Column | None:
    """In a confusion table in long form, each pair of classes has one row and a whole number."""
    free = [column for column in rows.free if not headers.is_index(column.name)]
    # It may be broken down further, as by region, and then the header must say which is the count.
    others = [column for column in free if not headers.says_count(column.name)]
    is_broken_down = len(others) == len(free) - 1 and all(map(_is_a_category, others))
    if not 2 <= len(free) <= (6 if is_broken_down else 3) or any(c.is_vector for c in free):
        return None
    # Scores may be tallied too, and then most of them come once for each class.
    scores = [column for column in free if column.fractional]
    if any(column.sample.distinct_count > 0.7 * len(column.sample) for column in scores):
        return None
    numbers = [
        column
        for column in free
        if column.numeric
        and not column.fractional
        and not headers.is_id(column.name)
        and not headers.says(column.name, headers.SCORE_WORDS)
        and not options.names_as_score(column.name)
        and (headers.says_count(column.name) or share_named(column, rows.truth) < 1)
    ]
    tally = next(
        (c for c in numbers if headers.says_count(c.name)), numbers[-1] if numbers else None
    )
    if tally is None or (tally.numbers < 0).any():
        return None
    if not all(_is_a_category(column) for column in numbers if column is not tally):
        return None
    factors = [rows.truth, *(column for column in free if column is not tally)]
    if any(map(is_unique, factors)):
        return None
    cells = pd.MultiIndex.from_arrays([factor.keys for factor in factors])
    predicts = any(could_hold_classes(c) and share_named(c, rows.truth) > 0 for c in factors[1:])
    return tally if cells.is_unique and (predicts or scores) and not _numbers_rows(tally) else None


def tallies_headed_as_ids(rows: Rows) -> list[Column]:
    """`groupby(["actual", "predicted"])["id"].count()` heads its counts `id`."""
    columns = [c for c in rows.table.columns if not headers.is_index(c.name)]
    ids = [c for c in columns if headers.is_id(c.name) and c.numeric and not c.fractional]
    pair = [column for column in columns if column not in ids]
    if len(ids) != 1 or len(pair) != 2 or len(rows) < 3 or not all(map(could_hold_classes, pair)):
        return []
    each_pair_once = pd.MultiIndex.from_arrays([column.keys for column in pair]).is_unique
    return ids if each_pair_once and not _numbers_rows(ids[0]) else []


def _numbers_rows(column: Column) -> bool:
    return bool((np.diff(np.sort(column.numbers)) == 1).all())


def _is_a_category(column: Column) -> bool:
    return could_hold_classes(column) and 2 * column.distinct_count <= len(column)


def is_share_of(column: Column, counts: Column) -> bool:
    """A confusion table may give each count as a share too, which is then no model's score."""
    if not column.fractional or headers.says(column.name, headers.SCORE_WORDS):
        return False
    shares = counts.numbers / np.nansum(counts.numbers)
    for whole in (1, 100):
        if math.isclose(column.numbers.sum(), whole, rel_tol=0.05):
            return np.allclose(column.numbers / whole, shares, atol=0.005)
    return False


def refuse_shares(rows: Rows) -> None:
    """As from `value_counts(normalize=True)`. Shares do not say how many cases there were."""
    free = [column for column in rows.free if not headers.is_index(column.name)]
    if len(free) != 2 or not could_hold_classes(free[0]) or not free[1].fractional:
        return
    predicted, shares = free
    adds_up = any(math.isclose(shares.numbers.sum(), whole, rel_tol=0.01) for whole in (1, 100))
    if not adds_up or headers.says(shares.name, headers.SCORE_WORDS):
        return
    if pd.MultiIndex.from_arrays([rows.truth.keys, predicted.keys]).is_unique:
        raise InputError(
            f"{rows.table.name}: '{shares.name}' seems to give each cell's share of a confusion "
            f"table. Give counts in its place. If each row is one case, use `--weight none`."
        )
