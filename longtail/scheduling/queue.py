"""The queue that hands runs to workers, for the dashboard and for commands alike."""

import threading
from collections import Counter
from collections.abc import Iterable
from contextlib import closing

from longtail.errors import InputError, TrainingError
from longtail.experiments.fitted import DeviceError
from longtail.experiments.spec import RunSpec
from longtail.scheduling.backlog import Backlog
from longtail.scheduling.planning import MAX_WAITING, Plan, next_job, still_missing
from longtail.scheduling.workers import Executor, Job, Worker, WorkerEndedError, WorkerLostError
from longtail.store.runs import RunStore

MAX_LOSSES = 3
"""A run that has been on this many lost workers is taken to be the cause."""


class JobQueue:
    """Trains what is asked for, each run once, on workers that it starts as there is work for them.

    A thread follows each worker. A failed run is remembered, and is tried again only after `retry`.
    """

    def __init__(self, store: RunStore, executor: Executor, limit: int = MAX_WAITING) -> None:
        self.store = store
        self.executor = executor
        self.limit = limit
        self.workers: dict[str, Worker] = {}
        """By slot."""
        self.devices: tuple[str, ...] = ()
        self.running: tuple[Job, ...] = ()
        self.failures: dict[str, str] = {}
        self.error: Exception | None = None
        """The latest that cut a job short. A run that merely diverges is only a failure."""
        self._backlog = Backlog()
        self._losses: Counter[str] = Counter()
        self._closed = False
        # Guards all of the above. Private methods that do not take it are called with it held.
        self._changed = threading.Condition()

    def request(self, visitor: str, plan: Plan) -> bool:
        """Replace what this visitor is waiting for. False means that the queue is full."""
        missing = self._missing(plan)
        with self._changed:
            self._backlog.requests[visitor] = missing
            fits = len(self._backlog.requested) <= self.limit
            if not fits or not any(missing):
                del self._backlog.requests[visitor]
            self._reconsider()
        return fits

    def withdraw(self, visitor: str, stop: bool = False) -> None:
        """Forget a visitor's request. With `stop`, also end the jobs that nobody waits for."""
        with self._changed:
            self._backlog.requests.pop(visitor, None)
            if stop:
                self._stop_unwanted()
            self._reconsider()

    def prefetch(self, plan: Plan) -> None:
        """Replace the runs to train ahead of need."""
        first, rest = self._missing(plan)
        with self._changed:
            self._backlog.ahead = Plan(first, rest[: self.limit])
            self._reconsider()

    def pause(self, paused: bool) -> None:
        """Pause or resume prefetching. Visitors' own requests go on."""
        with self._changed:
            self._backlog.paused = paused
            if paused:
                self._stop_unwanted()
            self._reconsider()

    def retry(self, keys: Iterable[str]) -> None:
        """Let these failed runs be asked for again."""
        with self._changed:
            for key in list(keys):
                self.failures.pop(key, None)
                self._losses.pop(key, None)

    def wait(self, seconds: float) -> set[str]:
        """Wait up to this long for a change, and return the keys that are still to be trained."""
        with self._changed:
            self._reconsider()  # a cluster may have new workers
            self._changed.wait(seconds)
            return self._backlog.keys

    def close(self) -> None:
        """End every worker."""
        with self._changed:
            self._closed = True
            for worker in self.workers.values():
                worker.interrupt()
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self.workers, timeout=10)

    @property
    def paused(self) -> bool:
        return self._backlog.paused

    @property
    def prefetching(self) -> int:
        """How many runs are still to be trained ahead of need."""
        return len(self._backlog.ahead.keys)

    def behind_the_stops(self, keys: Iterable[str]) -> bool:
        """Whether these runs stand still while each stop of the slider gets its first model."""
        return bool(self._backlog.ahead.first) and not self.paused and self._busy.isdisjoint(keys)

    # Which worker does what.

    @property
    def _busy(self) -> set[str]:
        return {key for job in self.running for key in job.keys}

    def _missing(self, plan: Plan) -> Plan:
        untrained = Plan(*(still_missing(specs, self.store.has) for specs in plan))
        return untrained.without(self.failures)

    def _free_slots(self, uses_torch: bool) -> list[str]:
        taken = {job.slot for job in self.running}
        return [slot for slot in self.executor.slots(uses_torch) if slot not in taken]

    def _due(self, slot: str) -> list[RunSpec]:
        """The runs that this slot's next job would be taken from."""
        takes = {kind: slot in self.executor.slots(kind) for kind in (True, False)}
        lists = self._backlog.startable(self._busy)
        suitable = ([spec for spec in specs if takes[spec.uses_torch]] for specs in lists)
        due = next(filter(None, suitable), [])
        if not due:
            return []
        # A page's first model is drawn as it learns. It trains alone, and leaves the page a core.
        on_screen = {spec.key: spec for spec in self._backlog.on_screen}
        if due[0].key in on_screen:
            return due[:1] if due[0].remedy == "plain" else due
        free = self._free_slots(due[0].uses_torch)
        watched = (on_screen[key] for key in self._busy & on_screen.keys())
        return [] if len(free) == 1 and any(s.remedy == "plain" for s in watched) else due

    def _reconsider(self) -> None:
        """After any change: wake the idle workers, start more if they are too few, or make room."""
        self._changed.notify_all()
        if self._closed:
            return
        waiting = {s.key: s for specs in self._backlog.startable(self._busy) for s in specs}
        # A run that builds on a waiting one is no work for a second worker yet.
        independent = [s for s in waiting.values() if not (s.parent and s.parent.key in waiting)]
        for uses_torch, runs in Counter(spec.uses_torch for spec in independent).items():
            idle_first = sorted(self._free_slots(uses_torch), key=lambda s: s not in self.workers)
            for slot in idle_first[:runs]:
                if slot not in self.workers and self._due(slot):
                    self._launch(slot)
        urgent = next((spec for spec in self._backlog.on_screen if spec.key in waiting), None)
        if urgent and not self._free_slots(urgent.uses_torch):
            self._make_room(self.executor.slots(urgent.uses_torch))

    def _make_room(self, slots: list[str]) -> None:
        """Put back the youngest job, unless it is on a screen or is all that somebody waits for."""
        plans = self._backlog.requests.values()
        protected = {spec.key for plan in plans for spec in plan.first or plan.rest}
        jobs = [job for job in self.running if job.slot in slots]
        in_the_way = [job for job in jobs if job.keys.isdisjoint(protected)]
        if in_the_way and not any(job.cancelled for job in jobs):
            in_the_way[-1].cancelled = True

    def _stop_unwanted(self) -> None:
        requested = self._backlog.requested
        for job in self.running:
            job.cancelled |= job.keys.isdisjoint(requested)

    # One worker's life.

    def _launch(self, slot: str) -> None:
        try:
            worker = self.workers[slot] = self.executor.launch(slot)
        except OSError as error:
            self._give_up(TrainingError(f"A training process could not start: {error}"))
        else:
            threading.Thread(target=self._follow, args=(slot, worker), daemon=True).start()

    def _follow(self, slot: str, worker: Worker) -> None:
        job = error = None
        try:
            with closing(worker):
                ready = worker.start()
                if ready.warning:
                    self.store.warn(ready.warning)
                with self._changed:
                    self.devices = tuple(dict.fromkeys((*self.devices, ready.device)))
                    if not self._due(slot):  # what waits may be for the slots that it has found
                        self._reconsider()
                while job := self._next_job(slot, ready.kind == "cuda", worker.idle_seconds):
                    self._train(worker, job)
        except Exception as cause:  # unreported, it would leave everybody waiting
            error = cause if isinstance(cause, InputError) else TrainingError.of(cause)
        with self._changed:
            del self.workers[slot]
            self._end(job)
            if error and not self._closed:
                self._recover(job, error)
            self._reconsider()

    def _next_job(self, slot: str, on_cuda: bool, idle_seconds: float | None) -> Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._due(slot), idle_seconds)
            if self._closed or not (due := self._due(slot)):
                return None
            slots = self.executor.slots(due[0].uses_torch)
            free = self._free_slots(due[0].uses_torch)
            # A cluster may have lost this very worker since it was found to be due.
            job = Job(slot, next_job(due, on_cuda, len(slots) or 1, len(free) or 1))
            self.running = (*self.running, job)
            self._reconsider()
            return job

    def _train(self, worker: Worker, job: Job) -> None:
        try:
            for result in worker.train(job):
                with self._changed:
                    if result.failure:
                        self.failures[result.key] = result.failure
                    self._backlog.remove({result.key})
        except (WorkerLostError, WorkerEndedError, DeviceError):
            raise
        except (InputError, TrainingError) as error:
            with self._changed:
                self._fail(job.keys, error)
        with self._changed:
            self._end(job)
            self._reconsider()

    def _end(self, job: Job | None) -> None:
        """Free a job's slot. Its unfinished runs stay in the backlog, if anybody wants them."""
        self.running = tuple(other for other in self.running if other is not job)

    # When things go wrong.

    def _fail(self, keys: set[str], error: Exception) -> None:
        self.error = error
        self.failures |= dict.fromkeys(keys & self._backlog.keys, str(error))
        self._backlog.remove(keys)

    def _recover(self, job: Job | None, error: Exception) -> None:
        """Leave a lost worker's runs for another, unless they seem to be the cause."""
        if not isinstance(error, WorkerLostError | DeviceError):
            self._give_up(error, job.keys if job else ())
            return
        if job is None:
            self.store.warn(str(error))
            return
        self._losses.update(job.keys)
        if max(self._losses[key] for key in job.keys) < MAX_LOSSES:
            self.store.warn(f"{error} Its runs were put back in the queue.")
        else:
            self._fail(job.keys, TrainingError(f"The same run failed {MAX_LOSSES} times. {error}"))

    def _give_up(self, error: Exception, in_hand: Iterable[str] = ()) -> None:
        """Fail all that waits, or workers would die run by run."""
        # A visitor's own runs show their failure. Prefetching would just seem to have finished.
        if self.prefetching and not self._backlog.requests:
            self.store.warn(f"{error} That stopped background training, which a reload restarts.")
        self._fail(self._backlog.requested.union(in_hand) - self._busy, error)
        self._backlog.remove(self._backlog.keys - self._busy)
