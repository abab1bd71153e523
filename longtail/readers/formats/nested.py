"""Cells of several values: score vectors, and Hugging Face's lists of labels and scores."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from longtail.errors import InputError
from longtail.readers import headers
from longtail.readers.formats.table import Column
from longtail.readers.limits import check_size
from longtail.text import shorten, sorted_classes

Place = Callable[[int], str]


def columns_from_array(name: str, array: Any) -> list[Column]:
    """The columns in a NumPy array with one row a case. A matrix of numbers is one column."""
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.dtype.kind in "iuf" or (array.dtype.kind == "b" and array.ndim > 1):
        plain = (
            np.float32
            if array.dtype.itemsize == 2 and array.dtype.kind == "f"
            else array.dtype.newbyteorder("=")
        )
        return [Column(name, array.astype(plain, copy=False))]
    if array.ndim > 1:
        return [
            c for i, part in enumerate(array.T) for c in columns_from_array(f"{name} {i + 1}", part)
        ]
    if array.dtype.kind == "S":
        array = np.strings.decode(array, errors="replace")
    return [Column(name, pa.array(array.astype(str)))]


def columns_from_values(name: str, values: Sequence[Any], place: Place) -> list[Column]:
    """The columns in a list of Python values, one a case, as JSON gives them."""
    example = next((value for value in values if value is not None), None)
    if isinstance(example, list | tuple | np.ndarray):
        if len(example) == 1 and all(
            v is None or (isinstance(v, list) and len(v) == 1) for v in values
        ):
            return columns_from_values(name, [value and value[0] for value in values], place)
        if len(example) and isinstance(example[0], dict):
            return _labelled_scores(name, values, place)
        return _vectors(name, values, place)
    if isinstance(example, dict):
        if {"type", "values"} <= example.keys():
            sparse = [v for v in values if isinstance(v, dict) and v.get("indices") is not None]
            check_size(f"Column '{name}'", cells=sum(vector["size"] for vector in sparse))
            return _vectors(name, [_spark_vector(value) for value in values], place)
        return [
            column
            for key, cells in values_by_key(f"Column '{name}'", values)
            for column in columns_from_values(f"{name}.{key}", cells, place)
        ]
    if all(type(value) is float or value is None for value in values):
        return [Column(name, np.array(values, dtype=float))]
    text = [None if value is None or value != value else str(value) for value in values]
    return [Column(name, pa.array(text, pa.string()))]


def values_by_key(name: str, records: Sequence[Any]) -> Iterator[tuple[str, list[Any]]]:
    """A list for each key that any record has, with None where a record lacks it."""
    rows = [record if isinstance(record, dict) else {} for record in records]
    keys = dict.fromkeys(key for row in rows for key in row)
    check_size(name, cells=len(rows) * len(keys), columns=len(keys))  # unlike keys multiply
    return ((key, [row.get(key) for row in rows]) for key in keys)


def _spark_vector(cell: Any) -> Any:
    if not isinstance(cell, dict) or cell.get("indices") is None:
        return cell and cell["values"]
    check_size("A sparse vector", rows=cell["size"])
    dense = np.zeros(cell["size"])
    dense[cell["indices"]] = cell["values"]
    return dense


def is_scores(name: str) -> bool:
    """Whether a header says that its column holds a model's output."""
    return headers.says(name, headers.SCORE_WORDS)


def _vectors(name: str, values: Sequence[Any], place: Place) -> list[Column]:
    try:
        return columns_from_array(name, np.array(values, dtype=float))
    except (ValueError, TypeError):
        if not is_scores(name):
            return []  # tokens or some such, which no model is read from
    width = len(next(value for value in values if value is not None))
    for row, value in enumerate(values):
        try:
            if np.array(value, dtype=float).shape != (width,):
                raise ValueError
        except (ValueError, TypeError):
            raise bad_vector(place(row), name, value, width) from None
    raise AssertionError("unreachable: the rows stack if each has the same shape")


def bad_vector(place: str, name: str, value: object, width: int) -> InputError:
    """The error for a cell that is not a vector of `width` numbers."""
    hint = " NumPy shortened it: save one column a class instead." if "..." in str(value) else ""
    return InputError(
        f"{place}, column '{name}': expected {width} numbers but found '{shorten(str(value), 60)}'."
        + (hint or " Correct the cell or remove the row.")
    )


def _labelled_scores(name: str, values: Sequence[Any], place: Place) -> list[Column]:
    """Each row's list is sorted by score, so only the labels say which class is which."""
    rows = []
    for row, value in enumerate(values):
        try:
            rows.append({str(item["label"]): item["score"] for item in value})
        except (KeyError, TypeError):
            if row == 0 and not is_scores(name):
                return []
            raise InputError(
                f"{place(row)}, column '{name}': expected a list of labels and scores but found "
                f"'{shorten(str(value), 60)}'. Correct the cell or remove the row."
            ) from None
    labels = sorted_classes(label for row in rows for label in row)
    if (
        short := next((i for i, row in enumerate(rows) if len(row) < len(labels)), None)
    ) is not None:
        raise InputError(
            f"{place(short)}, column '{name}': has scores for {len(rows[short])} of the "
            f"{len(labels)} classes. Export every class's score (top_k=None)."
        )
    title = name if is_scores(name) else f"{name} score".strip()
    return [
        column
        for label in labels
        for column in columns_from_values(f"{title}[{label}]", [row[label] for row in rows], place)
    ]
