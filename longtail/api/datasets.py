"""`load_dataset`: the rows that Longtail trains on, as arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from longtail.analysis.decisions import checks
from longtail.api.keywords import (
    DATA_KEYWORDS,
    PathLike,
    check_keywords,
    dataset_name,
    options_from,
    seed_number,
)
from longtail.errors import InputError
from longtail.predictions import Array
from longtail.readers.options import DataOptions
from longtail.running.experiment import open_dataset


@dataclass(frozen=True, eq=False, repr=False)
class Arrays:
    """A dataset's three parts. Each array is the caller's own copy.

    Each X is (rows, features) in float32. Each y is int64, and holds places in `classes`.

    Attributes:
        X_val, y_val: rows to tune on. None if the user's own split leaves none.
        image_shape: what to reshape a row to, if it is an image.
    """

    X_train: Array
    y_train: Array
    X_val: Array | None
    y_val: Array | None
    X_test: Array
    y_test: Array
    classes: list[str]
    image_shape: tuple[int, ...] | None

    def __repr__(self) -> str:
        parts = {"X_train": self.X_train, "X_val": self.X_val, "X_test": self.X_test}
        shapes = ", ".join(f"{name} {X.shape}" for name, X in parts.items() if X is not None)
        return f"<{shapes}, each with its y; {len(self.classes)} classes>"


def load_dataset(
    name: PathLike,
    ratio: float | None = None,
    seed: int = 0,
    *,
    shuffle: int = 0,
    fixed_total: bool = False,
    **options: Any,
) -> Arrays:
    """The very rows that `experiment` trains, tunes and tests on. Nothing is trained.

    Args:
        name: a built-in dataset, such as "shapes" or "digits", or the path of your own. Yours is
            split, scaled and one-hot encoded as it is for training.
        ratio: the commonest class's training rows over the rarest's. Default: the dataset's own.
        seed: which training rows are drawn. Validation and test rows stay the same.
        shuffle: a seed that reorders which classes are rare. 0 keeps their own order.
        fixed_total: keep the number of training rows the same at every ratio.
        options: how to read your own data, such as `truth="label"` or `drop="id"`.

    Raises:
        InputError: also for free text and for folds, which have no one set of arrays.

    >>> data = load_dataset("shapes", ratio=100)
    >>> data
    <X_train (2903, 256), X_val (3000, 256), X_test (3000, 256), each with its y; 12 classes>
    >>> np.bincount(data.y_train).tolist()
    [1000, 658, 433, 285, 187, 123, 81, 53, 35, 23, 15, 10]
    """
    known = ["name", "ratio", "seed", "shuffle", "fixed_total", *DATA_KEYWORDS]
    check_keywords("load_dataset", options, known)
    seed, shuffle = seed_number(seed, "`--seed`"), seed_number(shuffle, "`--shuffle`")
    dataset = open_dataset(dataset_name(name), options_from(DataOptions, options))
    if dataset.folds:
        raise InputError(
            f"{dataset.label} is split into {dataset.folds.count} folds, so it has no one "
            "training set. Use experiment(), which trains on each."
        )
    if dataset.has_texts:
        raise InputError(
            f"{dataset.label} has free text, of which each learner makes its own features. Use "
            "experiment(), or leave that column out with `--drop`."
        )
    ratio = dataset.default_ratio if ratio is None else checks.number(ratio, "`--ratio`")
    split = dataset.draw(dataset.counts(ratio, shuffle, fixed_total), seed)
    # Copies, since a dataset keeps its held-out rows for every later run.
    return Arrays(
        split.train.features.copy(),
        split.train.truth.astype(np.int64),
        split.validation.features.copy() if split.validation else None,
        split.validation.truth.astype(np.int64) if split.validation else None,
        split.test.features.copy(),
        split.test.truth.astype(np.int64),
        list(dataset.classes),
        dataset.image_shape,
    )
