"""What a page is, and a page at one URL."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from longtail.analysis.decisions.query import read_query
from longtail.analysis.decisions.request import Request
from longtail.experiments.source import FileSource, Source, TrainedSource
from longtail.experiments.spec import Experiment, Runs, RunSpec, seed_by_seed
from longtail.panels.panel import Control, Panel, Picker
from longtail.panels.question import Question
from longtail.parameters import Parameter, Query, choice, faults_in
from longtail.predictions import Comparison
from longtail.views.parameters import COMMON_CLASS, RARE_CLASS


@dataclass(frozen=True, eq=False)
class Page:
    """One page, declared once. `catalogue.py` has them all.

    Attributes:
        path: in the URL. The first page has none.
        script: the file in `pages` that lays it out.
        panel: its main panel. A page without one cannot be a lesson's step.
        parameters: its own, which no other page reads.
        data_parameter: the one of those that chooses its data, if it makes that up.
        question: what it asks of the models. None if it shows none.
        runs: the runs that it draws, for a URL and that URL's experiment.
        later_runs: any others, which only what lies below its main panel needs.
        chooses_remedies: the sidebar offers remedies, and all the chosen ones are trained.
        follows_ratio: its chart follows the ratio's slider as that is dragged.
        picker: a second live control beside that, with its chosen option, where there is one.
        exports_ratio: that slider is its live control in an export too.
        control: its live control in an export, if it has neither that nor one in its panel.
            With none at all, an export shows the panel as it stands.
        switch: a second control for an export, at the URLs that have one.
        has_sidebar: it has controls of its own there, though it shows no models.
        reads_files: it has the controls that correct a file's reading.
    """

    path: str
    title: str
    script: str
    panel: Callable[["View"], Panel] | None = None
    parameters: tuple[Parameter[Any], ...] = ()
    data_parameter: Parameter[str] | None = None
    question: Question | None = None
    runs: Callable[[Query, Experiment], Runs] = lambda query, experiment: {}
    later_runs: Callable[[Query, Experiment], Runs] = lambda query, experiment: {}
    chooses_remedies: bool = True
    follows_ratio: bool = False
    picker: Callable[[Query, Experiment], tuple[Picker, str] | None] = lambda *_: None
    exports_ratio: bool = False
    control: Callable[["View"], Control] | None = None
    switch: Callable[["View"], Control | None] = lambda view: None
    has_sidebar: bool = False
    reads_files: bool = False
    section: str = ""

    @property
    def own(self) -> set[str]:
        """The names of its own parameters."""
        return {parameter.name for parameter in self.parameters}

    def request(self, query: Query) -> Request:
        """What a URL asks of the models."""
        return read_query(self._shared(query)).request

    def faults(self, query: Query) -> dict[str, str]:
        """Each setting, or parameter of its own, that makes no sense, and why."""
        return {**read_query(self._shared(query)).faults, **faults_in(query, self.parameters)}

    def unknown_classes(self, query: Query, classes: Sequence[str]) -> dict[str, str]:
        """Each parameter of its own that names a class that the data lacks, and why."""
        naming = (each for each in (RARE_CLASS, COMMON_CLASS) if each in self.parameters)
        return faults_in(query, (choice(each.name, classes, kind="class") for each in naming))

    def specs(self, query: Query, experiment: Experiment) -> list[RunSpec]:
        """All the runs to train for it, each once, seed by seed."""
        on_offer = experiment.specs if self.chooses_remedies else ()
        runs = {**self.runs(query, experiment), **self.later_runs(query, experiment)}
        drawn = [spec for specs in runs.values() for spec in specs]
        distinct = {spec.key: spec for spec in (*on_offer, *drawn)}
        return seed_by_seed(distinct.values(), experiment.seeds)

    def _shared(self, query: Query) -> Query:
        return {name: values for name, values in query.items() if name not in self.own}


@dataclass(frozen=True, eq=False)
class View:
    """A page at one URL. `source` is None on a page that shows no models.

    It remembers nothing. In Python 3.11, a `cached_property` has one lock for all instances, so
    every visitor would wait for the slowest one's view.
    """

    page: Page
    query: Query
    source: Source | None = None

    def setting(self, **changes: str) -> "View":
        """The same view with these parameters changed."""
        return replace(self, query={**self.query, **{k: [v] for k, v in changes.items()}})

    def at_every_stop(self, control: Control) -> list["View"]:
        """The view that a live control leads to at each of its stops. At its own, that is this."""
        frames = control.frames
        kept = {name: values for name, values in self.query.items() if name not in frames.replaces}
        moved = [{**kept, frames.parameter: [str(frame.value)]} for frame in frames.stops]
        if frames.picker:
            for query, frame in zip(moved, frames.stops, strict=True):
                query[frames.picker.parameter] = [frame.pick]
        views = [replace(self, query=query) for query in moved]
        views[control.stop] = self
        return views

    @property
    def request(self) -> Request:
        return self.page.request(self.query)

    @property
    def experiment(self) -> Experiment | None:
        """What its models are trained from. None if it shows prediction files, or no models."""
        return self.source.experiment if self.source else None

    @property
    def comparison(self) -> Comparison:
        """The models that the page is about, as far as they are trained."""
        assert self.source
        if isinstance(self.source, TrainedSource):
            return self.source.ready(self.page.runs(self.query, self.source.experiment))
        return self.source.chosen()

    @property
    def model(self) -> str | None:
        """The name of the model on show, if the page shows one of prediction files' models."""
        scope = self.page.question.scope if self.page.question else None
        if not (scope and scope.one_model and isinstance(self.source, FileSource)):
            return None
        asked = self.request.model
        return (
            asked if asked in self.source.names else scope.best_model(self.comparison, self.request)
        )

    @property
    def panel(self) -> Panel:
        assert self.page.panel
        return self.page.panel(self)
