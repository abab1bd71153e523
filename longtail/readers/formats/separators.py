"""Which character separates the cells of a text file."""

import csv
import re
from collections.abc import Sequence
from statistics import mode

SEPARATORS = "\t;,|"
"""In order of preference: the commas in a file with semicolons are decimal commas."""
ONE_COLUMN = "\t"
QUOTED_CELL = r'(?<![^\n\t;,| ])"(?:[^"]++|"")*+"(?![^\r\n\t;,| ])'
COMMENT = re.compile(r'#( |$)|"?sep=.', re.IGNORECASE)
"""`sep=;` is a hint to Excel."""


def find_separator(rows: Sequence[str]) -> str:
    """The character that separates cells, judged from a file's first rows."""
    rows = [row for row in rows if row.strip() and not COMMENT.match(row)][:60]
    # The sniffer would take an apostrophe for a quote, and count separators inside quotes.
    rows = [re.sub(f"{QUOTED_CELL}|[\"']", "_", row) for row in rows]
    if not rows or _is_one_column_of_decimal_commas(rows):
        return ONE_COLUMN
    marks = [mark for mark in SEPARATORS if 2 * sum(mark in row for row in rows) >= len(rows)]
    if not marks:  # spaces come last, since they are also found after commas and in names
        return " " if _is_spaced(rows) else ONE_COLUMN
    if len(marks) == 1:
        return marks[0]
    sniffer = csv.Sniffer()
    sniffer.preferred = marks
    # Titles and footers would spoil its count. Only the header may lack some of the marks.
    first_full = next((i for i, row in enumerate(rows) if set(marks) <= set(row)), 0)
    table_rows = [row for row in rows[max(0, first_full - 1) :] if set(marks) & set(row)]
    try:
        return sniffer.sniff("\n".join(table_rows), "".join(marks)).delimiter
    except csv.Error:  # the rows differ in width, and the parser will say which one is at fault
        return marks[0]


def _is_spaced(rows: Sequence[str]) -> bool:
    word_counts = [len(row.split()) for row in rows]
    if any(map(str.isdigit, "".join(rows))):
        return 2 * word_counts.count(1) <= len(rows)
    # With no numbers, this may be one column of class names, some of them several words long.
    usual = mode(word_counts)
    return usual > 1 and word_counts.count(usual) > 0.95 * len(rows)


def _is_one_column_of_decimal_commas(rows: Sequence[str]) -> bool:
    """Its header is the only sign, since `0,25` alone could as well be two cells."""
    numbers = [i for i, row in enumerate(rows) if re.fullmatch(r"-?\d+(,\d+)?([eE]-\d+)?", row)]
    if not numbers or numbers[0] == 0:
        return False
    header_and_below = range(numbers[0] - 1, len(rows))
    has_other_commas = any("," in rows[i] for i in header_and_below if i not in numbers)
    return not has_other_commas and any(re.fullmatch(r"-?0,\d\d+", row) for row in rows)
