"""Which row of a labels file belongs to each row of predictions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from longtail.errors import InputError
from longtail.predictions import Array, is_row_count
from longtail.readers import headers
from longtail.readers.columns.keys import (
    claims_another_role,
    could_be_key,
    is_fresh_index,
    is_unique,
)
from longtail.readers.formats.table import Column, Table
from longtail.readers.rows.repeats import first_rows
from longtail.readers.rows.rows import is_off
from longtail.text import quoted, shorten

MOST_PAIRED = 12

KeyPair = tuple[Column, Column]
"""A column of the predictions, and one of the labels file."""


@dataclass(frozen=True, eq=False)
class Join:
    rows: Array
    """For each row of predictions, its row in the labels file."""
    how: str
    keys: tuple[KeyPair, ...] = ()
    doubt: str | None = None


def join(
    table: Table, labels: Table, truth_name: str | None = None, key_name: str | None = None
) -> Join:
    """By a key under any header, else by several columns together, else by row order."""
    if is_off(key_name, table):
        return _by_row_order(table, labels, [], [])
    theirs = _beside_the_truth(labels, truth_name)
    if found := _without_repeats(table, labels, theirs, key_name):
        return found
    if key_name:
        return _on_named_key(table, labels, theirs, key_name)
    pairs = _possible_keys(table, theirs)
    shared = [
        (mine, other)
        for other in theirs
        if table.has_header and not claims_another_role(other)
        for mine in table.columns
        if mine.name.casefold() == other.name.casefold() and not claims_another_role(mine)
    ]
    shared += _same_values_in_any_order(table, theirs, shared)
    decimals = [pair for pair in shared if pair[1].fractional and is_unique(pair[1])]
    if found := (
        _on_one_key(table, labels, pairs)
        or _on_several_keys(shared)
        or _on_one_key(table, labels, decimals)  # such as times in seconds
    ):
        return found
    for pair in pairs:
        _check_none_missing(table, labels, pair)
    return _by_row_order(table, labels, pairs, shared)


def _possible_keys(table: Table, theirs: Sequence[Column]) -> list[KeyPair]:
    their_keys = [column for column in theirs if could_be_key(column) and is_unique(column)]
    return [
        (mine, other)
        for mine in table.columns
        for other in their_keys
        # In a table that stacks several models, each id comes once for each.
        if could_be_key(mine, may_repeat=not mine.numeric or _headers_agree((mine, other)))
        and not is_fresh_index(mine)
        and not is_fresh_index(other)
    ]


def _same_values_in_any_order(
    table: Table, theirs: Sequence[Column], taken: Sequence[KeyPair]
) -> list[KeyPair]:
    """Parts of a key under other headers, as `pt` and `vis` are for `patient` and `visit`."""

    def tallies(columns: Sequence[Column]) -> Iterator[tuple[Column, pd.Series]]:
        for column in columns[:MOST_PAIRED]:
            is_free = not claims_another_role(column) and all(column not in p for p in taken)
            if is_free and not column.fractional and not is_unique(column):
                yield column, pd.Series(column.keys).value_counts().sort_index()

    if len(theirs) < 3:  # two parts of a key, and the truth
        return []
    pairs = product(tallies(table.columns), tallies(theirs))
    return [(mine, other) for (mine, ours), (other, its) in pairs if ours.equals(its)]


def _without_repeats(
    table: Table, labels: Table, theirs: list[Column], key_name: str | None
) -> Join | None:
    """A labels file that lists a case twice, with the same label, still has a key."""
    kept = first_rows(labels.columns, list(filter(could_be_key, theirs)))
    if kept is None:
        return None
    whole = {column.take(kept): column for column in theirs}
    if key_name:
        found: Join | None = _on_named_key(table, labels, list(whole), key_name)
    else:
        found = _on_one_key(table, labels, _possible_keys(table, list(whole)))
    if found is None:
        return None
    keys = tuple((mine, whole[other]) for mine, other in found.keys)
    return replace(found, rows=kept[found.rows], keys=keys)


def _on_named_key(table: Table, labels: Table, theirs: list[Column], name: str) -> Join:
    """The name need be in only one of the files: the other's column is found by its values."""

    def called(columns: Sequence[Column]) -> list[Column]:
        return [column for column in columns if column.name.casefold() == name.strip().casefold()]

    if not called(theirs):
        table.find(name, "`--key`")
    pairs = [
        (mine, other)
        for mine in called(table.columns) or filter(could_be_key, table.columns)
        for other in called(theirs) or filter(could_be_key, theirs)
        if not mine.is_vector and not other.is_vector and is_unique(other)
    ]
    if found := _on_one_key(table, labels, pairs):
        return replace(found, doubt=None)
    for pair in pairs:
        _check_none_missing(table, labels, pair)
    raise InputError(
        f"{table.name} cannot be joined to {labels.name} on '{name}' (`--key`). The labels file "
        f"must have each of the ids exactly once."
    )


def _beside_the_truth(labels: Table, truth_name: str | None) -> list[Column]:
    """With one row a class, the truth is as unique as any key, and must not be joined on."""
    if truth_name:
        truth = labels.find(truth_name, "`--truth`")
        return [column for column in labels.columns if column is not truth]
    ids = [column for column in labels.columns if headers.is_id(column.name)]
    if len(labels.columns) - len(ids) == 1:
        return ids
    if any(not c.is_vector and 2 * c.sample.distinct_count < len(c.sample) for c in labels.columns):
        return list(labels.columns)  # a column whose values repeat is the likelier truth
    return [column for column in labels.columns if headers.truth_tier(column.name) is None]


def _headers_agree(pair: KeyPair) -> bool:
    mine, other = (column.name for column in pair)
    return mine.casefold() == other.casefold() or (headers.is_id(mine) and headers.is_id(other))


def _numbers_rows(column: Column) -> bool:
    """Holds 1 to n, or 0 to n - 1, in any order."""
    return column.numeric and is_row_count(np.sort(column.keys))


def _positions(ours: Array, theirs: Array) -> Array:
    """Where each of our keys is among theirs, or -1."""
    index = pd.Index(theirs)
    return np.asarray(index.get_indexer(ours)) if index.is_unique else np.full(len(ours), -1)


def _bare_names(column: Column) -> Array:
    """`val/Cat_1.JPG` is the same picture as `cat_1`."""
    names = pd.Series(column.keys).astype("str").str.lower()
    return np.asarray(names.str.replace(r"^.*[/\\]|\.[a-z][a-z0-9]{1,3}$", "", regex=True))


def _match(pair: KeyPair) -> Join | None:
    mine, other = pair
    how = f"joined on '{other.title}'"
    if mine.name.casefold() != other.name.casefold():
        how += f", which is '{mine.title}' here"
    both_numbers = mine.numeric and other.numeric
    rows = _positions(mine.keys, other.keys)
    if (rows < 0).any() and not both_numbers:
        rows = _positions(_bare_names(mine), _bare_names(other))
        if (rows < 0).any() or len(np.unique(rows)) < mine.distinct_count:
            return None
        how += ", ignoring folders, extensions and letter case"
    if (rows < 0).any():
        return None
    doubt = None
    if both_numbers and not _headers_agree(pair):
        if mine.distinct_count < len(other):
            return None  # any small numbers, such as ages, are among the ids 1 to 1,000
        if _numbers_rows(other) and not np.array_equal(mine.keys, other.keys):
            doubt = f"'{mine.title}' was taken for the id only because it has the same numbers"
    return Join(rows, how, (pair,), doubt)


def _on_one_key(table: Table, labels: Table, pairs: list[KeyPair]) -> Join | None:
    def weakness(found: Join) -> tuple[bool, bool]:
        (pair,) = found.keys
        # Each file may have numbered its own rows, whatever it calls the numbers.
        return _numbers_rows(pair[1]), not _headers_agree(pair)

    matches = sorted(filter(None, map(_match, pairs)), key=weakness)
    if not matches:
        return None
    best = matches[0]
    for rival in matches[1:]:
        if weakness(rival) == weakness(best) and not np.array_equal(rival.rows, best.rows):
            ways = (f"'{a.title}' with '{b.title}'" for a, b in (*best.keys, *rival.keys))
            raise InputError(
                f"{table.name} can be joined to {labels.name} in two ways that give different "
                f"labels: {', or '.join(ways)}. Choose with `--key COLUMN`."
            )
    return best


def _on_several_keys(shared: list[KeyPair]) -> Join | None:
    """Such as a patient and a visit, which name a case only together."""
    keys = [pair for pair in shared if not any(c.fractional or is_fresh_index(c) for c in pair)]
    if len(keys) < 2:
        return None
    ours, theirs = (pd.MultiIndex.from_arrays([pair[i].keys for pair in keys]) for i in (0, 1))
    if not theirs.is_unique or ((rows := theirs.get_indexer(ours)) < 0).any():
        return None
    return Join(rows, f"joined on {quoted(other.title for _, other in keys)}", tuple(keys))


def _check_none_missing(table: Table, labels: Table, pair: KeyPair) -> None:
    """Two columns that are plainly the same key must not fall back on row order."""
    mine, other = pair
    found = _positions(mine.keys, other.keys) >= 0
    saved_index = headers.is_index(mine.name) or headers.is_index(other.name)
    named_alike = _headers_agree(pair) and not saved_index
    if not found.all() and (named_alike or (found.any() and not mine.numeric)):
        row = int(np.argmin(found))
        raise InputError(
            f"{table.place(row)}: the id '{shorten(mine.cell(row), 60)}' is not in {labels.name}. "
            f"Add its label, or remove the row."
        )


def _by_row_order(table: Table, labels: Table, pairs: list[KeyPair], shared: list[KeyPair]) -> Join:
    if len(table) != len(labels):
        raise InputError(
            f"{labels.name} has {len(labels):,} labels, but {table.name} has {len(table):,} rows. "
            f"Give one label a row, or an id column in both that has each id once in "
            f"{labels.name}, and name it with `--key COLUMN`."
        )
    differing = (
        f"'{mine.title}' here is not the same as '{other.title}' there"
        for mine, other in (*shared, *(pair for pair in pairs if is_unique(pair[0])))
        if not (is_fresh_index(mine) and is_fresh_index(other)) and not _same_cells(mine, other)
    )
    return Join(np.arange(len(table)), "matched by row order", doubt=next(differing, None))


def _same_cells(mine: Column, other: Column) -> bool:
    if mine.numeric and other.numeric:  # one file may have been rounded
        return bool(np.allclose(mine.numbers, other.numbers, 1e-6, 0.01, equal_nan=True))
    return bool(np.array_equal(mine.keys, other.keys))
