"""One bounded queue a server, feeding one worker process."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from longtail.errors import InputError
from longtail.experiments.planning import together, with_parents
from longtail.experiments.spec import RunSpec
from longtail.experiments.store import Store
from longtail.experiments.worker_process import WorkerProcess

MAX_WAITING = 600
"""The most runs that visitors may be waiting for, and also the most to prefetch."""


@dataclass
class Progress:
    """The job in hand."""

    specs: list[RunSpec]
    background: bool
    training: list[RunSpec] = field(default_factory=list)
    """The stack that is being trained now."""
    step: int = 0
    recall: list[float] | None = None
    """The latest per-class test accuracy of the stack's first run."""
    cancelled: bool = False


class JobQueue:
    """Runs merge by key. What is on someone's screen pre-empts prefetching.

    A failed run is remembered, and is tried again only after `retry`.
    """

    def __init__(
        self, store: Store, device: str = "auto", warn: Callable[[str], object] = lambda _: None
    ) -> None:
        self.store = store
        self.device: str | None = None
        self.progress: Progress | None = None
        self.failures: dict[str, str] = {}
        self.paused = False
        self._device_name, self._device_kind, self._warn = device, "cpu", warn
        self._requests: dict[str, list[RunSpec]] = {}
        self._prefetch: list[RunSpec] = []
        self._worker: WorkerProcess | None = None
        self._closed = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._serve, name="longtail-queue", daemon=True)
        self._thread.start()

    @property
    def worker_pid(self) -> int | None:
        return self._worker.pid if self._worker else None

    @property
    def prefetching(self) -> int:
        return len(self._prefetch)

    def request(self, visitor: str, specs: Iterable[RunSpec]) -> bool:
        """Replace what this visitor is waiting for. False means that the queue is full."""
        missing = self._missing(specs)
        with self._changed:
            others = self._wanted_keys(but=visitor)
            if len(others | {spec.key for spec in missing}) > MAX_WAITING:
                self._requests.pop(visitor, None)
                return False
            if missing:
                self._requests[visitor] = missing
            else:
                self._requests.pop(visitor, None)
            self._reconsider()
        return True

    def withdraw(self, visitor: str, stop: bool = False) -> None:
        """Forget a visitor's request. With `stop`, also end a job that nobody else wants."""
        with self._changed:
            self._requests.pop(visitor, None)
            self._reconsider(stop)

    def prefetch(self, specs: Iterable[RunSpec]) -> None:
        """Replace the runs to train while nobody is waiting."""
        missing = self._missing(specs)[:MAX_WAITING]
        with self._changed:
            self._prefetch = missing
            self._reconsider()

    def pause(self, paused: bool) -> None:
        """Pause or resume prefetching. Visitors' own requests go on."""
        with self._changed:
            self.paused = paused
            self._reconsider(stop=paused)

    def retry(self, keys: Iterable[str]) -> None:
        with self._changed:
            for key in list(keys):
                self.failures.pop(key, None)

    def start_worker(self) -> None:
        """Start the process ahead of the first job, since importing torch takes seconds."""
        with self._changed:
            if self._worker is None and not self._closed:
                self._worker = WorkerProcess(self.store, self._device_name)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            if self._worker:
                self._worker.kill()
            self._changed.notify_all()
        self._thread.join()
        if self._worker:
            self._worker.close()

    def _missing(self, specs: Iterable[RunSpec]) -> list[RunSpec]:
        return [
            spec
            for spec in with_parents(specs, self.store.has)
            if spec.key not in self.failures and not self.store.has(spec.key)
        ]

    def _wanted_keys(self, but: str | None = None) -> set[str]:
        return {s.key for who, specs in self._requests.items() if who != but for s in specs}

    def _reconsider(self, stop: bool = False) -> None:
        """With the lock held: cancel the job in hand if it stands in the way."""
        job, wanted = self.progress, self._wanted_keys()
        if job and self._worker and not job.cancelled:
            job.background = wanted.isdisjoint(spec.key for spec in job.specs)
            if job.background and (wanted or stop):
                job.cancelled = True
                self._worker.send(cancel=True)
        self._changed.notify_all()

    def _next_job(self) -> Progress | None:
        if self._requests:
            # Visitors take turns, so that one long request does not hold up the room.
            visitor = next(iter(self._requests))
            specs = self._requests[visitor] = self._requests.pop(visitor)
            first = specs[0]
            # The first model trains alone, so that the page has something to show soon.
            alone = first.remedy == "plain" and first.seed == 0
            return Progress([first] if alone else together(specs, self._device_kind), False)
        if self._prefetch and not self.paused:
            return Progress(together(self._prefetch, self._device_kind), True)
        return None

    def _serve(self) -> None:
        while True:
            with self._changed:
                while not self._closed and (job := self._next_job()) is None:
                    self._changed.wait()
                if self._closed:
                    return
                assert job
                try:
                    self.start_worker()
                except OSError as error:
                    self._finish(job, f"The training process could not start: {error}", fatal=True)
                    continue
                assert self._worker
                self.progress, worker = job, self._worker
                worker.send(train=[spec.to_message() for spec in job.specs])
            self._follow(worker, job)

    def _follow(self, worker: WorkerProcess, job: Progress) -> None:
        for event in worker.events():
            with self._changed:
                if event["event"] == "done":
                    self._finish(job, event["error"])
                    return
                self._record(event, job)
        with self._changed:
            if not self._closed:
                self._worker = None
                self._finish(job, worker.close(), fatal=True)

    def _record(self, event: dict[str, Any], job: Progress) -> None:
        match event["event"]:
            case "ready":
                self.device, self._device_kind = event["device"], event["kind"]
            case "step":
                training = [spec for spec in job.specs if spec.key in event["keys"]]
                job.recall = event["recall"] or (job.recall if training == job.training else None)
                job.training, job.step = training, event["step"]
            case "failed":
                self.failures[event["key"]] = event["message"]
            case "warning":
                self._warn(event["message"])

    def _finish(self, job: Progress, error: str | None, fatal: bool = False) -> None:
        """After a `fatal` error, all that waits fails too, or the worker would die run by run."""
        done = {spec.key for spec in job.specs if self._has(spec.key)}
        if error or not job.cancelled:
            waiting = [spec for specs in self._requests.values() for spec in specs]
            affected: Sequence[RunSpec] = [*job.specs, *waiting] if fatal else job.specs
            for spec in affected:
                if spec.key not in done:
                    self.failures.setdefault(spec.key, error or "The run was not stored.")
        if fatal:
            self._prefetch = []
        done |= self.failures.keys()
        self._prefetch = [spec for spec in self._prefetch if spec.key not in done]
        remaining = {
            v: [s for s in specs if s.key not in done] for v, specs in self._requests.items()
        }
        self._requests = {visitor: specs for visitor, specs in remaining.items() if specs}
        self.progress = None

    def _has(self, key: str) -> bool:
        try:
            return self.store.has(key)
        except InputError:
            return False
