"""A command's list of runs, trained from first to last, and how long the rest will take."""

import time
from collections.abc import Sequence

from longtail.experiments.spec import RunSpec
from longtail.scheduling.backlog import Stage
from longtail.scheduling.jobs import Outcome
from longtail.scheduling.pool import Pool
from longtail.scheduling.workers import Crew, Job
from longtail.store.runs import Store

HEAD_STEP_COST = 0.15
"""A step of the last layer alone, in steps of the whole network."""
ESTIMATOR_COST = 1000.0
"""Only a guess, which matters where estimators and networks are in one command."""
SECONDS_TO_SETTLE = 5
"""Before this, a job's time is mostly that of drawing its rows."""


class Sweep(Pool):
    def __init__(self, store: Store, crew: Crew, missing: Sequence[RunSpec]) -> None:
        super().__init__(store, crew)
        self.specs = {spec.key: spec for spec in missing}
        self.saved: list[RunSpec] = []
        self.error: Exception | None = None
        """What ended it early. A run that merely diverges does not."""
        self._seconds_worked = 0.0
        self._backlog.put("the command", {Stage.FIRST_SEED: list(missing)})

    def goes_on(self, seconds: float) -> bool:
        """Wait this long for something to happen, and say whether there is more to come."""
        with self._changed:
            self._reconsider()
            self._changed.wait(seconds)
            return self.error is None and bool(self._backlog.plans or self.running)

    def seconds_left(self) -> float | None:
        """At the pace of the work so far. None with too little to judge by, or none left."""
        with self._changed:
            left = self._backlog.all_keys()
            # A cluster's jobs report no steps, so they count only when some result has come.
            measured = [job for job in self.running if job.step or not job.keys <= left]
            seconds = self._seconds_worked + sum(time.monotonic() - j.started for j in measured)
            begun = sum(
                job.share_done * _cost(spec)
                for job in measured
                for spec in job.training
                if spec.key in left
            )
            done = begun + sum(_cost(spec) for spec in self.saved)
            if not left or not done or (not self.saved and seconds < SECONDS_TO_SETTLE):
                return None
            to_do = sum(_cost(self.specs[key]) for key in left) - begun
            return to_do * seconds / done / max(1, min(len(self.workers), len(left)))

    def _record(self, outcome: Outcome) -> None:
        super()._record(outcome)
        if not outcome.failure:
            self.saved.append(self.specs[outcome.key])

    def _end(self, job: Job) -> None:
        super()._end(job)
        self._seconds_worked += time.monotonic() - job.started

    def _fail(self, keys: set[str], error: Exception) -> None:
        super()._fail(keys, error)
        self.error = self.error or error


def _cost(spec: RunSpec) -> float:
    if not spec.learner.is_network:
        return ESTIMATOR_COST
    return spec.own_steps * (HEAD_STEP_COST if spec.parent else 1.0)
