"""From one model's columns to its `Predictions`, with notes that say how they were read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd

from longtail.errors import InputError
from longtail.names import ClassFinder
from longtail.notes import Note
from longtail.predictions import Array, Cases, Kind, Layout, Predictions
from longtail.readers import headers
from longtail.readers.columns.checks import places_among
from longtail.readers.columns.spellings import usual_spellings
from longtail.readers.columns.structure import groups_in
from longtail.readers.details import TableDetails
from longtail.readers.formats.table import Column, Table
from longtail.readers.limits import check_classes
from longtail.readers.options import Options
from longtail.readers.predicted import scores as numbers
from longtail.readers.predicted.ids import FEWEST_GROUPS
from longtail.readers.predicted.scores import ReadScores
from longtail.readers.predicted.search import USUAL_POSITIVES
from longtail.readers.predicted.weights import as_repeated_rows
from longtail.readers.reading import ReadModel
from longtail.readers.schema import Model
from longtail.text import count, listing, quoted, sorted_classes

OPPOSITES = {"0": "1", "-1": "1", "1": "0", "True": "False", "False": "True", "yes": "no",
             "no": "yes"}  # fmt: skip


@dataclass(frozen=True, eq=False)
class OutputRows:
    """Some rows of the models' columns, and what else is known of those rows."""

    table: Table
    truth: Column
    labelled: Array
    key: Column | None
    group: Column | None
    weight: Column | None
    counted: bool
    details: TableDetails

    def take(self, rows: Array) -> "OutputRows":
        """The same, for only these rows."""
        key, group, weight = (c and c.take(rows) for c in (self.key, self.group, self.weight))
        table, truth, labelled = self.table.take(rows), self.truth.take(rows), self.labelled[rows]
        return OutputRows(
            table, truth, labelled, key, group, weight, self.counted, self.details.take(rows)
        )


def read_model(rows: OutputRows, model: Model, options: Options) -> tuple[ReadModel, list[Note]]:
    """One model's predictions on these rows, and notes on how its columns were read."""
    table, labelled = rows.table, rows.labelled
    kind = cast(Kind | None, options.kind) or model.kind
    if kind == "label" and (model.prediction or model.is_lone):
        model = Model(model.title, prediction=model.prediction or model.title)
    if not model.scores and kind not in (None, "label"):
        raise InputError(f"{table.name} has only predicted labels, not scores of kind '{kind}'.")
    by_header = {column.name: column for column in table.columns}
    predicted = None if model.prediction is None else by_header[model.prediction]

    classes, notes = _classes(rows, model, predicted)
    options = replace(options, score_class=_own_score_class(table, model, classes, options))
    cases = _cases(rows, model, classes)
    positive, reason = _positive(cases, model, options)
    columns = [by_header[name] for name in model.scores]
    read = numbers.read_scores(table, columns, labelled, kind) if columns else None
    scored = _scored_class(table, model, classes, options, positive) if model.is_lone else None
    as_kind, scores, labels = _answers(rows, model, classes, read, predicted, scored)

    kept = slice(None) if labelled.all() else labelled
    predictions = Predictions(
        cases,
        as_kind,
        None if scores is None else scores[kept],
        None if labels is None else labels[kept],
        scored_class=None if read and read.kind == "confidence" else scored,
        layout=Layout(
            headers=model.scores,
            classes=tuple(map(classes.index, model.classes)),
            numbered_truth=model.indexed,
            prediction=model.prediction if read and read.kind == "confidence" else None,
            percentages=bool(read and read.in_percent),
            decimal_comma=any(column.decimal_comma for column in columns),
        ),
    )
    found = ReadModel(
        _name(model),
        model.scores or model.columns,
        read.kind if read else "label",
        as_repeated_rows(predictions) if rows.counted else predictions,
        None if positive is None else classes[positive],
    )
    spare = ~labelled & ~read.blank if read else ~labelled
    if spare.any() and scores is not None and labels is None:
        weights = np.nan_to_num(rows.weight.numbers[spare]) if rows.weight else None
        found = replace(found, unlabelled=scores[spare], unlabelled_weights=weights)

    notes += _account(rows, model, found, read, reason, was_asked=bool(options.kind))
    if predicted and read and read.kind != "confidence":
        notes += _differences(
            table, predicted.take(np.flatnonzero(labelled)), predictions, positive
        )
    return found, notes


def _own_score_class(
    table: Table, model: Model, classes: tuple[str, ...], options: Options
) -> str | None:
    """`--score-class` is one class for all lone scores, or pairs such as `svm=ok,net.csv=ok`."""
    said = options.score_class
    if not said or "=" not in said or ClassFinder(classes)(said):
        return said
    pairs = dict(pair.partition("=")[::2] for pair in said.split(","))
    return pairs.get(model.title) or pairs.get(table.name)


def _classes(
    rows: OutputRows, model: Model, predicted: Column | None
) -> tuple[tuple[str, ...], list[Note]]:
    file, truth = rows.table.name, rows.truth.labels
    if model.classes:
        check_classes(file, model.title, len(model.classes))
        return sorted_classes(model.classes), []
    present = {truth.names[code] for code in pd.unique(truth.codes[rows.labelled])}
    spelling, notes = usual_spellings(file, present, truth)
    names = set(spelling.values())
    if predicted and (not model.scores or (model.kind == "confidence" and len(names) != 2)):
        find, said = ClassFinder(names), predicted.take(np.flatnonzero(rows.labelled)).labels
        strays, merged = usual_spellings(file, [n for n in said.classes if not find(n)], said)
        names, notes = names | set(strays.values()), notes + merged
        check_classes(file, predicted.name, len(names))
        if strays:
            text = (
                f"'{predicted.name}' predicts {quoted(sorted_classes(strays.values()))}, which no "
                f"row of '{rows.truth.name}' holds. Those rows count as wrong."
            )
            notes.append(Note("stray_predictions", text, file=file))
    if len(names) == 1:
        (only,) = names
        if only not in OPPOSITES:
            raise InputError(
                f"{file}: every row of '{rows.truth.name}' is '{only}'. "
                f"Add rows of another class, or name the right column with `--truth`."
            )
        names.add(OPPOSITES[only])
    return sorted_classes(names), notes


def _places(column: Column, model: Model, classes: tuple[str, ...]) -> Array:
    """Each row's place among the classes, or -1."""
    by_name = places_among(column, classes)
    if not model.indexed:
        return by_name
    indices = {str(index): classes.index(name) for index, name in enumerate(model.classes)}
    return np.where(by_name >= 0, by_name, column.labels.indices(indices))


def _cases(rows: OutputRows, model: Model, classes: tuple[str, ...]) -> Cases:
    truth, labelled = _places(rows.truth, model, classes), rows.labelled
    if len(unscored := np.flatnonzero(labelled & (truth < 0))):
        lacking = rows.truth.take(unscored).labels.names
        raise InputError(
            f"{rows.table.place(int(unscored[0]))}: there is no column of numbers for the true "
            f"class {quoted(lacking)}, only for {quoted(model.classes)}. Add the column, correct "
            f"the label, or leave such rows out with `--no-label VALUE`."
        )
    kept = slice(None) if labelled.all() else labelled
    groups = None
    if rows.group:
        groups, names = pd.factorize(groups_in(rows.group)[kept])
        if len(names) < FEWEST_GROUPS:
            raise InputError(
                f"{rows.table.name}: '{rows.group.name}' has {count(len(names), 'group')}, and "
                f"resampling by group needs at least {FEWEST_GROUPS}. Use `--group none`, or "
                "choose another column."
            )
    return Cases(
        classes,
        truth[kept],
        groups,
        rows.key.keys[kept] if rows.key else None,
        rows.weight.numbers[kept] if rows.weight else None,
        rows.details if labelled.all() else rows.details.take(np.flatnonzero(labelled)),
    )


def _positive(cases: Cases, model: Model, options: Options) -> tuple[int | None, str]:
    """Which of two classes is the positive, and why."""
    classes, find = cases.classes, ClassFinder(cases.classes)
    if len(classes) != 2:
        return None, ""
    preferences = [
        (options.positive, "as asked"),
        (None if options.score_class else model.named_class, "the score column names it"),
        *((name, "by convention") for name in USUAL_POSITIVES),
        (options.earlier_positive, "as in the first file"),
    ]
    for name, reason in preferences:
        if found := name and find(name):
            return classes.index(found), reason
    return int(cases.class_mass[1] <= cases.class_mass[0]), "the rarer class"


def _scored_class(
    table: Table, model: Model, classes: tuple[str, ...], options: Options, positive: int | None
) -> int | None:
    """The class that a lone score is for."""
    name = options.score_class or model.named_class or model.predicted_class
    if name is None or positive is None:
        return positive
    if (found := ClassFinder(classes)(name)) is None:
        raise InputError(
            f"{table.name} has no class '{name}' for `--score-class`. Its classes are "
            f"{quoted(classes)}."
        )
    return classes.index(found)


def _answers(
    rows: OutputRows,
    model: Model,
    classes: tuple[str, ...],
    read: ReadScores | None,
    predicted: Column | None,
    scored: int | None,
) -> tuple[Kind, Array | None, Array | None]:
    """The kind, the scores and the predicted classes of every row, labelled or not."""
    if read is None:
        return "label", None, _labels(rows, model, classes, predicted)
    kind, values = read.kind, read.values
    if model.classes:
        if model.classes != classes:
            numbers.put_in_order(values, [model.classes.index(name) for name in classes])
        if kind not in ("label", "confidence"):
            return kind, values, None
        return kind, values.max(axis=1) if kind == "confidence" else None, values.argmax(axis=1)
    if kind == "confidence":
        labels = _labels(rows, model, classes, predicted)
        if len(classes) > 2:
            return kind, values[:, 0], labels
        return "probability", numbers.from_confidence(values[:, 0], labels), None
    if scored is None:
        raise InputError(
            f"{rows.table.name} has {len(classes)} classes ({quoted(classes)}) but only one score "
            f"column, '{model.title}'. Leave one out with `--no-label VALUE`."
        )
    return kind, numbers.from_lone_score(values[:, 0], kind, scored), None


def _labels(
    rows: OutputRows, model: Model, classes: tuple[str, ...], column: Column | None
) -> Array:
    table = rows.table
    if column is None:
        raise InputError(f"{table.name} has no column of predicted classes to go with its scores.")
    predicted = _places(column, model, classes)
    if len(unknown := np.flatnonzero((predicted < 0) & rows.labelled)):
        cell = column.cell(row := int(unknown[0]))
        fault = f"'{cell}' is not one of the classes, {quoted(classes)}" if cell else "it is empty"
        raise InputError(
            f"{table.place(row)}, column '{column.name}': {fault}. "
            f"Correct the prediction or remove the row."
        )
    return np.maximum(predicted, 0)


def _name(model: Model) -> str:
    if len(model.scores) < 2 and model.kind != "confidence":
        return model.title
    titles = model.columns if model.kind == "confidence" else [model.title]
    return next(filter(None, map(headers.model_name, titles)), model.title.strip("_. "))


def _account(
    rows: OutputRows,
    model: Model,
    found: ReadModel,
    read: ReadScores | None,
    reason: str,
    was_asked: bool,
) -> Iterator[Note]:
    file, predictions = rows.table.name, found.predictions
    why = read.why if read else "it holds class names"
    if not why:
        is_confidence = model.kind == "confidence"
        why = (
            f"it is the confidence in '{model.prediction}'"
            if is_confidence
            else "the header says so"
        )
        why = "as asked" if was_asked else why
    text = f"truth in '{rows.truth.name}'; {quoted(found.columns, 4)} read as {found.read_as}"
    yield Note("read_as", f"{text} ({why}).", file=file)

    remarks = {}
    if found.positive is not None:
        remarks["positive_class"] = f"the positive class is '{found.positive}' ({reason})."
    if model.by_position:
        places = model.scores if len(model.scores) > 1 else range(len(model.classes))
        order = listing(f"{p}: {name}" for p, name in zip(places, model.classes, strict=True))
        remarks["matched_by_position"] = f"scores were matched to classes by position ({order})."
    scored = predictions.scored_class
    if (
        scored is not None
        and predictions.classes[scored] == model.predicted_class != found.positive
    ):
        remarks["score_class"] = (
            f"'{model.title}' is high where '{model.prediction}' is '{model.predicted_class}', so "
            "it is that class's score."
        )
    if read and read.in_percent:
        remarks["percentages"] = "the scores run to 100, so they were read as percentages."
    if read and model.kind == "confidence" and found.positive and (read.values < 0.5).any():
        remarks["low_confidence"] = (
            f"'{model.title}' is below one half in {count(int((read.values < 0.5).sum()), 'row')}. "
            "They keep their prediction, at a probability of 0.5."
        )
    if rows.counted and predictions.cases.weights is not None:
        remarks["counts_capped"] = (
            f"the counts add up to too many cases to hold, so {len(predictions.cases):,} "
            f"weighted rows stand for them. Values are exact, and intervals are too wide."
        )
    yield from (Note(code, text, file=file) for code, text in remarks.items())


def _differences(
    table: Table, predicted: Column, predictions: Predictions, positive: int | None
) -> Iterator[Note]:
    """How far the file's own predictions are from the decisions that its scores give."""
    scores, said = predictions.scores, places_among(predicted, predictions.classes)
    if scores is None or (said < 0).all():
        return
    decided = scores.argmax(axis=1)
    if positive is not None and predictions.kind == "probability":
        decided = np.where(scores[:, positive] >= 0.5, positive, 1 - positive)
    if differing := int(np.sum(said != decided)):
        text = f"decisions come from the scores, and '{predicted.name}' differs from them"
        # A score that only ranks may have no threshold to count at.
        text += "." if predictions.kind == "score" else f" in {count(differing, 'row')}."
        text += " `--threshold` sets another cut." * (positive is not None)
        yield Note("prediction_column_differs", text, file=table.name)
