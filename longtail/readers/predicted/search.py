"""What the search for a table's models is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from longtail.names import ClassFinder, places_of_header
from longtail.readers import headers
from longtail.readers.formats.table import Column, Table
from longtail.readers.options import Options
from longtail.readers.schema import Model

USUAL_POSITIVES = ("1", "true", "yes", "y", "positive", "pos", "+")
FEATURES_ONLY = "For a table of features, use `--dataset`."


@dataclass(frozen=True, eq=False)
class Search:
    """A table whose truth is known, and in which the models are still to be found.

    Attributes:
        table: the columns that have no other role.
        classes: the values of the truth that are surely classes, with one spelling of each.
        markers: its values that are classes only if a model names them.
        chosen: the columns that `--score` names, all of which are meant to be used.
    """

    table: Table
    truth: Column
    classes: tuple[str, ...]
    markers: tuple[str, ...]
    chosen: Sequence[Column]
    options: Options

    def __getitem__(self, header: str) -> Column:
        return self._by_header[header]

    @cached_property
    def _by_header(self) -> dict[str, Column]:
        return {column.name: column for column in self.table.columns}

    @cached_property
    def find_class(self) -> ClassFinder:
        return ClassFinder(self.truth.labels.names)

    @property
    def is_binary(self) -> bool:
        return len(self.classes) <= 2

    @cached_property
    def columns(self) -> list[Column]:
        """The columns that may be a model's."""
        if self.chosen:
            return list(self.chosen)
        free = (column for column in self.table.columns if not self.describes(column))
        return [c for c in free if not headers.is_id(c.name) or self.find_class(c.name)]

    def describes(self, column: Column) -> bool:
        """Whether it is named for prices or segments."""
        return any(places_of_header(name, [column.name]) for name in self.options.describing)

    def stem(self, model: Model) -> frozenset[str]:
        """The words of its header that say whose it is. `fraud_prob` has none, if fraud is true."""
        about_the_task = headers.words(f"{self.truth.name} {model.named_class or ''}")
        return headers.stem(model.title) - set(about_the_task)
