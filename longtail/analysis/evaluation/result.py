"""`evaluate`: the one route from a comparison and a decision to numbers.

A `Result` works everything out on first use and remembers it, so a page pays for what it shows.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from longtail.analysis.decisions.decision import Decision
from longtail.analysis.decisions.shifts import shift_obstacle
from longtail.analysis.decisions.task import resolve_task
from longtail.analysis.evaluation.outcome import Outcome, SharedRows
from longtail.analysis.metrics import counts as label
from longtail.analysis.metrics.catalogue import METRICS, Metric
from longtail.analysis.uncertainty.intervals import ALPHA, percentile_interval, recall_interval
from longtail.analysis.uncertainty.resampling import seed_noise
from longtail.errors import InputError
from longtail.predictions import Array, Comparison

_PER_CLASS: dict[str, Callable[[label.Counts], Array]] = {
    "recall": label.class_recall,
    "precision": label.class_precision,
    "f1": label.class_f,
}


def evaluate(comparison: Comparison, decision: Decision | None = None) -> "Result":
    return Result(comparison, decision or Decision())


class Result:
    """Values are means over seeds. What a source cannot support is NaN, and `reason` says why."""

    def __init__(self, comparison: Comparison, decision: Decision) -> None:
        self.comparison, self.decision = comparison, decision
        self.task = task = resolve_task(comparison, decision)
        if decision.best_shift_for and (
            obstacle := shift_obstacle(comparison, decision, METRICS[decision.best_shift_for])
        ):
            raise InputError(obstacle)
        self.names = list(comparison.models)
        self.outcomes: dict[str, list[Outcome]] = {}
        rows = None
        for index, (name, runs) in enumerate(comparison.models.items()):
            if rows is None or not comparison.paired:
                rows = SharedRows(runs[0].test.cases, task, seed=index)
            self.outcomes[name] = [Outcome(name, run, task, rows) for run in runs]
        self._draws: dict[tuple[str, str], Array] = {}

    @property
    def classes(self) -> tuple[str, ...]:
        return self.task.classes

    @cached_property
    def metrics(self) -> list[Metric]:
        """Those that this kind of task has, whether or not each model supports them."""
        absent = {"positive": self.task.positive is None, "prices": self.decision.prices is None}
        return [metric for metric in METRICS.values() if not absent.get(metric.needs or "")]

    @cached_property
    def rankable(self) -> list[Metric]:
        return [
            metric
            for metric in self.metrics
            if metric.direction and any(self.reason(name, metric) is None for name in self.names)
        ]

    def reason(self, name: str, metric: Metric) -> str | None:
        """Why a model has no value for a metric, and what would give it one."""
        outcome = self.outcomes[name][0]
        test = outcome.run.test
        match metric.needs:
            case "positive" | "prices" if metric not in self.metrics:
                return f"it needs --{'positive' if metric.needs == 'positive' else 'cost'}"
            case "scores" if test.predicted is not None:
                return "that takes a score for every class, not only the predicted one"
            case "confidence" if test.kind == "confidence" and not self.task.merged:
                pass
            case "probabilities" | "confidence" if not test.probabilistic:
                return f"that takes probabilities or logits, and these are of kind '{test.kind}'"
            case "counts" if self.task.train_counts is None:
                return "head and tail go by the training counts (--train-counts)"
            case "train rows" if outcome.run.train is None:
                return "that takes predictions on the training rows"
        if metric.of_scores is None and outcome.decided is None:
            return (
                "raw scores have no natural threshold (give --threshold, or a goal such as "
                "--maximize f1)"
            )
        return None

    def seed_values(self, name: str, metrics: Iterable[Metric]) -> dict[str, Array]:
        """One value a seed."""
        metrics = list(metrics)
        supported = [metric for metric in metrics if self.reason(name, metric) is None]
        by_seed = [outcome.values(supported) for outcome in self.outcomes[name]]
        return {m.id: np.array([values.get(m.id, np.nan) for values in by_seed]) for m in metrics}

    def value(self, name: str, metric: str) -> float:
        return float(self.seed_values(name, [METRICS[metric]])[metric].mean())

    def table(self, metrics: Sequence[Metric] | None = None) -> pd.DataFrame:
        """A row for each model and a column for each metric."""
        rows = [self.seed_values(name, metrics or self.metrics) for name in self.names]
        means = [{metric: values.mean() for metric, values in row.items()} for row in rows]
        return pd.DataFrame(means, index=pd.Index(self.names, name="model"))

    def draws(self, name: str, metrics: Sequence[Metric]) -> dict[str, Array]:
        """The seed mean on each resample of the test rows, plus a t draw for the seeds."""
        if missing := [metric for metric in metrics if (name, metric.id) not in self._draws]:
            values = self.seed_values(name, missing)
            defined = [metric for metric in missing if not np.isnan(values[metric.id]).any()]
            resampled = [outcome.resampled(defined) for outcome in self.outcomes[name]]
            for metric in missing:
                draws = np.full(self.resamples, np.nan)
                if metric in defined:
                    draws = np.mean([run[metric.id][: len(draws)] for run in resampled], axis=0)
                self._draws[name, metric.id] = draws + seed_noise(values[metric.id], len(draws))
        return {metric.id: self._draws[name, metric.id] for metric in metrics}

    @property
    def resamples(self) -> int:
        return min(runs[0].rows.resampler.count for runs in self.outcomes.values())

    def interval(self, name: str, metric: Metric) -> tuple[float, float]:
        """95%. Recalls get Wilson bounds, and the worst class gets simultaneous ones."""
        value = self.value(name, metric.id)
        if np.isnan(value):
            return np.nan, np.nan
        rows, roles = self.outcomes[name][0].rows.effective_rows, self.task.roles
        lone: dict[str, Array | list[int]] = {
            "recall": [1],
            "specificity": [0],
            "head_accuracy": roles.head,
            "tail_accuracy": roles.tail,
        }
        if metric.id == "worst_class_recall":
            bounds = recall_interval(self._recalls(name), rows, ALPHA / np.count_nonzero(rows))
            low, high = (float(np.nanmin(bound)) for bound in bounds)
        elif len(among := lone.get(metric.id, [])) == 1:
            low, high = (float(b[among[0]]) for b in recall_interval(self._recalls(name), rows))
        else:
            low, high = percentile_interval(self.draws(name, [metric])[metric.id])
        return max(min(low, value), metric.bounds[0]), min(max(high, value), metric.bounds[1])

    def per_class(self, name: str, measure: str = "recall") -> Array:
        """`recall`, `precision` or `f1`, in the order of `classes`."""
        outcomes = self.outcomes[name]
        if outcomes[0].decided is None:
            return np.full(len(self.classes), np.nan)
        values = [_PER_CLASS[measure](run.counts(uniform=measure == "recall")) for run in outcomes]
        return np.asarray(np.mean(values, axis=0)[self.task.shown])

    def per_class_interval(self, name: str) -> tuple[Array, Array]:
        low, high = recall_interval(self._recalls(name), self.outcomes[name][0].rows.effective_rows)
        return low[self.task.shown], high[self.task.shown]

    def test_rows(self, name: str) -> Array:
        truth = self.outcomes[name][0].rows.truth
        return np.bincount(truth, minlength=len(self.classes))[self.task.shown]

    def deployment_shares(self, name: str) -> Array:
        rows = self.outcomes[name][0].rows
        return np.bincount(rows.truth, rows.weights(), len(self.classes))[self.task.shown]

    def per_class_table(self) -> pd.DataFrame:
        """A row for each model and class."""
        frames = []
        for name in self.names:
            low, high = self.per_class_interval(name)
            columns = {"model": name, "class": self.classes, "test_rows": self.test_rows(name)}
            columns |= {"recall": self.per_class(name), "recall_low": low, "recall_high": high}
            columns |= {
                "precision": self.per_class(name, "precision"),
                "f1": self.per_class(name, "f1"),
            }
            frames.append(pd.DataFrame(columns))
        return pd.concat(frames, ignore_index=True)

    def _recalls(self, name: str) -> Array:
        outcomes = self.outcomes[name]
        if outcomes[0].decided is None:
            return np.full((1, len(self.classes)), np.nan)
        return np.array([label.class_recall(run.counts(uniform=True)) for run in outcomes])
