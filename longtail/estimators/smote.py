"""SMOTE from imbalanced-learn, on arrays, frames and one-hot columns.

With categories it is SMOTE-NC (Chawla et al. 2002): a new row blends the numbers, and takes each
category's commonest value among the neighbours.
"""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE, SMOTENC, RandomOverSampler
from scipy import sparse

from longtail.predictions import Array

NEIGHBOURS = 5
NEW_VALUES_AT_ONCE = 10_000_000
"""SMOTENC holds every neighbour of every new row, one-hot, so new rows come in batches."""


def of_table(
    features: Any, truth: Array, state: int, declared: Sequence[object]
) -> tuple[Any, Array]:
    """SMOTE on an array or a frame, with SMOTENC for its categories.

    A column is a category if it is not of numbers, or if `declared` has its name or place.
    """
    if sparse.issparse(features):
        return _grown(
            features if features.dtype.kind == "f" else features.astype(float), truth, state
        )
    if np.ndim(features) != 2:
        raise ValueError("it blends rows, and the last step's features are not a table")
    frame = pd.DataFrame(features).infer_objects()
    categories = [
        place
        for place, (name, dtype) in enumerate(frame.dtypes.items())
        if dtype.kind not in "biuf" or place in declared or name in declared
    ]
    numbers = frame.iloc[:, np.delete(np.arange(frame.shape[1]), categories)]
    if numbers.isna().any(axis=None):
        raise ValueError("it blends rows, and the last step's features have missing values")
    # As floats, or the blends would be rounded back to whole numbers.
    values = numbers.to_numpy(np.float32 if set(numbers.dtypes) == {np.dtype("f")} else float)
    coded = [pd.factorize(frame.iloc[:, place], use_na_sentinel=False) for place in categories]
    table = np.column_stack([values, *(codes.astype(values.dtype) for codes, _ in coded)])
    table, truth = _grown(table, truth, state, len(categories))
    grown = pd.DataFrame(table[:, : values.shape[1]], columns=numbers.columns)
    for place, (_, levels), codes in zip(
        categories, coded, table.T[values.shape[1] :], strict=True
    ):
        grown.insert(place, frame.columns[place], levels.take(codes.astype(int)))
    return grown if isinstance(features, pd.DataFrame) else grown.to_numpy(), truth


def of_one_hot(
    features: Any, truth: Array, one_hot: Sequence[range], state: int
) -> tuple[Any, Array]:
    """SMOTE on one-hot rows. Each category's columns become one code, and then columns again."""
    rows = sparse.csr_matrix(features)
    first, last = one_hot[0].start, one_hot[-1].stop
    codes = [rows[:, block.start : block.stop] @ np.arange(len(block)) for block in one_hot]
    table = sparse.hstack(
        [rows[:, :first], rows[:, last:], np.column_stack(codes)], "csr", np.float32
    )
    has_sparse_text = sparse.issparse(features) and last < rows.shape[1]
    table, truth = _grown(table if has_sparse_text else table.toarray(), truth, state, len(one_hot))

    table = sparse.csr_matrix(table)
    new_codes = table[:, -len(one_hot) :].toarray().astype(int)
    blocks = [
        sparse.eye(len(block), dtype=np.float32, format="csr")[codes]
        for block, codes in zip(one_hot, new_codes.T, strict=True)
    ]
    grown = sparse.hstack([table[:, :first], *blocks, table[:, first : -len(one_hot)]], "csr")
    return grown if sparse.issparse(features) else grown.toarray(), truth


def _grown(features: Any, truth: Array, state: int, categories: int = 0) -> tuple[Any, Array]:
    """Class by class, so that one tiny class does not limit the neighbours of the others.

    The last `categories` columns hold codes.
    """
    counts = np.bincount(truth)
    a_common_row = int(np.argmax(truth == counts.argmax()))
    blocks, labels = [features], [truth]
    for label in np.flatnonzero((counts > 0) & (counts < counts.max())):
        # Neighbours come from the class itself, but a sampler insists on seeing a second one.
        rows = np.append(np.flatnonzero(truth == label), a_common_row)
        wanted = int(counts.max() - counts[label])
        blocks += _new_rows(features[rows], truth[rows], wanted, state + int(label), categories)
        labels.append(np.full(wanted, label, truth.dtype))
    joined = sparse.vstack(blocks, "csr") if sparse.issparse(features) else np.concatenate(blocks)
    return joined, np.concatenate(labels)


def _new_rows(rows: Any, truth: Array, wanted: int, state: int, categories: int) -> Iterator[Any]:
    """Of the class that has all of `rows` but the last."""
    own, width = len(truth) - 1, rows.shape[1]
    neighbours = min(NEIGHBOURS, own - 1)
    padding = int(categories == width)
    if padding:
        # SMOTENC needs a column of numbers, and weighs a differing category by its spread. This
        # one is 0 but in one row, so it parts no others.
        rows = np.column_stack([np.arange(len(truth)) == 0, rows]).astype(rows.dtype)
    batch = wanted
    if categories:
        levels = sparse.csr_matrix(rows[:, -categories:]).max(axis=0).sum() + categories
        batch = max(100, int(NEW_VALUES_AT_ONCE / (width + levels)))
    for start in range(0, wanted, batch):
        options = {
            "sampling_strategy": {truth[0]: own + min(batch, wanted - start)},
            "random_state": (state + start) % 2**32,
        }
        if not neighbours:  # a class of one row has nothing to move towards, and is repeated
            sampler = RandomOverSampler(**options)
        elif categories:
            coded = list(range(rows.shape[1] - categories, rows.shape[1]))
            sampler = SMOTENC(coded, k_neighbors=neighbours, **options)
        else:
            sampler = SMOTE(k_neighbors=neighbours, **options)
        with warnings.catch_warnings(action="ignore"):  # of changing a sparse matrix
            grown = sampler.fit_resample(rows, truth)[0]
        yield grown[len(truth) :, padding:].astype(rows.dtype)
