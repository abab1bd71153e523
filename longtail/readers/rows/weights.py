"""A column that says how much each row counts: a sampling weight, or a count of cases."""

import math
import re
from bisect import bisect_right
from dataclasses import replace

import numpy as np

from longtail.errors import InputError
from longtail.predictions import Array, Predictions
from longtail.readers import headers
from longtail.readers.columns.evidence import could_hold_classes, share_named, within_unit
from longtail.readers.columns.keys import id_candidates, is_unique
from longtail.readers.formats.table import Column
from longtail.readers.options import Options
from longtail.readers.rows.rows import Rows, is_off
from longtail.readers.rows.tallies import is_share_of, refuse_shares, tally_column
from longtail.text import count, shorten

WEIGHT_KINDS = ("count", "sampling")
MAX_COPIES = 2_000_000
"""Counts are turned into this many rows at most, and fewer where each has many scores."""


def could_be_weights(column: Column) -> bool:
    if not column.numeric or (column.sample.numbers < 0).any() or headers.is_id(column.name):
        return False
    is_flag = column.sample.distinct_count <= 2 and not column.sample.numbers.all()
    return not is_flag


def hints_at_weights(column: Column) -> bool:
    said = headers.says(column.name, headers.WEIGHT_WORDS - {"w"}) or headers.says_count(
        column.name
    )
    return said and column.numeric and not (column.sample.numbers < 0).any()


def faintly_hints_at_weights(column: Column) -> bool:
    """As `pweight`, `w` and `n_obs` do, and also `n_visits`."""
    spelt = re.search(r"weight|wgt|wts?$|^wt|^w$", column.name.casefold())
    return bool(spelt or headers.says(column.name, headers.COUNT_WORDS)) and could_be_weights(
        column
    )


def with_weights(rows: Rows, options: Options) -> Rows:
    if options.weight_kind not in (None, *WEIGHT_KINDS):
        raise InputError(f"`--weight-kind` is count or sampling, not '{options.weight_kind}'.")
    tally = tally_column(rows, options)
    if is_off(options.weight, rows.table):
        column, sure = None, True
    elif options.weight:
        column, sure = rows.table.find(options.weight, "`--weight`"), True
    else:
        column, sure = _guess(rows, options, tally)
    if column is None:
        if not options.weight:
            refuse_shares(rows)
        if options.weight_kind and not options.weight:
            raise InputError(
                f"{rows.table.name} has no column of weights for `--weight-kind`. Name it with "
                f"`--weight COLUMN`."
            )
        return rows
    seems_counted = (column is tally or headers.says_count(column.name)) and not column.fractional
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
    rows = rows.with_role("count", *(c for c in rows.free if counted and is_share_of(c, column)))
    return rows.with_note("weights", message, "info" if sure else "warning")


def _guess(rows: Rows, options: Options, tally: Column | None) -> tuple[Column | None, bool]:
    """The column, and whether it is plainly one of weights."""
    numeric = [c for c in rows.free if c.numeric and not options.names_as_score(c.name)]
    if len(plain := [column for column in numeric if headers.says_weights(column.name)]) == 1:
        return plain[0], True
    if tally is not None:
        return tally, headers.says_count(tally.name)
    # `weight` or `n` may be one more feature, so it counts only in a table that has none.
    others = [
        c for c in rows.free if _could_be_a_feature(c, rows) and not options.names_as_score(c.name)
    ]
    if len(others) != 1 or rows.labels_have_features or not hints_at_weights(others[0]):
        return None, True
    (column,) = others
    if headers.says_count(column.name):  # a row with an id of its own is one case
        has_ids = any(headers.is_id(c.name) and not headers.is_index(c.name) for c in rows.free)
        return (None if has_ids or rows.key or column.fractional else column), False
    return (column if set(headers.words(column.name)) <= headers.WEIGHT_WORDS else None), False


def _could_be_a_feature(column: Column, rows: Rows) -> bool:
    if column.is_vector or within_unit(column) or headers.says(column.name, headers.SCORE_WORDS):
        return False
    if headers.is_id(column.name) or " ".join(headers.words(column.name)) in headers.STACKING:
        return False
    if not column.numeric and id_candidates([column]) and is_unique(column):
        return False
    return not (could_hold_classes(column) and share_named(column, rows.truth) == 1)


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
