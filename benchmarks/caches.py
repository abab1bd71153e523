"""A full cache for the dashboard's benchmarks."""

from dataclasses import replace
from pathlib import Path

from benchmarks.training import STANDARD
from longtail.running.trainer import Trainer
from longtail.store.runs import Store
from longtail.views.catalogue import PAGES

SHORT = replace(STANDARD, steps=100)
"""Short runs fill the cache sooner, and their entries are just as large."""


def full_cache(scratch: Path) -> Path:
    """Every slider stop with all that its pages draw, on five seeds."""
    stops = SHORT.at_every_stop()
    specs = [spec for stop in stops for page in PAGES.values() for spec in page.specs({}, stop)]
    Trainer().ensure(specs, Store(scratch / "full"))
    return scratch / "full"
