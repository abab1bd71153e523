"""The experiment that a link's query stands for."""

import math
from dataclasses import replace

from longtail.analysis.decisions.address import Query, last
from longtail.experiments.backbones import backbone_for, inputs_of
from longtail.experiments.datasets import BUILT_IN, Dataset, load_dataset
from longtail.experiments.learners import LEARNERS, Learner, usual_learner
from longtail.experiments.remedies import REMEDIES
from longtail.experiments.spec import Experiment, shared

OWN = "own"
"""Stands for the dataset that the server was started with. A link never holds a path."""


def dataset_id(dataset: Dataset) -> str:
    return dataset.name if dataset.name in BUILT_IN else OWN


def listed(query: Query, parameter: str) -> frozenset[str]:
    """The ids in a parameter that has several, with commas."""
    return frozenset(
        name for value in query.get(parameter, ()) for name in value.split(",") if name
    )


def chosen_remedies(query: Query, experiment: Experiment) -> tuple[str, ...]:
    """In the usual order. An empty value chooses none, and a value with no known id the default."""
    named = listed(query, "remedies")
    if "remedies" not in query or (named and named.isdisjoint(REMEDIES)):
        return experiment.learner.usual_remedies(experiment.dataset)
    return tuple(name for name in REMEDIES if name in named and not experiment.refusal(name))


def asked_learner(query: Query, start: Experiment) -> tuple[Learner, bool]:
    """And whether it borrows its features.

    A link that names a built-in dataset means the same on every server. Any other starts from
    what this server was started with.
    """
    follows_the_server = last(query, "dataset") not in BUILT_IN
    usually_borrows = follows_the_server and start.backbone is not None
    borrows = {"1": True, "0": False}.get(last(query, "borrowed"), usually_borrows)
    as_started = follows_the_server and borrows == usually_borrows
    usual = start.learner if as_started else usual_learner(borrows)
    return LEARNERS.get(last(query, "learner"), usual), borrows


def suited_learner(query: Query, dataset: Dataset, start: Experiment) -> tuple[Learner, bool]:
    """The same, where what does not suit the data gives way to the default."""
    learner, borrows = asked_learner(query, start)
    borrows = borrows and inputs_of(dataset) is not None
    unnamed, _ = asked_learner({**query, "learner": []}, start)
    candidates = (learner, unnamed, usual_learner(borrows))
    return next(each for each in candidates if not each.unsuitable(dataset, borrows)), borrows


def nearest_stop(text: str, dataset: Dataset) -> float:
    """Links are held to the slider's stops, so that visitors cannot fill the disk with ratios."""
    try:
        ratio = float(text)
    except ValueError:
        ratio = math.nan
    if not 1 <= ratio < math.inf:
        ratio = dataset.default_ratio
    return min(dataset.stops, key=lambda stop: abs(math.log(stop / ratio)))


def experiment_from(query: Query, start: Experiment) -> Experiment:
    """`start` gives the seeds and steps. `plain` is always there, as the baseline."""
    name = last(query, "dataset")
    dataset = load_dataset(name) if name in BUILT_IN else start.dataset
    learner, borrows = suited_learner(query, dataset, start)
    experiment = replace(
        start,
        dataset=dataset,
        ratio=nearest_stop(last(query, "ratio"), dataset),
        remedies=("plain",),
        learner=learner,
        backbone=backbone_for(dataset, start.offered) if borrows else None,
        shuffle=int(last(query, "shuffle") == "1" and dataset.min_ratio == 1),
        fixed_total=last(query, "fixed_total") == "1",
    )
    remedies = tuple(dict.fromkeys(("plain", *chosen_remedies(query, experiment))))
    return shared(replace(experiment, remedies=remedies))
