"""Whether a model meets a required recall, precision, specificity or alert budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from longtail.analysis.decisions.goals import Goal
from longtail.analysis.decisions.rules import Rule
from longtail.analysis.decisions.thresholds import too_few_rows
from longtail.analysis.evaluation.scored_run import ScoredRun
from longtail.predictions import Array
from longtail.text import percent_beside

Interval = Callable[[], tuple[float, float]]
"""Works out the 95% interval of what the goal requires, which can take a resampling."""


@dataclass(frozen=True)
class Attainment:
    """How one model stands to a goal.

    Attributes:
        achieved: on the test rows, as a mean over seeds.
        shipped: the same for the one run whose rule ships.
        obstacle: why the goal is not met even on the rows that the rule was made for.
        runs_short: how many runs have that obstacle.
        out_of_reach: it misses the goal, and not by mere luck. It may not win.
        too_few_rows: the obstacle is only a lack of rows to be sure with.
    """

    goal: Goal
    achieved: float
    shipped: float
    obstacle: str | None = None
    runs_short: int = 0
    out_of_reach: bool = False
    too_few_rows: bool = False

    @property
    def met(self) -> bool:
        """Whether nothing stands in the way of the goal."""
        return self.obstacle is None and not self.out_of_reach

    @property
    def gap(self) -> float:
        """How far the test rows are from the target, if they miss it."""
        return abs(self.achieved - self.goal.target) if self.goal.missed_by(self.achieved) else 0.0

    @property
    def missed(self) -> Literal["on average", "as shipped"] | None:
        """Whether the test rows fall short, as they may although the tuning rows did not."""
        if self.goal.missed_by(self.achieved):
            return "on average"
        return "as shipped" if self.goal.missed_by(self.shipped) else None


def of_thresholds(
    goal: Goal, by_run: Array, shipped: int, rules: Sequence[Rule], interval: Interval
) -> Attainment:
    """How a model with a tuned threshold stands to the goal.

    A goal is out of reach if most seeds cannot be tuned to it, or new rows clearly miss it.

    A threshold that aims at the target misses it on half of all test sets, so a near miss is luck.
    """
    achieved = float(by_run.mean())
    shortfalls = [rule.shortfall for rule in rules if rule.shortfall]
    own_faults = [shortfall for shortfall in shortfalls if not shortfall.too_few_rows]
    telling = own_faults or shortfalls
    clearly_missed = goal.missed_by(achieved) and all(map(goal.missed_by, interval()))
    return Attainment(
        goal,
        achieved,
        float(by_run[shipped]),
        obstacle=telling[0].reason if telling else None,
        runs_short=len(shortfalls),
        out_of_reach=clearly_missed or len(own_faults) > len(rules) / 2,
        too_few_rows=bool(shortfalls) and not own_faults,
    )


def of_fixed_decisions(goal: Goal, by_run: Array, shipped: int, scored: ScoredRun) -> Attainment:
    """How a model with no threshold to move stands to the goal, by its measured rate."""
    achieved = float(by_run.mean())
    measured = goal, achieved, float(by_run[shipped])
    if goal.requires and goal.missed_by(achieved):
        fixed = f"its {goal.requires.phrase} is fixed at {percent_beside(achieved, goal.target)}"
        return Attainment(*measured, fixed, len(by_run), out_of_reach=True)
    if goal.requires and goal.confident:
        rate = scored.rate(goal.requires)[0]
        if not rate.p_value(goal.target, goal.requires.direction) <= scored.task.risk:
            lack = too_few_rows(goal, rate, scored.rows.truth, scored.task.risk)
            return Attainment(*measured, lack.reason, len(by_run), too_few_rows=True)
    return Attainment(*measured)
