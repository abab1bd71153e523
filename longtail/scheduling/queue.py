"""One bounded queue a server: what its visitors may ask of the pool."""

from collections.abc import Iterable

from longtail.experiments.spec import RunSpec
from longtail.scheduling.backlog import AHEAD, Plan, Stage
from longtail.scheduling.planning import still_missing
from longtail.scheduling.pool import Pool
from longtail.scheduling.workers import Job

MAX_WAITING = 600
"""The most runs that visitors may be waiting for, and also the most to prefetch in one stage."""


class JobQueue(Pool):
    """Runs merge by key. The first result of what is on someone's screen goes before all else.

    A failed run is remembered, and is tried again only after `retry`.
    """

    @property
    def paused(self) -> bool:
        return self._backlog.paused

    @property
    def prefetching(self) -> int:
        with self._changed:
            return len(self._backlog.keys_of(AHEAD))

    def behind_the_stops(self, keys: Iterable[str]) -> bool:
        """Whether these runs stand still while each stop of the slider gets its first model."""
        with self._changed:
            stops = self._backlog.plans.get(AHEAD, {}).get(Stage.EVERY_STOP)
            return bool(stops) and not self.paused and self._busy_keys().isdisjoint(keys)

    def request(self, visitor: str, plan: Plan) -> bool:
        """Replace what this visitor is waiting for. False means that the queue is full."""
        missing = self._missing(plan)
        with self._changed:
            self._backlog.put(visitor, missing)
            fits = len(self._backlog.requested()) <= MAX_WAITING
            if not fits:
                self._backlog.put(visitor, {})
            self._reconsider()
        return fits

    def withdraw(self, visitor: str, stop: bool = False) -> None:
        """Forget a visitor's request. With `stop`, also end the jobs that nobody else wants."""
        with self._changed:
            self._backlog.put(visitor, {})
            if stop:
                self._stop_unwanted()
            self._reconsider()

    def prefetch(self, plan: Plan) -> None:
        """Replace the runs to train ahead of need."""
        missing = {stage: specs[:MAX_WAITING] for stage, specs in self._missing(plan).items()}
        with self._changed:
            self._backlog.put(AHEAD, missing)
            self._reconsider()

    def pause(self, paused: bool) -> None:
        """Pause or resume prefetching. Visitors' own requests go on."""
        with self._changed:
            self._backlog.paused = paused
            if paused:
                self._stop_unwanted()
            self._reconsider()

    def retry(self, keys: Iterable[str]) -> None:
        with self._changed:
            for key in list(keys):
                self.failures.pop(key, None)

    def _missing(self, plan: Plan) -> Plan:
        return {
            stage: [s for s in still_missing(specs, self.store.has) if s.key not in self.failures]
            for stage, specs in plan.items()
        }

    def _stop_unwanted(self) -> None:
        requested = self._backlog.requested()
        for job in self.running:
            job.cancelled |= job.keys.isdisjoint(requested)

    def _due(self) -> tuple[str, Stage, list[RunSpec]] | None:
        due = super()._due()
        last_core = len(self.running) == len(self.crew.places()) - 1
        if due and due[1] is not Stage.ON_SCREEN and last_core and self._first_model_in_hand():
            return None  # it is drawn as it learns, and that takes a core
        return due

    def _first_model_in_hand(self) -> bool:
        busy = self._busy_keys()
        on_screens = (plan.get(Stage.ON_SCREEN, ()) for plan in self._backlog.plans.values())
        return any(s.remedy == "plain" and s.key in busy for specs in on_screens for s in specs)

    def _reconsider(self) -> None:
        super()._reconsider()
        worker_is_coming = len(self.running) < len(self.workers) or any(
            job.cancelled for job in self.running
        )
        due = self._due()
        if due and due[1] is Stage.ON_SCREEN and not worker_is_coming:
            self._make_room()

    def _give_up(self, job: Job | None, error: Exception) -> None:
        # A visitor's own runs show their failure. Prefetching would just seem to have finished.
        if self._backlog.keys_of(AHEAD) and not self._backlog.requested():
            self.store.warn(f"{error} That stopped background training, which a reload restarts.")
        super()._give_up(job, error)

    def _make_room(self) -> None:
        """Put back the youngest job that is no first result, unless another visitor wants it."""
        urgent = {
            visitor: plan[Stage.ON_SCREEN]
            for visitor, plan in self._backlog.plans.items()
            if plan.get(Stage.ON_SCREEN)
        }
        protected = self._backlog.requested(but=urgent)
        protected |= {spec.key for specs in urgent.values() for spec in specs}
        if in_the_way := [job for job in self.running if job.keys.isdisjoint(protected)]:
            max(in_the_way, key=lambda job: job.started).cancelled = True
