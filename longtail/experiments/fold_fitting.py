"""One fold of a user's own estimator: its preprocessing once, and its last step for each remedy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from longtail.experiments.estimators import class_weights, take_rows, training_rows
from longtail.experiments.remedies import REMEDIES, Recipe
from longtail.predictions import Array, Kind
from longtail.text import shorten

Output = tuple[Kind, Array]
"""A score for each tested row and class or, for the kind `label`, each row's class."""


class _CannotTakeError(ValueError):
    pass


def fit_fold(
    estimator: Any,
    features: Any,
    labels: Array,
    truth: Array,
    remedies: Sequence[str],
    tested: Array,
    seed: int,
) -> dict[str, Output | str]:
    """Each remedy's output on the `tested` rows, or why the estimator cannot take it.

    `truth` numbers the classes. The estimator sees `labels`, since its settings may name them.
    """
    steps, classifier = parts_of(_seeded(estimator, seed))
    train, test = (take_rows(features, np.flatnonzero(side)) for side in (~tested, tested))
    for step in steps:
        train = step.fit_transform(train, labels[~tested])
        test = step.transform(test)
    train, test = (rows.tocsr() if sparse.issparse(rows) else rows for rows in (train, test))
    label_of_class = labels[np.unique(truth, return_index=True)[1]]

    outputs: dict[str, Output | str] = {}
    for name in remedies:
        recipe = REMEDIES[name].recipe
        try:
            fitted = _fit(clone(classifier), train, truth[~tested], label_of_class, recipe, seed)
            outputs[name] = _output(fitted, test, label_of_class)
        except (ValueError, TypeError) as error:
            if name == "plain":  # then the fault is not a remedy's, and its owner needs all of it
                raise
            outputs[name] = shorten(str(error).strip().partition("\n")[0].rstrip("."), 200)
    return outputs


def _seeded(estimator: Any, seed: int) -> Any:
    """A copy whose open random states are fixed, so that the remedies are paired."""
    copy = clone(estimator)
    settings = copy.get_params()
    open_states = [
        key for key in settings if key.endswith("random_state") and settings[key] is None
    ]
    return copy.set_params(**dict.fromkeys(open_states, seed))


def parts_of(estimator: Any) -> tuple[list[Any], Any]:
    """Its transformers and its classifier. A remedy acts between the two.

    Anything but a plain pipeline, such as a grid search, is one whole.
    """
    if not isinstance(estimator, Pipeline) or _sampler_in(estimator):
        return [], estimator
    *before, last = (step for _, step in estimator.steps if step not in (None, "passthrough"))
    inner, classifier = parts_of(last)
    return [*before, *inner], classifier


def _sampler_in(estimator: Any) -> Any:
    parts = estimator.get_params().values()
    return next((part for part in parts if hasattr(part, "fit_resample")), None)


def rebalancing_in(estimator: Any) -> str | None:
    """What the estimator does about imbalance already, if anything."""
    if (sampler := _sampler_in(estimator)) is not None:
        return type(sampler).__name__
    for key, value in estimator.get_params().items():
        name = key.rpartition("__")[2]
        if name in ("class_weight", "scale_pos_weight") and value not in (None, 1):
            return f"{name}={value!r}"
    return None


def _fit(
    classifier: Any, features: Any, truth: Array, label_of_class: Array, recipe: Recipe, seed: int
) -> Any:
    if recipe.transform == "smote":
        features = _as_numbers(features)
    features, truth = training_rows(features, truth, recipe, seed)
    labels, weights = label_of_class[truth], class_weights(truth, recipe)
    if weights is None:
        return classifier.fit(features, labels)
    if has_fit_parameter(classifier, "sample_weight"):
        return classifier.fit(features, labels, sample_weight=weights[truth])
    keys = [key for key in classifier.get_params() if key.endswith("class_weight")]
    if not keys:
        raise _CannotTakeError("it has no sample_weight and no class_weight")
    present = np.unique(truth)
    by_label = dict(zip(label_of_class[present].tolist(), weights[present], strict=True))
    return classifier.set_params(**dict.fromkeys(keys, by_label)).fit(features, labels)


def _as_numbers(features: Any) -> Any:
    """As floats, or SMOTE would round its blends back to whole numbers."""
    if sparse.issparse(features):
        return features if features.dtype.kind == "f" else features.astype(float)
    table = features if isinstance(features, pd.DataFrame) else np.asarray(features)
    dtypes = list(table.dtypes) if isinstance(table, pd.DataFrame) else [table.dtype]
    if table.ndim != 2 or any(dtype.kind not in "biuf" for dtype in dtypes):
        raise _CannotTakeError("it blends rows, and the last step's features are not all numbers")
    if np.asarray(pd.isna(table)).any():
        raise _CannotTakeError("it blends rows, and the last step's features have missing values")
    return table if all(dtype.kind == "f" for dtype in dtypes) else table.astype(float)


def _output(classifier: Any, features: Any, label_of_class: Array) -> Output:
    index = pd.Index(label_of_class)
    kind: Kind
    if hasattr(classifier, "predict_proba"):
        kind, known, never = "probability", classifier.predict_proba(features), 0.0
    elif _has_margin_for_each_class(classifier):
        margins = classifier.decision_function(features)
        known = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
        kind, never = "score", known.min() - 1
    else:
        return "label", np.asarray(index.get_indexer(classifier.predict(features)))
    # A fold's training rows may lack a class.
    scores = np.full((len(known), len(index)), never, dtype=np.float64)
    scores[:, index.get_indexer(classifier.classes_)] = known
    return kind, scores


def _has_margin_for_each_class(classifier: Any) -> bool:
    for_each_pair = getattr(classifier, "decision_function_shape", None) == "ovo"
    return hasattr(classifier, "decision_function") and not for_each_pair
