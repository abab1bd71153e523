"""The user's own labelled data: split first, then preprocess on the training rows alone."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from longtail.datasets import encoding, splitting
from longtail.datasets.base import Dataset, Folds, Rows, Split, pick_rows
from longtail.datasets.partitions import Partition, Planner, SplitPlan
from longtail.datasets.photos import read_photos
from longtail.predictions import Array
from longtail.readers.formats.containers import RawFile, read_table
from longtail.readers.formats.table import Table
from longtail.readers.labelled.build import Labelled, build, departures
from longtail.readers.labelled.propose import propose
from longtail.readers.options import DataOptions
from longtail.readers.photos import Listing
from longtail.store.row_cache import Progress


def from_file(path: Path, options: DataOptions) -> Dataset:
    """The dataset in a user's file."""
    file = RawFile.from_path(path)
    digest = hashlib.sha256(file.data).hexdigest()
    return replace(from_table(read_table(file), digest, options), name=str(path))


def from_table(table: Table, digest: str, options: DataOptions) -> Dataset:
    """The dataset in a table. `digest` stands for the table's content."""
    schema = propose(table, options)
    data = build(table, schema, options)
    plan = _plan(table.name, data, options)
    content = f"own/1/{digest}/{schema.names('truth')[0]}"
    if texts := schema.names("text"):
        content += f"/text={list(texts)}"
    # The key names a column of groups already, if they change anything.
    if unusual := departures(table, schema, but=schema.names("group") * ("/group=" in plan.key)):
        content += f"/columns={unusual}"
    return replace(_dataset(table.name, content, options, data, plan), schema=schema)


def from_folder(
    folder: Path, listing: Listing, options: DataOptions, progress: Progress
) -> Dataset:
    """The dataset in a folder of images."""
    data, photos, digest = read_photos(folder, listing, options, progress)
    plan = _plan(folder.name, data, options)
    content = f"photos/1/{digest}"
    if not plan.at_random or "/group=" in plan.key:  # then it matters which folder each is in
        places = (data.structure.groups, data.structure.parts)
        content += hashlib.sha256(
            repr([p is None or p.tolist() for p in places]).encode()
        ).hexdigest()
    return replace(_dataset(folder.name, content, options, data, plan, photos), name=str(folder))


def _plan(name: str, data: Labelled, options: DataOptions) -> SplitPlan:
    frame = pd.DataFrame(data.numbers + 0)  # which turns -0 into 0
    frame = frame.join(pd.DataFrame(data.categories).add_prefix("category "))
    if data.texts is not None:
        frame["text"] = [text.casefold() for text in data.texts]
    alike = splitting.same_rows(frame)
    return Planner(name, data.classes, data.truth, alike, data.structure, options).plan()


def _dataset(
    label: str,
    content: str,
    options: DataOptions,
    data: Labelled,
    plan: SplitPlan,
    photos: Array | None = None,
) -> Dataset:
    counts = tuple(np.bincount(data.truth[plan.trained_on], minlength=len(data.classes)).tolist())
    one_hot_bytes = encoding.one_hot_bytes(data)
    is_sparse = one_hot_bytes > encoding.SPARSE_FROM
    rows = _OwnRows(data, plan, counts, is_sparse, photos)
    folds = None
    if plan.folds:
        folds = Folds(
            plan.folds, data.truth[plan.tested], plan.groups.of(plan.tested), rows.of_fold
        )
    return Dataset(
        name=label,
        label=label,
        content=content + plan.key,
        classes=data.classes,
        full_counts=counts,
        supply=counts,
        draw=rows.draw,
        image_shape=data.image_shape,
        augmentations=("shift",) if data.image_shape else (),
        has_texts=data.texts is not None,
        image_side=None if photos is None else int(np.median([photo.side for photo in photos])),
        options=options,
        folds=folds,
        has_own_test_mix=bool(plan.folds) or not plan.at_random,
        notes=(*data.notes, *plan.notes),
        feature_bytes=np.float32().nbytes * data.numbers.size + one_hot_bytes,
        is_sparse=is_sparse,
    )


@dataclass(frozen=True, eq=False)
class _OwnRows:
    data: Labelled
    plan: SplitPlan
    full_counts: tuple[int, ...]
    is_sparse: bool
    photos: Array | None

    def draw(self, counts: tuple[int, ...], seed: int) -> Split:
        """Under folds, this only shows the test rows."""
        if not self.plan.folds:
            return self.of_fold(0, counts, seed)
        tested = self.plan.tested
        whole = self._rows(encoding.encode(self.data, tested, self.is_sparse)[0], tested)
        return Split(whole, None, whole)

    def of_fold(self, fold: int, counts: tuple[int, ...], seed: int) -> Split:
        """A fold's class is thinned as `counts` thins the whole of it."""
        partition = self.plan.partitions(seed)[fold]
        pool = self.data.truth[partition.train]
        kept_share = np.array(counts) / np.maximum(self.full_counts, 1)
        wanted = np.maximum(1, np.rint(kept_share * np.bincount(pool, minlength=len(counts))))
        train = partition.train[pick_rows(pool, tuple(wanted.astype(int)), seed)]
        return self._split(partition._replace(train=train))

    def _split(self, partition: Partition) -> Split:
        train, validation, test = partition
        features, one_hot = encoding.encode(self.data, train, self.is_sparse)
        return Split(
            replace(self._rows(features, train), groups=None, one_hot=one_hot),
            self._rows(features, validation) if len(validation) else None,
            self._rows(features, test),
        )

    def _rows(self, features: Any, chosen: Array) -> Rows:
        return Rows(
            features[chosen],
            self.data.truth[chosen],
            groups=self.plan.groups.of(chosen),
            texts=None if self.data.texts is None else self.data.texts[chosen],
            photos=None if self.photos is None else self.photos[chosen],
            places=chosen,
        )
