"""One prediction file, with the labels file and validation file that may go with it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from longtail.errors import InputError
from longtail.notes import Note
from longtail.readers import headers
from longtail.readers.columns.truth import as_classes, find_truth
from longtail.readers.formats.table import Column, Table
from longtail.readers.models import Options, Reading, id_column, read_models


@dataclass(frozen=True, eq=False)
class ReadFile:
    test: Reading
    validation: Reading | None = None


def read_file(
    table: Table, options: Options, labels: Table | None = None, validation: Table | None = None
) -> ReadFile:
    if labels is None:
        test = read_models(table, options)
    else:
        truth, note = _joined_truth(table, labels, options.truth)
        test = read_models(_with_group(table, labels, options.group), options, truth)
        test = replace(test, notes=(note, *test.notes))
    if validation is None:
        return ReadFile(test)

    # The same reading must apply, even where the validation rows alone would suggest another.
    present = {column.name for column in validation.columns}
    same = replace(
        options,
        truth=test.truth_column if test.truth_column in present else None,
        positive=options.positive or test.models[0].positive,
        group=options.group if options.group in present else None,
    )
    held_out = read_models(validation, same)
    kinds = [[model.predictions.kind for model in reading.models] for reading in (test, held_out)]
    if (
        kinds[0] != kinds[1]
        and len(set(kinds[0])) == 1
        and len(kinds[0]) == len(kinds[1])
        and "score" in kinds[0]
    ):
        held_out, kinds[1] = read_models(validation, replace(same, kind="score")), kinds[0]
    if len(test.models) > 1:
        by_title = {model.title: model for model in held_out.models}
        matched = tuple(by_title[model.title] for model in test.models if model.title in by_title)
        held_out, kinds[1] = (
            replace(held_out, models=matched),
            [m.predictions.kind for m in matched],
        )
    if kinds[0] != kinds[1]:
        raise InputError(
            f"{validation.name} must hold the same models and kind of score as {table.name}, but "
            f"they read as [{', '.join(kinds[1])}] and [{', '.join(kinds[0])}]. Use the same "
            f"columns in both, or give `--kind`."
        )
    note = Note("validation_file", f"validation rows from {validation.name}.", file=table.name)
    return ReadFile(replace(test, notes=(*test.notes, note)), held_out)


def _label_rows(table: Table, labels: Table) -> tuple[np.ndarray, str]:
    """For each row of `table`, its row in `labels`."""
    ours, theirs = id_column(table), id_column(labels)
    if ours and theirs:
        rows = pd.Index(theirs.keys).get_indexer(ours.keys)
        if (rows >= 0).all() and not _just_counts(ours, theirs):
            return rows, f"joined on '{theirs.name or 'the index'}'"
        if (rows < 0).any() and not (headers.is_index(ours.name) or headers.is_index(theirs.name)):
            row = int(np.argmin(rows))
            raise InputError(
                f"{table.place(row)}: the id '{ours.cell(row)}' is not in {labels.name}. "
                f"Add its label, or remove the row."
            )
    if len(table) != len(labels):
        raise InputError(
            f"{labels.name} has {len(labels):,} labels, but {table.name} has {len(table):,} rows. "
            f"Give one label a row, or an id column in both."
        )
    return np.arange(len(table)), "matched by row order"


def _just_counts(*columns: Column) -> bool:
    """A saved index of 0, 1, 2... says nothing about which row is which."""
    return any(
        headers.is_index(column.name)
        and column.keys.dtype.kind == "i"
        and (np.diff(column.keys) == 1).all()
        for column in columns
    )


def _joined_truth(table: Table, labels: Table, named: str | None) -> tuple[Column, Note]:
    others = [column for column in labels.columns if not headers.is_id(column.name)]
    truth = (
        as_classes(labels, others[0])
        if len(others) == 1 and not named
        else find_truth(labels, named)
    )
    rows, how = _label_rows(table, labels)
    note = Note("labels_file", f"truth from {labels.name}, {how}.", file=table.name)
    return truth.take(rows), note


def _with_group(table: Table, labels: Table, group: str | None) -> Table:
    """The group column may be in either file."""
    if not group or any(column.name.casefold() == group.casefold() for column in table.columns):
        return table
    column = labels.find(group, "`--group`").take(_label_rows(table, labels)[0])
    return replace(table, columns=[*table.columns, column])
