"""A table of prices from a file, a data frame or an array."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from longtail.errors import InputError
from longtail.predictions import is_row_count
from longtail.prices import REVIEW, PriceTable
from longtail.readers import headers, limits
from longtail.readers.details import without_currency
from longtail.readers.formats.containers import RawFile, read_table
from longtail.readers.formats.table import Column, Table
from longtail.text import class_name, quoted, shorten

LIMITS = limits.Limits(
    size=50 << 20,
    cells=5_000_000,
    json_values=5_000_000,
    called="the limit for a table of prices",
    remedy="It takes a row for each class, and not for each case.",
)
LAYOUT = "Give a header that names each action, and then a row for each true class, its name first."


def read_price_table(file: RawFile, encoding: str | None = None) -> PriceTable:
    with limits.lowered_to(LIMITS):
        table = read_table(file, encoding)
    if len(table) > limits.MAX_CLASSES:
        raise InputError(f"{file.name} has {len(table):,} rows. {LIMITS.remedy}")
    if not table.has_header and not table.columns[0].cell(0):  # as in `,1,2`: classes are numbers
        named = [Column(c.cell(0), c.values, c.decimal_comma) for c in table.columns]
        table = Table(table.name, named, table.lines).take(np.arange(1, len(table)))
    if not table.has_header or any(column.is_vector for column in table.columns):
        raise InputError(f"{file.name} does not name its rows and columns. {LAYOUT}")
    names, *actions = _names_first(list(table.columns))
    classes = [class_name(names.cell(row)) for row in range(len(table))]
    prices = [without_currency(column).numbers for column in actions]
    for column, numbers in zip(actions, prices, strict=True):
        for row in np.flatnonzero(np.isnan(numbers)).tolist():
            if cell := column.cell(row):
                raise InputError(
                    f"{table.place(row)}, column {quoted([column.title])}: '{shorten(cell, 60)}' "
                    "is no price. Give a number from 0 up."
                )
    try:
        cells = np.reshape(prices, (len(actions), len(table))).T
        return _table(classes, [column.name for column in actions], cells)
    except InputError as error:
        raise InputError(f"{file.name}: {error.message}") from None


def _names_first(columns: list[Column]) -> list[Column]:
    """The names may be headed as the truth anywhere. pandas puts an index last in Parquet, and may
    save a row count before the names."""
    if len(columns) < 3:
        return columns
    first, second, *_, last = columns
    truths = [c for c in columns if headers.truth_tier(c.name) is not None and not c.numeric]
    if first.numeric and not headers.is_index(first.name) and len(truths) == 1:
        return [*truths, *(column for column in columns if column not in truths)]
    second_has_names = (
        not without_currency(second).numeric or headers.truth_tier(second.name) is not None
    )
    counts_rows = headers.is_index(first.name) and first.numeric and is_row_count(first.numbers)
    if counts_rows and second_has_names and not second.missing.all():
        return columns[1:]
    titles = {class_name(column.name) for column in columns[:-1]}
    names_the_others = class_name(first.name) in last.labels.names and titles >= set(
        last.labels.names
    )
    if last.name.startswith("__index_level") or names_the_others:
        return [last, *columns[:-1]]
    return columns


def price_table_of(values: Any, classes: Sequence[str]) -> PriceTable:
    """A frame goes by its names. An array follows `classes`, with any review columns last."""
    if isinstance(values, pd.DataFrame):
        frame = _indexed_by_class(values, classes)
        return _table([class_name(name) for name in frame.index], list(frame.columns), frame)
    cells = _numbers(values)
    if cells.ndim != 2 or len(cells) != len(classes) or cells.shape[1] < len(classes):
        raise InputError(
            f"An array of prices needs a row and a column for each of {quoted(classes)}, in that "
            f"order, and this one has the shape {cells.shape}."
        )
    queues = range(1, cells.shape[1] - len(classes) + 1)
    reviews = [REVIEW if number == 1 else f"{REVIEW} {number}" for number in queues]
    return _table(classes, [*classes, *reviews], cells)


def _indexed_by_class(frame: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """`pd.read_csv` leaves the classes in the first column."""
    if not isinstance(frame.index, pd.RangeIndex) or frame.empty:
        return frame
    first = frame.iloc[:, 0]
    names_classes = set(map(class_name, first)) == set(classes)
    is_an_action = class_name(frame.columns[0]) in classes
    if not pd.api.types.is_numeric_dtype(first) or (names_classes and not is_an_action):
        return frame.iloc[:, 1:].set_axis(first)
    return frame


def _numbers(values: Any) -> Any:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError("A table of prices must hold a number in every cell.") from None


def _table(classes: Sequence[str], actions: Sequence[object], cells: Any) -> PriceTable:
    rows = tuple(map(tuple, _numbers(cells).tolist()))
    return PriceTable(tuple(classes), tuple(map(class_name, actions)), rows)
