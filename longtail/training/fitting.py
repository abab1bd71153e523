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
from longtail.experiments.fitted import DeviceError, Fitted, Parents, RunBatch, RunResult, Watcher
from longtail.experiments.learners import CNN, MLP
from longtail.experiments.spec import RunSpec
from longtail.predictions import Array
from longtail.store.entry import Entry, weights_of
from longtail.training import cnn, folds, mlp
from longtail.training.device import Device, first_line, is_out_of_memory
from longtail.training.memory import batches_that_fit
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
) -> Iterator[RunResult]:
    """Each run's result, as soon as it is known. A parent is given, or earlier in `specs`.

    `embed` is needed by runs that have a backbone.
    """
    weights = dict(parents)
    # A memorised training set drives gradients into denormal floats, which CPUs handle slowly.
    torch.set_flush_denormal(True)
    try:
        for _, together in groupby(specs, lambda spec: spec.stacks or spec.setting):
            runs = list(together)
            if runs[0].dataset.folds:
                results = _cross_validate(runs, weights, device, watch, embed)
            else:
                batches = _batches(runs, partial(features_for, embed=embed))
                results = _train(batches, weights, device, watch)
            yield from (_result(spec, fitted, device) for spec, fitted in results)
    except TrainingError:
        raise
    except (MemoryError, RuntimeError) as error:
        if is_out_of_memory(error):
            raise TrainingError(f"Training ran out of memory on {device}.") from error
        if device.is_gpu:
            raise DeviceError(f"Device {device.name} failed ({first_line(error)}).") from error
        raise
    finally:
        torch.set_flush_denormal(False)


def _batches(specs: Sequence[RunSpec], draw: Callable[[RunSpec], Split]) -> Iterable[RunBatch]:
    if specs[0].learner is MLP:
        return batches_that_fit(specs, draw)
    split = draw(specs[0])
    return [[(spec, split) for spec in specs]]


def _train(
    batches: Iterable[RunBatch],
    weights: dict[str, dict[str, Array]],
    device: Device,
    watch: Watcher,
) -> Results:
    """Train runs from scratch, add them to `weights`, and then train those that build on them."""
    for batch in batches:
        learner = batch[0][0].learner
        if not learner.is_network:
            yield from classical.train(batch, watch)
            continue
        train = NETWORKS[learner.id]
        from_scratch = [(spec, split) for spec, split in batch if not spec.parent]
        for spec, fitted in train(from_scratch, weights, device, watch):
            if not fitted.diverged:
                weights[spec.key] = fitted.weights
            yield spec, fitted
        second_stage = []
        for spec, split in batch:
            if spec.parent and spec.parent.key in weights:
                second_stage.append((spec, split))
            elif spec.parent:
                yield spec, None
        yield from train(second_stage, weights, device, watch)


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
        batches = _batches(specs, lambda _, rows=split: rows)  # type: ignore[misc]
        watch_fold = folds.watching(watch, fold, plan.count)
        for spec, fitted in _train(batches, inherited, device, watch_fold):
            by_fold[spec] += [fitted] if fitted else []
        del split, batches  # before the next fold's rows are made
    for spec, parts in by_fold.items():
        whole = folds.joined(parts, places, plan) if len(parts) == plan.count else None
        if whole and not spec.parent and not whole.diverged:
            weights[spec.key] = whole.weights
        yield spec, whole


def _result(spec: RunSpec, fitted: Fitted | None, device: Device) -> RunResult:
    if fitted and not fitted.diverged:
        return RunResult(spec.key, Entry(_record(spec, device), fitted.weights, fitted.scores))
    cause = "it diverged (its outputs are not finite); check the features' scale"
    if spec.parent and not fitted:
        cause = f"it builds on {spec.parent.remedy}, which failed"
    message = f"Training {spec.remedy} (seed {spec.seed}) on {spec.dataset.label} failed: {cause}."
    return RunResult(spec.key, failure=message)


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
