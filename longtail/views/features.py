"""The page about hidden layers: which networks it opens, and the swaps that it trains."""

from longtail.activations import Networks
from longtail.analysis.evaluation.effects import PLAIN
from longtail.experiments.links import chosen_remedies
from longtail.experiments.remedies import SWAPS
from longtail.experiments.source import NothingToShowError, NotTrainedError, TrainedSource
from longtail.experiments.spec import Experiment, Runs
from longtail.panels import features
from longtail.panels.panel import Panel
from longtail.parameters import Query
from longtail.views import parameters as own
from longtail.views.page import View


def obstacle(experiment: Experiment | None) -> str | None:
    """Why these models have no hidden layers to show, if they have none."""
    if experiment is None:
        return (
            "A prediction file has scores, but no hidden layers to look into. Choose a dataset in "
            "the sidebar."
        )
    if experiment.backbone:
        return (
            "Borrowed features are frozen, so no remedy can bend them. Under Advanced in the "
            "sidebar, choose a network that learns its own."
        )
    if not experiment.learner.is_network:
        way_out = "Choose the MLP under Advanced in the sidebar."
        if experiment.dataset.is_upload:
            way_out = "To train a network on this table, start with: longtail app --dataset PATH"
        return f"{experiment.learner.label} has no hidden layers to look into. {way_out}"
    return None


def bodies(query: Query, experiment: Experiment) -> list[str]:
    """The remedies on offer: those that are chosen or linked, and train their own hidden layers."""
    wanted = {*chosen_remedies(query, experiment), own.BODY.value(query)}
    possible = [name for name in own.BODIES if not experiment.refusal(name)]
    return [name for name in possible if name in wanted] or possible[:1]


def body_shown(query: Query, experiment: Experiment) -> str:
    """The remedy whose hidden layers are set against plain training's."""
    offered, asked = bodies(query, experiment), own.BODY.value(query)
    return asked if asked in offered else offered[0]


def _runs(experiment: Experiment, names: list[str]) -> Runs:
    return {} if obstacle(experiment) else {name: experiment.runs_of(name) for name in names}


def runs(query: Query, experiment: Experiment) -> Runs:
    """The runs of the main panel: plain training's, and those of the remedy on show."""
    return _runs(experiment, [PLAIN, body_shown(query, experiment)])


def swap_runs(query: Query, experiment: Experiment) -> Runs:
    """The runs that put a new last layer on each network on offer."""
    return _runs(experiment, [SWAPS[name].id for name in (PLAIN, *bodies(query, experiment))])


def inside(view: View) -> Panel:
    """The page's main panel, which looks into two networks' hidden layers."""
    if reason := obstacle(view.experiment):
        raise NothingToShowError(reason)
    source, comparison = view.source, view.comparison
    assert isinstance(source, TrainedSource)
    if comparison.untrained:
        raise NotTrainedError(source.experiment.runs_of(comparison.untrained[0])[0])
    networks = Networks(source.experiment, source.store)
    rare, common = own.class_pair(view.query, comparison.classes, comparison.frequencies)
    return features.inside(comparison, view.request, networks, rare, common)


def swap(view: View) -> Panel:
    """The panel that compares the networks once each has a new last layer.

    Raises `NotTrainedError` until the swap on `plain` is there, to set the others against.
    """
    source = view.source
    assert isinstance(source, TrainedSource)
    wanted = swap_runs(view.query, source.experiment)
    comparison = source.ready(wanted)
    if SWAPS[PLAIN].id in comparison.untrained:
        raise NotTrainedError(wanted[SWAPS[PLAIN].id][0])
    return features.swap(comparison, view.request)
