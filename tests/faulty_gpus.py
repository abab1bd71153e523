"""Gives real training processes stand-in GPUs, with faults of a test's choosing."""

import os
import sys
from pathlib import Path


def install(monkeypatch, folder, *conditions):
    """One GPU for each of `sound`, `wrong` and `crashing`. Returns what `sleep` takes."""
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(
        f"import faulty_gpus; faulty_gpus.in_the_process({str(folder)!r}, {conditions!r})"
    )
    tests = Path(__file__).parent
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, (folder, tests, tests.parent))))
    return folder


def sleep(folder):
    """As after a laptop's sleep: a process that was already running can never use its GPU again."""
    (folder / "slept").touch()


def in_the_process(folder, conditions):
    # A local training process, or a Dask worker under its nanny.
    if not {"longtail.training.worker", "--multiprocessing-fork"} & set(sys.orig_argv):
        return
    import stand_in_gpu
    import torch

    from longtail.training import device, device_check, fitting, mlp

    stand_in_gpu.register()
    names = [f"cuda:{number}" for number in range(len(conditions))]
    slept = Path(folder, "slept")
    started_later, find_device, train_stack = slept.exists(), device.find_device, mlp.train_stack

    def find(name):
        return find_device(name) if name == "cpu" else device.Device(stand_in_gpu.GPU, False, name)

    def check(gpu):
        condition = conditions[names.index(gpu.model)]
        if condition == "crashing":
            os._exit(139)
        return "its sums are wrong" if condition == "wrong" else None

    def train(*arguments):
        if slept.exists() and not started_later:
            raise torch.AcceleratorError("CUDA error: unspecified launch failure\nSome advice.")
        return train_stack(*arguments)

    def names_of(wanted):
        return ["cpu"] if wanted == "cpu" else names

    device.device_names = device_check.device_names = names_of
    device_check.find_device, device_check._disagreement, mlp.train_stack = find, check, train

    def on_the_stand_in(*arguments):
        with stand_in_gpu.StandIn():
            return list(mlp.train(*arguments))

    fitting.NETWORKS["mlp"] = on_the_stand_in
