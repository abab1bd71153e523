"""Parquet files, with the extension types that Arrow and pandas write."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.readers import limits
from longtail.readers.formats.nested import columns_from_array, columns_from_values, is_scores
from longtail.readers.formats.table import Column, Table

_INTERVAL_BRACKETS = {
    "left": ("[", ")"),
    "right": ("(", "]"),
    "both": ("[", "]"),
    "neither": ("(", ")"),
}


def read_parquet(name: str, data: bytes) -> Table:
    """The table in a Parquet file, whose size is checked before its columns are read."""
    import pyarrow.parquet

    metadata = pyarrow.parquet.read_metadata(pa.BufferReader(data))
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    size = sum(group.total_byte_size for group in groups)
    cells = sum(chunk.num_values for chunk in chunks)
    limits.check_size(name, size, metadata.num_rows, cells, metadata.num_columns)
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data), metadata=metadata, pre_buffer=False)
    for text_bytes in _repeated_text_sizes(data, metadata, chunks):
        size += text_bytes
        limits.check_size(name, size)

    columns: list[Column] = []
    python_values = 0
    for index, field in enumerate(file.schema_arrow):  # one at a time, as each is copied
        values = file.reader.read_column(index)
        values = values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()
        found = _columns_from_field(field, values)
        if found is None:
            python_values += _leaf_count(values)
            limits.check_python_values(name, python_values, "nested cells")
            nested = values.to_pylist(maps_as_pydicts="lossy")
            found = columns_from_values(field.name, nested, lambda row: f"{name}, row {row + 1}")
        columns += found
    return Table(name, columns)


def _repeated_text_sizes(data: bytes, metadata: Any, chunks: list[Any]) -> Iterator[int]:
    """A text that repeats is stored once, so the metadata says nothing of its size when read."""
    import pyarrow.parquet

    paths = {
        chunk.path_in_schema
        for chunk in chunks
        if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page
    }
    file = pyarrow.parquet.ParquetFile(
        pa.BufferReader(data), metadata=metadata, read_dictionary=paths, pre_buffer=False
    )
    for index, field in enumerate(file.schema_arrow):
        if pa.types.is_dictionary(field.type) and field.name in paths:
            for part in file.reader.read_column(index).chunks:
                yield pc.sum(pc.binary_length(part.dictionary).take(part.indices)).as_py() or 0


def _leaf_count(values: Any) -> int:
    """How many plain values there are, inside any lists, maps and records."""
    if isinstance(values.type, pa.BaseExtensionType):
        return _leaf_count(values.storage)
    if pa.types.is_struct(values.type):
        return sum(map(_leaf_count, values.flatten()))
    return _leaf_count(values.values) if hasattr(values, "values") else len(values)


def _columns_from_field(field: Any, values: Any) -> list[Column] | None:
    """None if the cells are nested in a way that only Python objects can express."""
    # pandas registers its types on first use. Until then, only the field's metadata names them.
    metadata = field.metadata or {}
    extension = metadata.get(b"ARROW:extension:name", b"").decode(errors="replace")
    if isinstance(field.type, pa.BaseExtensionType):
        extension, values = field.type.extension_name, values.storage
    if extension == "arrow.uuid":
        return [Column(field.name, _uuid_text(values))]
    if extension == "pandas.interval":
        closed = getattr(field.type, "closed", None)
        closed = closed or json.loads(metadata[b"ARROW:extension:metadata"])["closed"]
        return [Column(field.name, _interval_text(values, closed))]
    return _columns_from_arrow(field.name, values)


def _uuid_text(values: Any) -> Any:
    digits = b"".join(values.fill_null(bytes(16)).to_pylist()).hex().encode()
    rows = np.frombuffer(digits, np.uint8).reshape(-1, 32)
    dashed = np.insert(rows, [8, 12, 16, 20], ord("-"), axis=1).ravel().view("S36")
    return pc.if_else(values.is_valid(), pa.array(dashed, pa.string()), None)


def _interval_text(values: Any, closed: str) -> Any:
    opening, closing = _INTERVAL_BRACKETS[closed]
    left, right = (end.cast(pa.string()) for end in values.flatten())
    return pc.binary_join_element_wise(opening, left, ", ", right, closing, "")


def _columns_from_arrow(title: str, values: Any) -> list[Column] | None:
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if _is_number(values.type):
        # A copy, because Arrow keeps the memory that it frees, where the metrics cannot use it.
        return columns_from_array(title, values.to_numpy(zero_copy_only=False, writable=True))
    if not pa.types.is_nested(values.type):
        binary = values.type in (pa.binary(), pa.large_binary()) or pa.types.is_fixed_size_binary(
            values.type
        )
        try:
            return [Column(title, values.cast(pa.string()))]
        except pa.ArrowInvalid:
            if binary:
                return []  # images or the like
            raise
    if not _is_number(getattr(values.type, "value_type", pa.null())):
        return None
    widths = pc.unique(pc.list_value_length(values)).to_pylist()
    if len(widths) == 1 and widths[0]:
        flat = values.flatten().to_numpy(zero_copy_only=False)
        return columns_from_array(title, flat.reshape(len(values), -1))
    are_tokens = not is_scores(title) and len(set(widths) - {None}) > 1
    return [] if are_tokens else None


def _is_number(kind: Any) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))
