"""Which columns of a labelled table hold free text, and not categories or names."""

import re
from collections.abc import Sequence

import numpy as np

from longtail.errors import InputError
from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.formats.table import Column, Table, as_text
from longtail.readers.options import OFF
from longtail.text import UNSPACED

NAME_WORDS = {"name", "names", "address", "date", "time", "timestamp", "path", "url"}
FEWEST_WORDS, FEWEST_IF_NAMED = 4, 1.5
MAX_CATEGORIES = 50
"""A column with no more values than this is one-hot encoded whole, however wordy they are."""
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|\S*[^\W\d_]\S*")


def free_text_columns(table: Table, columns: list[Column], named: Sequence[str]) -> list[Column]:
    """The `columns` that `--text` names or, if it names none, those that read like prose."""
    if not named:
        return [column for column in columns if _reads_like_prose(column)]
    if list(named) == [OFF]:
        return []
    chosen = [table.find(name, "`--text`") for name in named]
    for column in chosen:
        if column not in columns:
            raise InputError(f"`--text` names '{column.name}', which has another role.")
        if not column.is_text or column.numeric:
            raise InputError(f"`--text` names '{column.name}', which holds numbers.")
    return [column for column in columns if column in chosen]


def may_be_text(column: Column) -> bool:
    """Whether a column would be taken for free text under a header that said so."""
    return _usual_words(column) >= FEWEST_IF_NAMED


def _reads_like_prose(column: Column) -> bool:
    named_as_text = headers.says(column.name, headers.TEXT_WORDS)
    return _usual_words(column) >= (FEWEST_IF_NAMED if named_as_text else FEWEST_WORDS)


def _usual_words(column: Column) -> float:
    """The mean number in a cell, but 0 for numbers, names and categories."""
    if not column.is_text or column.numeric:
        return 0
    if headers.says(column.name, NAME_WORDS) and not headers.says(column.name, headers.TEXT_WORDS):
        return 0
    texts = [text for text in column.sample.values.to_pylist() if text and text.strip()]
    if not texts or column.distinct_count <= min(MAX_CATEGORIES, len(column) / 2):
        return 0
    return float(np.mean([len(_WORD.findall(text[:500])) for text in texts]))


def texts_in(columns: list[Column]) -> Array:
    """Each row's cells as one text, with single spaces however the file was saved."""
    cells = zip(*(as_text(column.values).to_pylist() for column in columns), strict=True)
    texts = (" ".join(" ".join(filter(None, row)).split()) for row in cells)
    return np.array(list(texts), dtype=object)
