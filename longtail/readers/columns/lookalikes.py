"""Columns that add up to 1 or are numbered as classes are, and yet are no model's scores."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from longtail.readers import headers
from longtail.readers.columns.confidence import says_confidence
from longtail.readers.columns.evidence import CHANCE, holds_bits, marks_class, within_unit
from longtail.readers.columns.families import Family, unnamed_families
from longtail.readers.columns.names import ClassFinder
from longtail.readers.columns.predicted import holds_words
from longtail.readers.formats.table import Column

MOST_PAIRED = 12
ROUNDING = 0.006
"""How far two columns may differ when one was rounded to two decimals."""


def without_lookalikes(columns: Sequence[Column], truth: Column) -> list[Column]:
    """They stay where nothing else in the table could be a model."""
    unnamed = [c for c in columns if c.numeric and not headers.says(c.name, headers.SCORE_WORDS)]
    scores = [column for column in columns if column.fractional]
    lookalikes = {*_dummies(unnamed, scores, truth), *filter(_is_numbered_feature, unnamed)}
    lookalikes |= set(_restated_as_confidence(columns))
    others = [column for column in columns if column not in lookalikes]
    has_a_model = any(within_unit(c) or headers.says(c.name, headers.SCORE_WORDS) for c in others)
    return others if has_a_model else list(columns)


def _dummies(
    columns: Sequence[Column], scores: Sequence[Column], truth: Column
) -> Iterator[Column]:
    """A category that was spread out as features, such as `sex_F` and `sex_M`."""
    answers = {headers.model_name(score.name) for score in scores}  # `top1` has its `top1_prob`
    bits = [column for column in columns if holds_bits(column) and column.name not in answers]
    for family in unnamed_families(bits):
        if family.sums_to_one and not _are_hard_scores(family, scores, truth):
            yield from family.columns


def _are_hard_scores(family: Family, scores: Sequence[Column], truth: Column) -> bool:
    """`tree_cat` names a class. `smoker_1` does so by chance, so numbers have more to prove."""
    if holds_words(truth):
        return any(map(ClassFinder(truth.labels.names), family.names))
    if all(other.names != family.names for other in unnamed_families(scores)):
        return False
    named = zip(family.columns, family.names, strict=True)
    return bool(np.mean([marks_class(column, name, truth) for column, name in named]) > CHANCE)


def _is_numbered_feature(column: Column) -> bool:
    words = headers.words(column.name)
    return len(words) == 2 and words[0] in headers.FEATURE_WORDS and words[1].isdigit()


def _restated_as_confidence(columns: Sequence[Column]) -> Iterator[Column]:
    """Beside a rare class's probability, the winner's confidence is mostly its complement."""
    shares = list(filter(within_unit, columns))[:MOST_PAIRED]
    for column, source in permutations(shares, 2):
        own, chance = column.sample.numbers, source.sample.numbers
        is_the_winners, is_a_copy, is_the_complement = (
            np.allclose(own, other, atol=ROUNDING, equal_nan=True)
            for other in (np.maximum(chance, 1 - chance), chance, 1 - chance)
        )
        # A model that never predicts the rare class leaves only the headers to tell.
        is_said = says_confidence(column.name) and not says_confidence(source.name)
        if is_the_winners and not is_a_copy and (is_said or not is_the_complement):
            yield column
