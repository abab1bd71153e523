"""The columns that are plainly a model's, and what they show of a candidate for the truth."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from longtail.names import ClassFinder, loosest_spelling, plain_spelling
from longtail.readers import headers
from longtail.readers.columns import checks
from longtail.readers.columns.checks import could_hold_classes, share_named
from longtail.readers.formats.table import Column
from longtail.readers.limits import MAX_MODELS
from longtail.readers.predicted.families import Family, by_class_named, named_families
from longtail.readers.predicted.markers import likely_markers

MANY_CLASSES = 20
"""More whole numbers than this are likelier amounts, unless something says otherwise."""
FEWEST_TO_FOLLOW, FEWEST_AT_ANY_CUT = 4, 10
"""With fewer rows in its second class, a truth may follow from the scores by chance."""


class TruthEvidence(NamedTuple):
    """How a model's outputs bear on a column. Of two, the greater is the likelier truth."""

    header_is_repeated: bool
    classes_named: int
    suits_lone_score: bool


def _is_a_prediction(column: Column) -> bool:
    if headers.says_prediction(column.name):
        return could_hold_classes(column)
    is_named = headers.names_a_model(column.name) and could_hold_classes(column)
    return is_named and (not column.numeric or column.distinct_count <= MANY_CLASSES)


class Outputs:
    """The columns that are plainly a model's. A very wide table has only its first ones tried."""

    def __init__(self, columns: Sequence[Column]) -> None:
        said = [column for column in columns if headers.says(column.name, headers.SCORE_WORDS)]
        self.numeric = [
            column
            for column in columns
            if column.fractional
            or (column.numeric and headers.says(column.name, headers.SCORE_WORDS))
        ]
        scores = [column for column in said if column.fractional]
        self.scores = (scores or list(filter(checks.within_unit, columns)))[:MAX_MODELS]
        self.predictions = list(islice(filter(_is_a_prediction, columns), MAX_MODELS))
        self.said = said[:MAX_MODELS]
        self._by_class = by_class_named(self.numeric)
        self._by_header = {column.name: column for column in columns}
        widths = (column.values.shape[1] for column in columns if column.is_vector)
        self.most_classes = max(
            [len(self.numeric), *widths, *(c.distinct_count for c in self.predictions)]
        )

    def family_for(self, column: Column) -> tuple[Family | None, int]:
        """The scores that are named after the column's classes, and how many they name."""
        names = column.labels.names
        naming = (self._by_class.get(loosest_spelling(name), ()) for name in names)
        others = dict.fromkeys(other for each in naming for other in each if other is not column)
        for family, covered in named_families(list(others), names):
            is_bare = covered > 1 and (not family.title or family.sums_to_one)
            if (family.says_scores or is_bare) and 2 * covered >= len(column.labels.classes):
                return family, covered
        return None, 0

    def evidence_for(self, column: Column) -> TruthEvidence:
        """What the outputs show of whether a column is the truth."""
        find = ClassFinder(column.labels.names)
        others = (other for other in self.predictions if other is not column)
        predicted = [{*map(find, other.labels.names)} - {None} for other in others]
        named = max([self.family_for(column)[1], *map(len, predicted)])
        classes = column.labels.classes - set(likely_markers(column.labels.classes))
        has_two = len(set(map(plain_spelling, classes))) == 2
        return TruthEvidence(self._repeat_header(column), named, has_two and len(self.scores) > 0)

    def _repeat_header(self, column: Column) -> bool:
        """As `delayed_prob` and `P (delayed=1)` do for `delayed`, or as a submission does."""
        namesake = self._by_header.get(column.name, column)
        if namesake is not column and len(self._by_header) == 1:
            return True
        own = set(headers.words(column.name)) - {"is"}
        if own <= headers.FILLER_WORDS or any(map(str.isdigit, own)):  # numbers count answers
            return False
        return any(
            own <= set(headers.words(other.name))
            for other in (*self.said, *self.scores)
            if other is not column
        )

    def give_confidence_in(self, column: Column) -> bool:
        """Whether a score is the confidence in this column, as `judge_conf` is in `judge`."""
        namesakes = [s for s in self.scores if headers.stem(s.name) == headers.stem(column.name)]
        if self.predictions or len(namesakes) != 1 or not headers.stem(column.name):
            return False
        return headers.says_confidence(namesakes[0].name) or np.nanmin(namesakes[0].numbers) >= 0.5

    def answer_with(self, column: Column) -> bool:
        """Whether the column is the model's own answer."""
        return self.give_confidence_in(column) or self.decide(column)

    def decide(self, column: Column) -> bool:
        """Whether the column follows from the scores or the predictions, on every row."""
        sizes = np.sort(np.bincount(column.labels.codes))
        if len(sizes) < 2 or sizes[-2] < FEWEST_TO_FOLLOW:
            return False
        for score in self.scores:
            if high := checks.class_above_cut(score, column):
                is_at_one_half = ((score.numbers >= 0.5) == column.labels.holds([high])).all()
                if is_at_one_half or sizes[-2] >= FEWEST_AT_ANY_CUT:
                    return True
        if any(
            checks.is_recoding(other, column) for other in self.predictions if other is not column
        ):
            return True
        family, covered = self.family_for(column)
        if family is None or covered < 2:
            return False
        best = checks.highest(family.columns)
        return bool((checks.places_among(column.sample, family.names) == best).all())

    def are_judged_by(self, flag: Column, truths: Sequence[Column]) -> bool:
        """Whether a column of two values only says where a prediction equals one of `truths`."""
        if flag.sample.distinct_count != 2:
            return False
        for predicted in self.predictions:
            # With classes 0 and 1, the truth and its flag each pass for the other's flag.
            if share_named(flag, predicted) > 0 and not headers.says(flag.name, {"correct"}):
                continue
            for truth in (truth for truth in truths[:MAX_MODELS] if truth is not flag):
                is_right = checks.agreement(predicted.sample, truth.sample)
                is_same = is_right == (flag.sample.codes == 0)
                if is_same.all() or not is_same.any():
                    return True
        return False
