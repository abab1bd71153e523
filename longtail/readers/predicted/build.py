"""A prediction file's rows, by its schema: each case once, parted by split and by model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from longtail.errors import InputError
from longtail.notes import Note
from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.columns.checks import combinations
from longtail.readers.details import DetailColumns, TableDetails
from longtail.readers.formats.table import Column, Table
from longtail.readers.limits import MAX_MODELS
from longtail.readers.options import Options
from longtail.readers.predicted.build_model import OutputRows, read_model
from longtail.readers.predicted.ids import without_repeats
from longtail.readers.predicted.joining import Joined
from longtail.readers.predicted.long_format import parts_of
from longtail.readers.predicted.markers import IGNORE_INDEX
from longtail.readers.predicted.propose import truth_in
from longtail.readers.predicted.weights import check_weights
from longtail.readers.reading import Reading, ReadModel
from longtail.readers.schema import Role, Schema
from longtail.text import count, quoted, sorted_classes

DESCRIBING: tuple[Role, ...] = ("other", "id", "group", "weight", "count")
"""The roles of the columns that can serve as prices or segments."""


def build(joined: Joined, schema: Schema, options: Options) -> tuple[Reading, Reading | None]:
    """The test rows' models, and the validation rows' if the file has a split with some."""
    table = joined.table
    rows = _rows(joined, schema)
    names, split = schema.columns(table, "model"), schema.column(table, "split")
    notes = list(_account(joined, schema, rows))

    scored = np.ones(len(table), dtype=bool)
    is_own_id = rows.key is not None and rows.key is not rows.group and not rows.counted
    naming = [*filter(None, [rows.key, split]), *names]
    if is_own_id and (firsts := without_repeats(table.columns, naming)) is not None:
        scored = np.isin(np.arange(len(table)), firsts)
        repeats = count(len(table) - len(firsts), "row")
        text = f"left out {repeats} repeated whole, id included, so that each case counts once."
        notes.append(Note("repeated_rows", text, file=table.name))
    tuning = np.zeros(len(table), dtype=bool)
    if split:
        scored, tuning = _split(table, split, scored, notes)

    test = _reading(rows, scored, names, schema, options)
    left_out = test.rows_left_out + int(np.sum(~scored & ~tuning))
    test = replace(test, rows_left_out=left_out, notes=(*notes, *test.notes))
    if not tuning.any():
        return test, None
    schema, options = as_tested(test, options)
    return test, _reading(rows, tuning, names, schema, options)


def as_tested(test: Reading, options: Options) -> tuple[Schema, Options]:
    """How to read validation rows. A few scores may lie within 0 to 1 where the rest do not."""
    only_ranks = {
        name for model in test.models if model.read_as == "score" for name in model.columns
    }
    models = tuple(
        replace(model, kind="score") if only_ranks.intersection(model.scores) else model
        for model in test.schema.models
    )
    positive = options.positive or test.models[0].positive
    return replace(test.schema, models=models), replace(options, positive=positive)


def _rows(joined: Joined, schema: Schema) -> OutputRows:
    table = joined.table
    truth = truth_in(table, schema.columns(table, "truth"), schema.one_hot)
    labelled = ~truth.labels.holds({"", *schema.no_label})
    if not labelled.any():
        raise InputError(f"{table.name}: `--no-label` leaves no labelled rows.")
    counts = schema.column(table, "count")
    if weight := counts or schema.column(table, "weight"):
        check_weights(table, weight, labelled, counted=counts is not None)
    outputs = replace(table, columns=schema.columns(table, "score", "confidence", "prediction"))
    key = None if schema.key is None else table.columns[schema.key]
    group = schema.column(table, "group")
    details = _details(joined, schema)
    return OutputRows(outputs, truth, labelled, key, group, weight, counts is not None, details)


def _details(joined: Joined, schema: Schema) -> TableDetails:
    """Whatever is neither the truth nor a model's. A message about a cell names its own file."""
    own, labels = joined.own, joined.labels
    roles = dict(zip(joined.table.columns, (use.role for use in schema.uses), strict=True))
    columns = [
        column
        for column in own.columns
        if roles[column] in DESCRIBING
        and (roles[column] != "other" or not headers.is_index(column.name))
    ]
    ids = next((column.title for column in columns if roles[column] == "id"), None)
    details = TableDetails((DetailColumns.of(own, columns),), ids)
    originals = labels.columns if labels else joined.theirs
    theirs = [
        original
        for original, column in zip(originals, joined.theirs, strict=True)
        if roles[column] in DESCRIBING and roles[column] != "id" and column.name
    ]
    return details.with_parts((DetailColumns.of(labels or own, theirs, joined.rows),))


def _split(table: Table, split: Column, kept: Array, notes: list[Note]) -> tuple[Array, Array]:
    """Which of the `kept` rows are scored, and which are tuned on."""
    parts = parts_of(split)
    if not parts["scored"]:
        raise InputError(
            f"{table.name}: `--split-column` needs test or validation rows, but '{split.name}' "
            f"holds {quoted(sorted_classes(split.labels.names))}."
        )
    rows = {part: kept & split.labels.holds(values) for part, values in parts.items()}
    fates = {"scored": "scored", "tuning": "validation rows", "left out": "left out"}
    if parts["tuning"] or parts["left out"]:
        told = "; ".join(
            f"the {count(int(rows[part].sum()), 'row')} of {quoted(values)} are {fates[part]}"
            for part, values in parts.items()
            if values
        )
        notes.append(Note("split_column", f"by '{split.name}', {told}.", file=table.name))
    return rows["scored"], rows["tuning"]


def _reading(
    rows: OutputRows, kept: Array, names: Sequence[Column], schema: Schema, options: Options
) -> Reading:
    """Each model's part of the `kept` rows is read as if it were a file of its own."""
    file = rows.table.name
    models: list[ReadModel] = []
    notes: list[Note] = []
    left_out = 0
    parts = _rows_by_model(rows, kept, names)
    for part_name, part in parts.items():
        in_step = replace(options, earlier_positive=models[0].positive) if models else options
        for model in schema.models:
            read, remarks = read_model(part, model, in_step)
            prefix = (
                [part_name] if len(schema.models) == 1 and part_name else [part_name, read.name]
            )
            notes += (note for note in remarks if not (models and note.code == "positive_class"))
            models.append(replace(read, name=": ".join(filter(None, prefix))))
        weightless = part.labelled & (part.weight.numbers == 0) if part.weight else False
        left_out += int(np.sum(~part.labelled | weightless))

    if names:
        titles = quoted(column.name for column in names)
        text = f"the rows were split by {titles} into {count(len(parts), 'model')}."
        notes.append(Note("stacked_models", text, file=file))
    if unlabelled := int(np.sum(kept & ~rows.labelled)):
        spelt = f" (or {quoted(schema.no_label, last='or')})" if schema.no_label else ""
        text = f"left out {count(unlabelled, 'row')} with no label{spelt}."
        # It is certain, but unlike an empty cell it is easily overlooked.
        is_unasked = IGNORE_INDEX in schema.no_label and IGNORE_INDEX not in options.no_label
        notes.append(Note("unlabelled_rows", text, "warning" if is_unasked else "info", file))
    return Reading(
        file, rows.truth.name, tuple(models), left_out, tuple(dict.fromkeys(notes)), schema
    )


def _rows_by_model(rows: OutputRows, kept: Array, names: Sequence[Column]) -> dict[str, OutputRows]:
    """Each model's rows, by its name. A table that is not in long format has the one name ''."""
    if not names:
        return {"": rows if kept.all() else rows.take(np.flatnonzero(kept))}
    whose, titles = combinations(names), quoted(column.name for column in names)
    present = np.unique(whose[kept])
    if len(present) > MAX_MODELS:
        raise InputError(
            f"{rows.table.name} stacks {len(present):,} models by {titles}, and the limit is "
            f"{MAX_MODELS}. Keep fewer, or pool them with `--model-column none`."
        )
    found: dict[str, OutputRows] = {}
    for own in (np.flatnonzero(kept & (whose == each)) for each in present):
        name = ", ".join(_part_name(column, int(own[0]), len(names) > 1) for column in names)
        part = rows.take(own)
        if len(part.truth.labels.classes) < min(2, len(rows.truth.labels.classes)):
            raise InputError(  # a misspelt name, or a row of totals
                f"{part.table.place(0)}: by {titles}, '{name}' would be a model with "
                f"{count(len(own), 'row')} and fewer than two true classes. Correct the name, "
                f"remove the row, or pool the models with `--model-column none`."
            )
        found[name if name not in found else f"{name} ({len(found) + 1})"] = part
    return found


def _part_name(column: Column, row: int, one_of_several: bool) -> str:
    value = column.labels.names[int(column.labels.codes[row])]
    speaks_for_itself = value not in ("", "True", "False") and not column.numeric
    return value if speaks_for_itself and not one_of_several else f"{column.title}={value}"


def _account(joined: Joined, schema: Schema, rows: OutputRows) -> Iterator[Note]:
    """Notes on what the columns were used for."""
    table, file = joined.table, joined.own.name
    yield from table.notes
    unused = [column for column in schema.columns(table, "other") if column.name]
    theirs = [column.title for column in unused if column in joined.theirs]
    if joined.labels:
        others = f" Its other columns: {quoted(theirs, 8)}." if theirs else ""
        yield Note(
            "labels_file", f"truth from {joined.labels.name}, {joined.how}.{others}", file=file
        )
    if rows.weight:
        meaning = "sampling weights: each row counts so much, as one case"
        if rows.counted:
            meaning = "counts: each row stands for so many independent cases"
        text = f"'{rows.weight.name}' holds {meaning}."
        if weightless := int(np.sum(rows.weight.numbers == 0)):
            text += f" That leaves out {count(weightless, 'row')} with 0."
        yield Note("weights", text, file=file)
    if rows.group and rows.group in joined.own.columns:
        text = f"rows that share a value of '{rows.group.title}' are resampled together."
        yield Note("groups", text, file=file)
    if own := [column.title for column in unused if column not in joined.theirs]:
        yield Note("unused_columns", f"other columns: {quoted(own, 12)}.", file=file)
