"""Which character separates the cells of a text file."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress

SEPARATORS = "\t;,| "
"""In order of preference: the commas in a file with semicolons are decimal commas."""
ONE_COLUMN = "\t"
QUOTED_CELL = r'(?<![^\n\t;,| ])"(?:[^"]++|"")*+"(?![^\r\n\t;,| ])'
_RUN = 5
"""How many rows in succession must agree. Titles above them and footers below need not."""


def find_separator(rows: Sequence[str]) -> str:
    """From the first rows of a file."""
    rows = [row for row in rows if row.strip()]
    rows = [row for row in rows if not row.startswith("#")][:60] or rows
    if declared := re.fullmatch(r'"?sep=(.)"?', rows[0], re.IGNORECASE):
        return declared[1]
    # The sniffer would take an apostrophe for a quote, and count separators inside quotes.
    rows = [re.sub(f"{QUOTED_CELL}|[\"']", "_", row) for row in rows]
    if _is_one_column_of_decimal_commas(rows):
        return ONE_COLUMN
    # Spaces come last, since they are also found after commas and in names.
    if marks := _in_most_rows(SEPARATORS.strip(" "), rows):
        return _sniff(rows, marks) or marks[0]
    words = [" ".join(row.split()) for row in rows]
    if any(map(str.isdigit, "".join(rows))):
        return _in_most_rows(" ", words) or ONE_COLUMN
    # With no numbers, this may be one column of class names, some of them several words long.
    return _sniff(words, " ", run=len(words)) or ONE_COLUMN


def _in_most_rows(marks: str, rows: Sequence[str]) -> str:
    return "".join(mark for mark in marks if 2 * sum(mark in row for row in rows) >= len(rows))


def _sniff(rows: Sequence[str], marks: str, run: int = _RUN) -> str | None:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    for start in range(max(1, len(rows) - run + 1)):
        with suppress(csv.Error):
            return sniffer.sniff("\n".join(rows[start : start + run]), marks).delimiter
    return None


def _is_one_column_of_decimal_commas(rows: Sequence[str]) -> bool:
    """Its header is the only sign, since `0,25` alone could as well be two cells."""
    header, *below = rows
    return (
        "," not in header
        and any(re.fullmatch(r"-?0,\d\d+", row) for row in below)
        and all(re.fullmatch(r"-?\d+(,\d+)?([eE]-\d+)?", row) for row in below)
    )
