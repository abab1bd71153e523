"""`longtail app`."""

from typing import Annotated

from typer import Option

from longtail.cli import options as o
from longtail.running.console import say


@o.with_reading_options
@o.with_training_options
def serve(
    files: o.Files = None,
    *,
    training: o.TrainingOptions,
    host: Annotated[
        str, Option(metavar="H", help="The address to listen on. There is no login.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None,
        Option(metavar="N", min=1, max=65535, help="Default: the first free one from 8501."),
    ] = None,
    headless: Annotated[bool, Option("--headless", help="Do not open a browser.")] = False,
    no_train: Annotated[bool, Option("--no-train", help="Show only what is in the cache.")] = False,
    lesson: o.LessonFile = None,
    device: o.DeviceName = "auto",
    jobs: o.Jobs = None,
    reading: o.ReadingOptions,
    positive: o.Positives = None,
    show_rows: o.ShowRows = False,
) -> None:
    """Serve the dashboard. Everyone who opens it sees the prediction files' results."""
    from longtail.experiments.links import SERVED
    from longtail.teaching.lessons import load_lesson
    from longtail.ui.launch import launch
    from longtail.ui.state.server import Served, Settings

    if not files:
        reading.refuse(positive=positive)
    served = Served(*reading.read(files, positive or ())) if files else None
    start = (training.beside_files() if files else training).experiment()
    loaded = load_lesson(lesson, start, say, SERVED if served else None)
    settings = Settings(start, served, loaded, not no_train, device, jobs, show_rows)
    launch(settings, host, port, headless)
