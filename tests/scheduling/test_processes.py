"""The pool with real training processes."""

import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from support import assert_same_entries, run_cli, tiny, train_here, wait_until

from longtail.scheduling import capacity, processes
from longtail.scheduling.backlog import Stage
from longtail.scheduling.processes import LocalCrew
from longtail.scheduling.queue import JobQueue
from longtail.store.runs import Store

SHAPES = tiny().dataset


def run(seed, steps=3):
    return tiny(steps=steps).spec("plain", seed)


def training(queue):
    return {spec.key for job in queue.running if job.step for spec in job.training}


@pytest.mark.slow
def test_processes_share_the_work_stop_when_told_and_report_their_death(store, monkeypatch):
    monkeypatch.setattr(processes, "IDLE_SECONDS", 1)
    endless = [run(seed, 50_000) for seed in (0, 1)]
    with closing(JobQueue(store, LocalCrew(store, SHAPES, "cpu", jobs=2))) as queue:
        queue.prefetch({Stage.EVERY_STOP: endless})
        wait_until(lambda: len(training(queue)) == 2)
        first, second = (psutil.Process(queue.workers[place].pid) for place in "01")
        assert first.environ()["OMP_NUM_THREADS"] == "1"
        # On Windows, SciPy would not load while the pipe was being read as standard input.
        assert not psutil.LINUX or Path(f"/proc/{first.pid}/fd/0").samefile(os.devnull)

        queue.request("visitor", {Stage.ON_SCREEN: [run(1)]})
        wait_until(lambda: store.has(run(1).key))
        queue.pause(True)
        wait_until(lambda: not second.is_running())
        assert first.is_running() and not queue.failures and not queue.running

        waiting = [endless[0], replace(endless[0], remedy="crt")]
        queue.request("visitor", {Stage.FIRST_SEED: waiting})
        wait_until(lambda: training(queue))
        first.kill()
        wait_until(lambda: list(queue.workers) == ["1"] and training(queue))
        assert not queue.failures and "The others took over" in store.warnings[0]

        psutil.Process(queue.workers["1"].pid).kill()
        wait_until(lambda: not queue.workers)
        assert len(queue.failures) == 2 and "was killed" in queue.failures[endless[0].key]
        queue.request("visitor", {Stage.FIRST_SEED: endless[:1]})
        assert not queue.workers
        queue.retry(queue.failures)
        queue.request("visitor", {Stage.FIRST_SEED: endless[:1]})
        wait_until(lambda: training(queue))
        replacement = psutil.Process(queue.workers["1"].pid)
    assert not replacement.is_running()


@pytest.mark.slow
def test_an_absent_device_is_the_cause_shown(store):
    with closing(JobQueue(store, LocalCrew(store, SHAPES, "cuda:99"))) as queue:
        queue.prefetch({Stage.EVERY_STOP: [run(0)]})
        assert "That stopped background training" in wait_until(lambda: store.warnings)[0]
        queue.request("visitor", {Stage.ON_SCREEN: [run(0)]})
        assert "cuda:99 is not available" in wait_until(lambda: queue.failures.get(run(0).key))


@pytest.mark.slow
def test_the_command_says_how_long_is_left_and_gives_one_processs_results(store, monkeypatch):
    experiment, pooled = tiny(), Store(store.root.with_name("pooled"))
    monkeypatch.setenv("LONGTAIL_CACHE", str(pooled.root))
    done = run_cli("train", "--jobs", 2, "--steps", 30, "--seed", 0, "--seed", 1)
    opening, *lines = done.stderr.splitlines()
    finished = [line for line in lines if line.startswith("[")]
    assert opening.startswith("Training 12 runs with 2 processes on ")
    assert len(finished) == 12 and finished[0].endswith(" left")
    if " on cpu " in opening:
        train_here(experiment.specs, store)
        assert_same_entries(experiment.specs, store, pooled)


@pytest.mark.parametrize(
    ("gpus", "jobs", "size"),
    [(None, 6, 1), (0, None, 4), (0, 6, 6), (1, None, 1), (1, 6, 1), (3, None, 3), (3, 2, 2)],
)
def test_a_gpu_gets_one_process_and_a_cpu_one_a_core(store, monkeypatch, gpus, jobs, size):
    monkeypatch.setattr(processes, "cpu_processes", lambda dataset: 4)
    crew = LocalCrew(store, SHAPES, jobs=jobs)
    crew.gpus = gpus
    assert len(crew.places()) == size


@pytest.mark.parametrize(
    ("free", "container", "data", "size"),
    [
        (64e9, "max", 0, 16),
        (4e9, "max", 0, 6),
        (64e9, "2000000000", 0, 3),
        (8e9, "max", 2e8, 2),
        (1e8, "max", 0, 1),
    ],
)
def test_the_pool_fits_the_memory(tmp_path, monkeypatch, free, container, data, size):
    (tmp_path / "limit").write_text(f"{container}\n")
    monkeypatch.setattr(capacity, "CONTAINER_LIMIT", tmp_path / "limit")
    monkeypatch.setattr(capacity.joblib, "cpu_count", lambda: 16)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=free))
    assert capacity.cpu_processes(replace(SHAPES, feature_bytes=data)) == size
