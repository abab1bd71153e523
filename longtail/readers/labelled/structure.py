"""The columns that say which rows belong together: a given split, groups and time."""

import numpy as np
import pandas as pd

from longtail.errors import AmbiguityError, Answer, InputError
from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.columns.checks import determines
from longtail.readers.columns.structure import (
    BESIDE_SPLIT,
    MOST_PARTS,
    flagged_part,
    is_plain_flag,
    names_a_person,
    parts_by_value,
)
from longtail.readers.formats.dates import day_or_month_first, seconds_in
from longtail.readers.formats.table import Column, Table
from longtail.readers.options import OFF
from longtail.text import quoted, sorted_classes

SPLIT_HEADERS = {"split", "splits", "fold", "folds", "kfold", "partition"}

FEWEST_OTHER_GROUPS = 20
"""With fewer values, a `type_id` is a category."""

DATE_WORDS = {"date", "datetime", "timestamp", "dt", "ts", "created", "updated", "datum", "fecha",
              "날짜", "일자", "일시"}  # fmt: skip
CLOCK_WORDS = {"time", "t", "step", "second", "seconds", "hour", "day", "week", "month", "quarter",
               "year", "period", "unix", "epoch", "event", "transaction", "시간"}  # fmt: skip
FEWEST_DATES, FEWEST_TICKS = 5, 10
SORTED_SHARE, DATED_SHARE = 0.98, 0.9


def plainly_splits(column: Column) -> bool:
    """Whether a column is surely a split: by its header, or by naming training and other rows."""
    if column.is_vector or column.fractional or not 2 <= column.distinct_count <= MOST_PARTS:
        return False
    said = set(headers.words(column.name))
    if flagged_part(column):
        return is_plain_flag(column)
    part_of = parts_by_value(column)
    parts = set(part_of.values())
    has_the_header = bool(said & SPLIT_HEADERS) and said <= SPLIT_HEADERS | BESIDE_SPLIT
    if "fold" in said and not any(map(str.isdigit, "".join(part_of))):
        has_the_header = False  # a protein has a fold too
    return has_the_header or ("train" in parts and bool(parts & {"validation", "test"}))


def _may_split(column: Column) -> bool:
    """As a flag `test` may, a `set` of TR and TE, or a `cohort` of derivation and validation."""
    if column.is_vector or column.fractional or not 2 <= column.distinct_count <= 3:
        return False
    header = headers.phrase(column.name)
    has_a_part = header in ("sample", "cohort", "dataset", "usage") and any(
        parts_by_value(column).values()
    )
    return has_a_part or header in ("set", "subset") or bool(flagged_part(column))


def find_split(table: Table, free: list[Column]) -> Column | None:
    """The column that says which rows are for testing, if there is one. In doubt, it asks."""
    found = list(filter(plainly_splits, free))
    columns = found or list(filter(_may_split, free))
    if len(found) == 1 or not columns:
        return next(iter(found), None)
    names = [column.name for column in columns]
    raise AmbiguityError(
        f"{table.name}: does {quoted(names, last='or')} say which rows are for testing?",
        [
            *(Answer.of("split_column", name, comment="keep that split") for name in names),
            Answer.of("split_column", OFF, comment="no, learn from it"),
        ],
    )


def parts_in(table: Table, column: Column) -> Array:
    """Each row's part: train, validation or test or, where the values say none, a fold's name."""
    parts = parts_by_value(column)
    unknown = [name for name, part in parts.items() if not part]
    if len(unknown) == len(parts) and "" not in parts and len(parts) <= MOST_PARTS:
        parts = {name: f"fold {name}" for name in parts}
    elif len(parts) == 2 and unknown != [""] and "train" not in parts.values():
        parts |= dict.fromkeys(unknown, "train")
    elif unknown:
        raise AmbiguityError(
            f"{table.name}: '{column.name}' splits the rows, but holds "
            f"{quoted(sorted_classes(unknown), 3)}. Give every row train, validation or test.",
            [Answer.of("resplit", True, comment="pool the rows, and split them afresh")],
        )
    return np.array([parts[name] for name in column.labels.names])[column.labels.codes]


def find_group(table: Table, free: list[Column]) -> Column | None:
    """The column of ids that repeat, if there is one. In doubt, it asks.

    A person's id goes before a thing's, and the coarser of two nested ones.
    """
    people = [column for column in free if names_a_person(column) and _repeats(column)]
    ids = people or [
        column
        for column in free
        if headers.is_id(column.name)
        and not (headers.is_index(column.name) or headers.says(column.name, {"index", "row"}))
        and not (column.is_vector or column.fractional)
        and column.distinct_count >= FEWEST_OTHER_GROUPS
        and _repeats(column)
    ]
    # One that is unique but for a few rows gives way to any other.
    ids = [column for column in ids if column.distinct_count < 0.95 * len(column)] or ids[:1]
    for coarse in ids:
        if all(determines(fine, coarse) for fine in ids):
            _ask_about_gaps(table, coarse)
            return coarse
    if not ids:
        return None
    raise AmbiguityError(
        f"{table.name}: several ids repeat. Whose rows must not be both trained and tested on?",
        [
            *(Answer.of("group", c.name, comment=f"{c.distinct_count:,} groups") for c in ids),
            Answer.of("group", OFF, comment="the rows are independent"),
        ],
    )


def _ask_about_gaps(table: Table, ids: Column) -> None:
    if ids.missing.mean() > 0.01:
        raise AmbiguityError(
            f"{table.name}: '{ids.name}' repeats, but is empty in {ids.missing.sum():,} rows. "
            "Fill those in if you can. Is each of them a case of its own?",
            [
                Answer.of("group", ids.name, comment="yes, and the others stay together"),
                Answer.of("group", OFF, comment="all the rows are independent"),
            ],
        )


def _repeats(column: Column) -> bool:
    filled = column.keys[~column.missing]
    return 1 < len(pd.unique(filled)) < len(filled)


def find_time(table: Table, free: list[Column]) -> Column | None:
    """The column of dates or times that the rows are sorted by. It asks about unsorted dates."""
    unsorted: list[str] = []
    unread: list[str] = []
    for column in free:
        if column.is_vector or headers.says(column.name, {"birth", "born", "dob", "birthdate"}):
            continue
        is_date = _holds_dates(column)
        said = set(headers.words(column.name))
        if not (is_date or said & DATE_WORDS or (said and said <= CLOCK_WORDS)):
            continue
        readings = [e for e in _readings(table, column) if np.isfinite(e).mean() >= DATED_SHARE]
        fewest = FEWEST_DATES if is_date or said == {"year"} else FEWEST_TICKS
        if not readings or len(np.unique(readings[0])) < fewest:
            unread += [column.name] if not readings and _promises_dates(column) else []
        elif any(map(_is_sorted, readings)):
            return column
        elif is_date:
            unsorted.append(column.name)
        elif _promises_dates(column) and np.nanmin(readings[0]) > 1e6:  # such as 31012024
            unread.append(column.name)
    if not (unsorted or unread):
        return None
    question = f"do the dates in {quoted(unsorted, last='or')} give the order in time?"
    if not unsorted:
        question = (
            f"the dates in {quoted(unread)} cannot be read. If they give the order in time, write "
            "them as 2024-01-31."
        )
    raise AmbiguityError(
        f"{table.name}: {question}",
        [
            *(
                Answer.of("time", n, comment="train on the past, test on the future")
                for n in unsorted
            ),
            Answer.of("time", OFF, comment="they do not, so split at random"),
        ],
    )


def _promises_dates(column: Column) -> bool:
    is_filled = column.distinct_count >= FEWEST_TICKS and column.missing.mean() <= 1 - DATED_SHARE
    return is_filled and headers.says(column.name, {"date", "datetime", "timestamp"})


def _holds_dates(column: Column) -> bool:
    is_named = headers.says(column.name, DATE_WORDS | {"time"})
    if not column.numeric:
        return column.is_text and bool(seconds_in(column.sample.values.to_pandas(), is_named))
    least, most = np.nanmin(column.numbers), np.nanmax(column.numbers)
    spans = ((20_000, 60_000), (19000101, 21001231), (1e8, np.inf))  # Excel's, 20240131, Unix's
    return is_named and any(low <= least and most <= high for low, high in spans)


def _readings(table: Table, column: Column) -> list[Array]:
    """Numbers that put the rows in order. Words, such as 2024Q1, go by the alphabet."""
    if column.numeric:
        numbers = column.numbers
        if column.name.casefold() == "year":  # with any month and day, as in 2024.0131
            for unit, scale in (("month", 1e2), ("day", 1e4)):
                finer = (
                    c.numbers for c in table.columns if c.name.casefold() == unit and c.numeric
                )
                numbers = numbers + next(finer, 0) / scale
        return [numbers if _is_sorted(numbers) else column.numbers]
    if not column.is_text:
        return []
    words = pd.Series(column.keys).where(~column.missing)
    if dates := seconds_in(words, in_any_form=True):
        return dates
    alphabetical = words.rank().to_numpy()
    return [alphabetical] if _is_sorted(alphabetical) else []


def _is_sorted(times: Array) -> bool:
    """Up or down, but for a few rows out of place, or many that are only a little so."""
    ranks = pd.Series(times[np.isfinite(times)]).rank().to_numpy()
    steps = np.sign(np.diff(ranks))
    if not steps.any():
        return False
    in_step = max(np.sum(steps > 0), np.sum(steps < 0)) / np.count_nonzero(steps)
    with_place = abs(np.corrcoef(ranks, np.arange(len(ranks)))[0, 1])
    return bool(in_step >= SORTED_SHARE or with_place >= 0.999)


def times_in(table: Table, column: Column) -> Array:
    """A number for each row that grows with time, or NaN."""
    place = f"{table.name}, column '{column.name}'"
    readings = [each for each in _readings(table, column) if np.isfinite(each).any()]
    if not readings:
        raise InputError(
            f"{place}: `--time` needs numbers, or dates such as 2024-01-31, and not "
            f"{quoted([column.cell(0)])}."
        )
    readings = list(filter(_is_sorted, readings)) or readings
    orders = {np.argsort(each, kind="stable").tobytes() for each in readings}
    if len(orders) > 1:
        raise day_or_month_first(place)
    return readings[0]
