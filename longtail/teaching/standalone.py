"""A lesson's step with its controls' every stop worked out, for a page with no server."""

from dataclasses import dataclass, replace

from longtail.analysis.decisions.request import THRESHOLD_SETTINGS
from longtail.experiments.learners import MLP
from longtail.experiments.spec import Experiment
from longtail.panels.panel import Control
from longtail.teaching.steps import Step, own_answer
from longtail.views.controls import live_control
from longtail.views.page import View
from longtail.wording.settings import setting_text


@dataclass(frozen=True, eq=False)
class Standalone:
    """A step's page, with a frame for everything that its controls can do.

    `switch` is a second control, each of whose stops has one of `views`.
    """

    views: list[Control]
    switch: Control | None = None

    @property
    def parameters(self) -> set[str]:
        every = [control.frames for control in (*self.views, self.switch) if control]
        return {each.parameter for frames in every for each in (frames, frames.picker) if each}


def standalone(step: Step, view: View, start: Experiment) -> Standalone:
    """Work out a step's page at every stop of its controls."""
    switch = view.page.switch(view)
    views = view.at_every_stop(switch) if switch else [view]
    return Standalone([_with_answer(step, each, start) for each in views], switch)


def fixed_settings(view: View, shown: Standalone) -> str:
    """What the dashboard shows in its sidebar and beside its title, less what a control moves."""
    moved, request, parts = shown.parameters, view.panel.request, []
    if experiment := view.experiment:
        ratio = "" if "ratio" in moved else f" at ratio {experiment.ratio:.3g}"
        parts.append(experiment.dataset.label + ratio)
        parts += [experiment.learner.label] * (experiment.learner is not MLP)
        parts += ["borrowed features"] * bool(experiment.backbone)
        parts += ["shuffled tail"] * bool(experiment.shuffle)
        parts += ["fixed total"] * experiment.fixed_total
    if "threshold" in moved:  # the line takes the place of any goal
        moved |= set(THRESHOLD_SETTINGS)
    parts += [setting_text(request, name) for name in request.given if name not in moved]
    return " · ".join(parts)


def _with_answer(step: Step, view: View, start: Experiment) -> Control:
    """The live control, with the step's own answer at each stop where the dashboard has it."""
    control = live_control(view)
    answers = [own_answer(step, each, start) for each in view.at_every_stop(control)]
    stops = [
        replace(frame, answer=answer, then="") if answer else frame
        for frame, answer in zip(control.frames.stops, answers, strict=True)
    ]
    return replace(control, frames=replace(control.frames, stops=stops))
