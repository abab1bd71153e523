"""Delimited text: the rows of a table, among titles, comments and footers."""

import csv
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
from longtail.readers.formats.header_row import first_table_row, is_fraction, table_from_cells
from longtail.readers.formats.separators import COMMENT, QUOTED_CELL, find_separator
from longtail.readers.formats.table import Table, as_text
from longtail.readers.limits import check_size, size_in_words
from longtail.text import shorten

OPENING_ROWS = 200
"""Titles and the header are looked for in these."""
MANY_SCORES = 1_000_000
"""From here on, a block of scores is kept as numbers, since its text is thrice the size."""
_FEWEST_SCORE_COLUMNS = 4
_LONGEST_ROW = 1 << 22
_MOST_ODD_ROWS = 100_000
_ROW = re.compile(rf'(?:[^\n"]++|{QUOTED_CELL}|")*+'.encode())
_PLAIN_NUMBER = re.compile(r"\s*(-?\d+(\.\d*)?([eE][-+]?\d+)?)?")
_VERSION = re.compile(r"[1-9]\d?\.\d\d?")


@dataclass(frozen=True)
class _Body:
    """The rows below the first, before they are parsed."""

    name: str
    data: memoryview
    separator: str
    width: int
    first_line: int
    has_quotes: bool


def read_delimited(name: str, data: bytes) -> Table:
    """The table in a CSV or the like. `data` is UTF-8 with lines that end in LF or CRLF."""
    line_count = data.count(b"\n")
    check_size(name, rows=line_count - OPENING_ROWS)
    separator = find_separator(_opening(name, data)[0])
    data = _single_spaced(data) if separator == " " else _with_tidy_quotes(data, separator)
    if b'"' not in data:  # then each separator ends a cell, and long rows need not be split
        check_size(name, cells=data.count(separator.encode()))
    opening, ends = _opening(name, data)
    rows = [[] if COMMENT.match(line) else _split(line, separator) for line in opening]
    start = first_table_row(rows)
    if start is None:
        raise InputError(f"{name} has no rows of data. Export it again with its rows.")
    widths = [len(row) for row in rows[start:] if any(map(str.strip, row))]
    width = max(set(widths), key=lambda width: (widths.count(width), width))
    check_size(name, cells=(line_count - start - 1) * width, columns=width)

    # numpy.savetxt writes its header as a comment.
    if start and opening[start - 1].startswith("# ") and any(map(is_fraction, rows[start])):
        commented = _split(opening[start - 1][2:].strip(), separator)
        if width in (len(commented), len(_split(opening[start - 1], separator))):
            start -= 1
            rows[start] = commented

    # The first row is kept apart, since a header may be a cell shorter or longer than the rest.
    first, below = rows[start], rows[start + 1 :]
    if len(first) == width - 1 and not any(map(is_fraction, first)):
        has_row_names = next(row for row in below if len(row) == width)[-1].strip()
        first = ["", *first] if has_row_names else [*first, ""]  # R gives those no header
    if any(cell.strip() for cell in first[width:]):
        raise InputError(
            f"{name}, row {start + 1}: there are {len(first)} cells here but {width} in the rows "
            f"below. Give every row the same columns."
        )
    first = (first + [""] * width)[:width]
    body = _Body(name, memoryview(data)[ends[start] :], separator, width, start + 2, b'"' in data)
    scores = _score_columns(below, width) if line_count * width >= MANY_SCORES else set()
    columns, lines = _parse(body, scores)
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
    except csv.Error:  # a cell longer than the module allows
        return line.split(separator)


def _single_spaced(data: bytes) -> bytes:
    data = data.replace(b"\r", b"").replace(b"\t", b" ")
    while b"  " in data:
        data = data.replace(b"  ", b" ")
    return data.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")


def _with_tidy_quotes(data: bytes, separator: str) -> bytes:
    """Quotes as people type them, rewritten as the parser expects them."""
    if b'"' not in data:
        return data
    mark = re.escape(separator).encode()
    if f'{separator} "'.encode() in data[:100_000]:  # as in `cat, "one, two"`
        spaced_quote = mark + rb' +"(?=[^"\n]*"\s*(?:$|[,;\t|]))'
        data = re.sub(spaced_quote, separator.encode() + b'"', data, flags=re.MULTILINE)

    # A quote that opens a cell and is not closed on its line would swallow the rows below.
    # It is only a letter of the text if, without it, every line from there on is a whole row.
    opening = rb'"(?<![^\n' + mark + rb']")(?:[^"\n]++|"")*+'
    if not (stray := re.search(opening + rb"\n", data)):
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


def _score_columns(rows: list[list[str]], width: int) -> set[int]:
    """The places of the columns that open with scores, if there are enough of them to matter."""
    columns = zip(*(row for row in rows if len(row) == width), strict=True)
    places = {place for place, cells in enumerate(columns) if _are_scores(cells)}
    return places if len(places) >= _FEWEST_SCORE_COLUMNS else set()


def _are_scores(cells: tuple[str, ...]) -> bool:
    """Not whole numbers, which may be classes, nor ids, among which 1.1 and 1.10 differ."""
    if not all(map(_PLAIN_NUMBER.fullmatch, cells)) or all(map(_VERSION.fullmatch, cells)):
        return False
    spellings = {cell.strip() for cell in cells} - {""}
    numbers = set(map(float, spellings))
    return len(numbers) == len(spellings) and any(number % 1 for number in numbers)


def _parse(body: _Body, scores: Collection[int]) -> tuple[list[Any], Array]:
    """The columns, and each row's place in the file."""
    if not len(body.data):
        return [pa.array([], pa.string())] * body.width, np.empty(0, dtype=int)
    if scores:
        with suppress(InputError):  # some cell is no plain number, so its text is needed after all
            return _mend(*_read_columns(body, scores), body)
    return _mend(*_read_columns(body, ()), body)


def _read_columns(body: _Body, scores: Collection[int]) -> tuple[list[Any], list[Any]]:
    """The columns, and the rows that were left out for having another width."""
    odd_rows: list[Any] = []

    def skip(row: Any) -> str:
        odd_rows.append(row)
        return "skip" if len(odd_rows) < _MOST_ODD_ROWS else "error"

    # Cells stay text, so that no class name is mistaken for a number or a missing value.
    types = {str(i): pa.float64() if i in scores else pa.string() for i in range(body.width)}
    try:
        columns = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(body.data)),
            pyarrow.csv.ReadOptions(
                column_names=list(types), use_threads=False, block_size=1 << 24
            ),
            pyarrow.csv.ParseOptions(
                delimiter=body.separator,
                newlines_in_values=body.has_quotes,
                ignore_empty_lines=False,
                invalid_row_handler=skip,
            ),
            pyarrow.csv.ConvertOptions(column_types=types, null_values=[""]),
        ).columns
    except pa.ArrowInvalid as error:
        if odd_rows:
            raise _ragged(odd_rows[0], body) from error
        cause = shorten(str(error), 160)
        raise InputError(f"{body.name} is not a readable table: {cause}") from error
    for place in range(body.width):  # one at a time, as each is copied
        if place in scores:
            columns[place] = np.array(columns[place])
            pa.default_memory_pool().release_unused()  # or Arrow keeps what NumPy now needs
        else:
            text = columns[place].combine_chunks()
            columns[place] = pc.replace_substring(text, "\r", "") if body.has_quotes else text
    return columns, odd_rows


def _mend(columns: list[Any], odd_rows: list[Any], body: _Body) -> tuple[list[Any], Array]:
    """Deal with rows of another width: drop blanks, comments and footers, and trim empty ends."""
    numbers = np.arange(1, len(columns[0]) + len(odd_rows) + 1)
    numbers = np.delete(numbers, [row.number - 1 for row in odd_rows])
    width, mended = body.width, {}
    for row in odd_rows:
        cells = _split(row.text, body.separator)
        filled = [cell for cell in cells if cell.strip()]
        after_data = not len(numbers) or row.number > numbers[-1]
        footer = (
            after_data and len(filled) == 1 and " " in filled[0].strip() and "\n" not in row.text
        )
        if not filled or row.text.lstrip().startswith("#") or footer:
            continue
        if len(cells) < width or any(map(str.strip, cells[width:])):
            raise _ragged(row, body)
        mended[row.number] = cells[:width]
    if mended:
        numbers = np.concatenate([numbers, list(mended)])
        order = np.argsort(numbers)
        added = zip(map(as_text, columns), zip(*mended.values(), strict=True), strict=True)
        columns = [pa.concat_arrays([old, pa.array(new)]).take(order) for old, new in added]
        numbers = numbers[order]
    return columns, numbers + body.first_line - 1


def _ragged(row: Any, body: _Body) -> InputError:
    return InputError(
        f"{body.name}, row {row.number + body.first_line - 1}: "
        f"expected {body.width} cells but found "
        f"{row.actual_columns} in '{shorten(row.text, 80)}'. Complete the row, or put quotes "
        f"around a cell that holds the separator."
    )
