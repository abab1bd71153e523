"""From a model's columns of scores to checked numbers. Errors name the cell at fault."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from longtail.errors import InputError
from longtail.predictions import Array, Kind
from longtail.readers.columns import kinds
from longtail.readers.columns.outline import ModelColumns
from longtail.readers.formats.table import Table
from longtail.text import shorten

COLUMNS_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class ReadScores:
    """
    Attributes:
        values: (rows, the model's columns).
        blank: rows with neither a label nor any score. They are notes or spacers, not cases.
    """

    values: Array
    kind: Kind
    why: str
    blank: Array
    in_percent: bool


def read_scores(
    table: Table, model: ModelColumns, labelled: Array, kind: Kind | None
) -> ReadScores:
    """`kind` is guessed if it is None."""
    complain = partial(_complaint, table, model)
    values = _matrix(model, len(table))
    unread = np.isnan(values)
    blank = unread.all(axis=1) & ~labelled
    if blank.any():
        values[blank], unread[blank] = values[np.argmax(labelled)], False
    if unread.any():
        row, position = np.unravel_index(np.argmax(unread), unread.shape)
        fault = "is not a number. Correct the cell or remove the row."
        raise complain(int(row), int(position), fault)
    del unread

    why = "as asked"
    if kind is None and model.is_confidence:
        kind, why = "confidence", f"it is the confidence in '{model.used[-1].name}'"
    elif kind is None and model.classes:
        kind, why = kinds.guess_per_class(values, model.title, complain)
    elif kind is None:
        kind, why = kinds.guess_lone(values[:, 0], model.title)
    if kind == "confidence" and not model.classes and values.max() <= 1e-6 and values.min() < 0:
        values, why = np.exp(np.minimum(values, 0)), f"{why}, as a logarithm"
    in_percent = kinds.in_percent(values, kind)
    if in_percent:
        values /= 100
    return ReadScores(kinds.validate(values, kind, complain), kind, why, blank, in_percent)


def _matrix(model: ModelColumns, rows: int) -> Array:
    """The only copy that is made, since it may be most of the memory in use."""
    columns = model.columns
    if columns[0].is_vector:
        return np.array(columns[0].values, dtype=np.float64, order="C")
    values = np.empty((rows, len(columns)))
    for start in range(0, len(columns), COLUMNS_AT_ONCE):  # writing one at a time is far slower
        block = [column.parse_numbers() for column in columns[start : start + COLUMNS_AT_ONCE]]
        values[:, start : start + len(block)] = np.transpose(block)
    return values


def _complaint(
    table: Table, model: ModelColumns, row: int, position: int | None, fault: str
) -> InputError:
    if position is None:
        return InputError(f"{table.place(row)}: {fault}")
    column = model.columns[0] if len(model.columns) == 1 else model.columns[position]
    value = str(column.values[row, position]) if column.is_vector else column.cell(row)
    shown = f"'{shorten(value, 60)}'" if value else "an empty cell"
    return InputError(f"{table.place(row)}, column '{column.name}': {shown} {fault}")


def put_in_order(values: Array, order: list[int]) -> None:
    """Reorder the columns in place, a block of rows at a time."""
    step = max(1, 1_000_000 // len(order))
    for start in range(0, len(values), step):
        values[start : start + step] = values[start : start + step, order]
