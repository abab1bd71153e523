"""Prediction files as the URL describes them: which, how to read them, and their training.

The files themselves cannot be in a link, but all else is. So after a reload, or in a colleague's
browser, uploading the same files gives the same view.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

import streamlit as st

from longtail.analysis.decisions.priors import parse_pairs
from longtail.analysis.decisions.query import read_query
from longtail.errors import InputError
from longtail.experiments.links import SERVED, UPLOADS
from longtail.predictions import Comparison
from longtail.readers.options import Options
from longtail.sources import with_training
from longtail.spelling import Settings
from longtail.ui.state import datasets, server, url
from longtail.ui.state.library import Library
from longtail.wording.names import with_titles

NAMING_A_FILE = ("labels.", "validation.", "validation_labels.")


class FilesNeededError(Exception):
    """The URL is about prediction files that are not here."""


def linked_files() -> list[str]:
    """The names of the prediction files that the URL is about."""
    return url.get_all("files") if datasets.current() == UPLOADS else []


def options_of(file: str) -> Options:
    """How the URL says to read a prediction file."""
    return replace(
        datasets.options_of(Options, file),
        positive=url.get("read_positive") or None,  # one class is positive for all the files
        describing=tuple(read_query(url.query()).request.columns),
    )


def is_corrected(file: str) -> bool:
    """Whether the URL has any correction of this file's reading."""
    return any(parameter.partition(".")[2] == file for parameter in datasets.corrections())


def held() -> Library:
    """The visitor's uploads, as they were last read."""
    mine: Library = st.session_state.setdefault("library", Library())
    return mine


def library() -> Library:
    """The visitor's uploads, read as the URL says and in its order."""
    mine = held()
    mine.read({name: options_of(name) for name in (*linked_files(), *mine.files)})
    return mine


def still_needed() -> list[str]:
    """The files that the link names, and that are missing or cannot be read."""
    usable = library().usable
    return [name for name in linked_files() if name not in usable]


def add(files: Iterable[tuple[str, bytes]]) -> None:
    """Take in prediction files, and show them.

    A file with an earlier one's name may be its replacement, so what was said of that holds.
    """
    mine, said = library(), dict[str, list[str]]()
    for name, data in files:
        held_as = mine.add(name, data)
        said |= _removed().pop(name, {})
        for parameter, values in datasets.corrections().items():
            option, _, file = parameter.partition(".")
            if file == name and not option.startswith("validation"):  # those are one model's scores
                said[f"{option}.{held_as}"] = values
    # Corrections go first, since the files may not be readable without them.
    url.put(**{name: values for name, values in said.items() if "." in name and not url.get(name)})
    show()
    if datasets.current() == UPLOADS:
        url.put(**{name: values for name, values in said.items() if not url.get(name)})


def _removed() -> dict[str, dict[str, list[str]]]:
    """For each file that was removed, the parameters that went out of the URL with it."""
    removed: dict[str, dict[str, list[str]]] = st.session_state.setdefault("uploads.removed", {})
    return removed


def show(**also: url.Value) -> None:
    """Point every page at the uploads. A bad file alone takes nothing away from what is on show."""
    if datasets.current() != UPLOADS:
        if not library().comparison and not datasets.uploads_left_behind():
            return
        datasets.switch(UPLOADS, **datasets.corrections())
    if not still_needed():  # until then, the link goes on asking for its own files
        files = list(dict.fromkeys([*linked_files(), *library().usable]))
        url.put(files=files, **also)


def correct(parameter: str, value: url.Value) -> None:
    """Set one correction of a file's reading or, with no value, take it back."""
    outdated = [parameter] if value else _with_dependents([parameter])
    changes: dict[str, url.Value] = {**dict.fromkeys(outdated), parameter: value or None}
    if linked := linked_files():
        released = _released_by(outdated)
        changes["files"] = [name for name in linked if name not in released]
    url.put(**changes)
    show()


def answer(file: str, settings: Settings) -> None:
    """Apply the visitor's answer to a question about a file."""
    url.put(**datasets.answered(file, settings))
    show()


def _with_dependents(parameters: list[str]) -> list[str]:
    """Labels for the validation rows make no sense once those rows have gone."""
    files = (name.partition(".")[2] for name in parameters if name.startswith("validation."))
    return [*parameters, *(f"validation_labels.{file}" for file in files)]


def _released_by(outdated: Collection[str]) -> set[str]:
    """The files that only these parameters name.

    A labels file has no models of its own, so a link that still asked for it would show nothing.
    """
    named = {name: url.get(name) for name in url.query() if name.startswith(NAMING_A_FILE)}
    return set(named.values()) - {file for name, file in named.items() if name not in outdated}


def choose_positive(name: str) -> None:
    """Make a class positive in all the files, and clear what was set for the old one."""
    url.put(read_positive=name or None, positive=None, threshold=None, prevalence=None)


def forget(names: Collection[str]) -> None:
    """Take files out of the session and the link. What was said of them waits for their return."""
    before, emptied = url.query(), set(linked_files()) <= set(names)
    _forget(names)
    gone = {name: list(before[name]) for name in before if url.get_all(name) != before[name]}
    about_the_data = {name: gone[name] for name in gone.keys() - {"files", "dataset", "model"}}
    _removed().update({name: dict(about_the_data) for name in names})
    if emptied:  # counts and prices go with the last file, but were about them all
        for said in _removed().values():
            said.update({name: v for name, v in about_the_data.items() if "." not in name} | said)


def _forget(names: Collection[str]) -> None:
    mine, linked = library(), linked_files()
    for name in names:
        mine.files.pop(name, None)
        if mine.trained and mine.trained.table.name == name:
            mine.hold(None)
    outdated = [
        parameter
        for parameter, values in datasets.corrections().items()
        if parameter.partition(".")[2] in names
        or (parameter.startswith(NAMING_A_FILE) and values[-1] in names)
    ]
    outdated = _with_dependents(outdated)
    unlinked = {*names, *_released_by(outdated)}
    kept = [name for name in linked if name not in unlinked]
    if linked and not kept:
        outdated += datasets.tied_parameters()
    url.put(**{**({"files": kept} if linked else {}), **dict.fromkeys(outdated)})
    if datasets.current() != UPLOADS:
        return
    comparison = library().comparison
    if comparison is None and not kept and server.current().settings.served:
        datasets.switch(SERVED)
    elif not still_needed():
        models = comparison.models if comparison else ()
        show(
            **{
                name: [m for m in url.get_all(name) if m in models]
                for name in ("model", "rebalanced")
            }
        )


def comparison() -> Comparison | None:
    """The shared or uploaded files' models, with what the URL says of their training."""
    if datasets.current() == SERVED:
        read = None
        if served := server.current().settings.served:
            read = served.comparison if server.shows_rows() else served.without_rows
    else:
        read = None if still_needed() else library().comparison
    if read is None:
        return None
    read = with_titles(read)
    rebalanced = tuple(name for name in url.get_all("rebalanced") if name in read.models)
    try:
        return _with_training(read, url.get("counts"), rebalanced)
    except InputError as error:
        url.ignore("counts", error.message)
        return _with_training(read, "", rebalanced)


def _with_training(read: Comparison, counts: str, rebalanced: tuple[str, ...]) -> Comparison:
    def make() -> Comparison:
        told = read
        if counts:
            told = with_training(told, parse_pairs(counts, "`--train-counts`"), {})
            kept = {name: runs for name, runs in read.models.items() if _was_rebalanced(read, name)}
            told = replace(told, models={**told.models, **kept})
        if rebalanced:
            uniform = with_training(told, None, dict.fromkeys(rebalanced, "uniform")).models
            told = replace(told, models={**told.models, **{n: uniform[n] for n in rebalanced}})
        return told

    return read.memo(("training", counts, rebalanced), make) if counts or rebalanced else read


def _was_rebalanced(read: Comparison, name: str) -> bool:
    """By `--score-prior`, which new counts must not undo."""
    prior, counts = read.models[name][0].test.prior, read.train_counts
    if prior is None or counts is None:
        return prior is not None
    return bool(abs(prior - counts / counts.sum()).max() > 1e-12)
