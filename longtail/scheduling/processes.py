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
from longtail.scheduling.capacity import cpu_processes
from longtail.scheduling.jobs import Outcome
from longtail.scheduling.workers import Job, Ready, WorkerEndedError, WorkerLostError
from longtail.store.runs import Store

IDLE_SECONDS = 30.0
# Threads wait for each other, so one busy core would slow them all. Processes do not.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def lower_priority(pid: int | None = None) -> None:
    """So that pages answer before training does. By default, of this process."""
    low = psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else 10
    with suppress(psutil.Error):
        psutil.Process(pid).nice(low)


class LocalCrew:
    """A process for each GPU or, with none, for each core. `jobs` is the user's own number."""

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
        self.gpus: int | None = None
        """Only a process with torch can tell, so the first one starts alone."""
        self._jobs = jobs
        self._on_cpu = jobs or cpu_processes(dataset)
        self._given_up: set[int] = set()
        self._lock = threading.Lock()

    def places(self) -> list[str]:
        if self.gpus is None:
            return ["0"]
        size = min(self.gpus, self._jobs or self.gpus) if self.gpus else self._on_cpu
        return [str(position) for position in range(size) if position not in self._given_up]

    def do_without(self, position: int) -> bool:
        """Leave a dead process's place empty, unless it is the last: memory may be the cause."""
        with self._lock:
            others_remain = len(self.places()) > 1
            if others_remain:
                self._given_up.add(position)
        return others_remain

    def hire(self, place: str) -> "WorkerProcess":
        return WorkerProcess(self, int(place))


class WorkerProcess:
    def __init__(self, crew: LocalCrew, position: int) -> None:
        self._crew = crew
        self._position = position
        # The first stays, since importing torch takes seconds. The others give back their memory.
        self.idle_seconds = IDLE_SECONDS if position else None
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the process)
        device = ("cpu", "0") if crew.gpus == 0 else (crew.device, str(position))
        # The package need not be installed: `streamlit run app.py` finds it beside the script.
        package_home = str(Path(__file__).resolve().parents[2])
        search_path = os.pathsep.join(filter(None, (package_home, os.environ.get("PYTHONPATH"))))
        command = [sys.executable, "-P", "-m", "longtail.training.worker"]
        self._process = subprocess.Popen(
            [*command, str(crew.store.root), str(crew.store.spare), *device],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            text=True,
            errors="replace",
            # A backbone is on this machine by now, and nothing in it may cause a download.
            env={**os.environ, **ONE_THREAD, "PYTHONPATH": search_path, "HF_HUB_OFFLINE": "1"},
        )
        self.pid = self._process.pid
        if crew.low_priority:
            lower_priority(self.pid)

    def start(self) -> Ready:
        ready = Ready(**next(self._events())["ready"])
        if self._crew.gpus is None:
            self._crew.gpus = ready.gpus
        return ready

    def train(self, job: Job) -> Iterator[Outcome]:
        self._send(train=[spec.to_message() for spec in job.specs])
        for event in self._events():
            job.locked_out = event["event"] == "waiting"
            job.embedded = tuple(event["rows"]) if event["event"] == "embedding" else None
            match event["event"]:
                case "step":
                    job.training = [spec for spec in job.specs if spec.key in event["keys"]]
                    job.step = event["step"]
                    job.recall |= event["recall"]
                case "outcome":
                    yield Outcome(event["key"], failure=event["failure"])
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
                raise (InputError if event["bad_input"] else TrainingError)(event["message"])
            if event["event"] == "warning":
                self._crew.store.warn(event["message"])
            else:
                yield event
        if self._crew.do_without(self._position):
            raise WorkerLostError(f"{self._cause_of_death()} The others took over.")
        raise WorkerEndedError(self._cause_of_death())

    def _cause_of_death(self) -> str:
        status = self._process.wait()
        if status == -9:  # how Linux ends a process when memory is short
            return "A training process was killed, perhaps for lack of memory."
        self._errors.seek(0)
        last_words = self._errors.read().decode(errors="replace").strip().splitlines()[-1:]
        cause = f"signal {-status}" if status < 0 else f"exit status {status}"
        return " ".join([f"A training process ended ({cause}).", *last_words])
