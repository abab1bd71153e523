"""The immutable types that training and reading both end in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Protocol, get_args

import numpy as np
from numpy.typing import NDArray

from longtail.errors import InputError, SettingError
from longtail.memo import Memo
from longtail.notes import Note
from longtail.text import quoted

if TYPE_CHECKING:
    import pandas as pd

Array = NDArray[Any]
Kind = Literal["probability", "log-probability", "logit", "score", "confidence", "label"]
KINDS: tuple[Kind, ...] = get_args(Kind)
PER_CLASS_KINDS = ("probability", "log-probability", "logit", "score")
PROBABILISTIC_KINDS = ("probability", "log-probability", "logit")


def is_row_count(ids: Array) -> bool:
    """Whether ids only number the rows, from 0 or from 1."""
    return ids.dtype.kind in "iuf" and ids[0] in (0, 1) and bool((np.diff(ids) == 1).all())


class Details(Protocol):
    """What else is known of each case, such as an amount. `readers/details.py` keeps it."""

    @property
    def id_name(self) -> str | None:
        """The name of the column of ids, if there is one."""

    @property
    def names(self) -> list[str]:
        """The names of the columns, less the id."""

    @property
    def numeric_names(self) -> list[str]:
        """The names of the columns that hold numbers."""

    def take(self, rows: Array) -> "Details":
        """The same columns for some of the rows."""

    def title(self, name: str) -> str:
        """A column's name as its file spells it."""

    def prices(self, name: str) -> Array:
        """A column as prices. It raises `InputError` unless every row has one."""

    def values(self, name: str) -> "pd.Series":
        """Numbers, dates or categories, under the column's own name."""

    def lines(self, rows: Array) -> Array:
        """Where these cases are in their file."""

    def frame(self, rows: Array) -> "pd.DataFrame":
        """Every column for these cases, as it was given."""


@dataclass(frozen=True, eq=False)
class Cases:
    """The rows that models are scored on: what is true of them, whatever any model says.

    Attributes:
        classes: every class's name. All else refers to a class by its place in this list.
        truth: each row's class.
        groups: a number for each row. Rows that share one, such as a patient's, are not
            independent, and so are resampled together.
        ids: a name for each row, by which another file's rows can be put in the same order.
        weights: how much of the population each row stands for, on any scale. They change the
            estimates, but a row is still one case: multiplying them all by 1,000 changes nothing.
        details: the rows' other columns, if they came from a file or from arrays.

    >>> cases = Cases(("ok", "fraud"), np.array([0, 0, 1]))
    >>> len(cases), cases.class_counts.tolist()
    (3, [2, 1])
    >>> Cases(cases.classes, cases.truth, weights=np.array([50, 50, 1])).class_mass.tolist()
    [100.0, 1.0]
    """

    classes: tuple[str, ...]
    truth: Array
    groups: Array | None = None
    ids: Array | None = None
    weights: Array | None = None
    details: Details | None = None

    def __post_init__(self) -> None:
        if len(self.classes) < 2 or len(set(self.classes)) < len(self.classes):
            raise InputError("Predictions need at least two classes, each with its own name.")
        _check_indices(self.truth, self.classes)
        if self.weights is not None:
            object.__setattr__(self, "weights", _checked_weights(self.weights, len(self)))
        _freeze(self.truth, self.groups, self.weights)

    def __len__(self) -> int:
        return len(self.truth)

    @cached_property
    def class_counts(self) -> Array:
        """How many rows each class has."""
        return np.bincount(self.truth, minlength=len(self.classes))

    @property
    def row_weights(self) -> Array:
        """Each row's weight, which without `weights` is 1."""
        return np.ones(len(self)) if self.weights is None else self.weights

    @cached_property
    def class_mass(self) -> Array:
        """Each class's total weight, which without weights is its number of rows."""
        return np.bincount(self.truth, self.weights, len(self.classes))

    @cached_property
    def class_shares(self) -> Array:
        """The class mix of the population that these rows stand for."""
        return np.asarray(self.class_mass / self.class_mass.sum())

    @cached_property
    def weights_within_class(self) -> Array | None:
        """Each row's weight beside the mean of its class. No change of class mix alters that."""
        if self.weights is None:
            return None
        mass = np.where(self.class_mass > 0, self.class_mass, 1.0)
        return np.asarray(self.weights / mass[self.truth] * self.class_counts[self.truth])

    def same_as(self, other: "Cases") -> bool:
        """Whether two models on these rows can be compared row by row."""
        if self is other:
            return True
        return (
            np.array_equal(self.truth, other.truth)
            and self._weighed_alike(other)
            and not self._named_apart(other)
        )

    def _weighed_alike(self, other: "Cases") -> bool:
        if self.weights is None or other.weights is None:
            return self.weights is other.weights
        return np.array_equal(self.weights, other.weights)

    def _named_apart(self, other: "Cases") -> bool:
        """Two files sorted by class can have equal truths and no case in common."""
        if self.ids is None or other.ids is None or np.array_equal(self.ids, other.ids):
            return False
        numbered_afresh = [is_row_count(self.ids), is_row_count(other.ids)]
        if any(numbered_afresh):  # such ids prove nothing, so the truths must
            sorted_by_class = np.count_nonzero(np.diff(self.truth)) < len(self.classes)
            return bool(sorted_by_class) and not all(numbered_afresh)
        return True

    def order_to_match(self, other: "Cases") -> Array | None:
        """The order in which these rows are `other`'s, if their ids show it to be another one."""
        if self.ids is None or other.ids is None or len(self) != len(other):
            return None
        if np.array_equal(self.ids, other.ids):
            return None
        order = _places(other.ids, among=self.ids)
        return order if (order >= 0).all() and self.take(order).same_as(other) else None

    def take(self, rows: Array) -> "Cases":
        """Some of the rows, or all of them in another order."""
        groups = None
        if self.groups is not None:  # numbered afresh, so that none is empty
            groups = np.unique(self.groups[rows], return_inverse=True)[1]
        ids = None if self.ids is None else self.ids[rows]
        weights = None if self.weights is None else self.weights[rows]
        details = None if self.details is None else self.details.take(rows)
        return Cases(self.classes, self.truth[rows], groups, ids, weights, details)

    def prices(self, column: str) -> Array:
        """Each row's price in this column. It is parsed once."""
        return self.memo(("prices", column), lambda: self.details_for("`--cost`").prices(column))

    @cached_property
    def memo(self) -> Memo:
        """What has been worked out from the rows' columns."""
        return Memo(64)

    def details_for(self, option: str) -> Details:
        """The other columns, or an error that says `option` needs some."""
        if self.details is None:
            raise InputError(f"{option} names a column, and only prediction files have columns.")
        return self.details


def _places(ids: Array, among: Array) -> Array:
    """Where each id is among others, or -1. The k-th copy of an id matches the k-th copy there."""
    import pandas as pd  # here, so that the training process starts without it

    def with_copy_number(names: Array) -> pd.Index:
        copy_number = pd.Series(names).groupby(names, sort=False, dropna=False).cumcount()
        return pd.MultiIndex.from_arrays([names, copy_number])

    index = pd.Index(among)
    if index.is_unique and pd.Index(ids).is_unique:
        return np.asarray(index.get_indexer(pd.Index(ids)))
    return np.asarray(with_copy_number(among).get_indexer(with_copy_number(ids)))


def _checked_weights(given: Array, rows: int) -> Array:
    weights = np.asarray(given, dtype=np.float64)
    if weights.shape != (rows,):
        raise InputError(f"There must be one weight for each of the {rows:,} rows.")
    with np.errstate(over="ignore", invalid="ignore"):
        if not np.isfinite(weights.sum()) or (weights < 0).any():
            raise InputError("Weights must be finite, and none may be negative.")
    if rows and not weights.any():
        raise InputError("Every weight is zero, so no row counts.")
    return weights


@dataclass(frozen=True)
class Layout:
    """How a user's own scores came, so that an exported rule can take more of the same.

    Attributes:
        headers: of their columns, if those had any. One column may hold a vector for each row.
        classes: the class of each score, in the user's order. Empty for the classes' own order.
        numbered_truth: the true classes came as places in that order, and not by name.
        prediction: the header of the predicted classes, if the score is the confidence in those.
        percentages: they ran to 100.
        decimal_comma: their file writes one and a half as 1,5.
    """

    headers: tuple[str, ...] = ()
    classes: tuple[int, ...] = ()
    numbered_truth: bool = False
    prediction: str | None = None
    percentages: bool = False
    decimal_comma: bool = False


@dataclass(frozen=True, eq=False)
class Predictions:
    """What one model says about some `Cases`.

    Attributes:
        kind: what the numbers are. Probabilities, log-probabilities and logits support every
            metric. A `score` only puts rows in order. `confidence` is the predicted class with
            its probability, and `label` is the predicted class alone.
        scores: (rows, classes), but (rows,) for `confidence` and absent for `label`.
        predicted: each row's predicted class, for `confidence` and `label`.
        prior: the class shares that the scores reflect, if known. They are the training prior,
            unless the model was rebalanced.
        scored_class: the class that a file's only score column was for, if it had only one.
        layout: how the user gave the scores.
    """

    cases: Cases
    kind: Kind
    scores: Array | None = None
    predicted: Array | None = None
    prior: Array | None = None
    scored_class: int | None = None
    layout: Layout = field(default_factory=Layout)

    def __post_init__(self) -> None:
        shape = len(self.cases), len(self.classes)
        if self.kind in PER_CLASS_KINDS:
            if self.scores is None or self.scores.shape != shape:
                raise InputError(f"Scores must have {shape[0]} rows and {shape[1]} columns.")
        elif self.predicted is None or len(self.predicted) != len(self.cases):
            raise InputError(f"Predictions of kind '{self.kind}' need one label a row.")
        else:
            _check_indices(self.predicted, self.classes)
        _freeze(self.scores, self.predicted, self.prior)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.cases.classes

    @property
    def truth(self) -> Array:
        return self.cases.truth

    @property
    def probabilistic(self) -> bool:
        """Whether the scores give a probability for every class."""
        return self.kind in PROBABILISTIC_KINDS

    @cached_property
    def memo(self) -> Memo:
        """What has been fitted to these scores. Cross-fitting one calibration takes six places."""
        return Memo(13)

    def take(self, rows: Array) -> "Predictions":
        """The same model on some of its rows, or on all of them in another order."""
        return replace(
            self,
            cases=self.cases.take(rows),
            scores=None if self.scores is None else self.scores[rows],
            predicted=None if self.predicted is None else self.predicted[rows],
        )


def _check_indices(indices: Array, classes: tuple[str, ...]) -> None:
    if len(indices) and not 0 <= indices.min() <= indices.max() < len(classes):
        raise InputError("A class index is outside the list of classes.")


def _freeze(*arrays: Array | None) -> None:
    for array in arrays:
        if array is not None:
            array.setflags(write=False)


@dataclass(frozen=True, eq=False)
class History:
    """Each class's test accuracy and mean test log loss along training."""

    steps: Array
    recall: Array
    """(steps, classes)"""
    loss: Array | None = None
    """(steps, classes). None if the run's cache entry lacks it."""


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
    unlabelled_weights: Array | None = None
    """The weights of the rows in `unlabelled`, as in `Cases`."""

    def without_weightless_rows(self) -> "Run":
        """The run less its rows of weight 0, which would still move folds and counts."""
        changes: dict[str, Any] = {}
        for part in ("test", "validation", "train"):
            rows: Predictions | None = getattr(self, part)
            if rows and rows.cases.weights is not None and not rows.cases.weights.all():
                changes[part] = rows.take(np.flatnonzero(rows.cases.weights))
        scores, weights = self.unlabelled, self.unlabelled_weights
        if scores is not None and weights is not None and not weights.all():
            kept = weights > 0
            changes["unlabelled"] = scores[kept] if kept.any() else None
            changes["unlabelled_weights"] = weights[kept] if kept.any() else None
        return replace(self, **changes) if changes else self


class Images(Protocol):
    """Pictures of test rows, as data URLs. `datasets/images.py` makes them."""

    @property
    def of_classes(self) -> Mapping[str, str]:
        """One picture of each class, by its name."""

    def strip(self, rows: Sequence[int]) -> str:
        """One picture of these rows, side by side."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """Named models over the same classes, each with one `Run` a seed.

    Training and reading files both end here, so everything after it works for either.
    Rows of weight 0 are dropped here, so nothing after it meets one.

    Attributes:
        train_counts: training rows of each class, if known. Their shares are the training prior.
        deployment: the class mix to score under when a request names none.
        positive: the positive side when a request names none.
        settings: where the models came from, for the report.
        notes: how the files or the dataset were read.
        untrained, planned_seeds: while training goes on, the models that are not here yet, and
            how many seeds each will have.
        images, texts: for pages to show, if the test rows are images or have free text.
        hides_rows: whoever is looking may see figures about the rows, but no row itself.
        folds: how many, if the test rows were predicted out of fold.
        titles: what a page calls a remedy, or a model with a long name. Links keep the name.
        candidates: how many models a winner is picked from, counting any that are not on show.
    """

    models: Mapping[str, tuple[Run, ...]]
    train_counts: Array | None = None
    deployment: Literal["training", "test"] = "test"
    positive: tuple[str, ...] = ()
    settings: Mapping[str, object] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    untrained: tuple[str, ...] = ()
    planned_seeds: int | None = None
    images: Images | None = None
    texts: Array | None = None
    folds: int | None = None
    hides_rows: bool = False
    titles: Mapping[str, str] = field(default_factory=dict)
    candidates: int = 1

    def __post_init__(self) -> None:
        if not self.models or not all(self.models.values()):
            raise InputError("A comparison needs at least one model.")
        if any(run.test.classes != self.classes for run in self.runs):
            raise InputError("All models in a comparison must list the same classes.")
        if len({tuple(run.seed for run in runs) for runs in self.models.values()}) > 1:
            raise InputError("All models in a comparison must have the same seeds.")
        models = {
            name: tuple(run.without_weightless_rows() for run in runs)
            for name, runs in self.models.items()
        }
        object.__setattr__(self, "models", models)
        object.__setattr__(self, "candidates", max(self.candidates, len(models)))

    @property
    def runs(self) -> list[Run]:
        """Every run of every model."""
        return [run for runs in self.models.values() for run in runs]

    @property
    def first(self) -> Run:
        """The first model's first run."""
        return next(iter(self.models.values()))[0]

    @property
    def cases(self) -> Cases:
        """The first model's test rows, which are every model's if `paired`."""
        return self.first.test.cases

    @property
    def classes(self) -> tuple[str, ...]:
        return self.cases.classes

    @property
    def seeds(self) -> list[int | None]:
        return [run.seed for run in next(iter(self.models.values()))]

    @cached_property
    def paired(self) -> bool:
        """Whether every model was scored on the same rows, in the same order."""
        return all(run.test.cases.same_as(self.cases) for run in self.runs)

    @property
    def weighted(self) -> bool:
        """Whether any model's test rows have sampling weights."""
        return any(run.test.cases.weights is not None for run in self.runs)

    @property
    def large(self) -> bool:
        """Whether it has so many rows that fewer results should be remembered."""
        return sum(len(run.test.cases) for run in self.runs) > 1_000_000

    @cached_property
    def memo(self) -> Memo:
        """What has been worked out from these models. They never change, so it never goes stale."""
        return Memo(8 if self.large else 40)

    def run_index(self, seed: int | None) -> int:
        """The place of a seed's run among each model's. No seed means the first."""
        if seed is None:
            return 0
        if seed not in self.seeds:
            raise SettingError(f"These models have no run with seed {seed}.", "seed")
        return self.seeds.index(seed)

    def find(self, name: str) -> tuple[Run, ...]:
        """A model's runs. An error lists the models."""
        if name not in self.models:
            raise InputError(
                f"There is no model {quoted([name])}. The models are {quoted(self.models, 15)}."
            )
        return self.models[name]

    def only(self, name: str, run: int | None = None) -> "Comparison":
        """One model, with all its runs or just one."""
        runs = self.find(name)
        if run is None:
            return replace(self, models={name: runs}, untrained=())
        return replace(self, models={name: (runs[run],)}, untrained=(), planned_seeds=None)

    @property
    def frequencies(self) -> Array:
        """How common each class is: in training where that is known, else in the test rows."""
        return self.cases.class_mass if self.train_counts is None else self.train_counts


def frequency_order(counts: Array) -> Array:
    """Class indices from most to least frequent, ties going by class order."""
    counts = np.asarray(counts)
    if counts.dtype.kind == "f" and counts.any():  # sums of weights tie only up to rounding
        counts = (counts / counts.max()).astype(np.float32)
    return np.argsort(-counts, kind="stable")


def head_and_tail(counts: Array) -> tuple[Array, Array]:
    """The most and the least frequent third of the classes."""
    order = frequency_order(counts)
    size = max(1, len(order) // 3)
    return order[:size], order[-size:]
