"""A local training process: one JSON line a job in, one JSON line an event out.

It exits when its standard input closes, so it cannot outlive the program that started it.
"""

import json
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from longtail.errors import InputError, TrainingError
from longtail.experiments.fitted import DeviceError
from longtail.experiments.spec import RunSpec
from longtail.predictions import Array
from longtail.scheduling.jobs import run_job
from longtail.store.runs import Store
from longtail.training.device import Device, device_names
from longtail.training.device_check import choose_device
from longtail.training.embedding import Embedder
from longtail.training.fitting import fit

REPORT_SECONDS = 0.2


class _CancelledError(Exception):
    pass


def _emit(event: str, **details: object) -> None:
    print(json.dumps({"event": event, **details}), flush=True)


class _Reporter:
    def __init__(self, cancelled: threading.Event) -> None:
        self.cancelled = cancelled
        self.last_report = 0.0

    def waiting(self) -> None:
        if self.cancelled.is_set():
            raise _CancelledError
        _emit("waiting")

    def embedded(self, done: int, total: int) -> None:
        if self.cancelled.is_set():
            raise _CancelledError
        _emit("embedding", rows=[done, total])

    def stepped(self, specs: Sequence[RunSpec], step: int, recall: Array | None) -> None:
        at_its_end = 0 < step == specs[0].own_steps  # and so worth keeping
        if self.cancelled.is_set() and not at_its_end:
            raise _CancelledError
        if recall is not None or time.monotonic() - self.last_report > REPORT_SECONDS:
            self.last_report = time.monotonic()
            keys = [spec.key for spec in specs]
            recalls = {} if recall is None else dict(zip(keys, recall.tolist(), strict=True))
            _emit("step", keys=keys, step=step, recall=recalls)


def _take_standard_input() -> TextIO:
    """Move the pipe to a descriptor of its own, and leave the null device in its place.

    On Windows, a library with Fortran code, such as SciPy, inspects standard input as it loads.
    That blocks for as long as another thread is waiting to read from it.
    """
    pipe = os.fdopen(os.dup(0), encoding="utf-8")
    with Path(os.devnull).open() as nothing:
        os.dup2(nothing.fileno(), 0)
    return pipe


def _listen(pipe: TextIO, jobs: "queue.Queue[tuple[list[Any], threading.Event]]") -> None:
    cancelled = threading.Event()
    for line in pipe:
        if messages := json.loads(line).get("train"):
            cancelled = threading.Event()
            jobs.put((messages, cancelled))
        else:
            cancelled.set()
    os._exit(0)  # at once: a half-written entry is only ever a draft


def _train(messages: list[Any], store: Store, device: Device, reporter: _Reporter) -> None:
    try:
        # A job has one dataset, and loading a folder by its name looks at every file in it.
        first = RunSpec.from_message(messages[0])
        specs = [first, *(RunSpec.from_message(each, first.dataset) for each in messages[1:])]
        embed = Embedder(store, device, reporter.embedded, reporter.waiting)
        fit_here = partial(fit, device=device, watch=reporter.stepped, embed=embed)
        for result in run_job(specs, store, fit_here, reporter.waiting):
            _emit("result", key=result.key, failure=result.failure)
    except _CancelledError:
        _emit("done")
    except Exception as error:
        _report(error)
    else:
        _emit("done")


def _report(error: Exception) -> None:
    if isinstance(error, InputError):
        _emit("error", kind="input", message=error.message)
    else:
        kind = "device" if isinstance(error, DeviceError) else "training"
        _emit("error", kind=kind, message=str(TrainingError.of(error)))


def main(root: str, spare: str, device_name: str, position: str) -> None:
    """Choose a device, and then train each job that arrives."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for our parent, which then stops us
    jobs: queue.Queue[tuple[list[Any], threading.Event]] = queue.Queue()
    threading.Thread(target=_listen, args=(_take_standard_input(), jobs), daemon=True).start()
    store = Store(Path(root), lambda message: _emit("warning", message=message), Path(spare))
    # This comes before the check, in case a faulty GPU takes the process with it.
    _emit("found", gpus=sum(name != "cpu" for name in device_names(device_name)))
    try:
        device, ready = choose_device(device_name, int(position))
    except InputError as error:
        _report(error)
        return
    _emit("ready", ready=asdict(ready))
    while True:
        messages, cancelled = jobs.get()
        _train(messages, store, device, _Reporter(cancelled))


if __name__ == "__main__":
    main(*sys.argv[1:])
