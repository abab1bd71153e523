"""`python -m benchmarks [NAME...]` prints each measurement beside its baseline, as Markdown."""

import importlib
import os
import sys
import tempfile
from pathlib import Path

from longtail.training.device_check import choose_device

NAMES = (
    "training",
    "every_stop",
    "sharing_work",
    "resampling",
    "files",
    "prices",
    "many_thresholds",
    "own_estimator",
    "false_leads",
    "promises",
    "coverage",
    "large_data",
    "dragging",
    "sliders",
    "cold_start",
    "load",
)


def main(names: list[str]) -> None:
    if unknown := set(names) - set(NAMES):
        sys.exit(f"There is no benchmark '{unknown.pop()}'. Choose from {', '.join(NAMES)}.")
    print(f"{choose_device()[0]}, {os.cpu_count()} cores\n")
    print("| Work | Longtail | Baseline | Result | Target | Met |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in names or NAMES:
            for row in importlib.import_module(f"benchmarks.{name}").measure(Path(scratch)):
                print(row, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
