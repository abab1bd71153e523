"""From the models of several files to one `Comparison`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from longtail.errors import InputError
from longtail.names import ClassFinder
from longtail.notes import Note, merge_files
from longtail.predictions import Array, Cases, Comparison, Predictions, Run
from longtail.readers.details import DetailColumns, TableDetails
from longtail.readers.files import ReadFile
from longtail.readers.limits import MAX_MODELS
from longtail.text import quoted, sorted_classes

_OTHER_ORDER = "row orders or cases"


def combine(files: Sequence[ReadFile], names: Sequence[str] | None = None) -> Comparison:
    """One comparison of all the files' models, on the classes that they share.

    Rows are paired when the truths agree, and so do the ids where there are any.
    """
    names = names or model_names(files)
    if len(names) > MAX_MODELS:
        raise InputError(
            f"There are {len(names)} models, and the limit is {MAX_MODELS}. Give fewer."
        )
    classes = _shared_classes(files)
    positive = files[0].test.models[0].positive if len(classes) == 2 else None
    # One class is positive for all the models, whatever a later file would have had alone.
    notes = [
        note
        for file in files
        for note in file.test.notes
        if note.code != "positive_class" or file.test.models[0].positive == positive
    ]
    runs: list[Run] = []
    for file in files:
        for index, model in enumerate(file.test.models):
            test = on_classes(model.predictions, classes)
            if runs:
                test, remarks = _aligned(test, runs[0].test.cases, file.test.name)
                notes += remarks
            validation = None
            if file.validation:
                validation = on_classes(file.validation.models[index].predictions, classes)
            run = Run(test, validation=validation, unlabelled_weights=model.unlabelled_weights)
            if model.unlabelled is not None:
                run = replace(run, unlabelled=_widen(model.unlabelled, model.predictions, classes))
            runs.append(run)

    comparison = Comparison(
        {name: (run,) for name, run in zip(names, runs, strict=True)},
        positive=(positive,) if positive else (),
        settings={"files": [file.test.name for file in files]},
        notes=tuple(merge_files(notes)),
    )
    return _sharing_rows(comparison, "files" if len(files) > 1 else "models")


def side_by_side(first: Comparison, second: Comparison) -> Comparison:
    """Two comparisons of one model each, on the same classes, as one."""
    ((name, (run,)),) = second.models.items()
    test, _ = _aligned(run.test, first.cases, name)
    models = {**first.models, name: (replace(run, test=test),)}
    return _sharing_rows(Comparison(models, notes=(*first.notes, *second.notes)), "files")


def _sharing_rows(comparison: Comparison, whose: str) -> Comparison:
    """With the columns that paired models share, or else with a warning that they are unpaired."""
    every = [run.test.cases for run in comparison.runs]
    if comparison.paired:
        details = (cases.details for cases in every)
        parts = [part for each in details if isinstance(each, TableDetails) for part in each.parts]
        return with_columns(comparison, parts)
    cause = _difference(every)
    message = f"The {whose}' {cause} differ, so the comparison is unpaired and less sensitive."
    if cause == _OTHER_ORDER and any(cases.ids is None for cases in every):
        message += " If a column names each case, give it with `--key COLUMN`."
    return replace(comparison, notes=(*comparison.notes, Note("unpaired", message, "warning")))


def with_columns(comparison: Comparison, parts: Sequence[DetailColumns]) -> Comparison:
    """A comparison whose models all have these further columns, so that one file can hold them."""

    def described(run: Run) -> Run:
        cases = run.test.cases
        own = cases.details
        if not isinstance(own, TableDetails):
            own = TableDetails((DetailColumns((), "The data"),))
        details = own.with_parts(tuple(parts))
        if details is cases.details:
            return run
        return replace(run, test=replace(run.test, cases=replace(cases, details=details)))

    models = {name: tuple(map(described, runs)) for name, runs in comparison.models.items()}
    return replace(comparison, models=models)


def _aligned(test: Predictions, first: Cases, file: str) -> tuple[Predictions, list[Note]]:
    """The rows in the first model's order, where their ids give one."""
    order = test.cases.order_to_match(first)
    if order is None:
        return test, []
    return test.take(order), [
        Note("joined_on_id", "rows were put in order by their ids.", file=file)
    ]


def _difference(every: Sequence[Cases]) -> str:
    first = every[0]
    if len({cases.weights is None for cases in every}) > 1:
        return "weights"
    if len({len(cases) for cases in every}) > 1:
        return "numbers of rows"
    if not all(np.array_equal(cases.truth, first.truth) for cases in every):
        same_counts = all(np.array_equal(c.class_counts, first.class_counts) for c in every)
        return _OTHER_ORDER if same_counts else "true classes"
    same_weights = all(np.array_equal(cases.row_weights, first.row_weights) for cases in every)
    return "ids" if same_weights else "weights"


def with_priors(
    comparison: Comparison, train_counts: Array | None, source_priors: Mapping[str, Array]
) -> Comparison:
    """A comparison with its training counts, and with each model's source prior.

    That is the training prior, unless `source_priors` gives the model another.
    """
    usual = None if train_counts is None else train_counts / train_counts.sum()

    def told(run: Run, prior: Array | None) -> Run:
        if prior is not None and train_counts is not None:
            prior = np.where(train_counts > 0, prior, 0)  # no rebalancing conjures up a class
        validation = run.validation and replace(run.validation, prior=prior)
        return replace(run, test=replace(run.test, prior=prior), validation=validation)

    models = {
        name: tuple(told(run, source_priors.get(name, usual)) for run in runs)
        for name, runs in comparison.models.items()
    }
    return replace(comparison, models=models, train_counts=train_counts)


def model_names(files: Sequence[ReadFile]) -> list[str]:
    """The shortest description that tells the models apart."""
    choices = []
    for file in files:
        path = PurePath(file.test.name)
        stem = re.sub(r"(\.[A-Za-z]\w{1,6})?(\.gz)?$", "", path.name) or path.name
        for model in file.test.models:
            if len(file.test.models) == 1:
                choices.append(
                    [stem, f"{path.parent.name}/{stem}".lstrip("/"), path.name, str(path)]
                )
            else:
                title = model.name or stem
                choices.append(
                    [title, f"{stem}: {title}", f"{path.name}: {title}", f"{path}: {title}"]
                )
    names: list[str] = []
    for mine in choices:
        unique = (
            n for level, n in enumerate(mine) if sum(other[level] == n for other in choices) == 1
        )
        name = base = next(unique, mine[0])
        copy = 1
        while name in names:
            copy += 1
            name = f"{base} ({copy})"
        names.append(name)
    return names


def _shared_classes(files: Sequence[ReadFile]) -> tuple[str, ...]:
    first = files[0].test
    classes = set(first.models[0].predictions.classes)
    readings = [reading for file in files for reading in (file.test, file.validation) if reading]
    for reading in readings:
        for model in reading.models:
            own, find = model.predictions.classes, ClassFinder(classes)
            new = {name for name in own if find(name) is None}
            if new and (
                len(own) - len(new) < 2 or first.models[0].predictions.scored_class is not None
            ):
                raise InputError(
                    f"{reading.name} has the classes {quoted(own)}, but {first.name} has "
                    f"{quoted(sorted_classes(classes))}. Use the same class names in every file."
                )
            classes |= new
    return sorted_classes(classes)


def _positions(predictions: Predictions, classes: tuple[str, ...]) -> Array:
    find = ClassFinder(classes)
    return np.array(
        [classes.index(find(name) or name) for name in predictions.classes], dtype=np.int32
    )


def _widen(scores: Array, predictions: Predictions, classes: tuple[str, ...]) -> Array:
    """A class that a model has no column for is one that it never predicts."""
    if predictions.classes == classes or scores.ndim == 1:
        return scores
    never = {"probability": 0.0, "score": scores.min() - 1}.get(predictions.kind, -np.inf)
    wide = np.full((len(scores), len(classes)), never)
    wide[:, _positions(predictions, classes)] = scores
    return wide


def on_classes(predictions: Predictions, classes: tuple[str, ...]) -> Predictions:
    """The same predictions over a wider or reordered list of classes."""
    if predictions.classes == classes:
        return predictions
    position, lone = _positions(predictions, classes), predictions.scored_class
    layout = predictions.layout
    return replace(
        predictions,
        cases=replace(predictions.cases, classes=classes, truth=position[predictions.truth]),
        scores=None
        if predictions.scores is None
        else _widen(predictions.scores, predictions, classes),
        predicted=None if predictions.predicted is None else position[predictions.predicted],
        scored_class=None if lone is None or len(classes) > 2 else int(position[lone]),
        layout=replace(layout, classes=tuple(position[list(layout.classes)].tolist())),
    )
