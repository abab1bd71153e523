"""One prediction file, with the labels file and validation file that may go with it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from longtail.errors import InputError
from longtail.notes import Note
from longtail.readers import headers
from longtail.readers.columns.keys import id_candidates
from longtail.readers.columns.truth import as_classes, find_truth
from longtail.readers.formats.table import Column, Table
from longtail.readers.joining import Join, join
from longtail.readers.models import Options, Reading, read_models
from longtail.readers.repeats import rows_without_repeats
from longtail.text import count


@dataclass(frozen=True, eq=False)
class ReadFile:
    test: Reading
    validation: Reading | None = None


def read_file(
    table: Table, options: Options, labels: Table | None = None, validation: Table | None = None
) -> ReadFile:
    test = _read_cases(table, options, labels)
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
    held_out = _read_cases(validation, same)
    kinds = [[model.predictions.kind for model in reading.models] for reading in (test, held_out)]
    if (
        kinds[0] != kinds[1]
        and len(set(kinds[0])) == 1
        and len(kinds[0]) == len(kinds[1])
        and "score" in kinds[0]
    ):
        held_out, kinds[1] = _read_cases(validation, replace(same, kind="score")), kinds[0]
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


def _read_cases(table: Table, options: Options, labels: Table | None = None) -> Reading:
    """Give each row its label and count it once, and then read the models."""
    notes: list[Note] = []
    truth = key = None
    if labels is not None:
        joined = join(table, labels, options.truth)
        notes += _join_notes(table, labels, joined)
        truth = _truth_in(labels, joined, options.truth).take(joined.rows)
        if len(joined.keys) == 1:  # as the labels file spells it, which all the models share
            key = joined.keys[0][1].take(joined.rows)
        table = _after_joining(table, labels, joined, options)

    group = table.find(options.group, "`--group`") if options.group else None
    ids = [key] if key and not group else id_candidates(table, [group])
    kept = rows_without_repeats([*table.columns, *([truth] if truth else [])], ids)
    repeats = 0 if kept is None else len(table) - len(kept)
    if kept is not None:
        message = (
            f"left out {count(repeats, 'row')} repeated whole, "
            f"'{ids[0].title}' included, so that each case counts once."
        )
        notes.append(Note("repeated_rows", message, "warning", file=table.name))
        table, truth, key = table.take(kept), truth and truth.take(kept), key and key.take(kept)
    reading = read_models(table, options, truth, key)
    left_out = reading.rows_left_out + repeats
    return replace(reading, rows_left_out=left_out, notes=(*notes, *reading.notes))


def _truth_in(labels: Table, joined: Join, named: str | None) -> Column:
    keys = [theirs for _, theirs in joined.keys]
    others = [c for c in labels.columns if c not in keys and not headers.is_id(c.name)]
    if len(others) == 1 and not named:
        return as_classes(labels, others[0])
    return find_truth(labels, named, keys)


def _join_notes(table: Table, labels: Table, joined: Join) -> Iterator[Note]:
    yield Note("labels_file", f"truth from {labels.name}, {joined.how}.", file=table.name)
    if joined.doubt:
        message = (
            f"rows may have the wrong labels from {labels.name}: they were {joined.how}, but "
            f"{joined.doubt}. Give both files an id column with the same header and values."
        )
        yield Note("doubtful_join", message, "warning", file=table.name)


def _after_joining(table: Table, labels: Table, joined: Join, options: Options) -> Table:
    """A key is no score, and the group column may be in either file."""
    asked_for = {name.strip().casefold() for name in (*options.scores, options.group) if name}
    spent = [mine for mine, _ in joined.keys if mine.name.casefold() not in asked_for]
    columns = [column for column in table.columns if column not in spent] or list(table.columns)
    group = options.group
    if group and not any(column.name.casefold() == group.casefold() for column in columns):
        columns.append(labels.find(group, "`--group`").take(joined.rows))
    return replace(table, columns=columns)
