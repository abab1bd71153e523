"""Guided lessons. A lesson is one TOML file; `lesson.toml` beside this is the built-in one."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from longtail.analysis.decisions.address import Query, last, read_address
from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import METRICS
from longtail.errors import InputError
from longtail.experiments import links
from longtail.experiments.datasets import BUILT_IN
from longtail.experiments.remedies import CORE, REMEDIES
from longtail.experiments.spec import Experiment, RunSpec
from longtail.experiments.whatif import what_if_specs
from longtail.text import listing
from longtail.wording.changes import comparison_phrase
from longtail.wording.verdict import winners

TRAINED_PAGES = ("", "remedies", "ranking", "prior", "threshold", "calibration", "tail")
PAGES = (*TRAINED_PAGES, "boundary", "metrics")
ADJUSTMENTS = frozenset(
    {"assume", "tau", "deployment", "shift", "goal", "threshold", "prevalence", "positive"}
)
"""Blanks hold the models' unadjusted numbers, which a link with these would contradict."""
_PLACE = {"step", "reveal", "open", "paused", "dataset"}
_BLANK = re.compile(r"\{([^{}]*)\}")
_PARTS = re.compile(r"([a-z-]+)\.([a-z_0-9]+)(?: vs ([a-z-]+))?")


@dataclass(frozen=True)
class Step:
    question: str
    link: str
    answer: str = ""
    """With blanks for live numbers. If it is empty, the page's own sentence is the answer."""
    takeaway: str = ""

    @property
    def blanks(self) -> list[tuple[str, str, str]]:
        """Each one's model, its metric, and the model that it is set against, if any."""
        return _PARTS.findall(" ".join(_BLANK.findall(self.answer)))

    @property
    def page(self) -> str:
        return urlsplit(self.link).path.strip("/")

    @property
    def query(self) -> dict[str, list[str]]:
        query = parse_qs(urlsplit(self.link).query, keep_blank_values=True)
        return {name: values for name, values in query.items() if name not in ("step", "reveal")}


def load_lesson(path: str | None = None) -> tuple[Step, ...]:
    name = path or "The built-in lesson"
    try:
        source = Path(path) if path else files(__package__).joinpath("lesson.toml")
        entries = tomllib.loads(source.read_text(encoding="utf-8-sig")).get("step")
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise InputError(f"{name} is not valid TOML in UTF-8: {error}.") from error
    if not isinstance(entries, list) or not entries:
        raise InputError(f"{name} has no steps. Start each one with [[step]].")
    return tuple(
        _checked(entry, f"{name}, step {number}") for number, entry in enumerate(entries, 1)
    )


def _checked(entry: dict[str, str], place: str) -> Step:
    try:
        step = Step(**entry)
        if not all(isinstance(value, str) for value in entry.values()) or not step.question:
            raise TypeError
        page, query = step.page, step.query
    except (TypeError, ValueError):
        raise InputError(
            f"{place}: give a question and a link, and maybe an answer and a takeaway, all as text."
        ) from None
    if page not in PAGES:
        raise InputError(
            f"{place}: there is no page '{page}'. Use "
            f"{listing((f'/{p}' for p in PAGES), 12, 'or')}."
        )
    if (dataset := last(query, "dataset", "shapes")) not in (*BUILT_IN, links.OWN, "files"):
        raise InputError(
            f"{place}: there is no dataset '{dataset}'. Use "
            f"{listing((*BUILT_IN, links.OWN), 9, 'or')}."
        )
    named = [name for value in query.get("remedies", ()) for name in value.split(",") if name]
    if unknown := [name for name in named if name not in REMEDIES]:
        raise InputError(f"{place}: there is no remedy '{unknown[0]}'.")
    if _BLANK.search(step.answer) and (adjusted := ADJUSTMENTS.intersection(query)):
        raise InputError(
            f"{place}: blanks hold unadjusted numbers, but the link sets "
            f"{listing(sorted(adjusted))}. Remove the answer, and the page will give its own."
        )
    shown = {"plain", "winner", *(named if "remedies" in query else CORE)}
    for blank in _BLANK.findall(step.answer):
        parts = _PARTS.fullmatch(blank)
        metric = METRICS.get(parts[2]) if parts else None
        usable = (
            parts and metric and {parts[1], parts[3] or "plain"} <= shown and parts[3] != "winner"
        )
        if (
            not usable
            or page not in TRAINED_PAGES
            or (parts and metric and not metric.direction and (parts[3] or parts[1] == "winner"))
        ):
            raise InputError(
                f"{place}: cannot fill {{{blank}}}. Write {{plain.accuracy}}, "
                f"{{reweight.accuracy vs plain}} "
                f"or {{winner.accuracy}}, with remedies that the link shows."
            )
    return step


def fill_answer(step: Step, result: Result) -> str | None:
    """None while a model that the answer needs is not there."""

    def fill(blank: re.Match[str]) -> str:
        parts = _PARTS.fullmatch(blank[1])
        assert parts
        name, metric, other = parts[1], METRICS[parts[2]], parts[3]
        if name == "winner":
            return winners(result.ranking(metric))
        if not other:
            return metric.show(result.value(name, metric))
        return comparison_phrase(result.ranking(metric).lead_of(name, other), metric, other)

    needed = {name for model, _, other in step.blanks for name in (model, other)}
    if not needed <= {"", "winner", *result.names} or (
        "winner" in needed and result.comparison.untrained
    ):
        return None
    return _BLANK.sub(fill, step.answer)


def on_its_data(step: Step, page: str, query: Query, usual_dataset: str) -> bool:
    """Whether an address shows the page and the dataset that the step asks about."""
    if step.page not in TRAINED_PAGES:
        return page == step.page and last(query, "example", "digits") == last(
            step.query, "example", "digits"
        )
    dataset = last(query, "dataset") or usual_dataset
    return page == step.page and dataset == (last(step.query, "dataset") or usual_dataset)


def as_written(step: Step, query: Query, start: Experiment) -> bool:
    """Whether an address shows the very numbers that the step's own answer was written for."""
    if step.page not in TRAINED_PAGES or last(step.query, "dataset") == "files":
        return all(last(query, name) == last(step.query, name) for name in query.keys() - _PLACE)

    # Blanks name their own metrics and models, so a choice among those changes nothing.
    named = {metric for _, metric, _ in step.blanks}

    def shown(link: Query) -> tuple[object, ...]:
        request = read_address(link).request
        if named:
            request = request.without("model", "seed")
        if request.metric in named:
            request = request.without("metric")
        return links.experiment_from(link, start).settings(), request

    return shown(query) == shown(step.query)


def lesson_specs(lesson: tuple[Step, ...], start: Experiment) -> list[RunSpec]:
    """Every run that the lesson's links need."""
    specs: list[RunSpec] = []
    for step in lesson:
        if step.page in TRAINED_PAGES and last(step.query, "dataset") != "files":
            experiment = links.experiment_from(step.query, start)
            specs += experiment.specs
            if step.page == "tail":
                specs += what_if_specs(experiment)
    return specs
