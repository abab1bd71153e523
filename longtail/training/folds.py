"""One run out of its folds' fits."""

from collections.abc import Sequence

import numpy as np

from longtail.analysis.metrics.counts import ratio
from longtail.datasets.base import Folds
from longtail.experiments.fitted import Fitted, Watcher
from longtail.experiments.spec import RunSpec
from longtail.predictions import Array


def watching(watch: Watcher, fold: int, folds: int) -> Watcher:
    """Reports a fold's steps as that part of the whole run's."""

    def watch_fold(specs: Sequence[RunSpec], step: int, recall: Array | None) -> object:
        return watch(specs, (fold * specs[0].own_steps + step) // folds, recall)

    return watch_fold


def joined(parts: Sequence[Fitted], places: Sequence[Array], folds: Folds) -> Fitted:
    """Every row's scores from the fit that did not see it. `places` are each fold's rows.

    The scores on training rows and any validation rows are the first fold's.
    """
    weights = {
        f"fold{fold}.{name}": array
        for fold, part in enumerate(parts)
        for name, array in part.weights.items()
    }
    logits = np.concatenate([part.scores["test.logits"] for part in parts])
    scores = parts[0].scores | {
        "test.logits": logits[np.argsort(np.concatenate(places))],
        "test.truth": folds.truth.astype(np.int32),
    }
    if folds.groups is not None:
        scores["test.groups"] = folds.groups.astype(np.int32)

    classes = logits.shape[1]
    rows_by_fold = [np.bincount(part.scores["test.truth"], minlength=classes) for part in parts]
    shares = ratio(np.array(rows_by_fold), np.sum(rows_by_fold, axis=0))  # (folds, classes)
    for name in scores.keys() & {"history.recall", "history.loss"}:
        by_fold = np.nan_to_num([part.scores[name] for part in parts])  # NaN if it lacks a class
        scores[name] = (by_fold * shares[:, None]).sum(axis=0).astype(np.float32)
    return Fitted(weights, scores)
