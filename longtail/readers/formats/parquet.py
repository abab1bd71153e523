"""Parquet files, with the extension types that Arrow and pandas write."""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.readers import limits
from longtail.readers.formats.nested import columns_from_array, columns_from_values
from longtail.readers.formats.table import Column, Table

_INTERVAL_BRACKETS = {
    "left": ("[", ")"),
    "right": ("(", "]"),
    "both": ("[", "]"),
    "neither": ("(", ")"),
}


def read_parquet(name: str, data: bytes) -> Table:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
    cells = sum(group.column(i).num_values for group in groups for i in range(group.num_columns))
    size = sum(group.total_byte_size for group in groups)
    limits.check_size(name, size, file.metadata.num_rows, cells, file.metadata.num_columns)
    content, columns = file.read(), []
    for field, chunks in zip(content.schema, content.columns, strict=True):
        columns += _columns_from_field(name, field, chunks.combine_chunks())
    return Table(name, columns)


def _columns_from_field(name: str, field: Any, values: Any) -> list[Column]:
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
    return _columns_from_arrow(name, field.name, values)


def _uuid_text(values: Any) -> Any:
    digits = b"".join(values.fill_null(bytes(16)).to_pylist()).hex().encode()
    rows = np.frombuffer(digits, np.uint8).reshape(-1, 32)
    dashed = np.insert(rows, [8, 12, 16, 20], ord("-"), axis=1).ravel().view("S36")
    return pc.if_else(values.is_valid(), pa.array(dashed, pa.string()), None)


def _interval_text(values: Any, closed: str) -> Any:
    opening, closing = _INTERVAL_BRACKETS[closed]
    left, right = (end.cast(pa.string()) for end in values.flatten())
    return pc.binary_join_element_wise(opening, left, ", ", right, closing, "")


def _columns_from_arrow(name: str, title: str, values: Any) -> list[Column]:
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if pa.types.is_integer(values.type) or pa.types.is_floating(values.type):
        return columns_from_array(title, values.to_numpy(zero_copy_only=False))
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
    if (
        pa.types.is_floating(getattr(values.type, "value_type", pa.null()))
        and not values.null_count
    ):
        widths = pc.list_value_length(values).to_numpy()
        if len(widths) and (widths == widths[0]).all():
            flat = values.flatten().to_numpy(zero_copy_only=False)
            return columns_from_array(title, flat.reshape(len(widths), -1))
    cells = values.to_pylist(maps_as_pydicts="lossy")
    return columns_from_values(title, cells, lambda row: f"{name}, row {row + 1}")
