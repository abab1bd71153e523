"""A lesson as a static site. It is one file, so that it is replaced whole or not at all."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from longtail.errors import InputError
from longtail.experiments import links
from longtail.experiments.source import NothingToShowError, TrainedSource
from longtail.experiments.spec import Experiment
from longtail.panels.panel import Control
from longtail.parameters import last
from longtail.reports import cards
from longtail.reports.live import asset, live_view, offline_page
from longtail.store.runs import Store
from longtail.teaching.standalone import fixed_settings, standalone
from longtail.teaching.steps import Lesson
from longtail.text import quoted
from longtail.views.page import View
from longtail.wording.settings import for_page

INDEX, UNFINISHED = "index.html", ".index.html.unfinished"
MARK = '<meta name="generator" content="Longtail lesson">'
"""It tells an earlier export from somebody's own index.html."""
LEFT_BY_FILE_BROWSERS = (".DS_Store", "Thumbs.db")


def check_exportable(lesson: Lesson, start: Experiment) -> None:
    """Refuse a lesson with a step whose data an export cannot hold."""
    for number, step in enumerate(lesson.steps, 1):
        dataset = last(step.query, "dataset") if step.page.question else ""
        if dataset == links.SERVED:
            raise InputError(
                f"Step {number} shows prediction files, which a lesson cannot export. "
                "`longtail report --format html` makes a page of those."
            )
        if dataset == links.OWN != links.dataset_id(start.dataset):
            raise InputError(f"Step {number} is about your own data. Give it with `--dataset`.")


def check_folder(folder: Path) -> None:
    """Refuse a folder, unless it is missing, is empty or holds an earlier export."""
    try:
        names = sorted(path.name for path in folder.iterdir()) if folder.exists() else []
        ours = [UNFINISHED, *LEFT_BY_FILE_BROWSERS]
        if (folder / INDEX).is_file():
            with (folder / INDEX).open("rb") as file:
                ours += [INDEX] * (MARK.encode() in file.read(1000))
    except OSError as error:
        raise InputError(f"Cannot use {folder} as a folder: {error.strerror}.") from error
    if others := [name for name in names if name not in ours]:
        raise InputError(
            f"{folder} holds other files ({quoted(others, 3)}). Give a new or an empty folder."
        )


def write_site(folder: Path, page: str) -> Path:
    """Write the page as a folder's index, all at once, and return its path."""
    check_folder(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / UNFINISHED).write_text(page, encoding="utf-8")
        return (folder / UNFINISHED).replace(folder / INDEX)
    except OSError as error:
        with suppress(OSError):
            (folder / UNFINISHED).unlink()
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from error


def site_page(lesson: Lesson, start: Experiment, store: Store, show_rows: bool = False) -> str:
    """A whole lesson as one HTML page, from the runs that the store has.

    The user's own images and texts are left out, unless `show_rows`.
    """
    steps = []
    for number in range(1, len(lesson.steps) + 1):
        try:
            steps.append(_step(lesson, number, start, store, show_rows))
        except NothingToShowError as error:
            raise InputError(
                f"Step {number} has nothing to show: its link has no remedy."
            ) from error
    title = lesson.title or "A lesson on class imbalance"
    return offline_page(
        "site.html",
        {"start": vars(cards.START), "steps": steps, "names": lesson.names, "title": title},
        mark=MARK,
        title=title,
        lang=lesson.lang,
        contents=zip(lesson.names, lesson.steps, strict=True),
        script="\n".join(map(asset, ("dom.js", "lesson.js", "site.js"))),
    )


def _step(
    lesson: Lesson, number: int, start: Experiment, store: Store, show_rows: bool
) -> dict[str, Any]:
    step, source = lesson.steps[number - 1], None
    if step.trains:
        experiment = links.experiment_from(step.query, start)
        names = links.chosen_remedies(step.query, experiment)
        source = TrainedSource(experiment, names, store, show_rows)
    view = View(step.page, step.query, source)
    shown = standalone(step, view, start)
    return {
        "asking": vars(cards.asking(lesson, number, start, show_rows)),
        "revealed": vars(cards.revealed(lesson, number)),
        "settings": fixed_settings(view, shown),
        "views": list(map(_control, shown.views)),
        "switch": shown.switch and _control(shown.switch),
    }


def _control(control: Control) -> dict[str, Any]:
    frames = control.frames
    return {"view": live_view(frames, for_page), "stop": control.stop, "replaces": frames.replaces}
