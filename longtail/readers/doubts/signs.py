"""What a model does on its rows, as far as that bears on whether it was read rightly."""

import numpy as np

from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.columns import evidence
from longtail.readers.columns.pairing import follows_from
from longtail.readers.formats.table import Column
from longtail.readers.models import FoundModel

ENOUGH_ROWS = 8
"""With fewer, a pattern in every row is likely to be chance."""
MOST_TRIED = 200

Doubt = tuple[str, str]
"""A warning's code and message."""


def decisions(model: FoundModel) -> Array:
    plain = model.plain
    if plain.predicted is not None:
        return plain.predicted
    assert plain.scores is not None
    if model.read.positive is not None and plain.kind == "probability":
        positive = plain.classes.index(model.read.positive)
        return np.where(plain.scores[:, positive] >= 0.5, positive, 1 - positive)
    return np.asarray(plain.scores.argmax(axis=1))


def lead_over_chance(model: FoundModel) -> float:
    """In standard errors."""
    plain = model.plain
    if model.read.predictions is not plain:  # rows with counts are few, and say little
        return np.inf
    if len(plain.classes) == 2:
        lean = decisions(model) if plain.scores is None else plain.scores[:, 1] - plain.scores[:, 0]
        return abs(evidence.strength(lean, plain.truth))
    decided = decisions(model)
    chance = np.mean(plain.cases.class_counts[decided]) / len(decided)
    error = np.sqrt(max(chance * (1 - chance), 1e-12) / len(decided))
    return float((np.mean(decided == plain.truth) - chance) / error)


def could_be_feature(column: Column) -> bool:
    is_models = headers.says(column.name, headers.SCORE_WORDS | {"correct"})
    return not is_models and not headers.is_bookkeeping(column.name)


def restates(column: Column, model: FoundModel) -> bool:
    """Whether a column of classes only spells the model's decisions another way."""
    columns, predicted = model.columns, model.columns.predicted
    if predicted and predicted is not column and evidence.is_recoding(column, predicted):
        return True
    return bool(columns.columns) and follows_from(columns, column)
