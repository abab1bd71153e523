"""One prediction file, with the labels file and validation file that may go with it."""

from dataclasses import dataclass, replace

from longtail.errors import InputError
from longtail.notes import Note
from longtail.readers.formats.table import Table
from longtail.readers.options import OFF, Options
from longtail.readers.reading import Preview, Reading, preview
from longtail.readers.rows.labelling import labelled_rows
from longtail.readers.rows.rows import Rows
from longtail.readers.rows.splits import split_rows
from longtail.readers.rows.weights import with_weights
from longtail.readers.schema import Role
from longtail.readers.tables import read_stack


@dataclass(frozen=True, eq=False)
class ReadFile:
    """`helper_previews` are of the labels and validation files that it was read with."""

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
    test_rows, tuning_rows = _rows(table, options, labels)
    test = read_stack(test_rows, options)
    first_rows = preview(table, test.roles)
    helpers = [_labels_preview(labels, table, test_rows, test)] if labels else []
    same = replace(options, positive=options.positive or test.models[0].positive)
    if validation is not None:
        same = _for_another_file(same, test, validation, validation_labels)
        try:
            others, marked_for_tuning = _rows(validation, same, validation_labels)
        except InputError as error:  # there, `--labels` is the wrong advice
            raise InputError(error.message.replace("`--labels", "`--validation-labels")) from error
        source = f"validation rows from {validation.name}"
        source += ", in place of its own." if tuning_rows else "."
        tuning_rows = marked_for_tuning or others
        test = replace(test, notes=(*test.notes, Note("validation_file", source, file=table.name)))
    elif validation_labels is not None:
        raise InputError(f"{table.name}: `--validation-labels` needs `--validation` too.")
    if tuning_rows is None:
        return ReadFile(test, None, first_rows, tuple(helpers))
    held_out = _read_alike(tuning_rows, same, test)
    warnings = (note for note in held_out.notes if note.level == "warning" and validation)
    if validation:
        helpers.append(preview(validation, held_out.roles))
        if validation_labels:
            helpers.append(_labels_preview(validation_labels, validation, tuning_rows, held_out))
    test = replace(test, notes=(*test.notes, *warnings))
    return ReadFile(test, held_out, first_rows, tuple(helpers))


def _labels_preview(labels: Table, table: Table, rows: Rows, reading: Reading) -> Preview:
    """A labels file gives the truth, the ids joined on, and any column that `table` lacks."""
    own = {column.name for column in table.columns}
    roles: dict[str, Role] = {
        name: role
        for name, role in reading.roles.items()
        if name not in own or rows.roles.get(name) == "id"
    }
    if rows.key:
        roles[rows.key.name] = "id"
    for column in rows.guess.sources if rows.guess else (rows.truth,):
        roles[column.name] = "truth"
    return preview(labels, roles)


def _rows(table: Table, options: Options, labels: Table | None) -> tuple[Rows, Rows | None]:
    return split_rows(with_weights(labelled_rows(table, options, labels), options), options)


def _for_another_file(
    options: Options, test: Reading, validation: Table, labels: Table | None
) -> Options:
    """The test file's columns apply where the validation file has them too."""
    tables = [validation, labels] if labels else [validation]
    present = {column.name.casefold() for table in tables for column in table.columns} | {OFF}

    def if_present(name: str | None) -> str | None:
        return name if name and name.strip().casefold() in present else None

    has_same_truth = any(column.name == test.truth_column for column in tables[-1].columns)
    weights = (name for name, role in test.roles.items() if role in ("weight", "count"))
    weight = if_present(options.weight or next(weights, None))
    kind = "count" if "count" in test.roles.values() else "sampling"
    return replace(
        options,
        truth=test.truth_column if has_same_truth else None,
        group=if_present(options.group),
        key=if_present(options.key),
        split_column=if_present(options.split_column),
        weight=weight,
        weight_kind=kind if weight else None,
    )


def _read_alike(rows: Rows, options: Options, test: Reading) -> Reading:
    """The same reading must apply, even where the validation rows alone would suggest another."""
    wanted = [model.read_as for model in test.models]
    held_out = _matched(read_stack(rows, options), test)
    found = [model.read_as for model in held_out.models]
    depends_on_rows = not {"score", "confidence"}.isdisjoint([*wanted, *found])
    can_be_forced = len(set(wanted)) == 1 and len(found) == len(wanted) and "label" not in found
    if found != wanted and depends_on_rows and can_be_forced:
        held_out = _matched(read_stack(rows, replace(options, kind=wanted[0])), test)
        found = [model.read_as for model in held_out.models]
    if found != wanted:
        own_rows = held_out.name == test.name
        raise InputError(
            f"{held_out.name}: the validation rows must hold the same models and kind of score "
            f"as {'the test rows' if own_rows else test.name}, but they read as "
            f"[{', '.join(found)}] and [{', '.join(wanted)}]. Use the same columns in both, or "
            f"give `--kind`."
        )
    return held_out


def _matched(held_out: Reading, test: Reading) -> Reading:
    """The validation rows' models, in the test rows' order."""
    if len(test.models) == 1 and len(held_out.models) == 1:
        return held_out
    by_name = {model.name: model for model in held_out.models}
    return replace(
        held_out, models=tuple(by_name[m.name] for m in test.models if m.name in by_name)
    )
