"""Following a sweep: progress bars on a terminal, and a line a run anywhere else."""

import math
import time
from collections.abc import Callable

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn
from rich.table import Column

from longtail.errors import TrainingError
from longtail.running.console import say
from longtail.scheduling.sweep import Sweep
from longtail.scheduling.workers import Job
from longtail.text import count, listing, rough_duration

REFRESH_SECONDS = 0.2
EMBEDDING_SECONDS = 10
MOST_BARS = 8
LOCKED_OUT = "Waiting for another process that is at work on the same runs"


def follow(
    sweep: Sweep, workers: tuple[str, str], on_refresh: Callable[[], object] = lambda: None
) -> None:
    """Show progress until the sweep ends. `workers` is their noun, singular and plural."""
    try:
        with _progress_bars() as bars:
            display = _Lines(sweep) if bars.disable else _Bars(sweep, bars)
            devices_named = 0
            going = True
            while going:
                on_refresh()
                going = sweep.goes_on(REFRESH_SECONDS)
                devices_named = _name_devices(sweep, workers, devices_named)
                display.refresh()
    except KeyboardInterrupt:
        saved = f"{len(sweep.saved)} of {count(len(sweep.specs), 'run')}"
        say(f"Stopped with {saved} saved. The same command goes on from there.")
        raise
    if sweep.queue.error:
        raise sweep.queue.error
    if sweep.queue.failures:
        raise TrainingError(next(iter(sweep.queue.failures.values())))


def _progress_bars() -> Progress:
    console = Console(stderr=True)
    # In a narrow terminal, only the title gives way.
    title = Column(ratio=1, no_wrap=True, overflow="ellipsis")
    return Progress(
        BarColumn(bar_width=20),
        MofNCompleteColumn(table_column=Column(justify="right", min_width=9)),
        TextColumn("{task.description}", markup=False, table_column=title),
        console=console,
        expand=True,
        transient=True,
        disable=not console.is_terminal,
    )


def _name_devices(sweep: Sweep, workers: tuple[str, str], already_named: int) -> int:
    """Say where training runs, and return how many devices have now been named."""
    if not sweep.queue.running and not sweep.saved:  # so not all the workers have been started yet
        return already_named
    devices = sweep.queue.devices
    runs, started = count(len(sweep.specs), "run"), count(len(sweep.queue.workers), *workers)
    has_networks = any(spec.learner.is_network for spec in sweep.specs)
    for position, device in enumerate(devices[already_named:], already_named):
        if not has_networks:  # the precision, after the last comma, is only theirs
            device = device.rpartition(",")[0]
        say(f"Also on {device}." if position else f"Training {runs} with {started} on {device}.")
    return len(devices)


class _Bars:
    def __init__(self, sweep: Sweep, bars: Progress) -> None:
        self.sweep = sweep
        self.bars = bars
        self.overall = bars.add_task("runs", total=len(sweep.specs))
        self.of_job: dict[Job, TaskID] = {}

    def refresh(self) -> None:
        seconds = self.sweep.seconds_left()
        title = "runs" if seconds is None else f"runs, about {rough_duration(seconds)} left"
        self.bars.update(self.overall, completed=len(self.sweep.saved), description=title)
        shown = self.sweep.queue.running[:MOST_BARS]
        for job in self.of_job.keys() - shown:
            self.bars.remove_task(self.of_job.pop(job))
        for job in shown:
            specs = job.training or job.specs
            names = listing(dict.fromkeys(spec.remedy for spec in specs), 3)
            title = f"{names} (ratio {specs[0].ratio:.3g}, seed {specs[0].seed})"
            if job not in self.of_job:
                self.of_job[job] = self.bars.add_task(title, total=None)
            done, total = job.embedded or (job.step, specs[0].own_steps if job.step else None)
            title = LOCKED_OUT if job.locked_out else "Embedding" if job.embedded else title
            self.bars.update(self.of_job[job], description=title, completed=done, total=total)


class _Lines:
    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        self.announced = 0
        self.estimated = False
        self.said_locked_out = False
        self.embedding_said_at = -math.inf

    def refresh(self) -> None:
        saved, total = list(self.sweep.saved), len(self.sweep.specs)
        seconds = self.sweep.seconds_left()
        for number, spec in enumerate(saved[self.announced :], self.announced + 1):
            line = f"[{number}/{total}] {spec.remedy}, ratio {spec.ratio:.3g}, seed {spec.seed}"
            say(line if seconds is None else f"{line}; about {rough_duration(seconds)} left")
        self.announced = len(saved)
        if seconds is not None and not saved and not self.estimated:
            self.estimated = True
            say(f"About {rough_duration(seconds)} left.")
        embedding = [job.embedded for job in self.sweep.queue.running if job.embedded]
        for done, rows in embedding:
            if time.monotonic() - self.embedding_said_at > EMBEDDING_SECONDS:
                self.embedding_said_at = time.monotonic()
                say(f"Embedding: {done:,} of {count(rows, 'row')}.")
        # Our own processes wait for the one that embeds, which is no news.
        locked_out = not embedding and any(job.locked_out for job in self.sweep.queue.running)
        if locked_out and not self.said_locked_out:
            self.said_locked_out = True
            say(f"{LOCKED_OUT}.")
