"""A table of prices from a file, a data frame or an array."""

import re
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from longtail.errors import AmbiguityError, Answer, InputError
from longtail.predictions import is_row_count
from longtail.prices import REVIEW, PriceTable
from longtail.readers import headers, limits
from longtail.readers.details import without_currency
from longtail.readers.formats.containers import RawFile, read_table
from longtail.readers.formats.table import Column, Table
from longtail.readers.schema import Schema, Use
from longtail.text import class_name, quoted, shorten

LIMITS = limits.Limits(
    size=50 << 20,
    cells=5_000_000,
    json_values=5_000_000,
    called="the limit for a table of prices",
    remedy="It takes a row for each class, and not for each case.",
)
LAYOUT = "Give a header that names each action, and then a row for each true class, its name first."
Axis = Literal["true", "predicted"]
AXIS_WORDS: dict[str, Axis] = {
    **dict.fromkeys(("true", "truth", "actual", "actually", "real", "observed"), "true"),
    **dict.fromkeys(("obs", "reference", "gold", "실제", "정답"), "true"),
    **dict.fromkeys((*headers.PREDICTION_WORDS, "action", "decision", "decided"), "predicted"),
    **dict.fromkeys(("classified", "forecast", "model"), "predicted"),
}  # fmt: skip
OTHER_AXIS: dict[Axis, Axis] = {"true": "predicted", "predicted": "true"}


def read_price_table(
    file: RawFile, encoding: str | None = None, rows: str | None = None
) -> PriceTable:
    """The table of prices in a file.

    `rows` is what the first column of names holds, if the user says: true or predicted.
    """
    with limits.lowered_to(LIMITS):
        table = read_table(file, encoding)
    if len(table) > limits.MAX_CLASSES and not _long_form(table):
        raise InputError(f"{file.name} has {len(table):,} rows. {LIMITS.remedy}")
    if not table.has_header and not table.columns[0].cell(0):  # as in `,1,2`: classes are numbers
        named = [Column(c.cell(0), c.values, c.decimal_comma) for c in table.columns]
        table = Table(table.name, named, table.lines).take(np.arange(1, len(table)))
    if not table.has_header or any(column.is_vector for column in table.columns):
        raise InputError(f"{file.name} does not name its rows and columns. {LAYOUT}")
    return _build(table, _propose(table, rows))


def _propose(table: Table, rows: str | None) -> Schema:
    """Names are in one column, with a column of prices for each name on the other axis. Or, in the
    long form, both axes have a column of names, beside one of prices."""
    uses = dict.fromkeys(table.columns, Use("unused"))
    if long_form := _long_form(table):
        first, second, prices = long_form
        axis = _row_axis(table.name, rows, first.name, [], second.name, [], may_assume=False)
        uses |= {second: Use("action" if axis == "true" else "truth"), prices: Use("price")}
    else:
        first, *others = _names_first(list(table.columns))
        titles = [column.name for column in others]
        axis = _row_axis(table.name, rows, first.name, _cells(first), "", titles)
        uses |= dict.fromkeys(others, Use("price"))
    return Schema.of(table, uses | {first: Use("truth" if axis == "true" else "action")})


def _build(table: Table, schema: Schema) -> PriceTable:
    truth, action = schema.column(table, "truth"), schema.column(table, "action")
    priced = schema.columns(table, "price")
    cells = np.reshape([_prices(table, column) for column in priced], (len(priced), len(table))).T
    try:
        if truth and action:
            return _from_pairs(_cells(truth), _cells(action), cells[:, 0])
        titles = [column.name for column in priced]
        if truth:
            return _table(_cells(truth), titles, cells)
        assert action
        return _table(titles, _cells(action), cells.T)
    except InputError as error:
        raise InputError(f"{table.name}: {error.message}") from None


def _cells(column: Column) -> list[str]:
    return [column.cell(row) for row in range(len(column))]


def _prices(table: Table, column: Column) -> Any:
    numbers = without_currency(column).numbers
    for row in np.flatnonzero(np.isnan(numbers)).tolist():
        if cell := column.cell(row):
            raise InputError(
                f"{table.place(row)}, column {quoted([column.title])}: '{shorten(cell, 60)}' "
                "is no price. Give a number from 0 up."
            )
    return numbers


def _long_form(table: Table) -> tuple[Column, Column, Column] | None:
    """Two columns of names, and one of prices."""
    columns = [column for column in table.columns if not headers.is_index(column.name)]
    prices = [
        c for c in columns if headers.says(c.name, {"cost", "costs", "price", "loss", "비용"})
    ]
    axes = [column for column in columns if _axis_words(column.name) and column not in prices]
    if len(axes) == 2 and len(prices) == 1:  # any other column holds remarks
        columns = [*axes, *prices]
    if len(columns) != 3 or any(column.is_vector for column in columns):
        return None
    price = prices[0] if len(prices) == 1 else columns[-1]
    first, second = (column for column in columns if column is not price)
    in_words = not any(without_currency(c).numeric or c.missing.all() for c in (first, second))
    are_named = all(_axis_words(column.name) for column in (first, second))
    is_long = in_words or (len(prices) == 1 and (are_named or first.distinct_count < len(first)))
    return (first, second, price) if is_long else None


def _from_pairs(classes: list[str], actions: list[str], prices: Any) -> PriceTable:
    """A right answer that is not listed is free."""
    pairs = pd.Series(prices, [list(map(class_name, names)) for names in (classes, actions)])
    if pairs.index.has_duplicates:
        truth, action = pairs.index[pairs.index.duplicated()][0]
        raise InputError(f"There is more than one price of '{action}' for a true '{truth}'.")
    truths = pairs.index.unique(0)
    grid = pairs.unstack().reindex(index=truths, columns=truths.union(pairs.index.unique(1), False))
    for name in truths:
        grid.loc[name, name] = pairs.get((name, name), 0)
    return _table(list(grid.index), list(grid.columns), grid)


def _axis_words(text: str) -> list[Axis]:
    return [AXIS_WORDS[word] for word in headers.words(text) if word in AXIS_WORDS]


def _marked(names: Sequence[str]) -> tuple[Axis | None, list[str]]:
    """The axis that names such as `actual_paid` and `Predicted late` mark, and the bare names."""
    marks, bare = set(), []
    for name in names:
        for pattern in (
            r"(?P<mark>\w+?)[\s_:.=-]+(?P<bare>.+)",
            r"(?P<bare>.+?)[\s_(]+(?P<mark>[^\W_]+)\)?",
        ):
            if (found := re.fullmatch(pattern, name)) and found["mark"].casefold() in AXIS_WORDS:
                marks.add(AXIS_WORDS[found["mark"].casefold()])
                name = found["bare"]
                break
        bare.append(name)
    is_marked = len(marks) == 1 and sum(a != b for a, b in zip(names, bare, strict=True)) > 1
    return (marks.pop(), bare) if is_marked else (None, list(names))


def _row_axis(
    name: str,
    given: str | None,
    row_title: str,
    row_names: Sequence[str],
    column_title: str,
    column_names: Sequence[str],
    may_assume: bool = True,
) -> Axis:
    """What the rows are. A corner such as `actual \\ predicted` names the rows first."""
    if given not in (None, *OTHER_AXIS):
        raise InputError(f"`--cost-rows` takes true or predicted, not {quoted([given])}.")
    of_rows = [*_axis_words(row_title)[:1], _marked(row_names)[0]]
    of_columns = [*_axis_words(column_title)[:1], _marked(column_names)[0]]
    said = {*filter(None, of_rows), *(OTHER_AXIS[axis] for axis in of_columns if axis)}
    if given:
        return "true" if given == "true" else "predicted"
    if len(said) == 1 or (not said and may_assume):
        return next(iter(said), "true")
    first = f"'{row_title}'" if row_title else "the first column"
    raise AmbiguityError(
        f"{name}: does {first} hold the true classes, or the predicted ones?",
        [Answer.of("cost_rows", axis) for axis in OTHER_AXIS],
    )


def _names_first(columns: list[Column]) -> list[Column]:
    """The names may be headed as an axis anywhere. pandas puts an index last in Parquet, and may
    save a row count before the names."""
    if len(columns) < 3:
        return columns
    first, second, *_, last = columns
    titled = (c for c in columns if headers.truth_tier(c.name) is not None or _axis_words(c.name))
    truths = [column for column in titled if not column.numeric]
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


def price_table_of(values: Any, classes: Sequence[str], rows: str | None = None) -> PriceTable:
    """The table of prices in a data frame or an array.

    A frame goes by its names. An array follows `classes`, with any review columns last.
    """
    if isinstance(values, pd.DataFrame):
        return _from_frame(values, classes, rows)
    cells = _numbers(values)
    cells = cells if _row_axis("The prices", rows, "", [], "", []) == "true" else cells.T
    if cells.ndim != 2 or len(cells) != len(classes) or cells.shape[1] < len(classes):
        raise InputError(
            f"An array of prices needs a row and a column for each of {quoted(classes)}, in that "
            f"order, and this one has the shape {cells.shape}."
        )
    queues = range(1, cells.shape[1] - len(classes) + 1)
    reviews = [REVIEW if number == 1 else f"{REVIEW} {number}" for number in queues]
    return _table(classes, [*classes, *reviews], cells)


def _from_frame(frame: pd.DataFrame, classes: Sequence[str], rows: str | None) -> PriceTable:
    columns = [
        Column(str(name), pa.array(cells.astype("str").fillna(""), pa.string()))
        for name, cells in frame.items()
    ]
    if not frame.empty and _long_form(table := Table("The prices", columns)):
        return _build(table, _propose(table, rows))
    frame = _indexed_by_class(frame, classes)
    down, across = (list(map(str, names)) for names in frame.axes)
    titles = [str(names.name or "") for names in frame.axes]
    if _row_axis("The prices", rows, titles[0], down, titles[1], across) == "true":
        return _table(down, across, frame)
    return _table(across, down, frame.T)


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


def _table(classes: Sequence[str], actions: Sequence[str], cells: Any) -> PriceTable:
    rows = tuple(map(tuple, _numbers(cells).tolist()))
    down, across = (tuple(map(class_name, _marked(names)[1])) for names in (classes, actions))
    return PriceTable(down, across, rows)
