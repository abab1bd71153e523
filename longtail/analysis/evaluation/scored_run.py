"""Scoring one run, on its test rows and on each resample of them.

Nothing outside this package uses it.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from longtail.analysis.decisions.fitting import FittedRule
from longtail.analysis.decisions.retuning import Retuned, retune
from longtail.analysis.decisions.task import Task
from longtail.analysis.metrics.catalogue import METRICS, Metric
from longtail.analysis.metrics.counts import Counts, TotalCost, ratio
from longtail.analysis.metrics.scores import Scores, Transform
from longtail.analysis.uncertainty.effective_size import EffectiveSize
from longtail.analysis.uncertainty.rates import Rate
from longtail.analysis.uncertainty.resampling import Mistakes, Resampler
from longtail.predictions import Array, Cases, Run

ROUNDING = 1.5
"""In rows: how far a stratified split can leave a class from its exact share."""


class Influence(NamedTuple):
    """The rows' influence on a score metric, in the sums that resampling needs."""

    of_units: Array
    of_classes: Array | None


class SharedRows:
    """What all the runs that were scored on the same rows have in common."""

    def __init__(self, resampler: Resampler, task: Task) -> None:
        self.resampler, self.task = resampler, task
        self.cases = resampler.rows
        self.truth = task.scored_as(self.cases.truth)
        self._weights: dict[bool, Array] = {}
        self._resampled_true: dict[bool, Array] = {}
        self._constant_costs: dict[tuple[Cases, bool], TotalCost] = {}

    @property
    def counts_rows(self) -> bool:
        """Whether a tally is of the rows themselves. It is scaled only if there are positives."""
        has_positives = self.weights()[self.truth == 1].any()
        return is_own_mix(self.cases, self.task.deployment) or not has_positives

    def weights(self, uniform: bool = False) -> Array:
        """Each row's weight under the deployment prior or, if `uniform`, equal classes."""
        if uniform not in self._weights:
            self._weights[uniform] = self.task.weights(self.cases, self.cases, uniform)
        return self._weights[uniform]

    def class_factors(self, uniform: bool = False) -> Array | None:
        """What each resample multiplies each class's weight by, if anything.

        Equal sides, unlike equal classes, leave the mix within each side to the rows.
        """
        fixed_mix = self.task.deployment is not None or (uniform and not self.task.from_multiclass)
        return self.resampler.class_factors(fixed_mix)

    def influence_totals(self, of_rows: Array) -> Influence:
        """The rows' influences, summed by resampling unit and by class."""
        of_classes = None
        if self.class_factors() is not None:
            of_classes = np.bincount(self.cases.truth, of_rows, len(self.cases.classes))
        return Influence(self.resampler.unit_totals(of_rows), of_classes)

    def deviations(self, influence: Influence) -> Array:
        """How far each resample moves a score metric."""
        moves, factors = self.resampler.deviations(influence.of_units), self.class_factors()
        return moves if factors is None else moves + influence.of_classes @ np.log(factors)

    def resampled_counts(self, mistakes: Mistakes, uniform: bool) -> Counts:
        """The counts on each resample.

        Most rows are right, so it is quicker to start from all of them and move the rest.
        """
        width, factors = len(self.task.classes), self.class_factors(uniform)
        mistakes = mistakes.scaled(factors)
        if uniform not in self._resampled_true:
            totals = self.resampler.class_totals(self.truth, self.weights(uniform), width, factors)
            self._resampled_true[uniform] = totals
        true = self._resampled_true[uniform]
        weights = self.task.class_weights(self.cases, self.cases, uniform)[mistakes.truth]
        hits = true - mistakes.totals(self.task.scored_as(mistakes.truth), weights, width)
        hits[hits < 1e-12 * true] = 0.0  # rounding, when every row of a class is wrong
        wrongly_named = mistakes.totals(mistakes.decided, weights, width + 1)[:, :width]
        return Counts(hits, hits + wrongly_named, true)

    def totals(self, values: Array) -> Array:
        """Each class's weighted sum of a value of each row."""
        return np.bincount(self.truth, self.weights() * values, len(self.task.classes))

    def resampled_totals(self, values: Array) -> Array:
        """Each class's weighted sum on each resample, as (resamples, classes)."""
        fixed_mix = self.task.deployment is not None
        by_own_class = self.resampler.totals_by_class(self.weights() * values, fixed_mix)
        totals = np.zeros((len(self.task.classes), by_own_class.shape[1]))
        np.add.at(totals, self.task.scored_as(np.arange(len(by_own_class))), by_own_class)
        return totals.T

    def total_cost(self, priced: Cases, actions: Array, resampled: bool) -> TotalCost:
        """What these actions cost, on the rows or on each resample.

        `priced` are these rows as one file has them, with its own columns of prices.
        """
        pricing, key = self.task.pricing, (priced, resampled)
        assert pricing
        totals = self.resampled_totals if resampled else self.totals
        if key not in self._constant_costs:
            self._constant_costs[key] = pricing.constant_costs(priced, totals)
        paid = totals(pricing.paid(priced, self.truth, actions)).sum(-1)
        return replace(self._constant_costs[key], paid=paid)

    @cached_property
    def shares(self) -> Array:
        """Each class's share of the rows' weight."""
        return np.bincount(self.truth, self.weights(), len(self.task.classes))

    @cached_property
    def effective_rows(self) -> Array:
        """How many independent rows each class is worth (Kish). A group counts as one."""
        if (
            self.cases.weights is None
            and self.cases.groups is None
            and not self.task.from_multiclass
        ):
            return 1.0 * np.bincount(self.truth, minlength=len(self.task.classes))
        return self.effective_size().kish()

    def effective_size(self) -> EffectiveSize:
        """The classes' effective sample sizes, under their weights and groups."""
        weights = self.weights(uniform=True)
        return EffectiveSize(self.truth, weights, len(self.task.classes), self.cases.groups)


class ScoredRun:
    """One run under one rule, with its metrics and their bootstrap replicates.

    `mistakes` resamples the wrong decisions.
    """

    def __init__(
        self,
        run: Run,
        fit: FittedRule,
        rows: SharedRows,
        mistakes: Callable[[], Mistakes] | None = None,
    ) -> None:
        self.run, self.fit = run, fit
        self.rule, self.decided = fit.rule, fit.decided
        self.rows, self.task = rows, rows.task
        self.mistakes = mistakes or partial(_resample_mistakes, rows, fit.decided)
        self._clipped_rows = 0
        self._counts: dict[bool, Counts] = {}
        self._retuned_counts: dict[bool, Counts] = {}
        self._total_costs: dict[bool, TotalCost] = {}
        self._values: dict[str, float] = {}
        self._influence: dict[str, Influence] = {}

    def scores(self) -> Scores:
        """The test scores after the rule's adjustment."""
        return self.rule.scores(self.run.test)

    def judged_scores(self) -> Scores:
        """The scores that metrics judge: cross-fitted, if the rule was fitted to them."""
        if self.fit.held_out is None:
            return self.scores()
        return Scores(self.fit.held_out, Transform(), self.rule.positive)

    @cached_property
    def actions(self) -> Array | None:
        """Each row's action, if there are prices."""
        if self.fit.actions is not None or self.task.pricing is None or self.decided is None:
            return self.fit.actions
        return self.task.pricing.naming(self.decided)

    def total_cost(self, resampled: bool = False) -> TotalCost:
        """What the run's actions cost, on the test rows or on each resample."""
        assert self.actions is not None
        if resampled not in self._total_costs:
            self._total_costs[resampled] = self.rows.total_cost(
                self.run.test.cases, self.actions, resampled
            )
        return self._total_costs[resampled]

    @cached_property
    def dearest_risk(self) -> float:
        """The dearest payment that the rule risks, and at least a typical error's."""
        rows, pricing, cases = self.rows, self.task.pricing, self.run.test.cases
        assert pricing and self.actions is not None
        worst = pricing.naming(np.array([1, 0])) if pricing.by_row else pricing.fixed.argmax(axis=1)
        at_risk = pricing.paid(cases, rows.truth, worst[rows.truth])
        typical = ratio(rows.totals(at_risk), rows.effective_rows, 0.0).max()
        if self.rule.pricing:  # it avoids the dearest errors, which any other rule could make
            at_risk = pricing.paid(cases, rows.truth, self.actions)
        risked = rows.weights() * at_risk
        by_group = risked if cases.groups is None else np.bincount(cases.groups, risked)
        return float(max(typical, by_group.max()))

    def counts(self, uniform: bool = False) -> Counts:
        """The test rows' counts, under the deployment prior or with `uniform` classes."""
        assert self.decided is not None
        if uniform not in self._counts:
            self._counts[uniform] = Counts.of(
                self.rows.truth, self.decided, self.rows.weights(uniform), len(self.task.classes)
            )
        return self._counts[uniform]

    def rate(self, metric: Metric, segment: Array | None = None) -> Rate:
        """A metric that is a `proportion`, with exact bounds: overall, or in each `segment`."""
        assert self.decided is not None
        rows, classes = self.rows, len(self.task.classes)
        are_equal = rows.cases.weights is None and self.task.deployment is None
        weights = None if are_equal else rows.weights()
        groups = rows.cases.groups
        return Rate.of(metric, rows.truth, self.decided, weights, groups, segment, classes)

    @cached_property
    def rows_behind_recalls(self) -> Array:
        """How many equal, independent rows each class's recall rests on."""
        if self.rows.cases.weights is None or self.decided is None:
            return self.rows.effective_rows
        return self.rows.effective_size().for_recall(self.decided == self.rows.truth)

    @cached_property
    def counts_on_train(self) -> Counts:
        """The counts of the rule's decisions on the training rows."""
        train = self.run.train
        assert train is not None
        decided = self.rule.decide(train)
        assert decided is not None
        truth = self.task.scored_as(train.truth)
        return Counts.of(truth, decided, train.cases.row_weights, len(self.task.classes))

    @cached_property
    def retuned(self) -> Retuned | None:
        """The threshold as each resample would have chosen it, if it was chosen for a goal."""
        run = self.run
        if self.task.request.goal is None or self.rule.cut is None or self.rule.origin == "given":
            return None
        tuning = run.validation or run.test
        resampler = Resampler(tuning.cases) if run.validation else self.rows.resampler
        weights = self.task.weights(tuning.cases, run.test.cases)
        return retune(resampler, tuning, weights, self.rule, self.task)

    def values(self, metrics: Iterable[Metric]) -> dict[str, float]:
        """The values of some metrics. Those asked for together share the work on the scores."""
        scores, found = None, {}
        for metric in metrics:
            if metric.id not in self._values and metric.of_scores:
                scores = scores or self.judged_scores()
                self._judge_scores(metric, scores)
            elif metric.id not in self._values:
                if metric.needs == "prices":
                    counts = Counts.of_cost(self.total_cost())
                elif metric.needs == "train rows":
                    counts = self.counts_on_train
                else:
                    counts = self.counts(metric.uniform)
                self._values[metric.id] = float(metric.score(counts, self.task.roles))
            found[metric.id] = self._values[metric.id]
        return found

    def _judge_scores(self, metric: Metric, scores: Scores) -> None:
        assert metric.of_scores
        for name, (value, influence) in metric.of_scores(scores, self.rows.weights()).items():
            self._influence[name] = self.rows.influence_totals(influence)
            self._values[name] = value
        if metric.needs == "probabilities":  # while the scores' matrices are at hand
            self._clipped_rows = scores.true_log_probability[1]

    def clipped_rows(self) -> int:
        """How many rows' probabilities log loss has to clip."""
        self.values([METRICS["log_loss"]])
        return self._clipped_rows

    def largest_influence(self, metric: Metric) -> float:
        """The most that any one row or group moves a metric of the scores."""
        self.values([metric])
        return float(np.abs(self._influence[metric.id].of_units).max())

    def resampled(self, metrics: list[Metric]) -> dict[str, Array]:
        """Each metric's value on each resample, with any threshold chosen afresh."""
        values, found = self.values(metrics), {}
        counts = {}
        counted = [metric for metric in metrics if metric.of_counts and metric.needs != "prices"]
        if weightings := {metric.uniform for metric in counted}:
            mistakes = self.mistakes()
            counts = {each: self.rows.resampled_counts(mistakes, each) for each in weightings}
        for metric in metrics:
            if metric.of_counts:
                if metric.needs == "prices":
                    drawn = Counts.of_cost(self.total_cost(resampled=True))
                else:
                    drawn = counts[metric.uniform]
                noise = self._selection_noise(metric)
                found[metric.id] = metric.score(drawn, self.task.roles) + noise
            else:
                moves = self.rows.deviations(self._influence[metric.id])
                found[metric.id] = values[metric.id] + moves
        return found

    def _selection_noise(self, metric: Metric) -> Array | float:
        """The selection variance: how far each resample's own threshold moves a label metric."""
        if self.retuned is None:
            return 0.0
        if metric.uniform not in self._retuned_counts:
            weights = self.rows.weights(metric.uniform)
            self._retuned_counts[metric.uniform] = self.retuned.counts(self.scores(), weights)
        counts = self._retuned_counts[metric.uniform]
        if metric.needs == "prices":
            weights = self.task.cost_weighted(self.rows.weights(), self.run.test.cases, metric)
            cost_weighted = self.retuned.counts(self.scores(), weights)
            counts = Counts.of_cost(TotalCost.of_errors(cost_weighted, counts.true.sum(-1)))
        values = metric.score(counts, self.task.roles)
        return np.resize(values - values.mean(), self.rows.resampler.count)


def _resample_mistakes(rows: SharedRows, decided: Array | None) -> Mistakes:
    assert decided is not None
    return rows.resampler.mistakes(np.flatnonzero(rows.truth != decided), decided)


def is_own_mix(cases: Cases, deployment: Array | None) -> bool:
    """Whether scoring under this prior leaves the rows as they are, but for a split's rounding."""
    if cases.weights is not None:
        return False
    if deployment is None:
        return True
    expected_rows = deployment / deployment.sum() * len(cases)
    # Each class's rounding also moves the total, of which the common classes take the most.
    allowed = ROUNDING + expected_rows / len(cases) * np.sqrt(len(cases.classes))
    return bool((np.abs(expected_rows - cases.class_counts) <= allowed).all())
