"""A job: specs in, cache entries out."""

import platform
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import torch
from torch import Tensor

from longtail.errors import TrainingError
from longtail.experiments.datasets.base import Rows, Split
from longtail.experiments.entry import Entry
from longtail.experiments.planning import stack_size, together, with_parents
from longtail.experiments.spec import HIDDEN, RunSpec
from longtail.experiments.store import Store
from longtail.experiments.streams import stream
from longtail.predictions import Array
from longtail.training.data import pixel_maps, transform_rows
from longtail.training.device import Device
from longtail.training.loop import Member, checkpoint_steps, train_stack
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


class Observer:
    """Hears how a job is going. Any method may raise to stop it."""

    def waiting(self) -> None:
        """Another process is training one of the runs."""

    def stepped(self, specs: Sequence[RunSpec], step: int, recall: Array | None) -> None:
        """`recall` is per-class test accuracy, (runs, classes), given at checkpoints."""

    def saved(self, spec: RunSpec) -> None:
        """The run is in the store."""

    def failed(self, spec: RunSpec, message: str) -> None:
        """The run has no result. The rest of the job goes on."""


def train_runs(
    specs: Iterable[RunSpec], store: Store, device: Device, observer: Observer | None = None
) -> None:
    """Train what the store lacks. Raise `TrainingError` at the end if any run failed."""
    # A memorised training set drives gradients into denormal floats, which CPUs handle slowly.
    torch.set_flush_denormal(True)
    job = _Job(store, device, observer or Observer())
    missing = [spec for spec in with_parents(specs, store.has) if not store.has(spec.key)]
    try:
        while missing:
            batch = together(missing, device.where.type)
            missing = [spec for spec in missing if spec not in batch]
            with store.locked((spec.key for spec in batch), job.observer.waiting):
                job.train(batch)
    except (MemoryError, torch.OutOfMemoryError) as error:
        raise TrainingError(f"Training ran out of memory on {device}.") from error
    finally:
        torch.set_flush_denormal(False)
    if job.failures:
        raise TrainingError(job.failures[0])


@dataclass(frozen=True, eq=False)
class _Prepared:
    spec: RunSpec
    split: Split
    frozen: Layers
    """The parent's layers below the one being trained."""
    member: Member


class _Job:
    def __init__(self, store: Store, device: Device, observer: Observer) -> None:
        self.store, self.device, self.observer = store, device, observer
        self.failures: list[str] = []
        self._splits: dict[object, Split] = {}
        self._features: dict[str, tuple[Rows, Rows]] = {}

    def train(self, batch: Sequence[RunSpec]) -> None:
        self._splits.clear()
        self._features.clear()
        for needs_parent in (False, True):
            stacks = defaultdict(list)
            for spec in batch:
                if bool(spec.parent) != needs_parent:
                    continue
                if self.store.has(spec.key):  # another process finished it while we waited
                    self.observer.saved(spec)
                elif run := self._prepare(spec):
                    recipe, width = spec.recipe, run.member.train.features.shape[1]
                    stacks[spec.own_steps, width, recipe.cosine_scale, recipe.augment].append(run)
            limit = stack_size(self.device.where.type)
            for runs in stacks.values():
                for start in range(0, len(runs), limit):
                    self._train_stack(runs[start : start + limit])

    def _prepare(self, spec: RunSpec) -> _Prepared | None:
        dataset, recipe, classes = spec.dataset, spec.recipe, len(spec.counts)
        if (spec.counts, spec.seed) not in self._splits:
            self._splits[spec.counts, spec.seed] = dataset.draw(spec.counts, spec.seed)
        split = self._splits[spec.counts, spec.seed]
        if spec.parent is None:
            widths = (split.train.features.shape[1], *HIDDEN, classes)
            layers = initial_layers(widths, stream(spec.seed, "weights"))
            train = transform_rows(split.train, recipe.transform, spec.seed)
            moves = pixel_maps(dataset.image_shape or (), dataset.moves) if recipe.augment else None
            member = Member(layers, recipe, spec.seed, train, split.test, moves)
            return _Prepared(spec, split, [], member)

        parent = self.store.load(spec.parent.key)
        if parent is None:
            self._fail(spec, "it builds on plain, which failed")
            return None
        inherited = layers_from_arrays(parent.weights)
        if recipe.head == "normalise":
            weight, bias = inherited[-1]
            head = [(weight / np.linalg.norm(weight, axis=0), np.zeros_like(bias))]
            self._save(spec, split, inherited[:-1] + head, np.empty((0, classes), np.float32))
            return None
        if spec.parent.key not in self._features:
            train, test = (
                Rows(
                    apply_network(inherited, rows.features, self.device.where, features_only=True),
                    rows.truth,
                )
                for rows in (split.train, split.test)
            )
            self._features[spec.parent.key] = train, test
        head = initial_layers((HIDDEN[-1], classes), stream(spec.seed, "head"))
        member = Member(head, recipe, spec.seed, *self._features[spec.parent.key])
        return _Prepared(spec, split, inherited[:-1], member)

    def _train_stack(self, runs: Sequence[_Prepared]) -> None:
        specs = [run.spec for run in runs]

        def watch(step: int, recall: Tensor | None) -> None:
            self.observer.stepped(specs, step, None if recall is None else recall.cpu().numpy())

        members = [run.member for run in runs]
        stack, history = train_stack(
            members, specs[0].own_steps, specs[0].learning_rate, self.device, watch
        )
        histories = history.cpu().numpy().swapaxes(0, 1)
        for run, layers, recall in zip(runs, stack.unstack(), histories, strict=True):
            self._save(run.spec, run.split, run.frozen + layers, np.ascontiguousarray(recall))

    def _save(self, spec: RunSpec, split: Split, layers: Layers, history: Array) -> None:
        steps = checkpoint_steps(spec.own_steps) if spec.own_steps else []
        scores = {"history.steps": np.array(steps, np.int32), "history.recall": history}
        parts = {"train": _capped(split.train), "validation": split.validation, "test": split.test}
        for name, rows in parts.items():
            logits = apply_network(
                layers, rows.features, self.device.where, spec.recipe.cosine_scale
            )
            if not np.isfinite(logits).all():
                self._fail(
                    spec, "it diverged (its outputs are not finite); check the features' scale"
                )
                return
            scores[f"{name}.logits"] = logits
            scores[f"{name}.truth"] = rows.truth.astype(np.int32)
            if rows.groups is not None:
                scores[f"{name}.groups"] = rows.groups.astype(np.int32)
        record = {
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
        self.store.save(spec.key, Entry(record, layers_to_arrays(layers), scores))
        self.observer.saved(spec)

    def _fail(self, spec: RunSpec, cause: str) -> None:
        message = (
            f"Training {spec.remedy} (seed {spec.seed}) on {spec.dataset.label} failed: {cause}."
        )
        self.failures.append(message)
        self.observer.failed(spec, message)


def _capped(rows: Rows) -> Rows:
    kept = np.concatenate(
        [np.flatnonzero(rows.truth == label)[:SCORED_TRAIN_ROWS] for label in np.unique(rows.truth)]
    )
    return Rows(rows.features[kept], rows.truth[kept])
