"""Widening the intervals of out-of-fold scores.

Resampling takes the models as fixed. But each out-of-fold row also trained the models that scored
the others, so their errors go together. The factors here come from `benchmarks/false_leads.py`.
"""

import numpy as np

from longtail.predictions import Array

LEAST_FACTOR = 2.0
LEVEL_SENSITIVITY = {
    **dict.fromkeys(("accuracy", "micro_f1", "specificity", "head_accuracy", "cost"), 0.8),
    **dict.fromkeys(("relative_cost", "reviewed_share", "unreviewed_error"), 0.8),
    **dict.fromkeys(("log_loss", "brier", "macro_f1", "macro_precision"), 0.8),
    **dict.fromkeys(("precision", "f1", "mcc"), 0.4),
    "ece": 2.2,
}
"""The metrics that move with where the common rows' scores happen to lie, and how much.

Many test rows measure that level exactly, but a rebalanced model takes it from its few rare rows.
"""


def variance_factor(metric_id: str, class_counts: Array, level_is_tuned: bool) -> float:
    """
    >>> [round(variance_factor(m, np.array([980, 20]), False), 1) for m in ("roc_auc", "accuracy")]
    [2.0, 11.2]
    """
    if level_is_tuned:  # the luck of that tuning is resampled by itself
        return LEAST_FACTOR
    rows = class_counts[class_counts > 0]
    worth_when_balanced = len(rows) ** 2 / (1 / rows).sum()  # Kish's size, under weights 1/n
    is_f_beta = metric_id[0] == "f" and metric_id[1].isdigit()
    sensitivity = LEVEL_SENSITIVITY.get("f1" if is_f_beta else metric_id, 0.0)
    return float(max(LEAST_FACTOR, 1 + sensitivity * rows.sum() / worth_when_balanced))


def widened(draws: Array, estimate: float, factor: float) -> Array:
    """
    >>> widened(np.array([0.25, 0.5, 1.0]), 0.5, factor=4).tolist()
    [0.0, 0.5, 1.5]
    """
    return draws if factor == 1 else np.asarray(estimate + (draws - estimate) * factor**0.5)
