"""A comparison with a memory of what has been worked out from it."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from longtail.analysis.decisions.decision import Decision
from longtail.analysis.evaluation.result import Result, evaluate
from longtail.predictions import Comparison

T = TypeVar("T")


class Memo:
    """A bounded cache with explicit keys. `st.cache_data` hashes only a sample of a large array."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._values: OrderedDict[Hashable, Any] = OrderedDict()

    def __call__(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
                return cast(T, self._values[key])
        value = make()
        with self._lock:
            value = self._values.setdefault(key, value)
            while len(self._values) > self._size:
                self._values.popitem(last=False)
        return value


class View:
    def __init__(self, comparison: Comparison, size: int = 16) -> None:
        self.comparison = comparison
        self.names = list(comparison.models)
        self.large = sum(len(run.test.truth) for run in comparison.runs) > 1_000_000
        self.remember = Memo(4 if self.large else size)

    def result(self, decision: Decision | None = None) -> Result:
        decision = decision or Decision()
        return self.remember(decision, lambda: evaluate(self.comparison, decision))
