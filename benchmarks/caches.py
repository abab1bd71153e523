"""A full cache for the dashboard's benchmarks."""

from dataclasses import replace
from pathlib import Path

from benchmarks.training import STANDARD
from longtail.experiments.store import Store
from longtail.experiments.whatif import what_if_specs
from longtail.running.trainer import Trainer

SHORT = replace(STANDARD, steps=100)
"""Short runs fill the cache sooner, and their entries are just as large."""


def full_cache(scratch: Path) -> Path:
    """Every slider stop with its what-ifs, on five seeds."""
    specs = [spec for stop in SHORT.at_every_stop() for spec in (*stop.specs, *what_if_specs(stop))]
    Trainer().ensure(specs, Store(scratch / "full"))
    return scratch / "full"
