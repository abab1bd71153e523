"""Delimited text: the rows of a table, among titles, comments and footers."""

import csv
import io
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from longtail.errors import InputError
from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.formats.header_row import (
    first_table_row,
    is_fraction,
    table_from_cells,
    usual_width,
)
from longtail.readers.formats.separators import QUOTED_CELL, find_separator
from longtail.readers.formats.table import Table, as_text
from longtail.readers.limits import check_size, size_in_words
from longtail.text import shorten

OPENING_ROWS = 200
"""Titles and the header are looked for in these."""
MANY_SCORES = 1_000_000
"""From here on, a block of scores is kept as numbers, since its text is thrice the size."""
_FEWEST_SCORE_COLUMNS = 4
_LONGEST_ROW = 1 << 22
_ROW = re.compile(rf'(?:[^\n"]++|{QUOTED_CELL}|")*+'.encode())
_PLAIN_NUMBER = re.compile(r"\s*(-?\d+(\.\d*)?([eE][-+]?\d+)?)?")


@dataclass(frozen=True)
class _Layout:
    """What is known of the rows below the first, before they are parsed."""

    name: str
    separator: str
    width: int
    first_line: int
    most_rows: int
    has_quotes: bool


def read_delimited(name: str, data: bytes) -> Table:
    """`data` is UTF-8 with lines that end in LF or CRLF."""
    line_count = data.count(b"\n")
    check_size(name, rows=line_count - OPENING_ROWS)
    opening, ends = _opening(name, data)
    separator = find_separator(opening)
    tidy = _single_spaced(data) if separator == " " else _with_stray_quotes_as_text(data, separator)
    if tidy is not data:
        data = tidy
        opening, ends = _opening(name, data)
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
    body = memoryview(data)[ends[start] if start < len(ends) else len(data) :]
    first = (first + [""] * width)[:width]
    scores = _score_columns(first, rows[start + 1 :], line_count)
    layout = _Layout(name, separator, width, start + 2, line_count + 1, b'"' in data)
    columns, lines = _parse_body(body, layout, scores)
    return table_from_cells(name, first, columns, start + 1, lines, separator != ",")


def _opening(name: str, data: bytes) -> tuple[list[str], list[int]]:
    """The first rows, and where each ends. A quoted cell can make a row several lines long."""
    rows: list[str] = []
    ends: list[int] = []
    start = 0
    while start < len(data) and len(rows) < OPENING_ROWS:
        row = _ROW.match(data, start, start + _LONGEST_ROW)
        assert row, "the pattern matches anything"
        if len(row[0]) == _LONGEST_ROW:
            raise InputError(
                f"{name}, row {len(rows) + 1}: it is longer than {size_in_words(_LONGEST_ROW)}, "
                f"which is the limit. Keep only the truth and the scores, with one row a case."
            )
        rows.append(row[0].decode(errors="replace").replace("\r", ""))
        start = row.end() + 1
        ends.append(start)
    return rows, ends


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return line.split(separator)


def _single_spaced(data: bytes) -> bytes:
    """A block of lines at a time, since a substitution holds every piece as an object."""
    stream, tidied = io.BytesIO(data), io.BytesIO()
    while block := b"".join(stream.readlines(1 << 20)).replace(b"\r", b""):
        if b'"' in block:
            block = re.sub(rb'("[^"\n]*")|[ \t]+', lambda match: match[1] or b" ", block)
        else:
            block = block.replace(b"\t", b" ")
            while b"  " in block:
                block = block.replace(b"  ", b" ")
        tidied.write(block.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" "))
    return tidied.getvalue()


def _with_stray_quotes_as_text(data: bytes, separator: str) -> bytes:
    """A quote that opens a cell and is not closed on its line would swallow the rows below.

    It is only a letter of the text if, without it, every line from there on is a whole row.
    """
    mark = re.escape(separator).encode()
    opening = rb'"(?<![^\n' + mark + rb']")(?:[^"\n]++|"")*+'
    if b'"' not in data or not (stray := re.search(opening + rb"\n", data)):
        return data
    start = data.rfind(b"\n", 0, stray.start()) + 1
    lines = re.sub(opening + b'"', b"", data[start:]).splitlines()
    widths = {line.count(separator.encode()) for line in lines if line.strip()}
    if len(widths) > 1 or widths == {0}:
        return data

    def quoted(cell: re.Match[bytes]) -> bytes:
        return cell[0] if cell[1] else b'"' + cell[0].replace(b'"', b'""') + b'"'

    closed_or_not = b"(" + opening + rb'")|"(?<![^\n' + mark + rb']")[^\r\n' + mark + b"]*"
    return data[:start] + re.sub(closed_or_not, quoted, data[start:])


def _score_columns(first: list[str], below: list[list[str]], line_count: int) -> set[int]:
    """The places of the columns that open with fractions, if there are enough of them to matter."""
    if line_count * len(first) < MANY_SCORES:
        return set()
    columns = zip(*(row for row in below if len(row) == len(first)), strict=True)
    places = {
        place
        for place, (title, cells) in enumerate(zip(first, columns, strict=False))
        if all(map(_PLAIN_NUMBER.fullmatch, cells))
        and any("." in cell for cell in cells)
        and not headers.is_bookkeeping(title)  # the ids, or versions, 1.1 and 1.10 differ
        and not all(re.fullmatch(r"[1-9][0-9]?\.[0-9]{1,2}", cell) for cell in cells)
    }
    return places if len(places) >= _FEWEST_SCORE_COLUMNS else set()


def _parse_body(
    body: memoryview, layout: _Layout, scores: Collection[int]
) -> tuple[list[Any], Array]:
    """Cells stay text, so that no class name is mistaken for a number or a missing value."""
    separator = layout.separator
    if not len(body):
        return [pa.array([], pa.string())] * layout.width, np.empty(0, dtype=int)
    if (
        layout.has_quotes
        and separator != " "
        and f'{separator} "'.encode() in bytes(body[:100_000])
    ):
        spaced_quote = re.escape(separator).encode() + rb' +"(?=[^"\n]*"\s*(?:$|[,;\t|]))'
        body = memoryview(re.sub(spaced_quote, separator.encode() + b'"', body, flags=re.MULTILINE))
    if scores:
        with suppress(InputError):  # some cell is no plain number, so its text is needed after all
            return _mend(*_read_columns(body, layout, scores), layout)
    return _mend(*_read_columns(body, layout, ()), layout)


def _read_columns(
    body: memoryview, layout: _Layout, scores: Collection[int]
) -> tuple[list[Any], list[Any]]:
    """The columns, and the rows that were left out for having another width."""
    odd_rows: list[Any] = []

    def skip(row: Any) -> str:
        odd_rows.append(row)
        return "skip" if len(odd_rows) < 100_000 else "error"

    places = range(layout.width)
    types = {str(place): pa.float64() if place in scores else pa.string() for place in places}
    numbers = {place: np.empty(layout.most_rows) for place in scores}
    texts = {place: [pa.array([], pa.string())] for place in places if place not in scores}
    row_count = 0
    try:
        for batch in pyarrow.csv.open_csv(
            pa.BufferReader(pa.py_buffer(body)),
            pyarrow.csv.ReadOptions(
                column_names=list(types), use_threads=False, block_size=1 << 24
            ),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator,
                newlines_in_values=layout.has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=skip,
            ),
            pyarrow.csv.ConvertOptions(column_types=types, null_values=[""]),
        ):
            rows = slice(row_count, row_count := row_count + len(batch))
            for place, column in numbers.items():
                column[rows] = batch[place].to_numpy(zero_copy_only=False)
            for place, parts in texts.items():
                cells = batch[place]
                parts.append(pc.replace_substring(cells, "\r", "") if layout.has_quotes else cells)
    except pa.ArrowInvalid as error:
        if odd_rows:
            raise _ragged(odd_rows[0], layout) from error
        cause = shorten(str(error), 160)
        raise InputError(f"{layout.name} is not a readable table: {cause}") from error
    return [
        numbers[place][:row_count] if place in scores else pa.concat_arrays(texts.pop(place))
        for place in places
    ], odd_rows


def _mend(columns: list[Any], odd_rows: list[Any], layout: _Layout) -> tuple[list[Any], Array]:
    """Deal with rows of another width: drop blanks, comments and footers, and trim empty ends."""
    numbers = np.arange(1, len(columns[0]) + len(odd_rows) + 1)
    numbers = np.delete(numbers, [row.number - 1 for row in odd_rows])
    width, mended = layout.width, {}
    for row in odd_rows:
        cells = _split(row.text, layout.separator)
        filled = [cell for cell in cells if cell.strip()]
        after_data = not len(numbers) or row.number > numbers[-1]
        footer = (
            after_data and len(filled) == 1 and " " in filled[0].strip() and "\n" not in row.text
        )
        if not filled or row.text.lstrip().startswith("#") or footer:
            continue
        if len(cells) < width or any(map(str.strip, cells[width:])):
            raise _ragged(row, layout)
        mended[row.number] = cells[:width]
    if mended:
        numbers = np.concatenate([numbers, list(mended)])
        order = np.argsort(numbers)
        added = zip(map(as_text, columns), zip(*mended.values(), strict=True), strict=True)
        columns = [pa.concat_arrays([old, pa.array(new)]).take(order) for old, new in added]
        numbers = numbers[order]
    return columns, numbers + layout.first_line - 1


def _ragged(row: Any, layout: _Layout) -> InputError:
    return InputError(
        f"{layout.name}, row {row.number + layout.first_line - 1}: "
        f"expected {layout.width} cells but found "
        f"{row.actual_columns} in '{shorten(row.text, 80)}'. Complete the row, or put quotes "
        f"around a cell that holds the separator."
    )
