"""What the user says about how to read a file."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from longtail.spelling import Settings

OFF = "none"
"""In place of a column or a value, it turns a guess off."""


@dataclass(frozen=True)
class Options:
    """The user's overrides. Whatever is left out is guessed."""

    truth: str | None = None
    scores: tuple[str, ...] = ()
    kind: str | None = None
    positive: str | None = None
    group: str | None = None
    score_class: str | None = None
    """The class that a lone score is for, when it is not the positive class."""
    key: str | None = None
    model_columns: tuple[str, ...] = ()
    split_column: str | None = None
    weight: str | None = None
    weight_kind: str | None = None
    no_label: tuple[str, ...] = ()
    """Values of the truth that mark a row as having no label."""
    describing: tuple[str, ...] = ()
    """Columns that are named for prices or segments, and so are neither the truth nor a model."""
    earlier_positive: str | None = None
    """Keeps files in step where the positive class would otherwise be each one's rarer class."""

    def names_as_detail(self, header: str) -> bool:
        return header.casefold() in {name.strip().casefold() for name in self.describing}

    def names_as_score(self, header: str) -> bool:
        return header.casefold() in {name.strip().casefold() for name in self.scores}


@dataclass(frozen=True)
class DataOptions:
    """What a user says about their data to train on, as the options of the same names."""

    truth: str | None = None
    no_label: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    group: str | None = None
    time: str | None = None
    split_column: str | None = None
    resplit: bool = False
    folds: int | None = None
    allow_resampled: bool = False

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "DataOptions":
        """From those of its names that have a value, with lists in place of tuples."""
        values: dict[str, Any] = {
            each.name: tuple(value) if isinstance(value, list) else value
            for each in fields(cls)
            if (value := given.get(each.name)) is not None
        }
        return cls(**values)

    def settings(self) -> Settings:
        """Those that were given."""
        return tuple(
            (name, value)
            for name, given in asdict(self).items()
            for value in (given if isinstance(given, tuple) else (given,))
            if value is not None and value is not False
        )
