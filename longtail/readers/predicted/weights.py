"""A column that says how much each row counts: a sampling weight, or a count of cases."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from longtail.errors import AmbiguityError, Answer, InputError
from longtail.names import ClassFinder, places_of_header
from longtail.predictions import Array, Predictions
from longtail.readers import headers
from longtail.readers.columns.checks import combinations, holds_bits, share_named
from longtail.readers.formats.table import Column, Table
from longtail.readers.options import OFF, Options
from longtail.readers.schema import Role
from longtail.text import shorten

MAX_COPIES = 2_000_000
"""Counts are turned into this many rows at most, and fewer where each has many scores."""
MOST_FACTORS = 6


def find_weights(
    table: Table, truth: Column, free: Sequence[Column], named: Column | None, options: Options
) -> dict[Column, Role]:
    """The column of weights or counts, if any, and those that give the same counts as shares."""
    if options.weight and named is None:
        return {}
    tally, shares = _tally(table, truth, [*free, named] if named else free)
    spoken_for = [*options.score, *options.describing, *options.model_column]
    others = [column for column in free if not places_of_header(column.name, spoken_for)]
    column = named or _by_header(table, truth, others, tally if tally in others else None)
    if column is None:
        if options.weight_kind:
            raise InputError(
                f"{table.name} has no column of weights for `--weight-kind`. Name it with "
                f"`--weight COLUMN`."
            )
        return {}
    is_count = _seems_counted(column, tally)
    if options.weight_kind:
        is_count = options.weight_kind == "count"
    roles: dict[Column, Role] = {column: "count" if is_count else "weight"}
    return roles | {share: "other" for share in shares if column is tally}


def _seems_counted(column: Column, tally: Column | None) -> bool:
    return (column is tally or headers.says_count(column.name)) and not column.fractional


def _by_header(
    table: Table, truth: Column, free: Sequence[Column], tally: Column | None
) -> Column | None:
    plain = [column for column in free if column.numeric and headers.says_weights(column.name)]
    if len(plain) == 1:
        return plain[0]
    if tally and headers.says_count(tally.name):
        return tally

    find_class = ClassFinder(truth.labels.names)  # the scores of the class `n` are headed so
    bare = [
        column
        for column in free
        if headers.may_say_weights(column.name) and not find_class(column.name)
        if column.numeric and not holds_bits(column) and not (column.sample.numbers < 0).any()
    ]
    candidates = list(dict.fromkeys([*plain, *filter(None, [tally]), *bare]))
    if not candidates:
        return None
    meanings = {True: "yes, each row is so many cases", False: "yes, as a sampling weight"}
    raise AmbiguityError(
        f"{table.name}: does '{candidates[0].name}' say how much each row counts?",
        [
            *(
                Answer.of("weight", column.name, comment=meanings[_seems_counted(column, tally)])
                for column in candidates
            ),
            Answer.of("weight", OFF, comment="no, all rows count alike"),
        ],
    )


def _tally(
    table: Table, truth: Column, free: Sequence[Column]
) -> tuple[Column | None, list[Column]]:
    """In a confusion table in long form: its counts, and any columns of shares.

    Each pair of a true class and an answer then has one row, or one for each region or the like.
    """
    columns = [column for column in free if not headers.is_index(column.name)]
    if not 2 <= len(columns) <= MOST_FACTORS or any(column.is_vector for column in columns):
        return None, []
    unnamed = [c for c in columns if c.numeric and not headers.says(c.name, headers.SCORE_WORDS)]
    shares = [column for column in unnamed if column.fractional and _is_all_shares(column)]
    wholes = [c for c in unnamed if not c.fractional and (c.sample.numbers >= 0).all()]
    counts = [column for column in wholes if headers.says_count(column.name)]
    if not counts and len(columns) - len(shares) == 2:  # as `groupby` leaves it, under any header
        counts = [c for c in wholes if not _numbers_rows(c) and share_named(c, truth) < 1][-1:]

    factors = [column for column in columns if column not in (*counts, *shares)]
    repeat = all(c.sample.distinct_count <= 0.7 * len(c.sample) for c in (truth, *factors))
    if not factors or not repeat or combinations([truth, *factors]).max() + 1 < len(truth):
        return None, []
    if shares and not counts and len(factors) == 1:
        raise InputError(
            f"{table.name}: '{shares[0].name}' seems to give each cell's share of a confusion "
            f"table. Give counts in its place. If each row is one case, use `--weight none`."
        )
    return next(iter(counts), None), shares


def _is_all_shares(column: Column) -> bool:
    return any(math.isclose(column.numbers.sum(), whole, rel_tol=0.02) for whole in (1, 100))


def _numbers_rows(column: Column) -> bool:
    return bool((np.diff(np.sort(column.numbers)) == 1).all())


def check_weights(table: Table, column: Column, labelled: Array, counted: bool) -> None:
    """Refuse weights that are negative, missing or all 0, and counts that are not whole."""
    if column.is_vector:
        raise InputError(f"{table.name}: '{column.name}' must hold one weight a row.")
    weights = column.numbers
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
            raise InputError(f"{table.place(row)}, column '{column.name}': {shown} {fault}")
    if not weights[labelled].any():
        raise InputError(f"{table.name}: every labelled row's '{column.name}' is 0.")


def as_repeated_rows(predictions: Predictions) -> Predictions:
    """Predictions with each counted row repeated, since a count is so many independent cases.

    Past `MAX_COPIES`, the commonest rows get fewer copies, each with a weight. Estimates stay
    exact, and intervals become a little too wide.
    """
    counts = predictions.cases.row_weights
    room = MAX_COPIES // math.ceil(len(predictions.classes) / 10)
    copies = np.minimum(counts, _most_copies(counts, room)).astype(np.int64)
    rows = np.repeat(np.arange(len(counts)), copies)
    repeated = replace(predictions, cases=replace(predictions.cases, weights=None)).take(rows)
    if np.array_equal(copies, counts):
        return repeated
    return replace(repeated, cases=replace(repeated.cases, weights=counts[rows] / copies[rows]))


def _most_copies(counts: Array, room: int) -> int:
    """The highest cap on each row's copies that keeps their total within `room`, or else 1."""
    caps = range(1, room + 1)
    return max(1, bisect_right(caps, room, key=lambda cap: np.minimum(counts, cap).sum()))
