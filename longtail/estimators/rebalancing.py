"""Remedies that need only rows and weights, for any scikit-learn classifier. No torch."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from longtail.datasets.streams import random_state
from longtail.experiments.remedies.record import Recipe
from longtail.predictions import Array


def resampling_method(recipe: Recipe) -> str | None:
    """How a remedy resamples an estimator's rows, if it does.

    An estimator draws no batches, so balanced sampling becomes random oversampling.
    """
    return "oversample" if recipe.balanced_sampling else recipe.transform


def resampled(
    features: Any,
    truth: Array,
    method: str | None,
    seed: int,
    one_hot: Sequence[range] = (),
    declared: Sequence[object] = (),
) -> tuple[Any, Array]:
    """Rows and labels after `undersample`, `oversample` or `smote`.

    The first two take features of any kind. Each of `one_hot` is the columns of one category.
    `declared` are columns of numbers that stand for categories, by name or place.
    """
    if method is None or np.count_nonzero(np.bincount(truth)) < 2:
        return features, truth
    from imblearn.over_sampling import RandomOverSampler
    from imblearn.under_sampling import RandomUnderSampler

    from longtail.estimators import smote

    state = random_state(seed, method)
    if method == "smote" and one_hot:
        return smote.of_one_hot(features, truth, one_hot, state)
    if method == "smote":
        return smote.of_table(features, truth, state, declared)
    sampler = RandomUnderSampler if method == "undersample" else RandomOverSampler
    row_numbers = np.arange(len(truth))[:, None]
    chosen, truth = sampler(random_state=state).fit_resample(row_numbers, truth)
    return take_rows(features, chosen[:, 0]), truth


def take_rows(features: Any, rows: Array) -> Any:
    """Some rows of an array, a frame, a sparse matrix or a list."""
    from sklearn.utils import _safe_indexing  # public, despite its name

    return _safe_indexing(features, rows)


def class_weights(truth: Array, recipe: Recipe) -> Array | None:
    """Each class's weight under a remedy, or None if it has no weights.

    They average 1 over the rows, as `class_weight="balanced"` does, so a penalty stays as strong.
    """
    if not (recipe.weight_power or recipe.effective_beta):
        return None
    weights = recipe.class_weights(np.bincount(truth))
    return np.asarray(weights / weights[truth].mean())
