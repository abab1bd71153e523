"""`evaluate`: the one route from a comparison and a request to numbers."""

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from longtail.analysis.decisions.fitting import FittedRule, check_adjustable, fit_rule
from longtail.analysis.decisions.request import Request
from longtail.analysis.decisions.rules import Rule
from longtail.analysis.decisions.shifts import shift_obstacle
from longtail.analysis.decisions.task import Task, resolve_task
from longtail.analysis.evaluation import attainment
from longtail.analysis.evaluation.attainment import Attainment
from longtail.analysis.evaluation.ranking import Ranking
from longtail.analysis.evaluation.scored_run import ScoredRun, SharedRows
from longtail.analysis.evaluation.segmenting import segmentations
from longtail.analysis.evaluation.unseen import with_unseen_case
from longtail.analysis.metrics.catalogue import METRICS, Metric, Recalls, find_metric
from longtail.analysis.metrics.counts import class_f, class_precision, class_recall
from longtail.analysis.uncertainty.intervals import (
    ALPHA,
    few_groups_inflation,
    percentile_interval,
    recall_interval,
)
from longtail.analysis.uncertainty.out_of_fold import variance_inflation, widened
from longtail.analysis.uncertainty.resampling import Resampler, seed_noise
from longtail.errors import SettingError, blaming
from longtail.memo import Memo
from longtail.predictions import Array, Cases, Comparison, Run

ClassMeasure = Literal["recall", "precision", "f1", "train"]
RuleFitter = Callable[[str, Run, Task], FittedRule]
"""Makes the rule for one run of a named model."""


def evaluate(comparison: Comparison, request: Request | None = None) -> "Result":
    """Score every model as the request says.

    For each run, this fits a rule (a prior adjustment, a threshold), applies it to the test rows
    and weights those to the deployment prior. Metrics and intervals wait until they are asked for.

    Raises:
        SettingError: if a setting does not fit these models.

    >>> from longtail.predictions import Cases, Predictions, Run
    >>> cases = Cases(("ok", "fraud"), np.array([0, 0, 0, 1]))
    >>> probability = np.array([0.1, 0.2, 0.3, 0.4])
    >>> model = Predictions(cases, "probability", np.column_stack([1 - probability, probability]))
    >>> comparison = Comparison({"timid": (Run(model),)})
    >>> evaluate(comparison).value("timid", "recall")
    0.0
    >>> evaluate(comparison, Request(threshold=0.35)).value("timid", "recall")
    1.0
    """
    request = request or Request()
    if request.model is not None:
        with blaming("model"):
            comparison = comparison.only(request.model)
    if request.best_shift and (obstacle := shift_obstacle(comparison, request)):
        raise SettingError(obstacle, "best_shift")
    return fit_rules(comparison, request)


def fit_rules(comparison: Comparison, request: Request, fit: RuleFitter = fit_rule) -> "Result":
    """Give every run its rule by `fit`, which is the work of `evaluate`.

    A model whose boundary cannot be shifted keeps its decisions.
    """
    task = resolve_task(comparison, request)
    _check_metric(request, task)
    check_adjustable(comparison, request)
    for run in comparison.runs:
        check_columns(run.test.cases, request)

    # Resamples are large, so every request about these rows uses the same ones.
    resamplers: dict[int, Resampler] = comparison.memo("resamplers", dict)
    scored_runs, rows = {}, None
    for index, (name, runs) in enumerate(comparison.models.items()):
        if rows is None or not comparison.paired:
            resampler = resamplers.setdefault(index, Resampler(runs[0].test.cases, seed=index))
            rows = SharedRows(resampler, task)
        scored_runs[name] = [ScoredRun(run, fit(name, run, task), rows) for run in runs]
    return Result(comparison, request, scored_runs)


def check_columns(cases: Cases, request: Request) -> None:
    """Refuse a column of prices or segments that these rows lack, or that cannot serve."""
    with blaming("cost"):
        for column in request.price_columns:
            cases.prices(column)
    with blaming("by"):
        segmentations(cases, request.by)


def _check_metric(request: Request, task: Task) -> None:
    if needed := _setting_needed(request.ranked_by, task):
        raise SettingError(f"Cannot rank by {request.metric}: {needed}.", "metric")


def _setting_needed(metric: Metric, task: Task) -> str | None:
    if metric.needs == "positive" and task.binarisation is None:
        return "it needs `--positive`"
    if metric.priced and task.pricing is None:
        return "it needs `--cost`"
    if metric.needs == "queue" and not (task.pricing and task.pricing.reviews):
        return "it needs a price for review"
    return None


class Result:
    """Every number that follows from a comparison and a request.

    It works each one out on first use and remembers it, so a page pays only for what it shows.
    Metrics are means over seeds. A rule, its threshold and its tally are one run's: that of `seed`.
    What a model cannot support is NaN, and `reason` says why.

    Attributes:
        classes: as they are scored, in the order of every per-class array.
        binarisation: the positive and the negative side, if the task has two.
        from_multiclass: whether those two sides were made of more than two classes.
        train_counts: training rows of each of `classes`, if known.
        deployment: the prior that they are scored under, as named and before any prevalence.
        pricing: the prices, matched to the classes.
        scored_runs: each model's, one a seed. They are for this package's other modules.
        seed: of the run that ships. None for a prediction file.
        memo: for what other modules work out from these rules, whatever the metric.
    """

    def __init__(
        self, comparison: Comparison, request: Request, scored_runs: dict[str, list[ScoredRun]]
    ) -> None:
        self.comparison, self.request = comparison, request
        self.names = list(scored_runs)
        self.scored_runs = scored_runs
        self._task = scored_runs[self.names[0]][0].task
        self.classes = self._task.classes
        self.binarisation = self._task.binarisation
        self.from_multiclass = self._task.from_multiclass
        self.train_counts = self._task.train_counts
        self.deployment = request.deployment or comparison.deployment
        self.pricing = self._task.pricing
        self.memo = Memo(4 * len(scored_runs))
        self._shipped = comparison.run_index(request.seed)
        self.seed = comparison.seeds[self._shipped]
        self._replicates: dict[tuple[str, str], Array] = {}
        self._rankings: dict[str, Ranking] = {}

    # Metrics

    @property
    def metric(self) -> Metric:
        """The metric that the models are ranked by."""
        return self.request.ranked_by

    @property
    def metrics(self) -> list[Metric]:
        """The metrics that this kind of task has, whether or not each model supports them."""
        goal = self.request.goal
        asked = [self.metric, *([goal.judged_by] if goal else [])]  # either may be an F-beta
        every = METRICS | {metric.id: metric for metric in asked}
        return [metric for metric in every.values() if not _setting_needed(metric, self._task)]

    @property
    def rankable(self) -> list[Metric]:
        """The metrics that have a direction, and that some model supports."""
        return [
            metric
            for metric in self.metrics
            if metric.direction and any(self.reason(name, metric) is None for name in self.names)
        ]

    def reason(self, name: str, metric: Metric) -> str | None:
        """Why a model cannot have a value for a metric, and what would give it one."""
        scored = self.scored_runs[name][0]
        test = scored.run.test
        match metric.needs:
            case "scores" if test.predicted is not None:
                return "that takes a score for every class, not only the predicted one"
            case "confidence" if test.kind == "confidence" and not self.from_multiclass:
                pass
            case "probabilities" | "confidence" if not test.probabilistic:
                return f"that takes probabilities or logits, and these are of kind '{test.kind}'"
            case "counts" if self.train_counts is None:
                return "head and tail go by the training counts (`--train-counts`)"
            case "train rows" if scored.run.train is None:
                return "that takes predictions on the training rows"
        if metric.of_counts and scored.decided is None:
            return "raw scores have no natural threshold (give `--threshold` or a goal)"
        if metric.of_counts and metric.needs != "prices" and not self.has_decisions(name):
            return "no action in the prices is named after a class"
        if needed := _setting_needed(metric, self._task):
            return needed
        if metric.undefined_when and np.isnan(scored.values([metric])[metric.id]):
            return metric.undefined_when
        return None

    def seed_values(self, name: str, metrics: Iterable[Metric]) -> dict[str, Array]:
        """A model's values of some metrics, one a seed."""
        metrics = list(metrics)
        supported = [metric for metric in metrics if self.reason(name, metric) is None]
        by_seed = [scored.values(supported) for scored in self.scored_runs[name]]
        return {m.id: np.array([values.get(m.id, np.nan) for values in by_seed]) for m in metrics}

    def value(self, name: str, metric: Metric | str) -> float:
        """A model's value of a metric, as a mean over seeds."""
        metric = find_metric(metric) if isinstance(metric, str) else metric
        return float(self.seed_values(name, [metric])[metric.id].mean())

    def table(self, metrics: Sequence[Metric] | None = None) -> pd.DataFrame:
        """A row for each model and a column for each metric."""
        rows = [self.seed_values(name, metrics or self.metrics) for name in self.names]
        means = [{metric: values.mean() for metric, values in row.items()} for row in rows]
        return pd.DataFrame(means, index=pd.Index(self.names, name="model"))

    def estimates(self, metrics: Sequence[Metric]) -> pd.DataFrame:
        """A row for each model and metric: `value`, `low`, `high`, and any `reason` for none."""
        rows = []
        for name in self.names:
            self.replicates(name, metrics)  # all in one pass
            for metric in metrics:
                value, interval = self.value(name, metric), self.interval(name, metric)
                rows.append((name, metric.id, value, *interval, self.reason(name, metric)))
        return pd.DataFrame(rows, columns=["model", "metric", "value", "low", "high", "reason"])

    # Uncertainty

    def replicates(self, name: str, metrics: Sequence[Metric]) -> dict[str, Array]:
        """Bootstrap replicates: the seed mean on each resample, plus a t draw for the seeds."""
        if missing := [metric for metric in metrics if (name, metric.id) not in self._replicates]:
            values = self.seed_values(name, missing)
            defined = [metric for metric in missing if not np.isnan(values[metric.id]).any()]
            resampled = [scored.resampled(defined) for scored in self.scored_runs[name]]
            for metric in missing:
                replicates = np.full(self.resamples, np.nan)
                if metric in defined:
                    replicates = np.mean(
                        [run[metric.id][: len(replicates)] for run in resampled], axis=0
                    )
                    factor = self.out_of_fold_inflation(metric) * self._few_groups_inflation(name)
                    value = values[metric.id].mean()
                    replicates = widened(replicates, value, factor)
                    replicates = with_unseen_case(replicates, value, self.scored_run(name), metric)
                self._replicates[name, metric.id] = replicates + seed_noise(
                    values[metric.id], len(replicates)
                )
        return {metric.id: self._replicates[name, metric.id] for metric in metrics}

    def _few_groups_inflation(self, name: str) -> float:
        groups = self._rows(name).cases.groups
        return 1.0 if groups is None else few_groups_inflation(int(groups.max()) + 1)

    def out_of_fold_inflation(self, metric: Metric) -> float:
        """The factor by which out-of-fold scoring inflates a metric's variance."""
        if not self.comparison.folds:
            return 1.0
        request = self.request
        tuned = request.calibrates or (request.tunes_boundaries and metric.of_counts is not None)
        return variance_inflation(
            metric, self.test_rows(self.names[0]), tuned, self.comparison.folds
        )

    @property
    def resamples(self) -> int:
        """How many bootstrap resamples every model has."""
        return min(self._rows(name).resampler.count for name in self.names)

    def interval(self, name: str, metric: Metric) -> tuple[float, float]:
        """A metric's 95% interval: Wilson's for a recall, and else the bootstrap's.

        The worst class gets bounds that hold for all the classes at once.
        """
        value = self.value(name, metric)
        if np.isnan(value):
            return np.nan, np.nan
        rows, roles = self._rows_behind_recalls(name, metric), self._task.roles
        averaged_classes: dict[Recalls | None, Array | list[int]] = {
            "positive": [1],
            "negative": [0],
            "head": roles.head,
            "tail": roles.tail,
        }
        among = averaged_classes.get(metric.recalls, [])
        if metric.recalls == "lowest":
            bounds = recall_interval(self._recalls(name), rows, ALPHA / np.count_nonzero(rows))
            low, high = (float(np.nanmin(bound)) for bound in bounds)
        elif len(among) == 1:
            bounds = recall_interval(self._recalls(name), rows)
            low, high = (float(bound[among[0]]) for bound in bounds)
        else:
            low, high = percentile_interval(self.replicates(name, [metric])[metric.id])
        return max(min(low, value), metric.bounds[0]), min(max(high, value), metric.bounds[1])

    # Rankings

    def ranked_by(self, metric: str) -> "Result":
        """The same rules and numbers under another metric. The two share what they work out."""
        other = copy.copy(self)
        other.request = replace(self.request, metric=metric)
        _check_metric(other.request, self._task)
        return other

    def ranking(self, metric: Metric | None = None) -> Ranking:
        """The models in order of a metric, by default the request's."""
        chosen = metric or self.metric
        if chosen.id not in self._rankings:
            attained = {name: each for name in self.names if (each := self.attainment(name))}
            # A model that cannot promise the goal is no rival to one that can.
            some_meet = any(each.met for each in attained.values())
            most_seeds = len(self.comparison.seeds) / 2
            self._rankings[chosen.id] = Ranking(
                chosen,
                values={name: self.value(name, chosen) for name in self.names},
                replicates=lambda name: self.replicates(name, [chosen])[chosen.id],
                short_of_goal={
                    name: each.gap
                    for name, each in attained.items()
                    if each.out_of_reach or (some_meet and each.runs_short > most_seeds)
                },
            )
        return self._rankings[chosen.id]

    def standings(self, metric: Metric | None = None) -> pd.DataFrame:
        """The ranking as a table, best first."""
        ranking = self.ranking(metric)
        rows = [
            (
                name,
                ranking.ranks[name],
                ranking.values[name],
                *self.interval(name, ranking.metric),
                ranking.p_best[name],
                ranking.standing(name),
            )
            for name in ranking.order
        ]
        columns = ["model", "rank", "value", "low", "high", "p_best", "standing"]
        return pd.DataFrame(rows, columns=columns)

    def attainment(self, name: str) -> Attainment | None:
        """How the model stands to the goal, if there is one."""
        goal = self.request.goal
        if goal is None:
            return None
        measure = goal.requires or goal.judged_by
        by_run = self.seed_values(name, [measure])[measure.id]
        if not self.has_scores(name):
            return attainment.of_fixed_decisions(goal, by_run, self._shipped, self.scored_run(name))
        interval = partial(self.interval, name, measure)
        return attainment.of_thresholds(goal, by_run, self._shipped, self.rules(name), interval)

    # Classes

    @property
    def frequencies(self) -> Array:
        """How common each class is: in training where that is known, else in the test rows."""
        if self.train_counts is not None:
            return self.train_counts
        rows = self._rows(self.names[0])
        return np.bincount(rows.truth, rows.cases.weights, len(self.classes))[self._task.shown]

    @property
    def frequencies_are_weights(self) -> bool:
        """Whether `frequencies` are sums of weights, of which only the proportions matter."""
        return self.train_counts is None and self.comparison.cases.weights is not None

    def test_rows(self, name: str) -> Array:
        """How many test rows each class has."""
        return np.bincount(self._rows(name).truth, minlength=len(self.classes))[self._task.shown]

    def independent_rows(self, name: str) -> Array:
        """What each class's test rows are worth, once groups and weights are allowed for."""
        return np.asarray(self._rows(name).effective_rows[self._task.shown])

    def deployment_shares(self, name: str) -> Array:
        """Each class's share of the mix that a model is scored under."""
        return np.asarray(self._rows(name).shares[self._task.shown])

    def class_mix(self, name: str) -> Array:
        """The deployment shares of the comparison's own classes, even if they are binarised."""
        rows = self._rows(name)
        return np.bincount(rows.cases.truth, rows.weights(), len(rows.cases.classes))

    def per_class(self, name: str, measure: ClassMeasure = "recall") -> Array:
        """Each class's recall, precision or F1, or its recall on the `train` rows."""
        scored_runs = self.scored_runs[name]
        if not self.has_decisions(name):
            return np.full(len(self.classes), np.nan)
        if measure == "recall":
            by_run = list(self._recalls(name))
        elif measure == "train":
            by_run = [class_recall(run.counts_on_train) for run in scored_runs]
        else:
            of_counts = class_precision if measure == "precision" else class_f
            by_run = [of_counts(run.counts()) for run in scored_runs]
        return np.asarray(np.mean(by_run, axis=0)[self._task.shown])

    def per_class_interval(self, name: str, growth: float = 1.0) -> tuple[Array, Array]:
        """The 95% interval of each class's recall, with `growth` times the test rows."""
        low, high = recall_interval(self._recalls(name), growth * self._rows_behind_recalls(name))
        return low[self._task.shown], high[self._task.shown]

    # The run that ships

    @property
    def shipping(self) -> str:
        """The model that ships: the leader or, if no model can be ranked, the first."""
        return self.ranking().leader or self.names[0]

    def has_scores(self, name: str) -> bool:
        """Whether it gives a score for every class, and not only its predicted class."""
        return self.scored_run(name).run.test.predicted is None

    def has_rule(self, name: str) -> bool:
        """Whether a model decides at all, which raw scores do only once given a threshold."""
        return self.scored_run(name).decided is not None

    def has_decisions(self, name: str) -> bool:
        """Whether its rule names classes, as actions such as 'approve' and 'block' do not."""
        return self.has_rule(name) and (self.pricing is None or self.pricing.names_classes)

    def rule(self, name: str) -> Rule:
        """A model's rule, for the run that ships."""
        return self.scored_run(name).rule

    def rules(self, name: str) -> list[Rule]:
        """The model's rule for each seed."""
        return [scored.rule for scored in self.scored_runs[name]]

    def scored_run(self, name: str, seed: int | None = None) -> ScoredRun:
        """The run of this seed, or else the one that ships. Only this package may look inside."""
        place = self._shipped if seed is None else self.comparison.run_index(seed)
        return self.scored_runs[name][place]

    def _rows(self, name: str) -> SharedRows:
        return self.scored_runs[name][0].rows

    def _rows_behind_recalls(self, name: str, metric: Metric = METRICS["recall"]) -> Array:
        rows = np.min([run.rows_behind_recalls for run in self.scored_runs[name]], axis=0)
        return np.asarray(rows / self.out_of_fold_inflation(metric))

    def _recalls(self, name: str) -> Array:
        """(seeds, classes)"""
        if not self.has_decisions(name):
            return np.full((1, len(self.classes)), np.nan)
        return np.array([class_recall(run.counts(uniform=True)) for run in self.scored_runs[name]])
