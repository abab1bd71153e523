"""Training on a visitor's upload. Its rows go to a process of its own, and its runs to no disk."""

import pickle
import pkgutil
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, wait
from typing import Any

from cachetools import LRUCache
from joblib.externals.loky import ProcessPoolExecutor

from longtail.errors import TrainingError
from longtail.experiments.fitted import RunResult
from longtail.scheduling.processes import ONE_THREAD, lower_priority
from longtail.scheduling.workers import Job, Ready, WorkerEndedError
from longtail.store.entry import Entry
from longtail.store.runs import RunStore

_processes = threading.BoundedSemaphore(2)
"""For all visitors together. Others wait their turn."""


class MemoryStore(RunStore):
    """Runs in memory. Past `size` bytes, those that were least recently used make way."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self._entries: LRUCache[str, Entry] = LRUCache(size, _bytes_of)
        self._lock = threading.Lock()

    def has(self, key: str) -> bool:
        with self._lock:
            return key in self._entries

    def load(self, key: str, with_weights: bool = True) -> Entry | None:
        with self._lock:
            return self._entries.get(key)

    def save(self, key: str, entry: Entry) -> None:
        with self._lock:
            self._entries[key] = entry


def _bytes_of(entry: Entry) -> int:
    return sum(array.nbytes for array in entry.scores.values())


class UploadExecutor:
    """One process for one visitor's table."""

    def __init__(self, store: MemoryStore) -> None:
        self.store = store

    def slots(self, uses_torch: bool) -> list[str]:
        return ["0"]

    def launch(self, slot: str) -> "_UploadWorker":
        return _UploadWorker(self.store)


class _UploadWorker:
    idle_seconds: float | None = 10.0

    def __init__(self, store: MemoryStore) -> None:
        self._store = store
        self._process: Any = None
        self._interrupted = threading.Event()

    def start(self) -> Ready:
        # With a timeout, the process ends by itself if the server is killed.
        process = ProcessPoolExecutor(1, timeout=60, env=ONE_THREAD, initializer=_set_up)
        while not _processes.acquire(timeout=0.2):
            self._heed_interruption()
        self._process = process
        ready: Ready = self._call("start")
        return ready

    def train(self, job: Job) -> Iterator[RunResult]:
        """Run by run, so that progress shows."""
        for spec in job.specs:
            if job.cancelled:
                return
            (result,) = self._call("train", spec.dataset, pickle.dumps(([spec.to_message()], {})))
            if result.entry:
                self._store.save(result.key, result.entry)
            yield result

    def _call(self, function: str, *arguments: object) -> Any:
        future = self._process.submit(_in_the_process, function, *arguments)
        while not wait([future], 0.2).done:
            self._heed_interruption()
        try:
            return future.result()
        except BrokenExecutor as error:
            raise WorkerEndedError("Training was ended, perhaps for lack of memory.") from error

    def _heed_interruption(self) -> None:
        if self._interrupted.is_set():
            raise TrainingError("Training was stopped.")

    def interrupt(self) -> None:
        self._interrupted.set()

    def close(self) -> None:
        if self._process:
            self._process.shutdown(kill_workers=True)
            _processes.release()


def _set_up() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then stops us
    lower_priority()


def _in_the_process(function: str, *arguments: object) -> Any:
    """By name, since the server itself never imports torch."""
    return pkgutil.resolve_name(f"longtail.training.remote:{function}")("cpu", *arguments)
