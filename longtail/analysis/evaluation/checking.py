"""Whether a shipped rule keeps its promise on new rows. Nothing is fitted."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from longtail.analysis.decisions.fitting import FittedRule
from longtail.analysis.decisions.goals import Goal
from longtail.analysis.decisions.request import Request
from longtail.analysis.decisions.rules import Rule
from longtail.analysis.decisions.task import Task
from longtail.analysis.evaluation.ranking import Lead
from longtail.analysis.evaluation.result import Result, fit_rules
from longtail.analysis.evaluation.segments import FEWEST_TO_JUDGE, Segments
from longtail.analysis.metrics.scores import Transform
from longtail.analysis.uncertainty.intervals import ALPHA
from longtail.analysis.uncertainty.rates import Rate
from longtail.errors import InputError
from longtail.predictions import Array, Comparison, Run
from longtail.text import quoted

NEW, BASELINE = "the model", "the baseline"
EXTRA_RISK = 0.01
"""Of a wrong fail, for the baseline and for the segments. With the goal's 2.5%, it is under 5%."""
Status = Literal["pass", "fail", "undecided"]


def as_decided(
    comparison: Comparison,
    request: Request,
    decisions: dict[str, Array],
    adjusted: dict[str, Transform],
) -> Result:
    """Score decisions that are made already. They come by name, for each model that has scores."""

    def fit(name: str, run: Run, task: Task) -> FittedRule:
        rule = Rule(adjusted.get(name, Transform()), task.positive, origin="given")
        if name not in decisions:
            return FittedRule(rule, rule.decide(run.test))
        names, each = np.unique(decisions[name], return_inverse=True)
        known = (
            task.pricing.actions if task.pricing else np.array(task.classes)[task.shown.argsort()]
        )
        if strange := set(names) - set(known):
            raise InputError(
                f"The two rules must have the same actions, and {quoted(strange)} is only {name}'s."
            )
        places = np.array([list(known).index(answer) for answer in names], dtype=np.int16)[each]
        if task.pricing is None:
            return FittedRule(rule, places)
        rule = replace(rule, pricing=task.pricing if request.acts_on_prices else None)
        return FittedRule(rule, task.pricing.answers[places], None, places)

    return fit_rules(comparison, request, fit)


@dataclass(frozen=True, eq=False)
class Check:
    """The model `NEW` of a result, held to a `goal` and set against any `BASELINE`."""

    result: Result
    goal: Goal | None

    @cached_property
    def rate(self) -> Rate:
        """The model's value of the rate that the goal requires."""
        return self._rate_of(NEW)

    def _rate_of(self, name: str) -> Rate:
        assert self.goal and self.goal.requires
        return self.result.scored_run(name).rate(self.goal.requires)[0]

    @cached_property
    def goal_status(self) -> Status | None:
        """Whether the rate's whole 95% interval meets the goal, misses it or neither."""
        if self.goal is None:
            return None
        if not self.can_measure:
            return "undecided"
        assert self.goal.requires
        target, direction = self.goal.target, self.goal.requires.direction
        if self.rate.p_value(target, direction) <= ALPHA / 2:
            return "pass"
        return "fail" if self.rate.p_value(target, -direction) <= ALPHA / 2 else "undecided"

    @property
    def can_measure(self) -> bool:
        """Whether these rows can show the goal's rate at all.

        Recall and specificity each need rows of one side, and the other rates need both.
        """
        assert self.goal
        is_of_one_side = self.goal.kind in ("min_recall", "min_specificity")
        has_both = self.result.test_rows(NEW).all()
        return bool(not np.isnan(self.rate.value) and (is_of_one_side or has_both))

    @property
    def positives(self) -> int:
        return int(self.result.scored_run(NEW).rows.truth.sum())

    @cached_property
    def more_rows(self) -> int | None:
        """How many more like these would decide an undecided goal, if the rate stayed as it is."""
        if self.goal is None or self.goal_status != "undecided" or not self.can_measure:
            return None
        rows, side = len(self.result.scored_run(NEW).rows.truth), self.rate.value - self.goal.target
        needed = self.rate.rows_needed(rows, self.goal.target, 1 if side > 0 else -1, ALPHA / 2)
        return needed and needed - rows

    @property
    def more_positives(self) -> int | None:
        """The positives among `more_rows`."""
        rows, more = len(self.result.scored_run(NEW).rows.truth), self.more_rows
        return int(np.ceil(more * self.positives / rows)) if more and self.positives else None

    @cached_property
    def lead(self) -> Lead | None:
        """The model's lead over the baseline, on the result's metric."""
        if BASELINE not in self.result.names:
            return None
        return self.result.ranking().lead_of(NEW, BASELINE, alpha=2 * EXTRA_RISK)

    @property
    def baseline_misses_goal(self) -> bool:
        """Whether the baseline misses the goal, and by more than the model.

        Then its figures are no standard: precision is cheap to a rule that gives up recall.
        """
        if self.goal is None or self.lead is None:
            return False
        baseline, required = self._rate_of(BASELINE), self.goal.requires
        assert required
        is_behind = required.direction * (self.rate.value - baseline.value) > 0
        return bool(is_behind) and self.goal.missed_by(float(baseline.value))

    @property
    def baseline_status(self) -> Status | None:
        """A pass if the model is not clearly worse, on enough rows of each side to show it."""
        result, lead = self.result, self.lead
        if lead is None:
            return None
        rows = np.array([result.independent_rows(name) for name in result.names])
        fewest = rows.min() if result.binarisation else rows.sum(axis=1).min()
        if not fewest or (fewest < FEWEST_TO_JUDGE and not lead.clear):
            return "undecided"
        is_worse = lead.clear and lead.gap < 0 and not self.baseline_misses_goal
        return "fail" if is_worse else "pass"

    @cached_property
    def segments(self) -> Segments | None:
        """The rule in each segment, if any were asked for."""
        return Segments(self.result, NEW, self.goal, EXTRA_RISK) if self.result.request.by else None

    @property
    def status(self) -> Status:
        """The check's result: the goal's, unless a baseline or a segment fails the model."""
        has_short_segment = self.segments and self.segments.those("clearly short")
        if self.baseline_status == "fail" or has_short_segment:
            return "fail"
        return self.goal_status or self.baseline_status or "undecided"
