"""Fitting: a pure function from runs' specs, and their parents' weights, to cache entries.

It takes no lock and writes no file, so it is the same in a local process and on a cluster.
"""

import platform
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from itertools import groupby

import numpy as np
import torch

from longtail.datasets.base import Split
from longtail.errors import TrainingError
from longtail.estimators import classical
from longtail.experiments.features import Embed, features_for
from longtail.experiments.fitted import Fitted, Load, Parents, Watcher
from longtail.experiments.learners import CNN, MLP
from longtail.experiments.spec import RunSpec
from longtail.predictions import Array
from longtail.scheduling.jobs import Outcome
from longtail.store.entry import Entry, weights_of
from longtail.training import cnn, folds, mlp
from longtail.training.device import Device
from longtail.training.memory import loads_that_fit
from longtail.version import VERSION

NETWORKS = {MLP.id: mlp.train, CNN.id: cnn.train}
Results = Iterator[tuple[RunSpec, Fitted | None]]
"""A run has no result if the one that it builds on failed."""


def fit(
    specs: Sequence[RunSpec],
    parents: Parents,
    device: Device,
    watch: Watcher = lambda *_: None,
    embed: Embed | None = None,
) -> Iterator[Outcome]:
    """Each run's outcome, as soon as it is known. A parent is given, or earlier in `specs`.

    `embed` is needed by runs that have a backbone.
    """
    weights = dict(parents)
    # A memorised training set drives gradients into denormal floats, which CPUs handle slowly.
    torch.set_flush_denormal(True)
    try:
        for _, together in groupby(specs, _shares_a_pass):
            runs = list(together)
            if runs[0].dataset.folds:
                results = _cross_validate(runs, weights, device, watch, embed)
            else:
                loads = _loads(runs, partial(features_for, embed=embed))
                results = _train(loads, weights, device, watch)
            yield from (_outcome(spec, fitted, device) for spec, fitted in results)
    except (MemoryError, torch.OutOfMemoryError) as error:
        raise TrainingError(f"Training ran out of memory on {device}.") from error
    finally:
        torch.set_flush_denormal(False)


def _shares_a_pass(spec: RunSpec) -> object:
    """Only MLPs gain from training several settings at once, and only on the same test rows."""
    return MLP if spec.learner is MLP and not spec.dataset.folds else spec.setting


def _loads(specs: Sequence[RunSpec], draw: Callable[[RunSpec], Split]) -> Iterable[Load]:
    if specs[0].learner is MLP:
        return loads_that_fit(specs, draw)
    split = draw(specs[0])
    return [[(spec, split) for spec in specs]]


def _train(
    loads: Iterable[Load], weights: dict[str, dict[str, Array]], device: Device, watch: Watcher
) -> Results:
    """Each run from scratch is added to `weights`, for the runs that build on it."""
    for load in loads:
        learner = load[0][0].learner
        if not learner.is_network:
            yield from classical.train(load, watch)
            continue
        train = NETWORKS[learner.id]
        from_scratch = [(spec, split) for spec, split in load if not spec.parent]
        for spec, fitted in train(from_scratch, weights, device, watch):
            if not fitted.diverged:
                weights[spec.key] = fitted.weights
            yield spec, fitted
        heirs = []
        for spec, split in load:
            if spec.parent and spec.parent.key in weights:
                heirs.append((spec, split))
            elif spec.parent:
                yield spec, None
        yield from train(heirs, weights, device, watch)


def _cross_validate(
    specs: Sequence[RunSpec],
    weights: dict[str, dict[str, Array]],
    device: Device,
    watch: Watcher,
    embed: Embed | None,
) -> Results:
    """Runs of one setting. Each fold is preprocessed, resampled and trained by itself."""
    plan = specs[0].dataset.folds
    assert plan
    by_fold: dict[RunSpec, list[Fitted]] = {spec: [] for spec in specs}
    places = []
    for fold in range(plan.count):
        split = features_for(specs[0], embed, fold)
        assert split.test.places is not None
        places.append(split.test.places)
        inherited = {key: weights_of(fold, whole) for key, whole in weights.items()}
        loads = _loads(specs, lambda _, rows=split: rows)  # type: ignore[misc]
        watch_fold = folds.watching(watch, fold, plan.count)
        for spec, fitted in _train(loads, inherited, device, watch_fold):
            by_fold[spec] += [fitted] if fitted else []
        del split, loads  # before the next fold's rows are made
    for spec, parts in by_fold.items():
        whole = folds.joined(parts, places, plan) if len(parts) == plan.count else None
        if whole and not spec.parent and not whole.diverged:
            weights[spec.key] = whole.weights
        yield spec, whole


def _outcome(spec: RunSpec, fitted: Fitted | None, device: Device) -> Outcome:
    if fitted and not fitted.diverged:
        return Outcome(spec.key, Entry(_record(spec, device), fitted.weights, fitted.scores))
    cause = "it diverged (its outputs are not finite); check the features' scale"
    if spec.parent and not fitted:
        cause = f"it builds on {spec.parent.remedy}, which failed"
    message = f"Training {spec.remedy} (seed {spec.seed}) on {spec.dataset.label} failed: {cause}."
    return Outcome(spec.key, failure=message)


def _record(spec: RunSpec, device: Device) -> dict[str, object]:
    is_network = spec.learner.is_network
    return {
        "dataset": spec.dataset.label,
        "remedy": spec.remedy,
        "learner": spec.learner.id,
        "backbone": spec.backbone.label if spec.backbone else None,
        "classes": spec.dataset.classes,
        "definition": spec.definition(),
        "device": device.name if is_network else "cpu",
        "precision": device.precision if is_network else "full precision",
        "trained": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {
            "longtail": VERSION,
            "torch": str(torch.__version__),
            "numpy": np.__version__,
            "scikit-learn": version("scikit-learn"),
            "python": platform.python_version(),
        },
    }
