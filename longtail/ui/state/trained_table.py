"""A table that a visitor trains on. It stays in their session, and so do its runs."""

import secrets
from dataclasses import replace

from longtail.datasets import DataOptions
from longtail.datasets.own import from_table
from longtail.errors import InputError
from longtail.experiments.learners import LOGISTIC
from longtail.experiments.links import TABLE
from longtail.experiments.spec import Experiment
from longtail.readers.formats.table import Table
from longtail.scheduling.in_memory import MemoryStore, UploadExecutor
from longtail.scheduling.queue import JobQueue
from longtail.ui.state import budget

RUNS_KEPT, LEAST_FOR_RUNS = 100, 32 << 20
BYTES_PER_SCORE = 4


class TrainedTable:
    """An uploaded table to train on, with a store and a queue of its own.

    `start` is its experiment, or else `problem` says why there is none, or asks.
    """

    def __init__(self, table: Table) -> None:
        self.table = table
        self.start: Experiment | None = None
        self.problem: InputError | None = None
        self.store = MemoryStore(0)
        self.queue: JobQueue | None = None
        self.memory = 0
        """Beside the upload's own."""
        self.link: dict[str, list[str]] = {}
        """Its corrections, for a URL that has lost them."""
        self._options: DataOptions | None = None
        # In place of a digest, so that no other visitor's runs can have the same keys.
        self._token = secrets.token_hex(16)

    def read(self, options: DataOptions, seeds: tuple[int, ...], holder: budget.Holder) -> None:
        """Make the table's experiment, unless it was last made with these options."""
        if options == self._options:
            return
        self.close()
        self._options, self.start, self.problem = options, None, None
        self.memory = 0
        try:
            with budget.turn_to_read():
                dataset = from_table(self.table, self._token, options)
                # Under the name of a built-in dataset, it would pass for that.
                dataset = replace(dataset, name=f"{TABLE}/{dataset.label}", is_upload=True)
                scores = len(self.table) * (len(dataset.classes) + 2)  # with truth and groups
                for_runs = max(LEAST_FOR_RUNS, RUNS_KEPT * scores * BYTES_PER_SCORE)
                budget.make_room(holder, self.table.name, for_runs + dataset.feature_bytes)
            self.memory = for_runs + dataset.feature_bytes
            self.start = Experiment(
                dataset, dataset.default_ratio, ("plain",), seeds, learner=LOGISTIC
            )
        except InputError as error:
            self.problem = error.with_traceback(None)
            return
        self.store = MemoryStore(for_runs)
        self.queue = JobQueue(self.store, UploadExecutor(self.store))

    def close(self) -> None:
        """Stop its training, and drop its runs."""
        if self.queue:
            self.queue.close()
        self.store, self.queue = MemoryStore(0), None
