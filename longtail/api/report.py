"""`Report`: a result, as Python users see it."""

import html
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from longtail.analysis.decisions import checks
from longtail.analysis.evaluation import costs, diagnostics
from longtail.analysis.evaluation.effects import Effect, effects_of, effects_table
from longtail.analysis.evaluation.mixes import ask_about_mixes
from longtail.analysis.evaluation.result import Result
from longtail.analysis.evaluation.segments import check_segments, segment_table
from longtail.analysis.evaluation.suspects import MOST_LISTED, confident_mistakes
from longtail.analysis.metrics.catalogue import Metric, find_metric
from longtail.errors import InputError
from longtail.panels import figures
from longtail.predictions import Array, Predictions
from longtail.reports import data, rule, terminal, webpage
from longtail.spelling import for_python
from longtail.text import described, listing
from longtail.wording.effects import effects_sentence
from longtail.wording.notes import all_notes
from longtail.wording.verdict import verdict


class Report:
    """The result of comparing models: its tables, verdict, charts and decision rules.

    `compare`, `compare_remedies` and `experiment` return one, and a notebook shows it.

    >>> from longtail import compare
    >>> report = compare([0, 0, 0, 1], {"a": [0.1, 0.2, 0.6, 0.9]})
    >>> print(report.table.loc["a", "recall"], report.table.loc["a", "precision"])
    1.0 0.5
    """

    def __init__(self, result: Result, refit: Callable[[str], Any] | None = None) -> None:
        self._result, self._refit = result, refit

    @property
    def table(self) -> pd.DataFrame:
        """A row for each model and a column for each metric. What is undefined is NaN."""
        return self._result.table()

    @property
    def per_class(self) -> pd.DataFrame:
        """A row for each model and class: recall with its interval, precision and F1."""
        return diagnostics.per_class_table(self._result)

    @property
    def changes(self) -> pd.DataFrame:
        """What each other model changes from the one called `plain`, with paired 95% intervals.

        A row for each `model` and `effect`: `as_it_comes`, `best_boundary`, `ranking` and
        `calibration`. `change` is in `metric`, and `verdict` is 'better', 'worse' or 'unclear'.
        """
        return effects_table(self._effects())

    @property
    def notes(self) -> list[str]:
        """Warnings, then how the input was read and why any value is undefined."""
        return [for_python(note.message) for note in all_notes(self._result)]

    @property
    def segments(self) -> pd.DataFrame:
        """A table of each model's one rule in each segment.

        It has a row for each `model`, `column` and `value` of `by`: its `rows`, its `standing`, and
        each metric with its 95% interval.
        """
        self._check_segments()
        return segment_table(self._result)

    @property
    def classes(self) -> list[str]:
        """The class of each column of `scores`, and of each number in `truth`."""
        return list(self._result.comparison.classes)

    def scores(
        self, model: str | None = None, seed: int | None = None, split: str = "test"
    ) -> Array:
        """One run's scores, (rows, classes), before any option such as `tau` or `calibrate`.

        An experiment's are logits. Others keep their kind, so probabilities stay probabilities.

        Args:
            model: the winner by default.
            seed: which of an experiment's runs. The default is its first.
            split: "test", or "validation" for the rows to tune on.

        >>> from longtail import compare
        >>> report = compare(["ok", "spam"], {"a": [0.25, 0.5]}, positive="spam")
        >>> report.classes, report.truth().tolist(), report.scores("a").tolist()
        (['ok', 'spam'], [0, 1], [[0.75, 0.25], [0.5, 0.5]])
        """
        name = self._model(model)
        rows = self._predictions(name, seed, split)
        if rows.scores is None or rows.predicted is not None:
            raise InputError(f"{name} gives its predicted class, and no score for each class.")
        return rows.scores.copy()

    def truth(
        self, model: str | None = None, seed: int | None = None, split: str = "test"
    ) -> Array:
        """The true class of each row of `scores`, as its place in `classes`."""
        return self._predictions(self._model(model), seed, split).truth.astype(np.int64)

    def cost_breakdown(self, model: str | None = None) -> pd.DataFrame:
        """A table of where a model's cost comes from, the winner's by default.

        It has a row for each true `class` and `action`, dearest first: its `rows`, its `share` of
        the cases and its part of the `cost` a case.
        """
        name = self._model(model)
        if reason := self._result.reason(name, find_metric("cost")):
            raise InputError(f"{name} has no cost: {reason}.")
        return costs.breakdown(self._result, name)

    def mistakes(self, model: str | None = None, limit: int = MOST_LISTED) -> pd.DataFrame:
        """The most confident mistakes, with their ids and other columns. `row` counts from 1."""
        most = max(0, checks.whole_number(limit, "`--limit`"))
        return confident_mistakes(self._result, self._model(model), most)

    def ranking(self, metric: str | None = None) -> pd.DataFrame:
        """A table of the models by a metric, best first.

        It has `model`, `rank`, `value`, its 95% interval `low` to `high`, `p_best`, and `standing`,
        which is 'could be best', 'clearly behind' or 'cannot meet the goal'.
        """
        return self._result.standings(self._metric(metric))

    def winner(self, metric: str | None = None) -> str | None:
        """The leader, even if the lead is too close to call.

        None if no model has the metric, or none meets the goal.
        """
        return self._result.ranking(self._metric(metric)).winner

    def verdict(self, metric: str | None = None) -> str:
        """Who leads, who else could be best and who is clearly behind."""
        return for_python(verdict(self._result, self._metric(metric)))

    def confusion_matrix(self, model: str | None = None) -> pd.DataFrame:
        """Test rows by true class (down) and decision (across), for the winner by default."""
        classes, pricing = self._result.classes, self._result.pricing
        review = [listing(pricing.queues, last="or")] if pricing and pricing.queues else []
        return pd.DataFrame(
            diagnostics.confusion_counts(self._result, self._deciding(model)),
            index=pd.Index(classes, name="true"),
            columns=pd.Index([*classes, *review], name="predicted"),
        )

    def rule(self, model: str | None = None) -> dict[str, Any]:
        """A model's decision rule (the winner's by default), ready for `json.dump`.

        `longtail.load_rule` applies it, to scores that are laid out as the model's were here.
        """
        return rule.export_rule(
            self._result, self._model(model or rule.default_model(self._result))
        )

    def estimator(self, model: str | None = None) -> Any:
        """The winner of `compare_remedies`, or `model`, refitted on all the rows.

        Its `predict` applies the rule and gives your own labels. Its `predict_proba` is the
        model's own, which is what `rule` takes. With two classes and one threshold it is made of
        scikit-learn's parts alone. It is frozen, so `fit` changes nothing.

        >>> from sklearn.naive_bayes import GaussianNB
        >>> from longtail import compare_remedies
        >>> X = np.random.default_rng(0).normal(size=(300, 2))
        >>> y = np.where(X.sum(axis=1) > 1.5, "fraud", "ok")
        >>> report = compare_remedies(GaussianNB(), X, y, "reweight", min_recall=0.8)
        >>> report.estimator().predict([[2, 2], [-1, 0]]).tolist()
        ['fraud', 'ok']
        """
        if self._refit is None:
            raise InputError(
                "Only compare_remedies has a model to refit. For yours, apply its rule(): see "
                "longtail.load_rule."
            )
        from longtail.api.classifier import with_rule  # brings in scikit-learn

        name = self._model(model or rule.default_model(self._result))
        if not self._result.has_scores(name):  # it gives only labels, so it has no rule
            return self._refit(name)
        document = self.rule(name)  # first, since it may be refused
        return with_rule(self._refit(name), document)

    def to_dict(self) -> dict[str, Any]:
        """The whole report as plain values, as `longtail report --format json` gives it."""
        return data.json_report(self._result)

    def to_html(self, show_rows: bool = False) -> str:
        """One self-contained page, in which the metric switch and threshold slider work.

        Only with `show_rows` does it hold any of your rows: the surest mistakes, with every column.
        """
        return webpage.html_report(self._result, for_python, "Report.to_html()", show_rows)

    def plot_ranking(self, metric: str | None = None) -> go.Figure:
        """A chart of each model's gap to the leader, and how much of it could be chance."""
        if not self._result.ranking(self._metric(metric)).order:
            raise InputError(self.verdict(metric))
        return go.Figure(figures.ranking(self._result, self._metric(metric)))

    def plot_per_class(self) -> go.Figure:
        """A chart of each model's accuracy in each class, from common to rare."""
        return go.Figure(figures.models_by_class(self._result, self._result.names))

    def plot_threshold(self, model: str | None = None) -> go.Figure:
        """Precision, recall and F1 against the threshold, with the cuts of any prices."""
        name = self._model(model)
        if self._result.binarisation is None or not self._result.has_scores(name):
            raise InputError("A threshold needs scores, and two classes or `--positive`.")
        return go.Figure(figures.against_threshold(self._result, name))

    def plot_cost(self, model: str | None = None) -> go.Figure:
        """A chart of `cost_breakdown`."""
        return go.Figure(figures.cost(self.cost_breakdown(model)))

    def plot_segments(self, model: str | None = None) -> go.Figure:
        """One model's `segments`, beside its overall values and the goal."""
        self._check_segments()
        name = self._model(model)
        if (check := check_segments(self._result, name)) is None:
            raise InputError(
                f"{name} has raw scores, so its segments need `--threshold` or a goal."
            )
        return go.Figure(figures.segments(self._result, name, check))

    def plot_changes(self) -> go.Figure:
        """A chart of `changes`."""
        return go.Figure(figures.effects(self._result, self._effects()))

    def plot_confusion(self, model: str | None = None) -> go.Figure:
        """Where each true class's rows go, as shares of that class."""
        return go.Figure(figures.confusion(self._result, self._deciding(model)))

    def plot_calibration(self, model: str | None = None) -> go.Figure:
        """What was claimed against what happened, for one model or for all that can have it."""
        result, ece = self._result, find_metric("ece")
        names = result.names if model is None else [self._model(model)]
        able = [name for name in names if result.reason(name, ece) is None]
        if not able:
            raise InputError(f"There is no calibration plot: {result.reason(names[0], ece)}.")
        return go.Figure(figures.calibration(result, able))

    def __repr__(self) -> str:
        return terminal.text_report(self._result, for_python)

    def _repr_html_(self) -> str:
        values = self.table.dropna(axis=1, how="all")
        table = values.to_html(float_format="{:.3f}".format, na_rep="–")
        warnings = notes = ""
        for note in all_notes(self._result):
            message = html.escape(for_python(note.message))
            if note.level == "warning":
                warnings += f"<p>Warning: {message}</p>"
            else:
                notes += f"<li>{message}</li>"
        effects = effects_of(self._result)
        changes = html.escape(effects_sentence(self._result, effects))
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><b>{html.escape(self.verdict())}</b></p><p>{changes}</p>"
            f"{warnings}{table}<details><summary>Notes</summary><ul>{notes}</ul></details></div>"
        )

    def _metric(self, name: str | None) -> Metric:
        if name is None:
            return self._result.metric
        metric = find_metric(checks.ranking_metric(name, "`--metric`"))
        ask_about_mixes(self._result, metric)
        return metric

    def _model(self, name: str | None) -> str:
        name = name or self._result.shipping
        self._result.comparison.find(name)  # refuses an unknown one
        return name

    def _predictions(self, name: str, seed: int | None, split: str) -> Predictions:
        comparison = self._result.comparison
        run = comparison.find(name)[comparison.run_index(seed)]
        if split not in ("test", "validation"):
            raise InputError(f"`split` is 'test' or 'validation', not {described(split)}.")
        rows = run.test if split == "test" else run.validation
        if rows is None:
            raise InputError(f"{name} has no validation rows.")
        return rows

    def _deciding(self, name: str | None) -> str:
        name = self._model(name)
        if reason := self._result.reason(name, find_metric("accuracy")):
            raise InputError(f"{name} has no confusion matrix: {reason}.")
        return name

    def _check_segments(self) -> None:
        if not self._result.request.by:
            raise InputError("Segments need a column to go by. Give `--by`.")

    def _effects(self) -> list[Effect]:
        if effects := effects_of(self._result):
            return effects
        raise InputError("Changes are measured from a model called 'plain', to at least one other.")
