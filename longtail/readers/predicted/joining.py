"""Which row of a labels file belongs to each row of predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from longtail.errors import AmbiguityError, Answer, InputError
from longtail.names import places_of_header
from longtail.predictions import Array, is_row_count
from longtail.readers import headers
from longtail.readers.columns.checks import is_unique
from longtail.readers.formats.table import Column, Table
from longtail.readers.options import OFF, Options
from longtail.readers.predicted.ids import is_fresh_index, without_repeats
from longtail.text import shorten

MOST_TRIED = 20
"""Of each file's columns, as a key under another header."""


@dataclass(frozen=True, eq=False)
class Joined:
    """A file's own columns, and beside them those of its labels file, in the same order of rows.

    Attributes:
        rows: for each of its rows, the row of `labels`.
        keys: the columns that were joined on, the labels file's last. `how` says so in words.
    """

    own: Table
    theirs: tuple[Column, ...] = ()
    labels: Table | None = None
    rows: Array | None = None
    keys: tuple[Column, ...] = ()
    how: str = ""

    @property
    def table(self) -> Table:
        return replace(self.own, columns=[*self.own.columns, *self.theirs])

    def find(self, name: str, option: str) -> Column:
        """The column that an option names. Groups, weights and splits may be in either file."""
        places = places_of_header(name, [column.title for column in self.theirs])
        if places and self.own.get(name) is None:
            return self.theirs[places[0]]
        return self.own.find(name, option)


class _Pair(NamedTuple):
    mine: Column
    other: Column

    @property
    def has_one_header(self) -> bool:
        return bool(places_of_header(self.mine.name, [self.other.name]))

    @property
    def headers_agree(self) -> bool:
        return self.has_one_header or all(headers.is_id(column.name) for column in self)

    def __str__(self) -> str:
        here = "" if self.has_one_header else f", which is '{self.mine.title}' here"
        return f"'{self.other.title}'{here}"


def join(table: Table, labels: Table, options: Options) -> Joined:
    """Match each row of predictions to its row of a labels file.

    On a key under any header, else on several columns together, else by row order.
    """
    is_off = table.is_off(options.key)
    ids = [column for column in labels.columns if _could_be_key(column)]
    kept = without_repeats(labels.columns, ids[:1]) if ids and not is_off else None
    if kept is not None:  # a case that is listed twice, with the same label, still has a key
        labels = labels.take(kept)

    pairs = [] if is_off else _pairs(table, labels, options)
    keys, rows = _on_one_key(table, labels, pairs, options) or _on_several_keys(pairs)
    if rows is None:
        _check_row_order(table, labels, pairs, options)
        rows = np.arange(len(table))
    theirs = {column: column.take(rows) for column in labels.columns}
    joined_on = (*(pair.mine for pair in keys), *(theirs[pair.other] for pair in keys))
    how = f"joined on {' and '.join(map(str, keys))}" if keys else "matched by row order"
    return Joined(table, tuple(theirs.values()), labels, rows, joined_on, how)


def _could_be_key(column: Column) -> bool:
    if column.is_vector or is_fresh_index(column):
        return False
    return column.sample.distinct_count >= max(10, 0.7 * len(column.sample))


def _pairs(table: Table, labels: Table, options: Options) -> list[_Pair]:
    """Each column of the predictions, with each of the labels file's that may be the same one."""

    def tried(columns: Sequence[Column]) -> list[Column]:
        flat = [c for c in columns if not c.is_vector and not is_fresh_index(c)]
        return sorted(flat, key=lambda column: (not headers.is_id(column.name), column.fractional))

    mine, theirs = tried(table.columns), tried(_beside_the_truth(labels, options.truth))
    if options.key:  # it need be in only one of the files
        own, their = table.get(options.key), labels.get(options.key)
        mine = [own] if own else mine if their else [table.find(options.key, "`--key`")]
        theirs = [their] if their else theirs
    pairs = [_Pair(column, other) for column in mine[:MOST_TRIED] for other in theirs[:MOST_TRIED]]
    return [
        pair
        for pair in pairs
        if not pair.mine.is_vector and not pair.other.is_vector
        if pair.has_one_header or options.key or not (pair.mine.fractional or pair.other.fractional)
    ]


def _beside_the_truth(labels: Table, truth_name: str | None) -> list[Column]:
    """With one row a class, the truth is as unique as any key, and must not be joined on."""
    if truth_name:
        truth = labels.find(truth_name, "`--truth`")
        return [column for column in labels.columns if column is not truth]
    ids = [column for column in labels.columns if headers.is_id(column.name)]
    if len(labels.columns) - len(ids) == 1:
        return ids
    return [c for c in labels.columns if headers.truth_tier(c.name) is None or _could_be_key(c)]


def _on_one_key(
    table: Table, labels: Table, pairs: list[_Pair], options: Options
) -> tuple[list[_Pair], Array] | None:
    def weakness(pair: _Pair) -> tuple[bool, bool]:
        # Each file may have numbered its own rows, whatever it calls the numbers.
        return pair.other.numeric and is_row_count(np.sort(pair.other.keys)), not pair.headers_agree

    pairs = sorted((pair for pair in pairs if is_unique(pair.other)), key=weakness)
    places = {pair: _places(pair.mine.keys, pair.other.keys) for pair in pairs}
    matches = [pair for pair in pairs if (places[pair] >= 0).all() and _is_telling(pair, options)]
    if not matches:
        return _on_bare_names(table, labels, pairs, options)

    best = matches[0]
    rivals = [
        pair
        for pair in matches
        if weakness(pair) == weakness(best) and not np.array_equal(places[pair], places[best])
    ]
    is_a_coincidence = all(weakness(best)) and not is_row_count(places[best])
    if options.key or not (rivals or is_a_coincidence):
        return [best], places[best]
    mine_differ = any(pair.mine is not best.mine for pair in rivals) or not rivals
    names = {(p.mine if mine_differ else p.other).title: f"on {p}" for p in (best, *rivals)}
    raise _which_key(f"{table.name}: how do its rows match those of {labels.name}?", names)


def _is_telling(pair: _Pair, options: Options) -> bool:
    """Any small numbers, such as ages, are among the ids 1 to 1,000."""
    is_all_of_them = pair.mine.distinct_count == len(pair.other)
    return bool(options.key) or pair.headers_agree or is_all_of_them or not pair.mine.numeric


def _on_bare_names(
    table: Table, labels: Table, pairs: list[_Pair], options: Options
) -> tuple[list[_Pair], Array] | None:
    """`val/Cat_1.JPG` may be the same picture as `cat_1`."""

    def bare(column: Column) -> Array:
        names = pd.Series(column.keys).astype("str").str.lower()
        return np.asarray(names.str.replace(r"^.*[/\\]|\.[a-z][a-z0-9]{1,3}$", "", regex=True))

    for pair in (pair for pair in pairs if not (pair.mine.numeric and pair.other.numeric)):
        rows = _places(bare(pair.mine), bare(pair.other))
        if (rows < 0).any() or len(np.unique(rows)) < pair.mine.distinct_count:
            continue
        if options.key:
            return [pair], rows
        raise _which_key(
            f"{table.name}: is '{shorten(pair.mine.cell(0), 60)}' the same case as "
            f"'{shorten(pair.other.cell(int(rows[0])), 60)}' in {labels.name}?",
            {pair.mine.title: "yes, ignore folders, extensions and letter case"},
        )
    return None


def _on_several_keys(pairs: list[_Pair]) -> tuple[list[_Pair], Array | None]:
    """Such as a patient and a visit, which name a case only together."""

    def have_the_same_values(pair: _Pair) -> bool:
        ours, theirs = (pd.Series(column.keys).value_counts().sort_index() for column in pair)
        return bool(ours.equals(theirs))

    whole = [p for p in pairs if not p.mine.fractional and not _is_an_answer(p.mine)]
    keys = [pair for pair in whole if pair.has_one_header]
    taken = {column for pair in keys for column in pair}
    keys += [p for p in whole if taken.isdisjoint(p) and have_the_same_values(p)]
    if len(keys) > 1:
        by_file = zip(*keys, strict=True)
        ours, theirs = (pd.MultiIndex.from_arrays([c.keys for c in own]) for own in by_file)
        if theirs.is_unique and ((rows := theirs.get_indexer(ours)) >= 0).all():
            return keys, rows
    return [], None


def _is_an_answer(column: Column) -> bool:
    is_known = headers.truth_tier(column.name) is not None
    return is_known or headers.says(column.name, headers.SCORE_WORDS)


def _check_row_order(table: Table, labels: Table, pairs: list[_Pair], options: Options) -> None:
    """With no key, rows match in order, unless something in the files says that they do not."""
    keys = [pair for pair in pairs if is_unique(pair.other) and not pair.other.fractional]
    for pair in keys:
        found = _places(pair.mine.keys, pair.other.keys) >= 0
        is_named_alike = pair.headers_agree and not any(headers.is_index(c.name) for c in pair)
        if not found.all() and (is_named_alike or (found.any() and not pair.mine.numeric)):
            row = int(np.argmin(found))
            raise InputError(
                f"{table.place(row)}: the id '{shorten(pair.mine.cell(row), 60)}' is not in "
                f"{labels.name}. Add its label, or remove the row."
            )
    if len(table) != len(labels) or (options.key and not table.is_off(options.key)):
        raise InputError(
            f"{labels.name} has {len(labels):,} labels, and {table.name} has {len(table):,} rows "
            f"with no id that it has too. Give one label a row, or an id column in both that has "
            f"each id once in {labels.name}, and name it with `--key COLUMN`."
        )
    ids = [c for c in table.columns if headers.is_id(c.name) and c.numeric and not options.key]
    for column in ids:
        if is_row_count(np.sort(column.keys)) and not is_row_count(column.keys):
            raise _in_order(table, labels, f"'{column.title}' numbers them in another")
    shared = [p for p in pairs if p.has_one_header and table.has_header and labels.has_header]
    shared = [p for p in shared if not _is_an_answer(p.mine) and len(table.columns) > 1]
    for pair in (*shared, *(pair for pair in keys if is_unique(pair.mine))):
        if not _have_the_same_cells(pair):
            sign = f"'{pair.mine.title}' here differs from '{pair.other.title}' there"
            raise _in_order(table, labels, sign)


def _in_order(table: Table, labels: Table, sign: str) -> AmbiguityError:
    return _which_key(
        f"{table.name}: are its rows in the order of {labels.name}? {sign}. If they are not, give "
        "both files the same ids.",
        {},
    )


def _have_the_same_cells(pair: _Pair) -> bool:
    mine, other = pair
    if mine.numeric and other.numeric:  # one file may have been rounded
        return bool(np.allclose(mine.numbers, other.numbers, 1e-6, 0.01, equal_nan=True))
    return bool(np.array_equal(mine.keys, other.keys))


def _places(ours: Array, theirs: Array) -> Array:
    """Where each of our keys is among theirs, or -1."""
    index = pd.Index(theirs)
    return np.asarray(index.get_indexer(ours)) if index.is_unique else np.full(len(ours), -1)


def _which_key(question: str, comments: dict[str, str]) -> AmbiguityError:
    answers = [Answer.of("key", name, comment=comment) for name, comment in comments.items()]
    return AmbiguityError(question, [*answers, Answer.of("key", OFF, comment="match by row order")])
