"""The user's own labelled data: split first, then preprocess on the training rows alone."""

import hashlib
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from longtail.errors import InputError
from longtail.experiments.datasets.base import Dataset, Rows, Split, pick_rows
from longtail.experiments.streams import stream
from longtail.notes import Note
from longtail.predictions import Array
from longtail.readers.formats.containers import RawFile
from longtail.readers.labelled import Labelled, read_labelled
from longtail.text import count, quoted

TRAIN, VALIDATION, TEST = range(3)
VALIDATION_SHARE, TEST_SHARE = 0.15, 0.25
MAX_CATEGORIES = 50


def own_dataset(path: Path, label_column: str | None) -> Dataset:
    file = RawFile.from_path(path)
    data = read_labelled(file, label_column)
    duplicates = _duplicate_groups(data)
    side = _assign_sides(data.truth, duplicates)
    width = len(data.classes)
    counts = tuple(np.bincount(data.truth[side == TRAIN], minlength=width).tolist())
    tested = np.bincount(data.truth[side == TEST], minlength=width)
    if np.count_nonzero(tested) < 2:
        raise InputError(
            f"{file.name}: at least two classes need three or more distinct rows, "
            f"so that some can be held out for testing."
        )

    notes = list(data.notes)
    if repeats := len(duplicates) - int(duplicates.max()) - 1:
        message = f"Repeats of another row ({count(repeats, 'row')}) stay on its side of the split."
        notes.append(Note("duplicate_rows", message))
    if not tested.all():
        tiny = quoted(np.array(data.classes)[tested == 0])
        notes.append(Note("too_small_to_score", f"Trained on but too small to score: {tiny}."))
    digest = hashlib.sha256(file.data).hexdigest()
    return Dataset(
        name=str(path),
        label=path.name,
        content=f"own/1/{digest}/{data.label_name}",
        classes=data.classes,
        full_counts=counts,
        supply=counts,
        draw=partial(_draw, data, side, duplicates),
        image_shape=data.image_shape,
        moves=("shift",) if data.image_shape else (),
        has_text_features=data.categories.shape[1] > 0,
        label_column=label_column,
        notes=tuple(notes),
        feature_bytes=_feature_bytes(data),
    )


def _feature_bytes(data: Labelled) -> int:
    one_hot_width = sum(min(len(np.unique(codes)), MAX_CATEGORIES) for codes in data.categories.T)
    return np.float32().nbytes * (data.numbers.size + len(data.truth) * one_hot_width)


def _duplicate_groups(data: Labelled) -> Array:
    """One number for each distinct row of features, whatever its label or id."""
    frame = pd.DataFrame(np.column_stack([data.numbers + 0.0, data.categories]))
    return np.asarray(pd.factorize(pd.util.hash_pandas_object(frame, index=False))[0])


def _assign_sides(labels: Array, duplicates: Array) -> Array:
    """Split each class's distinct rows. Rows that disagree on a label go with the rarest."""
    rarest_first = np.argsort(np.bincount(labels)[labels], kind="stable")
    group_label = labels[rarest_first[np.unique(duplicates[rarest_first], return_index=True)[1]]]
    side = np.full(len(group_label), TRAIN)
    for label in np.unique(group_label):
        groups = stream(0, f"split {label}").permutation(np.flatnonzero(group_label == label))
        if len(groups) >= 3:
            tested = max(1, round(TEST_SHARE * len(groups)))
            side[groups[:tested]] = TEST
            side[groups[tested:][: max(1, round(VALIDATION_SHARE * len(groups)))]] = VALIDATION
    return side[duplicates]


def _draw(
    data: Labelled, side: Array, duplicates: Array, counts: tuple[int, ...], seed: int
) -> Split:
    pool = np.flatnonzero(side == TRAIN)
    train = pool[pick_rows(data.truth[pool], counts, seed)]
    features = _preprocess(data, train)

    def held_out(which: int) -> Rows:
        groups = pd.factorize(duplicates[side == which])[0]
        repeated = groups.max() + 1 < len(groups)
        return Rows(
            features[side == which], data.truth[side == which], groups if repeated else None
        )

    return Split(Rows(features[train], data.truth[train]), held_out(VALIDATION), held_out(TEST))


def _preprocess(data: Labelled, train: Array) -> Array:
    """Every row's features, by steps that have seen only the rows in `train`."""
    if data.image_shape:
        brightest = np.abs(data.numbers[train]).max() or 1.0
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
    return np.hstack(blocks).astype(np.float32)
