"""Which runs to train first, and which to train at the same time."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile

from longtail.experiments.source import TrainedSource
from longtail.experiments.spec import Experiment, Runs, RunSpec, seed_by_seed
from longtail.scheduling.backlog import Plan, Stage

GPU_JOB_RUNS = 128


def still_missing(specs: Iterable[RunSpec], has: Callable[[str], bool]) -> list[RunSpec]:
    """Each untrained run once, after the run that it builds on if that is untrained too."""
    ordered: dict[str, RunSpec] = {}
    for spec in specs:
        if not has(spec.key):
            if spec.parent and not has(spec.parent.key):
                ordered.setdefault(spec.parent.key, spec.parent)
            ordered.setdefault(spec.key, spec)
    return list(ordered.values())


def one_at_every_stop(experiment: Experiment) -> list[RunSpec]:
    """The least that lets the ratio's slider be dragged from end to end."""
    return [stop.specs[0] for stop in experiment.at_every_stop()]


def plan_for_page(source: TrainedSource, drawn: Runs, wanted: Sequence[RunSpec]) -> Plan:
    """What a visitor waits for: first one run of each model that the page draws."""
    first_seed = source.experiment.seeds[0]
    missing = source.missing(wanted)
    return {
        Stage.ON_SCREEN: source.missing([specs[0] for specs in drawn.values()]),
        Stage.FIRST_SEED: [spec for spec in missing if spec.seed == first_seed],
        Stage.OTHER_SEEDS: [spec for spec in missing if spec.seed != first_seed],
    }


def plan_ahead(experiment: Experiment) -> Plan:
    """What the ratio's slider will need."""
    if not experiment.quick:
        return {}
    every_run = [spec for stop in experiment.at_every_stop() for spec in stop.specs]
    return {
        Stage.EVERY_STOP: one_at_every_stop(experiment),
        Stage.OTHER_STOPS: seed_by_seed(every_run, experiment.seeds),
    }


def next_job(waiting: Sequence[RunSpec], on_cuda: bool, workers: int, free: int) -> list[RunSpec]:
    """The first run, and the others that one worker should train with it.

    A GPU is bound by kernel launches, so seeds and ratios join in, and the free GPUs split them
    evenly. A CPU is bound by arithmetic, so it takes one setting at a time and results arrive
    sooner. Its jobs shrink towards the end, so that no worker is left to finish a long one alone.
    """
    first = waiting[0]
    if on_cuda:
        related = [spec for spec in waiting if spec.dataset.content == first.dataset.content]
        return related[: min(GPU_JOB_RUNS, math.ceil(len(related) / free))]
    paired = list(takewhile(lambda spec: spec.setting == first.setting, waiting))
    return paired[: math.ceil(len(waiting) / workers)]
