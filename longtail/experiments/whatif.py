"""The runs behind 'What would actually help the tail?'."""

from dataclasses import replace

import numpy as np

from longtail.experiments.backbones import backbone_for, inputs_of
from longtail.experiments.learners import CNN, usual_learner
from longtail.experiments.spec import Experiment, RunSpec
from longtail.predictions import head_and_tail

BASELINE, LONGER, AUGMENTED = "plain", "train 3× longer", "augmentation"
EXTRA_EXAMPLES = (20, 100)
WITH_CNN, WITH_BACKBONE = "cnn", "borrowed"
ON_REQUEST = {WITH_CNN: "a CNN", WITH_BACKBONE: "borrowed features"}
"""These take minutes, and so are trained only if asked for. Each has an id and a label."""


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


def what_if_specs(experiment: Experiment, also: frozenset[str] = frozenset()) -> list[RunSpec]:
    """The same runs, seed by seed."""
    by_seed = zip(*what_if_runs(experiment, also)[0].values(), strict=True)
    return [spec for specs in by_seed for spec in specs]
