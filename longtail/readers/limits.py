"""How much Longtail will read. Sizes are counted after decompression."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from longtail.errors import InputError

MAX_BYTES = 2 << 30
MAX_ROWS = 10_000_000
MAX_CELLS = 200_000_000
MAX_JSON_VALUES = 20_000_000
"""Also for ARFF, workbooks and nested cells: wherever each value becomes a Python object."""
MAX_COLUMNS = 10_000
"""Of predictions. A table to train on may have more, such as one a pixel."""
MAX_CLASSES = 2000
MAX_MODELS = 50


@dataclass(frozen=True)
class Limits:
    """The most that one file may hold, and how a message words that."""

    size: int
    cells: int
    json_values: int
    columns: float = math.inf
    called: str = "the limit"
    remedy: str = "Use a random sample of its rows."


_lowered: ContextVar[Limits | None] = ContextVar("lowered_limits", default=None)


def in_force() -> Limits:
    """The limits on what this thread is reading."""
    return _lowered.get() or Limits(MAX_BYTES, MAX_CELLS, MAX_JSON_VALUES)


@contextmanager
def lowered_to(limits: Limits) -> Iterator[None]:
    """A block with other limits on whatever this thread reads, however deep in a parser."""
    token = _lowered.set(limits)
    try:
        yield
    finally:
        _lowered.reset(token)


def size_in_words(size: int) -> str:
    """A number of bytes in GiB or MiB.

    >>> size_in_words(2 << 30), size_in_words(200 << 20)
    ('2 GiB', '200 MiB')
    """
    return f"{size / 2**30:g} GiB" if size >= 2**30 else f"{size / 2**20:g} MiB"


def check_size(name: str, size: int = 0, rows: int = 0, cells: int = 0, columns: int = 0) -> None:
    """Refuse a file that is past the limit on bytes, rows, cells or columns."""
    limits = in_force()
    if size > limits.size:
        over = f"holds more than {size_in_words(limits.size)}"
    elif rows > MAX_ROWS:
        raise InputError(
            f"{name} has more than {MAX_ROWS:,} rows, which is the limit. Use a random sample."
        )
    elif columns > limits.columns:
        raise InputError(
            f"{name} has {columns:,} columns, and the limit is {limits.columns:,}. Keep only the "
            f"truth and the scores, with one row a case."
        )
    elif cells > limits.cells:
        over = f"has more than {limits.cells:,} values"
    else:
        return
    raise InputError(f"{name} {over}, which is {limits.called}. {limits.remedy}")


def check_python_values(name: str, values: int, format_name: str) -> None:
    """Refuse a file with too many values for a format that makes each a Python object."""
    if values > (most := in_force().json_values):
        raise InputError(
            f"{name} has more than {most:,} values, which is the limit for {format_name}. "
            f"Save it as Parquet or NPZ, with a plain column for each score."
        )


def check_classes(name: str, column: str, classes: int) -> None:
    """Refuse a column with more than `MAX_CLASSES` classes."""
    if classes > MAX_CLASSES:
        raise InputError(
            f"{name}: column '{column}' has {classes:,} different values, and the limit is "
            f"{MAX_CLASSES:,} classes. If it is not the truth, name that column with `--truth`."
        )
