"""What the user says about how to read a file."""

from dataclasses import dataclass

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
