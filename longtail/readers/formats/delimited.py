"""Delimited text: the rows of a table, among titles, comments and footers."""

import csv
import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from longtail.errors import InputError
from longtail.predictions import Array
from longtail.readers.formats.header_row import (
    first_table_row,
    is_fraction,
    table_from_cells,
    usual_width,
)
from longtail.readers.formats.separators import QUOTED_CELL, find_separator
from longtail.readers.formats.table import Table
from longtail.readers.limits import check_size
from longtail.text import shorten

OPENING_ROWS = 200
"""Titles and the header are looked for in these."""
_LONGEST_ROW = 1 << 22
_ROW = re.compile(rf'(?:[^\n"]++|{QUOTED_CELL}|")*+'.encode())


def read_delimited(name: str, data: bytes) -> Table:
    """`data` is UTF-8 with plain line ends."""
    line_count = data.count(b"\n")
    check_size(name, rows=line_count - OPENING_ROWS)
    separator = find_separator(_opening(data))
    if separator == " ":
        data = _single_spaced(data)
    opening = _opening(data)
    rows = [_split(line, separator) for line in opening]
    start = first_table_row(rows, opening)
    width = usual_width(rows[start:])
    check_size(name, cells=(line_count - start - 1) * width, columns=width)

    # The first row is kept apart, since a header may be a cell shorter or longer than the rest.
    first = rows[start] if start < len(rows) else []
    if first and re.match(r"#\s", opening[start]):  # as numpy.savetxt writes a header
        first = _split(opening[start][1:].strip(), separator)
    if len(first) == width - 1 and start + 1 < len(rows) and not any(map(is_fraction, first)):
        first = ["", *first] if rows[start + 1][-1].strip() else [*first, ""]  # R omits one
    if any(cell.strip() for cell in first[width:]):
        raise InputError(
            f"{name}, row {start + 1}: there are {len(first)} cells here but {width} in the rows "
            f"below. Give every row the same columns."
        )
    offset = sum(len(line.encode()) + 1 for line in opening[: start + 1])
    body = memoryview(data)[offset:]
    columns, lines = _parse_body(body, separator, width, name, start + 2, b'"' in data)
    first = (first + [""] * width)[:width]
    return table_from_cells(name, first, columns, start + 1, lines, separator != ",")


def _opening(data: bytes) -> list[str]:
    """The first rows. A row is one line, unless a quoted cell runs over several."""
    rows: list[str] = []
    start = 0
    while start < len(data) and len(rows) < OPENING_ROWS:
        row = _ROW.match(data, start, start + _LONGEST_ROW)
        assert row, "the pattern matches anything"
        rows.append(row[0].decode(errors="replace"))
        start = row.end() + 1
    return rows


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return line.split(separator)


def _single_spaced(data: bytes) -> bytes:
    if b'"' in data:
        data = re.sub(rb'("[^"\n]*")|[ \t]+', lambda match: match[1] or b" ", data)
    elif b"  " in data or b"\t" in data:
        data = re.sub(rb"[ \t]+", b" ", data)
    return data.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")


def _parse_body(
    body: memoryview, separator: str, width: int, name: str, first_line: int, has_quotes: bool
) -> tuple[list[Any], Array]:
    """Every cell as text, so that no class name is mistaken for a number or a missing value."""
    if not len(body):
        return [pa.array([], pa.string())] * width, np.empty(0, dtype=int)
    if has_quotes and separator != " " and f'{separator} "'.encode() in bytes(body[:100_000]):
        spaced_quote = re.escape(separator).encode() + rb' +"(?=[^"\n]*"\s*(?:$|[,;\t|]))'
        body = memoryview(re.sub(spaced_quote, separator.encode() + b'"', body, flags=re.MULTILINE))
    odd_rows: list[Any] = []

    def skip(row: Any) -> str:
        odd_rows.append(row)
        return "skip" if len(odd_rows) < 100_000 else "error"

    names = [str(index) for index in range(width)]
    try:
        cells = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(body)),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=skip,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        if not odd_rows:
            raise InputError(
                f"{name} is not a readable table: {shorten(str(error), 160)}"
            ) from error
        raise _ragged(name, odd_rows[0], first_line, width) from error
    numbers = np.arange(1, len(cells) + len(odd_rows) + 1)
    numbers = np.delete(numbers, [row.number - 1 for row in odd_rows])
    columns = [column.combine_chunks() for column in cells.columns]
    return _mend(columns, numbers, odd_rows, separator, name, first_line)


def _mend(
    columns: list[Any],
    numbers: Array,
    odd_rows: list[Any],
    separator: str,
    name: str,
    first_line: int,
) -> tuple[list[Any], Array]:
    """Deal with rows of another width: drop blanks, comments and footers, and trim empty ends."""
    width, mended = len(columns), {}
    for row in odd_rows:
        cells = _split(row.text, separator)
        filled = [cell for cell in cells if cell.strip()]
        after_data = not len(numbers) or row.number > numbers[-1]
        footer = (
            after_data and len(filled) == 1 and " " in filled[0].strip() and "\n" not in row.text
        )
        if not filled or row.text.lstrip().startswith("#") or footer:
            continue
        if len(cells) < width or any(map(str.strip, cells[width:])):
            raise _ragged(name, row, first_line, width)
        mended[row.number] = cells[:width]
    if mended:
        numbers = np.concatenate([numbers, list(mended)])
        order = np.argsort(numbers)
        added = zip(columns, zip(*mended.values(), strict=True), strict=True)
        columns = [pa.concat_arrays([old, pa.array(new)]).take(order) for old, new in added]
        numbers = numbers[order]
    return columns, numbers + first_line - 1


def _ragged(name: str, row: Any, first_line: int, width: int) -> InputError:
    return InputError(
        f"{name}, row {row.number + first_line - 1}: expected {width} cells but found "
        f"{row.actual_columns} in '{shorten(row.text, 80)}'. Complete the row, or put quotes "
        f"around a cell that holds the separator."
    )
