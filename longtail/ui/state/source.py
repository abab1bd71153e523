"""Where a page's models come from: an experiment, or prediction files. Pages need not care."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import cast

import streamlit as st

from longtail.charts.theme import model_colours
from longtail.experiments.loading import assemble, finished, load_run
from longtail.experiments.spec import Experiment, RunSpec
from longtail.predictions import Comparison, Run
from longtail.text import count
from longtail.ui.sections import page, progress
from longtail.ui.state import server, url
from longtail.ui.state.views import Memo, View

_runs, _views = Memo(400), Memo(64)


class Source(ABC):
    names: list[str]
    """The models that the visitor has chosen."""
    experiment: Experiment | None = None

    @abstractmethod
    def view(self, names: Sequence[str], seed: int | None = None) -> View:
        """Those of the models that are ready. If none is, this shows why and ends the page."""

    @property
    def model(self) -> str:
        """The one that single-model pages are about."""
        return url.choice("model", self.names, self.names[0] if self.names else "plain")

    @property
    def colours(self) -> dict[str, str]:
        return model_colours(self.names)

    @property
    def start_mix(self) -> str:
        """What to call the class mix that the models are used to."""
        return "training"

    def chosen(self) -> View:
        if not self.names:
            page.finish("Choose at least one remedy in the sidebar.")
        return self.view(self.names)

    def so_far(self) -> str:
        """Words to add while more results are on their way."""
        return ""

    def footing(self, view: View) -> str:
        """What the results on screen rest on."""
        return count(len(view.comparison.first.test.truth), "test row")


class TrainedSource(Source):
    experiment: Experiment

    def __init__(self, experiment: Experiment, names: Sequence[str]) -> None:
        self.experiment, self.names = experiment, list(names)
        self.wanted: Sequence[RunSpec] = experiment.specs
        """What to train, most urgent first."""
        self.on_screen: dict[str, bool] = {}
        """The runs that this page drew on, and whether each was there. A change redraws it."""

    @property
    def colours(self) -> dict[str, str]:
        return model_colours(self.experiment.remedies)

    def view(self, names: Sequence[str], seed: int | None = None) -> View:
        runs = self.experiment.runs
        return self.view_of(
            {name: tuple(s for s in runs[name] if seed in (None, s.seed)) for name in names}
        )

    def view_of(self, runs: Mapping[str, tuple[RunSpec, ...]]) -> View:
        store = server.current().store
        self.on_screen |= {
            spec.key: store.has(spec.key) for specs in runs.values() for spec in specs
        }
        view = stored_view(self.experiment, finished(runs, self.on_screen.__getitem__))
        if view is None:
            progress.wait_for(next(iter(runs.values()))[0])
            page.finish()
        return view

    def so_far(self) -> str:
        return "" if all(self.on_screen.values()) else ", with some runs still missing"

    def footing(self, view: View) -> str:
        seeds, planned = view.comparison.seed_count, len(self.experiment.seeds)
        waiting = not all(self.on_screen.values())
        rests_on = (
            f"{seeds} of {planned} seeds so far"
            if waiting and seeds < planned
            else count(seeds, "seed")
        )
        return f"{rests_on}, {super().footing(view)}"


class _VanishedError(Exception):
    """An entry went between being listed and being read."""


def stored_view(experiment: Experiment, runs: Mapping[str, tuple[RunSpec, ...]]) -> View | None:
    """Shared between visitors, since runs are the same for all of them."""
    store = server.current().store

    def load(name: str, spec: RunSpec) -> Run:
        if run := load_run(store, spec, name):
            return run
        raise _VanishedError

    def make() -> View:
        models = {
            name: tuple(_runs((spec.key, name), lambda: load(name, spec)) for spec in specs)  # noqa: B023
            for name, specs in runs.items()
        }
        return View(assemble(experiment, models))

    keys = tuple((name, *(spec.key for spec in specs)) for name, specs in runs.items())
    try:
        return _views((keys, *experiment.settings().values()), make) if runs else None
    except _VanishedError:
        return None


class FileSource(Source):
    def __init__(self, everything: View) -> None:
        self.everything, self.names = everything, everything.names

    @property
    def comparison(self) -> Comparison:
        return self.everything.comparison

    @property
    def start_mix(self) -> str:
        return "test" if self.comparison.train_counts is None else "training"

    def view(self, names: Sequence[str], seed: int | None = None) -> View:
        if list(names) == self.names:
            return self.everything
        (name,) = names
        return self.everything.remember(("only", name), lambda: View(self.comparison.only(name)))


def current() -> Source:
    return cast(Source, st.session_state["source"])
