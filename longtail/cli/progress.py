"""Training with progress bars on a terminal, and a line a run anywhere else."""

from collections.abc import Sequence

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from longtail.cli.console import say
from longtail.errors import InputError, TrainingError
from longtail.experiments.spec import RunSpec
from longtail.experiments.store import Store
from longtail.predictions import Array
from longtail.text import count, listing
from longtail.training.device import choose_device
from longtail.training.jobs import Observer, train_runs


class _Bars(Observer):
    def __init__(self, progress: Progress, runs: int) -> None:
        self.progress, self.runs, self.done = progress, runs, 0
        self.overall = progress.add_task("Runs", total=runs)
        self.current = progress.add_task("Starting", total=None)

    def waiting(self) -> None:
        self.progress.update(
            self.current, description="Waiting for another process that is training these runs"
        )

    def stepped(self, specs: Sequence[RunSpec], step: int, recall: Array | None) -> None:
        if step % 20 == 1 or step == specs[0].own_steps:
            names = listing(dict.fromkeys(spec.remedy for spec in specs), 3)
            title = f"{names} (ratio {specs[0].ratio:.3g}, seed {specs[0].seed})"
            self.progress.update(
                self.current, description=title, completed=step, total=specs[0].own_steps
            )

    def saved(self, spec: RunSpec) -> None:
        self.done += 1
        self.progress.advance(self.overall)
        if self.progress.disable:
            say(
                f"[{self.done}/{self.runs}] {spec.remedy}, ratio {spec.ratio:.3g}, seed {spec.seed}"
            )


def train_with_progress(missing: Sequence[RunSpec], store: Store, device_name: str) -> None:
    device, console = choose_device(device_name), Console(stderr=True)
    if not missing:
        return
    say(f"Training {count(len(missing), 'run')} on {device}.")
    columns = (
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(
        *columns,
        console=console,
        transient=True,
        disable=not console.is_terminal,
        speed_estimate_period=300,
    ) as progress:
        try:
            train_runs(missing, store, device, _Bars(progress, len(missing)))
        except (InputError, TrainingError):
            raise
        except (RuntimeError, OSError, ValueError) as error:
            raise TrainingError(f"Training failed: {error}") from error
