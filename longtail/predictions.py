"""The immutable types that training and reading both end in."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from longtail.errors import InputError

Array = NDArray[Any]
Kind = Literal["probability", "log-probability", "logit", "score", "confidence", "label"]
KINDS: tuple[Kind, ...] = get_args(Kind)
PER_CLASS_KINDS = ("probability", "log-probability", "logit", "score")
PROBABILISTIC_KINDS = ("probability", "log-probability", "logit")


@dataclass(frozen=True)
class Note:
    """Something the reader of a result should know. `code` is stable; the wording is not."""

    code: str
    message: str


@dataclass(frozen=True, eq=False)
class Predictions:
    """One model on one set of rows."""

    classes: tuple[str, ...]
    truth: Array
    """Class index of each row."""
    kind: Kind
    scores: Array | None = None
    """(rows, classes) for per-class kinds, (rows,) for `confidence`, absent for `label`."""
    labels: Array | None = None
    """Predicted class index of each row, for the kinds that have no per-class scores."""
    prior: Array | None = None
    """The class prior that the scores already reflect, if known."""
    groups: Array | None = None
    """Rows that share a group number are not independent."""
    scored_class: int | None = None
    """The class that the source's only score column was for, if it had only one."""
    from_percentages: bool = False
    """The source's scores ran to 100, so an exported rule must scale them too."""

    def __post_init__(self) -> None:
        rows, width = len(self.truth), len(self.classes)
        if width < 2 or len(set(self.classes)) < width:
            raise InputError("Predictions need at least two classes, each with its own name.")
        for indices in (self.truth, self.labels):
            if indices is not None and rows and not 0 <= indices.min() <= indices.max() < width:
                raise InputError("A class index is outside the list of classes.")
        if self.kind in PER_CLASS_KINDS:
            if self.scores is None or self.scores.shape != (rows, width):
                raise InputError(f"Scores must have {rows} rows and {width} columns.")
        elif self.labels is None or len(self.labels) != rows:
            raise InputError(f"Predictions of kind '{self.kind}' need one label a row.")
        for array in (self.truth, self.scores, self.labels, self.prior, self.groups):
            if array is not None:
                array.setflags(write=False)

    @property
    def probabilistic(self) -> bool:
        return self.kind in PROBABILISTIC_KINDS

    @cached_property
    def class_counts(self) -> Array:
        return np.bincount(self.truth, minlength=len(self.classes))

    def take(self, rows: Array) -> "Predictions":
        """The same model on some of its rows, or on all of them in another order."""
        return replace(
            self,
            truth=self.truth[rows],
            scores=None if self.scores is None else self.scores[rows],
            labels=None if self.labels is None else self.labels[rows],
            groups=None
            if self.groups is None
            else np.unique(self.groups[rows], return_inverse=True)[1],
        )


@dataclass(frozen=True, eq=False)
class History:
    """Per-class test accuracy along training."""

    steps: Array
    recall: Array
    """(steps, classes)"""


@dataclass(frozen=True, eq=False)
class Run:
    """One trained model: its test rows and whatever else is known about it."""

    test: Predictions
    seed: int | None = None
    validation: Predictions | None = None
    train: Predictions | None = None
    history: History | None = None
    unlabelled: Array | None = None
    """Scores of rows that have no label, laid out like the test scores."""
    built_in_shift: float = 0.0
    """The boundary shift that these scores already include (1 for `post-hoc`)."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """Named models, each with one run a seed, over the same classes."""

    models: Mapping[str, tuple[Run, ...]]
    train_counts: Array | None = None
    deployment: Literal["training", "test"] = "test"
    """The class mix to score under when the user names none."""
    positive: str | None = None
    """The default positive class of a two-class task."""
    settings: Mapping[str, object] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()

    def __post_init__(self) -> None:
        if not self.models or not all(self.models.values()):
            raise InputError("A comparison needs at least one model.")
        if any(run.test.classes != self.classes for run in self.runs):
            raise InputError("All models in a comparison must list the same classes.")
        if len({tuple(run.seed for run in runs) for runs in self.models.values()}) > 1:
            raise InputError("All models in a comparison must have the same seeds.")

    @property
    def runs(self) -> list[Run]:
        return [run for runs in self.models.values() for run in runs]

    @property
    def first(self) -> Run:
        return next(iter(self.models.values()))[0]

    @property
    def classes(self) -> tuple[str, ...]:
        return self.first.test.classes

    @property
    def seed_count(self) -> int:
        return len(next(iter(self.models.values())))

    @cached_property
    def paired(self) -> bool:
        """Whether every model was scored on the same rows, in the same order."""
        return all(np.array_equal(run.test.truth, self.first.test.truth) for run in self.runs)

    def only(self, name: str, run: int | None = None) -> "Comparison":
        """One model, with all its runs or just one."""
        runs = self.models[name]
        return replace(self, models={name: runs if run is None else (runs[run],)})

    @property
    def frequencies(self) -> Array:
        """How common each class is: in training where that is known, else in the test rows."""
        return self.first.test.class_counts if self.train_counts is None else self.train_counts


def frequency_order(counts: Array) -> Array:
    """Class indices from most to least frequent, ties going by class order."""
    return np.argsort(-np.asarray(counts), kind="stable")


def head_and_tail(counts: Array) -> tuple[Array, Array]:
    """The most and the least frequent third of the classes."""
    order = frequency_order(counts)
    size = max(1, len(order) // 3)
    return order[:size], order[-size:]
