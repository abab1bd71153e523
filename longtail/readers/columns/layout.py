"""Which columns make up each model in a table, and which class each of them is for."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from longtail.errors import InputError
from longtail.notes import Note
from longtail.readers import headers
from longtail.readers.columns.families import (
    ClassFinder,
    Family,
    named_families,
    sums_to_one,
    unnamed_families,
)
from longtail.readers.columns.truth import could_hold_classes
from longtail.readers.formats.table import Column, Table
from longtail.text import listing, quoted, sorted_classes


@dataclass(frozen=True, eq=False)
class ModelColumns:
    title: str
    columns: tuple[Column, ...] = ()
    """One a class, or one vector, or one lone score. Empty for a model that gives only labels."""
    classes: tuple[str, ...] = ()
    """The class of each score. Empty unless there is a score for every class."""
    predicted: Column | None = None
    truth_names: dict[str, str] = field(default_factory=dict)
    """What the truth's values stand for, when they are indices into named columns."""
    note: Note | None = None


def find_models(
    table: Table, truth: Column, columns: Sequence[Column], chosen: bool
) -> list[ModelColumns]:
    """`chosen` says that the user named `columns`, so that all of them are meant to be used."""
    return _Search(table, truth, columns, chosen).models()


class _Search:
    def __init__(
        self, table: Table, truth: Column, columns: Sequence[Column], chosen: bool
    ) -> None:
        self.table, self.truth, self.chosen = table, truth, chosen
        self.classes = truth.labels.classes
        self.find = ClassFinder(truth.labels.names)
        columns = [c for c in columns if chosen or self.find(c.name) or not headers.is_id(c.name)]
        self.vectors = [c for c in columns if c.is_vector and c.values.ndim == 2]
        self.labelled = [c for c in columns if self._holds_predicted_labels(c)]
        self.numeric = [c for c in columns if c.numeric and not self._says_label(c)]
        self.unread = [c for c in columns if not c.numeric and not c.is_vector]
        said = [c for c in self.labelled if self._says_label(c)]
        self.predicted = said[0] if len(said) == 1 else None

    def models(self) -> list[ModelColumns]:
        for find in (
            self._by_name,
            self._from_vectors,
            self._by_position,
            self._lone_scores,
            self._labels,
        ):
            if found := find():
                return found
        if len(self.classes) > 2 and (lone := [c for c in self.numeric if c.fractional]):
            raise InputError(
                f"{self.table.name}: '{self.truth.name}' has {len(self.classes)} classes "
                f"({quoted(sorted_classes(self.classes))}), but the columns "
                f"{quoted(c.name for c in lone)} are not one score for each. Correct any misspelt "
                f"label, or name one score column after each class."
            )
        raise InputError(
            f"{self.table.name} has true classes in '{self.truth.name}' but no scores or predicted "
            f"classes. Name the score columns with `--score COLUMN`. A table of features "
            "is for training on, as a `--dataset`."
        )

    def _holds_predicted_labels(self, column: Column) -> bool:
        if not could_hold_classes(column) or (column.numeric and self.find(column.name)):
            return False
        names = column.labels.classes
        known = sum(self.find(name) is not None for name in names)
        if headers.says(column.name, headers.PREDICTION_WORDS):
            return known > 0 or not column.numeric or len(names) <= len(self.classes)
        return known == len(names) and (self.chosen or not headers.is_bookkeeping(column.name))

    def _says_label(self, column: Column) -> bool:
        if column not in self.labelled or column.name.casefold() == "correct":
            return False
        words = set(headers.words(column.name))
        if words & (headers.SCORE_WORDS - headers.PREDICTION_WORDS):
            return False
        return bool(words & headers.PREDICTION_WORDS) or headers.truth_tier(column.name) is not None

    def _by_name(self) -> list[ModelColumns]:
        if not self.table.has_header:
            return []
        # A class that is never predicted may have a column of zeros, which looks like labels.
        pool = [*self.numeric, *(c for c in self.labelled if c.numeric and self._ends_in_class(c))]
        families = named_families(list(dict.fromkeys(pool)), self.truth.labels.names)
        complete = [f for f, _ in families if len(f.columns) > 1 and not self._lacking(f.names)]
        usable = [f for f in complete if self._plausible(f)]
        if not usable and len(self.classes) > 2:
            usable = [f for f in complete if any(column.fractional for column in f.columns)]
        if not usable:
            for family, covered in families:
                counted = len(self.classes) > 2 and covered > 1
                shares = len(family.columns) > 1 and family.sums_to_one
                if shares or (counted and self._plausible(family)):
                    raise self._no_column(family)
        for family in usable:
            if len(set(family.names)) < len(family.names):
                twice = [name for name in family.names if family.names.count(name) > 1]
                raise InputError(
                    f"{self.table.name} has more than one column for the class '{twice[0]}'. "
                    f"Remove or rename one."
                )
        return self._one_each(
            [ModelColumns(f.title, f.columns, f.names, self.predicted) for f in usable]
        )

    def _ends_in_class(self, column: Column) -> bool:
        return any(map(self.find, headers.words(column.name)[-1:]))

    def _lacking(self, names: Sequence[str]) -> list[str]:
        find = ClassFinder(names)
        return [name for name in sorted_classes(self.classes) if find(name) is None]

    def _plausible(self, family: Family) -> bool:
        titled = not family.title or headers.says(family.title, headers.SCORE_WORDS)
        return titled or family.sums_to_one or (self.chosen and len(self.classes) > 2)

    def _no_column(self, family: Family) -> InputError:
        lacking = self._lacking(family.names)
        for column in self.unread:  # the column may be there, but full of something else
            if any(column.name.casefold().endswith(name.casefold()) for name in lacking):
                return InputError(
                    f"{self.table.place(0)}, column '{column.name}': '{column.cell(0)}' is not a "
                    f"number. Fill the column with scores."
                )
        row = int(np.argmax(self.truth.labels.indices({lacking[0]: 0}) == 0))
        return InputError(
            f"{self.table.place(row)}: there is no score column for the true class "
            f"{quoted(lacking)}, only for {quoted(family.names)}. Add the column, or "
            "correct the label."
        )

    def _one_each(self, models: list[ModelColumns]) -> list[ModelColumns]:
        """Logits and probabilities side by side are one model, read from the probabilities."""
        if self.chosen:
            return models
        best: dict[str, ModelColumns] = {}
        for model in sorted(
            models, key=lambda m: not headers.says(m.title, headers.PROBABILITY_WORDS)
        ):
            best.setdefault(headers.model_name(model.title).casefold(), model)
        return [model for model in models if model in best.values()]

    def _from_vectors(self) -> list[ModelColumns]:
        vectors = [
            c
            for c in self.vectors
            if self.chosen or not headers.says(c.name, headers.FEATURE_WORDS)
        ]
        if not self.chosen:
            vectors = [c for c in vectors if headers.says(c.name, headers.SCORE_WORDS)] or vectors
        models = []
        for column in vectors:
            width, names = column.values.shape[1], self.table.class_names
            if len(names) != width:
                names = tuple(map(str, range(width)))
            models.append(self._positional(column.name, (column,), names))
        return self._one_each(models)

    def _by_position(self) -> list[ModelColumns]:
        numeric = [c for c in self.numeric if self.chosen or not headers.is_bookkeeping(c.name)]
        families = unnamed_families(numeric)
        usable = [family for family in families if family.sums_to_one]
        if not usable and len(self.classes) > 2:
            usable = [
                f for f in families if len(f.columns) >= len(self.classes) and self._plausible(f)
            ]
            if (
                not usable
                and len(numeric) == len(self.classes)
                and all(c.fractional for c in numeric)
            ):
                usable = [Family("", tuple(numeric), tuple(c.name for c in numeric))]
        if not usable:
            usable = [
                f
                for f in families
                if headers.says(f.title, headers.LOGIT_WORDS) and f.names[0] == "0"
            ]
        models = []
        for family in usable:
            names = family.names
            if not self.table.has_header:
                names = tuple(map(str, range(len(names))))
            elif any(map(self.find, names)) and self._lacking(names):
                raise self._no_column(family)
            models.append(self._positional(family.title, family.columns, names))
        return self._one_each(models)

    def _positional(
        self, title: str, columns: tuple[Column, ...], names: tuple[str, ...]
    ) -> ModelColumns:
        """Scores whose `names` are only positions, or are names that the truth indexes into."""
        file, numbered = self.table.name, all(name.isdigit() for name in names)
        truth_names: dict[str, str] = {}
        if not self._lacking(names):
            if not numbered:
                return ModelColumns(title, columns, names, self.predicted)
        elif not numbered and self.classes <= set(map(str, range(len(names)))):
            truth_names = {str(index): name for index, name in enumerate(names)}
        elif numbered and len(self.classes) == len(names):
            names = sorted_classes(self.classes)
        else:
            raise InputError(
                f"{file}: cannot match the {len(names)} scores in "
                f"{quoted(c.name for c in columns)} "
                f"to the {len(self.classes)} true classes in '{self.truth.name}' "
                f"({quoted(sorted_classes(self.classes))}). Use one column a class, named after it."
            )
        order = listing(f"{index}: {name}" for index, name in enumerate(names))
        note = Note(
            "matched_by_position",
            f"scores were matched to classes by position ({order}).",
            file=file,
        )
        return ModelColumns(title, columns, names, self.predicted, truth_names, note)

    def _lone_scores(self) -> list[ModelColumns]:
        scores = self.numeric if self.chosen else self._likely_scores()
        if len(self.classes) > 2:
            confidence = [
                c for c in scores if self.chosen or headers.says(c.name, headers.SCORE_WORDS)
            ]
            if self.predicted is None or len(confidence) != 1:
                return []
            return [ModelColumns(confidence[0].name, (confidence[0],), predicted=self.predicted)]
        if len(scores) == 2 and sums_to_one(scores) and not self.chosen:
            raise self._no_column(Family("", tuple(scores), tuple(c.name for c in scores)))
        predicted = self.predicted if len(scores) == 1 else None
        models = self._one_each([ModelColumns(c.name, (c,), predicted=predicted) for c in scores])
        if self.chosen and models and len(scores) > 1:
            models += [ModelColumns(c.name, predicted=c) for c in self.labelled if c not in scores]
        return models

    def _likely_scores(self) -> list[Column]:
        columns = [c for c in self.numeric if not headers.is_bookkeeping(c.name)]
        said = [
            c for c in columns if headers.says(c.name, headers.SCORE_WORDS) or self.find(c.name)
        ]
        # A header that says only "score" or "p_fraud" is the model; the other numbers are features.
        generic = [c for c in said if not (name := headers.model_name(c.name)) or self.find(name)]
        if generic:
            return generic
        varied = [c for c in columns if c not in self.labelled and c.sample.distinct_count > 2]
        unit = [
            c
            for c in columns
            if c.fractional and np.mean(np.abs(c.sample.numbers - 0.5) <= 0.5) >= 0.8
        ]
        if unit:
            said = [c for c in said if c.fractional]  # not `credit_score`
        if said or unit:
            return [c for c in columns if c in said or c in unit]
        if self.predicted is not None or len(self.classes) > 2:
            return []
        if len(varied) > 1 and not all(
            c.fractional and (c.sample.numbers < 0).any() for c in varied
        ):
            raise InputError(
                f"{self.table.name}: cannot tell scores from features among "
                f"{quoted(c.name for c in varied)}. Name each model's column with `--score COLUMN`."
            )
        return varied

    def _labels(self) -> list[ModelColumns]:
        said = [column for column in self.labelled if self._says_label(column)]
        columns = self.labelled if self.chosen or not said else said
        for column in columns:
            if not any(map(self.find, column.labels.classes)):
                raise InputError(
                    f"{self.table.name}: '{column.name}' predicts "
                    f"{quoted(sorted_classes(column.labels.classes))}, "
                    f"but '{self.truth.name}' holds {quoted(sorted_classes(self.classes))}. "
                    f"Use the same class names in both."
                )
        return [ModelColumns(column.name, predicted=column) for column in columns]
