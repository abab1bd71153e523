"""One run out of its folds' fits."""

from collections.abc import Sequence

import numpy as np

from longtail.experiments.datasets.base import Folds
from longtail.experiments.spec import RunSpec
from longtail.predictions import Array
from longtail.training.fitted import Fitted, Watcher


def watching(watch: Watcher, fold: int, folds: int) -> Watcher:
    """Reports a fold's steps as that part of the whole run's."""

    def watch_fold(specs: Sequence[RunSpec], step: int, recall: Array | None) -> object:
        return watch(specs, (fold * specs[0].own_steps + step) // folds, recall)

    return watch_fold


def weights_of(fold: int, whole: dict[str, Array]) -> dict[str, Array]:
    prefix = f"fold{fold}."
    return {name.removeprefix(prefix): whole[name] for name in whole if name.startswith(prefix)}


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
    hits = [
        np.nan_to_num(part.scores["history.recall"])  # NaN where the fold lacks a class
        * np.bincount(part.scores["test.truth"], minlength=classes)
        for part in parts
    ]
    class_rows = np.bincount(folds.truth, minlength=classes)
    recall = np.sum(hits, axis=0) / np.where(class_rows, class_rows, np.nan)
    scores["history.recall"] = recall.astype(np.float32)
    return Fitted(weights, scores)
