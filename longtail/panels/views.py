"""From a page's address to its main panel. The dashboard and the exported lesson share this."""

from dataclasses import dataclass, replace
from typing import cast

from longtail.analysis.decisions.address import Query, last, read_address
from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import Measure
from longtail.experiments.links import OWN, dataset_id, listed
from longtail.experiments.source import NothingToShowError, NotTrainedError, Source, TrainedSource
from longtail.experiments.spec import Experiment
from longtail.experiments.whatif import BASELINE, what_if_runs, what_if_specs
from longtail.panels import (
    accuracy,
    boundary,
    calibration,
    metrics,
    prior,
    ranking,
    remedies,
    tail,
    threshold,
)
from longtail.panels.panel import Panel
from longtail.panels.question import result_for
from longtail.predictions import Comparison
from longtail.teaching import options
from longtail.teaching.blanks import blanks_in, fill
from longtail.teaching.steps import Step, as_written
from longtail.teaching.worked import EXAMPLES

QUESTIONS = {
    "": accuracy.hidden,
    "remedies": remedies.which_works,
    "ranking": ranking.who_wins,
    "prior": prior.adjusting,
    "threshold": threshold.placing,
    "calibration": calibration.trust,
    "tail": tail.what_helps,
}


@dataclass(frozen=True, eq=False)
class View:
    """A page at one address. `source` is None on a page that makes up its own data.

    It remembers nothing. In Python 3.11, a `cached_property` has one lock for all instances, so
    every visitor would wait for the slowest one's view.
    """

    page: str
    query: Query
    source: Source | None = None

    def setting(self, **changes: str) -> "View":
        return replace(self, query={**self.query, **{k: [v] for k, v in changes.items()}})

    @property
    def request(self) -> Request:
        return read_address(self.query).request

    @property
    def comparison(self) -> Comparison:
        """The models that the page is about."""
        assert self.source
        if self.page == "tail":
            return _what_ifs(self.source, listed(self.query, "also"))
        if self.page == "remedies":
            return self.source.with_baseline()
        if self.page == "ranking":
            return self.source.chosen()
        return self.source.for_one_model(self.request, QUESTIONS[self.page].scope.one_run)

    @property
    def measure(self) -> Measure:
        chosen = options.choice(self.query, "measure")
        return cast(Measure, chosen if chosen in accuracy.measures(self.comparison) else "recall")

    @property
    def remedies_view(self) -> str:
        """A lecture starts from head and tail. Whoever brings data wants to know what helps."""
        if last(self.query, "show") in options.CHOICES["show"]:
            return last(self.query, "show")
        experiment = self.source.experiment if self.source else None
        built_in = experiment is not None and dataset_id(experiment.dataset) != OWN
        return "classes" if built_in else "effects"

    @property
    def panel(self) -> Panel:
        query, request = self.query, self.request
        if self.page == "boundary":
            return boundary.moving(options.world(query), options.choice(query, "remedy"), request)
        if self.page == "metrics":
            example = options.choice(query, "example")
            return metrics.worked(EXAMPLES[example], options.cells(query, example), request)
        if self.page == "":
            return accuracy.hidden(self.comparison, request, self.measure)
        if self.page == "remedies":
            return remedies.which_works(self.comparison, request, self.remedies_view)
        if self.page == "tail":
            return tail.what_helps(self.comparison, request, options.choice(query, "gain"))
        return QUESTIONS[self.page](self.comparison, request)

    def answer_of(self, step: Step, start: Experiment) -> str | None:
        """A step's own answer, if it has one and this is the view that it was written for."""
        if not step.answer or not as_written(step, self.query, start):
            return None
        if not blanks_in(step.answer):
            return step.answer
        if not isinstance(self.source, TrainedSource):
            return None
        try:
            every = self.source.with_baseline()
            contest = self.comparison if self.page == "ranking" else every
        except NotTrainedError:
            return None
        return fill(step.answer, result_for(every, Request()), result_for(contest, Request()))


def _what_ifs(source: Source, also: frozenset[str]) -> Comparison:
    if not isinstance(source, TrainedSource):
        raise NothingToShowError(
            "This page trains new models, so it needs a dataset. Choose one in the sidebar, or "
            "start with your own: longtail app --dataset PATH"
        )
    runs, _ = what_if_runs(source.experiment, also)
    source.wanted = what_if_specs(source.experiment, also)
    comparison = source.ready(runs)
    if BASELINE not in comparison.models:
        raise NotTrainedError(runs[BASELINE][0])
    return comparison
