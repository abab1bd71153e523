"""A labelled table's arrays, by its schema."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from longtail.errors import InputError
from longtail.notes import Note
from longtail.predictions import Array
from longtail.readers.columns.spellings import as_classes, usual_spellings
from longtail.readers.columns.structure import groups_in
from longtail.readers.details import without_currency
from longtail.readers.formats.table import Column, Table
from longtail.readers.labelled import leaks, structure
from longtail.readers.labelled.free_text import may_be_text, texts_in
from longtail.readers.labelled.propose import FEATURES, mostly_unique
from longtail.readers.options import DataOptions
from longtail.readers.schema import Role, Schema
from longtail.text import count, listing, quoted, sorted_classes

MOST_NAMED = 200


@dataclass(frozen=True, eq=False)
class Structure:
    """What ties rows together, with a value for each row. `names` says where each came from."""

    groups: Array | None = None
    times: Array | None = None
    parts: Array | None = None
    """Of a given split: train, validation or test, or else the name of a fold."""
    names: dict[Role, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Labelled:
    """A table to train on as arrays, with only the rows that have a label."""

    classes: tuple[str, ...]
    truth: Array
    numbers: Array
    """(rows, numeric features), NaN where missing."""
    categories: Array
    """(rows, columns of categories), as codes."""
    image_shape: tuple[int, ...] | None
    notes: tuple[Note, ...]
    structure: Structure
    texts: Array | None = None


def build(table: Table, schema: Schema, options: DataOptions) -> Labelled:
    """The truth and the features of a table, each column used as its schema says."""
    (label,) = schema.columns(table, "truth")
    values = as_classes(table, label).labels
    spelling, merged = usual_spellings(table.name, {*values.names} - {"", *schema.no_label}, values)
    classes = sorted_classes(spelling.values())
    truth = values.indices({name: classes.index(usual) for name, usual in spelling.items()})
    kept = truth >= 0
    if table.class_names and all(n.isdigit() and int(n) < len(table.class_names) for n in classes):
        classes = tuple(table.class_names[int(name)] for name in classes)

    numeric, categorical = (
        schema.columns(table, "number", "amount"),
        schema.columns(table, "category"),
    )
    prose, worded = schema.columns(table, "text"), schema.columns(table, "name")
    if not (numeric or categorical or prose):
        advice = f" If '{worded[0].name}' is free text, name it with `--text`." if worded else ""
        raise InputError(
            f"{table.name} has labels in '{label.name}' but no features to learn from.{advice}"
        )
    notes = [*table.notes, Note("read_as", _summary(table, schema)), *merged]
    if unread := [column.name for column in worded if may_be_text(column)]:
        text = f"{quoted(unread)} went unused. If that is free text, name it with `--text`."
        notes.append(Note("text_unused", text, "warning"))
    if not kept.all():
        spelt = f" (or {quoted(schema.no_label, last='or')})" if schema.no_label else ""
        message = f"{table.name}: left out {count(int((~kept).sum()), 'row')} with no label{spelt}."
        notes.append(Note("unlabelled_rows", message))

    is_image = len(numeric) == 1 and np.ndim(numeric[0].values) > 2 and not (categorical or prose)
    amounts = schema.columns(table, "amount")
    blank = np.empty((len(table), 0), dtype=np.float32)
    blocks = (
        _numbers(table, without_currency(c) if c in amounts else c, is_image) for c in numeric
    )
    numbers = np.column_stack([blank, *blocks])[kept]
    shape = numeric[0].values.shape[1:] if is_image else None
    if shape and len(shape) == 3 and shape[0] <= 4 < shape[2]:  # channels first, as in torch
        numbers = np.moveaxis(numbers.reshape(-1, *shape), 1, -1).reshape(len(numbers), -1)
        shape = (*shape[1:], shape[0])
    if not (is_image or schema.names("time")):  # a smooth trend lies on its own line too
        refuse_resampled(table.name, classes, numbers, truth[kept], options)
    return Labelled(
        classes,
        truth[kept],
        numbers,
        np.column_stack([blank, *(_codes(column) for column in categorical)])[kept],
        shape,
        tuple(notes),
        structure_of(table, schema, options, kept),
        texts_in(prose)[kept] if prose else None,
    )


def refuse_resampled(
    name: str, classes: tuple[str, ...], numbers: Array, truth: Array, options: DataOptions
) -> None:
    """Refuse rows that SMOTE seems to have made, unless the options allow them."""
    blended = None if options.allow_resampled else leaks.class_of_blends(numbers, truth)
    if blended is not None:
        raise InputError(
            f"{name}: many rows of class {quoted([classes[blended]])} are blends of two others, so "
            "it was resampled with SMOTE, and any split would test on what it trained on. Give the "
            "rows from before SMOTE, which is among the remedies here. If it never was, use "
            "`--allow-resampled`."
        )


def structure_of(table: Table, schema: Schema, options: DataOptions, kept: Array) -> Structure:
    """The groups, times and given split of a table's `kept` rows."""
    group, time = schema.column(table, "group"), schema.column(table, "time")
    split = None if options.resplit else schema.column(table, "split") or table.split
    names: dict[Role, str] = {
        "group": group.name if group else "",
        "time": time.name if time else "",
    }
    if split:
        names["split"] = split.name if split is table.split else quoted([split.name])
    return Structure(
        pd.factorize(groups_in(group)[kept])[0] if group else None,
        structure.times_in(table, time)[kept] if time else None,
        structure.parts_in(table, split.take(np.flatnonzero(kept))) if split else None,
        names,
    )


def departures(table: Table, schema: Schema, but: tuple[str, ...]) -> dict[str, object]:
    """Each use of a column that goes against what its values alone suggest, `but` these.

    A run's key lists only those, so that a new check changes no key of a table that passes it.
    """
    label = as_classes(table, schema.columns(table, "truth")[0])
    found: dict[str, object] = {}
    for column, use in zip(table.columns, schema.uses, strict=True):
        role = use.also or use.role
        if (
            role == "truth"
            and {*label.labels.names} - {"", *schema.no_label} != label.labels.classes
        ):
            found[column.name] = schema.no_label
        elif role not in ("truth", "text") and (use.also or column.name not in but):
            is_names = not (column.numeric or column.is_vector) and mostly_unique(column)
            is_idle = (
                is_names or leaks.identifies_rows(column) or leaks.is_named_copy(column, label)
            )
            if role == "amount" or is_idle == (role in FEATURES):
                found[column.name] = role if role in FEATURES else "unused"
    return found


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
            f"Correct the cell, leave it empty, or leave the column out with `--drop`."
        )
    return numbers.astype(np.float32) if column.is_vector else numbers


def _codes(column: Column) -> Array:
    """Numbered by sorted name, so that the order of the rows makes no difference."""
    names = sorted(column.labels.classes)
    return column.labels.indices({name: index for index, name in enumerate(names)})


def _summary(table: Table, schema: Schema) -> str:
    kinds: dict[str, tuple[Role, ...]] = {
        "labels": ("truth",),
        "numbers": ("number", "amount"),
        "categories": ("category",),
        "free text": ("text",),
    }
    parts = [
        f"{kind} in {quoted(names, MOST_NAMED)}"
        for kind, roles in kinds.items()
        if (names := schema.names(*roles))
    ]
    if unused := left_out(table, schema, range(len(table.columns))):
        parts.append(f"left out {unused}")
    return f"{table.name}: {'; '.join(parts)}."


def left_out(table: Table, schema: Schema, places: Iterable[int]) -> str:
    """Those of these columns that are no features, each with the reason."""
    reasons = ((table.columns[place].title, schema.uses[place].reason) for place in places)
    return listing((f"{quoted([name])} ({why})" for name, why in reasons if why), MOST_NAMED)
