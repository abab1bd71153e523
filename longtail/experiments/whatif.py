"""The runs behind 'What would actually help the tail?'."""

from dataclasses import replace

import numpy as np

from longtail.datasets import BUILT_IN
from longtail.experiments.backbones import backbone_for, inputs_of
from longtail.experiments.learners import CNN, usual_learner
from longtail.experiments.spec import Experiment, RunSpec
from longtail.predictions import Array, frequency_order, head_and_tail
from longtail.text import count

BASELINE, LONGER, AUGMENTED = "plain", "train 3× longer", "augmentation"
EXTRA_EXAMPLES = (20, 100)
WITH_CNN, WITH_BACKBONE = "cnn", "borrowed"
ON_REQUEST = {WITH_CNN: "a CNN", WITH_BACKBONE: "borrowed features"}
"""These take minutes, and so are trained only if asked for. Each has an id and a label."""
QUARTERS = 4
"""A learning curve trains on one, two, three and all four quarters of the rare rows."""


def on_request(experiment: Experiment) -> dict[str, str]:
    """Those of `ON_REQUEST` that suit the data, and are not what it has already."""
    dataset, options = experiment.dataset, {}
    if experiment.learner is not CNN and not CNN.unsuitable(dataset):
        options[WITH_CNN] = ON_REQUEST[WITH_CNN]
    if not experiment.backbone and inputs_of(dataset):
        options[WITH_BACKBONE] = ON_REQUEST[WITH_BACKBONE]
    return options


def what_if_runs(
    experiment: Experiment, also: frozenset[str] = frozenset()
) -> tuple[dict[str, tuple[RunSpec, ...]], list[str]]:
    """Each option's runs, and the reasons why any other is impossible on this dataset.

    `also` has the ids of those that are wanted from `on_request`.
    """
    # Remembered, so that each run's key is hashed once.
    return experiment.dataset.memo((experiment, also), lambda: _what_if_runs(experiment, also))


def _what_if_runs(
    experiment: Experiment, also: frozenset[str]
) -> tuple[dict[str, tuple[RunSpec, ...]], list[str]]:
    dataset = experiment.dataset
    plain = experiment.runs_of("plain")
    runs, reasons = {BASELINE: plain}, []
    if experiment.learner.is_network:
        runs[LONGER] = tuple(replace(spec, steps=3 * spec.steps) for spec in plain)
    else:
        reasons.append(f"{experiment.learner.id} is no network, so it has no steps to add.")
    if reason := experiment.refusal("augment"):
        reasons.append(reason)
    else:
        runs[AUGMENTED] = tuple(replace(spec, remedy="augment") for spec in plain)
    for extra in EXTRA_EXAMPLES:
        counts = np.array(experiment.counts)
        counts[head_and_tail(counts)[1]] += extra
        if (counts > dataset.supply).any():
            reasons.append(f"{dataset.label} does not have {extra} more rows of each tail class.")
        else:
            grown = tuple(counts.tolist())
            runs[f"{extra} more examples"] = tuple(replace(spec, counts=grown) for spec in plain)
    labels = on_request(experiment)
    if WITH_CNN in also & labels.keys():
        runs[labels[WITH_CNN]] = tuple(replace(s, learner=CNN, backbone=None) for s in plain)
    if WITH_BACKBONE in also & labels.keys():
        backbone = backbone_for(dataset, experiment.offered)
        head = usual_learner(borrowed=True)
        runs[labels[WITH_BACKBONE]] = tuple(
            replace(s, learner=head, backbone=backbone) for s in plain
        )
    return runs, reasons


def classes_to_thin(counts: Array) -> list[int]:
    """The tail's classes that have a row for each quarter, or else the rarest class that has.

    >>> classes_to_thin(np.array([90, 50, 30, 20, 8, 2])), classes_to_thin(np.array([90, 50, 2]))
    ([4], [1])
    """
    _, *below_the_commonest = frequency_order(counts).tolist()
    large_enough = [index for index in below_the_commonest if counts[index] >= QUARTERS]
    tail = head_and_tail(counts)[1]
    return [index for index in large_enough if index in tail] or large_enough[-1:]


def curve_counts(counts: Array) -> dict[str, Array]:
    """Each point of the learning curve, from the fewest rows: its name and its class counts.

    >>> {name: each.tolist() for name, each in curve_counts(np.array([90, 8])).items()}
    {'2 rare rows': [90, 2], '4 rare rows': [90, 4], '6 rare rows': [90, 6], 'plain': [90, 8]}
    """
    rare, points = classes_to_thin(counts), {}
    for quarters in range(1, QUARTERS):
        thinned = counts.copy()
        thinned[rare] = np.rint(counts[rare] * quarters / QUARTERS)
        points[count(int(thinned[rare].sum()), "rare row")] = thinned
    return points | {BASELINE: counts}


def curve_runs(experiment: Experiment) -> dict[str, tuple[RunSpec, ...]]:
    """A user's data has no rare rows to add, so its learning curve takes some away.

    There is none for built-in data, nor if only the commonest class has rows to spare.
    """

    def make() -> dict[str, tuple[RunSpec, ...]]:
        counts, plain = np.array(experiment.counts), experiment.runs_of("plain")
        if experiment.dataset.name in BUILT_IN or not classes_to_thin(counts):
            return {}
        # The most rows first, since the page can show nothing without `plain`.
        return {
            name: tuple(replace(spec, counts=tuple(thinned.tolist())) for spec in plain)
            for name, thinned in reversed(curve_counts(counts).items())
        }

    return experiment.dataset.memo((experiment, "curve"), make)


def what_if_specs(experiment: Experiment) -> list[RunSpec]:
    """The options' runs and the learning curve's, seed by seed."""
    runs = what_if_runs(experiment)[0] | curve_runs(experiment)
    return [spec for specs in zip(*runs.values(), strict=True) for spec in specs]
