"""Learners as records: what each is, and which data and remedies it suits.

`longtail.training` fits them.
"""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from longtail.datasets import Dataset
from longtail.errors import InputError
from longtail.experiments.remedies import (
    CORE,
    FOR_ESTIMATORS,
    REMEDIES,
    TRAINABLE,
    USUAL_FOR_ESTIMATORS,
)

HIDDEN, BATCH = (256, 256), 256
CNN_CHANNELS, CNN_HIDDEN, CNN_BATCH, CNN_LARGEST_SIDE = (16, 32), 128, 128, 32
MOST_DENSE_BYTES = 1 << 30


@dataclass(frozen=True, eq=False)
class Learner:
    """One kind of model to train: a network, or a scikit-learn classifier.

    Attributes:
        parameters: its shape, or its estimator's arguments. They are part of a run's key.
        estimator: the scikit-learn class that it is, as `module:name`. None for a network.
        batch: a network's rows a step.
        text_width: it takes no sparse matrix, so TF-IDF is reduced to this many columns.
        quick: its runs are cheap enough to train before anyone asks for them.
    """

    id: str
    label: str
    parameters: Mapping[str, Any]
    estimator: str | None = None
    batch: int = 0
    needs_images: bool = False
    text_width: int | None = None
    quick: bool = False

    @property
    def is_network(self) -> bool:
        return self.estimator is None

    @property
    def needs_dense(self) -> bool:
        return self.text_width is not None

    def new_estimator(self, random_state: int) -> Any:
        """An unfitted instance of its scikit-learn class."""
        assert self.estimator
        return pkgutil.resolve_name(self.estimator)(**self.parameters, random_state=random_state)

    def unsuitable(self, dataset: Dataset, borrowed: bool = False) -> str | None:
        """Why it cannot learn from a dataset, or from a backbone's features of it, if it cannot."""
        if self.needs_images and borrowed:
            return f"{self.id} learns from pixels, so it does not go with borrowed features."
        if self.needs_images and not dataset.has_pictures:
            return f"{self.id} learns from images, and {dataset.label} has none."
        if self.is_network and dataset.is_upload:
            return f"{self.id} is a network, and an upload is only for scikit-learn's learners."
        if self.needs_dense and dataset.is_sparse and dataset.feature_bytes > MOST_DENSE_BYTES:
            return (
                f"One-hot encoded for {self.id}, {dataset.label} would take "
                f"{dataset.feature_bytes / 2**30:.1f} GiB, and the limit is 1 GiB. Use `--learner "
                "logistic` or `--learner forest`, or leave out some categories with `--drop`."
            )
        return None

    def refusal(self, remedy: str, dataset: Dataset, borrowed: bool = False) -> str | None:
        """Why it cannot take a remedy on this data, if it cannot."""
        if not self.is_network and remedy not in FOR_ESTIMATORS:
            return f"{remedy} changes how a network is trained, and {self.id} is not one."
        record = TRAINABLE[remedy]
        if record.recipe.head:
            return self.refusal(record.parent, dataset, borrowed)
        if borrowed and record.recipe.augment:
            return f"{remedy} moves pixels, and borrowed features are worked out only once."
        return record.unsuitable(dataset)

    def remedies(self, dataset: Dataset, borrowed: bool = False) -> tuple[str, ...]:
        """The remedies that it can take on this data."""
        return tuple(name for name in REMEDIES if not self.refusal(name, dataset, borrowed))

    @property
    def usual(self) -> tuple[str, ...]:
        """The remedies that are compared when none is named, if the data allows."""
        return CORE if self.is_network else USUAL_FOR_ESTIMATORS

    def usual_remedies(self, dataset: Dataset) -> tuple[str, ...]:
        """Those of its usual remedies that this data allows."""
        return tuple(name for name in self.remedies(dataset) if name in self.usual)


MLP = Learner("mlp", "MLP", {"hidden": list(HIDDEN)}, batch=BATCH, text_width=256, quick=True)
CNN = Learner(
    "cnn",
    "CNN",
    {"channels": list(CNN_CHANNELS), "hidden": [CNN_HIDDEN], "side": CNN_LARGEST_SIDE},
    batch=CNN_BATCH,
    needs_images=True,
)
LOGISTIC = Learner(
    "logistic",
    "Logistic regression",
    {"C": 1.0, "max_iter": 1000},
    "sklearn.linear_model:LogisticRegression",
)
FOREST = Learner(
    "forest", "Random forest", {"n_estimators": 100}, "sklearn.ensemble:RandomForestClassifier"
)
BOOSTING = Learner(
    "boosting",
    "Gradient boosting",
    # With no penalty, a rare class's leaves diverge. Early stopping would hold out rows that
    # resampling has copied.
    {"max_iter": 100, "l2_regularization": 1.0, "early_stopping": False},
    "sklearn.ensemble:HistGradientBoostingClassifier",
    text_width=64,
)
LEARNERS = {learner.id: learner for learner in (MLP, CNN, LOGISTIC, FOREST, BOOSTING)}


def usual_learner(borrowed: bool) -> Learner:
    """The default learner, which on borrowed features is a linear head."""
    return LOGISTIC if borrowed else MLP


def find_learner(name: str) -> Learner:
    """The learner with this id, or an error that lists them all."""
    if name not in LEARNERS:
        raise InputError(f"There is no learner '{name}'. Choose from {', '.join(LEARNERS)}.")
    return LEARNERS[name]
