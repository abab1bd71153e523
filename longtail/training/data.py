"""What a remedy does to the data: new rows, batch draws and image moves."""

from itertools import product

import numpy as np

from longtail.datasets.base import Move, Rows
from longtail.datasets.streams import stream
from longtail.estimators.rebalancing import resampled
from longtail.experiments.learners import BATCH
from longtail.predictions import Array


def transform_rows(rows: Rows, transform: str | None, seed: int) -> Rows:
    if transform is None:
        return rows
    return Rows(*resampled(rows.features, rows.truth, transform, seed, rows.one_hot))


def draw_batches(labels: Array, balanced: bool, steps: int, seed: int, size: int = BATCH) -> Array:
    """(steps, size) row numbers. All remedies of a seed use the same uniform draws."""
    draws = stream(seed, "batches").random((steps, size))
    if not balanced:
        return (draws * len(labels)).astype(np.int32)
    edges = np.cumsum(1 / np.bincount(labels)[labels])
    return np.asarray(np.searchsorted(edges[:-1], draws * edges[-1], side="right"), dtype=np.int32)


def pixel_maps(shape: tuple[int, ...], moves: tuple[Move, ...]) -> Array:
    """(variants, pixels): for each combination of moves, where each pixel comes from."""
    views = [np.arange(np.prod(shape)).reshape(shape)]
    if "mirror" in moves:
        views += [view[:, ::-1] for view in views]
    if "turn" in moves:
        views = [np.rot90(view, quarters) for view in views for quarters in range(4)]
    if "shift" in moves:
        height, width = shape[:2]
        views = [
            view[np.clip(np.arange(height) + down, 0, height - 1)][
                :, np.clip(np.arange(width) + across, 0, width - 1)
            ]
            for view in views
            for down, across in product((0, -1, 1), repeat=2)
        ]
    return np.stack([view.reshape(-1) for view in views])
