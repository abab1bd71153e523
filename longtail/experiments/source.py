"""Where a page's models come from: an experiment, or prediction files. Pages need not care."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from longtail.datasets.images import images_to_show, may_show, texts_of
from longtail.experiments.loading import assemble, finished, load_run
from longtail.experiments.remedies import TITLES
from longtail.experiments.spec import Experiment, Runs, RunSpec
from longtail.predictions import Comparison, Run
from longtail.store.runs import RunStore


class NothingToShowError(Exception):
    """Ends a page early. The message says what the visitor can do."""


class NotTrainedError(Exception):
    """The page's first run is missing."""

    def __init__(self, spec: RunSpec) -> None:
        self.spec = spec


class Source(ABC):
    """The models that a page is about."""

    names: list[str]
    """The models that the visitor has chosen."""
    experiment: Experiment | None = None

    @abstractmethod
    def chosen(self) -> Comparison:
        """Those of the chosen models that are ready."""


class FileSource(Source):
    """Models that were read from prediction files."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self.names = comparison, list(comparison.models)

    def chosen(self) -> Comparison:
        return self.comparison


class TrainedSource(Source):
    """An experiment's models, as far as they are trained."""

    experiment: Experiment

    def __init__(
        self, experiment: Experiment, names: Sequence[str], store: RunStore, show_rows: bool = False
    ) -> None:
        self.experiment, self.names, self.store = experiment, list(names), store
        self.show_rows = may_show(experiment.dataset, show_rows)
        self.on_screen: dict[str, bool] = {}
        """The runs that this page drew on, and whether each was there. A change redraws it."""

    def missing(self, specs: Sequence[RunSpec]) -> list[RunSpec]:
        """The untrained among these runs. Any that was there before is not looked for again."""
        return [spec for spec in specs if not self.store.had(spec.key)]

    def at_every_stop(self) -> list["TrainedSource"]:
        """The same models at each ratio of the slider, from the lowest."""
        stops = sorted(self.experiment.at_every_stop(), key=lambda stop: stop.ratio)
        return [TrainedSource(stop, self.names, self.store, self.show_rows) for stop in stops]

    def chosen(self) -> Comparison:
        return self.ready({name: self.experiment.runs[name] for name in self.names})

    def with_baseline(self) -> Comparison:
        """The chosen models, and the one that they are set against."""
        return self.ready(self.experiment.runs)

    def ready(self, runs: Runs) -> Comparison:
        """As many of these runs as are trained."""
        if not runs:
            raise NothingToShowError("Choose at least one remedy in the sidebar.")
        keys = {spec.key for specs in runs.values() for spec in specs} - self.on_screen.keys()
        self.on_screen |= {key: self.store.has(key) for key in keys}
        comparison = self._stored(runs, finished(runs, self.on_screen.__getitem__))
        if comparison is None:
            raise NotTrainedError(next(iter(runs.values()))[0])
        return comparison

    def at_trained_ratios(self) -> dict[float, Comparison]:
        """The comparison at each stop of the slider that has one."""
        found = {}
        for stop in self.at_every_stop():
            with suppress(NotTrainedError):
                found[stop.experiment.ratio] = stop.with_baseline()
        return found

    def _stored(self, wanted: Runs, trained: Runs) -> Comparison | None:
        untrained = tuple(name for name in wanted if name not in trained)
        planned_seeds = len(next(iter(wanted.values())))

        def make() -> Comparison:
            models = {
                name: tuple(
                    self.store.runs((spec.key, name), partial(self._load, name, spec))
                    for spec in specs
                )
                for name, specs in trained.items()
            }
            return replace(
                assemble(self.experiment, models),
                titles=TITLES,
                untrained=untrained,
                planned_seeds=planned_seeds,
                images=images_to_show(self.experiment.dataset, self.show_rows),
                texts=texts_of(self.experiment.dataset) if self.show_rows else None,
            )

        keys = tuple((name, *(spec.key for spec in specs)) for name, specs in trained.items())
        settings = self.experiment.candidates, *self.experiment.settings().values()
        key = (keys, untrained, planned_seeds, self.show_rows, *settings)
        try:
            return self.store.comparisons(key, make) if trained else None
        except _VanishedError:
            return None

    def _load(self, name: str, spec: RunSpec) -> Run:
        if run := load_run(self.store, spec, name):
            return run
        raise _VanishedError


class _VanishedError(Exception):
    """An entry went between being listed and being read."""
