"""`--scheduler`, on a real scheduler and workers."""

import shutil
import signal
import socket
import subprocess
import sys
from contextlib import closing

import faulty_gpus
import numpy as np
import pytest
from distributed import Client
from support import ROOT, assert_same_entries, run_cli, run_main, tiny, train_here, wait_until

from benchmarks.cluster import cluster
from longtail.errors import TrainingError
from longtail.scheduling import cluster as cluster_module
from longtail.scheduling.cluster import ClusterExecutor
from longtail.scheduling.sweep import Sweep
from longtail.store.runs import Store
from longtail.store.upkeep import list_items


def drive(sweep, until=lambda: False):
    sweep.queue.executor.look_again()
    while not until() and sweep.goes_on(0.05):
        sweep.queue.executor.look_again()


@pytest.mark.slow
def test_a_cluster_gives_local_results_and_survives_interruption_and_a_lost_worker(
    store, tmp_path, monkeypatch
):
    random = np.random.default_rng(0)
    truth = np.repeat([0, 1], [300, 40])
    np.savez(tmp_path / "own.npz", X=random.normal(truth[:, None], size=(340, 6)), y=truth)
    remedies = ("plain", "reweight", "retrain-head", "tau-norm")
    own = tiny(tmp_path / "own.npz", remedies=remedies, seeds=range(4))
    (tmp_path / "own.npz").unlink()  # so no worker can be reading it
    sent, scatter = [], Client.scatter

    def counted(client, dataset, workers, **options):
        sent.extend(workers)
        return scatter(client, dataset, workers=workers, **options)

    monkeypatch.setattr(Client, "scatter", counted)
    with cluster(tmp_path / "nodes", workers=2) as nodes:
        executor = ClusterExecutor(store, nodes.address, "cpu")
        with closing(executor), closing(Sweep(store, executor, own.specs)) as sweep:
            drive(sweep)
        assert len(sweep.saved) == 16 and len(sent) == len(set(sent))
        assert not list((tmp_path / "nodes").rglob("*.safetensors"))
        local = Store(tmp_path / "local")
        train_here(own.specs, local)
        assert_same_entries(own.specs, store, local)

        # Interrupted at its first result, the command keeps that and later trains only the rest.
        monkeypatch.setenv("LONGTAIL_CACHE", str(tmp_path / "resumed"))
        resumed = Store(tmp_path / "resumed")
        seeds = [word for seed in range(8) for word in ("--seed", str(seed))]
        line = ["train", "--scheduler", nodes.address, "--remedy", "plain", "--steps", "60", *seeds]
        first = subprocess.Popen(
            [sys.executable, "-m", "longtail", *line],
            stderr=subprocess.PIPE,
            text=True,
            # Tests that a shell runs in the background would pass on its ignoring of Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        assert first.stderr.readline().startswith("Training 8 runs with 2 Dask workers on cpu")
        assert next(said for said in first.stderr if said.startswith("[1/8]")).endswith("left\n")
        first.send_signal(signal.SIGINT)
        last_words = first.communicate(timeout=60)[1]
        assert "of 8 runs saved" in last_words and "Traceback" not in last_words
        kept = len(list_items(resumed))
        assert 1 <= kept < 8
        assert run_cli(*line).stdout.startswith(f"Trained {8 - kept} run")

        longer = tiny(remedies=["plain"], seeds=range(3), steps=200).specs
        executor = ClusterExecutor(store, nodes.address, "cpu")
        with closing(executor), closing(Sweep(store, executor, longer)) as sweep:
            drive(sweep, until=lambda: len(sweep.queue.running) == 2)
            nodes.processes[-1].kill()
            drive(sweep)
            assert sweep.queue.error is None and all(store.has(spec.key) for spec in longer)
            assert sum("put back" in warning for warning in store.warnings) == 1

            nodes.processes[0].kill()
            with pytest.raises(TrainingError, match=r"scheduler .* was lost\. Any finished runs"):
                while True:
                    executor.look_again()


@pytest.mark.slow
def test_a_worker_that_paused_for_memory_is_named_and_ends_the_wait(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cluster_module, "SECONDS_WITHOUT_WORKERS", 2)
    with cluster(tmp_path / "nodes", workers=0) as nodes:
        nodes.add_worker(DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE="0.0001")
        with Client(nodes.address, set_as_default=False) as client:
            wait_until(client.nthreads)
        line = ("train", "--steps", 3, "--scheduler", nodes.address)
        status, _, errors = run_main(monkeypatch, capsys, *line)
    assert status == 1 and "has paused, since it is near its memory limit" in errors
    assert "Give dask worker a higher --memory-limit" in errors


@pytest.mark.slow
def test_a_worker_whose_gpu_failed_is_restarted(store, tmp_path, monkeypatch):
    first, second = tiny(remedies=["plain"], steps=3).specs
    with cluster(tmp_path / "nodes", workers=0) as nodes:
        machine = faulty_gpus.install(monkeypatch, tmp_path / "machine", "sound")
        nodes.start("worker", nodes.address, "--nthreads", 1)
        nodes.wait_for_workers(1)
        for spec in (first, second):
            executor = ClusterExecutor(store, nodes.address, "auto")
            with closing(executor), closing(Sweep(store, executor, [spec])) as sweep:
                drive(sweep)
            assert sweep.saved == [spec]
            faulty_gpus.sleep(machine)
    assert any("unspecified launch failure" in warning for warning in store.warnings)


def test_no_workers_and_a_worker_of_another_version_are_clear_errors(tmp_path, monkeypatch, capsys):
    other = shutil.copytree(ROOT / "longtail", tmp_path / "other" / "longtail")
    (other / "version.py").write_text('VERSION = "0.0.1"\n')
    with cluster(tmp_path / "nodes", workers=0) as nodes:
        line = ("train", "--steps", 3, "--scheduler", nodes.address)
        with monkeypatch.context() as impatient:
            impatient.setattr(cluster_module, "SECONDS_WITHOUT_WORKERS", 0)
            status, _, errors = run_main(monkeypatch, capsys, *line)
        assert status == 1 and "has had no workers" in errors

        nodes.add_worker(PYTHONPATH=str(other.parent))
        monkeypatch.setattr(cluster_module, "SECONDS_UNTIL_BUSY", -1)
        status, _, errors = run_main(monkeypatch, capsys, *line)
    assert status == 2 and "has Longtail 0.0.1. Install this machine's Longtail" in errors
    assert "A worker is busy" in errors


@pytest.mark.parametrize(
    ("address", "listening"),
    [
        ("tcp://127.0.0.1:{port}", False),
        ("http://127.0.0.1:{port}", False),
        ("127.0.0.1:{port}", True),
    ],
)
def test_an_unreachable_scheduler_is_a_clear_error(address, listening, monkeypatch, capsys):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        if listening:
            deaf.listen()
        address = address.format(port=deaf.getsockname()[1])
        status, _, errors = run_main(monkeypatch, capsys, "report", "--scheduler", address)
    assert status == 2 and errors.startswith(f"Error: No Dask scheduler answers at '{address}'")


def test_without_dask_the_error_names_the_extra(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "longtail.scheduling.cluster")
    status, _, errors = run_main(monkeypatch, capsys, "prepare", "--scheduler", "127.0.0.1:1")
    assert status == 2 and "longtail[cluster]" in errors
