"""The dashboard's training process: one JSON line a job in, one JSON line an event out.

It exits when its standard input closes, so it cannot outlive the server.
"""

import json
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from longtail.errors import InputError, TrainingError
from longtail.experiments.spec import RunSpec
from longtail.experiments.store import Store
from longtail.predictions import Array
from longtail.training.device import choose_device
from longtail.training.jobs import Observer, train_runs


class _CancelledError(Exception):
    pass


def _emit(event: str, **details: object) -> None:
    print(json.dumps({"event": event, **details}), flush=True)


class _Reporter(Observer):
    def __init__(self, cancelled: threading.Event) -> None:
        self.cancelled = cancelled
        self.last_report = 0.0

    def waiting(self) -> None:
        if self.cancelled.is_set():
            raise _CancelledError

    def stepped(self, specs: Sequence[RunSpec], step: int, recall: Array | None) -> None:
        if step < specs[0].own_steps:  # a run that has got to its end is worth keeping
            self.waiting()
        if recall is not None or time.monotonic() - self.last_report > 0.25:
            self.last_report = time.monotonic()
            keys = [spec.key for spec in specs]
            _emit(
                "step", keys=keys, step=step, recall=None if recall is None else recall[0].tolist()
            )

    def saved(self, spec: RunSpec) -> None:
        _emit("saved", key=spec.key)

    def failed(self, spec: RunSpec, message: str) -> None:
        _emit("failed", key=spec.key, message=message)


def _listen(jobs: "queue.Queue[tuple[list[Any], threading.Event]]") -> None:
    cancelled = threading.Event()
    for line in sys.stdin:
        if specs := json.loads(line).get("train"):
            cancelled = threading.Event()
            jobs.put((specs, cancelled))
        else:
            cancelled.set()
    os._exit(0)  # at once: a half-written entry is only ever a draft


def main(root: str, spare: str, device_name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then stops us
    jobs: queue.Queue[tuple[list[Any], threading.Event]] = queue.Queue()
    store = Store(Path(root), lambda message: _emit("warning", message=message), Path(spare))
    try:
        device = choose_device(device_name)
    except InputError as error:
        sys.exit(str(error))
    threading.Thread(target=_listen, args=(jobs,), daemon=True).start()
    _emit("ready", device=str(device), kind=device.where.type)
    threads = torch.get_num_threads()
    while True:
        messages, cancelled = jobs.get()
        # A lone run is drawn live. It leaves a core for that, or its threads wait on each other.
        torch.set_num_threads(threads if len(messages) > 1 else max(1, threads - 1))
        error_message = None
        try:
            specs = [RunSpec.from_message(message) for message in messages]
            train_runs(specs, store, device, _Reporter(cancelled))
        except _CancelledError:
            pass
        except (InputError, TrainingError) as error:
            error_message = str(error)
        except Exception as error:
            error_message = f"Training failed: {type(error).__name__}: {error}"
        _emit("done", error=error_message)


if __name__ == "__main__":
    main(*sys.argv[1:])
