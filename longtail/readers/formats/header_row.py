"""Where a table starts among rows of text cells, and whether its first row is a header."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.notes import Level, Note
from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.formats.table import Column, Table, as_text
from longtail.text import shorten


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    widths = Counter(len(row) for row in rows if any(cell.strip() for cell in row))
    return max(widths, key=lambda width: (widths[width], width), default=1)


def first_table_row(rows: Sequence[Sequence[str]], lines: Sequence[str] = ()) -> int:
    """Skip titles, comments and empty rows."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = float(np.median([cells for cells in filled if cells] or [0]))
    width = usual_width(rows)
    for index, row in enumerate(rows):
        following = next((later for later in rows[index + 1 :] if any(map(str.strip, later))), [])
        if lines and re.match(r'"?sep=.|#(\s|$)', lines[index], re.IGNORECASE):
            if len(lines[index][1:].split()) != width and len(row) != width:
                continue
            if not any(map(is_fraction, following)):
                continue
        if len(row) != width and len(following) == width and _names_columns(following, row):
            continue
        is_full = filled[index] >= min(usual, max(2, 0.6 * usual), 2 if width < 4 else width) > 0
        heads_a_series = width == len(row) == 2 and not row[0] and filled[index] == 1  # `,label`
        if (is_full and len(row) >= width - 1) or heads_a_series:
            if _names_columns(following, row) and any(
                headers.truth_tier(c) is not None for c in following
            ):
                continue
            return index
    return len(rows)


def _names_columns(row: Sequence[str], above: Sequence[str]) -> bool:
    """Whether `row` looks more like the header than the row above it does."""
    if any(map(is_fraction, row)) or not any(map(_is_known_header, row)):
        return False
    return len(above) < len(row) - 1 or all(headers.truth_tier(cell) is None for cell in above)


def _is_known_header(cell: str) -> bool:
    if cell.strip().casefold() in ("true", "y", "p", "correct"):  # class names as often as not
        return False
    return headers.truth_tier(cell) is not None or headers.says(cell, headers.SCORE_WORDS)


def is_fraction(cell: str) -> bool:
    return bool(re.fullmatch(r"\s*[-+]?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?%?\s*", cell))


def table_from_cells(
    name: str,
    first: list[str],
    cells: list[Any],
    first_line: int,
    lines: Array,
    decimal_comma: bool,
) -> Table:
    """`cells` holds each column's `Column.values`. The row `first` may be the header, or a case."""
    first = [cell.strip() for cell in first]
    cells, lines = _without_rows_equal_to([""] * len(first), cells, lines)
    if _is_header(first, cells, decimal_comma):
        if not _is_whole_numbers(first):  # else a row like it is data, and not the header again
            cells, lines = _without_rows_equal_to(first, cells, lines)
        notes = _header_notes(name, first) if _is_whole_numbers(first) and first[0] else []
        return Table(name, _columns(first, cells, decimal_comma, named=True), lines, notes=notes)
    names = [f"column {number}" for number in range(1, len(first) + 1)]
    if _numbers_joined_frames(first, cells):  # such a header names nothing
        columns = _columns(names, cells, decimal_comma, named=False)
        return Table(name, columns, lines, has_header=False, notes=_header_notes(name, first))
    cells = [_with_top(top, rest) for top, rest in zip(first, cells, strict=True)]
    columns = _columns(names, cells, decimal_comma, named=False)
    lines = np.concatenate([[first_line], lines]) if any(first) else lines[:0]
    return Table(name, columns, lines, has_header=False, notes=_no_header_notes(name, first))


def _with_top(top: str, rest: Any) -> Any:
    if isinstance(rest, np.ndarray):
        return np.concatenate([Column("", pa.array([top])).numbers, rest])
    return pa.concat_arrays([pa.array([top]), rest])


def _header_notes(name: str, first: list[str]) -> list[Note]:
    message = f"took the first row ({shorten(', '.join(first), 40)}) as the header, not as a case."
    return [Note("number_header", message, file=name)]


def _no_header_notes(name: str, first: list[str]) -> list[Note]:
    notes = [Note("no_header", "no header row, so columns go by number.", file=name)]
    if len(first) > 1 and _counts_from_zero(sorted(first, key=lambda cell: (len(cell), cell))):
        message = (
            f"took the first row ({shorten(', '.join(first), 40)}) as a case, though it may be "
            f"the column numbers that pandas writes. If it is, give the columns names."
        )
        level: Level = "warning" if _counts_from_zero(first) else "info"
        notes.append(Note("doubtful_header", message, level, file=name))
    return notes


def _without_rows_equal_to(
    row: list[str], cells: list[Any], lines: Array
) -> tuple[list[Any], Array]:
    if not len(found := _rows_equal_to(row, cells)):
        return cells, lines
    kept = np.delete(np.arange(len(lines)), found)
    return [column.take(kept) for column in cells], np.delete(lines, found)


def _columns(names: list[str], cells: list[Any], decimal_comma: bool, named: bool) -> list[Column]:
    columns = (Column(name, text, decimal_comma) for name, text in zip(names, cells, strict=True))
    return [column for column in columns if (named and column.name) or not _is_empty(column)]


def _is_empty(column: Column) -> bool:
    if len(column) and column.cell(0):  # the usual case, which a wide table needs to be quick
        return False
    return len(_rows_equal_to([""], [column.values])) == len(column)


def _rows_equal_to(row: list[str], cells: list[Any]) -> Array:
    candidates = None
    for text, column in zip(row, cells, strict=True):
        values = as_text(column if candidates is None else column.take(candidates))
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
    if any(below[i].numeric or _names_the_truth(first[i]) for i in wordy):
        return True
    if any(map(is_fraction, first)) or any(cell.startswith("[") for cell in first):
        return False
    if wordy:
        if any(headers.says(first[i], headers.SCORE_WORDS) for i in wordy):
            return True
        if len(first) > 1 and any(_is_numbered_like(first[i], below[i]) for i in wordy):
            return False
        # A case's values come again below it. So may one header: `abuse`, above abuse and fine.
        new = [i for i in wordy if not len(_rows_equal_to([first[i]], [cells[i]]))]
        telling = [i for i in new if 2 * below[i].distinct_count < len(below[i])]
        heads_a_text = any(first[i].casefold() in headers.TEXT_WORDS for i in new)
        return new == wordy or heads_a_text or len(telling) > len(wordy) - len(new)
    return _is_whole_numbers(first) and _numbers_are_names(first, below)


def _is_numbered_like(cell: str, below: Column) -> bool:
    """As the id `pic_07.png` is, above `pic_12.png`."""
    shapes = {
        re.sub(r"\d+", "0", text) for text in (cell, below.cell(0), below.cell(len(below) - 1))
    }
    return len(shapes) == 1 and "0" in shapes.pop()


def _names_the_truth(cell: str) -> bool:
    return cell.casefold() not in ("true", "y") and headers.truth_tier(cell) is not None


def _is_whole_numbers(row: Sequence[str]) -> bool:
    return all(re.fullmatch(r"(-?[0-9]+(\.0+)?)?", cell) for cell in row)


def _counts_from_zero(cells: Sequence[str]) -> bool:
    """As pandas numbers the columns that have no names."""
    return all(cell == str(number) for number, cell in enumerate(cells))


def _numbers_joined_frames(first: list[str], cells: list[Any]) -> bool:
    """`pd.concat` of a truth and scores with no names writes `0,0,1`. Scores are seldom so bare."""
    if first[0] != "0" or first.count("0") < 2 or not all(map(str.isdecimal, first)):
        return False
    if not all(int(cell) in (0, int(before) + 1) for before, cell in pairwise(first)):
        return False
    scores = [column for column in (Column("", rest) for rest in cells) if column.fractional]
    return bool(scores) and not any(map(_has_bare_integers, scores))


def _numbers_are_names(first: list[str], below: list[Column]) -> bool:
    titles = [cell for cell in first if cell]
    columns = [column for cell, column in zip(first, below, strict=True) if cell]
    if not _counts_from_zero(titles):
        return any(map(_is_out_of_range, titles, columns))
    if not first[0]:  # above pandas' index
        return True
    if len(columns) == 1:
        return columns[0].fractional or not columns[0].numeric
    return (
        sum(column.fractional for column in columns) >= 2
        or any(map(_is_out_of_range, titles, columns))
        or any(map(_never_has_bare_integers, columns))
    )


def _is_out_of_range(cell: str, below: Column) -> bool:
    """As 300 is above probabilities, or above logits."""
    if abs(float(cell)) <= 1 or not re.search("[.,]", below.cell(0) + below.cell(len(below) - 1)):
        return False
    largest = np.nanmax(np.abs(below.numbers)) if below.fractional else np.inf
    return bool(largest <= 1 or abs(float(cell)) > 10 * largest)


def _never_has_bare_integers(column: Column) -> bool:
    """Its cells are words, or whole numbers that are written as `1.0`."""
    return not (_has_bare_integers(column) or column.fractional or column.sample.missing.all())


def _has_bare_integers(column: Column) -> bool:
    cells = as_text(column.sample.values)
    return bool(pc.any(pc.match_substring_regex(cells, r"^\s*-?\d+\s*$")).as_py())
