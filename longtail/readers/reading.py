"""What came of reading a file: its models, and an account of how they were found."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from longtail.notes import Note
from longtail.predictions import Array, Kind, Predictions
from longtail.readers.formats.table import Table
from longtail.readers.options import Options
from longtail.readers.schema import Role, Schema
from longtail.text import shorten

PREVIEW_ROWS = 5
PREVIEW_COLUMNS = 40
COLUMNS_IN_VIEW = 8
"""About as many as fit on a screen."""


@dataclass(frozen=True, eq=False)
class ReadModel:
    """One model as it was read from a file.

    Attributes:
        name: what tells it from the file's other models.
        read_as: the kind of its columns. With two classes, a confidence becomes a probability.
        unlabelled: the scores of the rows with no label, and `unlabelled_weights` their weights.
    """

    name: str
    columns: tuple[str, ...]
    read_as: Kind
    predictions: Predictions
    positive: str | None
    unlabelled: Array | None = None
    unlabelled_weights: Array | None = None


@dataclass(frozen=True, eq=False)
class Reading:
    """The models in a file's test rows, or in its validation rows, with the schema and notes."""

    name: str
    truth_column: str
    models: tuple[ReadModel, ...]
    rows_left_out: int
    notes: tuple[Note, ...]
    schema: Schema


def following(options: Options, first: Reading | None) -> Options:
    """The options for a later file, which keeps the first one's positive class."""
    return replace(options, earlier_positive=first.models[0].positive) if first else options


@dataclass(frozen=True)
class PreviewColumn:
    """One column of a `Preview`."""

    title: str
    role: Role | None
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Preview:
    """A table's first rows, small enough to keep after the table has gone."""

    file: str
    columns: tuple[PreviewColumn, ...]
    more_columns: int
    reordered: bool


def preview(table: Table, roles: Mapping[str, Role]) -> Preview:
    """A table's first rows, with each column's role.

    In a wide table, the columns in use come first, so that they are neither hidden nor cut.
    """

    def matters_less(place: int) -> tuple[bool, bool]:
        role = roles.get(table.columns[place].name)
        return role in (None, "other"), role in ("score", "number", "amount", "category")

    places = list(range(len(table.columns)))
    is_wide = len(places) > COLUMNS_IN_VIEW
    shown = sorted(places, key=matters_less)[:PREVIEW_COLUMNS] if is_wide else places
    rows = range(min(PREVIEW_ROWS, len(table)))
    columns = tuple(
        PreviewColumn(
            column.title,
            roles.get(column.name),
            tuple(shorten(" ".join(column.cell(row).split()), 40) for row in rows),
        )
        for column in (table.columns[place] for place in shown)
    )
    return Preview(table.name, columns, len(places) - len(shown), shown != sorted(shown))
