"""How to read a table, as plain data: the role of each column.

A reader's `propose` gives a `Schema`, or raises an `AmbiguityError` that asks for one setting. Its
`build` then only follows the schema.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from longtail.predictions import Kind
from longtail.readers.formats.table import Column, Table
from longtail.spelling import Settings, as_options

Role = Literal[
    "truth", "id", "group", "time", "split", "unused",
    "score", "confidence", "prediction", "weight", "count", "model", "other",  # of predictions
    "number", "amount", "category", "text", "name",  # of a table to train on
    "action", "price",  # of a table of prices
]  # fmt: skip
OPTION_OF_ROLE: dict[Role, str] = {
    "truth": "truth",
    "text": "text",
    "group": "group",
    "time": "time",
    "split": "split_column",
    "unused": "drop",
    "model": "model_column",
    "weight": "weight",
    "count": "weight",
}


class Use(NamedTuple):
    """What one column is used for."""

    role: Role
    reason: str = ""
    """Why a column is left out, in words that follow its name."""
    also: Role | None = None
    """As a feature, for a column of groups or times that the user wants learnt from as well."""


@dataclass(frozen=True)
class Model:
    """One model's columns, by their headers.

    Attributes:
        title: its column's header, or what its columns' headers share.
        scores: one for each class, or one vector, or a lone score. Empty if it gives only labels.
        is_named: its headers say that it is a model's output.
        classes: the class of each score. Empty unless there is a score for every class.
        by_position: only their order matched the scores to `classes`.
        indexed: the truth holds places in `classes`, and not their names.
        kind: None where the scores' values decide it.
        named_class: the class that a lone score's header names.
        predicted_class: the class that is predicted where a lone score is high.
    """

    title: str
    scores: tuple[str, ...] = ()
    prediction: str | None = None
    is_named: bool = False
    classes: tuple[str, ...] = ()
    by_position: bool = False
    indexed: bool = False
    kind: Kind | None = None
    named_class: str | None = None
    predicted_class: str | None = None

    @property
    def is_lone(self) -> bool:
        return bool(self.scores) and not self.classes

    @property
    def columns(self) -> tuple[str, ...]:
        return self.scores if self.prediction is None else (*self.scores, self.prediction)


@dataclass(frozen=True)
class Schema:
    """The role of each column of a table, and which columns make up each model.

    Attributes:
        uses: one for each of `headers`, which need not all differ.
        no_label: the values of the truth that mark a row as having none.
        one_hot: the class that each column of the truth stands for, if it has several.
        key: the place of the column that names each case. Rows repeated whole count once.

    >>> print(Schema(("x", "who", "y"), (Use("number"), Use("group"), Use("truth"))))
    --truth y --group who
    """

    headers: tuple[str, ...]
    uses: tuple[Use, ...]
    no_label: tuple[str, ...] = ()
    one_hot: tuple[str, ...] = ()
    key: int | None = None
    models: tuple[Model, ...] = ()

    @classmethod
    def of(
        cls, table: Table, uses: Mapping[Column, Use], no_label: tuple[str, ...] = ()
    ) -> "Schema":
        """The schema that gives each of a table's columns its use."""
        headers = tuple(column.name for column in table.columns)
        return cls(headers, tuple(uses[column] for column in table.columns), no_label)

    @property
    def roles(self) -> dict[str, Role]:
        return {name: use.role for name, use in zip(self.headers, self.uses, strict=True)}

    def places(self, *roles: Role) -> list[int]:
        """The places of the columns that have any of these roles."""
        return [place for place, use in enumerate(self.uses) if {*roles} & {use.role, use.also}]

    def names(self, *roles: Role) -> tuple[str, ...]:
        """The headers of the columns that have any of these roles."""
        return tuple(self.headers[place] for place in self.places(*roles))

    def columns(self, table: Table, *roles: Role) -> list[Column]:
        """The table's columns that have any of these roles."""
        return [table.columns[place] for place in self.places(*roles)]

    def column(self, table: Table, role: Role) -> Column | None:
        """The table's first column with this role, if it has one."""
        return next(iter(self.columns(table, role)), None)

    def settings(self) -> Settings:
        """The settings that would give the columns these roles, as far as options can."""
        said = [
            (option, name) for role, option in OPTION_OF_ROLE.items() for name in self.names(role)
        ]
        said += [("score", name) for m in self.models for name in m.scores or m.columns]
        said += [] if self.key is None else [("key", self.headers[self.key] or "the index")]
        return tuple(said)

    def __str__(self) -> str:
        return as_options(self.settings())
