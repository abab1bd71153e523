"""The one rule that would ship, scored in each segment. Nothing is refitted."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from longtail.analysis.decisions.fitting import applied
from longtail.analysis.decisions.goals import Goal
from longtail.analysis.evaluation.costs import COST
from longtail.analysis.evaluation.result import Result
from longtail.analysis.evaluation.scored_run import ScoredRun, SharedRows
from longtail.analysis.evaluation.segmenting import segmentations
from longtail.analysis.metrics.catalogue import FLAGGED_SHARE, METRICS, RECALL_WITH_REVIEW, Metric
from longtail.analysis.uncertainty.intervals import ALPHA
from longtail.analysis.uncertainty.rates import Rate
from longtail.analysis.uncertainty.resampling import Resampler
from longtail.memo import Memo
from longtail.predictions import Array, Comparison, Run

FEWEST_TO_JUDGE = 30
"""Independent rows behind the rate that a segment is judged by."""
UNITS = 200
"""Blocks of a class to resample. There are many segments, and each is resampled apart."""
SegmentStanding = Literal["clearly short", "too small to judge", "no clear shortfall"]
ESTIMATE = ["value", "low", "high"]


class Segment(NamedTuple):
    """The rows that share a `value` of a `column`, with the `rate` that they are judged by."""

    column: str
    value: str
    rows: int
    rate: float
    standing: SegmentStanding | None


class Segments:
    """One model's rule in each segment, and whether any falls short.

    It keeps only numbers. Every threshold that is tried has segments of its own, so their copies of
    the rows, and their resamples, would soon fill a server.

    Attributes:
        judged_by: the rate that the goal requires. With none, recall, or accuracy for many classes.
        target: the goal's, if it has one.
        strict_risk: for a check, which holds each segment to the target at this risk, even where
            the whole misses it too.
    """

    def __init__(
        self, result: Result, name: str, goal: Goal | None, strict_risk: float | None = None
    ) -> None:
        self.strict_risk = strict_risk
        self._result, self._name, self._memo = result, name, Memo(3 * len(METRICS))
        scored = result.scored_run(name)
        # Cross-fitted decisions come from five rules, of which none ships.
        fit = applied(scored.rule, scored.run.test) if scored.rule.cross_fitted else scored.fit
        fit = fit._replace(rule=replace(fit.rule, origin="given"))
        self._shipped = ScoredRun(scored.run, fit, scored.rows)
        self.segmentations = segmentations(scored.run.test.cases, result.request.by)
        self.rows = len(scored.run.test.cases)
        self.target = goal.target if goal and goal.requires else None
        usual = _usual_rate(result) if result.has_decisions(name) else None
        self.judged_by = (goal and goal.requires) or usual

    def estimates(self, metric: Metric) -> Array:
        """A metric's value, low and high: a row for all the cases, then one a segment."""
        if metric.proportion:
            overall = _estimates(self._rates(metric)[:1])
        else:
            overall = self._memo(("all", metric.id), lambda: self._of(np.arange(self.rows), metric))
        return np.vstack([overall, self.by_segment(metric)])

    def by_segment(self, metric: Metric) -> Array:
        """A metric's value, low and high in each segment, without the dear overall row."""
        if metric.proportion:
            return _estimates(self._rates(metric)[1:])
        every = [rows for segmentation in self.segmentations for rows in segmentation.rows]
        return self._memo(metric.id, lambda: np.array([self._of(rows, metric) for rows in every]))

    def _rates(self, metric: Metric) -> list[Rate]:
        """For all the rows, and then for each column's segments."""

        def rates() -> list[Rate]:
            worth = 1 / self._result.out_of_fold_inflation(metric)
            groupings = None, *(segmentation.of_row for segmentation in self.segmentations)
            return [self._shipped.rate(metric, each).times(worth) for each in groupings]

        return self._memo(metric.id, rates)

    def _of(self, rows: Array, metric: Metric) -> Array:
        """From the long table of a result that has only these rows."""
        whole, name, shipped = self._result, self._name, self._shipped
        test, fit, task = shipped.run.test, shipped.fit, shipped.task
        if task.deployment is not None:  # each row keeps the weight that it has in the whole
            test = replace(test, cases=replace(test.cases, weights=shipped.rows.weights()))
            task = replace(task, deployment=None)
            rows = rows[shipped.rows.weights()[rows] > 0]
        if not len(rows):
            return np.full(3, np.nan)
        shared = shipped.rows
        if len(rows) < self.rows or task is not shipped.task:
            test, fit = test.take(rows), fit.take(rows)
            shared = SharedRows(Resampler(test.cases, most=UNITS, shared=False), task)
        alone = Comparison({name: (Run(test),)}, folds=whole.comparison.folds)
        scored_runs = {name: [ScoredRun(alone.first, fit, shared)]}
        result = Result(alone, whole.request.without("seed"), scored_runs)
        return np.asarray(result.estimates([metric])[ESTIMATE].to_numpy()[0])

    @cached_property
    def overall(self) -> float:
        """The rate that segments are judged by, on all the rows."""
        return self._rates(self.judged_by)[0].value.item() if self.judged_by else np.nan

    @cached_property
    def every(self) -> list[Segment]:
        """Every column's segments, each with its rate and its standing."""
        found = [
            Segment(segmentation.column, value, int(rows), np.nan, None)
            for segmentation in self.segmentations
            for value, rows in zip(
                segmentation.values, np.bincount(segmentation.of_row), strict=True
            )
        ]
        if self.judged_by is None:
            return found
        _, *by_column = self._rates(self.judged_by)
        rates = (each[place] for each in by_column for place in range(len(each.value)))
        return [
            segment._replace(rate=float(rate.value), standing=self._standing(rate, len(found)))
            for segment, rate in zip(found, rates, strict=True)
        ]

    def _standing(self, rate: Rate, segments: int) -> SegmentStanding:
        """An exact one-sided test, at 5% shared among all the segments (Bonferroni)."""
        assert self.judged_by
        direction = self.judged_by.direction
        bar, risk = np.nan if self.target is None else self.target, self.strict_risk
        if risk is None:  # where the whole misses the goal, it is no news that a segment does
            laxer = np.fmin if direction > 0 else np.fmax
            bar, risk = laxer(self.overall, bar), ALPHA
        if rate.p_value(bar, -direction) < risk / segments:
            return "clearly short"
        return "too small to judge" if rate.size < FEWEST_TO_JUDGE else "no clear shortfall"

    def those(self, standing: SegmentStanding) -> list[Segment]:
        """The segments with this standing."""
        return [segment for segment in self.every if segment.standing == standing]


def _estimates(rates: Sequence[Rate]) -> Array:
    return np.hstack([[rate.value, *rate.interval()] for rate in rates]).T


def check_segments(result: Result, name: str) -> Segments | None:
    """A model's rule in each segment. None if none were asked for, or it has no rule."""
    if not result.request.by or not result.has_rule(name):
        return None
    return result.memo(("segments", name), lambda: Segments(result, name, result.request.goal))


def _usual_rate(result: Result) -> Metric:
    """A segment is not at fault for the cases that it sends to review."""
    if result.pricing and result.pricing.reviews:
        return RECALL_WITH_REVIEW if result.binarisation else METRICS["unreviewed_error"]
    return METRICS["recall" if result.binarisation else "accuracy"]


def charted_metrics(result: Result, name: str) -> list[Metric]:
    """The metrics to show by segment, which include the rate that they are judged by."""
    goal = result.request.goal
    metrics = [_usual_rate(result)]
    metrics += [METRICS["precision"], FLAGGED_SHARE] if result.binarisation else [result.metric]
    metrics += [goal.requires] if goal and goal.requires else []
    metrics += [METRICS["reviewed_share"]]
    metrics += [COST] if result.request.acts_on_prices else []
    return _supported(result, name, metrics)


def segment_records(result: Result, name: str) -> list[dict[str, Any]]:
    """A model's segments, as the JSON report has them."""
    segments = check_segments(result, name)
    if segments is None:
        return []
    rates = [metric for metric in result.metrics if metric.proportion or metric == COST]
    metrics = _supported(result, name, [*charted_metrics(result, name), result.metric, *rates])
    estimates = {metric.id: segments.by_segment(metric).tolist() for metric in metrics}
    return [
        {
            "column": segment.column,
            "value": segment.value,
            "rows": segment.rows,
            "standing": segment.standing,
            "metrics": {metric: rows[place][0] for metric, rows in estimates.items()},
            "intervals": {metric: rows[place][1:] for metric, rows in estimates.items()},
        }
        for place, segment in enumerate(segments.every)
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


def _supported(result: Result, name: str, metrics: Sequence[Metric]) -> list[Metric]:
    return [metric for metric in dict.fromkeys(metrics) if result.reason(name, metric) is None]
