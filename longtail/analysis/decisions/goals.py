"""What a threshold is chosen for."""

from dataclasses import dataclass

from longtail.analysis.metrics.catalogue import FLAGGED_SHARE, METRICS, Metric, find_metric
from longtail.predictions import Array
from longtail.text import share_text

MAXIMIZABLE = tuple(metric.id for metric in METRICS.values() if metric.maximizable)
"""The ids that `maximize` takes, besides the F-betas."""
REQUIREMENTS: dict[str, tuple[Metric, Metric]] = {
    "min_recall": (METRICS["recall"], METRICS["precision"]),
    "min_precision": (METRICS["precision"], METRICS["recall"]),
    "min_specificity": (METRICS["specificity"], METRICS["recall"]),
    "flag_share": (FLAGGED_SHARE, METRICS["recall"]),
}
"""What each requirement holds to a target, and what then separates the models that meet it."""
RISK = 0.05
"""The chance that the winner's confident threshold misses its target."""


@dataclass(frozen=True)
class Goal:
    """Either the best value of a metric, or a requirement such as a recall of at least 90%.

    Attributes:
        kind: the setting that names it.
        judged_by: the metric that ranks the models which all pursue this goal.
        requires: for a requirement, the metric that must reach `target`.
        confident: meet a requirement with 95% confidence, not just on the rows at hand.
    """

    kind: str
    judged_by: Metric
    requires: Metric | None = None
    target: float = 1.0
    confident: bool = False

    @classmethod
    def of(cls, setting: str, value: str | float, confident: bool = False) -> "Goal":
        """The goal of `maximize` and a metric's id, or of a requirement and its target."""
        if setting == "maximize":
            return cls(setting, find_metric(str(value)))
        requires, judged_by = REQUIREMENTS[setting]
        return cls(setting, judged_by, requires, float(value), confident)

    def rows_behind(self, is_positive: Array) -> tuple[int, str]:
        """How many of these rows a requirement's evidence grows with, and what they are."""
        if self.kind == "flag_share":
            return len(is_positive), "case"
        if self.kind == "min_specificity":
            return int((is_positive == 0).sum()), "negative"
        return int(is_positive.sum()), "positive"

    def missed_by(self, achieved: float) -> bool:
        """Whether a requirement is missed by more than rounding would hide."""
        if self.requires is None:
            return False
        slack = min(5e-4, self.target / 100, (1 - self.target) / 100) + 1e-12
        return self.requires.direction * (self.target - achieved) > slack

    @property
    def plainly(self) -> str:
        """The goal in words, with nothing about how surely."""
        if self.requires is None:
            return "the least cost" if self.kind == "cost" else f"the best {self.judged_by.phrase}"
        if self.kind == "flag_share":
            return f"flagging at most {share_text(self.target)} of cases"
        return f"a {self.requires.phrase} of at least {share_text(self.target)}"

    def __str__(self) -> str:
        return self.plainly + " with 95% confidence" * self.confident


LEAST_COST = Goal("cost", METRICS["cost"])
