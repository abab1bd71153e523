"""Workers on a Dask cluster. They only fit: the locks and the cache stay on this machine.

Each job goes to one named worker, which is how a dataset is sent to a worker only once. Tasks name
Longtail's functions instead of holding them, so the scheduler needs no Longtail, this process needs
no torch, and a worker's version is known before it is given anything of ours.
"""

import asyncio
import logging
import operator
import pickle
import pkgutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from distributed import Client, Future, KilledWorker, Security, rpc
from distributed.comm import CommClosedError

from longtail.datasets import Dataset
from longtail.errors import InputError, TrainingError
from longtail.experiments.fitted import DeviceError, Parents, RunResult
from longtail.experiments.spec import RunSpec
from longtail.scheduling.jobs import run_job
from longtail.scheduling.workers import Job, Ready, WorkerLostError
from longtail.store.keys import RECIPE_VERSION
from longtail.store.runs import Store
from longtail.version import VERSION

CONNECT_SECONDS = 10
FETCH_SECONDS = 120
SECONDS_WITHOUT_WORKERS = 60
SECONDS_UNTIL_BUSY = 5.0
POLL_SECONDS = 0.05
BUSY = "A worker is busy, perhaps with a stopped command's last job, and will join in after that."
RESUMES = "Any finished runs are saved, and the same command goes on from there."


async def _greet_scheduler(address: str) -> None:
    async with rpc(address, connection_args=Security().get_connection_args("client")) as peer:
        if (await peer.identity())["type"] != "Scheduler":
            raise ConnectionError("This is a worker's address.")


def _is_stuck(worker: dict[str, Any]) -> bool:
    """A worker that has paused finishes the task in hand, but starts no other."""
    return worker["status"] == "paused" and not worker["metrics"]["task_counts"].get("executing")


class ClusterExecutor:
    """The workers of a Dask scheduler. A slot is a worker's address."""

    def __init__(self, store: Store, address: str, device: str) -> None:
        self.store = store
        self.address = address
        self.device = device
        self._addresses: list[str] = []
        self._last_had_workers = time.monotonic()
        # Dask logs a traceback for Ctrl-C, and for faults that are reported here in a sentence.
        for library in ("distributed", "distributed.client", "tornado.application"):
            logging.getLogger(library).setLevel(logging.CRITICAL)
        try:
            # A client has no time limit on its handshake, so another kind of server would hang it.
            asyncio.run(asyncio.wait_for(_greet_scheduler(address), CONNECT_SECONDS))
            self.client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:  # what a stranger's reply raises depends on its bytes
            raise InputError(
                f"No Dask scheduler answers at '{address}'. `--scheduler` takes the address that "
                "dask scheduler prints as it starts, such as tcp://10.0.0.5:8786."
            ) from error

    def look_again(self) -> None:
        """Find out which workers there are, since they join, leave and pause at any time."""
        try:
            workers = self.client.sync(self.client.scheduler.identity)["workers"]
        except Exception as error:  # Dask raises a bare one once the client has closed itself
            raise TrainingError(f"The scheduler at {self.address} was lost. {RESUMES}") from error
        paused = [address for address, worker in workers.items() if _is_stuck(worker)]
        for address in paused:
            self.store.warn(f"Worker {address} has paused, since it is near its memory limit.")
        self._addresses = [address for address in workers if address not in paused]
        lack = "only workers that paused for lack of memory" if paused else "no workers"
        if self._addresses:
            self._last_had_workers = time.monotonic()
        elif time.monotonic() - self._last_had_workers < SECONDS_WITHOUT_WORKERS:
            self.store.warn(
                f"The scheduler at {self.address} has {lack}. Waiting for up to "
                f"{SECONDS_WITHOUT_WORKERS} seconds."
            )
        else:
            remedy = "Give dask worker a higher --memory-limit. " if paused else ""
            raise TrainingError(
                f"The scheduler at {self.address} has had {lack} for "
                f"{SECONDS_WITHOUT_WORKERS} seconds. {remedy}{RESUMES}"
            )

    def slots(self, uses_torch: bool = True) -> list[str]:
        return self._addresses

    def launch(self, slot: str) -> "ClusterWorker":
        return ClusterWorker(self, slot)

    def close(self) -> None:
        self.client.close()


class ClusterWorker:
    """One Dask worker, as the queue sees it."""

    idle_seconds: float | None = None

    def __init__(self, executor: ClusterExecutor, address: str) -> None:
        self._executor = executor
        self._address = address
        self._interrupted = threading.Event()
        self._datasets: dict[Dataset, Future] = {}

    def start(self) -> Ready:
        self._wait_until_free()
        self._check_version()
        try:
            ready: Ready = self._call("start", self._executor.device)
        except ImportError as error:
            raise self._unusable(f"cannot load Longtail's training ({error})") from error
        except InputError as error:
            raise InputError(f"Worker {self._address}: {error.message}") from error
        return ready

    def train(self, job: Job) -> Iterator[RunResult]:
        def waiting() -> None:
            job.locked_out = True
            self._check_present()

        def fit(specs: Sequence[RunSpec], parents: Parents) -> list[RunResult]:
            job.locked_out = False
            pickled_job = pickle.dumps(([spec.to_message() for spec in specs], parents))
            dataset = self._sent_once(specs[0].dataset)
            try:
                return list(self._call("train", self._executor.device, dataset, pickled_job))
            except DeviceError:
                with suppress(ValueError):  # Dask cannot restart a worker that has no nanny
                    self._executor.client.restart_workers([self._address], raise_for_error=False)
                raise

        return run_job(job.specs, self._executor.store, fit, waiting)

    def interrupt(self) -> None:
        self._interrupted.set()

    def close(self) -> None:
        self._datasets.clear()  # the cluster forgets what no future refers to

    def _wait_until_free(self) -> None:
        asked = time.monotonic()

        def waiting() -> None:
            if time.monotonic() - asked > SECONDS_UNTIL_BUSY:
                self._executor.store.warn(BUSY)

        self._result(self._submit(bool), waiting)

    def _check_version(self) -> None:
        try:
            version = self._result(self._named("version:VERSION"))
            recipe = self._result(self._named("store.keys:RECIPE_VERSION"))
        except ImportError as error:
            raise self._unusable(f"cannot load Longtail ({error})") from error
        if version != VERSION:
            raise self._unusable(f"has Longtail {version}")
        if recipe != RECIPE_VERSION:
            raise self._unusable("has a Longtail that trains in another way")

    def _unusable(self, reason: str) -> InputError:
        return InputError(
            f"Worker {self._address} {reason}. Install this machine's Longtail, {VERSION}, on "
            "every worker, and start them again."
        )

    def _sent_once(self, dataset: Dataset) -> Future:
        if dataset not in self._datasets:
            try:
                self._datasets[dataset] = self._executor.client.scatter(
                    dataset, workers=[self._address], hash=False, direct=False
                )
            except (OSError, KeyError) as error:
                raise self._lost() from error
        return self._datasets[dataset]

    def _call(self, function: str, *arguments: object) -> Any:
        remote_function = self._named(f"training.remote:{function}")
        return self._result(self._submit(operator.call, remote_function, *arguments))

    def _named(self, name: str) -> Future:
        return self._submit(pkgutil.resolve_name, f"longtail.{name}")

    def _submit(self, function: Callable[..., object], *arguments: object) -> Future:
        self._check_present()
        return self._executor.client.submit(
            function, *arguments, workers=[self._address], pure=False
        )

    def _result(self, future: Future, waiting: Callable[[], object] = lambda: None) -> Any:
        # A task that is tied to a worker would wait for ever once that worker has gone.
        while not future.done():
            waiting()
            self._check_present()
            time.sleep(POLL_SECONDS)
        try:
            return future.result(timeout=FETCH_SECONDS)
        except (CancelledError, CommClosedError, KilledWorker, TimeoutError) as error:
            raise self._lost() from error

    def _check_present(self) -> None:
        if self._interrupted.is_set() or self._address not in self._executor.slots():
            raise self._lost()

    def _lost(self) -> WorkerLostError:
        return WorkerLostError(f"Worker {self._address} was lost.")
