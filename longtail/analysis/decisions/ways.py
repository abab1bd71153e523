"""The ways to turn scores into decisions. A request has exactly one."""

from dataclasses import dataclass

from longtail.analysis.decisions.goals import Goal


@dataclass(frozen=True)
class Argmax:
    """The class with the highest score. With two sides, that is a threshold of 0.5."""


@dataclass(frozen=True)
class Threshold:
    """Flag the scores from `value` up."""

    value: float


@dataclass(frozen=True)
class BestShift:
    """Shift each model's boundary to where the ranking metric is best, and `then` decide."""

    then: Argmax | Threshold


@dataclass(frozen=True)
class CheapestAction:
    """Give each row the action that its probabilities and its prices make cheapest."""


Decision = Argmax | Threshold | Goal | BestShift | CheapestAction
