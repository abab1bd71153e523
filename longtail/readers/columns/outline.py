"""What each step of finding a table's models is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from longtail.notes import Note
from longtail.readers import headers
from longtail.readers.columns.names import ClassFinder
from longtail.readers.formats.table import Column, Table


@dataclass(frozen=True, eq=False)
class Candidates:
    """The columns that may be models, beside the truth that they must fit."""

    table: Table
    truth: Column
    columns: Sequence[Column]
    labelled: Sequence[Column]
    """Those that may hold predicted classes."""
    numeric: Sequence[Column]
    """Those that may hold scores."""
    chosen: bool
    """The user named the columns, so all of them are meant to be used."""

    @property
    def classes(self) -> frozenset[str]:
        return self.truth.labels.classes

    @cached_property
    def find(self) -> ClassFinder:
        return ClassFinder(self.truth.labels.names)


@dataclass(frozen=True, eq=False)
class ModelColumns:
    title: str
    columns: tuple[Column, ...] = ()
    """One a class, or one vector, or one lone score. Empty for a model that gives only labels."""
    classes: tuple[str, ...] = ()
    """The class of each score. Empty unless there is a score for every class."""
    predicted: Column | None = None
    truth_names: dict[str, str] = field(default_factory=dict)
    """What the truth's values stand for, when they are indices into named columns."""
    named_class: str | None = None
    """The class that a lone score's header names."""
    is_confidence: bool = False
    """The lone score is the confidence in the predicted class."""
    notes: tuple[Note, ...] = ()

    @property
    def used(self) -> tuple[Column, ...]:
        return (*self.columns, self.predicted) if self.predicted else self.columns


def one_each(models: list[ModelColumns], chosen: bool) -> list[ModelColumns]:
    """Logits and probabilities side by side are one model, read from the probabilities."""
    if chosen:
        return models
    best: dict[str, ModelColumns] = {}
    for model in sorted(models, key=lambda m: not headers.says(m.title, headers.PROBABILITY_WORDS)):
        best.setdefault(headers.model_name(model.title).casefold(), model)
    kept = set(best.values())
    return [model for model in models if model in kept]
