"""Workers as processes on this machine. Each runs `longtail.training.worker`."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from longtail.datasets import Dataset
from longtail.errors import InputError, TrainingError
from longtail.experiments.fitted import DeviceError, RunResult
from longtail.scheduling.capacity import cpu_processes
from longtail.scheduling.workers import Job, Ready, WorkerEndedError, WorkerLostError
from longtail.store.runs import Store

IDLE_SECONDS = 30.0
ERRORS = {"input": InputError, "device": DeviceError, "training": TrainingError}
# Threads wait for each other, so one busy core would slow them all. Processes do not.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def lower_priority(pid: int | None = None) -> None:
    """Make a process, by default this one, give way, so that pages answer before training."""
    low = psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else 10
    with suppress(psutil.Error):
        psutil.Process(pid).nice(low)


class LocalExecutor:
    """A process for each GPU, for the runs that use torch, and one for each core, for all others.

    Slots are numbered, and a GPU's is its own number. `jobs` is the user's number of processes.
    """

    def __init__(
        self,
        store: Store,
        dataset: Dataset,
        device: str = "auto",
        jobs: int | None = None,
        low_priority: bool = False,
    ) -> None:
        self.store = store
        self.device = device
        self.low_priority = low_priority
        self.gpus: list[str] | None = None
        """The slots of the sound GPUs. Only a process with torch can tell, so one starts alone."""
        self._jobs = jobs
        self._cores = jobs or cpu_processes(dataset)
        self._given_up: set[str] = set()
        self._lock = threading.Lock()

    def slots(self, uses_torch: bool) -> list[str]:
        gpus = self.gpus
        if gpus is None:
            return ["0"]
        if uses_torch and gpus:
            return [slot for slot in gpus if slot not in self._given_up][: self._jobs]
        numbers = map(str, range(len(gpus) + self._cores))
        cores = [slot for slot in numbers if slot not in gpus][: self._cores]
        return [slot for slot in cores if slot not in self._given_up]

    def launch(self, slot: str) -> "WorkerProcess":
        return WorkerProcess(self, slot)

    def is_gpu(self, slot: str) -> bool:
        """Whether a slot is a GPU's, or may turn out to be."""
        return self.gpus is None or slot in self.gpus

    def leave_out_gpu(self, slot: str, cause: str | None) -> None:
        """Make a faulty GPU's slot a core's. Only `auto` goes on once there is no GPU left."""
        with self._lock:
            sound = [gpu for gpu in self.gpus or () if gpu != slot]
            if not sound and self.device != "auto":
                raise InputError(f"{cause or 'A GPU has gone.'} No GPU is left. Use --device cpu.")
            self.gpus = sound

    def do_without(self, slot: str) -> bool:
        """Leave a dead process's slot empty, unless it is the last: memory may be the cause."""
        with self._lock:
            peers = self.gpus if self.gpus and slot in self.gpus else self.slots(uses_torch=False)
            others_remain = bool(set(peers) - self._given_up - {slot})
            if others_remain:
                self._given_up.add(slot)
        return others_remain


class WorkerProcess:
    """One training process, and the reading of its events."""

    def __init__(self, executor: LocalExecutor, slot: str) -> None:
        self._executor = executor
        self._slot = slot
        # The first stays, since importing torch takes seconds. The others give back their memory.
        self.idle_seconds = None if slot == "0" else IDLE_SECONDS
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the process)
        device = (executor.device, slot) if executor.is_gpu(slot) else ("cpu", "0")
        # The package need not be installed: `streamlit run app.py` finds it beside the script.
        package_home = str(Path(__file__).resolve().parents[2])
        search_path = os.pathsep.join(filter(None, (package_home, os.environ.get("PYTHONPATH"))))
        command = [sys.executable, "-P", "-m", "longtail.training.worker"]
        self._process = subprocess.Popen(
            [*command, str(executor.store.root), str(executor.store.spare), *device],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            text=True,
            errors="replace",
            # A backbone is on this machine by now, and nothing in it may cause a download.
            env={**os.environ, **ONE_THREAD, "PYTHONPATH": search_path, "HF_HUB_OFFLINE": "1"},
        )
        self.pid = self._process.pid
        if executor.low_priority:
            lower_priority(self.pid)

    def start(self) -> Ready:
        executor, events = self._executor, self._events()
        found = next(events)["gpus"]
        if executor.gpus is None:
            executor.gpus = [str(number) for number in range(found)]
        ready = Ready(**next(events)["ready"])
        if ready.kind == "cpu" and executor.is_gpu(self._slot):
            executor.leave_out_gpu(self._slot, ready.warning)
        return ready

    def train(self, job: Job) -> Iterator[RunResult]:
        self._send(train=[spec.to_message() for spec in job.specs])
        for event in self._events():
            job.locked_out = event["event"] == "waiting"
            job.embedded = tuple(event["rows"]) if event["event"] == "embedding" else None
            match event["event"]:
                case "step":
                    job.training = [spec for spec in job.specs if spec.key in event["keys"]]
                    job.step = event["step"]
                    job.recall |= event["recall"]
                case "result":
                    yield RunResult(event["key"], failure=event["failure"])
                case "done":
                    return
            if job.cancelled:
                self._send(cancel=True)

    def interrupt(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for stream in (self._errors, self._process.stdin, self._process.stdout):
            with suppress(OSError):
                if stream:
                    stream.close()

    def _send(self, **message: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # a dead worker shows itself in `_events`
            self._process.stdin.write(json.dumps(message) + "\n")
            self._process.stdin.flush()

    def _events(self) -> Iterator[dict[str, Any]]:
        """Events as they come. An error in the process, or its end, is raised here."""
        assert self._process.stdout
        for line in self._process.stdout:
            if not (line.startswith('{"event"') and line.endswith("\n")):
                continue  # a library's own print, or a line cut short
            event = json.loads(line)
            if event["event"] == "error":
                raise ERRORS[event["kind"]](event["message"])
            if event["event"] == "warning":
                self._executor.store.warn(event["message"])
            else:
                yield event
        kind = WorkerLostError if self._executor.do_without(self._slot) else WorkerEndedError
        raise kind(self._cause_of_death())

    def _cause_of_death(self) -> str:
        status = self._process.wait()
        if status == -9:  # how Linux ends a process when memory is short
            return "A training process was killed, perhaps for lack of memory."
        self._errors.seek(0)
        last_words = self._errors.read().decode(errors="replace").strip().splitlines()[-1:]
        cause = f"signal {-status}" if status < 0 else f"exit status {status}"
        return " ".join([f"A training process ended ({cause}).", *last_words])
