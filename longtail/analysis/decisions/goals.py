"""What a threshold is chosen for."""

import math
from dataclasses import dataclass
from typing import Literal

from longtail.analysis.metrics.catalogue import METRICS
from longtail.errors import InputError
from longtail.text import share_text

GoalKind = Literal[
    "maximize", "min-recall", "min-precision", "min-specificity", "flag-share", "cost"
]
MAXIMIZABLE = ("f1", "balanced_accuracy", "accuracy", "mcc", "macro_f1", "micro_f1",
               "macro_precision", "worst_class_recall")  # fmt: skip
CONFIDENCE = 0.95


@dataclass(frozen=True)
class Goal:
    kind: GoalKind
    target: float = 1.0
    """The required share, or beta when maximizing F."""
    metric: str = "f1"
    """What `maximize` maximizes."""
    confident: bool = False
    """Meet a required recall with 95% confidence, not just on the rows at hand."""

    def __post_init__(self) -> None:
        if self.kind == "maximize":
            if self.metric not in MAXIMIZABLE or not 0 < self.target <= 1000:
                raise InputError(
                    f"--maximize takes {', '.join(MAXIMIZABLE)}, or an F-beta such as f2 or f0.5."
                )
        elif not 0 < self.target <= 1:
            raise InputError(
                f"--{self.kind} takes a share above 0 and up to 1, not {self.target:g}."
            )
        if self.confident and self.kind != "min-recall":
            raise InputError("--confident goes with --min-recall.")

    @classmethod
    def maximize(cls, name: str) -> "Goal":
        """From a metric's id, or `f2`, `f0.5` and the like."""
        try:
            beta = float(name[1:]) if name.startswith("f") else None
        except ValueError:
            beta = None
        return cls("maximize", metric=name) if beta is None else cls("maximize", beta)

    @property
    def judged_by(self) -> str:
        """The metric that separates models which all pursue this goal."""
        by_kind = {"maximize": self.metric, "cost": "cost", "min-recall": "precision"}
        return by_kind.get(self.kind, "recall")

    @property
    def requires(self) -> str:
        """The id of the metric that must reach the target, or '' if this goal has none."""
        return self.kind.removeprefix("min-") if self.kind.startswith("min-") else ""

    def missed_by(self, achieved: float) -> bool:
        """Whether a requirement is missed by enough to show in a printed percentage."""
        return achieved < self.target - 5e-4

    def __str__(self) -> str:
        match self.kind:
            case "maximize" if self.metric == "f1":
                return f"the best F{self.target:g}"
            case "maximize":
                return f"the best {METRICS[self.metric].phrase}"
            case "cost":
                return "the least cost"
            case "flag-share":
                return f"flagging at most {share_text(self.target)} of cases"
        surely = " with 95% confidence" if self.confident else ""
        return f"a {self.requires} of at least {share_text(self.target)}{surely}"


def positives_needed(recall: float) -> int | None:
    """The fewest positives that can show this recall with 95% confidence: all must be caught.

    >>> positives_needed(0.9), positives_needed(0.99)
    (29, 299)
    """
    return None if recall == 1 else math.ceil(math.log(1 - CONFIDENCE) / math.log(recall))
