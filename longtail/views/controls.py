"""Pages' controls: where each stands, and its every stop for an export, which has no server."""

from collections.abc import Mapping
from dataclasses import replace
from typing import cast

import pandas as pd

from longtail.analysis.metrics.catalogue import METRICS
from longtail.datasets import BUILT_IN
from longtail.examples.worked import EXAMPLES
from longtail.experiments.links import chosen_remedies, dataset_id
from longtail.experiments.remedies import TITLES
from longtail.experiments.source import TrainedSource
from longtail.experiments.spec import Experiment
from longtail.panels import accuracy, boundary, ranking, remedies, tail
from longtail.panels.panel import Control, Frame, Frames, Picker, Sheet
from longtail.parameters import Query, last
from longtail.text import share_text
from longtail.views import features
from longtail.views import parameters as own
from longtail.views.page import View
from longtail.views.ratios import Ratios

MIXES = ("training", "uniform", "reversed")


def live_control(view: View) -> Control:
    """A page's main control for an export, with a frame at every stop."""
    panel, source = view.panel, view.source
    if frames := panel.frames:
        # Small print can differ from stop to stop, so each has that of its own panel.
        views = view.at_every_stop(Control(frames, panel.stop))
        pairs = zip(views, frames.stops, strict=True)
        stops = [each.panel.with_small_print(frame) for each, frame in pairs]
        return Control(replace(frames, stops=stops), panel.stop)
    # A lesson trains the other ratios only if they are quick.
    if view.page.exports_ratio and isinstance(source, TrainedSource) and source.experiment.quick:
        ratios = Ratios(view, source)
        return Control(ratios.frames(), ratios.stop)
    if view.page.control:
        return view.page.control(view)
    return _choice(view, "show", "Show", {"": view.page.title}, "")  # its one stop


def _choice(view: View, parameter: str, label: str, labels: Mapping[str, str], now: str) -> Control:
    stops = [
        view.setting(**{parameter: value}).panel.as_frame(value, text)
        for value, text in labels.items()
    ]
    frames = Frames(parameter, label, stops, "choice")
    return Control(frames, frames.index(now))


def remedy_shown(query: Query, experiment: Experiment) -> str:
    """The remedy that a one-model page shows: the one asked for, or else the first chosen."""
    asked = last(query, "model")
    first = next(iter(chosen_remedies(query, experiment)), "plain")
    return asked if asked in experiment.remedies else first


def remedy_picker(query: Query, experiment: Experiment) -> tuple[Picker, str] | None:
    """The choice among an experiment's remedies, with the one on show. None if it has only one."""
    if len(experiment.remedies) < 2:
        return None
    options = {name: TITLES[name] for name in experiment.remedies}
    return Picker("model", "Remedy", options), remedy_shown(query, experiment)


def measure_shown(view: View) -> accuracy.Shown:
    """What the accuracy page charts. A file has no training rows, so it lacks some measures."""
    chosen = own.MEASURE.value(view.query)
    offered = accuracy.measures(view.comparison)
    return cast(accuracy.Shown, chosen if chosen in offered else "recall")


def measures(view: View) -> Control:
    """The accuracy page at each of its measures."""
    return _choice(view, "measure", "Show", accuracy.measures(view.comparison), measure_shown(view))


def remedies_shown(view: View) -> str:
    """The id of the chart that the remedies page shows.

    A lecture starts from head and tail. Whoever brings data wants to know what helps.
    """
    experiment = view.experiment
    built_in = experiment is not None and dataset_id(experiment.dataset) in BUILT_IN
    return own.SHOW.value(view.query) or ("classes" if built_in else "effects")


def remedies_charts(view: View) -> Control:
    """The remedies page at each of its charts."""
    result, shown = view.panel.result, remedies_shown(view)
    charts = remedies.views(result) if result else {}
    return _choice(view, "show", "Show", charts or {shown: "By class"}, shown)


def metrics(view: View) -> Control:
    """The ranking by each metric on offer."""
    result = view.panel.result
    assert result
    offered = ranking.metrics_on_offer(result)
    frames = ranking.by_metric({metric: view.setting(metric=metric.id).panel for metric in offered})
    return Control(frames, frames.index(result.metric.id))


def gains(view: View) -> Control:
    """The tail page at each measure of gain, or else its learning curve alone."""
    assert isinstance(view.source, TrainedSource)
    if own.shows_curve(view.query, view.source.experiment):
        return _choice(view, "gain", "Show", {"": tail.CURVE}, "")
    labels = {name: METRICS[name].label for name in tail.MEASURES}
    return _choice(view, "gain", "Change in", labels, own.GAIN.value(view.query))


def bodies(view: View) -> Control:
    """The features page for each remedy. An export has one chart a step, so the swap comes last."""
    experiment = view.experiment
    assert experiment
    titles = {name: TITLES[name] for name in features.bodies(view.query, experiment)}
    control = _choice(view, "remedy", "Remedy", titles, features.body_shown(view.query, experiment))
    stops = [*control.frames.stops, features.swap(view).as_frame("swap", "The swap")]
    return replace(control, frames=replace(control.frames, stops=stops))


def deployment(view: View) -> Control:
    """A page under each of the named deployment priors."""
    linked = last(view.query, "deployment", MIXES[0])
    mixes = {linked: "As linked"} | {name: f"{name.capitalize()} mix" for name in MIXES}
    return _choice(view, "deployment", "Deployment prior", mixes, linked)


def examples(view: View) -> Control:
    """Each worked example, with its numbers as a table, since an export cannot edit them."""
    titles = {name: example.title for name, example in EXAMPLES.items()}
    control = _choice(view, "example", "Example", titles, own.EXAMPLE.value(view.query))
    stops = []
    for frame, (name, example) in zip(control.frames.stops, EXAMPLES.items(), strict=True):
        values = own.CELLS[name].value(view.query)
        numbers = pd.DataFrame(values, example.rows_of(values), example.columns)
        table = Sheet(numbers.map("{:,.10g}".format)).cells
        stops.append(replace(frame, table=table, caption=example.story))
    return replace(control, frames=replace(control.frames, stops=stops))


def remedies_on_points(view: View) -> Control:
    """The switch among remedies on the two Gaussians."""
    stops = [Frame(name, label) for name, label in boundary.REMEDY_LABELS.items()]
    frames = Frames("remedy", "Remedy", stops, "choice")
    return Control(frames, frames.index(own.REMEDY.value(view.query)))


def stories_or_prevalence(view: View) -> Control | None:
    """What a step on the threshold is about, besides the line."""
    prevalence, goal = view.request.prevalence, last(view.query, "goal")
    if goal in own.STORIES:
        stops = [Frame(name, label) for name, label in own.STORIES.items()]
        frames = Frames("goal", "Goal", stops, "choice")
        return Control(frames, frames.index(goal))
    if prevalence is None:
        return None
    shares = sorted({*own.PREVALENCES[::2], 0.5, prevalence})
    stops = [Frame(share, share_text(share)) for share in shares]
    frames = Frames("prevalence", "How common are positives?", stops)
    return Control(frames, frames.index(prevalence))
