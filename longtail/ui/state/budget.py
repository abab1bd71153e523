"""How much of the server's memory uploads may take: one file, one visitor, and all together."""

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol
from weakref import WeakKeyDictionary

import pyarrow as pa

from longtail.errors import InputError
from longtail.readers import limits
from longtail.readers.files import ReadFile
from longtail.readers.formats.table import Table
from longtail.ui.streamlit_internals import close_if_disconnected, is_connected, session_id

FILE_LIMITS = limits.Limits(
    size=200 << 20,
    cells=20_000_000,
    json_values=2_000_000,
    columns=limits.MAX_COLUMNS,
    called="the limit for an upload",
    remedy="Use a random sample of its rows, or name the file on the command line.",
)
VISITOR_BYTES = 2 << 30
SERVER_BYTES = 4 << 30
# Beside the cells themselves: the numbers that they become, and what the pages work out.
WORKING_BYTES_PER_VALUE = 25
WORKING_BYTES_PER_ROW = 100


class Holder(Protocol):
    """One visitor's uploads."""

    @property
    def memory(self) -> int: ...

    def clear(self) -> None:
        """Drop them all."""


_turn = threading.Lock()
_session_of: WeakKeyDictionary[Holder, str] = WeakKeyDictionary()
"""In the order of their last uploads. A holder drops out when its session ends."""


@contextmanager
def turn_to_read() -> Iterator[None]:
    """A block in which one upload is read, under the limits for uploads.

    Reading takes several times the memory that it leaves held, so files take turns.
    """
    with _turn, limits.lowered_to(FILE_LIMITS):
        yield


def memory_for(table: Table) -> int:
    """The bytes that a table will take, with what the pages work out from it."""
    cells = sum(c.values.size if c.is_vector else len(c) for c in table.columns)
    working = cells * WORKING_BYTES_PER_VALUE + len(table) * WORKING_BYTES_PER_ROW
    return int(sum(column.values.nbytes for column in table.columns) + working)


def memory_for_counts(file: ReadFile) -> int:
    """The bytes of the rows that a file's counts become. A tiny file can stand for millions."""
    counted = (r for r in (file.test, file.validation) if r and r.schema.names("count"))
    every = [model.predictions for reading in counted for model in reading.models]
    values = sum(0 if each.scores is None else each.scores.size for each in every)
    rows = sum(len(each.cases) for each in every)
    return values * WORKING_BYTES_PER_VALUE + rows * WORKING_BYTES_PER_ROW


def make_room(holder: Holder, name: str, needed: int) -> None:
    """Find `needed` bytes for a visitor's file, or refuse it. Visitors who have left give way.

    It is for use within `turn_to_read`, which keeps two visitors from taking the same room.
    """
    if holder.memory + needed > VISITOR_BYTES:
        raise InputError(
            f"{name} would take your uploads past their limit of "
            f"{limits.size_in_words(VISITOR_BYTES)} of memory. Remove some first."
        )
    _session_of.pop(holder, None)
    absent = [other for other in _session_of if not is_connected(_session_of[other])]
    _session_of[holder] = session_id()
    excess = sum(each.memory for each in _session_of) + needed - SERVER_BYTES
    if excess > sum(other.memory for other in absent):
        raise InputError(
            f"{name} does not fit, because the server's memory for uploads is full. Remove some "
            f"of yours, or upload it again later."
        )
    for other in absent:
        if excess > 0 and other.memory:
            excess -= other.memory
            other.clear()
            close_if_disconnected(_session_of[other])  # its last page holds the scores too


def release_all() -> None:
    """Drop every visitor's uploads, which also ends any process that trains on one."""
    for holder in list(_session_of):
        holder.clear()


def return_freed_memory() -> None:
    """Give the system the freed memory that Arrow and the GNU C library keep for later."""
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and hasattr(c_library := ctypes.CDLL(None), "malloc_trim"):
        c_library.malloc_trim(0)
