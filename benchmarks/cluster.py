"""A Dask scheduler and its workers on loopback, each a process of its own."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from distributed import Client

DASK = (sys.executable, "-m", "dask")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Cluster:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.address = ""
        self.processes: list[subprocess.Popen[bytes]] = []

    def start(self, *arguments: object, **environment: str) -> subprocess.Popen[bytes]:
        """Each process has an empty folder to itself, as if it were on another machine."""
        home = self.folder / f"node-{len(self.processes)}"
        home.mkdir(parents=True)
        own = {"LONGTAIL_CACHE": str(home / "cache"), "TMPDIR": str(home), "OMP_NUM_THREADS": "1"}
        with (home / "log").open("wb") as log:
            process = subprocess.Popen(
                [*DASK, *map(str, arguments), *LOOPBACK],
                cwd=home,
                env={**os.environ, **own, **environment},
                stdout=log,
                stderr=log,
            )
        self.processes.append(process)
        return process

    def add_worker(self, **environment: str) -> subprocess.Popen[bytes]:
        return self.start("worker", self.address, "--nthreads", 1, "--no-nanny", **environment)

    def wait_for_workers(self, number: int) -> None:
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(number, timeout=120)


@contextmanager
def cluster(folder: Path, workers: int) -> Iterator[Cluster]:
    running, details = Cluster(folder), folder / "scheduler.json"
    try:
        scheduler = running.start("scheduler", "--port", 0, "--scheduler-file", details)
        while not (details.exists() and details.read_text().endswith("}")):
            if scheduler.poll() is not None:
                raise RuntimeError(f"The scheduler did not start. Its log is in {folder}.")
            time.sleep(0.05)
        running.address = json.loads(details.read_text())["address"]
        for _ in range(workers):
            running.add_worker()
        if workers:
            running.wait_for_workers(workers)
        yield running
    finally:
        for process in running.processes:
            with suppress(psutil.NoSuchProcess):  # a nanny's worker is a process of its own
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
            process.kill()
            process.wait()
