"""JSON and JSON Lines, in any of the ways that a table is laid out in them."""

import io
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from longtail.errors import InputError
from longtail.readers import limits
from longtail.readers.formats.nested import values_by_key
from longtail.readers.formats.numpy_files import CLASS_LISTS, table_from_arrays
from longtail.readers.formats.table import Table

_OPENING = re.compile(rb'\s*(\{\s*["}]|\[\s*[\[{\]"]|\[[-+.,\deE\s]*\]\s*($|\[))')
# JSON under a comment is refused as JSON, which names the line, and not as a strange table.
_UNDER_COMMENT = re.compile(rb'(\s*(//|#|```).*\n){1,20}[\s\[]*\{\s*"')
# Inside one document, a comma would stand between these two lines.
_JSON_LINES = re.compile(rb"\s*+.*[}\]][ \t\r]*\n\s*[{\[]")
_BEFORE_A_VALUE = b",[{"
_CHUNK_BYTES = 1 << 22


def is_json(text: bytes) -> bool:
    """Whether a text opens as JSON or JSON Lines does."""
    return bool(_OPENING.match(text[:1_000_000]) or _UNDER_COMMENT.match(text[:10_000]))


def read_json(name: str, text: bytes) -> Table:
    """The table in a JSON or JSON Lines text.

    `pandas.read_json` would have to be told the layout, and takes far more memory.
    """
    if sum(map(text.count, _BEFORE_A_VALUE)) > limits.in_force().json_values:
        check_json_values(name, iter(partial(io.BytesIO(text).read, _CHUNK_BYTES), b""))
    parse = _parse_lines if _JSON_LINES.match(text[:_CHUNK_BYTES]) else _parse
    return table_from_arrays(name, _json_columns(name, parse(name, text)))


def check_json_values(name: str, chunks: Iterable[bytes]) -> None:
    """Refuse JSON with too many values, without parsing it. Commas inside strings do not count."""
    values, starts_in_string, open_escape = 0, False, b""
    for chunk in chunks:
        text = (open_escape + chunk).replace(b"\\\\", b"").replace(b'\\"', b"")
        open_escape = b"\\" if text.endswith(b"\\") else b""
        codes = np.frombuffer(text, np.uint8)
        in_string = np.logical_xor.accumulate(codes == ord('"')) ^ starts_in_string
        values += sum(map(codes[~in_string].tobytes().count, _BEFORE_A_VALUE))
        limits.check_python_values(name, values, "JSON")
        starts_in_string ^= text.count(b'"') % 2 == 1


def _parse(name: str, text: bytes, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {first_line + error.lineno - 1}, character {error.colno}: "
            f"not valid JSON ({error.msg}). Correct it, or export the file again."
        ) from error


def _parse_lines(name: str, text: bytes) -> list[Any]:
    """Many at once, as a list: that is thrice as fast, and the records share their keys."""
    limits.check_size(name, rows=text.count(b"\n") - 200)
    stream, records, first_line = io.BytesIO(text), [], 1
    while lines := stream.readlines(_CHUNK_BYTES):
        filled = [line for line in lines if not line.isspace()]
        block = []
        with suppress(json.JSONDecodeError):
            block = json.loads(b"[%b]" % b",".join(filled))
        if len(block) != len(filled):  # only one by one do they show which line is at fault
            numbered = enumerate(map(bytes.rstrip, lines), first_line)
            block = [_parse(name, line, number) for number, line in numbered if line]
        records += block
        first_line += len(lines)
    return records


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
