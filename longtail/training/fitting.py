"""Fitting: a pure function from runs' specs, and their parents' weights, to cache entries.

It takes no lock and writes no file, so it is the same in a local process and on a cluster.
"""

import platform
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import torch
from torch import Tensor

from longtail.errors import TrainingError
from longtail.experiments.datasets.base import Rows, Split
from longtail.experiments.entry import Entry
from longtail.experiments.jobs import Outcome, Parents
from longtail.experiments.spec import HIDDEN, RunSpec
from longtail.experiments.streams import stream
from longtail.predictions import Array
from longtail.training.data import pixel_maps, transform_rows
from longtail.training.device import Device
from longtail.training.loop import Member, checkpoint_steps, train_stack
from longtail.training.memory import Load, loads_that_fit
from longtail.training.network import (
    Layers,
    apply_network,
    initial_layers,
    layers_from_arrays,
    layers_to_arrays,
)
from longtail.version import VERSION

SCORED_TRAIN_ROWS = 1000
"""Training accuracy is measured on at most this many rows a class."""
Watcher = Callable[[Sequence[RunSpec], int, Array | None], object]
"""Called with a stack's runs, the step and, at a checkpoint, their per-class test accuracy.

It may raise to stop the fitting.
"""


def fit(
    specs: Sequence[RunSpec], parents: Parents, device: Device, watch: Watcher = lambda *_: None
) -> Iterator[Outcome]:
    """Each run's outcome, as soon as it is known. A parent is given, or earlier in `specs`."""
    fitter = _Fitter(parents, device, watch)
    # A memorised training set drives gradients into denormal floats, which CPUs handle slowly.
    torch.set_flush_denormal(True)
    try:
        for load in loads_that_fit(specs):
            yield from fitter.fit([(spec, split) for spec, split in load if not spec.parent])
            yield from fitter.fit([(spec, split) for spec, split in load if spec.parent])
    except (MemoryError, torch.OutOfMemoryError) as error:
        raise TrainingError(f"Training ran out of memory on {device}.") from error
    finally:
        torch.set_flush_denormal(False)


@dataclass(frozen=True, eq=False)
class _Prepared:
    spec: RunSpec
    split: Split
    frozen: Layers
    """The parent's layers below the one being trained."""
    member: Member


class _Fitter:
    def __init__(self, parents: Parents, device: Device, watch: Watcher) -> None:
        self.parents = dict(parents)
        self.device = device
        self.watch = watch

    def fit(self, load: Load) -> Iterator[Outcome]:
        """Runs of one shape train as one stack."""
        stacks = defaultdict(list)
        parents_features: dict[str, tuple[Rows, Rows]] = {}
        for spec, split in load:
            if spec.parent is None:
                run = _from_scratch(spec, split)
            elif spec.parent.key not in self.parents:
                yield _failure(spec, "it builds on plain, which failed")
                continue
            else:
                inherited = layers_from_arrays(self.parents[spec.parent.key])
                if spec.recipe.head == "normalise":
                    no_history = np.empty((0, len(spec.counts)), np.float32)
                    yield self._outcome(spec, split, _with_unit_head(inherited), no_history)
                    continue
                if spec.parent.key not in parents_features:
                    parents_features[spec.parent.key] = self._hidden_features(inherited, split)
                head = initial_layers((HIDDEN[-1], len(spec.counts)), stream(spec.seed, "head"))
                member = Member(head, spec.recipe, spec.seed, *parents_features[spec.parent.key])
                run = _Prepared(spec, split, inherited[:-1], member)
            width = run.member.train.features.shape[1]
            stacks[spec.own_steps, width, spec.recipe.cosine_scale, spec.recipe.augment].append(run)
        for runs in stacks.values():
            yield from self._train_stack(runs)

    def _hidden_features(self, layers: Layers, split: Split) -> tuple[Rows, Rows]:
        """The training and test rows, as the last layer sees them."""

        def hidden(rows: Rows) -> Rows:
            features = apply_network(layers, rows.features, self.device.where, features_only=True)
            return Rows(features, rows.truth)

        return hidden(split.train), hidden(split.test)

    def _train_stack(self, runs: Sequence[_Prepared]) -> Iterator[Outcome]:
        specs = [run.spec for run in runs]

        def watch(step: int, recall: Tensor | None) -> None:
            self.watch(specs, step, None if recall is None else recall.cpu().numpy())

        members = [run.member for run in runs]
        stack, history = train_stack(
            members, specs[0].own_steps, specs[0].learning_rate, self.device, watch
        )
        histories = history.cpu().numpy().swapaxes(0, 1)
        for run, layers, recall in zip(runs, stack.unstack(), histories, strict=True):
            outcome = self._outcome(run.spec, run.split, run.frozen + layers, recall.copy())
            if outcome.entry and run.spec.remedy == "plain":
                self.parents[run.spec.key] = outcome.entry.weights
            yield outcome

    def _outcome(self, spec: RunSpec, split: Split, layers: Layers, history: Array) -> Outcome:
        steps = checkpoint_steps(spec.own_steps) if spec.own_steps else []
        scores = {"history.steps": np.array(steps, np.int32), "history.recall": history}
        parts = {"train": _capped(split.train), "validation": split.validation, "test": split.test}
        for name, rows in parts.items():
            logits = apply_network(
                layers, rows.features, self.device.where, spec.recipe.cosine_scale
            )
            if not np.isfinite(logits).all():
                return _failure(
                    spec, "it diverged (its outputs are not finite); check the features' scale"
                )
            scores[f"{name}.logits"] = logits
            scores[f"{name}.truth"] = rows.truth.astype(np.int32)
            if rows.groups is not None:
                scores[f"{name}.groups"] = rows.groups.astype(np.int32)
        return Outcome(spec.key, Entry(self._record(spec), layers_to_arrays(layers), scores))

    def _record(self, spec: RunSpec) -> dict[str, object]:
        return {
            "dataset": spec.dataset.label,
            "remedy": spec.remedy,
            "classes": spec.dataset.classes,
            "definition": spec.definition(),
            "device": self.device.name,
            "precision": self.device.precision,
            "trained": datetime.now(UTC).isoformat(timespec="seconds"),
            "versions": {
                "longtail": VERSION,
                "torch": str(torch.__version__),
                "numpy": np.__version__,
                "python": platform.python_version(),
            },
        }


def _from_scratch(spec: RunSpec, split: Split) -> _Prepared:
    dataset, recipe = spec.dataset, spec.recipe
    widths = (split.train.features.shape[1], *HIDDEN, len(spec.counts))
    layers = initial_layers(widths, stream(spec.seed, "weights"))
    train = transform_rows(split.train, recipe.transform, spec.seed)
    moves = pixel_maps(dataset.image_shape or (), dataset.moves) if recipe.augment else None
    return _Prepared(spec, split, [], Member(layers, recipe, spec.seed, train, split.test, moves))


def _with_unit_head(layers: Layers) -> Layers:
    weight, bias = layers[-1]
    return [*layers[:-1], (weight / np.linalg.norm(weight, axis=0), np.zeros_like(bias))]


def _failure(spec: RunSpec, cause: str) -> Outcome:
    message = f"Training {spec.remedy} (seed {spec.seed}) on {spec.dataset.label} failed: {cause}."
    return Outcome(spec.key, failure=message)


def _capped(rows: Rows) -> Rows:
    kept = np.concatenate(
        [np.flatnonzero(rows.truth == label)[:SCORED_TRAIN_ROWS] for label in np.unique(rows.truth)]
    )
    return Rows(rows.features[kept], rows.truth[kept])
