"""A labelled table or array file, to train on."""

from dataclasses import dataclass

import numpy as np

from longtail.errors import InputError
from longtail.notes import Note
from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.columns.evidence import could_hold_classes
from longtail.readers.columns.names import usual_spellings
from longtail.readers.columns.truth import as_classes, by_header
from longtail.readers.formats.containers import RawFile, read_table
from longtail.readers.formats.table import Column, Table
from longtail.text import count, quoted, sorted_classes


@dataclass(frozen=True, eq=False)
class Labelled:
    classes: tuple[str, ...]
    truth: Array
    label_name: str
    numbers: Array
    """(rows, numeric features), NaN where missing."""
    categories: Array
    """(rows, text features), as codes."""
    image_shape: tuple[int, ...] | None
    notes: tuple[Note, ...]


def read_labelled(file: RawFile, label_column: str | None) -> Labelled:
    table = read_table(file)
    label = _find_label(table, label_column)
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

    others = [column for column in table.columns if column is not label]
    dropped = [c for c in others if _identifies_rows(c) or _repeats_label(c, truth.codes)]
    features = [column for column in others if column not in dropped]
    if not features:
        raise InputError(
            f"{table.name} has labels in '{label.name}' but no features to learn from."
        )
    numeric = [column for column in features if column.numeric or column.is_vector]
    text = [column for column in features if column not in numeric]
    is_image = len(features) == 1 and features[0].is_vector and features[0].values.ndim > 2

    notes = [*table.notes, Note("read_as", _summary(table, label, numeric, text, dropped)), *merged]
    if not kept.all():
        left_out = sorted(set(truth.names) - truth.classes - {""})
        spelt = f" (or {quoted(left_out, last='or')})" if left_out else ""
        message = f"{table.name}: left out {count(int((~kept).sum()), 'row')} with no label{spelt}."
        notes.append(Note("unlabelled_rows", message))
    blank = np.empty((len(table), 0), dtype=np.float32)
    numbers = np.column_stack([blank, *(_numbers(table, column, is_image) for column in numeric)])
    categories = np.column_stack([blank, *(_codes(column) for column in text)])
    shape = None
    if is_image:
        shape = features[0].values.shape[1:]
        if len(shape) == 3 and shape[0] <= 4 < shape[2]:  # channels first, as torch keeps them
            numbers = np.moveaxis(numbers.reshape(-1, *shape), 1, -1).reshape(len(numbers), -1)
            shape = (*shape[1:], shape[0])
    return Labelled(
        names, labels[kept], label.name, numbers[kept], categories[kept], shape, tuple(notes)
    )


def _find_label(table: Table, named: str | None) -> Column:
    if named:
        return table.find(named, "`--truth`")
    # In a table of features, `y` may be a coordinate and `obs` a row number.
    possible = [
        column for column in table.columns if column.is_vector or could_hold_classes(column)
    ]
    if known := by_header(table, possible):
        return known
    flat = [
        c for c in table.columns if not c.is_vector and not headers.is_id(c.name)
    ] or table.columns
    return flat[0] if not could_hold_classes(flat[-1]) and could_hold_classes(flat[0]) else flat[-1]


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
    table: Table, label: Column, numeric: list[Column], text: list[Column], dropped: list[Column]
) -> str:
    width = sum(column.values[0].size if column.is_vector else 1 for column in numeric)
    parts = [f"{table.name}: labels in '{label.name}'", count(width, "numeric feature")]
    if text:
        parts.append(f"text features {quoted(column.name for column in text)}")
    if dropped:
        parts.append(f"left out {quoted(c.title for c in dropped)} as an id or a copy of the label")
    return "; ".join(parts) + "."
