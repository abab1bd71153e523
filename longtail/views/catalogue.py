"""Every page: its runs, its main panel and its record."""

from contextlib import suppress

from longtail.analysis.decisions.query import read_query
from longtail.analysis.evaluation.effects import PLAIN
from longtail.examples.worked import EXAMPLES
from longtail.experiments import links, whatif
from longtail.experiments.source import NothingToShowError, NotTrainedError, TrainedSource
from longtail.experiments.spec import Experiment, Runs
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
from longtail.panels import features as feature_panels
from longtail.panels.panel import Panel
from longtail.parameters import Query
from longtail.views import controls, features
from longtail.views import parameters as own
from longtail.views.page import Page, View


def _with_baseline(_: Query, experiment: Experiment) -> Runs:
    return experiment.runs


def _chosen(query: Query, experiment: Experiment) -> Runs:
    names = links.chosen_remedies(query, experiment)
    return {name: specs for name, specs in experiment.runs.items() if name in names}


def _one_model(query: Query, experiment: Experiment) -> Runs:
    name = controls.remedy_shown(query, experiment)
    return {name: experiment.runs[name]}


def _one_run(query: Query, experiment: Experiment) -> Runs:
    ((name, specs),) = _one_model(query, experiment).items()
    seed = read_query(query).request.seed
    return {name: (next((spec for spec in specs if spec.seed == seed), specs[0]),)}


def _what_ifs(query: Query, experiment: Experiment) -> Runs:
    if own.shows_curve(query, experiment):
        return whatif.curve_runs(experiment)
    runs, _ = whatif.what_if_runs(experiment, own.ALSO.value(query) or frozenset())
    return runs


def _answered(view: View) -> Panel:
    assert view.page.question
    return view.page.question(view.comparison, view.request)


def _accuracy(view: View) -> Panel:
    measure = controls.measure_shown(view)
    panel = accuracy.hidden(view.comparison, view.request, measure)
    if isinstance(view.source, TrainedSource) and PLAIN not in view.comparison.models:
        baseline = view.setting(model=PLAIN)
        with suppress(NotTrainedError):
            return accuracy.with_marks(panel, baseline.panel, measure)
    return panel


def _remedies(view: View) -> Panel:
    return remedies.which_works(view.comparison, view.request, controls.remedies_shown(view))


def _tail(view: View) -> Panel:
    if not isinstance(view.source, TrainedSource):
        raise NothingToShowError(
            "This page trains new models, so it needs a dataset. Choose one in the sidebar, "
            "upload a table under Your models, or start with your own: longtail app --dataset PATH"
        )
    comparison = view.comparison
    if whatif.BASELINE not in comparison.models:
        raise NotTrainedError(view.source.experiment.runs[whatif.BASELINE][0])
    if own.shows_curve(view.query, view.source.experiment):
        return tail.learning_curve(comparison, view.request)
    return tail.what_helps(comparison, view.request, own.GAIN.value(view.query))


def _boundary(view: View) -> Panel:
    remedy, tau = own.REMEDY.value(view.query), own.TOY_TAU.value(view.query)
    show = own.TOY_SHOW.value(view.query)
    return boundary.moving(own.world(view.query), remedy, tau, show, view.request)


def _metrics(view: View) -> Panel:
    name = own.EXAMPLE.value(view.query)
    return metrics.worked(EXAMPLES[name], own.CELLS[name].value(view.query), view.request)


LESSON = Page("lesson", "Lesson", "lesson")
_IN_ORDER = (
    Page(
        "",
        "Accuracy",
        "accuracy",
        _accuracy,
        parameters=(own.MEASURE,),
        question=accuracy.hidden,
        runs=_one_model,
        follows_ratio=True,
        picker=controls.remedy_picker,
        exports_ratio=True,
        control=controls.measures,
    ),
    Page(
        "remedies",
        "Remedies",
        "remedies",
        _remedies,
        parameters=(own.SHOW,),
        question=remedies.which_works,
        runs=_with_baseline,
        follows_ratio=True,
        exports_ratio=True,
        control=controls.remedies_charts,
    ),
    Page(
        "ranking",
        "Who wins",
        "ranking",
        _answered,
        question=ranking.who_wins,
        runs=_chosen,
        follows_ratio=True,
        control=controls.metrics,
    ),
    Page(
        "prior",
        "Prior",
        "prior",
        _answered,
        parameters=(own.RARE_CLASS, own.COMMON_CLASS),
        question=prior.adjusting,
        runs=_one_model,
        control=controls.deployment,
    ),
    Page(
        "threshold",
        "Threshold",
        "threshold",
        _answered,
        question=threshold.placing,
        runs=_one_run,
        control=controls.deployment,
        switch=controls.stories_or_prevalence,
    ),
    Page("models", "Your models", "own_models", reads_files=True),
    LESSON,
    Page(
        "tail",
        "What would help the tail?",
        "tail",
        _tail,
        parameters=(own.GAIN, own.ALSO),
        question=tail.what_helps,
        runs=_what_ifs,
        chooses_remedies=False,
        control=controls.gains,
        section="More",
    ),
    Page(
        "features",
        "What did the remedy do to the features?",
        "features",
        features.inside,
        parameters=(own.BODY, own.RARE_CLASS, own.COMMON_CLASS),
        question=feature_panels.inside,
        runs=features.runs,
        later_runs=features.swap_runs,
        control=controls.bodies,
        section="More",
    ),
    Page(
        "calibration",
        "Can the scores be trusted?",
        "calibration",
        _answered,
        question=calibration.trust,
        runs=_one_run,
        control=controls.deployment,
        section="More",
    ),
    Page(
        "boundary",
        "Why does the boundary move?",
        "boundary",
        _boundary,
        parameters=(own.REMEDY, own.TOY_SHOW, own.TOY_TAU, own.RARE, own.DISTANCE),
        switch=controls.remedies_on_points,
        has_sidebar=True,
        section="More",
    ),
    Page(
        "metrics",
        "What do the metrics measure?",
        "metrics",
        _metrics,
        parameters=(own.EXAMPLE, *own.CELLS.values()),
        data_parameter=own.EXAMPLE,
        control=controls.examples,
        section="More",
    ),
)
PAGES = {page.path: page for page in _IN_ORDER}
"""By path, in the order of the tabs."""
