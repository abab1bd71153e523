"""Embedding each image or text once, for all the seeds, ratios, folds and remedies that use it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import joblib
import numpy as np
import torch
from PIL import Image

from longtail.datasets.base import Dataset, Photo, Rows
from longtail.datasets.images import as_picture
from longtail.errors import InputError
from longtail.experiments.backbones import Inputs
from longtail.experiments.spec import RunSpec
from longtail.predictions import Array
from longtail.readers.photos import read_photo
from longtail.store.location import EMBEDDINGS
from longtail.store.row_cache import Progress, RowCache, row_id
from longtail.store.runs import Store
from longtail.training.backbone import FrozenModel
from longtail.training.device import Device

BATCH = 16


class Embedder:
    """Turns rows into a backbone's features, through the cache. It is the `embed` of `fit`.

    It works in float32 on every device, since rows that were embedded on different days must not
    differ in their rounding.
    """

    def __init__(
        self,
        store: Store,
        device: Device,
        progress: Progress = lambda *_: None,
        waiting: Callable[[], object] = lambda: None,
    ) -> None:
        self.store = store
        self.device = device
        self.progress = progress
        self.waiting = waiting

    def __call__(self, spec: RunSpec, sets: Sequence[Rows]) -> Array:
        backbone, dataset = spec.backbone, spec.dataset
        assert backbone
        items = _items(dataset, sets)
        own_side = dataset.image_side or max((dataset.image_shape or (0,))[:2])
        ids = [row_id(f"{own_side} ".encode() + _content(item)) for item in items]
        key = backbone.digest[:24]
        cache = RowCache(*(folder / EMBEDDINGS / key for folder in self.store.folders))
        inputs: Inputs = "text" if dataset.has_texts else "images"
        model = None

        def make(places: list[int], done: int, total: int) -> Array:
            nonlocal model
            self.progress(done, total)
            chosen = [items[place] for place in places]
            if model is None:
                model = FrozenModel(backbone, inputs, self.device.where)
                _check_repeatable(backbone.label, model, chosen[:1], own_side)
            return _embed(model, chosen, own_side, lambda more: self.progress(done + more, total))

        with self.store.locked([f"{EMBEDDINGS}-{key}"], self.waiting), _every_core():
            return cache.rows(ids, make)


def _items(dataset: Dataset, sets: Sequence[Rows]) -> list[Any]:
    """Each row as a text, a `Photo` or a small picture."""
    if sets[0].texts is not None:
        return [text for rows in sets for text in rows.texts]  # type: ignore[union-attr]
    if sets[0].photos is not None:
        return [photo for rows in sets for photo in rows.photos]  # type: ignore[union-attr]
    shape = dataset.image_shape or ()
    centred_on_zero = sets[-1].features.min() < -0.5
    return [
        as_picture(((row + 1) / 2 if centred_on_zero else row).reshape(shape))
        for rows in sets
        for row in rows.features
    ]


def _content(item: str | Photo | Image.Image) -> bytes:
    if isinstance(item, str):
        return item.encode(errors="replace")
    if isinstance(item, Photo):
        return item.digest
    return f"{item.mode} {item.size}".encode() + item.tobytes()


def _embed(
    model: FrozenModel, items: list[Any], own_side: int, progress: Callable[[int], object]
) -> Array:
    are_texts = isinstance(items[0], str)
    # Texts of like length need less padding.
    order = np.argsort([len(item) if are_texts else 0 for item in items], kind="stable")
    blocks = []
    for start in range(0, len(order), BATCH):
        batch = [items[place] for place in order[start : start + BATCH]]
        if are_texts:
            blocks.append(model.of_texts(batch))
        else:
            side = model.side_for(own_side)
            blocks.append(model.of_images([_square(item, side) for item in batch]))
        progress(start + len(batch))
    return np.asarray(np.concatenate(blocks)[np.argsort(order)])


def _check_repeatable(name: str, model: FrozenModel, items: list[Any], own_side: int) -> None:
    """Noise would be cached for good."""
    once, again = (_embed(model, items, own_side, lambda _: None) for _ in range(2))
    if not np.allclose(once, again, rtol=1e-3, atol=1e-4):
        raise InputError(f"{name} cannot be used as a backbone: its features differ at each pass.")


def _square(item: Photo | Image.Image, side: int) -> Image.Image:
    if isinstance(item, Photo):
        return read_photo(item.path, side)[0]
    return item.convert("RGB").resize((side, side), Image.Resampling.BICUBIC)


@contextmanager
def _every_core() -> Iterator[None]:
    """The other training processes are waiting for these same rows, so their cores are free."""
    threads = torch.get_num_threads()
    torch.set_num_threads(joblib.cpu_count())
    try:
        yield
    finally:
        torch.set_num_threads(threads)
