"""From one model's columns to its `Predictions`, with notes that say how they were read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from longtail.errors import InputError
from longtail.notes import Note
from longtail.predictions import Array, Cases, Details, Kind, Predictions
from longtail.readers import headers
from longtail.readers.classes import (
    classes_of,
    indices,
    positive_class,
    predicted_indices,
    scored_class,
)
from longtail.readers.columns import confidence, kinds
from longtail.readers.columns.outline import ModelColumns
from longtail.readers.columns.pairing import follows_from
from longtail.readers.columns.predicted import check_coding, holds_words, says_predicted_class
from longtail.readers.options import Options
from longtail.readers.reading import ReadModel
from longtail.readers.rows.rows import Rows
from longtail.readers.rows.weights import as_repeated_rows
from longtail.readers.scores import ReadScores, put_in_order, read_scores
from longtail.text import count, quoted


@dataclass(frozen=True, eq=False)
class FoundModel:
    """`plain` has one row for each labelled row of the table, whatever its count."""

    columns: ModelColumns
    read: ReadModel
    plain: Predictions
    labelled: Array
    notes: tuple[Note, ...]


@dataclass(frozen=True, eq=False)
class _Answers:
    """What a model says in every row, labelled or not."""

    kind: Kind
    scores: Array | None = None
    predicted: Array | None = None
    scored_class: int | None = None


def read_model(rows: Rows, model: ModelColumns, options: Options) -> FoundModel:
    file, kind = rows.table.name, kinds.check_kind(options.kind)
    model = _as_asked(file, model, kind)
    notes = list(model.notes)
    if model.predicted and (not model.columns or (model.is_confidence and kind is None)):
        notes += check_coding(file, model.predicted, rows.truth)
    classes, merged = classes_of(file, model, rows.truth, options)
    truth = indices(rows.truth.labels, classes, model.truth_names)
    labelled = truth >= 0
    kept = slice(None) if labelled.all() else labelled
    weights = None if rows.weight is None else np.nan_to_num(rows.weight.numbers)
    cases = Cases(
        classes,
        truth[kept],
        _groups(rows, labelled),
        None if rows.key is None else rows.key.keys[kept],
        None if weights is None else weights[kept],
    )
    positive, reason = None, ""
    if len(classes) == 2:
        positive, reason = positive_class(classes, cases.class_mass, options)

    scores = read_scores(rows.table, model, labelled, kind) if model.columns else None
    answers = _answers(rows, model, classes, labelled, scores, options, positive)
    names_the_positive = reason != "as asked" and not options.score_class
    if answers.scored_class is not None and model.named_class and names_the_positive:
        positive, reason = answers.scored_class, "the score column names it"
    plain = Predictions(
        cases,
        answers.kind,
        None if answers.scores is None else answers.scores[kept],
        None if answers.predicted is None else answers.predicted[kept],
        scored_class=answers.scored_class,
        from_percentages=bool(scores and scores.in_percent and answers.kind == scores.kind),
    )
    read = ReadModel(
        _name(model),
        tuple(column.name for column in model.columns or model.used),
        scores.kind if scores else "label",
        _counted(plain) if rows.counted else plain,
        None if positive is None else classes[positive],
    )
    spare = ~labelled & ~scores.blank if scores else ~labelled
    if spare.any() and answers.scores is not None and answers.predicted is None:
        spare_weights = None if weights is None else weights[spare]
        read = replace(read, unlabelled=answers.scores[spare], unlabelled_weights=spare_weights)
    scored, was_told = answers.scored_class, model.named_class or options.score_class
    if scored is not None and scored != positive and not was_told:
        message = (
            f"'{model.title}' is high where '{model.used[-1].name}' is '{classes[scored]}', so it "
            f"was read as that class's score. To change that, use `--score-class CLASS`."
        )
        notes.append(Note("score_class", message, file=file))
    notes += [*merged, *_account(rows, read, scores, reason)]
    return FoundModel(model, read, plain, labelled, tuple(notes))


def with_details(model: FoundModel, rows: Rows, details: Details) -> ReadModel:
    """`details` are of every row. They are known only once all the models have been found."""
    if not model.labelled.all():
        details = details.take(np.flatnonzero(model.labelled))
    described = replace(model.plain, cases=replace(model.plain.cases, details=details))
    return replace(model.read, predictions=_counted(described) if rows.counted else described)


def _as_asked(file: str, model: ModelColumns, kind: Kind | None) -> ModelColumns:
    """`--kind label` sets the scores aside, or reads a lone column of numbers as classes."""
    if not model.columns and kind not in (None, "label"):
        raise InputError(f"{file} has only predicted labels, not scores of kind '{kind}'.")
    if kind == "label" and (model.predicted or not model.classes):
        predicted = model.predicted or model.columns[0]
        return replace(model, columns=(), predicted=predicted, is_confidence=False)
    return model


def _answers(
    rows: Rows,
    model: ModelColumns,
    classes: tuple[str, ...],
    labelled: Array,
    scores: ReadScores | None,
    options: Options,
    positive: int | None,
) -> _Answers:
    if scores is None:
        return _Answers("label", predicted=predicted_indices(rows.table, model, classes, labelled))
    kind, values = scores.kind, scores.values
    if model.classes:
        if model.classes != classes:
            put_in_order(values, [model.classes.index(name) for name in classes])
        if kind not in ("label", "confidence"):
            return _Answers(kind, values)
        best = values.max(axis=1) if kind == "confidence" else None
        return _Answers(kind, best, values.argmax(axis=1))
    if kind == "confidence":
        predicted = predicted_indices(rows.table, model, classes, labelled)
        if len(classes) > 2:
            return _Answers(kind, values[:, 0], predicted)
        return _Answers("probability", confidence.both_classes(values[:, 0], predicted))
    if positive is None:
        raise InputError(
            f"{rows.table.name} has {len(classes)} classes ({quoted(classes)}) but only one score "
            f"column, '{model.title}'. If one of them means no label, say so with "
            f"`--no-label VALUE`. Else the column can only be of `--kind confidence`, or be "
            f"ignored with `--kind label`."
        )
    named = scored_class(rows.table.name, model, classes, options)
    if named is None:
        named = _class_that_it_predicts(model, classes, values[:, 0])
    position = positive if named is None else named
    return _Answers(kind, kinds.two_columns(values[:, 0], kind, position), None, position)


def _class_that_it_predicts(
    model: ModelColumns, classes: tuple[str, ...], score: Array
) -> int | None:
    """Where a cut of a lone score gives the file's own predictions, they show whose score it is."""
    predicted = model.predicted
    if predicted is None or not follows_from(model, predicted):
        return None
    if not says_predicted_class(predicted.name) and not holds_words(predicted):
        return None  # `approved` is 1 where the risk is low
    said = indices(predicted.labels, classes, model.truth_names)
    if not (said == 0).any() or not (said == 1).any():
        return None
    return int(score[said == 1].mean() > score[said == 0].mean())


def _counted(plain: Predictions) -> Predictions:
    unweighted = replace(plain, cases=replace(plain.cases, weights=None))
    return as_repeated_rows(unweighted, plain.cases.row_weights)


def _name(model: ModelColumns) -> str:
    if len(model.columns) > 1 or model.is_confidence:
        titles = (column.name for column in model.used) if model.is_confidence else [model.title]
        return next(filter(None, map(headers.model_name, titles)), model.title.strip("_. "))
    return model.title


def _groups(rows: Rows, labelled: Array) -> Array | None:
    if rows.group is None:
        return None
    if len(empty := np.flatnonzero(rows.group.missing & labelled)):
        raise InputError(
            f"{rows.table.place(int(empty[0]))}, column '{rows.group.name}': the group is "
            f"missing. Fill it in or remove the row."
        )
    groups, names = pd.factorize(rows.group.keys[labelled])
    if len(names) < 5:
        raise InputError(
            f"{rows.table.name}: '{rows.group.name}' has {count(len(names), 'group')}, and "
            f"resampling by group needs at least 5. Drop `--group`, or choose another column."
        )
    return np.asarray(groups)


def _account(rows: Rows, read: ReadModel, scores: ReadScores | None, reason: str) -> Iterator[Note]:
    file = rows.table.name
    if scores and scores.in_percent:
        message = "the scores run to 100, so they were read as percentages."
        yield Note("percentages", message, file=file)
    why = scores.why if scores else "it holds class names"
    message = (
        f"truth in '{rows.truth.name}'; {quoted(read.columns, 4)} read as {read.read_as} ({why})."
    )
    yield Note("read_as", message, file=file)
    if read.positive is not None:
        yield Note(
            "positive_class", f"the positive class is '{read.positive}' ({reason}).", file=file
        )
    if rows.counted and read.predictions.cases.weights is not None:
        message = (
            f"the counts add up to too many cases to hold, so {len(read.predictions.cases):,} "
            f"weighted rows stand for them. Values are exact, and intervals are too wide."
        )
        yield Note("counts_capped", message, file=file)
