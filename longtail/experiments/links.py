"""The experiment that a link's query stands for."""

import math
from dataclasses import replace

from longtail.datasets import BUILT_IN, Dataset, load_dataset
from longtail.experiments.backbones import backbone_for, inputs_of, nothing_to_embed
from longtail.experiments.learners import LEARNERS, Learner, usual_learner
from longtail.experiments.remedies import REMEDIES
from longtail.experiments.spec import Experiment, shared
from longtail.parameters import Query, choice, faults_in, last, number, several, switch

OWN = "own"
"""Stands for the dataset that the server was started with. A link never holds a path."""
SERVED, UPLOADS = "files", "uploads"
"""These stand for prediction files: the server's, and the visitor's."""
TABLE = "table"
"""Stands for a table that the visitor has uploaded to train on."""

DATASET = choice("dataset", (*BUILT_IN, OWN, SERVED, UPLOADS, TABLE))
RATIO = number("ratio", None, 1)
LEARNER = choice("learner", LEARNERS)
BORROWED = switch("borrowed", None)
CHOSEN = several("remedies", "remedy", REMEDIES)
SHUFFLE, FIXED_TOTAL = switch("shuffle", False), switch("fixed_total", False)
PARAMETERS = (DATASET, RATIO, LEARNER, BORROWED, CHOSEN, SHUFFLE, FIXED_TOTAL)


def dataset_id(dataset: Dataset) -> str:
    """What a link calls a dataset."""
    return TABLE if dataset.is_upload else dataset.name if dataset.name in BUILT_IN else OWN


def named_remedies(query: Query) -> frozenset[str] | None:
    """The remedies that a link names, or None if it leaves the choice to the learner."""
    return frozenset() if query.get("remedies") == [""] else CHOSEN.value(query)


def chosen_remedies(query: Query, experiment: Experiment) -> tuple[str, ...]:
    """The remedies that a link asks for and the learner takes, in the usual order."""
    named = named_remedies(query)
    if named is None:
        return experiment.learner.usual_remedies(experiment.dataset)
    return tuple(name for name in REMEDIES if name in named and not experiment.refusal(name))


def lacking_remedies(query: Query, experiment: Experiment) -> dict[str, str]:
    """The remedies that a link names and this learner or data cannot take, and why."""
    named = named_remedies(query) or ()
    return {name: why for name in REMEDIES if name in named and (why := experiment.refusal(name))}


def asked_learner(query: Query, start: Experiment) -> tuple[Learner, bool]:
    """The link's learner, and whether it borrows its features.

    A link that names a built-in dataset means the same on every server. Any other starts from
    what this server was started with.
    """
    follows_the_server = last(query, "dataset") not in BUILT_IN
    usually_borrows = follows_the_server and start.backbone is not None
    linked = BORROWED.value(query)
    borrows = usually_borrows if linked is None else linked
    as_started = follows_the_server and borrows == usually_borrows
    usual = start.learner if as_started else usual_learner(borrows)
    return LEARNERS.get(LEARNER.value(query), usual), borrows


def suited_learner(query: Query, dataset: Dataset, start: Experiment) -> tuple[Learner, bool]:
    """A link's learner and whether it borrows, or the default where the data rules that out."""
    learner, borrows = asked_learner(query, start)
    borrows = borrows and inputs_of(dataset) is not None
    unnamed, _ = asked_learner({**query, "learner": []}, start)
    candidates = (learner, unnamed, usual_learner(borrows))
    return next(each for each in candidates if not each.unsuitable(dataset, borrows)), borrows


def nearest_stop(ratio: float, dataset: Dataset) -> float:
    """The slider's stop nearest to a ratio. Links are held to those, so none can fill the disk."""
    return min(dataset.stops, key=lambda stop: abs(math.log(stop / ratio)))


def dataset_from(query: Query, start: Experiment) -> Dataset:
    """The built-in dataset that a link names, or else the server's own."""
    name = DATASET.value(query)
    return load_dataset(name) if name in BUILT_IN else start.dataset


def experiment_from(query: Query, start: Experiment) -> Experiment:
    """A link's experiment, with `start`'s seeds and steps, and `plain` as its baseline."""
    dataset = dataset_from(query, start)
    learner, borrows = suited_learner(query, dataset, start)
    experiment = replace(
        start,
        dataset=dataset,
        ratio=nearest_stop(RATIO.value(query) or dataset.default_ratio, dataset),
        remedies=("plain",),
        learner=learner,
        backbone=backbone_for(dataset, start.offered) if borrows else None,
        shuffle=int(SHUFFLE.value(query) and dataset.min_ratio == 1),
        fixed_total=FIXED_TOTAL.value(query),
    )
    remedies = tuple(dict.fromkeys(("plain", *chosen_remedies(query, experiment))))
    return shared(replace(experiment, remedies=remedies))


def faults(query: Query, dataset: Dataset | None, start: Experiment) -> dict[str, str]:
    """Each parameter that gives way to its default, and why. `dataset` is None if not to hand."""
    found = faults_in(query, PARAMETERS)
    if last(query, "backbone"):
        found["backbone"] = "A link cannot name a model."
    if dataset is None:
        return found
    learner, borrows = asked_learner(query, start)
    can_borrow = inputs_of(dataset) is not None
    if borrows and not can_borrow:
        found["borrowed"] = nothing_to_embed(dataset)
    if reason := learner.unsuitable(dataset, borrows and can_borrow):
        found["learner"] = reason
    return found
