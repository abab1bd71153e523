"""What a threshold is chosen for."""

import math
from dataclasses import dataclass
from typing import Literal

from longtail.analysis.metrics.catalogue import FLAGGED_SHARE, METRICS, Metric, f_beta
from longtail.text import share_text

GoalKind = Literal[
    "maximize", "min_recall", "min_precision", "min_specificity", "flag_share", "cost"
]
MAXIMIZABLE = ("f1", "balanced_accuracy", "accuracy", "mcc", "macro_f1", "micro_f1",
               "macro_precision", "worst_class_recall")  # fmt: skip
"""With the F-betas, the metrics whose best threshold is neither 'everything' nor 'nothing'."""
REQUIREMENTS: dict[GoalKind, tuple[Metric, Metric]] = {
    "min_recall": (METRICS["recall"], METRICS["precision"]),
    "min_precision": (METRICS["precision"], METRICS["recall"]),
    "min_specificity": (METRICS["specificity"], METRICS["recall"]),
    "flag_share": (FLAGGED_SHARE, METRICS["recall"]),
}
"""What each requirement holds to a target, and what then separates the models that meet it."""
CONFIDENCE = 0.95


def can_maximize(metric_id: str) -> bool:
    return metric_id in MAXIMIZABLE or f_beta(metric_id) is not None


@dataclass(frozen=True)
class Goal:
    """Either the best value of a metric, or a requirement such as a recall of at least 90%.

    Attributes:
        judged_by: the metric that ranks the models which all pursue this goal.
        requires: for a requirement, the metric that must reach `target`.
        confident: meet a required recall with 95% confidence, not just on the rows at hand.
    """

    kind: GoalKind
    judged_by: Metric
    requires: Metric | None = None
    target: float = 1.0
    confident: bool = False

    def missed_by(self, achieved: float) -> bool:
        """Whether a requirement is missed by more than rounding would hide."""
        if self.requires is None:
            return False
        slack = min(5e-4, self.target / 100, (1 - self.target) / 100) + 1e-12
        return self.requires.direction * (self.target - achieved) > slack

    def __str__(self) -> str:
        if self.requires is None:
            return "the least cost" if self.kind == "cost" else f"the best {self.judged_by.phrase}"
        if self.kind == "flag_share":
            return f"flagging at most {share_text(self.target)} of cases"
        surely = " with 95% confidence" if self.confident else ""
        return f"a {self.requires.phrase} of at least {share_text(self.target)}{surely}"


LEAST_COST = Goal("cost", METRICS["cost"])


def positives_needed(recall: float) -> int | None:
    """The fewest positives that can show this recall with 95% confidence: all must be caught.

    >>> positives_needed(0.9), positives_needed(0.99)
    (29, 299)
    """
    return None if recall == 1 else math.ceil(math.log(1 - CONFIDENCE) / math.log(recall))
