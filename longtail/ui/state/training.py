"""Where the URL's experiment starts from, is kept and is trained.

That is the server for its datasets, and the visitor's session for a table that they uploaded.
"""

from collections.abc import Iterable
from typing import NamedTuple

from longtail.datasets import DataOptions
from longtail.experiments.links import TABLE, UPLOADS
from longtail.experiments.spec import Experiment
from longtail.scheduling.queue import JobQueue
from longtail.store.runs import RunStore
from longtail.ui.state import datasets, server, uploads, url
from longtail.ui.state.trained_table import TrainedTable


class TableNeededError(Exception):
    """The URL is about a table that is not here, or that cannot be read as it says."""


class Backend(NamedTuple):
    """Where a dataset's experiment starts from, is kept and is trained."""

    start: Experiment
    store: RunStore
    queue: JobQueue | None
    shows_rows: bool


def backend() -> Backend:
    """The server's `Backend`, or the visitor's own if the URL is about their table."""
    if datasets.current() != TABLE:
        shared = server.current()
        return Backend(shared.settings.start, shared.store, shared.queue, server.shows_rows())
    mine = table()
    if mine is None or mine.start is None:
        raise TableNeededError
    return Backend(mine.start, mine.store, mine.queue, True)


def queues() -> list[JobQueue]:
    """Every training queue in which this visitor may be waiting."""
    held = uploads.held().trained
    return [queue for queue in (server.current().queue, held and held.queue) if queue]


def table() -> TrainedTable | None:
    """The table to train on that the URL names, read as it says. None if it is not here."""
    library = uploads.held()
    mine = library.trained
    if mine and not url.get("files"):  # as after a lesson, whose steps have their own URLs
        url.put(files=mine.table.name, **mine.link)
    if mine is None or mine.table.name != url.get("files"):
        return None
    mine.link = datasets.corrections()
    options = datasets.options_of(DataOptions, mine.table.name)
    mine.read(options, server.current().settings.start.seeds, library)
    return mine


def train_on(name: str) -> None:
    """Make an upload the table to train on, and point the URL at it.

    The upload stays among the others, so that training on another loses only the runs.
    """
    library = uploads.held()
    upload = library.files.get(name)
    if upload is None or upload.table is None or not server.current().settings.train:
        return
    is_linked = datasets.current() == TABLE and url.get("files") == name
    is_held = library.trained is not None and library.trained.table is upload.table
    if not is_held:
        library.hold(TrainedTable(upload.table))
    if not is_linked:
        assert library.trained
        said = {key: v for key, v in datasets.corrections().items() if key.endswith(f".{name}")}
        datasets.switch(TABLE)
        outdated = [*datasets.tied_parameters(), *datasets.corrections(), "learner", "borrowed"]
        kept = {**said, **library.trained.link, "files": name}
        url.put(**{**dict.fromkeys([*outdated, "remedies"]), **kept})


def receive(files: Iterable[tuple[str, bytes]]) -> None:
    """Take in uploaded files. The table that a link waits for goes straight to training."""
    others = []
    for name, data in files:
        if datasets.current() == TABLE and url.get("files") == name:
            train_on(uploads.held().add(name, data))
        else:
            others.append((name, data))
    if others:
        uploads.add(others)


def forget() -> None:
    """Remove the table to train on, and go back to the uploads or to the usual data."""
    name = url.get("files")
    datasets.switch(UPLOADS if datasets.uploads_left_behind() else datasets.usual())
    uploads.forget([name])
    datasets.left_behind().pop(TABLE, None)
    url.put(learner=None)
