"""Remembering what was worked out.

`st.cache_data` will not do, since it hashes only a sample of a large array.
"""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from cachetools import LRUCache, cachedmethod

T = TypeVar("T")


class Memo:
    """The values most recently asked for, by explicit keys.

    Threads may share it. Those that ask for a value while it is being made wait for that one, so a
    room that opens one view at once computes it once.
    """

    def __init__(self, size: int) -> None:
        self._values: LRUCache[Hashable, Any] = LRUCache(size)
        self._condition = threading.Condition()

    def __call__(self, key: Hashable, make: Callable[[], T]) -> T:
        return cast(T, self._value(key, make))

    @cachedmethod(
        lambda self: self._values,
        key=lambda _self, key, _make: key,
        condition=lambda self: self._condition,
    )
    def _value(self, _key: Hashable, make: Callable[[], object]) -> object:
        return make()

    def peek(self, key: Hashable) -> Any:
        """The value if it has been made, and otherwise None."""
        with self._condition:
            return self._values.get(key)

    def __reduce__(self) -> tuple[type["Memo"], tuple[int]]:
        """A copy starts empty, since a lock cannot be pickled."""
        return Memo, (int(self._values.maxsize),)
