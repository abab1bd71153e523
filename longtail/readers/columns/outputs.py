"""The columns that are plainly a model's, and what they say about a candidate for the truth."""

from dataclasses import dataclass

import numpy as np

from longtail.readers import headers
from longtail.readers.columns import evidence
from longtail.readers.columns.confidence import high_whichever_class, says_confidence
from longtail.readers.columns.evidence import could_hold_classes, share_named
from longtail.readers.columns.families import named_families
from longtail.readers.formats.table import Column, Table
from longtail.readers.limits import MAX_MODELS


@dataclass(frozen=True, eq=False)
class Outputs:
    """`scores` and `predictions` are capped, so that a very wide table stays quick."""

    numeric: list[Column]
    scores: list[Column]
    predictions: list[Column]

    @classmethod
    def of(cls, table: Table) -> "Outputs":
        numeric = [column for column in table.columns if column.numeric]
        said = [c for c in table.columns if headers.says(c.name, headers.SCORE_WORDS)]
        scores = [column for column in said if column.fractional]
        predictions = [
            column
            for column in said
            if headers.says(column.name, headers.PREDICTION_WORDS) and could_hold_classes(column)
        ]
        scores = scores or [column for column in numeric if evidence.within_unit(column)]
        return cls(numeric, scores[:MAX_MODELS], predictions[:MAX_MODELS])

    def classes_named(self, column: Column) -> int:
        """How many of the column's classes have a score column called after them."""
        others = [other for other in self.numeric if other is not column]
        return max((n for _, n in named_families(others, column.labels.names)), default=0)

    def score_its_classes(self, column: Column) -> bool:
        return self.classes_named(column) > max(1, len(column.labels.classes) / 2)

    def name_just_its_classes(self, column: Column) -> bool:
        """All of them and no other, where 0 and 1 are also two of the classes 0, 1 and 2."""
        others = [other for other in self.numeric if other is not column]
        for family, covered in named_families(others, column.labels.names):
            if 1 < covered == len(family.columns) == len(column.labels.classes):
                return True
        return any(share_named(p, column) == share_named(column, p) == 1 for p in self.predictions)

    def best_named(self, columns: list[Column]) -> list[Column]:
        """The columns whose classes fit best. Names alone decide, so the rows may be any."""
        for fits in (self.score_its_classes, self.predict_its_classes, self.name_just_its_classes):
            columns = list(filter(fits, columns)) or columns
        return columns

    def repeat_its_header(self, column: Column) -> bool:
        """As `delayed_prob` does for `delayed`."""
        stems = {headers.model_name(other.name) for other in (*self.scores, *self.predictions)}
        said = {headers.words(stem) for stem in stems - {""}}
        words = headers.words(column.name)
        return words in said or (words[:1] == ("is",) and words[1:] in said)

    def hold_confidence_in(self, column: Column) -> bool:
        """As `judge_conf` does for `judge`, which is then a model's answer."""
        if self.predictions:
            return False
        own = headers.words(column.name)
        namesakes = [s for s in self.scores if headers.words(headers.model_name(s.name)) == own]
        return len(namesakes) == 1 and (
            says_confidence(namesakes[0].name) or high_whichever_class(namesakes[0], column)
        )

    def predict_its_classes(self, column: Column) -> bool:
        return any(share_named(other, column) >= 0.5 for other in self.predictions)

    def decide_it(self, column: Column) -> bool:
        """Whether the column follows from the scores or the predictions, on every row."""
        if any(evidence.cut_reproduces(score, column) for score in self.scores):
            return True
        if any(evidence.is_copy(other, column) for other in self.predictions):
            return True
        others = [other for other in self.numeric if other.fractional]
        for family, covered in named_families(others, column.labels.names)[:1]:
            if covered > 1:
                best = np.argmax([each.sample.numbers for each in family.columns], axis=0)
                cells = np.array(column.sample.labels.names)[column.sample.labels.codes]
                return bool((np.array(family.names)[best] == cells).all())
        return False

    def are_judged_by(self, flag: Column, truth: Column) -> bool:
        """Whether `flag` only says where the model agrees with `truth`."""
        verdicts = [evidence.agreement(other, truth) for other in self.predictions]
        if (side := evidence.sides(truth)) is not None:
            verdicts += [(score.numbers >= 0.5) == side for score in self.scores]
        return any(evidence.marks(flag, right) for right in verdicts)
