"""What a queue needs of its workers, be they local processes or a cluster's."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

from longtail.errors import TrainingError
from longtail.experiments.fitted import RunResult
from longtail.experiments.spec import RunSpec


class WorkerEndedError(TrainingError):
    """A worker has gone, and another in its place would probably go the same way."""


class WorkerLostError(TrainingError):
    """A worker has gone, and others can take over its job."""


@dataclass(eq=False)
class Job:
    """The runs that one worker has in hand, and how far it has got."""

    slot: str
    specs: list[RunSpec]
    started: float = field(default_factory=time.monotonic)
    training: list[RunSpec] = field(default_factory=list)
    """The stack that is being trained now."""
    step: int = 0
    recall: dict[str, list[float]] = field(default_factory=dict)
    """Each run's latest per-class test accuracy, by key."""
    locked_out: bool = False
    """Whether it waits for another program that is training one of its runs."""
    embedded: tuple[int, int] | None = None
    """While a backbone is at work: how many rows it has done, and of how many."""
    cancelled: bool = False

    @property
    def keys(self) -> set[str]:
        return {spec.key for spec in self.specs}

    @property
    def share_done(self) -> float:
        """How far the stack that is being trained has got, from 0 to 1."""
        return self.step / max(1, self.training[0].own_steps) if self.training else 0.0


@dataclass(frozen=True)
class Ready:
    """What a worker says of itself when it has started."""

    device: str
    kind: str
    """`cpu`, `cuda` or `mps`."""
    warning: str | None


class Worker(Protocol):
    """Something that trains one job at a time."""

    idle_seconds: float | None
    """How long it is kept with nothing to do. None is for ever."""

    def start(self) -> Ready: ...

    def train(self, job: Job) -> Iterator[RunResult]:
        """See the job's runs into the store, keeping its progress up to date and heeding it."""

    def interrupt(self) -> None:
        """From another thread: make `start` or `train` give up."""

    def close(self) -> None: ...


class Executor(Protocol):
    """Where workers come from."""

    def slots(self, uses_torch: bool) -> list[str]:
        """A name for each worker that there could be now for this kind of run."""

    def launch(self, slot: str) -> Worker:
        """A worker for a slot, at once. The waiting is done in its `start`."""
