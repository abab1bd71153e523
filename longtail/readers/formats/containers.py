"""From a file's bytes to a `Table`. The content decides the format; the name never does."""

import gzip
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from longtail.errors import InputError
from longtail.notes import Note
from longtail.readers import limits
from longtail.readers.formats.arff import is_arff, read_arff
from longtail.readers.formats.decoding import to_utf8
from longtail.readers.formats.delimited import read_delimited
from longtail.readers.formats.json_files import check_json_values, is_json, read_json
from longtail.readers.formats.numpy_files import NO_PICKLES, check_npy_headers, read_npy, read_npz
from longtail.readers.formats.parquet import read_parquet
from longtail.readers.formats.printed import unpack_text_cells
from longtail.readers.formats.table import Column, Table
from longtail.readers.formats.workbook import read_workbook
from longtail.text import shorten

_NPY_MAGIC = b"\x93NUMPY"
# NumPy and Python report their own limits as plain ValueErrors, which only the text tells apart.
_PARSER_LIMITS = {
    "Header info length": "has a record array with too many fields. Save plain arrays, or Parquet",
    "for integer string conversion": "has a number with too many digits. Save it as text",
}


@dataclass(frozen=True, eq=False)
class RawFile:
    """A file's name and content. An upload never has a path."""

    name: str
    data: bytes

    @classmethod
    def from_path(cls, path: str | Path, name: str | None = None) -> "RawFile":
        """Read a file from disk. Others see its name in notes, so by default that has no folder."""
        try:
            limits.check_size(str(path), size=Path(path).stat().st_size)
            return cls(name or Path(path).name, Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def read_table(file: RawFile, encoding: str | None = None) -> Table:
    """The table in a file of any known format. A text's `encoding` is guessed if not given."""
    name = file.name
    try:
        limits.check_size(name, size=len(file.data))
        table = _dispatch(name, unzipped(file), encoding)
        return unpack_text_cells(_without_copied_columns(table))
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
    """A file's content, decompressed within the limits if it is gzip."""
    if file.data[:2] != b"\x1f\x8b":
        return file.data
    # Measured first, in constant memory, so that a small file that expands hugely is refused.
    opening = next(_measured_chunks(file), b"")
    if opening.startswith(_NPY_MAGIC):
        check_npy_headers(file.name, [io.BytesIO(opening)])
    elif is_json(opening):
        check_json_values(file.name, _measured_chunks(file))
    size = sum(map(len, _measured_chunks(file)))
    with gzip.open(io.BytesIO(file.data)) as stream:
        return stream.read(size)  # told the size, it needs no second copy


def _measured_chunks(file: RawFile) -> Iterator[bytes]:
    size = rows = 0
    with gzip.open(io.BytesIO(file.data)) as stream:
        while chunk := stream.read(1 << 22):
            size += len(chunk)
            rows += chunk.count(b"\n") or chunk.count(b"\r")
            limits.check_size(file.name, size=size, rows=rows - 200)
            yield chunk


def _dispatch(name: str, data: bytes, encoding: str | None) -> Table:
    if data[:1] == b"\x80" and data[1:2] in b"\x02\x03\x04\x05":
        raise InputError(f"{name} is a pickle. {NO_PICKLES}")
    if data.startswith(b"PAR1"):
        return read_parquet(name, data)
    if data.startswith(_NPY_MAGIC):
        return read_npy(name, data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return read_workbook(name, data)
    if data.startswith(b"PK\x03\x04"):
        return _read_zip(name, data)
    return _read_text(name, data, encoding)


def _read_text(name: str, data: bytes, encoding: str | None) -> Table:
    text, read_as = to_utf8(data, name, encoding)
    if not re.search(rb"\S", text):
        raise InputError(f"{name} is empty: it has no rows. Export it again.")
    read = read_json if is_json(text) else read_arff if is_arff(text) else read_delimited
    table = read(name, text)
    if not encoding and not read_as.startswith(("utf", "ascii")):
        message = f"read as {read_as} text. If names look wrong, correct that with `--encoding`."
        table.notes.append(Note("encoding", message, file=name))
    return replace(table, encoding=None if text.isascii() else read_as)


def _read_zip(name: str, data: bytes) -> Table:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = [member for member in archive.namelist() if not member.startswith("__MACOSX")]
        limits.check_size(name, size=sum(member.file_size for member in archive.infolist()))
        if any(member.endswith(".pkl") for member in members):
            raise InputError(f"{name} holds a pickle, as torch.save writes. {NO_PICKLES}")
        if all(member.endswith(".npy") for member in members):
            return read_npz(name, archive, members)
        if {"[Content_Types].xml", "content.xml"}.isdisjoint(members):
            raise InputError(f"{name} is a zip archive. Unpack it, and give the files inside.")
    return read_workbook(name, data)


def _without_copied_columns(table: Table) -> Table:
    """A column that repeats the header and values of an earlier one, as a merge leaves it."""
    first_called: dict[str, Column] = {}
    kept = []
    for column in table.columns:
        first = first_called.setdefault(column.name, column)
        if first is column or not first.has_same_values(column):
            kept.append(column)
    return replace(table, columns=kept)
