"""The MLP's training loop. It trains a stack of runs at once, and never reads from the device."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from longtail.datasets.base import Rows
from longtail.experiments.learners import BATCH
from longtail.experiments.remedies.record import Recipe
from longtail.experiments.spec import WEIGHT_DECAY
from longtail.predictions import Array
from longtail.training.data import augmenter, draw_batches
from longtail.training.device import Device
from longtail.training.loss import StackedLoss
from longtail.training.network import Layers, Stack
from longtail.training.optimiser import AdamW

CHECKPOINTS = 20
StepWatcher = Callable[[int, Tensor | None], object]
"""Called after each step with its number and, at a checkpoint, per-class test accuracy (M, K)."""


@dataclass(frozen=True, eq=False)
class Member:
    """One run of a stack."""

    layers: Layers
    recipe: Recipe
    seed: int
    train: Rows
    test: Rows
    augmentations: Array | None = None
    """Pixel maps for augmentation. In one stack, all members have the same or none."""

    @property
    def class_count(self) -> int:
        return len(self.layers[-1][1])


def checkpoint_steps(steps: int) -> Array:
    """The steps at which a run is tested: denser at the start, where the classes drift apart."""
    spread = np.geomspace(max(1, steps / 300), steps, CHECKPOINTS)
    return np.unique(np.rint(spread).astype(np.int32))


def train_stack(
    members: Sequence[Member],
    steps: int,
    learning_rate: float,
    device: Device,
    watch: StepWatcher = lambda step, recall: None,
) -> tuple[Stack, Tensor]:
    """Return the trained stack, and its test accuracy and loss by class: (checkpoints, 2, M, K)."""
    where, first, size = device.where, members[0], len(members)
    dtype = torch.bfloat16 if device.bfloat16 else torch.float32

    # Everything moves to the device once, including every batch's row numbers.
    inputs, labels, starts = _pool([member.train for member in members], where, dtype)
    row_numbers = [
        draw_batches(m.train.truth, m.recipe.balanced_sampling, steps, m.seed) + start
        for m, start in zip(members, starts, strict=True)
    ]
    batches = torch.from_numpy(np.concatenate(row_numbers, axis=1)).to(where)  # (steps, M * B)
    augment = augmenter(first.augmentations, [m.seed for m in members], (steps, BATCH), where)
    test = _tester(members, where, dtype)

    stack = Stack([member.layers for member in members], where, first.recipe.cosine_scale, dtype)
    counts = [np.bincount(m.train.truth, minlength=first.class_count) for m in members]
    loss = StackedLoss([member.recipe for member in members], counts, steps, where)
    optimiser = AdamW(stack.parameters, learning_rate, WEIGHT_DECAY)

    checkpoints, history = set(checkpoint_steps(steps).tolist()), []
    for step in range(steps):
        rows = batches[step]
        batch = augment(inputs.index_select(0, rows), step).view(size, BATCH, -1)  # (M, B, D)
        truth = labels.index_select(0, rows).view(size, BATCH)  # (M, B)
        stack.learn(batch, partial(loss, labels=truth, step=step), optimiser)
        if step + 1 in checkpoints:
            recall, test_loss = test(stack)
            history.append(torch.stack([recall, test_loss]))
            watch(step + 1, recall)
        else:
            watch(step + 1, None)
    return stack, torch.stack(history)


def _pool(
    sets: Sequence[Rows], where: torch.device, dtype: torch.dtype
) -> tuple[Tensor, Tensor, list[int]]:
    """Each distinct set of rows once, end to end, and where each member's set starts."""
    distinct = list(dict.fromkeys(sets))
    offsets = np.cumsum([0, *(len(rows.truth) for rows in distinct)]).tolist()
    inputs = torch.from_numpy(np.concatenate([rows.features for rows in distinct]))
    labels = torch.from_numpy(np.concatenate([rows.truth for rows in distinct]))
    starts = [offsets[distinct.index(rows)] for rows in sets]
    return inputs.to(where, dtype), labels.to(where, torch.int64), starts


def _tester(
    members: Sequence[Member], where: torch.device, dtype: torch.dtype
) -> Callable[[Stack], tuple[Tensor, Tensor]]:
    """A function that gives a stack's test accuracy and loss by class.

    Members share test labels. Their features differ when those come from a fitted step.
    """
    first, size = members[0], len(members)
    distinct = list(dict.fromkeys(member.test for member in members))
    inputs = torch.from_numpy(np.stack([rows.features for rows in distinct])).to(where, dtype)
    own_set = torch.tensor([distinct.index(member.test) for member in members]).to(where)  # (M,)
    labels = torch.tensor(first.test.truth, dtype=torch.int64).to(where)
    totals = torch.tensor(np.bincount(first.test.truth, minlength=first.class_count))
    totals = totals.to(where, torch.float32)

    def by_class(values: Tensor) -> Tensor:  # (M, N) -> (M, K)
        return totals.new_zeros(size, len(totals)).index_add_(1, labels, values) / totals

    def recall_and_loss(stack: Stack) -> tuple[Tensor, Tensor]:
        hits, losses = [], []
        # Each member gets its own copy of only a batch of the rows at a time.
        for chunk, truth in zip(
            torch.split(inputs, BATCH, 1), torch.split(labels, BATCH), strict=True
        ):
            logits = stack(chunk[own_set])  # (M, B, K)
            hits.append((logits.argmax(2) == truth).float())
            losses.append(cross_entropy(logits.mT, truth.expand(size, -1), reduction="none"))
        return by_class(torch.cat(hits, 1)), by_class(torch.cat(losses, 1))

    return recall_and_loss
