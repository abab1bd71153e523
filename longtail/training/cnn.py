"""The CNN learner: an ordinary module, and one loop that reads from top to bottom."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import torch
from scipy.special import log_softmax
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool1d, linear, normalize

from longtail.analysis.metrics.counts import ratio
from longtail.datasets.base import Rows, Split
from longtail.datasets.streams import random_state
from longtail.experiments.fitted import Fitted, Parents, RunBatch, Watcher
from longtail.experiments.learners import CNN_BATCH, CNN_CHANNELS, CNN_HIDDEN, CNN_LARGEST_SIDE
from longtail.experiments.spec import WEIGHT_DECAY, RunSpec
from longtail.predictions import Array, History
from longtail.training.data import augmenter, draw_batches, pixel_maps_of, transform_rows
from longtail.training.device import Device
from longtail.training.loop import checkpoint_steps
from longtail.training.loss import StackedLoss

ROWS_AT_ONCE = 512


class Head(nn.Linear):
    """The last layer. With a `cosine_scale`, it compares directions only."""

    def __init__(self, classes: int, cosine_scale: float) -> None:
        super().__init__(CNN_HIDDEN, classes)
        self.cosine_scale = cosine_scale

    def forward(self, features: Tensor) -> Tensor:  # (B, hidden) -> (B, K)
        if self.cosine_scale:
            return self.cosine_scale * linear(normalize(features), normalize(self.weight))
        return super().forward(features)


class Shrink(nn.Module):
    """Adaptive average pooling, as two products. MPS pools only sizes that divide evenly."""

    down: Tensor
    across: Tensor

    def __init__(self, shape: tuple[int, int], smaller: tuple[int, int]) -> None:
        super().__init__()
        for name, before, after in zip(("down", "across"), shape, smaller, strict=True):
            averages = adaptive_avg_pool1d(torch.eye(before), after)  # (before, after)
            self.register_buffer(name, averages, persistent=False)

    def forward(self, images: Tensor) -> Tensor:  # (B, C, H, W) -> (B, C, h, w)
        with torch.autocast(images.device.type, enabled=False):
            shrunk = self.down.T @ images @ self.across
        return shrunk.contiguous(memory_format=torch.channels_last)


class SmallCNN(nn.Module):
    """Two 3x3 convolutions, each with pooling, then one hidden layer and the head."""

    def __init__(self, image_shape: tuple[int, ...], classes: int, cosine_scale: float = 0) -> None:
        super().__init__()
        height, width, colours = self.image_shape = (*image_shape, 1)[:3]
        size = min(height, CNN_LARGEST_SIDE), min(width, CNN_LARGEST_SIDE)
        self.shrink = nn.Identity() if size == (height, width) else Shrink((height, width), size)
        first, second = CNN_CHANNELS
        pooled_pixels = math.prod(math.ceil(side / 4) for side in size)
        self.body = nn.Sequential(
            nn.Conv2d(colours, first, 3, padding=1),
            nn.MaxPool2d(2, ceil_mode=True),
            nn.ReLU(),
            nn.Conv2d(first, second, 3, padding=1),
            nn.MaxPool2d(2, ceil_mode=True),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(second * pooled_pixels, CNN_HIDDEN),
            nn.ReLU(),
        )
        self.head = Head(classes, cosine_scale)

    def features(self, rows: Tensor) -> Tensor:  # (B, H * W * C) -> (B, hidden)
        images = rows.view(-1, *self.image_shape).permute(0, 3, 1, 2)  # (B, C, H, W)
        hidden: Tensor = self.body(self.shrink(images))
        return hidden

    def forward(self, rows: Tensor) -> Tensor:  # (B, H * W * C) -> (B, K)
        return self.head.forward(self.features(rows))


def train(
    batch: RunBatch, parents: Parents, device: Device, watch: Watcher
) -> Iterator[tuple[RunSpec, Fitted]]:
    """Train each run of the batch by itself."""
    for spec, split in batch:
        yield spec, _train_one(spec, split, parents, device, watch)


def _train_one(
    spec: RunSpec, split: Split, parents: Parents, device: Device, watch: Watcher
) -> Fitted:
    network = initial_network(spec, parents).to(device.where)
    apply = partial(_apply, where=device.where)
    history = None
    if spec.recipe.head == "normalise":
        network.head.weight.data.copy_(normalize(network.head.weight.data))
        network.head.bias.data.zero_()
    elif spec.recipe.head == "refit":
        train_rows, test_rows = (
            Rows(apply(network.features, rows.features), rows.truth)
            for rows in (split.train, split.test)
        )
        history = _learn(network.head, spec, train_rows, test_rows, device, watch)
    else:
        train_rows = transform_rows(split.train, spec.recipe.transform, spec.seed)
        history = _learn(network, spec, train_rows, split.test, device, watch)
    weights = {name: part.cpu().contiguous().numpy() for name, part in network.state_dict().items()}
    return Fitted.of(split, partial(apply, network), weights, history)


def initial_network(spec: RunSpec, parents: Parents) -> SmallCNN:
    """A run's starting point, drawn on the CPU so that every remedy and device starts alike."""
    assert spec.dataset.image_shape
    with torch.random.fork_rng(devices=[]):
        purpose = "head" if spec.parent else "weights"
        torch.default_generator.manual_seed(random_state(spec.seed, purpose))
        network = SmallCNN(spec.dataset.image_shape, len(spec.counts), spec.recipe.cosine_scale)
    if spec.parent:
        inherited = {name: torch.tensor(part) for name, part in parents[spec.parent.key].items()}
        fresh = network.head.state_dict(prefix="head.") if spec.recipe.head == "refit" else {}
        network.load_state_dict(inherited | fresh)
    # Rows hold their colours last, and convolutions are quicker that way too.
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    return network


def _learn(
    module: nn.Module, spec: RunSpec, train: Rows, test: Rows, device: Device, watch: Watcher
) -> History:
    """Train a module, and test it along the way."""
    where, recipe, steps, classes = device.where, spec.recipe, spec.own_steps, len(spec.counts)
    inputs = torch.from_numpy(train.features).to(where)
    labels = torch.from_numpy(train.truth).to(where, torch.int64)
    row_numbers = draw_batches(train.truth, recipe.balanced_sampling, steps, spec.seed, CNN_BATCH)
    batches = torch.from_numpy(row_numbers).to(where, torch.int64)  # (steps, B)
    augment = augmenter(pixel_maps_of(spec), [spec.seed], (steps, CNN_BATCH), where)
    loss = StackedLoss([recipe], [np.bincount(train.truth, minlength=classes)], steps, where)
    optimiser = torch.optim.AdamW(
        module.parameters(), spec.learning_rate, weight_decay=WEIGHT_DECAY, fused=True
    )

    checkpoints, recalls, losses = checkpoint_steps(steps), [], []
    for step, rows in enumerate(batches):
        with torch.autocast(where.type, torch.bfloat16, enabled=device.bfloat16):
            logits = module(augment(inputs[rows], step))  # (B, K)
        optimiser.zero_grad()
        loss(logits.float()[None], labels[rows][None], step).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        if step + 1 in checkpoints:
            scores = _apply(module, test.features, where)  # (N, K)
            row_losses = -log_softmax(scores, axis=1)[np.arange(len(scores)), test.truth]
            recalls.append(_by_class(scores.argmax(axis=1) == test.truth, test.truth, classes))
            losses.append(_by_class(row_losses, test.truth, classes))
            watch([spec], step + 1, recalls[-1][None])
        else:
            watch([spec], step + 1, None)
    return History(checkpoints, np.stack(recalls), np.stack(losses))


@torch.no_grad()
def _apply(function: Callable[[Tensor], Tensor], rows: Array, where: torch.device) -> Array:
    """A function's outputs on some rows, in float32."""
    chunks = torch.split(torch.from_numpy(rows), ROWS_AT_ONCE)
    return torch.cat([function(chunk.to(where)).cpu() for chunk in chunks]).numpy()


def _by_class(values: Array, truth: Array, classes: int) -> Array:
    """Each class's mean, which is NaN if it has no rows."""
    totals, rows = np.bincount(truth, values, classes), np.bincount(truth, minlength=classes)
    return ratio(totals, rows).astype(np.float32)
