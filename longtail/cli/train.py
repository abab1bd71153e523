"""`longtail train`, `prepare` and `download`."""

from typing import Annotated

from typer import Argument, Option

from longtail.cli import options as o
from longtail.errors import InputError
from longtail.running.console import open_store, say
from longtail.running.trainer import Trainer
from longtail.text import count, printable


@o.with_training_options
def train(
    *,
    training: o.TrainingOptions,
    ratio: o.Ratio = None,
    remedy: o.Remedies = None,
    shuffle: o.Shuffle = 0,
    fixed_total: o.FixedTotal = False,
    what_if: Annotated[
        bool, Option("--what-if", help="Also the runs for 'What would help the tail?'.")
    ] = False,
    device: o.DeviceName = "auto",
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Train an experiment's runs into the cache."""
    from longtail.experiments.spec import seed_by_seed
    from longtail.experiments.whatif import what_if_specs

    trainer = Trainer(device, jobs, scheduler)
    experiment = training.experiment(ratio, remedy, shuffle, fixed_total)
    store = open_store()
    specs = [*experiment.specs, *(what_if_specs(experiment) if what_if else ())]
    trained = trainer.ensure(seed_by_seed(specs, experiment.seeds), store)
    print(printable(f"Trained {count(trained, 'run')}. The experiment is in {store.location}."))


@o.with_training_options
def prepare(
    *,
    training: o.TrainingOptions,
    lesson: o.LessonFile = None,
    remedy: o.Remedies = None,
    device: o.DeviceName = "auto",
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Train all that a lecture needs: the lesson, every slider stop and the what-ifs."""
    from longtail.experiments.spec import seed_by_seed
    from longtail.experiments.whatif import what_if_specs
    from longtail.scheduling.planning import one_at_every_stop
    from longtail.teaching.lessons import load_lesson
    from longtail.teaching.steps import lesson_specs

    trainer = Trainer(device, jobs, scheduler)
    experiment = training.experiment(remedies=remedy)
    specs = [*experiment.specs, *lesson_specs(load_lesson(lesson, experiment, say), experiment)]
    specs += [spec for stop in experiment.at_every_stop() for spec in stop.specs]
    specs += what_if_specs(experiment)
    store = open_store()
    trainer.ensure([*one_at_every_stop(experiment), *seed_by_seed(specs, experiment.seeds)], store)
    runs = count(len({spec.key for spec in specs}), "run")
    print(
        printable(
            f"Ready: the lesson and every slider stop of {experiment.dataset.label} ({runs}) are "
            f"in {store.location}."
        )
    )


def download(
    name: Annotated[
        str, Argument(metavar="NAME", help="fashion-mnist, mnist, or a backbone as OWNER/MODEL.")
    ],
) -> None:
    """Download a dataset, or a pretrained model from Hugging Face."""
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    from longtail.datasets import idx
    from longtail.experiments.backbones import SUGGESTED, download_backbone

    if "/" in name:
        print(printable(f"{name} is in {download_backbone(name).folder}."))
        return
    if name not in idx.DOWNLOADS:
        raise InputError(
            f"Only {' and '.join(idx.DOWNLOADS)} are downloaded, and models such as "
            f"{SUGGESTED['images']}, not '{name}'."
        )
    try:
        folder = idx.locate(name)
    except idx.NotDownloadedError:
        say(f"Downloading from {idx.DOWNLOADS[name].url}")
        columns = (*Progress.get_default_columns(), DownloadColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True) as bars:
            task = bars.add_task(name)
            folder = idx.download(
                name,
                lambda file, done, total: bars.update(
                    task, description=file, completed=done, total=total or None
                ),
            )
    print(printable(f"{idx.DOWNLOADS[name].label} is in {folder}."))
