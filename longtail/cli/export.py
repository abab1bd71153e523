"""`longtail export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from longtail.cli import options as o
from longtail.running.console import open_store, say
from longtail.running.trainer import Trainer
from longtail.text import count, printable


@o.with_training_options
def export(
    folder: Annotated[
        str, Argument(metavar="FOLDER", help="A new or empty folder, or an earlier export.")
    ],
    lesson: o.LessonFile = None,
    *,
    training: o.TrainingOptions,
    device: o.DeviceName = "auto",
    jobs: o.Jobs = None,
    show_rows: o.ShowRows = False,
) -> None:
    """Write the lesson as a site that needs no server. It trains what is missing."""
    from longtail.datasets.images import may_show
    from longtail.reports import site
    from longtail.teaching.lessons import load_lesson
    from longtail.teaching.steps import lesson_specs

    start = training.experiment()
    loaded, place = load_lesson(lesson, start, say), Path(folder).expanduser()
    site.check_exportable(loaded, start)
    site.check_folder(place)
    specs = lesson_specs(loaded, start, exported=True)
    shown = {(spec.dataset, spec.learner, spec.backbone) for spec in specs}
    is_shown = (start.dataset, start.learner, start.backbone) in shown
    if (training.dataset or training.learner or training.backbone) and not is_shown:
        say(
            "The site will not show that dataset and learner: each step's link names its own. "
            "Give --lesson a lesson whose links name none, or use longtail report --format html."
        )
    private = {spec.dataset for spec in specs if not may_show(spec.dataset, show_rows)}
    if any(data.has_pictures or data.has_texts for data in private):
        say("The site leaves out your images and texts. --show-rows publishes samples of them.")
    store = open_store()
    Trainer(device, jobs).ensure(specs, store)
    say(f"Working out every stop of {count(len(loaded.steps), 'step')}.")
    index = site.write_site(place, site.site_page(loaded, start, store, show_rows))
    megabytes = index.stat().st_size / 1e6
    print(printable(f"Wrote {index} ({megabytes:.1f} MB). Open it, or put it on any static host."))
