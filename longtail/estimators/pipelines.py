"""A user's estimator with a remedy in it, and what its settings rule out."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
from imblearn import FunctionSampler
from imblearn.pipeline import Pipeline as SamplingPipeline
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from longtail.estimators.rebalancing import class_weights, resampled, resampling_method
from longtail.experiments.remedies.record import Recipe
from longtail.predictions import Array

GRIDS = ("param_grid", "param_distributions", "search_spaces")
CLASS_WEIGHTS = {"class_weight", "class_weights", "auto_class_weights", "scale_pos_weight",
                 "is_unbalance", "unbalance", "unbalanced_sets", "sampling_strategy", "priors",
                 "class_prior", "pos_bagging_fraction", "neg_bagging_fraction"}  # fmt: skip
STOPS_EARLY_FROM = 10_000
"""Rows, beyond which `early_stopping="auto"` means yes in scikit-learn's boosting."""


def copy_of(estimator: Any) -> Any:
    """An estimator with the same settings, to fit in its place."""
    try:
        return clone(estimator)
    except RuntimeError:  # CatBoost copies a list among its settings, which `clone` forbids
        return deepcopy(estimator)


def seeded(estimator: Any, seed: int) -> Any:
    """A copy whose open random states are fixed, so that the remedies are paired."""
    copy = copy_of(estimator)
    settings = copy.get_params()
    open_states = [
        key for key in settings if key.endswith("random_state") and settings[key] is None
    ]
    return copy.set_params(**dict.fromkeys(open_states, seed)) if open_states else copy


def _grid_name(estimator: Any) -> str | None:
    """Of a search."""
    return next((name for name in GRIDS if hasattr(estimator, name)), None)


def _layers(estimator: Any) -> Iterator[Any]:
    """The estimator, and what it wraps: a pipeline's last step, a search's estimator, and so on."""
    yield estimator
    if isinstance(estimator, Pipeline):
        yield from _layers(estimator.steps[-1][1])
    elif _grid_name(estimator):
        yield from _layers(estimator.estimator)


def classifier_of(estimator: Any) -> Any:
    """The classifier inside any pipelines and searches."""
    return list(_layers(estimator))[-1]


def _path(estimator: Any) -> list[str]:
    """The names of the pipeline steps that lead to its classifier."""
    return [layer.steps[-1][0] for layer in _layers(estimator) if isinstance(layer, Pipeline)]


def _grids(search: Any) -> list[Mapping[str, Any]]:
    grid = getattr(search, _grid_name(search) or "", [])
    return [grid] if isinstance(grid, Mapping) else list(grid)


def _searched(search: Any) -> Iterator[tuple[str, Any]]:
    """Each value that it would try, with its setting. A distribution counts as one value."""
    for grid in _grids(search):
        for key, values in grid.items():
            is_listed = isinstance(values, list | tuple | np.ndarray)
            yield from ((key, value) for value in (values if is_listed else [values]))


def _settings(estimator: Any) -> Iterator[tuple[str, Any]]:
    """Every setting in it by its last name, however deep, and all that a search would try."""
    own = estimator.get_params()
    yield from ((key.rpartition("__")[2], value) for key, value in own.items())
    for part in (estimator, *own.values()):
        for key, value in _searched(part):
            yield key.rpartition("__")[2], value
            if hasattr(value, "get_params"):
                yield from _settings(value)


def is_fitted_for_good(estimator: Any) -> bool:
    """Whether its classifier is frozen, and so may have seen the test rows."""
    classifier = classifier_of(estimator)
    parts = [classifier, *classifier.get_params().values()]
    frozen = any(isinstance(part, FrozenEstimator) and hasattr(part, "predict") for part in parts)
    return frozen or any(isinstance(part, str) and part == "prefit" for part in parts)


def rebalancing_in(estimator: Any) -> str | None:
    """What the estimator does about imbalance already, if anything."""
    for name, value in _settings(estimator):
        if hasattr(value, "fit_resample"):
            return type(value).__name__
        if (name in CLASS_WEIGHTS and not _changes_nothing(name, value)) or (
            name == "fit_prior" and not value
        ):
            return f"{name}={value!r}"
    return None


def _changes_nothing(name: str, value: Any) -> bool:
    if isinstance(value, Mapping | list) and name.startswith("class_weight"):
        weights = value.values() if isinstance(value, Mapping) else value
        return all(weight == 1 for weight in weights)
    return (
        value is None
        or value is False
        or (value is not True and str(value) in ("1", "1.0", "None"))
    )


def _classifier_settings(estimator: Any) -> Iterator[tuple[str, Any]]:
    """As `_settings`, without those of a search itself or of the steps before the classifier."""
    yield from _settings(classifier_of(estimator))
    for layer in _layers(estimator):
        path = _path(layer)
        for key, value in _searched(layer):
            if key.split("__")[: len(path)] == path:
                yield key.rpartition("__")[2], value
                yield from _settings(value) if hasattr(value, "get_params") else ()


def _holding_out(estimator: Any, rows: int) -> str | None:
    """The way in which its classifier tests itself on some of its training rows, if any."""
    settings = list(_classifier_settings(estimator))

    def values(wanted: str) -> list[Any]:
        return [value for name, value in settings if name == wanted]

    if values("cv") or True in values("probability"):  # an SVC's come from inner folds
        return "inner folds"
    stopping = values("early_stopping")
    # A small set stays as for plain, but only where `fit_with` can reach the setting.
    is_unwrapped = isinstance(classifier_of(estimator), HistGradientBoostingClassifier)
    if True in stopping or ("auto" in stopping and (rows > STOPS_EARLY_FROM or not is_unwrapped)):
        return "early stopping, unless early_stopping=False,"
    return "early stopping" if not stopping and any(values("n_iter_no_change")) else None


def fit_with(
    recipe: Recipe, estimator: Any, features: Any, labels: Array, seed: int, **fit_options: Any
) -> Any:
    """A copy of the estimator, fitted with the remedy just before its classifier."""
    estimator = copy_of(estimator)
    if method := resampling_method(recipe):
        if method != "undersample" and (cause := _holding_out(estimator, len(labels))):
            raise ValueError(f"its {cause} would test on copies of the rows that it trains on")
        classifier = classifier_of(estimator)
        if getattr(classifier, "early_stopping", None) == "auto":
            # As for plain, whatever the number of rows after resampling.
            classifier.set_params(early_stopping=len(labels) > STOPS_EARLY_FROM)
        settings = {"method": method, "seed": seed, "declared": _declared_categories(classifier)}
        sampler = FunctionSampler(func=_resample, kw_args=settings, validate=False)
        estimator = _with_sampler(estimator, sampler)
    truth = pd.factorize(labels, sort=True)[0]
    weights = class_weights(truth, recipe)
    if weights is None:
        return estimator.fit(features, labels, **fit_options)
    return _fit_weighted(estimator, features, labels, weights[truth], recipe, fit_options)


def _declared_categories(classifier: Any) -> list[Any]:
    """The columns, by name or place, that it is told to take as categories."""
    settings = classifier.get_params()
    named = (settings.get(name) for name in ("cat_features", "categorical_features"))
    listed = np.array(next((v for v in named if np.ndim(v) == 1), []))
    return list((np.flatnonzero(listed) if listed.dtype == bool else listed).tolist())


def _resample(
    features: Any, labels: Array, method: str, seed: int, declared: list[Any]
) -> tuple[Any, Array]:
    """The estimator sees the user's own labels, since its settings may name them."""
    truth, names = pd.factorize(np.asarray(labels), sort=True)
    features, truth = resampled(features, truth, method, seed, declared=declared)
    return features, names[truth]


def _with_sampler(estimator: Any, sampler: Any) -> Any:
    """The classifier becomes a pipeline of two steps. So in a search, each inner fold resamples
    its own training rows, and is scored on real ones."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return estimator.set_params(**{name: _with_sampler(last, sampler)})
    grid_name = _grid_name(estimator)
    if grid_name is None:
        return SamplingPipeline([("remedy", sampler), ("model", estimator)])
    path = _path(estimator)

    def moved(key: str) -> str:
        steps = key.split("__")
        is_the_classifiers = steps[: len(path)] == path
        return "__".join([*path, "model", *steps[len(path) :]]) if is_the_classifiers else key

    grids = [{moved(key): values for key, values in grid.items()} for grid in _grids(estimator)]
    if getattr(estimator, "resource", "n_samples") != "n_samples":  # of a halving search
        estimator.set_params(resource=moved(estimator.resource))
    inside = _with_sampler(estimator.estimator, sampler)
    return estimator.set_params(estimator=inside, **{grid_name: grids})


def without_sampler(fitted: Any) -> Any:
    """What predicts, of an estimator that `fit_with` returned. The sampler is Longtail's code."""
    if _grid_name(fitted):
        return without_sampler(fitted.best_estimator_)
    if not isinstance(fitted, Pipeline):
        return fitted
    if getattr(fitted[0], "func", None) is _resample:
        return fitted[-1]
    name, last = fitted.steps[-1]
    fitted.steps[-1] = name, without_sampler(last)
    return fitted


def _fit_weighted(
    estimator: Any,
    features: Any,
    labels: Array,
    weights: Array,
    recipe: Recipe,
    fit_options: dict[str, Any],
) -> Any:
    classifier = classifier_of(estimator)
    weighted = fit_options | {"__".join([*_path(estimator), "sample_weight"]): weights}
    if has_fit_parameter(classifier, "sample_weight"):
        return estimator.fit(features, labels, **weighted)
    settings = classifier.get_params()
    keys = [key for key in settings if key.endswith("class_weight")]
    is_ensemble = any(
        key.endswith("estimators") and isinstance(settings[key], list) for key in settings
    )
    # A wrapper may number the classes anew, and only "balanced" means the same after that.
    if len(keys) == 1 and not is_ensemble and recipe.weight_power == 1:
        classifier.set_params(**{keys[0]: "balanced"})
        return estimator.fit(features, labels, **fit_options)
    # scikit-learn's wrappers pass weights on, or raise. Another's might swallow them.
    if type(classifier).__module__.startswith("sklearn."):
        with suppress(TypeError, ValueError):
            return estimator.fit(features, labels, **weighted)
    raise ValueError("its fit takes no sample_weight, and no class_weight stands in for that")
