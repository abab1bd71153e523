"""The MLP learner. Runs of one shape train as one stack."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from torch import Tensor

from longtail.datasets.base import Rows, Split
from longtail.datasets.streams import stream
from longtail.experiments.fitted import Fitted, Parents, RunBatch, Watcher
from longtail.experiments.learners import HIDDEN
from longtail.experiments.spec import RunSpec
from longtail.predictions import History
from longtail.training.data import pixel_maps_of, transform_rows
from longtail.training.device import Device, is_out_of_memory
from longtail.training.loop import Member, checkpoint_steps, train_stack
from longtail.training.network import (
    Layers,
    apply_network,
    initial_layers,
    layers_from_arrays,
    layers_to_arrays,
)


@dataclass(frozen=True, eq=False)
class _Prepared:
    spec: RunSpec
    split: Split
    frozen: Layers
    """The parent's layers below the one being trained."""
    member: Member


def train(
    batch: RunBatch, parents: Parents, device: Device, watch: Watcher
) -> Iterator[tuple[RunSpec, Fitted]]:
    """Train a batch of runs, in as few stacks as their shapes allow."""
    stacks = defaultdict(list)
    parents_features: dict[str, tuple[Rows, Rows]] = {}
    for spec, split in batch:
        if spec.parent is None:
            run = _from_scratch(spec, split)
        else:
            inherited = layers_from_arrays(parents[spec.parent.key])
            if spec.recipe.head == "normalise":
                yield spec, _fitted(spec, split, _with_unit_head(inherited), device)
                continue
            if spec.parent.key not in parents_features:
                parents_features[spec.parent.key] = _hidden_features(inherited, split, device)
            head = initial_layers((HIDDEN[-1], len(spec.counts)), stream(spec.seed, "head"))
            member = Member(head, spec.recipe, spec.seed, *parents_features[spec.parent.key])
            run = _Prepared(spec, split, inherited[:-1], member)
        width = run.member.train.features.shape[1]
        stacks[spec.own_steps, width, spec.recipe.cosine_scale, spec.recipe.augment].append(run)
    for runs in stacks.values():
        yield from _train_within_memory(runs, device, watch)


def _from_scratch(spec: RunSpec, split: Split) -> _Prepared:
    recipe = spec.recipe
    widths = (split.train.features.shape[1], *HIDDEN, len(spec.counts))
    layers = initial_layers(widths, stream(spec.seed, "weights"))
    rows = transform_rows(split.train, recipe.transform, spec.seed)
    member = Member(layers, recipe, spec.seed, rows, split.test, pixel_maps_of(spec))
    return _Prepared(spec, split, [], member)


def _hidden_features(layers: Layers, split: Split, device: Device) -> tuple[Rows, Rows]:
    """The training and test rows, as the last layer sees them."""

    def hidden(rows: Rows) -> Rows:
        features = apply_network(layers, rows.features, device.where, features_only=True)
        return Rows(features, rows.truth)

    return hidden(split.train), hidden(split.test)


def _with_unit_head(layers: Layers) -> Layers:
    weight, bias = layers[-1]
    return [*layers[:-1], (weight / np.linalg.norm(weight, axis=0), np.zeros_like(bias))]


def _train_within_memory(
    runs: Sequence[_Prepared], device: Device, watch: Watcher
) -> Iterator[tuple[RunSpec, Fitted]]:
    """As one stack or, if the device's memory runs out, as two halves."""
    fitted = None
    try:
        fitted = list(_train_stack(runs, device, watch))
    except Exception as error:
        if len(runs) == 1 or not is_out_of_memory(error):
            raise
    # Only here, past the handler, has the error's traceback let go of the stack's tensors.
    if fitted is None:
        half = len(runs) // 2
        yield from _train_within_memory(runs[:half], device, watch)
        yield from _train_within_memory(runs[half:], device, watch)
    else:
        yield from fitted


def _train_stack(
    runs: Sequence[_Prepared], device: Device, watch: Watcher
) -> Iterator[tuple[RunSpec, Fitted]]:
    specs = [run.spec for run in runs]

    def watch_stack(step: int, recall: Tensor | None) -> None:
        watch(specs, step, None if recall is None else recall.cpu().numpy())

    members = [run.member for run in runs]
    steps, rate = specs[0].own_steps, specs[0].learning_rate
    stack, tested = train_stack(members, steps, rate, device, watch_stack)
    by_run = tested.permute(2, 1, 0, 3).contiguous().cpu().numpy()  # (M, 2, checkpoints, K)
    for run, layers, (recall, loss) in zip(runs, stack.unstack(), by_run, strict=True):
        history = History(checkpoint_steps(steps), recall, loss)
        yield run.spec, _fitted(run.spec, run.split, run.frozen + layers, device, history)


def _fitted(
    spec: RunSpec, split: Split, layers: Layers, device: Device, history: History | None = None
) -> Fitted:
    scale = spec.recipe.cosine_scale
    logits_of = partial(apply_network, layers, device=device.where, cosine_scale=scale)
    return Fitted.of(split, logits_of, layers_to_arrays(layers), history)
