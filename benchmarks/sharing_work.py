"""The local pool on an idle machine, beside a busy program, and against a Dask cluster."""

import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.cluster import cluster
from benchmarks.harness import longtail, seed_options
from benchmarks.rows import Row, timed, within
from benchmarks.training import STANDARD
from longtail.store.runs import Store

TWO_SEEDS = replace(STANDARD, seeds=(0, 1))
TRAIN = ("train", *seed_options(TWO_SEEDS.seeds))


def beside_a_busy_process(cache: Path) -> float:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            return timed(longtail, cache, *TRAIN)
        finally:
            busy.kill()


def checksums(cache: Path) -> list[object]:
    entries = (Store(cache).load(spec.key) for spec in TWO_SEEDS.specs)
    return [entry and entry.record["sha256"] for entry in entries]


def measure(scratch: Path) -> Iterator[Row]:
    workers = os.cpu_count() or 1
    crowded = beside_a_busy_process(scratch / "crowded")
    local = timed(longtail, scratch / "local", *TRAIN)
    yield within("Two seeds beside one busy process, against none", crowded, local, 2)

    with cluster(scratch / "nodes", workers) as nodes:
        remote = timed(longtail, scratch / "remote", *TRAIN, "--scheduler", nodes.address)
    yield within(f"Two seeds on {workers} Dask workers, against the local pool", remote, local, 1.2)
    pairs = zip(checksums(scratch / "remote"), checksums(scratch / "local"), strict=True)
    same = [theirs == ours for theirs, ours in pairs]
    result = f"{sum(same)} of {len(same)}"
    yield Row("Their weights and scores, identical", "", result=result, target="all", met=all(same))
