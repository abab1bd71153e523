"""The public Python API."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from longtail.analysis.decisions import priors
from longtail.analysis.decisions.decision import Decision, make_decision
from longtail.analysis.evaluation.operating import OperatingPoints
from longtail.analysis.evaluation.ranking import Ranking
from longtail.analysis.evaluation.result import evaluate
from longtail.analysis.metrics.scores import Scores, Transform
from longtail.charts import classes as class_charts
from longtail.charts import curves
from longtail.charts import models as model_charts
from longtail.charts.bands import Bands
from longtail.charts.theme import model_colours
from longtail.errors import InputError
from longtail.predictions import Array, Comparison
from longtail.readers.arrays import as_models, read_arrays, to_numpy
from longtail.readers.combine import combine
from longtail.readers.files import ReadFile
from longtail.readers.models import Options
from longtail.reports import data, rule, terminal, webpage
from longtail.sources import find_model, read_paths, with_positive, with_training
from longtail.text import class_name

PathLike = str | Path
Shares = str | Mapping[Any, float]


class Report:
    """What `compare` returns. It displays itself in a notebook and prints as text."""

    def __init__(self, ranking: Ranking) -> None:
        self._ranking, self._result = ranking, ranking.result

    @property
    def table(self) -> pd.DataFrame:
        """A row for each model and a column for each metric. What is undefined is NaN."""
        return self._result.table()

    @property
    def per_class(self) -> pd.DataFrame:
        """A row for each model and class: recall with its interval, precision and F1."""
        return self._result.per_class_table()

    @property
    def notes(self) -> list[str]:
        """How the input was read, and why any value is undefined."""
        return [note.message for note in data.report_notes(self._ranking)]

    def ranking(self, metric: str | None = None) -> pd.DataFrame:
        """Best first: `model`, `rank`, `value`, its 95% interval `low` to `high`, and `p_best`."""
        return self._by(metric).table()

    def winner(self, metric: str | None = None) -> str | None:
        """The leader, even if the lead is too close to call. None if no model has the metric."""
        return self._by(metric).leader

    def verdict(self, metric: str | None = None) -> str:
        """Who wins, and whether the lead is clear, in a sentence."""
        return self._by(metric).verdict()

    def rule(self, model: str | None = None) -> dict[str, Any]:
        """A model's decision rule (the winner's by default), ready for `json.dump`."""
        return rule.export_rule(self._result, self._model(model))

    def to_dict(self) -> dict[str, Any]:
        """The same as `longtail report --format json`."""
        return data.json_report(self._ranking)

    def to_html(self) -> str:
        """One self-contained page, in which the metric switch and threshold slider work."""
        return webpage.html_report(self._ranking)

    def plot_ranking(self, metric: str | None = None) -> go.Figure:
        ranking = self._by(metric)
        if ranking.leader is None:
            raise InputError(ranking.verdict())
        return model_charts.ranking(
            ranking.table(), ranking.metric, model_colours(self._result.names)
        )

    def plot_per_class(self) -> go.Figure:
        result, counts = self._result, self._result.task.train_counts
        bands = Bands(
            result.classes, result.test_rows(result.names[0]) if counts is None else counts
        )
        recalls = {name: result.per_class(name) for name in result.names}
        return class_charts.models_by_class(bands, recalls, model_colours(result.names))

    def plot_threshold(self, model: str | None = None) -> go.Figure:
        """Precision, recall and F1 against the threshold."""
        outcome = self._result.outcomes[self._model(model)][0]
        if outcome.task.positive is None or outcome.run.test.predicted is not None:
            raise InputError("A threshold needs scores, and two classes or positive=.")
        points, cut = OperatingPoints(outcome), outcome.rule.cut
        return curves.against_threshold(
            points, None if cut is None else points.table(np.array([cut])).iloc[0]
        )

    def __repr__(self) -> str:
        return terminal.text_report(self._ranking)

    def _repr_html_(self) -> str:
        table = self.table.dropna(axis=1, how="all").to_html(
            float_format="{:.3f}".format, na_rep="–"
        )
        notes = "".join(f"<li>{html.escape(note)}</li>" for note in self.notes)
        return (
            '<div class="tex2jax_ignore '
            f'mathjax_ignore"><p><b>{html.escape(self.verdict())}</b></p>'
            f"{table}<details><summary>Notes</summary><ul>{notes}</ul></details></div>"
        )

    def _by(self, metric: str | None) -> Ranking:
        return self._ranking if metric is None else Ranking(self._result, metric)

    def _model(self, name: str | None) -> str:
        return find_model(
            self._result.comparison, name or self.winner() or self._result.names[0], "model"
        )


def _several(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple | set | np.ndarray) else [value]


def read(
    *paths: PathLike,
    truth: str | None = None,
    score: str | Sequence[str] | None = None,
    kind: str | None = None,
    positive: object = None,
    labels: PathLike | Sequence[PathLike] | None = None,
    validation: PathLike | Sequence[PathLike] | None = None,
    group: str | None = None,
    score_class: object = None,
) -> Comparison:
    """Read prediction files as `longtail report` does. Pass what it returns to `compare`.

    The keywords are the command line's options of the same names.
    """
    options = Options(
        truth,
        tuple(_several(score)),
        kind,
        None if positive is None else class_name(positive),
        group,
        None if score_class is None else class_name(score_class),
    )
    files = [path for given in paths for path in _several(given)]
    comparison = combine(read_paths(files, options, _several(labels), _several(validation)))
    return with_positive(comparison, positive, "positive")


def compare(
    y_true: Any,
    models: Any = None,
    *,
    classes: Sequence[object] | None = None,
    kind: str | None = None,
    groups: Any = None,
    validation: tuple[Any, Any] | None = None,
    train_counts: Mapping[Any, float] | Sequence[float] | None = None,
    score_prior: Mapping[str, Shares] | None = None,
    metric: str | None = None,
    assume: Shares | None = None,
    tau: float | None = None,
    deployment: Shares | None = None,
    positive: object = None,
    threshold: float | None = None,
    maximize: str | None = None,
    min_recall: float | None = None,
    min_precision: float | None = None,
    min_specificity: float | None = None,
    flag_share: float | None = None,
    cost: tuple[float, float] | None = None,
    confident: bool = False,
    calibrate: bool = False,
    best_shift: bool = False,
) -> Report:
    """Compare models on the same rows.

    Args:
        y_true: each row's true class, or what `read` returned.
        models: name to predictions: a score for each class, one score for the positive class, or
            predicted classes. Lists, arrays, frames and tensors all work.
        classes: the class of each score column, such as scikit-learn's `classes_`. The default is
            the true classes in sorted order. A frame's columns are matched by name.
        groups: a group for each row, where rows are not independent.
        validation: `(y_true, models)` for other rows, to tune on. Else tuning is cross-fitted.
        train_counts: class to number of training rows, or the numbers in class order.
        score_prior: model to the prior its scores reflect, for models that were rebalanced.

    The other keywords are the command line's options of the same names.

    Raises:
        InputError: with a message that names the cause.

    >>> report = compare([0, 0, 0, 1], {"a": [0.1, 0.2, 0.3, 0.4], "b": [0.1, 0.6, 0.7, 0.9]})
    >>> report.winner("accuracy"), report.winner("balanced_accuracy")
    ('a', 'b')
    """
    positives = [class_name(name) for name in _several(positive)]
    if isinstance(y_true, Comparison):
        if any(given is not None for given in (models, classes, kind, groups, validation)):
            raise InputError(
                "With the result of read(), say how to read the files in read() itself."
            )
        comparison = y_true
    elif isinstance(y_true, str | Path):
        raise InputError("To compare files, read them first: compare(read('a.csv', 'b.csv')).")
    elif models is None:
        raise InputError("Give the models too, as in compare(y_true, {'name': scores}).")
    else:
        options = Options(kind=kind, positive=positives[0] if positives else None)
        comparison = _from_arrays(y_true, as_models(models), classes, options, groups, validation)

    order = (
        comparison.classes
        if classes is None
        else [class_name(name) for name in to_numpy(classes).tolist()]
    )
    reflected = {
        name: priors.as_prior(prior, "score_prior") for name, prior in (score_prior or {}).items()
    }
    comparison = with_training(comparison, _count_pairs(train_counts, order), reflected)
    decision = make_decision(
        assume=assume,
        tau=tau,
        deployment=deployment,
        positive=positives or _several(comparison.positive),
        threshold=threshold,
        maximize=maximize,
        min_recall=min_recall,
        min_precision=min_precision,
        min_specificity=min_specificity,
        flag_share=flag_share,
        cost=cost,
        confident=confident,
        calibrate=calibrate,
    )
    metric = metric or decision.default_metric
    decision = replace(decision, best_shift_for=metric) if best_shift else decision
    return Report(Ranking(evaluate(comparison, decision), metric))


def _from_arrays(
    y_true: Any,
    models: Mapping[str, Any],
    classes: Sequence[object] | None,
    options: Options,
    groups: Any,
    validation: tuple[Any, Any] | None,
) -> Comparison:
    held_out = as_models(validation[1]) if validation else {}
    if validation and held_out.keys() != models.keys():
        raise InputError("validation must be (y_true, models), with the same model names.")
    files = []
    for name, scores in models.items():
        test, tuning = read_arrays(y_true, name, scores, classes, options, groups), None
        if validation:
            model = test.models[0]
            same = replace(options, kind=model.predictions.kind, positive=model.positive)
            tuning = read_arrays(validation[0], name, held_out[name], classes, same)
        files.append(ReadFile(test, tuning))
    return replace(combine(files, list(models)), settings={})


def _count_pairs(counts: Any, classes: Sequence[str]) -> list[tuple[str, float]] | None:
    if counts is None:
        return None
    if isinstance(counts, str):
        return list(priors.parse_pairs(counts, "train_counts"))
    if hasattr(counts, "items"):
        return [(class_name(name), float(rows)) for name, rows in counts.items()]
    if len(counts) != len(classes):
        raise InputError(f"train_counts has {len(counts)} numbers for {len(classes)} classes.")
    return list(zip(classes, map(float, counts), strict=True))


def adjust_prior(
    scores: Any,
    training_prior: Sequence[float],
    assumed_prior: Sequence[float] | None = None,
    *,
    tau: float = 1.0,
    kind: str | None = None,
) -> Array:
    """Probabilities under another class prior, by Bayes' rule: `z + tau * (log q - log p)`.

    Args:
        scores: probabilities or logits, (rows, classes), or (rows,) for the second of two classes.
        training_prior: the counts or shares that the scores reflect, in column order.
        assumed_prior: the counts or shares to assume instead. The default is uniform.
        kind: `probability`, `log-probability` or `logit`. It is guessed if left out.

    Returns:
        Probabilities, in the shape of `scores`.

    >>> adjust_prior([[0.8, 0.2]], training_prior=[900, 100]).round(3).tolist()
    [[0.308, 0.692]]
    """
    array = to_numpy(scores)
    width = array.shape[1] if array.ndim == 2 and array.shape[1] > 1 else 2
    names = tuple(map(str, range(width)))
    Decision(tau=tau)  # refuses a tau that is out of range

    def shares(given: Any, option: str) -> Array:
        if hasattr(given, "keys") or isinstance(given, str) or len(given) != width:
            raise InputError(
                f"{option} needs {width} numbers, as a list in the order of the columns."
            )
        mass = priors.per_class(list(zip(names, map(float, given), strict=True)), names, option)
        return np.asarray(mass / mass.sum())

    reflected = shares(training_prior, "training_prior")
    assumed = shares(np.ones(width) if assumed_prior is None else assumed_prior, "assumed_prior")
    unlabelled = np.zeros(len(array), dtype=int)
    options = Options(
        kind=kind
        or ("probability" if array.dtype.kind in "iub" and array.size == len(array) else None)
    )
    rows = read_arrays(unlabelled, "scores", array, names, options).models[0].predictions
    if not rows.probabilistic:
        raise InputError(
            "adjust_prior needs probabilities or logits. For logits, give kind='logit'."
        )
    adjusted = np.exp(
        Scores(rows, Transform(priors.adjustment(reflected, assumed, tau))).log_probabilities
    )
    return adjusted if array.size > len(array) else adjusted[:, 1].reshape(array.shape)
