"""Widening the intervals of out-of-fold scores.

Resampling takes the models as fixed. But each out-of-fold row also trained the models that scored
the others, so their errors go together. Nadeau and Bengio (2003) allow for that, which is enough
for most metrics. `benchmarks/false_leads.py` checks the factors.
"""

import numpy as np

from longtail.analysis.metrics.catalogue import Metric
from longtail.predictions import Array


def variance_inflation(
    metric: Metric, class_counts: Array, level_is_tuned: bool, folds: int
) -> float:
    """How many times larger an out-of-fold metric's variance is than its resamples show.

    Some metrics move with the level at which the common rows' scores lie. Many test rows measure
    that exactly, but a rebalanced model takes it from its few rare rows. At an `inflation_power`
    of 1, the rows count only for what they are worth when balanced.

    >>> from longtail.analysis.metrics.catalogue import find_metric
    >>> auc, f2, accuracy = map(find_metric, ("roc_auc", "f2", "accuracy"))
    >>> counts = np.array([900, 100])
    >>> [round(variance_inflation(each, counts, False, 5), 2) for each in (auc, f2, accuracy)]
    [2.25, 3.75, 6.25]
    >>> variance_inflation(accuracy, counts, level_is_tuned=True, folds=2)
    3.0
    """
    nadeau_bengio = 1 + folds / (folds - 1)
    if level_is_tuned:  # the selection variance is then resampled by itself
        return nadeau_bengio
    rows = class_counts[class_counts > 0]
    worth_when_balanced = len(rows) ** 2 / (1 / rows).sum()  # Kish's size, under weights 1/n
    return float(nadeau_bengio * (rows.sum() / worth_when_balanced) ** metric.inflation_power)


def widened(replicates: Array, estimate: float, factor: float) -> Array:
    """Replicates spread about their estimate, so that their variance is `factor` times as large.

    >>> widened(np.array([0.25, 0.5, 1.0]), 0.5, factor=4).tolist()
    [0.0, 0.5, 1.5]
    """
    return (
        replicates if factor == 1 else np.asarray(estimate + (replicates - estimate) * factor**0.5)
    )
