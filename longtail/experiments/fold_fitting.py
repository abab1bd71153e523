"""One fold of a user's own estimator: its preprocessing once, and its last step for each remedy."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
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

ROWS_TO_CHECK = 100
Output = tuple[Kind, Array]
"""A score for each tested row and class or, for the kind `label`, each row's class."""


@dataclass
class FoldFit:
    outputs: dict[str, Output | str] = field(default_factory=dict)
    """By remedy: its output, or why the estimator cannot take it."""
    decides_otherwise: bool = False
    """Whether the estimator's `predict` is something other than its highest score."""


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
) -> FoldFit:
    """Fit on the other rows, and score the `tested` ones.

    `truth` numbers the classes. The estimator sees `labels`, since its settings may name them.
    """
    steps, classifier = parts_of(_seeded(estimator, seed))
    train, test = (take_rows(features, np.flatnonzero(side)) for side in (~tested, tested))
    for step in steps:
        train = step.fit_transform(train, labels[~tested])
        test = step.transform(test)
    train, test = (rows.tocsr() if sparse.issparse(rows) else rows for rows in (train, test))
    label_of_class = labels[np.unique(truth, return_index=True)[1]]

    found = FoldFit()
    for name in remedies:
        recipe = REMEDIES[name].recipe
        try:
            fitted = _fit(clone(classifier), train, truth[~tested], label_of_class, recipe, seed)
            output = found.outputs[name] = _output(fitted, test, label_of_class)
            if name == "plain":
                found.decides_otherwise = _decides_otherwise(fitted, test, output, label_of_class)
        except (ValueError, TypeError) as error:
            if name == "plain":  # then the fault is not a remedy's, and its owner needs all of it
                raise
            found.outputs[name] = shorten(str(error).strip().partition("\n")[0].rstrip("."), 200)
    return found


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
        if name in ("param_grid", "param_distributions") and "class_weight" in repr(value):
            return "a search over class_weight"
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
    settings = classifier.get_params()
    keys = [key for key in settings if key.endswith("class_weight")]
    is_ensemble = any(
        key.endswith("estimators") and isinstance(settings[key], list) for key in settings
    )
    # A wrapper may number the classes anew, and only "balanced" means the same after that.
    if len(keys) == 1 and not is_ensemble and recipe.weight_power == 1:
        return classifier.set_params(**{keys[0]: "balanced"}).fit(features, labels)
    # scikit-learn's wrappers pass weights on, or raise. Another's might swallow them.
    if type(classifier).__module__.startswith("sklearn."):
        with suppress(TypeError, ValueError):
            return classifier.fit(features, labels, sample_weight=weights[truth])
    raise _CannotTakeError("its fit takes no sample_weight, and no class_weight stands in for that")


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


def _decides_otherwise(
    classifier: Any, features: Any, output: Output, label_of_class: Array
) -> bool:
    """As one with a threshold of its own does. That shows first in the closest calls."""
    kind, scores = output
    if kind == "label":
        return False
    ordered = np.sort(scores, axis=1)
    margins = ordered[:, -1] - ordered[:, -2]
    closest = np.argsort(margins)[:ROWS_TO_CHECK]
    predicted = classifier.predict(take_rows(features, closest))
    differs = predicted != label_of_class[scores[closest].argmax(axis=1)]
    return bool((differs & (margins[closest] > 1e-6)).any())


def _has_margin_for_each_class(classifier: Any) -> bool:
    for_each_pair = getattr(classifier, "decision_function_shape", None) == "ovo"
    return hasattr(classifier, "decision_function") and not for_each_pair
