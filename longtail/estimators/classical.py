"""The scikit-learn learners. Their entries hold scores alone, since an estimator is a pickle."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from longtail.datasets.streams import random_state
from longtail.estimators.rebalancing import class_weights, resampled, resampling_method
from longtail.experiments.fitted import Fitted, RunBatch, Watcher
from longtail.experiments.spec import RunSpec
from longtail.predictions import Array

NO_VOTES = 1e-6
"""Stands for a probability of 0, as when no tree votes for a class. Its logit must be finite."""


def train(batch: RunBatch, watch: Watcher) -> Iterator[tuple[RunSpec, Fitted]]:
    """Fit each run's estimator, on rows and weights as its remedy sets them."""
    for spec, split in batch:
        watch([spec], 0, None)
        rows = split.train
        method = resampling_method(spec.recipe)
        features, truth = resampled(rows.features, rows.truth, method, spec.seed, rows.one_hot)
        weights = class_weights(truth, spec.recipe)
        estimator = spec.learner.new_estimator(random_state(spec.seed, "weights"))
        with warnings.catch_warnings(action="ignore"):  # of slow convergence, or many classes
            estimator.fit(
                features, truth, sample_weight=None if weights is None else weights[truth]
            )
        fitted = Fitted.of(split, partial(_logits, estimator, len(spec.counts)))
        del estimator, features  # a forest can be most of the memory
        yield spec, fitted


def _logits(estimator: Any, classes: int, features: Any) -> Array:
    probabilities = np.zeros((features.shape[0], classes))
    probabilities[:, estimator.classes_] = estimator.predict_proba(features)
    floor = min(NO_VOTES, probabilities[probabilities > 0].min())  # so that the order stays
    return np.log(np.maximum(probabilities, floor)).astype(np.float32)
