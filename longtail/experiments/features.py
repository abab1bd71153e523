"""A run's rows as its learner takes them. Whatever is fitted here sees only the training rows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from longtail.datasets.base import Rows, Split
from longtail.errors import InputError, TrainingError
from longtail.experiments.spec import RunSpec
from longtail.predictions import Array
from longtail.text import UNSPACED

Embed = Callable[[RunSpec, Sequence[Rows]], Array]
"""The backbone's features of several sets of rows, end to end."""
MOST_TERMS = 20_000
TOKEN = rf"[{UNSPACED}]|[^\W{UNSPACED}]+|[^\w\s]"
"""A word, a sign such as an emoji, or one letter of a script that has no spaces."""


def features_for(spec: RunSpec, embed: Embed | None, fold: int | None = None) -> Split:
    """A run's rows, or one fold of them, with text and images turned into its features."""
    dataset = spec.dataset
    if fold is None:
        split = dataset.draw(spec.counts, spec.seed)
    else:
        assert dataset.folds
        split = dataset.folds.draw(fold, spec.counts, spec.seed)
    parts = split.parts
    if dataset.is_sparse and spec.learner.needs_dense:
        parts = {n: replace(rows, features=rows.features.toarray()) for n, rows in parts.items()}  # type: ignore[attr-defined]
    if spec.backbone or dataset.has_texts:
        parts = _with_learnt_features(spec, parts, embed)
    return Split(parts["train"], parts.get("validation"), parts["test"])


def _with_learnt_features(
    spec: RunSpec, parts: dict[str, Rows], embed: Embed | None
) -> dict[str, Rows]:
    sets = list(parts.values())  # the training rows come first
    learnt = _borrowed(spec, sets, embed) if spec.backbone else _tf_idf(spec, sets)
    for (name, rows), features in zip(parts.items(), learnt, strict=True):
        # A table's other columns stay beside its text. Pixels make way.
        whole = _side_by_side(rows.features, features) if spec.dataset.has_texts else features
        parts[name] = replace(rows, features=whole)
    return parts


def _borrowed(spec: RunSpec, sets: list[Rows], embed: Embed | None) -> list[Array]:
    from sklearn.preprocessing import StandardScaler

    if embed is None:
        raise TrainingError("Borrowed features are embedded only on the machine with the cache.")
    blocks = np.split(embed(spec, sets), np.cumsum([len(rows.truth) for rows in sets])[:-1])
    scale = StandardScaler().fit(blocks[0])
    return [scale.transform(block) for block in blocks]


def _tf_idf(spec: RunSpec, sets: list[Rows]) -> list[Any]:
    """Of words and pairs of words. Sparse, unless the learner needs a narrow table."""
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer

    terms = TfidfVectorizer(
        token_pattern=TOKEN,
        ngram_range=(1, 2),
        max_features=MOST_TERMS,
        sublinear_tf=True,
        dtype=np.float32,
    )
    try:
        trained_on = terms.fit_transform(sets[0].texts)
    except ValueError as error:
        raise InputError(f"The training rows of {spec.dataset.label} have no words.") from error
    blocks = [trained_on, *(terms.transform(rows.texts) for rows in sets[1:])]
    width = spec.learner.text_width
    if width is None:
        return blocks
    if trained_on.shape[1] <= width:
        return [block.toarray() for block in blocks]
    topics = TruncatedSVD(width, random_state=0).fit(trained_on)
    # One factor for all, so that the weak directions are not blown up into noise.
    spread = topics.transform(trained_on).std()
    return [(topics.transform(block) / spread).astype(np.float32) for block in blocks]


def _side_by_side(columns: Array, features: Any) -> Any:
    from scipy import sparse

    if sparse.issparse(features) or sparse.issparse(columns):
        return sparse.hstack([sparse.csr_array(columns), sparse.csr_array(features)], "csr")
    return np.hstack([columns, features])
