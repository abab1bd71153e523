"""A table's rows on their way to being read as models. Each step gives back new `Rows`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from longtail.notes import Level, Note
from longtail.predictions import Array
from longtail.readers.columns.truth import Truth
from longtail.readers.details import Part
from longtail.readers.formats.table import Column, Table
from longtail.readers.options import OFF
from longtail.readers.schema import Role


@dataclass(frozen=True, eq=False)
class Rows:
    """
    Attributes:
        truth: each row's class, which may come from another file.
        guess: how the truth was found, unless the user named it.
        labels_have_features: the labels file has columns that went unused.
        elsewhere: other columns of these rows that are not in `table`, such as those.
        roles: the names of the columns that have been given a job, and so are no model's.
        counted: the weights are counts of independent cases.
        left_out: how many of the file's rows the steps so far have dropped.
    """

    table: Table
    truth: Column
    guess: Truth | None = None
    labels_file: str | None = None
    labels_have_features: bool = False
    elsewhere: Part | None = None
    key: Column | None = None
    group: Column | None = None
    weight: Column | None = None
    counted: bool = False
    roles: Mapping[str, Role] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    left_out: int = 0

    def __len__(self) -> int:
        return len(self.table)

    @property
    def free(self) -> list[Column]:
        """The columns that have no job yet."""
        return [column for column in self.table.columns if column.name not in self.roles]

    def take(self, rows: Array) -> "Rows":
        key, group, weight = (c and c.take(rows) for c in (self.key, self.group, self.weight))
        table, truth = self.table.take(rows), self.truth.take(rows)
        taken = replace(self, table=table, truth=truth, key=key, group=group, weight=weight)
        return replace(taken, elsewhere=self.elsewhere and self.elsewhere.take(rows))

    def with_role(self, role: Role, *columns: Column) -> "Rows":
        return replace(self, roles={**self.roles, **{column.name: role for column in columns}})

    def with_note(self, code: str, message: str, level: Level = "info") -> "Rows":
        return replace(self, notes=(*self.notes, Note(code, message, level, self.table.name)))


def is_off(name: str | None, table: Table) -> bool:
    """Whether an option turns its guess off. A column that is really called so comes first."""
    return (name or "").casefold() == OFF and all(c.name.casefold() != OFF for c in table.columns)
