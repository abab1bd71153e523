"""Widening the intervals of out-of-fold scores.

Resampling takes the models as fixed. But each out-of-fold row also trained the models that scored
the others, so their errors go together. Nadeau and Bengio (2003) allow for that, which is enough
for most metrics. `benchmarks/false_leads.py` checks the factors.
"""

import numpy as np

from longtail.predictions import Array

LEAST_FACTOR = 2.0
"""Nadeau and Bengio's factor, in the limit of many folds."""
LEVEL_POWER = {
    **dict.fromkeys(("precision", "f1", "macro_precision", "macro_f1"), 0.5),
    **dict.fromkeys(("accuracy", "micro_f1", "specificity", "head_accuracy"), 1.0),
    **dict.fromkeys(("log_loss", "brier", "ece", "relative_cost", "reviewed_share"), 1.0),
    **dict.fromkeys(("cost", "unreviewed_error"), 1.5),
}
"""The metrics that move with where the common rows' scores happen to lie, and how much.

Many test rows measure that level exactly, but a rebalanced model takes it from its few rare rows.
At a power of 1, the rows count only for what they are worth when balanced.
"""


def variance_inflation(
    metric_id: str, class_counts: Array, level_is_tuned: bool, folds: int
) -> float:
    """
    >>> counts = np.array([900, 100])
    >>> [round(variance_inflation(m, counts, False, 5), 2) for m in ("roc_auc", "f2", "accuracy")]
    [2.25, 3.75, 6.25]
    >>> variance_inflation("accuracy", counts, level_is_tuned=True, folds=2)
    3.0
    """
    nadeau_bengio = 1 + folds / (folds - 1)
    if level_is_tuned:  # the luck of that tuning is resampled by itself
        return nadeau_bengio
    rows = class_counts[class_counts > 0]
    worth_when_balanced = len(rows) ** 2 / (1 / rows).sum()  # Kish's size, under weights 1/n
    is_f_beta = metric_id[0] == "f" and metric_id[1].isdigit()
    power = LEVEL_POWER.get("f1" if is_f_beta else metric_id, 0.0)
    return float(nadeau_bengio * (rows.sum() / worth_when_balanced) ** power)


def widened(replicates: Array, estimate: float, factor: float) -> Array:
    """
    >>> widened(np.array([0.25, 0.5, 1.0]), 0.5, factor=4).tolist()
    [0.0, 0.5, 1.5]
    """
    return (
        replicates if factor == 1 else np.asarray(estimate + (replicates - estimate) * factor**0.5)
    )
