"""A dataset's test rows, for pages to show: small pictures as data URLs, or texts."""

import base64
import io
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from PIL import Image, ImageOps

from longtail.datasets import BUILT_IN, Dataset
from longtail.datasets.base import Rows
from longtail.predictions import Array

LARGEST = 32
"""A picture's side in pixels. Hundreds may go to each visitor, so larger images are shrunk."""


class DatasetImages:
    """Small pictures of a dataset's test rows, made when they are first shown."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset

    @cached_property
    def _rows(self) -> Rows:
        return self._dataset.tested_rows()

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
        return strip_of(self._rows.features[list(rows)], self._dataset)


def strip_of(features: Array, dataset: Dataset) -> str:
    """Any rows of a dataset of images as squares, side by side, in one data URL."""
    squares = np.hstack([_square(row.reshape(dataset.image_shape or ())) for row in features])
    buffer = io.BytesIO()
    Image.fromarray(squares).quantize(16 if squares.ndim == 2 else 256).save(buffer, "PNG")
    return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def _square(pixels: Array) -> Array:
    image = as_picture(pixels)
    side = min(LARGEST, max(image.size))
    return np.asarray(ImageOps.pad(image, (side, side)))


def as_picture(pixels: Array) -> Image.Image:
    """An image from values of 0 to 1, in grey or with their channels last."""
    if pixels.ndim == 3 and pixels.shape[2] != 3:
        pixels = pixels.mean(axis=2)
    return Image.fromarray((255 * np.clip(pixels, 0, 1)).astype(np.uint8))


def may_show(dataset: Dataset, show_rows: bool) -> bool:
    """Whether rows may be shown. Built-in data is public, and a user's own needs their consent."""
    return show_rows or dataset.name in BUILT_IN


def images_to_show(dataset: Dataset, show_rows: bool) -> DatasetImages | None:
    """A dataset's pictures, unless it has none or they may not be shown."""
    return images_of(dataset) if may_show(dataset, show_rows) else None


def images_of(dataset: Dataset) -> DatasetImages | None:
    """A dataset's pictures, or None if its rows are not images."""
    return dataset.memo("images", lambda: DatasetImages(dataset)) if dataset.has_pictures else None


def texts_of(dataset: Dataset) -> Array | None:
    """Each test row's free text, if it has any."""
    return dataset.memo("texts", lambda: dataset.tested_rows().texts) if dataset.has_texts else None
