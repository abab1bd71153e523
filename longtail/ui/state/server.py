"""What one server shares between its visitors: settings, the store and the training queue."""

import asyncio
import gc
import sys
import threading
import webbrowser
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import streamlit as st

from longtail.datasets import idx, load_dataset
from longtail.errors import InputError
from longtail.experiments.spec import Experiment
from longtail.parameters import Query
from longtail.predictions import Comparison
from longtail.readers.files import ReadFile
from longtail.scheduling.planning import Plan
from longtail.scheduling.processes import LocalExecutor
from longtail.scheduling.queue import JobQueue
from longtail.store.location import default_root
from longtail.store.runs import Store
from longtail.teaching.lessons import first_lesson
from longtail.teaching.steps import Lesson
from longtail.ui import streamlit_internals
from longtail.ui.state import budget, network

COLLECT_EVERY = 15
"""Seconds."""


@dataclass(frozen=True, eq=False)
class Served:
    """Prediction files from the command line, shown to everyone."""

    comparison: Comparison
    files: list[ReadFile]

    @cached_property
    def without_rows(self) -> Comparison:
        return replace(self.comparison, hides_rows=True)


@dataclass(frozen=True, eq=False)
class ServerSettings:
    """What the dashboard was started with."""

    start: Experiment
    """The dataset to open with, and the seeds and steps of every experiment."""
    served: Served | None
    lesson: Lesson
    train: bool = True
    device: str = "auto"
    jobs: int | None = None
    show_rows: bool = False
    opening: Query = field(default_factory=dict)
    """The URL of a visitor who arrives with no parameters."""


class Server:
    """What all visitors share: the settings, the store, the training queue and recent warnings."""

    def __init__(self, settings: ServerSettings) -> None:
        self.settings = settings
        self.warnings: deque[str] = deque(maxlen=3)
        self.store = Store(default_root(), self._warn)
        self.queue = JobQueue(self.store, self._executor()) if settings.train else None

    def _executor(self) -> LocalExecutor:
        """At a low priority, so that pages answer before training does."""
        settings = self.settings
        return LocalExecutor(
            self.store, settings.start.dataset, settings.device, settings.jobs, low_priority=True
        )

    def _warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)
            print(f"Warning: {message}", file=sys.stderr)  # pages leave its paths out


_lock = threading.Lock()
_server: Server | None = None


def start(settings: ServerSettings) -> Server:
    """Make the one `Server`, in place of any earlier one."""
    global _server
    stop()
    _server = Server(settings)
    return _server


def stop() -> None:
    """End all training, and drop every upload."""
    global _server
    if _server and _server.queue:
        _server.queue.close()
    budget.release_all()
    _server = None


def current() -> Server:
    """The running server, with the default settings if `streamlit run` started it."""
    with _lock:
        return _server or start(
            ServerSettings(Experiment(load_dataset("shapes"), 100), None, first_lesson())
        )


def shows_rows() -> bool:
    """Whether visitors may see the rows, texts and images that the server was started with."""
    return current().settings.show_rows or network.only_this_machine()


def without_paths(message: str) -> str:
    """A message for a page, with a name in place of each of the server's folders."""
    store, start = current().store, current().settings.start
    names = {
        Path.home(): "~",
        Path(sys.prefix): "[Python's folder]",
        Path(start.dataset.name).parent: "[the dataset's folder]",
        idx.data_folder(""): "[LONGTAIL_DATA]",
        store.spare: "[the spare cache]",
        store.root: "[LONGTAIL_CACHE]",
    }
    if start.offered:
        names[Path(start.offered.folder)] = "[the backbone's folder]"
    for folder in sorted(names, key=lambda path: -len(path.parts)):
        if len(folder.parts) > 1:
            message = message.replace(str(folder), names[folder])
    return message


async def _collect_garbage() -> None:
    """Python counts objects to decide when to collect, and so overlooks a few large arrays."""
    while True:
        await asyncio.sleep(COLLECT_EVERY)
        await streamlit_internals.drop_expired_sessions()
        gc.collect()
        budget.return_freed_memory()


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    """The web server's life: secure it, start training, open a browser, and tidy up at the end."""
    server = current()
    settings = server.settings
    network.refuse_other_hosts()
    streamlit_internals.keep_uploads_off_the_disk()
    with suppress(InputError):  # the page will say what is wrong with the cache
        if server.queue and not settings.served:
            # Training starts while the browser is still opening.
            server.queue.prefetch(Plan(first=settings.start.specs[:1]))
    gc.collect()
    gc.freeze()  # spares later collections everything imported so far
    collector = asyncio.create_task(_collect_garbage())
    if not st.get_option("server.headless"):
        threading.Thread(target=webbrowser.open, args=(network.own_url(),), daemon=True).start()
    try:
        yield
    finally:
        collector.cancel()
        stop()
