"""A command's list of runs: which are done, and how long the rest will take."""

import time
from collections.abc import Sequence

from longtail.experiments.spec import RunSpec
from longtail.scheduling.planning import Plan
from longtail.scheduling.queue import JobQueue
from longtail.scheduling.workers import Executor
from longtail.store.runs import Store

HEAD_STEP_COST = 0.15
"""A step of the last layer alone, in steps of the whole network."""
ESTIMATOR_COST = 1000.0
"""Only a guess, which matters where estimators and networks are in one command."""
SECONDS_TO_SETTLE = 5
"""How long the first steps are watched before their pace is trusted."""


class Sweep:
    """Trains some runs from first to last, on a queue of its own."""

    def __init__(self, store: Store, executor: Executor, missing: Sequence[RunSpec]) -> None:
        self.specs = missing
        self.saved: list[RunSpec] = []
        self.queue = JobQueue(store, executor, limit=len(missing))
        self.queue.request("the command", Plan(rest=missing))
        self._left = list(missing)
        self._began: float | None = None
        self._first_steps: tuple[float, float] | None = None
        """When steps were first seen, and how much work was done by then."""

    def goes_on(self, seconds: float) -> bool:
        """Wait up to this long for something to happen, and say whether there is more to come."""
        waiting = self.queue.wait(seconds)
        ended = [spec for spec in self._left if spec.key not in waiting]
        self.saved += [spec for spec in ended if spec.key not in self.queue.failures]
        self._left = [spec for spec in self._left if spec.key in waiting]
        self._began = self._began or next((job.started for job in self.queue.running), None)
        return bool(self._left) and self.queue.error is None

    def seconds_left(self) -> float | None:
        """An estimate at the pace so far. None with too little to judge by, or nothing left."""
        if self._began is None or not self._left:
            return None
        now = time.monotonic()
        share = {spec.key: job.share_done for job in self.queue.running for spec in job.training}
        begun = sum(share.get(spec.key, 0.0) * _cost(spec) for spec in self._left)
        to_do = sum(map(_cost, self._left)) - begun
        if done := sum(map(_cost, self.saved)):
            return to_do * (now - self._began) / (done + begun)
        # Until a run is saved, only steps count: loading the rows would swamp the first few.
        if begun and self._first_steps is None:
            self._first_steps = now, begun
        since, at_first = self._first_steps or (now, begun)
        if now - since < SECONDS_TO_SETTLE or begun <= at_first:
            return None
        return to_do * (now - since) / (begun - at_first)

    def close(self) -> None:
        """End its workers."""
        self.queue.close()


def _cost(spec: RunSpec) -> float:
    if not spec.learner.is_network:
        return ESTIMATOR_COST
    return spec.own_steps * (HEAD_STEP_COST if spec.parent else 1.0)
