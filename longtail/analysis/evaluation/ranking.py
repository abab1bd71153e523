"""Who wins under a metric, and whether the lead is real."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from longtail.analysis.decisions.goals import MAXIMIZABLE, Goal
from longtail.analysis.evaluation.result import Result, evaluate
from longtail.analysis.metrics.catalogue import Metric, find_metric
from longtail.analysis.uncertainty.intervals import percentile_interval
from longtail.errors import InputError
from longtail.predictions import Array
from longtail.text import listing

TIE = 1e-10
"""Values this close differ only by rounding."""


@dataclass(frozen=True)
class Lead:
    """How much better one model is than another, with a paired 95% interval."""

    gap: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        return self.low > TIE or self.high < -TIE


def lead(result: Result, metric: Metric, name: str, over: str) -> Lead:
    sign = metric.direction or 1
    draws = [result.draws(model, [metric])[metric.id] for model in (name, over)]
    gap = sign * (result.value(name, metric.id) - result.value(over, metric.id))
    return Lead(gap, *percentile_interval(sign * (draws[0] - draws[1])))


def ranks(values: Array, metric: Metric) -> Array:
    """1 for the best. Ties share the better rank, and undefined values have none."""
    merit = metric.direction * values
    return np.where(np.isnan(values), np.nan, 1 + (merit[None] > merit[:, None] + TIE).sum(axis=1))


def check_rankable(name: str) -> Metric:
    metric = find_metric(name)
    if not metric.direction:
        raise InputError(
            f"{name} describes a model but does not rank models. Choose another metric."
        )
    return metric


class Ranking:
    def __init__(self, result: Result, metric: str) -> None:
        self.result, self.metric = result, check_rankable(metric)
        values = np.array([result.value(name, metric) for name in result.names])
        self.values = dict(zip(result.names, values.tolist(), strict=True))
        self.ranks = dict(zip(result.names, ranks(values, self.metric).tolist(), strict=True))
        ranked = (name for name in result.names if not np.isnan(self.values[name]))
        self.order = sorted(ranked, key=self.ranks.__getitem__)
        self.leaders = [name for name in self.order if self.ranks[name] == 1]

    @property
    def leader(self) -> str | None:
        return self.order[0] if self.order else None

    @cached_property
    def lead(self) -> Lead | None:
        """The leader against the runner-up. Among many models, some pair differs by chance."""
        return lead(self.result, self.metric, *self.order[:2]) if len(self.order) > 1 else None

    @property
    def clear(self) -> bool:
        return len(self.leaders) == 1 and self.lead is not None and self.lead.clear

    @cached_property
    def p_best(self) -> dict[str, float]:
        """Each model's share of the resamples that it wins. Ties are split."""
        chances = dict.fromkeys(self.result.names, np.nan)
        if self.order:
            draws = [self.result.draws(name, [self.metric])[self.metric.id] for name in self.order]
            merit = np.nan_to_num(self.metric.direction * np.array(draws), nan=-np.inf)
            wins = merit >= merit.max(axis=0) - TIE
            chances |= zip(self.order, (wins / wins.sum(axis=0)).mean(axis=1).tolist(), strict=True)
        return chances

    def table(self) -> pd.DataFrame:
        """Best first: rank, value, its interval and the chance of ranking first."""
        rows = [
            (
                name,
                int(self.ranks[name]),
                self.values[name],
                *self.result.interval(name, self.metric),
                self.p_best[name],
            )
            for name in self.order
        ]
        return pd.DataFrame(rows, columns=["model", "rank", "value", "low", "high", "p_best"])

    def verdict(self) -> str:
        metric, leader = self.metric, self.leader
        if leader is None:
            reason = (
                self.result.reason(self.result.names[0], metric)
                or "a class it needs has no test rows"
            )
            return f"No model can be ranked by {metric.phrase}: {reason}."
        value = metric.show(self.values[leader])
        if self.lead is None:
            return (
                f"{leader} scores {value} on {metric.phrase}, with no other model to "
                "rank it against."
            )
        if len(self.leaders) > 1:
            return f"{listing(self.leaders, 4)} tie on {metric.phrase} at {value}."
        margin = (
            f"{metric.show_gap(self.lead.gap)} {'ahead of' if metric.direction > 0 else 'below'} "
            f"{self.order[1]}"
        )
        if self.clear:
            verdict = f"{leader} wins on {metric.phrase} with {value}: a clear lead, {margin}."
        else:
            verdict = (
                f"{leader} leads on {metric.phrase} with {value}, {margin}: too close to call."
            )
        if any(outcome.rule.shortfall for outcome in self.result.outcomes[leader]):
            verdict += f" But it does not reach {self.result.decision.goal}."
        return verdict

    def with_own_thresholds(self) -> "Ranking | None":
        """This ranking with each model's threshold tuned for the metric, if that is possible."""
        result, decision, metric = self.result, self.result.decision, self.metric.id
        tunable = metric in (*MAXIMIZABLE, "cost") and result.task.positive is not None
        if not tunable or decision.goal or decision.best_shift_for or len(result.names) < 2:
            return None
        goal = Goal("cost") if metric == "cost" else Goal.maximize(metric)
        return Ranking(
            evaluate(result.comparison, replace(decision, threshold=None, goal=goal)), metric
        )

    def tuning_warning(self) -> str | None:
        tuned = self.with_own_thresholds()
        if tuned is None or tuned.leader is None or self.leader in (None, *tuned.leaders):
            return None
        return (
            "Tuning changes the winner. With each model at its own best threshold, "
            f"{tuned.verdict()}"
        )


def rank_table(result: Result) -> pd.DataFrame:
    """Every model's rank under every metric."""
    values = result.table(result.rankable)
    columns = {metric.id: ranks(values[metric.id].to_numpy(), metric) for metric in result.rankable}
    return pd.DataFrame(columns, index=values.index)


def basis(result: Result) -> str:
    """What the intervals take into account."""
    seeds = result.comparison.seed_count
    rows = (
        "test rows only" + " (1 seed)" * (result.comparison.first.seed is not None)
        if seeds == 1
        else f"test rows and {seeds} seeds"
    )
    return f"95% intervals over {rows}" + ("" if result.comparison.paired else ", unpaired")
