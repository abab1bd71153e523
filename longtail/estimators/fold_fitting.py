"""One fold of a user's own estimator, fitted once for each remedy."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import config_context
from sklearn.pipeline import Pipeline

from longtail.datasets.partitions import Partition
from longtail.errors import InputError
from longtail.estimators.pipelines import copy_of, fit_with, rebalancing_in
from longtail.estimators.rebalancing import take_rows
from longtail.experiments.remedies import REMEDIES
from longtail.predictions import Array, Kind
from longtail.text import shorten

ROWS_TO_CHECK = 100
Output = tuple[Kind, Array]
"""A score for each held-out row and class or, for the kind `label`, each row's class."""


@dataclass
class FoldFit:
    """What one fold's fits gave."""

    outputs: dict[str, Output | str] = field(default_factory=dict)
    """By remedy: its output on the validation and then the test rows, or why it has none."""
    decides_otherwise: bool = False
    """Whether the estimator's `predict` is something other than its highest score."""


class Preprocessed:
    """Training rows, after a pipeline's fitted `steps`. Those are the same for every remedy."""

    def __init__(self, estimator: Any, features: Any, labels: Array, groups: Array | None) -> None:
        self.steps = []
        while (
            isinstance(estimator, Pipeline) and len(estimator) > 1 and not rebalancing_in(estimator)
        ):
            preprocessing, estimator = copy_of(estimator[:-1]), estimator[-1]
            features = preprocessing.fit_transform(features, labels)
            self.steps.append(preprocessing)
        self._rest, self._rows = estimator, (_by_rows(features), labels)
        needs_groups = "Group" in type(getattr(estimator, "cv", None)).__name__
        self._options = {"groups": groups} if needs_groups and groups is not None else {}

    def fit(self, remedy: str, seed: int) -> Any:
        """What follows the steps, fitted with this remedy."""
        with config_context(enable_metadata_routing=False):  # weights go by their step's name
            return fit_with(REMEDIES[remedy].recipe, self._rest, *self._rows, seed, **self._options)


def _by_rows(features: Any) -> Any:
    """A sparse matrix's rows can be picked only in some formats."""
    return features.tocsr() if sparse.issparse(features) else features


def fit_fold(
    estimator: Any,
    features: Any,
    labels: Array,
    label_of_class: Array,
    groups: Array | None,
    remedies: Sequence[str],
    partition: Partition,
    seed: int,
) -> FoldFit:
    """Fit the estimator with each remedy on one partition, and score its held-out rows."""
    train = Preprocessed(
        estimator,
        take_rows(features, partition.train),
        labels[partition.train],
        None if groups is None else groups[partition.train],
    )
    held_out = take_rows(features, np.concatenate([partition.validation, partition.test]))
    for step in train.steps:
        held_out = step.transform(held_out)
    held_out = _by_rows(held_out)
    found = FoldFit()
    for name in remedies:
        try:
            fitted = train.fit(name, seed)
            output = found.outputs[name] = _output(fitted, held_out, label_of_class)
            if name == "plain":
                found.decides_otherwise = _decides_otherwise(
                    fitted, held_out, output, label_of_class
                )
        except Exception as error:  # each library has its own
            if name == "plain":  # then the fault is not a remedy's, and its owner needs all of it
                raise
            found.outputs[name] = _cause(error)
    return found


def _cause(error: Exception) -> str:
    """A search wraps the errors of its fits, and the last of them ends its message."""
    lines = str(error).strip().splitlines() or [type(error).__name__]
    line = lines[-1].partition(": ")[2] if "Traceback" in str(error) else lines[0]
    return shorten(line.rstrip("."), 200)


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
        return "label", np.asarray(index.get_indexer(_predict(classifier, features)))
    if not np.isfinite(known).all():
        raise InputError("The estimator gave scores that are not finite.")
    # A fold's training rows may lack a class.
    scores = np.full((len(known), len(index)), never, dtype=np.float64)
    scores[:, index.get_indexer(classifier.classes_)] = known
    return kind, scores


def _predict(classifier: Any, features: Any) -> Array:
    return np.ravel(classifier.predict(features))  # CatBoost's has the shape (rows, 1)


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
    predicted = _predict(classifier, take_rows(features, closest))
    differs = predicted != label_of_class[scores[closest].argmax(axis=1)]
    return bool((differs & (margins[closest] > 1e-6)).any())


def _has_margin_for_each_class(classifier: Any) -> bool:
    shapes = (
        v for k, v in classifier.get_params().items() if k.endswith("decision_function_shape")
    )
    return hasattr(classifier, "decision_function") and "ovo" not in shapes
