"""The runs behind 'What would actually help the tail?'."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from longtail.experiments.remedies import REMEDIES
from longtail.experiments.spec import Experiment, RunSpec
from longtail.predictions import head_and_tail

BASELINE, LONGER, AUGMENTED = "plain", "train 3× longer", "augmentation"
EXTRA_EXAMPLES = (20, 100)


@lru_cache(maxsize=64)  # so that each run's key is hashed once
def what_if_runs(experiment: Experiment) -> tuple[dict[str, tuple[RunSpec, ...]], list[str]]:
    """Each option's runs, and the reasons why any other is impossible on this dataset."""
    dataset = experiment.dataset
    plain = tuple(experiment.spec("plain", seed) for seed in experiment.seeds)
    runs = {BASELINE: plain, LONGER: tuple(replace(spec, steps=3 * spec.steps) for spec in plain)}
    reasons = []
    if reason := REMEDIES["augment"].unsuitable(dataset):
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
    return runs, reasons


def what_if_specs(experiment: Experiment) -> list[RunSpec]:
    """The same runs, seed by seed."""
    by_seed = zip(*what_if_runs(experiment)[0].values(), strict=True)
    return [spec for specs in by_seed for spec in specs]
