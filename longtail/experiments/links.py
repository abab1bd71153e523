"""The experiment that a link's query stands for."""

import math
from dataclasses import replace

from longtail.analysis.decisions.address import Query, last
from longtail.experiments.datasets import BUILT_IN, Dataset, load_dataset
from longtail.experiments.remedies import CORE, REMEDIES
from longtail.experiments.spec import Experiment, shared

OWN = "own"
"""Stands for the dataset that the server was started with. A link never holds a path."""


def dataset_id(dataset: Dataset) -> str:
    return dataset.name if dataset.name in BUILT_IN else OWN


def chosen_remedies(query: Query, dataset: Dataset) -> tuple[str, ...]:
    """In the usual order. An empty value chooses none, and a value with no known id the default."""
    named = {name for value in query.get("remedies", ()) for name in value.split(",") if name}
    if "remedies" not in query or (named and named.isdisjoint(REMEDIES)):
        return CORE
    return tuple(
        name for name in REMEDIES if name in named and not REMEDIES[name].unsuitable(dataset)
    )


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
    experiment = replace(
        start,
        dataset=dataset,
        ratio=nearest_stop(last(query, "ratio"), dataset),
        remedies=tuple(dict.fromkeys(("plain", *chosen_remedies(query, dataset)))),
        shuffle=int(last(query, "shuffle") == "1" and dataset.min_ratio == 1),
        fixed_total=last(query, "fixed_total") == "1",
    )
    return shared(experiment)
