"""The user's own labelled data: split first, then preprocess on the training rows alone."""

import hashlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from longtail.errors import InputError
from longtail.experiments import splitting
from longtail.experiments.datasets.base import DataOptions, Dataset, Folds, Rows, Split, pick_rows
from longtail.experiments.datasets.photos import read_photos
from longtail.experiments.row_cache import Progress
from longtail.experiments.splitting import TEST, TRAIN, VALIDATION, Units
from longtail.notes import Note
from longtail.predictions import Array
from longtail.readers.columns.free_text import MAX_CATEGORIES
from longtail.readers.formats.containers import RawFile
from longtail.readers.labelled import Labelled, read_labelled
from longtail.readers.photos import Listing
from longtail.text import count, quoted

FEWEST_TEST_GROUPS = 3


def from_file(path: Path, options: DataOptions) -> Dataset:
    file = RawFile.from_path(path)
    data = read_labelled(file, options.truth, options.group, options.text)
    content = f"own/1/{hashlib.sha256(file.data).hexdigest()}/{data.label_name}"
    if data.text_names:
        content += f"/text={list(data.text_names)}"
    if data.group_name:
        content += f"/group={data.group_name!r}"
    return _dataset(path, content, options, data)


def from_folder(
    folder: Path, listing: Listing, options: DataOptions, progress: Progress
) -> Dataset:
    data, photos, digest = read_photos(folder, listing, progress)
    return _dataset(folder, f"photos/1/{digest}", options, data, photos)


def _dataset(
    path: Path, content: str, options: DataOptions, data: Labelled, photos: Array | None = None
) -> Dataset:
    units = splitting.find_units(data.truth, _alike(data), data.groups)
    rows = _OwnRows(data, units, photos)
    notes = [*data.notes, *units.notes]
    if units.huge_blocks_parted:
        content += "/huge blocks parted"
    if options.folds is None:
        side = splitting.assign_sides(data.truth, units.of_row)
        notes += _check_sides(path, data, side)
        trained_on = data.truth[side == TRAIN]
        draw, folds = partial(rows.of_sides, side), None
    else:
        notes += splitting.check_folds(data.classes, data.truth, units.of_row, options.folds)
        content += f"/folds={options.folds}"
        trained_on = data.truth
        folds = Folds(options.folds, data.truth, units.of(), partial(rows.of_fold, options.folds))
        draw = partial(rows.of_sides, None)
    counts = tuple(np.bincount(trained_on, minlength=len(data.classes)).tolist())
    return Dataset(
        name=str(path),
        label=path.name,
        content=content,
        classes=data.classes,
        full_counts=counts,
        supply=counts,
        draw=draw,
        image_shape=data.image_shape,
        moves=("shift",) if data.image_shape else (),
        has_categories=data.categories.shape[1] > 0,
        has_texts=data.texts is not None,
        image_side=None if photos is None else int(np.median([photo.side for photo in photos])),
        options=options,
        folds=folds,
        notes=tuple(notes),
        feature_bytes=_feature_bytes(data),
    )


def _check_sides(path: Path, data: Labelled, side: Array) -> list[Note]:
    if data.groups is not None and len(np.unique(data.groups[side == TEST])) < FEWEST_TEST_GROUPS:
        raise InputError(
            f"{path}: {count(int(data.groups.max()) + 1, 'group')} are too few to hold some out "
            "for testing. Test each in turn with `--folds`."
        )
    tested = np.bincount(data.truth[side == TEST], minlength=len(data.classes))
    if np.count_nonzero(tested) < 2:
        units = "distinct rows" if data.groups is None else "groups"
        raise InputError(
            f"{path}: at least two classes need three or more {units}, so that some can be held "
            "out for testing."
        )
    notes = splitting.tilt_notes(data.classes, data.truth, side)
    if not tested.all():
        tiny = quoted(np.array(data.classes)[tested == 0])
        notes.append(Note("too_small_to_score", f"Trained on but too small to score: {tiny}."))
    return notes


def _feature_bytes(data: Labelled) -> int:
    one_hot_width = sum(min(len(np.unique(codes)), MAX_CATEGORIES) for codes in data.categories.T)
    return np.float32().nbytes * (data.numbers.size + len(data.truth) * one_hot_width)


def _alike(data: Labelled) -> Array:
    """One number for each distinct row of features, whatever its label or id."""
    frame = pd.DataFrame(data.numbers + 0)  # which turns -0 into 0
    frame = frame.join(pd.DataFrame(data.categories).add_prefix("category "))
    if data.texts is not None:
        frame["text"] = [text.casefold() for text in data.texts]
    return splitting.same_rows(frame)


@dataclass(frozen=True, eq=False)
class _OwnRows:
    data: Labelled
    units: Units
    photos: Array | None

    def of_sides(self, side: Array | None, counts: tuple[int, ...], seed: int) -> Split:
        """With no sides, as under folds, every row is a test row."""
        if side is None:
            every_row = np.arange(len(self.data.truth))
            whole = self._rows(_preprocess(self.data, every_row), every_row)
            return Split(whole, None, whole)
        pool = np.flatnonzero(side == TRAIN)
        train = pool[pick_rows(self.data.truth[pool], counts, seed)]
        return self._split(train, np.flatnonzero(side == VALIDATION), np.flatnonzero(side == TEST))

    def of_fold(self, folds: int, fold: int, counts: tuple[int, ...], seed: int) -> Split:
        """Each seed deals its own folds. A class is thinned as `counts` thins the whole of it."""
        truth = self.data.truth
        in_fold = splitting.deal_folds(truth, self.units.of_row, folds, seed) == fold
        pool = np.flatnonzero(~in_fold)
        kept_share = np.array(counts) / np.bincount(truth)
        wanted = np.maximum(1, np.rint(kept_share * np.bincount(truth[pool], None, len(counts))))
        train = pool[pick_rows(truth[pool], tuple(wanted.astype(int)), seed)]
        return self._split(train, None, np.flatnonzero(in_fold))

    def _split(self, train: Array, validation: Array | None, test: Array) -> Split:
        features = _preprocess(self.data, train)
        return Split(
            self._rows(features, train, held_out=False),
            None if validation is None else self._rows(features, validation),
            self._rows(features, test),
        )

    def _rows(self, features: Array, chosen: Array, held_out: bool = True) -> Rows:
        return Rows(
            features[chosen],
            self.data.truth[chosen],
            groups=self.units.of(chosen) if held_out else None,
            texts=None if self.data.texts is None else self.data.texts[chosen],
            photos=None if self.photos is None else self.photos[chosen],
            places=chosen,
        )


def _preprocess(data: Labelled, train: Array) -> Array:
    """Every row's features, by steps that have seen only the rows in `train`."""
    if data.image_shape:
        brightest = np.float32(np.abs(data.numbers[train]).max() or 1.0)
        return np.asarray(data.numbers / brightest, dtype=np.float32)

    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    scale = make_pipeline(
        SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True),
        StandardScaler(),
    )
    encode = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MAX_CATEGORIES, sparse_output=False
    )
    blocks = [
        step.fit(block[train]).transform(block)
        for step, block in ((scale, data.numbers), (encode, data.categories))
        if block.shape[1]
    ]
    return np.hstack([np.empty((len(data.truth), 0)), *blocks]).astype(np.float32)
