"""NPY and NPZ files, and any other set of named arrays."""

import io
import math
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

import numpy as np

from longtail.errors import InputError
from longtail.predictions import Array
from longtail.readers import headers, limits
from longtail.readers.formats.nested import columns_from_array, columns_from_values
from longtail.readers.formats.table import Column, Table
from longtail.text import class_name, listing

CLASS_LISTS = ("classes", "classes_", "class_names", "target_names", "label_names", "id2label")
_AXES = dict.fromkeys(("x", "features", "images", "data"), "x") | dict.fromkeys(
    ("y", "labels", "label", "targets", "target"), "y"
)
NO_PICKLES = (
    "Longtail never loads pickles, because they can run code. Save plain arrays instead, as in "
    "numpy.savez('model.npz', y_true=labels, scores=scores), with text labels as .astype(str), "
    "or write a CSV file."
)


def read_npy(name: str, data: bytes) -> Table:
    """The table in an NPY file, whose one array is taken for scores."""
    check_npy_headers(name, [io.BytesIO(data)])
    return table_from_arrays(name, {"scores": _load(io.BytesIO(data))})


def read_npz(name: str, archive: zipfile.ZipFile, members: Sequence[str]) -> Table:
    """The table in an NPZ file, whose arrays are its columns."""
    check_npy_headers(name, map(archive.open, members))
    arrays = {member.removesuffix(".npy"): _load(archive.open(member)) for member in members}
    return table_from_arrays(name, arrays)


def check_npy_headers(name: str, files: Iterable[IO[bytes]]) -> None:
    """Refuse pickled arrays, and any that are too large together, before one is loaded."""
    size = cells = 0
    for file in files:
        read_header = (
            np.lib.format.read_array_header_1_0
            if np.lib.format.read_magic(file) == (1, 0)
            else np.lib.format.read_array_header_2_0
        )
        shape, _, dtype = read_header(file)
        if dtype.hasobject:
            raise InputError(
                f"{name} holds an array of Python objects, which is a pickle. {NO_PICKLES}"
            )
        size += math.prod(shape) * dtype.itemsize
        cells += math.prod(shape) * _values_in_item(dtype)
        limits.check_size(name, size, shape[0] if shape else 0, cells)


def _values_in_item(dtype: np.dtype[Any]) -> int:
    """More than one in a record array."""
    if dtype.names:
        return sum(_values_in_item(dtype[field]) for field in dtype.names)
    return math.prod(dtype.shape)


def _load(file: IO[bytes]) -> Array:
    return np.lib.format.read_array(file, allow_pickle=False)


def table_from_arrays(name: str, arrays: Mapping[str, Any]) -> Table:
    """The table that named NumPy arrays or lists make, each with one row a case."""
    listed = next((arrays[key] for key in CLASS_LISTS if key in arrays), ())
    if isinstance(listed, dict):
        listed = [listed[key] for key in sorted(listed, key=int)]
    arrays = {
        key: value
        for key, value in arrays.items()
        if key not in CLASS_LISTS and (isinstance(value, list) or np.ndim(value))
    }
    arrays, split = _concatenate_parts(name, arrays)
    if len({len(value) for value in arrays.values()}) > 1:
        sizes = listing(f"'{key}' has {len(value):,}" for key, value in arrays.items())
        raise InputError(f"{name}: every array needs one row a case, but {sizes}.")
    columns: list[Column] = []
    for key, value in arrays.items():
        limits.check_size(name, rows=len(value), columns=len(arrays))
        if isinstance(value, list):
            columns += columns_from_values(key, value, lambda row: f"{name}, row {row + 1}")
        else:
            for field in value.dtype.names or [None]:
                columns += columns_from_array(field or key, value[field] if field else value)
    names = (value.decode() if isinstance(value, bytes) else value for value in listed)
    return Table(name, columns, class_names=tuple(map(class_name, names)), split=split)


def _concatenate_parts(name: str, arrays: dict[str, Any]) -> tuple[dict[str, Any], Column | None]:
    """Keras-style `x_train`, `y_train`, `x_test` and `y_test` become one `x` and one `y`, and a
    column that says which part each row is from."""
    found: dict[str, dict[str, Any]] = {"x": {}, "y": {}}
    for key, array in arrays.items():
        said = set(headers.words(key))
        parts = said & {"train", "val", "valid", "validation", "test"}
        if len(said) == 2 and len(parts) == 1 and (axis := _AXES.get((said - parts).pop())):
            found[axis][parts.pop()] = array
    order = sorted(found["x"])
    if len(order) < 2 or order != sorted(found["y"]) or 2 * len(order) != len(arrays):
        return arrays, None
    sizes = [len(found["x"][part]) for part in order]
    if sizes != [len(found["y"][part]) for part in order]:
        raise InputError(f"{name}: each of {listing(order)} needs as many labels as it has rows.")
    joined = {axis: np.concatenate([found[axis][part] for part in order]) for axis in found}
    return joined, columns_from_array("the arrays' names", np.repeat(order, sizes))[0]
