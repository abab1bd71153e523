"""A lesson's step, and how it stands to the URL on screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

from longtail.analysis.decisions.request import Request
from longtail.experiments import links
from longtail.experiments.source import NotTrainedError, TrainedSource
from longtail.experiments.spec import Experiment, RunSpec
from longtail.panels.question import result_for
from longtail.parameters import Query, last, number
from longtail.teaching.blanks import blanks_in, fill
from longtail.views.catalogue import PAGES
from longtail.views.page import Page, View
from longtail.wording.verdict import still_to_come

PLACE = ("step", "reveal", "lesson")
"""The parameters that say where in a lesson a URL is."""


@dataclass(frozen=True)
class Step:
    """One question of a lesson, and the link to the view that answers it.

    Attributes:
        answer: with blanks for live numbers. If it is empty, the page's own sentence is used.
        choices: for a student to pick from before the reveal.
        correct: the one of those that is right, if one is.
        id: what links call it, wherever it stands in the lesson.
        explanation: for someone studying alone.
        part: the name of the lesson's part that starts with this step, if one does.
        pictures: the question comes with a picture of each class.
    """

    question: str
    link: str
    answer: str = ""
    takeaway: str = ""
    choices: Sequence[str] = ()
    explanation: str = ""
    pictures: bool = False
    correct: str = ""
    id: str = ""
    part: str = ""

    @property
    def path(self) -> str:
        return urlsplit(self.link).path.strip("/")

    @property
    def page(self) -> Page:
        return PAGES[self.path]

    @property
    def query(self) -> dict[str, list[str]]:
        query = parse_qs(urlsplit(self.link).query, keep_blank_values=True)
        return {name: values for name, values in query.items() if name not in PLACE}

    @property
    def trains(self) -> bool:
        return bool(self.page.question) and last(self.query, "dataset") != links.SERVED


@dataclass(frozen=True)
class Lesson:
    """A lesson's steps in order. `lang` is the language of its texts, as a tag such as `ko`."""

    steps: tuple[Step, ...]
    title: str = ""
    lang: str = "en"

    @property
    def names(self) -> list[str]:
        """What a link calls each step: its id, or else its number."""
        return [step.id or str(place) for place, step in enumerate(self.steps, 1)]

    def part_of(self, number: int) -> str:
        """The name of the part that a step is in, if it is in one."""
        return next((step.part for step in reversed(self.steps[:number]) if step.part), "")

    def number_at(self, query: Query) -> int | None:
        """The number of the step that a URL names, by its id or its number, if it names one."""
        if last(query, "step") in self.names:
            return self.names.index(last(query, "step")) + 1
        place = number("step", None, 1, len(self.steps)).value(query)
        return None if place is None else int(place)


def on_its_data(step: Step, view: View, usual_dataset: str, start: Experiment) -> bool:
    """Whether a view has the page, the dataset and the learner that the step asks about."""

    def data(query: Query) -> object:
        if step.page.question:
            return last(query, "dataset") or usual_dataset, links.asked_learner(query, start)
        return step.page.data_parameter and step.page.data_parameter.value(query)

    return view.page is step.page and data(view.query) == data(step.query)


def as_written(step: Step, query: Query, start: Experiment) -> bool:
    """Whether a URL shows the very numbers that the step's own answer was written for."""
    if not step.trains:
        names = (query.keys() | step.query.keys()) - {*PLACE, "open", "paused", "dataset"}
        return all(last(query, name) == last(step.query, name) for name in names)

    # Blanks name their own metrics and models, so a choice among those changes nothing.
    named = {blank.metric_id for blank in blanks_in(step.answer)}

    def shown(link: Query) -> tuple[object, ...]:
        request = step.page.request(link)
        if named:
            request = request.without("model", "seed")
        if request.metric in named:
            request = request.without("metric")
        return links.experiment_from(link, start).settings(), request

    return shown(query) == shown(step.query)


def own_answer(step: Step, view: View, start: Experiment) -> str | None:
    """A step's own answer, if it has one and this is the view that it was written for."""
    if not step.answer or not as_written(step, view.query, start):
        return None
    if not blanks_in(step.answer):
        return step.answer
    if not isinstance(view.source, TrainedSource):
        return None
    assert view.page.question
    try:
        every = view.source.with_baseline()
        # A winner is one of the models on show, unless the page shows only one.
        contest = every if view.page.question.scope.one_model else view.comparison
    except NotTrainedError:
        return None
    result = result_for(every, Request())
    filled = fill(step.answer, result, result_for(contest, Request()))
    return filled and filled + still_to_come(result)


def lesson_specs(lesson: Lesson, start: Experiment, exported: bool = False) -> list[RunSpec]:
    """Every run that the lesson's links need, and then those that its live ratio sliders need."""
    specs: list[RunSpec] = []
    for_sliders: list[RunSpec] = []
    for step in lesson.steps:
        if step.trains:
            experiment = links.experiment_from(step.query, start)
            specs += step.page.specs(step.query, experiment)
            is_live = step.page.exports_ratio if exported else step.page.follows_ratio
            if is_live and experiment.quick:
                for stop in experiment.at_every_stop():
                    for_sliders += step.page.specs(step.query, stop)
    return specs + for_sliders
