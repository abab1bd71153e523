"""Remembering what was worked out.

`st.cache_data` will not do, since it hashes only a sample of a large array.
"""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from cachetools import LRUCache

T = TypeVar("T")


class Memo:
    """The values most recently asked for, by explicit keys. Threads may share it."""

    def __init__(self, size: int) -> None:
        self._values: LRUCache[Hashable, Any] = LRUCache(size)
        self._lock = threading.Lock()

    def __call__(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            if key in self._values:
                return cast(T, self._values[key])
        value = make()  # outside the lock, since making one value may ask for another
        with self._lock:
            return cast(T, self._values.setdefault(key, value))

    def __reduce__(self) -> tuple[type["Memo"], tuple[int]]:
        """A copy starts empty, since a lock cannot be pickled."""
        return Memo, (int(self._values.maxsize),)
