"""What a remedy does to the data: new rows, batch draws and image moves."""

from itertools import product

import numpy as np

from longtail.experiments.datasets.base import Move, Rows
from longtail.experiments.spec import BATCH
from longtail.experiments.streams import stream
from longtail.predictions import Array


def transform_rows(rows: Rows, transform: str | None, seed: int) -> Rows:
    if transform is None:
        return rows
    from imblearn.over_sampling import SMOTE, RandomOverSampler
    from imblearn.under_sampling import RandomUnderSampler

    state = int(stream(seed, transform).integers(2**31))
    if transform == "undersample":
        return Rows(*RandomUnderSampler(random_state=state).fit_resample(rows.features, rows.truth))

    counts = np.bincount(rows.truth)
    features, labels = [rows.features], [rows.truth]
    for label in np.flatnonzero((counts > 0) & (counts < counts.max())):
        # Class by class, so that one tiny class does not limit the neighbours of the others.
        # A class of one row has no neighbour to move towards, and is repeated.
        options = {"sampling_strategy": {label: counts.max()}, "random_state": state + label}
        neighbours = min(5, int(counts[label]) - 1)
        sampler = (
            SMOTE(k_neighbors=neighbours, **options) if neighbours else RandomOverSampler(**options)
        )
        more_features, more_labels = sampler.fit_resample(rows.features, rows.truth)
        features.append(more_features[len(rows.truth) :])
        labels.append(more_labels[len(rows.truth) :])
    return Rows(np.concatenate(features), np.concatenate(labels))


def draw_batches(labels: Array, balanced: bool, steps: int, seed: int) -> Array:
    """(steps, BATCH) row numbers. All remedies of a seed use the same uniform draws."""
    draws = stream(seed, "batches").random((steps, BATCH))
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
