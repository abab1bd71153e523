"""Whether a model meets a required recall, precision, specificity or alert budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from longtail.analysis.decisions.goals import Goal
from longtail.analysis.decisions.rules import Rule
from longtail.predictions import Array
from longtail.text import percent_beside


@dataclass(frozen=True)
class Attainment:
    """
    Attributes:
        achieved: on the test rows, as a mean over seeds.
        shipped: the same for the one run whose rule ships.
        obstacle: why the goal is not met even on the rows that the rule was made for.
        runs_short: how many runs have that obstacle.
        out_of_reach: the obstacle is the model's own, and no mere luck. It may not win.
    """

    goal: Goal
    achieved: float
    shipped: float
    obstacle: str | None = None
    runs_short: int = 0
    out_of_reach: bool = False

    @property
    def missed(self) -> Literal["on average", "as shipped"] | None:
        """Whether the test rows fall short, as they may although the tuning rows did not."""
        if self.goal.missed_by(self.achieved):
            return "on average"
        return "as shipped" if self.goal.missed_by(self.shipped) else None


def of_thresholds(goal: Goal, by_run: Array, shipped: int, rules: Sequence[Rule]) -> Attainment:
    """One unlucky seed does not put a goal out of reach, but most of them do."""
    shortfalls = [rule.shortfall for rule in rules if rule.shortfall]
    own_faults = [shortfall for shortfall in shortfalls if not shortfall.too_few_rows]
    telling = own_faults or shortfalls
    return Attainment(
        goal,
        float(by_run.mean()),
        float(by_run[shipped]),
        obstacle=telling[0].reason if telling else None,
        runs_short=len(shortfalls),
        out_of_reach=len(own_faults) > len(rules) / 2,
    )


def of_fixed_decisions(
    goal: Goal, by_run: Array, shipped: int, interval: Callable[[], tuple[float, float]]
) -> Attainment:
    """With no threshold to move, a goal is out of reach if the whole interval misses it."""
    achieved = float(by_run.mean())
    obstacle, out_of_reach = None, False
    if goal.requires and not np.isnan(achieved):
        fixed = f"its {goal.requires.phrase} is fixed at {percent_beside(achieved, goal.target)}"
        if goal.missed_by(achieved):
            out_of_reach = all(map(goal.missed_by, interval()))
            obstacle = fixed if out_of_reach else f"{fixed}, which may be short only by chance"
        elif goal.confident and goal.missed_by(interval()[0]):
            obstacle = f"{fixed}, on too few positives to be sure"
    runs_short = len(by_run) if obstacle else 0
    return Attainment(goal, achieved, float(by_run[shipped]), obstacle, runs_short, out_of_reach)
