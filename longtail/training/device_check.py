"""Choosing a device that can be trusted.

A faulty kernel may raise nothing and learn nothing, and its run would then stay in the cache. So a
GPU first takes a few training steps, and they are compared with the CPU's.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch

from longtail.datasets.base import Rows
from longtail.datasets.streams import stream
from longtail.errors import InputError
from longtail.experiments.learners import BATCH, HIDDEN
from longtail.experiments.remedies import REMEDIES
from longtail.predictions import Array
from longtail.scheduling.workers import Ready
from longtail.training.data import pixel_maps
from longtail.training.device import Device, device_names, find_device, unused_gpu
from longtail.training.loop import Member, train_stack
from longtail.training.network import apply_network, initial_layers

STEPS, LEARNING_RATE = 5, 1e-3
COUNTS, IMAGE_SHAPE = (BATCH, 100, 40, 16), (8, 8)
STACKS = (("plain",), ("reweight", "logit-loss", "focal"), ("ldam-drw",), ("augment",))
"""Between them, these use every operation of the training loop."""
TOLERANCE = 0.3
"""The greatest relative error. Rounding to bfloat16 gives about 0.07, and no learning gives 1."""


@dataclass(frozen=True)
class Choice:
    device: Device
    gpus: int
    """How many GPUs the name stands for, or 0 if training is on the CPU."""
    warning: str | None = None

    def as_ready(self) -> Ready:
        return Ready(str(self.device), self.device.where.type == "cuda", self.gpus, self.warning)


@cache
def choose_device(wanted: str = "auto", position: int = 0) -> Choice:
    """Of several GPUs, the one at `position`. Only `auto` falls back on the CPU."""
    names = device_names(wanted)
    name = names[position]
    if name == "cpu":
        return Choice(find_device("cpu"), 0, unused_gpu() if wanted == "auto" else None)
    try:
        device = find_device(name)
        fault = _disagreement(device)
    except InputError:
        raise
    except Exception as error:  # backends raise many kinds, such as for a missing kernel
        first_line = str(error).strip().partition("\n")[0]
        fault = f"{type(error).__name__}: {first_line.rstrip('.')}"
    if fault is None:
        return Choice(device, len(names))
    problem = f"Device {name} failed a short training check under torch {torch.__version__}"
    if wanted != "auto":
        raise InputError(f"{problem} ({fault}). Use --device cpu, or another build of torch.")
    return Choice(find_device("cpu"), 0, f"{problem} ({fault}), so the CPU is used instead.")


def _disagreement(device: Device) -> str | None:
    expected = dict(_trial(Device(torch.device("cpu"))))
    for what, found in _trial(device):
        error = np.linalg.norm(found - expected[what])
        if not error <= TOLERANCE * np.linalg.norm(expected[what]):  # also true of NaN
            return f"{what} differs from the CPU's"
    return None


def _trial(device: Device) -> Iterator[tuple[str, Array]]:
    """What a few steps did to each layer, and the outputs after them, each with a name."""
    truth = np.repeat(np.arange(len(COUNTS)), COUNTS)
    random, width = stream(0, "device check"), int(np.prod(IMAGE_SHAPE))
    centres = random.normal(size=(len(COUNTS), width))
    rows = Rows(random.normal(centres[truth]).astype(np.float32), truth)
    start = initial_layers((width, *HIDDEN, len(COUNTS)), random)
    for remedies in STACKS:
        recipes = [REMEDIES[name].recipe for name in remedies]
        moves = pixel_maps(IMAGE_SHAPE, ("shift",)) if recipes[0].augment else None
        members = [Member(start, recipe, 0, rows, rows, moves) for recipe in recipes]
        stack, tested = train_stack(members, STEPS, LEARNING_RATE, device)
        for name, layers in zip(remedies, stack.unstack(), strict=True):
            for depth, (before, after) in enumerate(zip(start, layers, strict=True), 1):
                yield f"what layer {depth} of {name} learns", after[0] - before[0]
            biases = [after[1] - before[1] for before, after in zip(start, layers, strict=True)]
            yield f"what the biases of {name} learn", np.concatenate(biases)
            outputs = apply_network(layers, rows.features, device.where, stack.cosine_scale)
            yield f"the output of {name}", outputs
        recall, loss = tested.cpu().numpy().swapaxes(0, 1)
        yield f"the accuracy of {remedies[0]}", recall
        yield f"the test loss of {remedies[0]}", loss
