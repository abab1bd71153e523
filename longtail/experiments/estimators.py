"""Remedies that need only rows and weights, for any scikit-learn classifier. No torch."""

from typing import Any

import numpy as np

from longtail.experiments.remedies import Recipe
from longtail.experiments.streams import random_state
from longtail.predictions import Array

NEIGHBOURS = 5


def resampled(features: Any, truth: Array, method: str, seed: int) -> tuple[Any, Array]:
    """After `undersample`, `oversample` or `smote`. The first two take features of any kind."""
    from imblearn.over_sampling import RandomOverSampler
    from imblearn.under_sampling import RandomUnderSampler

    state = random_state(seed, method)
    if np.count_nonzero(np.bincount(truth)) < 2:
        return features, truth
    if method == "smote":
        return _smote(features, truth, state)
    sampler = RandomUnderSampler if method == "undersample" else RandomOverSampler
    row_numbers = np.arange(len(truth))[:, None]
    chosen, truth = sampler(random_state=state).fit_resample(row_numbers, truth)
    return take_rows(features, chosen[:, 0]), truth


def _smote(features: Any, truth: Array, state: int) -> tuple[Any, Array]:
    """Class by class, so that one tiny class does not limit the neighbours of the others."""
    import pandas as pd
    from imblearn.over_sampling import SMOTE, RandomOverSampler
    from scipy import sparse

    counts = np.bincount(truth)
    a_common_row = int(np.argmax(truth == counts.argmax()))
    blocks, labels = [features], [truth]
    for label in np.flatnonzero((counts > 0) & (counts < counts.max())):
        # Neighbours come from the class itself, but a sampler insists on seeing a second one.
        rows = np.append(np.flatnonzero(truth == label), a_common_row)
        options = {"sampling_strategy": {label: counts.max()}, "random_state": state + label}
        neighbours = min(NEIGHBOURS, int(counts[label]) - 1)
        # A class of one row has no neighbour to move towards, and is repeated.
        sampler = (
            SMOTE(k_neighbors=neighbours, **options) if neighbours else RandomOverSampler(**options)
        )
        grown, grown_truth = sampler.fit_resample(take_rows(features, rows), truth[rows])
        blocks.append(grown[len(rows) :])
        labels.append(grown_truth[len(rows) :])
    if isinstance(features, pd.DataFrame):
        return pd.concat(blocks, ignore_index=True), np.concatenate(labels)
    joined = sparse.vstack(blocks, "csr") if sparse.issparse(features) else np.concatenate(blocks)
    return joined, np.concatenate(labels)


def take_rows(features: Any, rows: Array) -> Any:
    """Of an array, a frame, a sparse matrix or a list."""
    from sklearn.utils import _safe_indexing  # public, despite its name

    return _safe_indexing(features, rows)


def training_rows(features: Any, truth: Array, recipe: Recipe, seed: int) -> tuple[Any, Array]:
    """An estimator draws no batches, so balanced sampling becomes random oversampling."""
    method = "oversample" if recipe.balanced_sampling else recipe.transform
    return resampled(features, truth, method, seed) if method else (features, truth)


def class_weights(truth: Array, recipe: Recipe) -> Array | None:
    """They average 1 over the rows, as `class_weight="balanced"` does, so a penalty keeps its
    strength. None if the remedy has no weights."""
    if not (recipe.weight_power or recipe.effective_beta):
        return None
    weights = recipe.class_weights(np.bincount(truth))
    return np.asarray(weights / weights[truth].mean())
