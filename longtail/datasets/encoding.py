"""A table's cells as features, by steps that have seen only the training rows."""

from typing import Any

import numpy as np

from longtail.predictions import Array
from longtail.readers.labelled.build import Labelled
from longtail.readers.labelled.free_text import MAX_CATEGORIES

SPARSE_FROM = 1 << 27
"""Bytes of one-hot columns, from which they stay sparse."""


def one_hot_bytes(data: Labelled) -> int:
    """The size of a table's one-hot columns, were they dense."""
    width = sum(min(len(np.unique(codes)), MAX_CATEGORIES) for codes in data.categories.T)
    return np.float32().nbytes * len(data.truth) * width


def encode(data: Labelled, train: Array, is_sparse: bool) -> tuple[Any, tuple[range, ...]]:
    """Every row's features, and which of those columns are the one-hot form of each category."""
    if data.image_shape:
        brightest = np.float32(np.abs(data.numbers[train]).max() or 1.0)
        return np.asarray(data.numbers / brightest, dtype=np.float32), ()

    from scipy import sparse
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    numbers = np.empty((len(data.truth), 0), np.float32)
    if data.numbers.shape[1]:
        impute = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
        scale = make_pipeline(impute, StandardScaler()).fit(data.numbers[train])
        numbers = scale.transform(data.numbers).astype(np.float32)
    if not data.categories.shape[1]:
        return numbers, ()

    one_hot = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MAX_CATEGORIES, dtype=np.float32
    )
    blocks = [
        one_hot.fit(codes[train, None]).transform(codes[:, None]) for codes in data.categories.T
    ]
    edges = np.cumsum([numbers.shape[1], *(block.shape[1] for block in blocks)]).tolist()
    features = sparse.hstack([sparse.csr_matrix(numbers), *blocks], "csr")
    return features if is_sparse else features.toarray(), tuple(map(range, edges, edges[1:]))
