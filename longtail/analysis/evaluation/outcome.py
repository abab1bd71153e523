"""One run under one decision: its metrics, and the same metrics on each resample."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from longtail.analysis.decisions.retuning import Retuned, retune
from longtail.analysis.decisions.rules import fit_rule
from longtail.analysis.decisions.task import Task
from longtail.analysis.metrics import counts as label
from longtail.analysis.metrics.catalogue import Metric
from longtail.analysis.metrics.counts import Counts
from longtail.analysis.metrics.scores import Scores
from longtail.analysis.uncertainty.resampling import Resampler
from longtail.predictions import Array, Cases, Run


class SharedRows:
    """What all the runs that were scored on the same rows have in common."""

    def __init__(self, test: Cases, task: Task, seed: int) -> None:
        self.test, self.task = test, task
        self.truth = task.truth(test)
        self.resampler = Resampler(test, seed)
        self._weights: dict[bool, Array] = {}
        self._resampled_true: dict[bool, Array] = {}

    def weights(self, uniform: bool = False) -> Array:
        if uniform not in self._weights:
            task, test = self.task, self.test
            self._weights[uniform] = (
                task.even_weights(test) if uniform else task.weights(test, test)
            )
        return self._weights[uniform]

    def resampled_counts(self, decided: Array, uniform: bool) -> Counts:
        weights = self.weights(uniform)
        if uniform not in self._resampled_true:
            self._resampled_true[uniform] = self.resampler.class_totals(
                self.truth, weights, slice(None), len(self.task.classes)
            )
        return self.resampler.counts(self.truth, decided, weights, self._resampled_true[uniform])

    @cached_property
    def effective_rows(self) -> Array:
        """How many independent rows each class is worth (Kish). A group counts as one."""
        weights, truth, width = self.weights(uniform=True), self.truth, len(self.task.classes)
        if self.test.groups is not None:
            cells, cell = np.unique(
                self.test.groups.astype(np.int64) * width + truth, return_inverse=True
            )
            weights, truth = np.bincount(cell, weights), cells % width
        mass, squares = (np.bincount(truth, weights**power, width) for power in (1, 2))
        return label.ratio(mass**2, squares, 0.0).round(6)


class Outcome:
    def __init__(self, name: str, run: Run, task: Task, rows: SharedRows) -> None:
        self.run, self.task, self.rows = run, task, rows
        self.rule, self.decided = fit_rule(name, run, task)
        self.clipped_rows = 0
        self._counts: dict[bool, Counts] = {}
        self._retuned_counts: dict[bool, Counts] = {}
        self._values: dict[str, float] = {}
        self._influence: dict[str, Array] = {}

    def scores(self) -> Scores:
        return Scores(self.run.test, self.rule.transform, self.task.positive)

    def counts(self, uniform: bool = False) -> Counts:
        assert self.decided is not None
        if uniform not in self._counts:
            self._counts[uniform] = Counts.of(
                self.rows.truth, self.decided, self.rows.weights(uniform), len(self.task.classes)
            )
        return self._counts[uniform]

    @cached_property
    def train_recall(self) -> Array:
        train = self.run.train
        assert train is not None
        decided = self.rule.decide(train, self.task)
        assert decided is not None
        ones = np.ones(len(decided))
        return label.class_recall(
            Counts.of(self.task.truth(train.cases), decided, ones, len(self.task.classes))
        )

    @cached_property
    def retuned(self) -> Retuned | None:
        """The threshold as each resample would have chosen it, if it was chosen for a goal."""
        run, task = self.run, self.task
        if task.decision.goal is None or self.rule.cut is None:
            return None
        resampler = Resampler(run.validation.cases) if run.validation else self.rows.resampler
        rows = run.validation or run.test
        return retune(resampler, rows, task.weights(rows.cases, run.test.cases), self.rule, task)

    @cached_property
    def flags_everything(self) -> bool:
        rule = self.rule
        return (
            rule.cut is not None
            and not rule.shortfall
            and bool(self.scores().positive_score.min() >= rule.cut)
        )

    def _luck_of_tuning(self, metric: Metric) -> Array | float:
        """How far each resample's own threshold moves a label metric."""
        if self.retuned is None or metric.of_counts is None:
            return 0.0
        if metric.uniform not in self._retuned_counts:
            weights = self.rows.weights(metric.uniform)
            self._retuned_counts[metric.uniform] = self.retuned.counts(self.scores(), weights)
        values = metric.of_counts(self._retuned_counts[metric.uniform], self.task.roles)
        return np.resize(values - values.mean(), self.rows.resampler.count)

    def values(self, metrics: Iterable[Metric]) -> dict[str, float]:
        """Ask for several at once where possible: they share the work on the scores."""
        scores, found = None, {}
        for metric in metrics:
            if metric.id in self._values:
                pass
            elif metric.of_counts:
                value = metric.of_counts(self.counts(metric.uniform), self.task.roles)
                self._values[metric.id] = float(value)
            elif metric.of_scores:
                scores = scores or self.scores()
                for name, (estimate, rows) in metric.of_scores(scores, self.rows.weights()).items():
                    self._influence[name] = self.rows.resampler.unit_totals(rows)
                    self._values[name] = estimate
                if metric.id == "log_loss":
                    self.clipped_rows = scores.true_log_probability[1]
            else:
                recall = self.train_recall[self.task.roles.tail]
                known = recall[~np.isnan(recall)]
                self._values[metric.id] = float(known.mean()) if len(known) else np.nan
            found[metric.id] = self._values[metric.id]
        return found

    def resampled(self, metrics: list[Metric]) -> dict[str, Array]:
        values, counts, found = self.values(metrics), {}, {}
        for metric in metrics:
            if metric.of_counts:
                assert self.decided is not None
                if metric.uniform not in counts:
                    counts[metric.uniform] = self.rows.resampled_counts(
                        self.decided, metric.uniform
                    )
                by_rows = metric.of_counts(counts[metric.uniform], self.task.roles)
                found[metric.id] = by_rows + self._luck_of_tuning(metric)
            else:
                moves = self.rows.resampler.deviations(self._influence[metric.id])
                found[metric.id] = values[metric.id] + moves
        return found
