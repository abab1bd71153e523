"""Choosing a device that can be trusted.

A faulty kernel may raise nothing and learn nothing, and its run would then stay in the cache. So a
GPU first takes a few training steps, and they are compared with the CPU's.
"""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np
import torch

from longtail.datasets.base import Dataset, Rows, Split
from longtail.datasets.streams import stream
from longtail.errors import InputError
from longtail.experiments.learners import BATCH, CNN, HIDDEN
from longtail.experiments.remedies import REMEDIES
from longtail.experiments.spec import RunSpec
from longtail.predictions import Array
from longtail.scheduling.workers import Ready
from longtail.training import cnn
from longtail.training.data import pixel_maps
from longtail.training.device import Device, device_names, find_device, first_line, unused_gpu
from longtail.training.loop import Member, train_stack
from longtail.training.network import apply_network, initial_layers

STEPS, LEARNING_RATE = 5, 1e-3
COUNTS, IMAGE_SHAPE = (BATCH, 100, 40, 16), (8, 8)
PHOTO_SHAPE = (36, 40, 3)
STACKS = (("plain",), ("reweight", "logit-loss", "focal"), ("ldam-drw",), ("augment",))
"""Between them, these use every operation of the training loop."""
TOLERANCE = 0.3
"""The greatest relative error. Rounding to bfloat16 gives about 0.07, and no learning gives 1."""


@cache
def choose_device(wanted: str = "auto", position: int = 0) -> tuple[Device, Ready]:
    """The device at `position` among those that a name stands for, and what to report of it.

    A faulty GPU gives way to the CPU, unless it is the very one that was named.
    """
    names = device_names(wanted)
    name = names[position] if position < len(names) else "cpu"  # a GPU can vanish during sleep
    warning = unused_gpu() if (wanted, name) == ("auto", "cpu") else None
    try:
        device = find_device(name)
        fault = None if name == "cpu" else _disagreement(device)
    except InputError:
        raise
    except Exception as error:  # backends raise many kinds, such as for a missing kernel
        fault = first_line(error)
    if fault:
        problem = f"Device {name} failed a short training check under torch {torch.__version__}"
        if wanted != "auto" and len(names) == 1:
            raise InputError(f"{problem} ({fault}). Use --device cpu, or another build of torch.")
        instead = "the CPU is used instead" if len(names) == 1 else "it is left out"
        device, warning = find_device("cpu"), f"{problem} ({fault}), so {instead}."
    return device, Ready(str(device), device.where.type, warning)


def _disagreement(device: Device) -> str | None:
    cpu = Device(torch.device("cpu"))
    for trial in (_mlp_trial, _cnn_trial):
        expected = dict(trial(cpu))
        for what, found in trial(device):
            error = np.linalg.norm(found - expected[what])
            if not error <= TOLERANCE * np.linalg.norm(expected[what]):  # also true of NaN
                return f"{what} differs from the CPU's"
    return None


def _rows(shape: tuple[int, ...], random: np.random.Generator) -> Rows:
    """Noise around a centre for each class."""
    truth = np.repeat(np.arange(len(COUNTS)), COUNTS)
    centres = random.normal(size=(len(COUNTS), math.prod(shape)))
    return Rows(random.normal(centres[truth]).astype(np.float32), truth)


def _mlp_trial(device: Device) -> Iterator[tuple[str, Array]]:
    """What a few steps did to each layer, and the outputs after them, each with a name."""
    random = stream(0, "device check")
    rows = _rows(IMAGE_SHAPE, random)
    start = initial_layers((math.prod(IMAGE_SHAPE), *HIDDEN, len(COUNTS)), random)
    for remedies in STACKS:
        recipes = [REMEDIES[name].recipe for name in remedies]
        augmentations = pixel_maps(IMAGE_SHAPE, ("shift",)) if recipes[0].augment else None
        members = [Member(start, recipe, 0, rows, rows, augmentations) for recipe in recipes]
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


def _cnn_trial(device: Device) -> Iterator[tuple[str, Array]]:
    """The same for the CNN, with augmentation, on images that it has to shrink."""
    rows = _rows(PHOTO_SHAPE, stream(0, "device check"))
    some = Rows(rows.features[::8], rows.truth[::8])
    split = Split(rows, None, some)
    classes = tuple(map(str, range(len(COUNTS))))
    photos = Dataset(
        "",
        "",
        "",
        classes,
        COUNTS,
        COUNTS,
        lambda *_: split,
        image_shape=PHOTO_SHAPE,
        augmentations=("shift",),
    )
    spec = RunSpec(photos, COUNTS, "augment", 0, STEPS, CNN)
    start = cnn.initial_network(spec, {}).state_dict()
    ((_, fitted),) = cnn.train([(spec, split)], {}, device, lambda *_: None)
    for name, weights in fitted.weights.items():
        if name.endswith("weight"):
            yield f"what the CNN's {name} learns", weights - start[name].numpy()
    yield "the output of the CNN", fitted.scores["test.logits"]
