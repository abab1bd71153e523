"""A column of true classes: one value a row, and one spelling for each class."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from longtail.errors import InputError
from longtail.names import plain_spelling
from longtail.notes import Note
from longtail.readers.formats.table import Column, Labels, Table
from longtail.readers.limits import MAX_CLASSES, check_classes
from longtail.text import listing, quoted, shorten, sorted_classes


def as_classes(table: Table, column: Column) -> Column:
    """The column with one class a row, if it has a one-hot vector in each."""
    if column.is_vector:
        values = column.values
        is_one_hot = np.isin(values, (0, 1)).all() and (values.sum(axis=1) == 1).all()
        if values.ndim > 2 or not is_one_hot:
            raise InputError(
                f"{table.name}: '{column.name}' has several values a row and is not one-hot. "
                f"Longtail needs exactly one true class a row."
            )
        column = Column(column.name, values.argmax(axis=1))
    if column.distinct_count > 2 * MAX_CLASSES:  # too many to be worth merging spellings first
        check_classes(table.name, column.name, column.distinct_count)
    check_classes(table.name, column.name, len(column.labels.classes))
    return column


def usual_spellings(
    file: str, names: Collection[str], truth: Labels
) -> tuple[dict[str, str], list[Note]]:
    """Each name's commonest spelling. 'Yes' and 'yes' are one class; 'A' and 'a' may be two."""
    rows = Counter(dict(zip(truth.names, np.bincount(truth.codes).tolist(), strict=False)))
    usual: dict[str, str] = {}
    spelling = {
        name: usual.setdefault(plain_spelling(name) if len(name) > 1 else name, name)
        for name in sorted(names, key=lambda name: (-rows[name], name))
    }
    merged = sorted(name for name in names if spelling[name] != name)
    meant = dict.fromkeys(spelling[name] for name in merged)
    message = f"{quoted(merged)} counted as {quoted(meant)}, being spelt almost alike."
    return spelling, [Note("merged_spellings", message, file=file)] if merged else []


def some_values(column: Column) -> str:
    """A few of its values, by which the reader of a question knows the column."""
    if column.is_vector:
        return ""
    names = sorted_classes(filter(None, column.labels.names))
    return listing((shorten(name, 20) for name in names), 4)
