"""From labelled rows to a `Reading`: every model in them, and what each column was used for."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from longtail.errors import InputError
from longtail.notes import Note
from longtail.readers import headers
from longtail.readers.columns.layout import find_models
from longtail.readers.details import Part, TableDetails
from longtail.readers.doubts.gather import doubts
from longtail.readers.models import FoundModel, read_model, with_details
from longtail.readers.options import Options
from longtail.readers.reading import Reading, following
from longtail.readers.rows.repeats import each_case_once
from longtail.readers.rows.rows import Rows
from longtail.readers.rows.stacks import unstacked
from longtail.readers.rows.weights import could_be_weights
from longtail.readers.schema import Role
from longtail.text import count, quoted


def read_stack(rows: Rows, options: Options) -> Reading:
    """Each stacked part is read as if it were a file of its own."""
    parts: dict[str, Reading] = {}
    for name, part in unstacked(rows, options).items():
        first = next(iter(parts.values()), None)
        part = each_case_once(replace(part, left_out=0), options)
        reading = read_rows(part, following(options, first))
        if first and reading.models[0].positive == first.models[0].positive:
            unsaid = tuple(note for note in reading.notes if note.code != "positive_class")
            reading = replace(reading, notes=unsaid)
        parts[name] = reading
    models = tuple(
        replace(model, name=_stacked_name(name, model.name, len(reading.models)))
        for name, reading in parts.items()
        for model in reading.models
    )
    readings = list(parts.values())
    roles = {name: role for reading in readings for name, role in reading.roles.items()}
    notes = [*rows.table.notes, *(note for reading in readings for note in reading.notes)]
    if unused := [c for c in rows.table.columns if c.name not in roles and c.name]:
        message = f"other columns: {quoted((c.title for c in unused), 12)}."
        # No values prove that a column holds weights, so under an unknown header it is only named.
        if not rows.weight and not options.weight and any(map(could_be_weights, unused[:12])):
            message += " If a column holds the rows' weights, name it with `--weight COLUMN`."
        notes.append(Note("unused_columns", message, file=rows.table.name))
    left_out = rows.left_out + sum(reading.rows_left_out for reading in readings)
    notes = list(dict.fromkeys(notes))
    return Reading(rows.table.name, rows.truth.name, models, left_out, tuple(notes), roles)


def _stacked_name(part: str, model: str, models_in_part: int) -> str:
    return part if part and models_in_part == 1 else ": ".join(filter(None, (part, model)))


def read_rows(rows: Rows, options: Options) -> Reading:
    """The models that stand side by side, in columns."""
    table, file = rows.table, rows.table.name
    chosen = [table.find(name, "`--score`") for name in dict.fromkeys(options.scores)]
    free = [c for c in rows.free if c in chosen or not options.names_as_detail(c.name)]
    if taken := [column for column in chosen if column.name in rows.roles]:
        role = rows.roles[taken[0].name]
        raise InputError(f"{file}: `--score` names '{taken[0].name}', which is the {role} column.")
    if not free:
        raise InputError(
            f"{file} has true classes in '{rows.truth.name}' but no scores or predicted classes. "
            f"If it holds the truth for another file, give it with `--labels FILE`."
        )
    layouts = find_models(replace(table, columns=free), rows.truth, chosen)
    used = {column for layout in layouts for column in layout.used}
    if unmatched := [column.name for column in chosen if column not in used]:
        raise InputError(
            f"{file}: `--score` names {quoted(unmatched)}, which cannot be matched to the classes "
            f"in '{rows.truth.name}'."
        )
    models = [read_model(rows, layout, options) for layout in layouts]
    roles = {**rows.roles, **_roles(models)}
    unused = [c for c in free if c.name not in roles and not headers.is_index(c.name)]
    notes = [*rows.notes, *(note for model in models for note in model.notes)]
    if unlabelled := int((~models[0].labelled).sum()):
        message = f"left out {count(unlabelled, 'row')} with no label."
        notes.append(Note("unlabelled_rows", message, file=file))
    notes += doubts(rows, models, unused, options)
    details = _details(rows, roles)
    read = tuple(with_details(model, rows, details) for model in models)
    weightless = int(np.sum(models[0].plain.cases.row_weights == 0)) if rows.weight else 0
    left_out = rows.left_out + unlabelled + weightless
    return Reading(file, rows.truth.name, read, left_out, tuple(notes), roles)


def _details(rows: Rows, roles: Mapping[str, Role]) -> TableDetails:
    """Whatever is neither the truth nor a model's."""
    describing = (None, "id", "group", "weight", "count")
    columns = [c for c in rows.table.columns if roles.get(c.name) in describing]
    columns = [c for c in columns if c.name in roles or not headers.is_index(c.name)]
    ids = next((c for c in columns if roles.get(c.name) == "id"), None)
    details = TableDetails((Part.of(rows.table, columns),), ids.title if ids else None)
    return details.with_parts((rows.elsewhere,)) if rows.elsewhere else details


def _roles(models: Sequence[FoundModel]) -> dict[str, Role]:
    roles: dict[str, Role] = {}
    for model in models:
        is_confidence = model.read.read_as == "confidence" and not model.columns.classes
        for column in model.columns.columns:
            roles[column.name] = "confidence" if is_confidence else "score"
        if model.columns.predicted:
            roles[model.columns.predicted.name] = "prediction"
    return roles
