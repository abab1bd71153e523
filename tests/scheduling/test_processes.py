"""The queue with real training processes."""

import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import faulty_gpus
import psutil
import pytest
from support import assert_same_entries, run_cli, tiny, train_here, wait_until

from longtail.errors import InputError
from longtail.experiments.learners import LOGISTIC
from longtail.scheduling import capacity, processes
from longtail.scheduling.planning import Plan
from longtail.scheduling.processes import LocalExecutor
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
    with closing(JobQueue(store, LocalExecutor(store, SHAPES, "cpu", jobs=2))) as queue:
        queue.prefetch(Plan(endless))
        wait_until(lambda: len(training(queue)) == 2)
        first, second = (psutil.Process(queue.workers[slot].pid) for slot in "01")
        assert first.environ()["OMP_NUM_THREADS"] == "1"
        # On Windows, SciPy would not load while the pipe was being read as standard input.
        assert not psutil.LINUX or Path(f"/proc/{first.pid}/fd/0").samefile(os.devnull)

        queue.request("visitor", Plan([run(1)]))
        wait_until(lambda: store.has(run(1).key))
        queue.pause(True)
        wait_until(lambda: not second.is_running())
        assert first.is_running() and not queue.failures and not queue.running

        waiting = [endless[0], replace(endless[0], remedy="crt")]
        queue.request("visitor", Plan(rest=waiting))
        wait_until(lambda: training(queue))
        first.kill()
        wait_until(lambda: list(queue.workers) == ["1"] and training(queue))
        assert not queue.failures and "put back" in store.warnings[0]

        psutil.Process(queue.workers["1"].pid).kill()
        wait_until(lambda: not queue.workers)
        assert len(queue.failures) == 2 and "was killed" in queue.failures[endless[0].key]
        queue.request("visitor", Plan(rest=endless[:1]))
        assert not queue.workers
        queue.retry(queue.failures)
        queue.request("visitor", Plan(rest=endless[:1]))
        wait_until(lambda: training(queue))
        replacement = psutil.Process(queue.workers["1"].pid)
    assert not replacement.is_running()


@pytest.mark.slow
def test_an_absent_device_is_the_cause_shown(store):
    with closing(JobQueue(store, LocalExecutor(store, SHAPES, "cuda:99"))) as queue:
        queue.prefetch(Plan([run(0)]))
        assert "That stopped background training" in wait_until(lambda: store.warnings)[0]
        queue.request("visitor", Plan([run(0)]))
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
    ("gpus", "jobs", "for_torch", "for_the_rest"),
    [
        (None, 6, "0", "0"),
        ([], None, "0123", "0123"),
        ([], 6, "012345", "012345"),
        (["0"], None, "0", "1234"),
        (["1", "2"], None, "12", "0345"),
        (["0", "1", "2"], 2, "01", "34"),
    ],
)
def test_a_gpu_gets_one_process_and_each_core_another(
    store, monkeypatch, gpus, jobs, for_torch, for_the_rest
):
    monkeypatch.setattr(processes, "cpu_processes", lambda dataset: 4)
    executor = LocalExecutor(store, SHAPES, jobs=jobs)
    executor.gpus = gpus
    assert (executor.slots(True), executor.slots(False)) == ([*for_torch], [*for_the_rest])


def device_of(queue, spec):
    queue.request("visitor", Plan([spec]))
    wait_until(lambda: queue.store.has(spec.key) or queue.failures)
    assert not queue.failures
    return queue.store.load(spec.key).record["device"]


@pytest.mark.slow
def test_after_a_cuda_error_a_new_process_takes_over_unasked(store, monkeypatch, tmp_path):
    machine = faulty_gpus.install(monkeypatch, tmp_path / "machine", "sound")
    with closing(JobQueue(store, LocalExecutor(store, SHAPES, jobs=1))) as queue:
        assert "cuda:0" in device_of(queue, run(0))
        before = psutil.Process(queue.workers["0"].pid)
        faulty_gpus.sleep(machine)
        assert "cuda:0" in device_of(queue, run(1)) and not before.is_running()
        (said,) = store.warnings
        assert "CUDA error: unspecified launch failure). Its runs were put back in the" in said

        assert device_of(queue, tiny("digits", 10, ["plain"], learner=LOGISTIC).specs[0]) == "cpu"
        assert list(queue.workers) == ["0", "1"]


@pytest.mark.slow
@pytest.mark.parametrize(("device", "fault"), [("auto", "crashing"), ("cuda", "wrong")])
def test_one_faulty_gpu_does_not_drop_the_others(store, monkeypatch, tmp_path, device, fault):
    faulty_gpus.install(monkeypatch, tmp_path / "machine", fault, "sound")
    with closing(JobQueue(store, LocalExecutor(store, SHAPES, device, jobs=1))) as queue:
        assert "cuda:1" in device_of(queue, run(0))
    (said,) = store.warnings
    assert "exit status 139" in said if fault == "crashing" else "so it is left out" in said


def test_only_auto_goes_on_with_no_sound_gpu(store):
    named, auto = (LocalExecutor(store, SHAPES, device, jobs=2) for device in ("cuda", "auto"))
    named.gpus, auto.gpus = ["0"], ["0"]
    auto.leave_out_gpu("0", "It failed.")
    assert auto.slots(True) == ["0", "1"]
    with pytest.raises(InputError, match=r"It failed\. No GPU is left"):
        named.leave_out_gpu("0", "It failed.")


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
def test_the_processes_fit_the_memory(tmp_path, monkeypatch, free, container, data, size):
    (tmp_path / "limit").write_text(f"{container}\n")
    monkeypatch.setattr(capacity, "CONTAINER_LIMIT", tmp_path / "limit")
    monkeypatch.setattr(capacity.joblib, "cpu_count", lambda: 16)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=free))
    assert capacity.cpu_processes(replace(SHAPES, feature_bytes=data)) == size
