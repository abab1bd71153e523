"""What a remedy does to the data: new rows, batch draws and augmentations."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
import torch
from torch import Tensor

from longtail.datasets.base import Augmentation, Rows
from longtail.datasets.streams import stream
from longtail.estimators.rebalancing import resampled
from longtail.experiments.learners import BATCH
from longtail.experiments.spec import RunSpec
from longtail.predictions import Array


def transform_rows(rows: Rows, transform: str | None, seed: int) -> Rows:
    """The rows after undersampling or SMOTE."""
    if transform is None:
        return rows
    return Rows(*resampled(rows.features, rows.truth, transform, seed, rows.one_hot))


def draw_batches(labels: Array, balanced: bool, steps: int, seed: int, size: int = BATCH) -> Array:
    """Every batch's row numbers, (steps, size). All remedies of a seed share uniform draws."""
    draws = stream(seed, "batches").random((steps, size))
    if not balanced:
        return (draws * len(labels)).astype(np.int32)
    edges = np.cumsum(1 / np.bincount(labels)[labels])
    return np.asarray(np.searchsorted(edges[:-1], draws * edges[-1], side="right"), dtype=np.int32)


def pixel_maps(shape: tuple[int, ...], augmentations: tuple[Augmentation, ...]) -> Array:
    """Where each pixel comes from, for each combination of augmentations: (variants, pixels)."""
    views = [np.arange(np.prod(shape)).reshape(shape)]
    if "mirror" in augmentations:
        views += [view[:, ::-1] for view in views]
    if "turn" in augmentations:
        views = [np.rot90(view, quarters) for view in views for quarters in range(4)]
    if "shift" in augmentations:
        height, width = shape[:2]
        views = [
            view[np.clip(np.arange(height) + down, 0, height - 1)][
                :, np.clip(np.arange(width) + across, 0, width - 1)
            ]
            for view in views
            for down, across in product((0, -1, 1), repeat=2)
        ]
    return np.stack([view.reshape(-1) for view in views])


def pixel_maps_of(spec: RunSpec) -> Array | None:
    """A run's pixel maps, if it augments."""
    dataset = spec.dataset
    return (
        pixel_maps(dataset.image_shape or (), dataset.augmentations)
        if spec.recipe.augment
        else None
    )


def augmenter(
    maps: Array | None, seeds: Sequence[int], shape: tuple[int, int], where: torch.device
) -> Callable[[Tensor, int], Tensor]:
    """A function that augments a step's rows, which are one batch for each seed.

    `shape` is (steps, rows a batch). Every choice goes to the device now, so a step sends nothing.
    """
    if maps is None:
        return lambda rows, step: rows
    choices = [
        stream(seed, "moves").integers(len(maps), size=shape, dtype=np.int32) for seed in seeds
    ]
    chosen = torch.from_numpy(np.concatenate(choices, axis=1)).to(where)  # (steps, M * B)
    sources = torch.from_numpy(maps).to(where, torch.int64)
    return lambda rows, step: rows.gather(1, sources.index_select(0, chosen[step]))
