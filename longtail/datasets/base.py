"""What every dataset offers: classes, class counts at a ratio, and rows for a seed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from longtail.datasets.streams import stream
from longtail.errors import InputError
from longtail.memo import Memo
from longtail.notes import Note
from longtail.predictions import Array, frequency_order
from longtail.readers.options import DataOptions

if TYPE_CHECKING:
    from longtail.readers.schema import Schema

RATIO_STOPS = (1, 2, 5, 10, 20, 50, 100, 200, 500)
MEASURED_TRAIN_ROWS = 1000
"""What is measured on a class's training rows is measured on at most this many."""
Augmentation = Literal["shift", "mirror", "turn"]


@dataclass(frozen=True)
class Photo:
    """An image's file, for a backbone to read at more than a thumbnail's size."""

    path: Path
    digest: bytes
    side: int


@dataclass(frozen=True, eq=False)
class Rows:
    """Some labelled rows, as a learner takes them."""

    features: Array
    """(rows, width), float32. Sparse if there is much text, or many categories."""
    truth: Array
    groups: Array | None = None
    texts: Array | None = None
    """Free text, which `features` does not cover yet."""
    photos: Array | None = None
    """The `Photo` that each row of `features` is a thumbnail of."""
    places: Array | None = None
    """Where each row is in the user's own data."""
    one_hot: tuple[range, ...] = ()
    """For each category, the columns of `features` that stand for it."""


@dataclass(frozen=True, eq=False)
class Split:
    """One fit's training, validation and test rows."""

    train: Rows
    validation: Rows | None
    test: Rows

    @property
    def parts(self) -> dict[str, Rows]:
        named = {"train": self.train, "validation": self.validation, "test": self.test}
        return {name: rows for name, rows in named.items() if rows}


@dataclass(frozen=True, eq=False)
class Folds:
    """Cross-validation: each test row is scored once, by a model that has not seen its fold."""

    count: int
    truth: Array
    """Of all the test rows, in the order of the file."""
    groups: Array | None
    draw: Callable[[int, tuple[int, ...], int], Split]
    """As `Dataset.draw`, with a fold first. That fold is the test rows."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled data that can be thinned to a ratio. Pickled, it reaches a cluster's workers."""

    name: str
    """A built-in name or an absolute path: with `options`, enough to load it again."""
    label: str
    content: str
    """Identifies the data in a run's key, wherever the data is stored."""
    classes: tuple[str, ...]
    full_counts: tuple[int, ...]
    """Training rows a class before any thinning."""
    supply: tuple[int, ...]
    """The most training rows that each class can give."""
    draw: Callable[[tuple[int, ...], int], Split]
    """Rows for given class counts and a seed. Validation and test rows depend on neither.

    With `folds`, this is only for showing the test rows.
    """
    preferred_ratio: float | None = None
    image_shape: tuple[int, ...] | None = None
    augmentations: tuple[Augmentation, ...] = ()
    """Changes to an image that keep its label."""
    image_side: int | None = None
    """The median size in pixels of the photos, if its rows are thumbnails."""
    has_texts: bool = False
    options: DataOptions = field(default_factory=DataOptions)
    schema: "Schema | None" = None
    """Of a table."""
    folds: Folds | None = None
    has_own_test_mix: bool = False
    """Whether its test rows are to be counted as they are, and not as the training rows' mix."""
    notes: tuple[Note, ...] = ()
    feature_bytes: int = 0
    """Roughly the size of all its rows as float32 features. Small datasets leave it out."""
    is_sparse: bool = False
    is_upload: bool = False
    """A visitor's table, which only scikit-learn's learners are trained on."""
    memo: Memo = field(default_factory=lambda: Memo(1024), init=False)
    """For what is worked out from it, so that this goes when the dataset does."""

    @property
    def has_pictures(self) -> bool:
        """Whether its rows are flat images, and not volumes."""
        return self.image_shape is not None and len(self.image_shape) <= 3

    @property
    def min_ratio(self) -> float:
        present = [rows for rows in self.full_counts if rows]
        return max(present) / min(present)

    @property
    def max_ratio(self) -> float:
        """The ratio at which the rarest class is down to one row."""
        return float(max(self.full_counts))

    @property
    def default_ratio(self) -> float:
        return min(self.preferred_ratio or self.min_ratio, self.max_ratio)

    @property
    def stops(self) -> tuple[float, ...]:
        """The slider's ratios: the natural one, then each standard stop that the data allows."""
        thinner = (stop for stop in RATIO_STOPS if self.min_ratio * 1.02 < stop <= self.max_ratio)
        return (self.min_ratio, *thinner)

    def tested_rows(self) -> Rows:
        """The rows that every run is tested on."""
        # Test rows are the same whatever is trained on, so the fewest training rows will do.
        return self.draw(self.counts(self.stops[-1]), 0).test

    def counts(self, ratio: float, shuffle: int = 0, fixed_total: bool = False) -> tuple[int, ...]:
        """Training rows a class. Each step down the frequency order thins by the same factor."""
        # The slack admits a natural ratio typed back as it was printed.
        if not self.min_ratio * 0.995 <= ratio <= self.max_ratio:
            raise InputError(
                f"{self.label} can supply ratios from {self.min_ratio:.4g} to "
                f"{self.max_ratio:g}, not {ratio:g}."
            )
        if shuffle and self.min_ratio > 1:
            raise InputError(
                f"{self.label} is imbalanced already, so its rare classes cannot be swapped."
            )
        wanted = self._thinned(ratio, shuffle)
        if fixed_total:
            wanted *= self._thinned(self.stops[-1], shuffle).sum() / wanted.sum()
        rounded = np.minimum(np.maximum(np.rint(wanted), 1), self.full_counts)
        return tuple(int(rows) for rows in rounded)

    def _thinned(self, ratio: float, shuffle: int) -> Array:
        full = np.array(self.full_counts, dtype=float)
        order = frequency_order(full)
        if shuffle:
            shuffled = stream(shuffle, "tail").permutation(order)
            order = order[::-1] if np.array_equal(shuffled, order) else shuffled
        depth = np.argsort(order) / (len(order) - 1)
        return np.asarray(full * max(ratio / self.min_ratio, 1.0) ** -depth)


def pick_rows(labels: Array, counts: tuple[int, ...], seed: int) -> Array:
    """Draw `counts` rows a class from a pool. A larger count contains the smaller one's rows."""
    return np.concatenate(
        [
            stream(seed, f"training rows {index}").permutation(np.flatnonzero(labels == index))[:n]
            for index, n in enumerate(counts)
        ]
    )


def first_of_each_class(truth: Array) -> Array:
    """The places of the training rows to measure."""
    return np.concatenate(
        [np.flatnonzero(truth == label)[:MEASURED_TRAIN_ROWS] for label in np.unique(truth)]
    )


def pooled_draw(pool: Rows, validation: Rows, test: Rows) -> Callable[..., Split]:
    """A `Dataset.draw` for data that needs no fitted preprocessing."""
    return partial(_draw_from_pool, Split(pool, validation, test))


def _draw_from_pool(whole: Split, counts: tuple[int, ...], seed: int) -> Split:
    pool = whole.train
    chosen = pick_rows(pool.truth, counts, seed)
    return Split(Rows(pool.features[chosen], pool.truth[chosen]), whole.validation, whole.test)


def split_each_class(labels: Array, sizes: tuple[int, ...]) -> list[Array]:
    """Split each class's rows into parts of fixed sizes, the same way every time."""
    edges = np.cumsum(sizes)
    by_class = [
        np.split(stream(0, f"split {label}").permutation(np.flatnonzero(labels == label)), edges)
        for label in np.unique(labels)
    ]
    return [np.concatenate([parts[part] for parts in by_class]) for part in range(len(sizes))]
