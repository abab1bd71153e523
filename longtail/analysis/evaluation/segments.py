"""The one rule that would ship, scored in each segment. Nothing is refitted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import betainc

from longtail.analysis.decisions.fitting import FittedRule, applied
from longtail.analysis.evaluation.outcome import Outcome, SharedRows
from longtail.analysis.evaluation.result import Result
from longtail.analysis.evaluation.segmenting import Segmentation, segmentations
from longtail.analysis.metrics.catalogue import FLAGGED_SHARE, METRICS, Metric
from longtail.analysis.uncertainty.effective_size import EffectiveSize
from longtail.analysis.uncertainty.intervals import ALPHA, wilson
from longtail.analysis.uncertainty.resampling import Resampler
from longtail.predictions import Array, Comparison, Run

FEWEST_TO_JUDGE = 30
"""Independent rows behind the rate that a segment is judged by."""
UNITS = 200
"""Blocks of a class to resample. There are many segments, and each is resampled apart."""
RECALL_WITH_REVIEW = replace(METRICS["recall"], id="recall_with_review", label="Recall with review")
"""The share of the positives that are flagged or reviewed. Only `Segment.rate` works it out."""
Standing = Literal["clearly short", "too small to judge", "no clear shortfall"]


class Segment:
    """Some of the test rows under a rule that was fitted elsewhere. No `rows` means them all.

    It keeps only numbers. Every threshold that is tried has segments of its own, so their copies of
    the rows, and their resamples, would soon fill a server.
    """

    def __init__(self, whole: Result, name: str, fit: FittedRule, rows: Array | None) -> None:
        self._whole, self._name, self._fit, self._places = whole, name, fit, rows
        outcome = self._outcome()
        self.rows = len(outcome.run.test.cases)
        reviews = bool(whole.pricing and whole.pricing.reviews)
        rates = [rate for rate in _RATES if reviews or rate not in _OF_REVIEWS]
        self._rates = {rate: _rate(outcome, rate) for rate in rates}
        self._estimates: dict[str, tuple[float, float, float]] = {}

    def _outcome(self) -> Outcome:
        outcome, fit, rows = self._whole.outcome(self._name), self._fit, self._places
        test, task = outcome.run.test, outcome.task
        if task.deployment is not None:  # each row keeps the weight that it has in the whole
            test = replace(test, cases=replace(test.cases, weights=outcome.rows.weights()))
            task = replace(task, deployment=None)
        if test.cases.weights is not None and not test.cases.weights.all():
            counting = np.flatnonzero(test.cases.weights)
            rows = counting if rows is None else np.intersect1d(rows, counting)
        if rows is not None:
            test, fit = test.take(rows), fit.take(rows)
        shared = outcome.rows
        if test is not outcome.run.test:
            shared = SharedRows(Resampler(test.cases, most=UNITS, shared=False), task)
        return Outcome(Run(test), fit, shared)

    def value(self, metric: Metric) -> float:
        return self.rate(metric)[0] if metric.id in _RATES else self._estimate(metric)[0]

    def interval(self, metric: Metric) -> tuple[float, float]:
        if metric.id not in _RATES:
            return self._estimate(metric)[1:]
        share, size = self.rate(metric)
        low, high = wilson(np.array(share), np.array(size))
        return float(low), float(high)

    def rate(self, metric: Metric) -> tuple[float, float]:
        """A share of some rows, and how many equal, independent rows it rests on."""
        share, size = self._rates[metric.id]
        return share, size / self._whole.out_of_fold_factor(metric)

    def _estimate(self, metric: Metric) -> tuple[float, float, float]:
        """A value and its interval, for a metric that takes resampling."""
        if not self.rows:
            return np.nan, np.nan, np.nan
        if metric.id not in self._estimates:
            name, outcome = self._name, self._outcome()
            alone = Comparison({name: (outcome.run,)}, folds=self._whole.comparison.folds)
            result = Result(alone, self._whole.request.without("seed"), {name: [outcome]})
            self._estimates[metric.id] = result.value(name, metric), *result.interval(name, metric)
        return self._estimates[metric.id]


def _rate(outcome: Outcome, rate: str) -> tuple[float, float]:
    """Where there are no rows for it to be a share of, it is undefined, even for precision."""
    assert outcome.decided is not None
    truth, decided, cases = outcome.rows.truth, outcome.decided, outcome.rows.cases
    among, counts = _RATES[rate](truth, decided, len(outcome.task.classes))
    weights, counts = cases.row_weights[among], counts[among]
    if not len(weights):
        return np.nan, 0.0
    size = float(len(weights))
    if cases.weights is not None or cases.groups is not None:
        groups = None if cases.groups is None else cases.groups[among]
        worth = EffectiveSize(np.zeros(len(weights), dtype=int), weights, 1, groups)
        size = float(worth.for_recall(counts)[0])
    return float(weights @ counts / weights.sum()), size


_EVERY = slice(None)
_RATES: dict[str, Callable[[Array, Array, int], tuple[Array | slice, Array]]] = {
    "recall": lambda truth, decided, _: (truth == 1, decided == 1),
    "recall_with_review": lambda truth, decided, _: (truth == 1, decided != 0),
    "specificity": lambda truth, decided, _: (truth == 0, decided == 0),
    "precision": lambda truth, decided, _: (decided == 1, truth == 1),
    "flagged_share": lambda truth, decided, _: (_EVERY, decided == 1),
    "accuracy": lambda truth, decided, _: (_EVERY, decided == truth),
    "reviewed_share": lambda truth, decided, none: (_EVERY, decided == none),
    "unreviewed_error": lambda truth, decided, none: (decided != none, decided != truth),
}
"""Which rows each is a share of, and which of them count. `none` is the decision to review."""
_OF_REVIEWS = ("recall_with_review", "reviewed_share", "unreviewed_error")


@dataclass(frozen=True, eq=False)
class Check:
    """One model's segments, and whether any falls short.

    Attributes:
        overall: the same rule on all the rows.
        columns: each column's segmentation, with a `Segment` for each of its values.
        judged_by: the rate that the goal requires. With none, recall, or accuracy for many classes.
        target: the goal's, if it has one.
    """

    overall: Segment
    columns: Sequence[tuple[Segmentation, list[Segment]]]
    judged_by: Metric | None
    target: float | None

    @cached_property
    def every(self) -> list[tuple[str, str, Segment]]:
        """Each segment, after its column and its value."""
        return [
            (cut.column, value, segment)
            for cut, segments in self.columns
            for value, segment in zip(cut.values, segments, strict=True)
        ]

    @property
    def count(self) -> int:
        return len(self.every)

    @property
    def bar(self) -> float:
        """What a segment must clearly miss. Where the whole misses the goal, that is no news."""
        assert self.judged_by
        overall = self.overall.value(self.judged_by)
        if self.target is None or np.isnan(overall):
            return overall if self.target is None else self.target
        return (
            min(overall, self.target) if self.judged_by.direction > 0 else max(overall, self.target)
        )

    def standing(self, segment: Segment) -> Standing | None:
        """An exact one-sided binomial test, at 5% shared among all the segments (Bonferroni)."""
        if self.judged_by is None:
            return None
        (share, size), bar = segment.rate(self.judged_by), self.bar
        if self.judged_by.direction < 0:
            share, bar = 1 - share, 1 - bar
        hits = share * size
        if share < bar and betainc(size - hits, hits + 1, 1 - bar) < ALPHA / self.count:
            return "clearly short"
        return "too small to judge" if size < FEWEST_TO_JUDGE else "no clear shortfall"

    def those(self, standing: Standing) -> list[tuple[str, str, Segment]]:
        return [each for each in self.every if self.standing(each[2]) == standing]


def check_segments(result: Result, name: str) -> Check | None:
    """None if no segments were asked for, or the model has no rule yet."""
    if not result.request.by or not result.has_rule(name):
        return None
    return result.memo(("segments", name), lambda: _check(result, name))


def _check(result: Result, name: str) -> Check:
    outcome, goal = result.outcome(name), result.request.goal
    # Cross-fitted decisions come from five rules, of which none ships.
    fit = applied(outcome.rule, outcome.run.test) if outcome.rule.cross_fitted else outcome.fit
    fit = fit._replace(rule=replace(fit.rule, origin="given"))
    columns = [
        (cut, [Segment(result, name, fit, rows) for rows in cut.rows])
        for cut in segmentations(outcome.run.test.cases, result.request.by)
    ]
    judged_by: Metric | None = _usual_rate(result)
    target = None
    if goal and goal.requires:
        judged_by, target = goal.requires, goal.target
    elif not result.has_decisions(name):
        judged_by = None
    return Check(Segment(result, name, fit, None), columns, judged_by, target)


def _usual_rate(result: Result) -> Metric:
    """A segment is not at fault for the cases that it sends to review."""
    if result.pricing and result.pricing.reviews:
        return RECALL_WITH_REVIEW if result.sides else METRICS["unreviewed_error"]
    return METRICS["recall" if result.sides else "accuracy"]


def charted_metrics(result: Result, name: str) -> list[Metric]:
    """The rate that segments are judged by is always one of them."""
    goal = result.request.goal
    metrics = [_usual_rate(result)]
    metrics += [METRICS["precision"], FLAGGED_SHARE] if result.sides else [result.metric]
    metrics += [goal.requires] if goal and goal.requires else []
    metrics += [METRICS["reviewed_share"]]
    metrics += [METRICS["cost"]] if result.request.acts_on_prices else []
    return _supported(result, name, metrics)


def reported_metrics(result: Result, name: str) -> list[Metric]:
    rates = [metric for metric in result.metrics if metric.id in (*_RATES, "cost")]
    return _supported(result, name, [*charted_metrics(result, name), result.metric, *rates])


def segment_records(result: Result, name: str) -> list[dict[str, Any]]:
    """As the JSON report has them."""
    check = check_segments(result, name)
    if check is None:
        return []
    metrics = reported_metrics(result, name)
    return [
        {
            "column": column,
            "value": value,
            "rows": segment.rows,
            "standing": check.standing(segment),
            "metrics": {metric.id: segment.value(metric) for metric in metrics},
            "intervals": {metric.id: segment.interval(metric) for metric in metrics},
        }
        for column, value, segment in check.every
    ]


def segment_table(result: Result) -> pd.DataFrame:
    """A row for each model and segment, with each metric beside its interval."""
    rows = []
    for name in result.names:
        for record in segment_records(result, name):
            row = {"model": name, **record}
            values, intervals = row.pop("metrics"), row.pop("intervals")
            for metric, (low, high) in intervals.items():
                row |= {metric: values[metric], f"{metric}_low": low, f"{metric}_high": high}
            rows.append(row)
    return pd.DataFrame(rows)


def _supported(result: Result, name: str, metrics: list[Metric]) -> list[Metric]:
    return [metric for metric in dict.fromkeys(metrics) if result.reason(name, metric) is None]
