"""A labelled table or array file, to train on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from longtail.errors import InputError
from longtail.notes import Note
from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.columns.evidence import could_hold_classes
from longtail.readers.columns.free_text import free_text_columns, may_be_text, texts_in
from longtail.readers.columns.names import usual_spellings
from longtail.readers.columns.truth import as_classes, by_header
from longtail.readers.formats.containers import RawFile, read_table
from longtail.readers.formats.table import Column, Table
from longtail.text import count, quoted, sorted_classes

FEW_VALUES = 10


@dataclass(frozen=True, eq=False)
class Labelled:
    classes: tuple[str, ...]
    truth: Array
    label_name: str
    numbers: Array
    """(rows, numeric features), NaN where missing."""
    categories: Array
    """(rows, columns of categories), as codes."""
    image_shape: tuple[int, ...] | None
    notes: tuple[Note, ...]
    texts: Array | None = None
    """Each row's free text, from the columns in `text_names`."""
    text_names: tuple[str, ...] = ()
    groups: Array | None = None
    group_name: str | None = None


def read_labelled(
    file: RawFile,
    label_column: str | None,
    group_column: str | None = None,
    text_columns: Sequence[str] = (),
) -> Labelled:
    table = read_table(file)
    group = table.find(group_column, "`--group`") if group_column else None
    label, guess = _find_label(table, label_column, group)
    truth = as_classes(table, label).labels
    spelling, merged = usual_spellings(table.name, truth.classes, truth)
    names = sorted_classes(spelling.values())
    labels = truth.indices({name: names.index(usual) for name, usual in spelling.items()})
    kept = labels >= 0
    if len(names) < 2 or len(names) > max(2, kept.sum() / 2) or label.fractional:
        raise InputError(
            f"{table.name}: column '{label.name}' does not look like classes, with "
            f"{count(len(names), 'different value')} in {count(int(kept.sum()), 'row')}. "
            f"Name the label column with `--truth COLUMN`."
        )
    if table.class_names and all(n.isdigit() and int(n) < len(table.class_names) for n in names):
        names = tuple(table.class_names[int(name)] for name in names)

    others = [column for column in table.columns if column not in (label, group)]
    prose = free_text_columns(table, others, text_columns)
    others = [column for column in others if column not in prose]
    dropped = [c for c in others if _identifies_rows(c) or _repeats_label(c, truth.codes)]
    features = [column for column in others if column not in dropped]
    if not features and not prose:
        worded = [column for column in dropped if column.is_text and not column.numeric]
        advice = f" If '{worded[0].name}' is free text, name it with `--text`." if worded else ""
        raise InputError(
            f"{table.name} has labels in '{label.name}' but no features to learn from.{advice}"
        )
    numeric = [column for column in features if column.numeric or column.is_vector]
    categorical = [column for column in features if column not in numeric]
    is_image = len(features) == 1 and features[0].is_vector and features[0].values.ndim > 2
    is_image = is_image and not prose

    summary = _summary(table, label, numeric, categorical, prose, dropped)
    notes = [*table.notes, Note("read_as", summary), *guess, *merged, *_unread_text(dropped)]
    notes += [] if group else _possible_groups(table, dropped)
    if not kept.all():
        left_out = sorted(set(truth.names) - truth.classes - {""})
        spelt = f" (or {quoted(left_out, last='or')})" if left_out else ""
        message = f"{table.name}: left out {count(int((~kept).sum()), 'row')} with no label{spelt}."
        notes.append(Note("unlabelled_rows", message))
    blank = np.empty((len(table), 0), dtype=np.float32)
    numbers = np.column_stack([blank, *(_numbers(table, column, is_image) for column in numeric)])
    categories = np.column_stack([blank, *(_codes(column) for column in categorical)])
    shape = None
    if is_image:
        shape = features[0].values.shape[1:]
        if len(shape) == 3 and shape[0] <= 4 < shape[2]:  # channels first, as torch keeps them
            numbers = np.moveaxis(numbers.reshape(-1, *shape), 1, -1).reshape(len(numbers), -1)
            shape = (*shape[1:], shape[0])
    return Labelled(
        names,
        labels[kept],
        label.name,
        numbers[kept],
        categories[kept],
        shape,
        tuple(notes),
        texts=texts_in(prose)[kept] if prose else None,
        text_names=tuple(column.name for column in prose),
        groups=_groups(table, group, kept) if group else None,
        group_name=group.name if group else None,
    )


def _possible_groups(table: Table, dropped: list[Column]) -> list[Note]:
    """An id that many rows repeat is likely a patient's, whom a model could learn by heart."""
    for column in dropped:
        if headers.is_id(column.name) and 1 < column.distinct_count <= 0.8 * len(column):
            text = (
                f"{count(len(column), 'row')} share {column.distinct_count:,} values of "
                f"{quoted([column.name])}. If those that share one are related, the scores may be "
                "too good: start again with --group to keep them together."
            )
            return [Note("possible_groups", text, "warning")]
    return []


def _groups(table: Table, column: Column, kept: Array) -> Array:
    if column.is_vector:
        raise InputError(f"{table.name}: `--group` needs one value a row, unlike '{column.name}'.")
    if (empty := column.missing & kept).any():
        raise InputError(
            f"{table.place(int(empty.argmax()))} has nothing in '{column.name}', so its group is "
            "unknown. Give every row one."
        )
    return np.asarray(pd.factorize(column.keys[kept])[0])


def _find_label(table: Table, named: str | None, group: Column | None) -> tuple[Column, list[Note]]:
    if named:
        label = table.find(named, "`--truth`")
        if label is group:
            raise InputError(f"`--truth` and `--group` both name '{label.name}'.")
        return label, []
    columns = [column for column in table.columns if column is not group] or table.columns
    # In a table of features, `y` may be a coordinate and `obs` a row number.
    possible = [column for column in columns if column.is_vector or could_hold_classes(column)]
    if known := by_header(table, possible):
        return known, []
    flat = [c for c in columns if not c.is_vector and not headers.is_id(c.name)] or columns
    is_first = not could_hold_classes(flat[-1]) and could_hold_classes(flat[0])
    label = flat[0] if is_first else flat[-1]
    rivals = [
        c for c in possible if c in flat and c is not label and 1 < c.distinct_count <= FEW_VALUES
    ]
    if not rivals or not table.has_header:
        return label, []
    # Only a command can name a dataset, so these notes give its options as they are, everywhere.
    text = (
        f"No column is named like a label, so the {'first' if is_first else 'last'}, "
        f"{quoted([label.name])}, is what is predicted. If it should be another, such as "
        f"{quoted([rivals[0].name])}, start again with --truth."
    )
    return label, [Note("label_guessed", text, "warning")]


def _unread_text(dropped: list[Column]) -> list[Note]:
    worded = [column.name for column in dropped if may_be_text(column)]
    if not worded:
        return []
    text = f"{quoted(worded)} went unused. If that is free text, start again with --text."
    return [Note("text_unused", text, "warning")]


def _identifies_rows(column: Column) -> bool:
    if column.is_vector or column.fractional:
        return False
    if headers.is_id(column.name) and (
        column.distinct_count > len(column) / 2 or "id" in headers.words(column.name)
    ):
        return True
    if column.numeric:  # a row number gives the label away when the file is sorted by class
        steps = np.diff(column.numbers)
        return len(steps) > 10 and bool((steps > 0).all() or (steps < 0).all())
    return column.distinct_count > max(20, len(column) / 2)


def _repeats_label(column: Column, labels: Array) -> bool:
    """As `species` does beside `target`. The header must say so, or a good feature might go."""
    named = headers.says(column.name, {"label", "labels", "target", "class"})
    if not named or not could_hold_classes(column):
        return False
    pairs = len(np.unique(column.labels.codes.astype(np.int64) * (labels.max() + 1) + labels))
    return pairs == len(column.labels.names) == labels.max() + 1


def _numbers(table: Table, column: Column, is_image: bool) -> Array:
    numbers = column.parse_numbers().reshape(len(column), -1)
    bad = np.abs(numbers) > 1e30
    if is_image or column.is_text:
        bad |= np.isnan(numbers) & (is_image or ~column.missing[:, None])
    if bad.any():
        row = int(np.argmax(bad.any(axis=1)))
        value = numbers[row][bad[row]][0] if column.is_vector else column.cell(row)
        raise InputError(
            f"{table.place(row)}, column '{column.name}': '{value}' is not a finite number. "
            f"Correct the cell, or leave it empty."
        )
    return numbers.astype(np.float32) if column.is_vector else numbers


def _codes(column: Column) -> Array:
    """Numbered by sorted name, so that the order of the rows makes no difference."""
    names = sorted(column.labels.classes)
    return column.labels.indices({name: index for index, name in enumerate(names)})


def _summary(
    table: Table,
    label: Column,
    numeric: list[Column],
    categories: list[Column],
    prose: list[Column],
    dropped: list[Column],
) -> str:
    width = sum(column.values[0].size if column.is_vector else 1 for column in numeric)
    parts = [f"{table.name}: labels in '{label.name}'"]
    if width:
        parts.append(count(width, "numeric feature"))
    if categories:
        parts.append(f"categories in {quoted(column.name for column in categories)}")
    if prose:
        parts.append(f"free text in {quoted(column.name for column in prose)}")
    if dropped:
        parts.append(
            f"left out {quoted(c.title for c in dropped)} as an id, a name or a copy of the label"
        )
    return "; ".join(parts) + "."
