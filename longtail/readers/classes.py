"""A model's list of classes, each row's place in it, and which of two classes is the positive."""

from collections.abc import Mapping

import numpy as np

from longtail.errors import InputError
from longtail.notes import Note
from longtail.predictions import Array
from longtail.readers.columns.markers import called_none
from longtail.readers.columns.names import ClassFinder, usual_spellings
from longtail.readers.columns.outline import ModelColumns
from longtail.readers.formats.table import Column, Labels, Table
from longtail.readers.limits import check_classes
from longtail.readers.options import OFF, Options
from longtail.text import quoted, sorted_classes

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


def classes_of(
    file: str, model: ModelColumns, truth: Column, options: Options
) -> tuple[tuple[str, ...], list[Note]]:
    if model.classes:
        check_classes(file, model.title, len(model.classes))
        return sorted_classes(model.classes), []
    names, notes = set(truth.labels.classes), list[Note]()
    if OFF in options.no_label:
        names.update(called_none(truth))
    if model.predicted and (len(names) != 2 or not model.columns):
        predicted, find = model.predicted.labels, ClassFinder(names)
        strays = {name for name in predicted.classes if find(name) is None}
        # NA or None is a class when the predictions name it too.
        strays |= (set(predicted.names) & set(truth.labels.names)) - names - {""}
        spelling, notes = usual_spellings(file, strays, predicted)
        names |= set(spelling.values())
        check_classes(file, model.predicted.name, len(names))
    if len(names) == 1:
        (only,) = names
        if only not in OPPOSITES:
            raise InputError(
                f"{file}: every row of '{truth.name}' is '{only}'. "
                f"Add rows of another class, or name the right column with `--truth`."
            )
        names.add(OPPOSITES[only])
    return sorted_classes(names), notes


def indices(labels: Labels, classes: tuple[str, ...], stands_for: Mapping[str, str]) -> Array:
    """Each row's place among the classes, or -1."""
    find, position = ClassFinder(classes), {name: i for i, name in enumerate(classes)}
    found = {name: find(stands_for.get(name, name)) for name in labels.names}
    return labels.indices({name: position[match] for name, match in found.items() if match})


def predicted_indices(
    table: Table, model: ModelColumns, classes: tuple[str, ...], labelled: Array
) -> Array:
    column = model.predicted
    if column is None:
        raise InputError(f"{table.name} has no column of predicted classes to go with its scores.")
    predicted = indices(column.labels, classes, model.truth_names)
    if len(unknown := np.flatnonzero((predicted < 0) & labelled)):
        cell = column.cell(row := int(unknown[0]))
        fault = f"'{cell}' is not one of the classes, {quoted(classes)}" if cell else "it is empty"
        raise InputError(
            f"{table.place(row)}, column '{column.name}': {fault}. "
            f"Correct the prediction or remove the row."
        )
    return np.maximum(predicted, 0)


def positive_class(classes: tuple[str, ...], mass: Array, options: Options) -> tuple[int, str]:
    """Which of two classes is the positive, and why. `mass` is how common each is."""
    if asked := options.positive and ClassFinder(classes)(options.positive):
        return classes.index(asked), "as asked"
    folded = [name.casefold() for name in classes]
    for usual in USUAL_POSITIVES:
        if usual in folded:
            return folded.index(usual), "by convention"
    if options.earlier_positive in classes:
        return classes.index(options.earlier_positive), "as in the first file"
    return int(mass[1] <= mass[0]), "the rarer class"


def scored_class(
    file: str, model: ModelColumns, classes: tuple[str, ...], options: Options
) -> int | None:
    """The class that a lone score is for, if the user or its header says."""
    name = options.score_class or model.named_class
    if name is None:
        return None
    if (found := ClassFinder(classes)(name)) is None:
        raise InputError(
            f"{file} has no class '{name}' for `--score-class`. Its classes are {quoted(classes)}."
        )
    return classes.index(found)
