"""Twelve kinds of generated shape in 16x16 grey images."""

from functools import cache, partial

import numpy as np

from longtail.datasets.base import Dataset, Rows, Split
from longtail.datasets.streams import stream
from longtail.predictions import Array

SIDE = 16
HELD_OUT_PER_CLASS = 250
POLYGONS = ("triangle", "square", "pentagon", "hexagon")
CLASSES = (
    *POLYGONS,
    *(f"hollow {name}" for name in POLYGONS),
    *(f"{points}-star" for points in range(3, 7)),
)


def shapes(upright: bool) -> Dataset:
    """The generated shapes, at any angle or nearly upright."""
    name = "shapes-upright" if upright else "shapes"
    return Dataset(
        name=name,
        label="Upright shapes" if upright else "Shapes",
        content=f"{name}/1",
        classes=CLASSES,
        full_counts=(1000,) * len(CLASSES),
        supply=(100_000,) * len(CLASSES),
        draw=partial(_draw, 0.1 if upright else np.pi),
        preferred_ratio=100,
        image_shape=(SIDE, SIDE),
        augmentations=("shift", "mirror") if upright else ("shift", "mirror", "turn"),
    )


def _draw(max_turn: float, counts: tuple[int, ...], seed: int) -> Split:
    train = _generate(max_turn, counts, seed, "training")
    return Split(train, _held_out(max_turn, "validation"), _held_out(max_turn, "test"))


@cache
def _held_out(max_turn: float, purpose: str) -> Rows:
    return _generate(max_turn, (HELD_OUT_PER_CLASS,) * len(CLASSES), 0, purpose)


def _generate(max_turn: float, counts: tuple[int, ...], seed: int, purpose: str) -> Rows:
    images = [_render(index, n, max_turn, seed, purpose) for index, n in enumerate(counts)]
    return Rows(np.concatenate(images), np.repeat(np.arange(len(counts)), counts))


def _render(index: int, n: int, max_turn: float, seed: int, purpose: str) -> Array:
    # Both streams are consumed image by image, so the first images do not depend on n.
    low, high = (4, -1.5, -1.5, -max_turn, 0.7), (6.5, 1.5, 1.5, max_turn, 1)
    poses = stream(seed, f"{purpose} poses {index}").uniform(low, high, (n, 5))
    noise = stream(seed, f"{purpose} noise {index}").normal(0, 0.06, (n, SIDE * SIDE))
    radius, across, down, turn, brightness = poses.T[:, :, None]

    y, x = np.indices((SIDE, SIDE)).reshape(2, -1) - (SIDE - 1) / 2
    distance = np.hypot(x - across, y - down)
    angle = np.arctan2(x - across, down - y) - turn  # zero points up, at a corner

    family, corners = index // 4, index % 4 + 3
    if family == 2:
        outside = distance - radius * (0.72 + 0.28 * np.cos(corners * angle))
    else:
        half = np.pi / corners
        outside = distance * np.cos(angle % (2 * half) - half) - radius * np.cos(half)
        if family == 1:
            outside = np.abs(outside) - 0.9
    return np.asarray(np.clip(0.5 - outside, 0, 1) * brightness + noise, dtype=np.float32)
