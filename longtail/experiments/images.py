"""Small pictures of a dataset's test rows, as data URLs."""

import base64
import io
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from PIL import Image, ImageOps

from longtail.experiments.datasets import Dataset
from longtail.experiments.datasets.base import Rows
from longtail.predictions import Array

LARGEST = 32
"""A picture's side in pixels. Hundreds may go to each visitor, so larger images are shrunk."""


class DatasetImages:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset

    @cached_property
    def _rows(self) -> Rows:
        # Test rows are the same whatever is trained on, so the fewest training rows will do.
        return self._dataset.draw(self._dataset.counts(self._dataset.stops[-1]), 0).test

    @cached_property
    def of_classes(self) -> dict[str, str]:
        """For each class, the test image with the most contrast among its first thirty."""
        pictures = {}
        for index, name in enumerate(self._dataset.classes):
            if rows := np.flatnonzero(self._rows.truth == index)[:30].tolist():
                clearest = rows[int(self._rows.features[rows].std(axis=1).argmax())]
                pictures[name] = self.strip([clearest])
        return pictures

    def strip(self, rows: Sequence[int]) -> str:
        """These test rows as squares, side by side."""
        squares = np.hstack([self._square(row) for row in rows])
        buffer = io.BytesIO()
        Image.fromarray(squares).quantize(16 if squares.ndim == 2 else 256).save(buffer, "PNG")
        return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"

    def _square(self, row: int) -> Array:
        pixels = self._rows.features[row].reshape(self._dataset.image_shape or ())
        if pixels.ndim == 3 and pixels.shape[2] != 3:
            pixels = pixels.mean(axis=2)
        image = Image.fromarray((255 * np.clip(pixels, 0, 1)).astype(np.uint8))
        side = min(LARGEST, max(image.size))
        return np.asarray(ImageOps.pad(image, (side, side)))


@lru_cache(maxsize=8)
def images_of(dataset: Dataset) -> DatasetImages | None:
    """None if its rows are not images."""
    shape = dataset.image_shape
    return DatasetImages(dataset) if shape and len(shape) <= 3 else None
