"""A lesson's step with its controls' every stop worked out, for a page with no server."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from longtail.analysis.decisions.address import last
from longtail.analysis.decisions.request import THRESHOLD_SETTINGS
from longtail.analysis.metrics.catalogue import METRICS
from longtail.experiments.learners import MLP
from longtail.experiments.source import TrainedSource
from longtail.experiments.spec import Experiment
from longtail.panels import accuracy, boundary, ranking, remedies
from longtail.panels.panel import Frame, Frames, Sheet
from longtail.panels.ratios import Ratios
from longtail.panels.views import View
from longtail.teaching import options
from longtail.teaching.steps import Step
from longtail.teaching.worked import EXAMPLES
from longtail.text import share_text
from longtail.wording.settings import setting_text

MIXES = ("training", "uniform", "reversed")


@dataclass(frozen=True, eq=False)
class Control:
    frames: Frames
    stop: int


@dataclass(frozen=True, eq=False)
class Standalone:
    """`switch` is a second control, whose each stop has one of `views`."""

    views: list[Control]
    switch: Control | None = None

    @property
    def parameters(self) -> set[str]:
        return {control.frames.parameter for control in (*self.views, self.switch) if control}


def standalone(step: Step, view: View, start: Experiment) -> Standalone:
    switch = _switch(view)
    if switch is None:
        return Standalone([_with_answer(step, view, start, _main_control(view))])
    frames = switch.frames
    views = [
        view if stop == switch.stop else view.setting(**{frames.parameter: str(frame.value)})
        for stop, frame in enumerate(frames.stops)
    ]
    return Standalone([_with_answer(step, v, start, _main_control(v)) for v in views], switch)


def fixed_settings(view: View, shown: Standalone) -> str:
    """What the dashboard shows in its sidebar and beside its title, less what a control moves."""
    moved, request, parts = shown.parameters, view.panel.request, []
    if view.source and (experiment := view.source.experiment):
        ratio = "" if "ratio" in moved else f" at ratio {experiment.ratio:.3g}"
        parts.append(experiment.dataset.label + ratio)
        parts += [experiment.learner.label] * (experiment.learner is not MLP)
        parts += ["borrowed features"] * bool(experiment.backbone)
        parts += ["shuffled tail"] * bool(experiment.shuffle)
        parts += ["fixed total"] * experiment.fixed_total
    if "threshold" in moved:  # the line takes the place of any goal
        moved |= {*THRESHOLD_SETTINGS, "confident"}
    parts += [setting_text(request, name) for name in request.given if name not in moved]
    return " · ".join(parts)


def _switch(view: View) -> Control | None:
    """What a step on these pages is about, besides the line or the slider that each has."""
    prevalence, goal = view.request.prevalence, last(view.query, "goal")
    if view.page == "boundary":
        stops = [Frame(name, label) for name, label in boundary.REMEDY_LABELS.items()]
        frames = Frames("remedy", "Remedy", stops, "choice")
        return Control(frames, frames.index(options.choice(view.query, "remedy")))
    if view.page == "threshold" and goal in options.STORIES:
        stops = [Frame(name, label) for name, label in options.STORIES.items()]
        frames = Frames("goal", "Goal", stops, "choice")
        return Control(frames, frames.index(goal))
    if view.page == "threshold" and prevalence is not None:
        shares = sorted({*options.PREVALENCES[::2], 0.5, prevalence})
        stops = [Frame(share, share_text(share)) for share in shares]
        frames = Frames("prevalence", "How common are positives?", stops)
        return Control(frames, frames.index(prevalence))
    return None


def _main_control(view: View) -> Control:
    panel, query = view.panel, view.query
    if panel.frames:  # its small print is about this one stop
        stops = list(panel.frames.stops)
        stops[panel.stop] = panel.with_small_print(stops[panel.stop])
        return Control(replace(panel.frames, stops=stops), panel.stop)
    if view.page in options.RATIO_PAGES and not _is_quick(view):
        return _without_a_ratio(view)
    if view.page in options.RATIO_PAGES:
        assert isinstance(view.source, TrainedSource)
        ratios = Ratios(view, view.source)
        return Control(ratios.frames(), ratios.stop)
    if view.page == "metrics":
        return _examples(view)
    if view.page == "tail":
        gains = {name: METRICS[name].label for name in options.CHOICES["gain"]}
        return _choice(view, "gain", "Change in", gains, options.choice(query, "gain"))
    if view.page == "ranking":
        assert panel.result
        metrics = ranking.metrics_on_offer(panel.result)
        frames = ranking.by_metric({m: view.setting(metric=m.id).panel for m in metrics})
        return Control(frames, frames.index(panel.result.metric.id))
    linked = last(query, "deployment", MIXES[0])
    mixes = {linked: "As linked"} | {name: f"{name.capitalize()} mix" for name in MIXES}
    return _choice(view, "deployment", "Deployment prior", mixes, linked)


def _without_a_ratio(view: View) -> Control:
    if view.page == "":
        return _choice(view, "measure", "Show", accuracy.measures(view.comparison), view.measure)
    result, shown = view.panel.result, view.remedies_view
    views = remedies.views(result) if result else {}
    return _choice(view, "show", "Show", views or {shown: "By class"}, shown)


def _is_quick(view: View) -> bool:
    """Only then has a lesson trained the other ratios."""
    return bool(view.source and view.source.experiment and view.source.experiment.quick)


def _choice(view: View, parameter: str, label: str, labels: Mapping[str, str], now: str) -> Control:
    stops = [
        view.setting(**{parameter: value}).panel.as_frame(value, text)
        for value, text in labels.items()
    ]
    frames = Frames(parameter, label, stops, "choice")
    return Control(frames, frames.index(now))


def _examples(view: View) -> Control:
    """Their numbers cannot be edited here, so each shows them as a table."""
    titles = {name: example.title for name, example in EXAMPLES.items()}
    control = _choice(view, "example", "Example", titles, options.choice(view.query, "example"))
    stops = []
    for frame, (name, example) in zip(control.frames.stops, EXAMPLES.items(), strict=True):
        numbers = pd.DataFrame(options.cells(view.query, name), example.rows, example.columns)
        table = Sheet(numbers.map("{:,.10g}".format)).cells
        stops.append(replace(frame, table=table, caption=example.story))
    return replace(control, frames=replace(control.frames, stops=stops))


def _with_answer(step: Step, view: View, start: Experiment, control: Control) -> Control:
    """The step's own answer stands at each stop where the dashboard would show it."""
    if not step.answer:
        return control
    stops = []
    for stop, frame in enumerate(control.frames.stops):
        moved = view.setting(**{control.frames.parameter: str(frame.value)})
        said = (view if stop == control.stop else moved).answer_of(step, start)
        stops.append(replace(frame, answer=said) if said else frame)
    return replace(control, frames=replace(control.frames, stops=stops))
