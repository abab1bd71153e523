"""From a file's bytes to a `Table`. The content decides the format; the name never does."""

import gzip
import io
import json
import math
import re
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from longtail.errors import InputError
from longtail.notes import Note
from longtail.predictions import Array
from longtail.readers import limits
from longtail.readers.formats.decoding import to_utf8
from longtail.readers.formats.delimited import read_delimited
from longtail.readers.formats.nested import (
    columns_from_array,
    columns_from_values,
    unpack_text_cells,
    values_by_key,
)
from longtail.readers.formats.parquet import read_parquet
from longtail.readers.formats.table import Column, Table
from longtail.readers.formats.workbook import read_workbook
from longtail.text import class_name, listing, shorten

CLASS_LISTS = ("classes", "classes_", "class_names", "target_names", "label_names", "id2label")
MAX_JSON_VALUES = 20_000_000
"""Lower than for other formats, because each value is parsed into a Python object."""
_JSON_CHUNK_BYTES = 1 << 22
# NumPy and Python report their own limits as plain ValueErrors, which only the text tells apart.
_PARSER_LIMITS = {
    "Header info length": "has a record array with too many fields. Save plain arrays, or Parquet",
    "for integer string conversion": "has a number with too many digits. Save it as text",
}
NO_PICKLES = (
    "Longtail never loads pickles, because they can run code. Save plain arrays instead, as in "
    "numpy.savez('model.npz', y_true=labels, scores=scores), with text labels as .astype(str), "
    "or write a CSV file."
)


@dataclass(frozen=True, eq=False)
class RawFile:
    """A file's name and content. An upload never has a path."""

    name: str
    data: bytes

    @classmethod
    def from_path(cls, path: str | Path) -> "RawFile":
        try:
            limits.check_size(str(path), size=Path(path).stat().st_size)
            return cls(str(path), Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def read_table(file: RawFile) -> Table:
    name = file.name
    try:
        return unpack_text_cells(_dispatch(name, unzipped(file)))
    except InputError:
        raise
    except MemoryError as error:
        raise InputError(f"{name} does not fit in memory. Use a sample of its rows.") from error
    except RecursionError as error:
        raise InputError(
            f"{name} is nested too deeply to read. Save it as a table with one row a case."
        ) from error
    except Exception as error:  # each parser has its own family of errors for damaged input
        for sign, cause in _PARSER_LIMITS.items():
            if sign in str(error):
                raise InputError(f"{name} {cause}.") from error
        raise InputError(
            f"{name} is damaged or cut short ({shorten(str(error), 120)}). Save it again."
        ) from error


def unzipped(file: RawFile) -> bytes:
    if file.data[:2] != b"\x1f\x8b":
        return file.data
    # Measured first, in constant memory, so that a small file that expands hugely is refused.
    size = rows = 0
    with gzip.GzipFile(fileobj=io.BytesIO(file.data)) as stream:
        while chunk := stream.read(1 << 24):
            size, rows = size + len(chunk), rows + chunk.count(b"\n")
            limits.check_size(file.name, size=size, rows=rows - 200)
    return gzip.decompress(file.data)


def _dispatch(name: str, data: bytes) -> Table:
    if data[:1] == b"\x80" and data[1:2] in b"\x02\x03\x04\x05":
        raise InputError(f"{name} is a pickle. {NO_PICKLES}")
    if data.startswith(b"PAR1"):
        return read_parquet(name, data)
    if data.startswith(b"\x93NUMPY"):
        _check_npy_headers(name, [io.BytesIO(data)])
        return table_from_arrays(name, {"scores": _read_npy(io.BytesIO(data))})
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return read_workbook(name, data)
    if data.startswith(b"PK\x03\x04"):
        return _read_zip(name, data)
    text, encoding = to_utf8(data, name)
    if not re.search(rb"\S", text):
        raise InputError(f"{name} is empty: it has no rows. Export it again.")
    is_json = re.match(
        rb'\s*(\{\s*["}]|\[\s*[\[{\]"]|\[[-+.,\deE\s]*\]\s*($|\[))', text[:1_000_000]
    )
    # JSON under a comment is refused as JSON, which names the line, and not as a strange table.
    is_json = is_json or re.match(rb'(\s*(//|#|```).*\n){1,20}[\s\[]*\{\s*"', text[:10_000])
    table = _read_json(name, text) if is_json else read_delimited(text, name)
    if not encoding.startswith("utf"):
        table.notes.append(Note("encoding", f"read as {encoding} text.", file=name))
    return table


def _read_zip(name: str, data: bytes) -> Table:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = [member for member in archive.namelist() if not member.startswith("__MACOSX")]
        limits.check_size(name, size=sum(member.file_size for member in archive.infolist()))
        if any(member.endswith(".pkl") for member in members):
            raise InputError(f"{name} holds a pickle, as torch.save writes. {NO_PICKLES}")
        if all(member.endswith(".npy") for member in members):
            _check_npy_headers(name, map(archive.open, members))
            arrays = {member[:-4]: _read_npy(archive.open(member)) for member in members}
            return table_from_arrays(name, arrays)
        if {"[Content_Types].xml", "content.xml"}.isdisjoint(members):
            raise InputError(f"{name} is a zip archive. Unpack it, and give the files inside.")
    return read_workbook(name, data)


def _check_npy_headers(name: str, files: Iterable[IO[bytes]]) -> None:
    """The limits hold for a file's arrays together, so all are counted before any is loaded."""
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


def _read_npy(file: IO[bytes]) -> Array:
    return np.lib.format.read_array(file, allow_pickle=False)


def table_from_arrays(name: str, arrays: Mapping[str, Any]) -> Table:
    """From named NumPy arrays or lists, each with one row a case."""
    listed = next((arrays[key] for key in CLASS_LISTS if key in arrays), ())
    if isinstance(listed, dict):
        listed = [listed[key] for key in sorted(listed, key=int)]
    arrays = {
        key: value
        for key, value in arrays.items()
        if key not in CLASS_LISTS and (isinstance(value, list) or np.ndim(value))
    }
    arrays = _stack_parts(arrays)
    if len({len(value) for value in arrays.values()}) > 1:
        sizes = listing(f"'{key}' has {len(value):,}" for key, value in arrays.items())
        raise InputError(f"{name}: every array needs one row a case, but {sizes}.")
    columns: list[Column] = []
    for key, value in arrays.items():
        limits.check_size(name, rows=len(value))
        if isinstance(value, list):
            columns += columns_from_values(key, value, lambda row: f"{name}, row {row + 1}")
        else:
            for field in value.dtype.names or [None]:
                columns += columns_from_array(field or key, value[field] if field else value)
    names = (value.decode() if isinstance(value, bytes) else value for value in listed)
    return Table(name, columns, class_names=tuple(map(class_name, names)))


def _stack_parts(arrays: dict[str, Any]) -> dict[str, Any]:
    """Keras-style `x_train`, `y_train`, `x_test`, `y_test` become one `x` and one `y`."""
    parts = [re.fullmatch(r"([xy])_(train|val|valid|test)", key.lower()) for key in arrays]
    if len(parts) < 4 or not all(parts):
        return arrays
    ordered = sorted(arrays, key=str.lower)
    return {
        axis: np.concatenate([arrays[key] for key in ordered if key.lower()[0] == axis])
        for axis in "xy"
    }


def _has_too_many_values(text: bytes) -> bool:
    """Without parsing: every value in JSON follows a comma or an opening bracket."""
    marks = b",[{"
    if sum(map(text.count, marks)) <= MAX_JSON_VALUES:
        return False
    # Commas in prose are not values, so count again outside the strings.
    unescaped = np.frombuffer(text.replace(b"\\\\", b"").replace(b'\\"', b""), np.uint8)
    values, starts_in_string = 0, False
    for start in range(0, len(unescaped), _JSON_CHUNK_BYTES):
        chunk = unescaped[start : start + _JSON_CHUNK_BYTES]
        in_string = np.logical_xor.accumulate(chunk == ord('"')) ^ starts_in_string
        values += sum(map(chunk[~in_string].tobytes().count, marks))
        if values > MAX_JSON_VALUES:
            return True
        starts_in_string = bool(in_string[-1])
    return False


def _read_json(name: str, text: bytes) -> Table:
    if _has_too_many_values(text):
        raise InputError(
            f"{name} has more than {MAX_JSON_VALUES:,} values, which is the limit for JSON. "
            f"Save it as Parquet or NPZ."
        )
    try:
        content = json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise _bad_json(name, error.lineno, error) from error
        content = []
        limits.check_size(name, rows=text.count(b"\n") - 200)
        for number, line in enumerate(text.split(b"\n"), 1):
            try:
                content += [json.loads(line)] if line.strip() else []
            except json.JSONDecodeError as line_error:
                raise _bad_json(name, number, line_error) from line_error
    return table_from_arrays(name, _json_columns(name, content))


def _bad_json(name: str, line: int, error: json.JSONDecodeError) -> InputError:
    return InputError(
        f"{name}, line {line}, character {error.colno}: not valid JSON ({error.msg}). "
        f"Correct it, or export the file again."
    )


def _json_columns(name: str, content: Any) -> dict[str, Any]:
    """Any of the ways in which a table is laid out in JSON, as a list for each column."""
    if isinstance(content, list):
        if not any(isinstance(row, dict) for row in content):
            return {"scores": content}
        return dict(values_by_key(name, content))
    if isinstance(content.get("columns"), list) and "data" in content:  # pandas: split
        return {
            str(title): [row[i] for row in content["data"]]
            for i, title in enumerate(content["columns"])
        }
    if content and all(isinstance(value, dict) for value in content.values()):
        inner = next(iter(content.values()))
        if all(key.isdigit() for key in content):  # pandas: index
            return _json_columns(name, list(content.values()))
        if all(value.keys() == inner.keys() for value in content.values()):  # pandas: columns
            return {key: [cells[row] for row in inner] for key, cells in content.items()}
    lists = {
        key: value
        for key, value in content.items()
        if isinstance(value, list) and key not in CLASS_LISTS
    }
    if len(lists) == 1 and all(isinstance(row, dict) for row in next(iter(lists.values()))):
        listed = {key: content[key] for key in CLASS_LISTS if key in content}
        return _json_columns(name, *lists.values()) | listed  # records inside a wrapper
    flat: dict[str, Any] = {}
    for key, value in content.items():  # one level of grouping, as in {"models": {"a": [...]}}
        grouped = isinstance(value, dict) and key not in CLASS_LISTS
        flat |= value if grouped else {key: value}
    return {key: value for key, value in flat.items() if isinstance(value, list | dict)}
