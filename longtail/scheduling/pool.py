"""Workers that take jobs from one backlog. A thread here follows each of them."""

import threading
from collections import Counter
from contextlib import closing

from longtail.errors import InputError, TrainingError
from longtail.experiments.spec import RunSpec
from longtail.scheduling.backlog import Backlog, Stage
from longtail.scheduling.jobs import Outcome
from longtail.scheduling.planning import next_job
from longtail.scheduling.workers import Crew, Job, Ready, Worker, WorkerEndedError, WorkerLostError
from longtail.store.runs import RunStore

MAX_LOSSES = 3
"""A run that has been on this many lost workers is taken to be the cause."""


class Pool:
    """Workers are hired as there is work for them. A run goes to one of them at a time."""

    def __init__(self, store: RunStore, crew: Crew) -> None:
        self.store = store
        self.crew = crew
        self.workers: dict[str, Worker] = {}
        self.devices: tuple[str, ...] = ()
        self.running: tuple[Job, ...] = ()
        self.failures: dict[str, str] = {}
        self._backlog = Backlog()
        self._losses: Counter[str] = Counter()
        self._closed = False
        # Guards all of the above. Methods that do not take it are called with it held.
        self._changed = threading.Condition()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for worker in self.workers.values():
                worker.interrupt()
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self.workers, timeout=10)

    def _busy_keys(self) -> set[str]:
        return {key for job in self.running for key in job.keys}

    def _due(self) -> tuple[str, Stage, list[RunSpec]] | None:
        """What the next free worker takes its job from."""
        return next(self._backlog.startable(self._busy_keys()), None)

    def _reconsider(self) -> None:
        """After any change: wake the idle workers, and hire more if they are too few."""
        self._changed.notify_all()
        vacant = [place for place in self.crew.places() if place not in self.workers]
        if self._closed or not vacant or not self._due():
            return
        startable = self._backlog.startable(self._busy_keys())
        waiting = {spec.key: spec for _owner, _stage, specs in startable for spec in specs}
        # A run that builds on a waiting one is no work for a second worker yet.
        independent = [s for s in waiting.values() if not (s.parent and s.parent.key in waiting)]
        free = len(self.workers) - len(self.running)
        for place in vacant[: max(0, len(independent) - free)]:
            try:
                worker = self.workers[place] = self.crew.hire(place)
            except OSError as error:
                self._give_up(None, TrainingError(f"A training process could not start: {error}"))
                return
            threading.Thread(target=self._follow, args=(place, worker), daemon=True).start()

    def _follow(self, place: str, worker: Worker) -> None:
        """One worker's life."""
        job = None
        try:
            with closing(worker):
                ready = worker.start()
                if ready.warning:
                    self.store.warn(ready.warning)
                with self._changed:
                    self.devices = tuple(dict.fromkeys((*self.devices, ready.device)))
                while job := self._wait_for_job(ready, worker.idle_seconds):
                    self._train(worker, job)
            error = None
        except Exception as cause:  # unreported, it would leave everybody waiting
            error = cause if isinstance(cause, InputError) else TrainingError.of(cause)
        with self._changed:
            del self.workers[place]
            if isinstance(error, WorkerLostError):
                self._take_back(job, error)
            elif error and not self._closed:
                self._give_up(job, error)
            self._reconsider()

    def _wait_for_job(self, ready: Ready, idle_seconds: float | None) -> Job | None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._due(), idle_seconds)
            due = self._due()
            if self._closed or due is None:
                return None
            owner, stage, specs = due
            # The first model trains alone, so that the page has something to show soon.
            if stage is Stage.ON_SCREEN and specs[0].remedy == "plain":
                specs = specs[:1]
            workers = max(len(self.crew.places()), len(self.workers))
            job = Job(next_job(specs, ready.on_cuda, workers, free=workers - len(self.running)))
            self.running = (*self.running, job)
            self._backlog.end_turn(owner)
            self._reconsider()
            return job

    def _train(self, worker: Worker, job: Job) -> None:
        error = None
        try:
            for outcome in worker.train(job):
                with self._changed:
                    self._record(outcome)
        except (WorkerLostError, WorkerEndedError):
            raise
        except (InputError, TrainingError) as known:
            error = known
        with self._changed:
            if error:
                self._fail(job.keys & self._backlog.all_keys(), error)
            self._end(job)
            self._reconsider()

    def _record(self, outcome: Outcome) -> None:
        if outcome.failure:
            self.failures[outcome.key] = outcome.failure
        self._backlog.remove({outcome.key})

    def _end(self, job: Job) -> None:
        """Its unfinished runs are still in the backlog, if anybody wants them."""
        self.running = tuple(other for other in self.running if other is not job)

    def _fail(self, keys: set[str], error: Exception) -> None:
        self.failures |= dict.fromkeys(keys, str(error))
        self._backlog.remove(keys)

    def _take_back(self, job: Job | None, error: WorkerLostError) -> None:
        if job is None or self._closed:
            return
        self._end(job)
        self._losses.update(job.keys)
        if max(self._losses[key] for key in job.keys) < MAX_LOSSES:
            self.store.warn(str(error))
        else:
            cause = f"{MAX_LOSSES} workers were lost with the same run. They may lack the memory."
            self._fail(job.keys & self._backlog.all_keys(), TrainingError(cause))

    def _give_up(self, job: Job | None, error: Exception) -> None:
        """All that waits fails too, or workers would die run by run."""
        in_hand: set[str] = set()
        if job:
            self._end(job)
            in_hand = job.keys & self._backlog.all_keys()
        self._fail((self._backlog.requested() | in_hand) - self._busy_keys(), error)
        self._backlog.remove(self._backlog.all_keys() - self._busy_keys())
