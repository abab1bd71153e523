"""Which runs to train first, and which to train at the same time."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from longtail.experiments.source import TrainedSource
from longtail.experiments.spec import Experiment, Runs, RunSpec, seed_by_seed

MAX_WAITING = 600
"""The most runs that visitors may be waiting for, and also the most to prefetch."""
GPU_JOB_RUNS = 128


class Plan(NamedTuple):
    """Runs to train, in order. Everybody's `first` goes before anybody's `rest`."""

    first: Sequence[RunSpec] = ()
    rest: Sequence[RunSpec] = ()

    @property
    def keys(self) -> set[str]:
        return {spec.key for specs in self for spec in specs}

    def without(self, keys: Collection[str]) -> "Plan":
        """What is left of it once these runs are done."""
        return Plan(*([spec for spec in specs if spec.key not in keys] for specs in self))


def plan_for_page(source: TrainedSource, drawn: Runs, wanted: Sequence[RunSpec]) -> Plan:
    """What a visitor waits for: first one run of each model that the page draws."""
    return Plan(source.missing([specs[0] for specs in drawn.values()]), source.missing(wanted))


def plan_ahead(experiment: Experiment) -> Plan:
    """What the ratio's slider will need: first one model at every stop."""
    if not experiment.quick:
        return Plan()
    every_run = [spec for stop in experiment.at_every_stop() for spec in stop.specs]
    return Plan(one_at_every_stop(experiment), seed_by_seed(every_run, experiment.seeds))


def one_at_every_stop(experiment: Experiment) -> list[RunSpec]:
    """The least that lets the ratio's slider be dragged from end to end."""
    return [stop.specs[0] for stop in experiment.at_every_stop()]


def still_missing(specs: Iterable[RunSpec], has: Callable[[str], bool]) -> list[RunSpec]:
    """Each untrained run once, after the run that it builds on if that is untrained too."""
    ordered: dict[str, RunSpec] = {}
    for spec in specs:
        if not has(spec.key):
            if spec.parent and not has(spec.parent.key):
                ordered.setdefault(spec.parent.key, spec.parent)
            ordered.setdefault(spec.key, spec)
    return list(ordered.values())


def next_job(waiting: Sequence[RunSpec], on_cuda: bool, workers: int, free: int) -> list[RunSpec]:
    """The first run, and the others that one worker should train with it.

    A GPU's MLPs are bound by kernel launches, so seeds and ratios join one stack, and the free GPUs
    split them evenly. All else is bound by arithmetic, so it goes one setting at a time and results
    arrive sooner. Those jobs shrink towards the end, so that no worker finishes a long one alone.
    """
    first = waiting[0]
    if on_cuda and first.stacks:
        related = [s for s in waiting if s.stacks and s.dataset.content == first.dataset.content]
        return related[: min(GPU_JOB_RUNS, math.ceil(len(related) / free))]
    paired = list(takewhile(lambda spec: spec.setting == first.setting, waiting))
    return paired[: math.ceil(len(waiting) / workers)]
