"""A column that says how much each row counts: a sampling weight, or a count of cases."""

import math
import re
from bisect import bisect_right
from dataclasses import replace

import numpy as np
import pandas as pd

from longtail.errors import InputError
from longtail.predictions import Array, Predictions
from longtail.readers import headers
from longtail.readers.columns.evidence import could_hold_classes, share_named, within_unit
from longtail.readers.columns.keys import id_candidates, is_unique
from longtail.readers.formats.table import Column
from longtail.readers.options import Options
from longtail.readers.rows.rows import Rows, is_off
from longtail.text import count, shorten

WEIGHT_KINDS = ("count", "sampling")
WEIGHT_WORDS = {"weight", "weights", "wt", "wgt", "w"}
COUNT_WORDS = {"count", "counts", "n", "freq", "frequency", "cases"}
MAX_COPIES = 2_000_000
"""Counts are turned into this many rows at most, and fewer where each has many scores."""


def says_weights(header: str) -> bool:
    """A header that cannot mean a body's weight, or a model trained with class weights."""
    said = set(headers.words(header))
    of_rows = {"sample", "sampling", "case", "row", "survey", "instance", "freq", "frequency"}
    return bool(said & WEIGHT_WORDS and said & of_rows) and said <= WEIGHT_WORDS | of_rows


def _says_count(header: str) -> bool:
    said = set(headers.words(header))
    return bool(said & COUNT_WORDS) and said <= COUNT_WORDS | WEIGHT_WORDS | {"case", "row", "rows"}


def could_be_weights(column: Column) -> bool:
    if not column.numeric or (column.sample.numbers < 0).any() or headers.is_id(column.name):
        return False
    is_flag = column.sample.distinct_count <= 2 and not column.sample.numbers.all()
    return not is_flag


def hints_at_weights(column: Column) -> bool:
    said = headers.says(column.name, WEIGHT_WORDS - {"w"}) or _says_count(column.name)
    return said and column.numeric and not (column.sample.numbers < 0).any()


def faintly_hints_at_weights(column: Column) -> bool:
    """As `pweight`, `w` and `n_obs` do, and also `n_visits`."""
    spelt = re.search(r"weight|wgt|wts?$|^wt|^w$", column.name.casefold())
    return bool(spelt or headers.says(column.name, COUNT_WORDS)) and could_be_weights(column)


def with_weights(rows: Rows, options: Options) -> Rows:
    if options.weight_kind not in (None, *WEIGHT_KINDS):
        raise InputError(f"`--weight-kind` is count or sampling, not '{options.weight_kind}'.")
    tally = _tally_column(rows, options)
    if is_off(options.weight, rows.table):
        column, sure = None, True
    elif options.weight:
        column, sure = rows.table.find(options.weight, "`--weight`"), True
    else:
        column, sure = _guess(rows, options, tally)
    if column is None:
        if not options.weight:
            _refuse_shares(rows)
        if options.weight_kind and not options.weight:
            raise InputError(
                f"{rows.table.name} has no column of weights for `--weight-kind`. Name it with "
                f"`--weight COLUMN`."
            )
        return rows
    seems_counted = (column is tally or _says_count(column.name)) and not column.fractional
    counted = options.weight_kind == "count" if options.weight_kind else seems_counted
    _check(rows, column, counted)
    message = f"'{column.name}' {'holds' if sure else 'was taken for'} "
    if counted:
        message += "counts: each row stands for so many independent cases."
    else:
        message += "sampling weights: each row counts so much, as one case."
    if weightless := int(np.sum(column.numbers == 0)):
        message += f" That leaves out {count(weightless, 'row')} with 0."
    if not options.weight_kind and not column.fractional:
        other = "sampling" if counted else "count"
        message += f" For the other meaning, use `--weight-kind {other}`."
    if not sure:
        message += " If it is neither a count nor a weight, use `--weight none`."
    rows = replace(rows, weight=column, counted=counted)
    rows = rows.with_role("count" if counted else "weight", column)
    rows = rows.with_role("count", *(c for c in rows.free if counted and _is_share_of(c, column)))
    return rows.with_note("weights", message, "info" if sure else "warning")


def _is_share_of(column: Column, counts: Column) -> bool:
    """A confusion table may give each count as a share too, which is then no model's score."""
    if not column.fractional or headers.says(column.name, headers.SCORE_WORDS):
        return False
    shares = counts.numbers / np.nansum(counts.numbers)
    return any(np.allclose(column.numbers / whole, shares, atol=0.005) for whole in (1, 100))


def _guess(rows: Rows, options: Options, tally: Column | None) -> tuple[Column | None, bool]:
    """The column, and whether it is plainly one of weights."""
    numeric = [c for c in rows.free if c.numeric and not _is_chosen(c, options)]
    if len(plain := [column for column in numeric if says_weights(column.name)]) == 1:
        return plain[0], True
    if tally is not None:
        return tally, _says_count(tally.name)
    # `weight` or `n` may be one more feature, so it counts only in a table that has none.
    others = [c for c in rows.free if _could_be_a_feature(c, rows) and not _is_chosen(c, options)]
    if len(others) != 1 or rows.labels_have_features or not hints_at_weights(others[0]):
        return None, True
    (column,) = others
    if _says_count(column.name):  # a row with an id of its own is one case
        has_ids = any(headers.is_id(c.name) and not headers.is_index(c.name) for c in rows.free)
        return (None if has_ids or rows.key or column.fractional else column), False
    return (column if set(headers.words(column.name)) <= WEIGHT_WORDS else None), False


def _could_be_a_feature(column: Column, rows: Rows) -> bool:
    if column.is_vector or within_unit(column) or headers.says(column.name, headers.SCORE_WORDS):
        return False
    if headers.is_id(column.name) or " ".join(headers.words(column.name)) in headers.STACKING:
        return False
    if not column.numeric and id_candidates([column]) and is_unique(column):
        return False
    return not (could_hold_classes(column) and share_named(column, rows.truth) == 1)


def _is_chosen(column: Column, options: Options) -> bool:
    return column.name.casefold() in {name.strip().casefold() for name in options.scores}


def _tally_column(rows: Rows, options: Options) -> Column | None:
    """In a confusion table in long form, each pair of classes has one row and a whole number."""
    free = [column for column in rows.free if not headers.is_index(column.name)]
    # It may be broken down further, as by region, and then the header must say which is the count.
    others = [column for column in free if not _says_count(column.name)]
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
        and not _is_chosen(column, options)
        and (_says_count(column.name) or share_named(column, rows.truth) < 1)
    ]
    tally = next((c for c in numbers if _says_count(c.name)), numbers[-1] if numbers else None)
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


def _refuse_shares(rows: Rows) -> None:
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


def _check(rows: Rows, column: Column, counted: bool) -> None:
    if column.is_vector:
        raise InputError(f"{rows.table.name}: '{column.name}' must hold one weight a row.")
    weights = column.numbers
    labelled = rows.truth.labels.indices(dict.fromkeys(rows.truth.labels.classes, 0)) == 0
    faults = {
        "is not a weight of 0 or more. Correct the cell, or use `--weight none`.": (
            (np.isnan(weights) & labelled) | (weights < 0) | (weights > 1e15)
        ),
        "is not a whole number, so it is no count. Use `--weight-kind sampling`.": (
            counted & (np.abs(weights - np.rint(weights)) > 0)
        ),
    }
    for fault, bad in faults.items():
        if bad.any():
            row = int(np.argmax(bad))
            shown = f"'{shorten(column.cell(row), 60)}'" if column.cell(row) else "an empty cell"
            raise InputError(f"{rows.table.place(row)}, column '{column.name}': {shown} {fault}")
    if not weights[labelled].any():
        raise InputError(f"{rows.table.name}: every labelled row's '{column.name}' is 0.")


def as_repeated_rows(predictions: Predictions, counts: Array) -> Predictions:
    """A count stands for that many independent cases, which is what repeated rows are.

    Past `MAX_COPIES`, the commonest rows get fewer copies, each with a weight. Estimates stay
    exact, and intervals become a little too wide.
    """
    room = MAX_COPIES // math.ceil(len(predictions.classes) / 10)
    copies = np.minimum(counts, _most_copies(counts, room)).astype(np.int64)
    rows = np.repeat(np.arange(len(counts)), copies)
    repeated = predictions.take(rows)
    if np.array_equal(copies, counts):
        return repeated
    return replace(repeated, cases=replace(repeated.cases, weights=counts[rows] / copies[rows]))


def _most_copies(counts: Array, room: int) -> int:
    """The highest cap on each row's copies that keeps their total within `room`, or else 1."""
    caps = range(1, room + 1)
    return max(1, bisect_right(caps, room, key=lambda cap: np.minimum(counts, cap).sum()))
