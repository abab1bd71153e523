"""A visitor's uploaded files. They stay in that visitor's session, and never touch the disk."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import streamlit as st

from longtail.analysis.decisions.priors import parse_pairs
from longtail.errors import InputError
from longtail.predictions import Comparison
from longtail.readers.combine import combine
from longtail.readers.files import ReadFile, read_file
from longtail.readers.formats.containers import RawFile, read_table
from longtail.readers.formats.table import Table
from longtail.readers.limits import MAX_BYTES, MAX_MODELS
from longtail.readers.models import Options
from longtail.sources import with_training
from longtail.text import quoted
from longtail.ui.controls.widgets import markdown_safe
from longtail.ui.sections import page
from longtail.ui.state import server, url
from longtail.ui.state.views import Memo, View

UPLOADS, SERVED = "uploads", "files"
_served_views = Memo(8)


@dataclass(eq=False)
class Upload:
    name: str
    size: int
    table: Table | None
    error: str | None = None
    options: Options = field(default_factory=Options)
    labels_from: str | None = None
    validation_from: str | None = None
    read: ReadFile | None = None
    read_with: object = None
    """What `read` was made from, so that it is made again only when that changes."""


class Library:
    def __init__(self) -> None:
        self.files: dict[str, Upload] = {}
        self.comparison: Comparison | None = None
        self.views = Memo(1)
        self.clashes: dict[str, str] = {}
        """Files that read well but do not go with the ones before them."""
        self.training: dict[str, list[str]] = {}
        """The training counts last entered, for coming back from another dataset."""

    def add(self, name: str, data: bytes) -> None:
        """Files from different folders often share a name, so a second one is numbered."""
        stem, dot, ending = name.partition(".")
        copy = 1
        while name in self.files and self.files[name].error is None:
            copy += 1
            name = f"{stem} ({copy}){dot}{ending}"
        try:
            held = sum(upload.size for upload in self.files.values())
            if len(self.files) >= 3 * MAX_MODELS or held + len(data) > MAX_BYTES:
                raise InputError(
                    f"{name} would take your uploads past their limit. Remove some first."
                )
            self.files[name] = Upload(name, len(data), read_table(RawFile(name, data)))
        except InputError as error:
            self.files[name] = Upload(name, 0, None, str(error))

    def serving(self, name: str) -> list[str]:
        """The files that this one gives true classes or validation rows to."""
        return [u.name for u in self.files.values() if name in (u.labels_from, u.validation_from)]

    def refresh(self) -> None:
        """Read what changed. A file that fails keeps its message, and the others stay loaded."""
        good: list[ReadFile] = []
        self.comparison, self.clashes, self.views = None, {}, Memo(1)
        for upload in self.files.values():
            if upload.table is not None and not self.serving(upload.name):
                self._read(upload, upload.table, good[0] if good else None)
                if upload.read:
                    try:
                        self.comparison = combine([*good, upload.read])
                        good.append(upload.read)
                    except InputError as error:
                        self.clashes[upload.name] = str(error)

    def _read(self, upload: Upload, table: Table, first: ReadFile | None) -> None:
        helpers = (
            self.files.get(name or "") for name in (upload.labels_from, upload.validation_from)
        )
        labels, validation = (helper.table if helper else None for helper in helpers)
        options = upload.options.following(first.test if first else None)
        if upload.read_with != (options, labels, validation):
            upload.read_with = (options, labels, validation)
            try:
                upload.read, upload.error = read_file(table, options, labels, validation), None
            except InputError as error:
                upload.read, upload.error = None, str(error)

    @property
    def usable(self) -> list[str]:
        return [
            name
            for name, u in self.files.items()
            if self.serving(name) or (u.read and name not in self.clashes)
        ]


def library() -> Library:
    return cast(Library, st.session_state.setdefault("library", Library()))


def show_uploads() -> None:
    """Point every page at the visitor's uploads, as they now are."""
    mine = library()
    if url.get("dataset") == UPLOADS:
        url.put(files=mine.usable)
    else:
        url.switch_dataset(UPLOADS, files=mine.usable, **mine.training)


def uploader(keep_link: bool = False) -> None:
    """`keep_link` is for a link that asks for certain files: its list of them stays as it is."""
    key = f"uploader.{st.session_state.setdefault('uploads.round', 0)}"

    def received() -> None:
        for file in st.session_state[key] or ():
            library().add(file.name, file.getvalue())
        library().refresh()
        st.session_state["uploads.round"] += 1  # a new, empty box: the files are listed below it
        if not keep_link:
            show_uploads()

    st.file_uploader(
        "Prediction files: CSV, TSV, xlsx, Parquet, JSON, NPZ or NPY",
        accept_multiple_files=True,
        key=key,
        on_change=received,
    )


def with_linked_training(comparison: Comparison, views: Memo) -> View:
    """Training counts live in the URL, so that a link to adjusted models carries them."""
    counts, rebalanced = (
        url.get("counts"),
        [n for n in url.get_all("rebalanced") if n in comparison.models],
    )

    def make() -> View:
        told = comparison
        if counts:
            told = with_training(told, parse_pairs(counts, "Training counts"), {})
            kept = {
                name: runs
                for name, runs in comparison.models.items()
                if _was_rebalanced(comparison, name)
            }
            told = replace(told, models={**told.models, **kept})
        if rebalanced:
            uniform = with_training(told, None, dict.fromkeys(rebalanced, "uniform")).models
            told = replace(
                told, models={**told.models, **{name: uniform[name] for name in rebalanced}}
            )
        return View(told, size=64)

    try:
        return views((comparison, counts, *rebalanced), make)
    except InputError as error:
        st.warning(markdown_safe(f"The training counts were ignored. {error}"))
        return views((comparison, ""), lambda: View(comparison, size=64))


def _was_rebalanced(comparison: Comparison, name: str) -> bool:
    """By `--score-prior`, which new counts must not undo."""
    prior, counts = comparison.models[name][0].test.prior, comparison.train_counts
    return prior is not None and (
        counts is None or bool(abs(prior - counts / counts.sum()).max() > 1e-12)
    )


def file_view(dataset: str) -> View | None:
    if dataset == SERVED:
        served = server.current().settings.served
        return with_linked_training(served.comparison, _served_views) if served else None
    mine = library()
    if url.get("dataset") == UPLOADS:
        mine.training = {name: url.get_all(name) for name in ("counts", "rebalanced")}
    return with_linked_training(mine.comparison, mine.views) if mine.comparison else None


def still_needed() -> Sequence[str]:
    """The files that the link names and the visitor has not given."""
    wanted = url.get_all("files") if url.get("dataset") == UPLOADS else []
    return [name for name in wanted if name not in library().usable]


def view_or_ask(dataset: str) -> View:
    """A link to somebody's files never falls back to other data."""
    needed = still_needed()
    if not needed and (view := file_view(dataset)):
        return view
    page.ask("This view needs your files")
    if dataset == SERVED:
        page.finish(
            "This link is for models shared with `longtail app FILE...`, and this server has none."
        )
    page.answer(
        f"Upload {quoted(needed, 12) if needed else 'your prediction files'} to see it. "
        f"Uploads stay in one browser tab's session, so a link or a reload does not carry them."
    )
    uploader(keep_link=bool(needed))
    mine = library()
    for upload in mine.files.values():
        if problem := upload.error or mine.clashes.get(upload.name):
            st.error(markdown_safe(f"{problem} You can correct a reading under Your models."))
    if needed and mine.comparison:
        st.button("Use the files I have uploaded", on_click=show_uploads)
    page.finish()
