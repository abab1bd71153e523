"""One prediction file, with the labels file and validation file that may go with it."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from longtail.errors import AmbiguityError, Answer, InputError
from longtail.notes import Note
from longtail.readers.formats.table import Table
from longtail.readers.options import OFF, Options
from longtail.readers.predicted.build import as_tested, build
from longtail.readers.predicted.joining import Joined, join
from longtail.readers.predicted.propose import propose
from longtail.readers.predicted.truth import NoTruthError
from longtail.readers.reading import Preview, Reading, preview

ONE_FILES_OPTIONS = ("truth", "score", "key", "model_column", "split_column")
"""Groups and weights are not among them: files that differ in those cannot be compared fairly."""


@dataclass(frozen=True, eq=False)
class ReadFile:
    """A prediction file as it was read: its test rows, any validation rows, and its first rows.

    `helper_previews` are of the labels and validation files that it was read with.
    """

    test: Reading
    validation: Reading | None = None
    preview: Preview | None = None
    helper_previews: tuple[Preview, ...] = ()


def read_file(
    table: Table,
    options: Options,
    labels: Table | None = None,
    validation: Table | None = None,
    validation_labels: Table | None = None,
) -> ReadFile:
    """Read the models in a table of predictions, with any tables of labels and validation rows."""
    if validation_labels and not validation:
        raise InputError(f"{table.name}: `--validation-labels` needs `--validation` too.")
    joined = _joined(table, labels, options)
    test, held_out = build(joined, propose(joined, options), options)
    previews = _previews(joined, test)

    if validation:
        source = f"validation rows from {validation.name}"
        source += ", in place of its own." if held_out else "."
        test = replace(test, notes=(*test.notes, Note("validation_file", source, file=table.name)))
        held_out, more = _read_validation(validation, validation_labels, test, options)
        previews += more
    return ReadFile(test, held_out and _matched(held_out, test), previews[0], tuple(previews[1:]))


def _joined(table: Table, labels: Table | None, options: Options) -> Joined:
    if labels is None:
        return Joined(_with_headers(table, None, options))
    return join(
        _with_headers(table, labels, options), _with_headers(labels, table, options), options
    )


def _with_headers(table: Table, partner: Table | None, options: Options) -> Table:
    """Each column under a header of its own, and without a row of pandas' column numbers."""
    first_row = [column.cell(0) for column in table.columns[:4] if not table.has_header]
    if first_row and first_row == [str(number) for number in range(len(table.columns))]:
        if options.first_row:
            is_header = options.first_row == "header"
        elif partner and len(table) in (len(partner), len(partner) + 1):  # the lengths show which
            is_header = len(table) > len(partner)
        elif len(first_row) == 1:
            is_header = False
        else:
            raise AmbiguityError(
                f"{table.name}: is its first row, {', '.join(first_row)}, a header or a case?",
                [
                    Answer.of("first_row", "header", comment="pandas numbers columns so"),
                    Answer.of("first_row", "case"),
                ],
            )
        table = table.take(np.arange(1, len(table))) if is_header else table

    seen, columns = Counter[str](), []
    for place, column in enumerate(table.columns):
        is_blank = place > 0 and not column.name  # as R's cbind leaves some, beside the index
        name = f"column {place + 1}" if is_blank else column.name
        seen[name] += 1
        name += f" {seen[name]}" if seen[name] > 1 else ""
        columns.append(column if name == column.name else replace(column, name=name))
    return replace(table, columns=columns)


def _previews(joined: Joined, reading: Reading) -> list[Preview]:
    """Of the file, and of any labels file."""
    roles = [use.role for use in reading.schema.uses]
    width = len(joined.own.columns)
    tables = [(joined.own, roles[:width]), (joined.labels, roles[width:])]
    return [
        preview(table, dict(zip((column.name for column in table.columns), own, strict=True)))
        for table, own in tables
        if table
    ]


def as_far_as_present(options: Options, table: Table, labels: Table | None, *also: str) -> Options:
    """The options less the columns that this file lacks, since they may be meant for another."""

    def is_present(option: str, name: str) -> bool:
        sources = {"truth": [labels or table], "score": [table]}.get(option, [table, labels])
        return name == OFF or any(source.get(name) for source in sources if source)

    changes: dict[str, Any] = {}
    for option in (*ONE_FILES_OPTIONS, *also):
        given = getattr(options, option)
        if isinstance(given, tuple):
            changes[option] = tuple(name for name in given if is_present(option, name))
        elif given and not is_present(option, given):
            changes[option] = None
    return replace(options, **changes)


def _read_validation(
    table: Table, labels: Table | None, test: Reading, options: Options
) -> tuple[Reading, list[Preview]]:
    """By the test file's schema, as far as it has the same columns."""

    schema, options = as_tested(test, options)
    weight = options.weight or next(iter(schema.names("weight", "count")), None)
    options = replace(options, truth=test.truth_column, weight=weight)
    options = as_far_as_present(options, table, labels, "group", "weight")
    kind = "count" if schema.names("count") else "sampling"
    options = replace(options, weight_kind=kind if options.weight else None)
    present = {column.name for column in table.columns}
    has_the_models = all(present.issuperset(model.columns) for model in schema.models)
    joined = _joined(table, labels, options)
    try:
        own = propose(joined, options, schema.models if has_the_models else ())
    except NoTruthError:
        raise InputError(
            f"{table.name} has no column of true classes, such as '{test.truth_column}'. Add it, "
            "or give them with `--validation-labels FILE`."
        ) from None
    scored, marked_for_tuning = build(joined, own, options)
    return marked_for_tuning or scored, _previews(joined, scored)


def _matched(held_out: Reading, test: Reading) -> Reading:
    """The validation rows' models, in the test rows' order."""
    models = held_out.models
    if len(test.models) > 1 or len(models) > 1:
        by_name = {model.name: model for model in models}
        models = tuple(by_name[model.name] for model in test.models if model.name in by_name)
    found, wanted = ([model.read_as for model in each] for each in (models, test.models))
    if found != wanted:
        own_rows = held_out.name == test.name
        raise InputError(
            f"{held_out.name}: the validation rows must hold the same models and kind of score "
            f"as {'the test rows' if own_rows else test.name}, but they read as "
            f"[{', '.join(found)}] and [{', '.join(wanted)}]. Use the same columns in both, or "
            f"give `--kind`."
        )
    return replace(held_out, models=models)
