"""Delimited text: finding the separator, the header and the rows among whatever else is there."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from longtail.errors import InputError
from longtail.notes import Note
from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.formats.table import Column, Table
from longtail.readers.limits import check_size
from longtail.text import shorten

SEPARATORS = ("\t", ";", ",", "|", " ")
SNIFFED_LINES = 200


def read_delimited(data: bytes, name: str) -> Table:
    """`data` is UTF-8 with plain line ends."""
    line_count = data.count(b"\n")
    check_size(name, rows=line_count - SNIFFED_LINES)
    separator = _sniff(_opening(data))
    if separator == " ":
        data = _single_spaced(data)
    opening = _opening(data)
    rows = [_split(line, separator) for line in opening]
    start = first_table_row(rows, opening)
    width = _usual_width(rows[start:])
    check_size(name, cells=(line_count - SNIFFED_LINES) * width)

    # The first row is kept apart, since a header may be a cell shorter or longer than the rest.
    first = rows[start] if start < len(rows) else []
    if first and re.match(r"#\s", opening[start]):  # as numpy.savetxt writes a header
        first = _split(opening[start][1:].strip(), separator)
    if len(first) == width - 1 and start + 1 < len(rows) and not any(map(_fraction, first)):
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
    stream = io.BytesIO(data)
    lines = (stream.readline(1 << 22) for _ in range(SNIFFED_LINES))
    return [line.decode(errors="replace").removesuffix("\n") for line in lines if line]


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


def _usual_width(rows: Sequence[Sequence[str]]) -> int:
    widths = Counter(len(row) for row in rows if any(cell.strip() for cell in row))
    return max(widths, key=lambda width: (widths[width], width), default=1)


def _sniff(opening: list[str]) -> str:
    """The separator that gives the most lines the same width, the header included."""
    lines = [line for line in opening[:60] if line.strip() and not line.startswith("#")] or opening
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?', lines[0], re.IGNORECASE)):
        return declared[1]
    agreement = {}
    for separator in SEPARATORS:
        rows = [
            _split(line.strip().replace("\t", " ") if separator == " " else line, separator)
            for line in lines
        ]
        if (width := _usual_width(rows)) > 1:
            agreement[separator] = sum(len(row) == width for row in rows) / len(rows)
    if not agreement:
        return "\t"
    # A title or a stray row must not tip the choice towards spaces or decimal commas.
    best = next(s for s, share in agreement.items() if share >= 0.7 * max(agreement.values()))
    if best == " " and all(re.fullmatch(r"[^\d]*", line) for line in lines) and agreement[best] < 1:
        return "\t"  # one column of class names, some of them several words long
    return best


def first_table_row(rows: Sequence[Sequence[str]], lines: Sequence[str] = ()) -> int:
    """Skip titles, comments and empty rows."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = float(np.median([cells for cells in filled if cells] or [0]))
    width = _usual_width(rows)
    for index, row in enumerate(rows):
        following = next((later for later in rows[index + 1 :] if any(map(str.strip, later))), [])
        if lines and re.match(r'"?sep=.|#(\s|$)', lines[index], re.IGNORECASE):
            if len(_split(lines[index][1:].strip(), " ")) != width and len(row) != width:
                continue
            if not any(map(_fraction, following)):
                continue
        if len(row) != width and len(following) == width and _names_columns(following, row):
            continue
        if (
            filled[index] >= min(usual, max(2, 0.6 * usual), 2 if width < 4 else width) > 0
            and len(row) >= width - 1
        ):
            if _names_columns(following, row) and any(
                headers.truth_tier(c) is not None for c in following
            ):
                continue
            return index
    return len(rows)


def _names_columns(row: Sequence[str], above: Sequence[str]) -> bool:
    """Whether `row` looks more like the header than the row above it does."""

    def known(cells: Sequence[str]) -> int:
        return sum(
            cell.strip().casefold() not in ("true", "y", "p", "correct")
            and (headers.truth_tier(cell) is not None or headers.says(cell, headers.SCORE_WORDS))
            for cell in cells
        )

    headed = (
        any(headers.truth_tier(cell) is not None for cell in above) and len(above) >= len(row) - 1
    )
    return known(row) > 0 and not headed and not any(map(_fraction, row))


def _fraction(cell: str) -> bool:
    return bool(re.fullmatch(r"\s*[-+]?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?%?\s*", cell))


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


def table_from_cells(
    name: str,
    first: list[str],
    cells: list[Any],
    first_line: int,
    lines: Array,
    decimal_comma: bool,
) -> Table:
    """From text cells, where the row `first` may be the header or the first row of data."""
    first = [cell.strip() for cell in first]
    for unwanted in ([""] * len(first), first):  # empty rows, and headers repeated further down
        if unwanted is first and not _is_header(first, cells, decimal_comma):
            cells = [
                pa.concat_arrays([pa.array([top]), rest])
                for top, rest in zip(first, cells, strict=True)
            ]
            names = [f"column {number}" for number in range(1, len(first) + 1)]
            columns = _columns(names, cells, decimal_comma, named=False)
            note = Note("no_header", "no header row, so columns go by number.", file=name)
            lines = np.concatenate([[first_line], lines])
            return Table(
                name, columns, lines if any(first) else lines[:0], has_header=False, notes=[note]
            )
        if len(found := _rows_equal_to(unwanted, cells)):
            kept = np.delete(np.arange(len(lines)), found)
            cells, lines = [column.take(kept) for column in cells], lines[kept]
    return Table(name, _columns(first, cells, decimal_comma, named=True), lines)


def _columns(names: list[str], cells: list[Any], decimal_comma: bool, named: bool) -> list[Column]:
    columns = (Column(name, text, decimal_comma) for name, text in zip(names, cells, strict=True))
    return [
        c for c in columns if (named and c.name) or len(_rows_equal_to([""], [c.values])) < len(c)
    ]


def _rows_equal_to(row: list[str], cells: list[Any]) -> Array:
    candidates = None
    for text, column in zip(row, cells, strict=True):
        values = column if candidates is None else column.take(candidates)
        same = np.flatnonzero(
            pc.equal(pc.utf8_trim_whitespace(values), text).to_numpy(zero_copy_only=False)
        )
        candidates = same if candidates is None else candidates[same]
        if not len(candidates):
            break
    return np.empty(0, dtype=int) if candidates is None else candidates


def _is_header(first: list[str], cells: list[Any], decimal_comma: bool) -> bool:
    if not cells or not len(cells[0]):
        return True
    row = Column("", pa.array(first), decimal_comma)
    below = [Column("", column, decimal_comma) for column in cells]
    wordy = [i for i in np.flatnonzero(np.isnan(row.numbers)) if not row.missing[i]]
    unseen = [i for i in wordy if not len(_rows_equal_to([first[i]], [cells[i]]))]
    if any(
        headers.truth_tier(first[i]) is not None
        for i in wordy
        if first[i].casefold() not in ("true", "y")
    ):
        return True
    if any(below[i].numeric for i in wordy):
        return True
    if any(map(_fraction, first)) or any(cell.startswith("[") for cell in first):
        return False
    if wordy:
        return len(unseen) == len(wordy) or any(
            headers.says(first[i], headers.SCORE_WORDS) for i in wordy
        )
    # pandas numbers its columns 0, 1, 2...
    numbered = [(cell, column) for cell, column in zip(first, below, strict=True) if cell]
    counting = [cell for cell, _ in numbered] == [str(number) for number in range(len(numbered))]
    over_labels = len(numbered) == 1 and not numbered[0][1].numeric
    plausible = sum(column.fractional for _, column in numbered) >= min(2, len(numbered))
    return counting and (not first[0] or over_labels or plausible)
