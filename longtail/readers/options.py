"""What the user says about how to read a file. Each option is declared here, and nowhere else.

A field's name is its Python keyword and, with dashes, its command-line option. In a link it is
the parameter NAME.FILE, which the file's menu of that name edits.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self, TypeVar

from longtail.errors import InputError
from longtail.predictions import KINDS
from longtail.spelling import Settings, mention
from longtail.text import listing, quoted

OFF = "none"
"""In place of a column or a value: there is none."""


@dataclass(frozen=True)
class Option:
    """One option, as the command line, Python and a page know it.

    Attributes:
        label: its name on a page.
        takes: what a value is. A switch takes nothing.
        several: it may be given more than once.
        off: what `none` means, if it takes that.
        choices: the values that it takes, if they are few and fixed.
    """

    label: str
    help: str
    takes: Literal["COLUMN", "CLASS", "VALUE", "FILE", "KIND", "NAME", "K", ""] = "COLUMN"
    several: bool = False
    off: str = ""
    choices: tuple[str, ...] = ()

    @property
    def default(self) -> Any:
        return () if self.several else None if self.takes else False


def _option(*declaration: Any, **traits: Any) -> Any:
    option = Option(*declaration, **traits)
    return field(default=option.default, metadata={"option": option})


@dataclass(frozen=True)
class Declared:
    """A record of options."""

    def __post_init__(self) -> None:
        for name, option in self.declared().items():
            value = getattr(self, name)
            if option.choices and value not in (None, *option.choices):
                choices = listing(option.choices, last="or")
                raise InputError(f"{mention(name)} takes {choices}, not {quoted([value])}.")

    @classmethod
    def declared(cls) -> dict[str, Option]:
        """Each of the record's options, by its field's name."""
        return {each.name: each.metadata["option"] for each in fields(cls) if each.metadata}

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """A record of the values that `given` has for its options. Lists become tuples."""
        values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name in cls.declared()
            if (value := given.get(name)) is not None
        }
        return cls(**values)

    def settings(self) -> Settings:
        """The options that were given, each with its value."""
        return tuple(
            (name, value)
            for name, option in self.declared().items()
            for value in (getattr(self, name) if option.several else [getattr(self, name)])
            if value is not None and value is not False
        )


Record = TypeVar("Record", bound=Declared)


# fmt: off
@dataclass(frozen=True)
class TableOptions(Declared):
    """The options that prediction files and tables to train on share."""

    truth: str | None = _option("Truth column", "The column of true classes.")
    no_label: tuple[str, ...] = _option(
        "No-label values", "A true value that means no label.", "VALUE", several=True,
        off="all are classes")
    group: str | None = _option(
        "Group column", "Rows that share this value, such as one patient's, are not independent.",
        off="rows are independent")
    split_column: str | None = _option(
        "Split column", "Says train, validation or test.", off="no column does")


@dataclass(frozen=True)
class Options(TableOptions):
    """How to read prediction files."""

    score: tuple[str, ...] = _option(
        "Score columns", "A column of a model's scores or predicted classes.", several=True)
    kind: str | None = _option("Kind", "What the scores are.", "KIND", choices=KINDS)
    score_class: str | None = _option(
        "Score is for", "The class that a lone score is for. For some only: "
        "COLUMN=CLASS,FILE=CLASS.", "CLASS")
    key: str | None = _option(
        "Id column", "Each row's id, to join and pair on.", off="go by row order")
    model_column: tuple[str, ...] = _option(
        "Model columns", "Says which model each row is from.", several=True,
        off="one model's rows")
    weight: str | None = _option(
        "Weight column", "How much each row counts.", off="all rows alike")
    weight_kind: str | None = _option(
        "Weight type", "A count stands for so many independent cases. A row with a sampling "
        "weight is still one case.", "KIND", choices=("count", "sampling"))
    labels: tuple[str, ...] = _option(
        "True classes from", "True classes: one file for all, or one for each.", "FILE",
        several=True)
    validation: tuple[str, ...] = _option(
        "Validation rows from", "Rows to tune on: one file for each.", "FILE", several=True)
    validation_labels: tuple[str, ...] = _option(
        "Validation classes from", "True classes of the validation rows: one file for all, or one "
        "for each.", "FILE", several=True)
    encoding: str | None = _option(
        "Encoding", "Of text files, such as cp949. Give it if names look wrong.", "NAME")
    first_row: str | None = _option(
        "First row", "What a first row such as 0,1 is.", "KIND", choices=("header", "case"))
    allow_backwards: bool = _option(
        "Allow worse than chance", "Go on, though a model is clearly worse than chance.", "")

    # These follow from what else was asked, and are no options of their own.
    positive: str | None = None
    earlier_positive: str | None = None
    """Keeps files in step where the positive class would otherwise be each one's rarer class."""
    likely_scores: tuple[str, ...] = ()
    """The columns that a rule was made from. A file that has them all is read by them."""
    describing: tuple[str, ...] = ()
    """Columns that are named for prices or segments, and so are no model's."""


@dataclass(frozen=True)
class DataOptions(TableOptions):
    """How to read data to train on."""

    text: tuple[str, ...] = _option(
        "Text columns", "A column of free text.", several=True, off="there is none")
    drop: tuple[str, ...] = _option("Leave out", "Do not learn from this column.", several=True)
    keep: tuple[str, ...] = _option(
        "Learn from", "Learn from a column that would be left out.", several=True)
    time: str | None = _option(
        "Time column", "Train on the past, and test on the future.", off="split at random")
    folds: int | None = _option("Folds", "Cross-validate on your own data, in K folds.", "K")
    resplit: bool = _option(
        "Split afresh", "Pool the data's own training and test rows, and split afresh.", "")
    allow_resampled: bool = _option(
        "Allow resampled rows", "Go on, though the table looks resampled with SMOTE.", "")
# fmt: on


OPTIONS = Options.declared() | DataOptions.declared()
