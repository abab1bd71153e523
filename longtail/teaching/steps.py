"""A lesson's step, and how it stands to the address on screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import parse_qs, urlsplit

from longtail.analysis.decisions.address import Query, last, read_address
from longtail.experiments import links
from longtail.experiments.spec import Experiment, RunSpec
from longtail.experiments.whatif import what_if_specs
from longtail.teaching.blanks import blanks_in
from longtail.teaching.options import RATIO_PAGES, TRAINED_PAGES

_PLACE = {"step", "reveal", "open", "paused", "dataset", "lesson"}


@dataclass(frozen=True)
class Step:
    """
    Attributes:
        answer: with blanks for live numbers. If it is empty, the page's own sentence is used.
        choices: for a student to pick from before the reveal.
        explanation: for someone studying alone.
        pictures: the question comes with a picture of each class.
    """

    question: str
    link: str
    answer: str = ""
    takeaway: str = ""
    choices: Sequence[str] = ()
    explanation: str = ""
    pictures: bool = False

    @property
    def page(self) -> str:
        return urlsplit(self.link).path.strip("/")

    @property
    def query(self) -> dict[str, list[str]]:
        query = parse_qs(urlsplit(self.link).query, keep_blank_values=True)
        return {
            name: values
            for name, values in query.items()
            if name not in ("step", "reveal", "lesson")
        }

    @property
    def trains(self) -> bool:
        return self.page in TRAINED_PAGES and last(self.query, "dataset") != "files"


def on_its_data(step: Step, page: str, query: Query, usual_dataset: str, start: Experiment) -> bool:
    """Whether an address shows the page, the dataset and the learner that the step asks about."""
    if step.page not in TRAINED_PAGES:
        return page == step.page and last(query, "example", "digits") == last(
            step.query, "example", "digits"
        )
    dataset = last(query, "dataset") or usual_dataset
    if page != step.page or dataset != (last(step.query, "dataset") or usual_dataset):
        return False
    return links.asked_learner(query, start) == links.asked_learner(step.query, start)


def as_written(step: Step, query: Query, start: Experiment) -> bool:
    """Whether an address shows the very numbers that the step's own answer was written for."""
    if not step.trains:
        names = (query.keys() | step.query.keys()) - _PLACE
        return all(last(query, name) == last(step.query, name) for name in names)

    # Blanks name their own metrics and models, so a choice among those changes nothing.
    named = {blank.metric_id for blank in blanks_in(step.answer)}

    def shown(link: Query) -> tuple[object, ...]:
        request = read_address(link).request
        if named:
            request = request.without("model", "seed")
        if request.metric in named:
            request = request.without("metric")
        return links.experiment_from(link, start).settings(), request

    return shown(query) == shown(step.query)


def lesson_specs(lesson: tuple[Step, ...], start: Experiment) -> list[RunSpec]:
    """Every run that the lesson's links need, and then those that its ratio sliders need."""
    specs: list[RunSpec] = []
    for_sliders: list[RunSpec] = []
    for step in lesson:
        if step.trains:
            experiment = links.experiment_from(step.query, start)
            specs += experiment.specs
            if step.page == "tail":
                specs += what_if_specs(experiment, links.listed(step.query, "also"))
            if step.page in RATIO_PAGES and experiment.quick:
                for_sliders += [spec for stop in experiment.at_every_stop() for spec in stop.specs]
    return specs + for_sliders
