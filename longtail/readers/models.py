"""From a table to each model's predictions, with an account of how it was read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from longtail.errors import InputError
from longtail.notes import Note
from longtail.predictions import Array, Cases, Kind, Predictions
from longtail.readers import headers
from longtail.readers.columns import kinds
from longtail.readers.columns.families import ClassFinder, class_named_by
from longtail.readers.columns.keys import id_column
from longtail.readers.columns.layout import ModelColumns, find_models
from longtail.readers.columns.truth import could_hold_classes, find_truth, usual_spellings
from longtail.readers.formats.table import Column, Labels, Table
from longtail.readers.limits import check_classes
from longtail.text import count, quoted, shorten, sorted_classes

PREDICTED_CLASS = {
    words
    for word in headers.PREDICTION_WORDS
    for words in ((word,), ("y", word), (word, "label"), (word, "class"))
}
USUAL_POSITIVES = ("1", "true", "yes", "y", "positive", "pos", "+")
OPPOSITES = {
    "0": "1",
    "-1": "1",
    "1": "0",
    "True": "False",
    "False": "True",
    "yes": "no",
    "no": "yes",
}


@dataclass(frozen=True)
class Options:
    """The user's overrides. Whatever is left out is guessed."""

    truth: str | None = None
    scores: tuple[str, ...] = ()
    kind: str | None = None
    positive: str | None = None
    group: str | None = None
    score_class: str | None = None
    """The class that a lone score is for, when it is not the positive class."""
    earlier_positive: str | None = None
    """Keeps files in step where the positive class would otherwise be each one's rarer class."""

    def following(self, first: "Reading | None") -> "Options":
        return replace(self, earlier_positive=first.models[0].positive) if first else self


@dataclass(frozen=True, eq=False)
class ReadModel:
    title: str
    columns: tuple[str, ...]
    predictions: Predictions
    unlabelled: Array | None
    positive: str | None


@dataclass(frozen=True, eq=False)
class Reading:
    """One file's models, and how they were found."""

    name: str
    truth_column: str
    models: tuple[ReadModel, ...]
    rows_left_out: int
    notes: tuple[Note, ...]


def read_models(
    table: Table, options: Options, truth: Column | None = None, key: Column | None = None
) -> Reading:
    """`truth`, and the `key` that it was joined on, are given when they come from another file."""
    kind = kinds.check_kind(options.kind)
    group = table.find(options.group, "`--group`") if options.group else None
    chosen = [table.find(name, "`--score`") for name in dict.fromkeys(options.scores)]
    if truth is None:
        truth = find_truth(table, options.truth, [*chosen, *([group] if group else [])])
    if not truth.labels.classes:
        raise InputError(f"{table.name}: column '{truth.name}' has no labelled rows. Fill it in.")
    columns = [c for c in chosen or table.columns if c is not truth and c is not group]
    if len(chosen) == 1 and chosen[0].fractional:  # it may be the confidence in a predicted class
        others = (c for c in table.columns if c not in (truth, *chosen) and not c.is_vector)
        columns += [
            c for c in others if headers.words(c.name) in PREDICTED_CLASS and not c.fractional
        ][:1]
    found = find_models(table, truth, columns, bool(chosen))
    if chosen and (unused := set(chosen).difference(*((*m.columns, m.predicted) for m in found))):
        raise InputError(
            f"{table.name}: `--score` names {quoted(c.name for c in chosen if c in unused)}, which "
            f"cannot be matched to the classes in '{truth.name}'."
        )

    builders = [_Builder(table, truth, model, kind, options, group) for model in found]
    ids = key or id_column(table, [truth, *(model.predicted for model in found)])
    models = tuple(builder.build(None if ids is None else ids.keys) for builder in builders)
    kept = builders[0].labelled
    notes = [*table.notes, *(note for builder in builders for note in builder.notes)]
    if left_out := int((~kept).sum()):
        message = f"left out {count(left_out, 'row')} with no label."
        notes.append(Note("unlabelled_rows", message, file=table.name))
    notes += _pooled(table, truth)
    return Reading(table.name, truth.name, models, left_out, tuple(dict.fromkeys(notes)))


def _pooled(table: Table, truth: Column) -> Iterator[Note]:
    """A table may stack the rows of several models, or training rows with test rows."""
    for column in table.columns:
        kind = " ".join(headers.words(column.name))
        if kind in headers.STACKING and column is not truth and could_hold_classes(column):
            parts = sorted_classes(column.labels.classes)
            trained_on = any(part.casefold().startswith("train") for part in parts)
            if len(parts) > 1 and (trained_on or headers.STACKING[kind] == "model"):
                fix = "Keep only the test rows" if trained_on else "Give each its own file"
                yield Note(
                    "pooled_rows",
                    f"the rows for {quoted(parts)} in '{column.name}' were all "
                    f"scored together, as one model's. {fix}.",
                    "warning",
                    file=table.name,
                )


class _Builder:
    def __init__(
        self,
        table: Table,
        truth: Column,
        model: ModelColumns,
        kind: Kind | None,
        options: Options,
        group: Column | None,
    ) -> None:
        self.table, self.truth_column, self.model = table, truth, model
        self.kind, self.options, self.group = kind, options, group
        self.notes = [model.note] if model.note else []
        self.classes = self._classes()
        self.truth = self._indices(truth.labels)
        self.labelled = self.truth >= 0
        self._blank = np.zeros(len(table), dtype=bool)
        self._in_percent = False

    def build(self, id_keys: Array | None) -> ReadModel:
        model, kind, why = self.model, self.kind, "as asked"
        scores = labels = scored_class = positive = None
        if not model.columns or (kind == "label" and model.predicted):
            if kind not in (None, "label"):
                raise InputError(
                    f"{self.table.name} has only predicted labels, not scores of kind '{kind}'."
                )
            kind, why, labels = "label", "it holds class names", self._predicted()
        elif model.classes:
            scores = self._numbers()
            if kind is None:
                kind, why = kinds.guess_per_class(scores, model.title, self._complain)
            scores = self._validated(scores, kind)
            if model.classes != self.classes:
                scores = scores[:, [model.classes.index(name) for name in self.classes]]
            if kind in ("label", "confidence"):
                labels, scores = (
                    scores.argmax(axis=1),
                    scores.max(axis=1) if kind == "confidence" else None,
                )
        else:
            kind, why, scores, labels, scored_class = self._from_lone_score()
        if len(self.classes) == 2:
            positive, reason = self._positive()
            if scored_class is not None and reason != "as asked" and not self.options.score_class:
                positive = scored_class

        kept = slice(None) if self.labelled.all() else self.labelled
        ids = None if id_keys is None else id_keys[kept]
        predictions = Predictions(
            Cases(self.classes, self.truth[kept], self._groups(), ids),
            kind,
            None if scores is None else scores[kept],
            None if labels is None else labels[kept],
            scored_class=scored_class,
            from_percentages=self._in_percent,
        )
        self._describe(predictions, why, positive)
        unlabelled = None
        if scores is not None and labels is None and not self.labelled.all():
            unlabelled = scores[~self.labelled & ~self._blank]
        return ReadModel(
            model.title,
            self._column_names,
            predictions,
            unlabelled if unlabelled is not None and len(unlabelled) else None,
            None if positive is None else self.classes[positive],
        )

    @property
    def _column_names(self) -> tuple[str, ...]:
        return tuple(
            column.name for column in self.model.columns or [self.model.predicted] if column
        )

    def _classes(self) -> tuple[str, ...]:
        model, truth = self.model, self.truth_column.labels
        if model.classes:
            check_classes(self.table.name, model.title, len(model.classes))
            return sorted_classes(model.classes)
        names = set(truth.classes)
        if model.predicted and (len(names) != 2 or not model.columns):
            said = set(model.predicted.labels.names) - {""}
            # NA or None is a class when the predictions name it too.
            names |= model.predicted.labels.classes | (said & set(truth.names))
        spelling, notes = usual_spellings(self.table.name, names, truth)
        names = set(spelling.values())
        self.notes += notes
        if len(names) == 1:
            (only,) = names
            if only not in OPPOSITES:
                raise InputError(
                    f"{self.table.name}: every row of '{self.truth_column.name}' is '{only}'. "
                    f"Add rows of another class, or name the right column with `--truth`."
                )
            names.add(OPPOSITES[only])
        return sorted_classes(names)

    def _indices(self, labels: Labels) -> Array:
        find, position = ClassFinder(self.classes), {name: i for i, name in enumerate(self.classes)}
        found = {name: find(self.model.truth_names.get(name, name)) for name in labels.names}
        return labels.indices({name: position[match] for name, match in found.items() if match})

    def _predicted(self) -> Array:
        column = self.model.predicted
        if column is None:
            raise InputError(
                f"{self.table.name} has no column of predicted classes to go with its scores."
            )
        labels = self._indices(column.labels)
        if len(unknown := np.flatnonzero((labels < 0) & self.labelled)):
            row = int(unknown[0])
            found = (
                f"'{column.cell(row)}' is not one of the classes"
                if column.cell(row)
                else "it is empty"
            )
            raise InputError(
                f"{self.table.place(row)}, column '{column.name}': {found}. "
                f"Fill in the prediction or remove the row."
            )
        return np.maximum(labels, 0)

    def _numbers(self) -> Array:
        columns = self.model.columns
        if columns[0].is_vector:
            scores = columns[0].parse_numbers().copy()
        else:
            scores = np.empty((len(columns), len(self.table)))
            for index, column in enumerate(columns):
                scores[index] = column.parse_numbers()
            scores = np.ascontiguousarray(scores.T)
        unread = np.isnan(scores)
        # A row with neither a label nor any score is a note or a spacer, not a case.
        self._blank = unread.all(axis=1) & ~self.labelled
        if self._blank.any():
            scores[self._blank], unread[self._blank] = scores[np.argmax(self.labelled)], False
        if unread.any():
            row, position = np.unravel_index(np.argmax(unread), unread.shape)
            raise self._complain(
                int(row), int(position), "is not a number. Correct the cell or remove the row."
            )
        return scores

    def _validated(self, scores: Array, kind: Kind) -> Array:
        self._in_percent = kinds.in_percent(scores, kind)
        if self._in_percent:
            message = "the scores run to 100, so they were read as percentages."
            self.notes.append(Note("percentages", message, file=self.table.name))
            scores = scores / 100
        return kinds.validate(scores, kind, self._complain)

    def _complain(self, row: int, position: int | None, fault: str) -> InputError:
        if position is None:
            return InputError(f"{self.table.place(row)}: {fault}")
        columns = self.model.columns
        column = columns[0] if len(columns) == 1 else columns[position]
        value = str(column.values[row, position]) if column.is_vector else column.cell(row)
        shown = f"'{shorten(value, 60)}'" if value else "an empty cell"
        return InputError(f"{self.table.place(row)}, column '{column.name}': {shown} {fault}")

    def _from_lone_score(self) -> tuple[Kind, str, Array | None, Array | None, int | None]:
        score, kind, why = self._numbers(), self.kind, "as asked"
        if kind == "label":
            self.model = replace(self.model, predicted=self.model.columns[0])
            return kind, why, None, self._predicted(), None
        if kind is None and self._is_confidence(score[:, 0]):
            kind, why = "confidence", "it is the confidence in the predicted class"
        elif kind is None:
            kind, why = kinds.guess_lone(score[:, 0], self.model.title)
        score = self._validated(score, kind)[:, 0]
        if len(self.classes) > 2:
            if kind != "confidence":
                raise InputError(
                    f"{self.table.name} has {len(self.classes)} classes but only one score column, "
                    f"'{self.model.title}'. That can only be of `--kind confidence`, or be ignored "
                    f"with `--kind label`."
                )
            return kind, why, score, self._predicted(), None
        if kind == "confidence":  # with two classes, the winner's confidence gives the other's too
            won = self._predicted() == 1
            both = np.column_stack(
                [np.where(won, 1 - score, score), np.where(won, score, 1 - score)]
            )
            return "probability", "it was the winner's confidence", both, None, None
        named = class_named_by(self.model.title, self.classes)
        if asked := self.options.score_class:
            named = ClassFinder(self.classes)(asked)
            if named is None:
                raise InputError(
                    f"{self.table.name} has no class '{asked}' for `--score-class`. "
                    f"Its classes are {quoted(self.classes)}."
                )
        position = self._positive()[0] if named is None else self.classes.index(named)
        return kind, why, kinds.two_columns(score, kind, position), None, position

    def _is_confidence(self, score: Array) -> bool:
        if self.model.predicted is None or score.min() < 0 or score.max() > 100:
            return False
        if len(self.classes) > 2:
            return True
        if score.min() < 0.5 or score.max() > 1 or class_named_by(self.model.title, self.classes):
            return False
        words = headers.words(self.model.title)
        if words == ("prediction", "score") or {"confidence", "conf"} & set(words):
            return True
        # A positive's probability would put all predicted negatives below all predicted positives.
        positive = self._indices(self.model.predicted.labels) == self._positive()[0]
        return bool((~positive).any() and score[~positive].max() >= score[positive].min(initial=1))

    def _positive(self) -> tuple[int, str]:
        asked = self.options.positive and ClassFinder(self.classes)(self.options.positive)
        if asked:
            return self.classes.index(asked), "as asked"
        folded = [name.casefold() for name in self.classes]
        for usual in USUAL_POSITIVES:
            if usual in folded:
                return folded.index(usual), "by convention"
        if self.options.earlier_positive in self.classes:
            return self.classes.index(self.options.earlier_positive), "as in the first file"
        rows = np.bincount(self.truth[self.labelled], minlength=2)
        return int(rows[1] <= rows[0]), "the rarer class"

    def _groups(self) -> Array | None:
        if self.group is None:
            return None
        if len(empty := np.flatnonzero(self.group.missing & self.labelled)):
            raise InputError(
                f"{self.table.place(int(empty[0]))}, column '{self.group.name}': the group is "
                f"missing. Fill it in or remove the row."
            )
        groups, names = pd.factorize(self.group.keys[self.labelled])
        if len(names) < 5:
            raise InputError(
                f"{self.table.name}: '{self.group.name}' has {count(len(names), 'group')}, and "
                f"resampling by group needs at least 5. Drop `--group`, or choose another column."
            )
        return np.asarray(groups)

    def _describe(self, predictions: Predictions, why: str, positive: int | None) -> None:
        file, model = self.table.name, self.model
        message = (
            f"truth in '{self.truth_column.name}'; {quoted(self._column_names, 4)} read as "
            f"{predictions.kind} ({why})."
        )
        self.notes.append(Note("read_as", message, file=file))
        if positive is not None:
            named = predictions.scored_class == positive and class_named_by(
                model.title, self.classes
            )
            reason = "the score column names it" if named else self._positive()[1]
            message = f"the positive class is '{self.classes[positive]}' ({reason})."
            self.notes.append(Note("positive_class", message, file=file))
        if model.predicted and predictions.predicted is None and predictions.scores is not None:
            said = self._indices(model.predicted.labels)[self.labelled]
            decided = predictions.scores.argmax(axis=1)
            if positive is not None and predictions.kind == "probability":
                decided = np.where(predictions.scores[:, positive] >= 0.5, positive, 1 - positive)
            if (said >= 0).any() and (differing := int((said != decided).sum())):
                message = (
                    f"decisions come from the scores, and '{model.predicted.name}' differs "
                    f"from them in {count(differing, 'row')}."
                )
                self.notes.append(Note("prediction_column_differs", message, file=file))
