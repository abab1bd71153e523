"""Where a table starts among rows of text cells, and whether its first row is a header."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.notes import Note
from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.formats.table import Column, Table, as_text
from longtail.text import shorten

_SURE_COUNT = 4
"""No case counts 0, 1, 2, 3 across this many columns. With fewer, it may be one: `0,1`."""


def first_table_row(rows: Sequence[Sequence[str]]) -> int | None:
    """The place of the row where the table starts, below any titles and empty rows."""
    counts = (sum(bool(cell.strip()) for cell in row) for row in rows)
    filled = {index: count for index, count in enumerate(counts) if count}
    usual = median(filled.values() or [0])
    for index, following in pairwise(filled):
        row, below = rows[index], rows[following]
        # A title has few cells. A header may lack some too, as over a saved index: `,label`.
        heads_a_series = len(row) == len(below) == 2 and not row[0]
        heads_scores = filled[index] > 1 and len(row) == len(below) and any(map(is_fraction, below))
        is_few = filled[index] < min(usual, max(2, 0.6 * usual))
        is_sparse = is_few and not (heads_a_series or heads_scores)
        # R's header is one cell short, but has no empty row below it.
        is_short = len(row) < (usual - 1 if following == index + 1 else usual)
        if not (is_sparse or is_short or _is_above_the_header(row, below)):
            return index
    return max(filled, default=None)


def _is_above_the_header(row: Sequence[str], below: Sequence[str]) -> bool:
    """The title `Results, May` has as many cells as a header, so only the words can tell."""
    if any(map(is_fraction, below)) or _has_truth(row):
        return False
    # These are class names as often as not.
    cells = [cell for cell in below if cell.strip().casefold() not in ("true", "y", "p", "correct")]
    names_columns = _has_truth(cells) or any(headers.says(c, headers.SCORE_WORDS) for c in cells)
    return names_columns and (_has_truth(below) or len(row) != len(below))


def _has_truth(cells: Sequence[str]) -> bool:
    return any(headers.truth_tier(cell) is not None for cell in cells)


def is_fraction(cell: str) -> bool:
    """Whether a cell is a number that is not whole, with a decimal point or comma."""
    return bool(re.fullmatch(r"\s*[-+]?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?%?\s*", cell))


def table_from_cells(
    name: str,
    first: list[str],
    cells: list[Any],
    first_line: int,
    lines: Array,
    decimal_comma: bool,
) -> Table:
    """A table from its cells, once it is decided whether its first row is a header.

    `cells` holds each column's `Column.values`. The row `first` may be the header, or a case.
    """
    first = [cell.strip() for cell in first]
    cells, lines = _without_rows_equal_to([""] * len(first), cells, lines)
    below = [Column("", values, decimal_comma) for values in cells]
    is_numbers = all(re.fullmatch(r"(-?[0-9]+(\.0+)?)?", cell) for cell in first)
    is_header = _numbers_are_names if is_numbers else _words_are_names
    has_header = not len(lines) or is_header(first, below)

    notes = []
    if has_header and not is_numbers:  # files that were glued together repeat their header
        cells, lines = _without_rows_equal_to(first, cells, lines)
    elif not has_header and not _numbers_joined_frames(first, below):
        cells = [_with_top(top, rest) for top, rest in zip(first, cells, strict=True)]
        lines = np.concatenate([[first_line], lines])
        notes = [Note("no_header", "no header row, so columns go by number.", file=name)]
    elif first[0]:
        shown = shorten(", ".join(first), 40)
        message = f"took the first row ({shown}) as the header, not as a case."
        notes = [Note("number_header", message, file=name)]

    columns = []
    for place, values in enumerate(cells):
        title = first[place] if has_header else f"column {place + 1}"
        column = Column(title, values, decimal_comma)
        if (has_header and title) or not _is_empty(column):
            columns.append(column)
    return Table(name, columns, lines, has_header=has_header, notes=notes)


def _with_top(top: str, rest: Any) -> Any:
    if isinstance(rest, np.ndarray):
        return np.concatenate([Column("", pa.array([top])).numbers, rest])
    return pa.concat_arrays([pa.array([top]), rest])


def _without_rows_equal_to(
    row: list[str], cells: list[Any], lines: Array
) -> tuple[list[Any], Array]:
    if not len(found := _rows_equal_to(row, cells)):
        return cells, lines
    kept = np.delete(np.arange(len(lines)), found)
    return [column.take(kept) for column in cells], lines[kept]


def _is_empty(column: Column) -> bool:
    if len(column) and column.cell(0):  # the usual case, which a wide table needs to be quick
        return False
    return len(_rows_equal_to([""], [column.values])) == len(column)


def _rows_equal_to(row: list[str], cells: list[Any]) -> Array:
    """Each column is compared only in the rows that have matched so far."""
    found = np.arange(len(cells[0]))
    for text, column in zip(row, cells, strict=True):
        values = as_text(column.take(found) if len(found) < len(column) else column)
        is_same = pc.equal(pc.utf8_trim_whitespace(values), text)
        found = found[is_same.to_numpy(zero_copy_only=False)]
        if not len(found):
            break
    return found


def _words_are_names(first: list[str], below: list[Column]) -> bool:
    row = Column("", pa.array(first), below[0].decimal_comma)
    wordy = list(np.flatnonzero(np.isnan(row.numbers) & ~row.missing))
    names_truth = _has_truth([cell for cell in first if cell.casefold() not in ("true", "y")])
    if names_truth or any(below[i].numeric for i in wordy):
        return True
    if not wordy or any(is_fraction(cell) or cell.startswith("[") for cell in first):
        return False
    if any(headers.says(first[i], headers.SCORE_WORDS) for i in wordy):
        return True
    if len(first) > 1 and any(_is_numbered_like(first[i], below[i]) for i in wordy):
        return False
    # A case's values come again below it. So may one header: `abuse`, above abuse and fine.
    new = [i for i in wordy if not len(_rows_equal_to([first[i]], [below[i].values]))]
    telling = [i for i in new if 2 * below[i].distinct_count < len(below[i])]
    heads_a_text = any(first[i].casefold() in headers.TEXT_WORDS for i in new)
    return new == wordy or heads_a_text or len(telling) > len(wordy) - len(new)


def _is_numbered_like(cell: str, below: Column) -> bool:
    """As the id `pic_07.png` is, above `pic_12.png`."""
    shapes = {
        re.sub(r"\d+", "0", text) for text in (cell, below.cell(0), below.cell(len(below) - 1))
    }
    return len(shapes) == 1 and "0" in shapes.pop()


def _numbers_are_names(first: list[str], below: list[Column]) -> bool:
    """Whole numbers are a case, unless their columns hold something else."""
    titles = [cell for cell in first if cell]
    columns = [column for cell, column in zip(first, below, strict=True) if cell]
    if any(map(_is_out_of_range, titles, columns)):
        return True
    # pandas numbers the columns that have no names, and leaves the index's header empty.
    if titles != [str(number) for number in range(len(titles))]:
        return False
    if len(titles) >= _SURE_COUNT or not first[0]:
        return True
    # One column of scores may well open with a bare 0 or 1, but two hardly do.
    has_scores = sum(column.fractional for column in columns) >= min(2, len(columns))
    return has_scores or any(map(_never_has_bare_integers, columns))


def _numbers_joined_frames(first: list[str], below: list[Column]) -> bool:
    """`pd.concat` of a truth and scores with no names writes `0,0,1`, which names nothing."""
    if first[0] != "0" or first.count("0") < 2 or not all(map(str.isdecimal, first)):
        return False
    if not all(int(cell) in (0, int(before) + 1) for before, cell in pairwise(first)):
        return False
    scores = [column for column in below if column.fractional]
    return bool(scores) and not any(map(_has_bare_integers, scores))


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
