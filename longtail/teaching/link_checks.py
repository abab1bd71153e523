"""Mistakes in a step's link. A page would pass over them, in front of the class.

The rules are the page's own: its record says what it reads, and its question is tried on
stand-in models.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from urllib.parse import urlsplit

import numpy as np

from longtail.analysis.decisions.query import GOAL_PARAMETERS, idle_goal_parameters, read_query
from longtail.analysis.decisions.request import SETTINGS
from longtail.datasets import Dataset, idx
from longtail.errors import InputError
from longtail.experiments import links
from longtail.experiments.backbones import BackboneNotHereError, NoExtraError
from longtail.experiments.loading import assemble
from longtail.experiments.spec import Experiment
from longtail.panels.question import UnanswerableError
from longtail.parameters import Query, did_you_mean, last
from longtail.predictions import Cases, Predictions, Run
from longtail.teaching.steps import Step
from longtail.text import listing, quoted
from longtail.views.catalogue import PAGES
from longtail.views.page import Page
from longtail.wording.settings import READING_LABELS, for_page

ABOUT_MODELS = {
    *(setting.parameter for setting in SETTINGS.values()),
    *GOAL_PARAMETERS,
    *(parameter.name for parameter in links.PARAMETERS),
    *("files", "counts", "rebalanced", "read_positive"),
}
"""Every page that shows models reads these."""
ON_ANY_PAGE = {"dataset", "open", "paused", "embed", "embed_options"}
KNOWN = ABOUT_MODELS.union(ON_ANY_PAGE, *(page.own for page in PAGES.values()))
STAND_IN_ROWS = 10
"""Of each class."""


def check_link(step: Step, start: Experiment, usual_dataset: str) -> list[str]:
    """Refuse a link that its page cannot follow, and return what the page will leave out of it."""
    page, query = _page_of(step), step.query
    for name in query:
        if name not in KNOWN and not _is_correction(name):
            hint = did_you_mean(name, KNOWN)
            raise InputError(f"no page has the link's parameter {quoted([name])}. {hint}".strip())
    dataset = dataset_of(step, start, usual_dataset)
    nonsense = {**links.faults(query, dataset, start), **read_query(query).faults}
    if last(query, "dataset") in (links.UPLOADS, links.TABLE):
        nonsense["dataset"] = "Uploads are one visitor's. Serve the files, and write dataset=files."
    if nonsense:
        raise InputError(_sentences(nonsense)[0])
    if step.pictures and (not step.trains or (dataset and not dataset.image_shape)):
        raise InputError("it asks for pictures, but its link's data has no images.")

    unfit = page.faults(query) | _near_misses(page, query)
    if dataset:
        with suppress(BackboneNotHereError, NoExtraError):  # its page will say how to get those
            unfit |= _unfit_for_the_data(page, query, links.experiment_from(query, start))
    # A whole URL was pasted from the browser, so the class will see what its author saw.
    if unfit and not urlsplit(step.link).netloc:
        raise InputError(_sentences(unfit)[0])
    notes = _sentences(unfit)
    if unused := [name for name in _left_over(page, query) if name not in unfit]:
        notes.append(f"/{page.path} has no use for the link's {listing(unused, len(unused))}.")
    return notes


def dataset_of(step: Step, start: Experiment, usual_dataset: str) -> Dataset | None:
    """The data that a step trains on, if that is to hand. If not, its page says how to get it."""
    name = last(step.query, "dataset") or usual_dataset
    is_missing = name == links.OWN != links.dataset_id(start.dataset)
    if not step.trains or name == links.SERVED or is_missing:
        return None
    try:
        return links.dataset_from(step.query, start)
    except idx.NotDownloadedError:
        return None


def _sentences(faults: Mapping[str, str]) -> list[str]:
    return [f"the link's {name} cannot be used. {for_page(why)}" for name, why in faults.items()]


def _left_over(page: Page, query: Query) -> list[str]:
    """The parameters that a page has no use for. A pasted URL brings them from other pages."""
    read = page.own | ON_ANY_PAGE
    if page.question:
        unused = {SETTINGS[name].parameter for name in page.question.scope.unused}
        if last(query, "shift") == "1" and "shift" not in unused:
            unused.discard("metric")  # the shift is chosen for it
        read |= ABOUT_MODELS - unused - idle_goal_parameters(query)
        read |= set(filter(_is_correction, query))
    return [name for name in query if name not in read and last(query, name)]


def _is_correction(name: str) -> bool:
    return "." in name and name.partition(".")[0] in READING_LABELS


def _page_of(step: Step) -> Page:
    try:
        page = PAGES.get(step.path)
    except ValueError:
        raise InputError(f"its link {quoted([step.link])} is no address.") from None
    if page is None or page.panel is None:
        paths = [f"/{path}" for path, each in PAGES.items() if each.panel]
        raise InputError(
            f"there is no page {quoted([step.path])}. Use {listing(paths, len(paths), 'or')}, or "
            "a whole address from http://."
        )
    return page


def _near_misses(page: Page, query: Query) -> dict[str, str]:
    """A parameter that is left over may be a slip for one that the page reads, and lacks."""
    read = [*page.parameters, *([links.CHOSEN] if page.question else [])]
    lacked = {each.name: each for each in read if each.name not in query}
    found = {}
    for name in _left_over(page, query):
        value = last(query, name)
        for meant in get_close_matches(name, lacked, n=1):
            if not lacked[meant].fault({meant: [value]}) and value != str(lacked[meant].default):
                found[name] = f"/{page.path} has no use for it. Did you mean {meant}={value}?"
    return found


def _unfit_for_the_data(page: Page, query: Query, experiment: Experiment) -> dict[str, str]:
    """What the page would set aside with these models, such as a metric for two classes."""
    assert page.question
    if page.chooses_remedies and (lacking := links.lacking_remedies(query, experiment)):
        return {"remedies": next(iter(lacking.values()))}
    runs, scope = page.runs(query, experiment), page.question.scope
    request, unused = page.request(query).without(*scope.unused), dict[str, str]()
    if runs and request.given:
        run = stand_in(experiment)
        models = {
            name: tuple(replace(run, seed=spec.seed) for spec in specs)
            for name, specs in runs.items()
        }
        with suppress(UnanswerableError):
            scope.result(assemble(experiment, models), request, unused)
    set_aside = {SETTINGS[name].parameter: reason for name, reason in unused.items()}
    return set_aside | page.unknown_classes(query, experiment.dataset.classes)


def stand_in(experiment: Experiment) -> Run:
    """A run with the experiment's classes and made-up scores, so that nothing needs training."""
    classes, counts = experiment.dataset.classes, np.array(experiment.counts)
    truth = np.repeat(np.arange(len(classes)), STAND_IN_ROWS)
    noise = np.random.default_rng(0).normal(size=(len(truth), len(classes)))
    logits = noise + 2 * np.eye(len(classes))[truth]
    rows = Predictions(Cases(classes, truth), "logit", logits, prior=counts / counts.sum())
    return Run(rows, validation=None if experiment.dataset.folds else rows, train=rows)
