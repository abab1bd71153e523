"""The public Python API."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from longtail.analysis.decisions import checks, priors
from longtail.analysis.decisions.request import SETTINGS, Request
from longtail.analysis.evaluation import spending
from longtail.analysis.evaluation.effects import Effect, effects_of, effects_table
from longtail.analysis.evaluation.result import Result, check_columns, evaluate
from longtail.analysis.evaluation.segments import check_segments, segment_table
from longtail.analysis.evaluation.suspects import MOST_LISTED, confident_mistakes
from longtail.analysis.metrics.catalogue import Metric, find_metric
from longtail.analysis.metrics.scores import Scores, Transform
from longtail.errors import InputError
from longtail.panels import figures
from longtail.predictions import Array, Cases, Comparison
from longtail.readers.arrays import as_models, columns_of_cases, read_arrays, to_numpy
from longtail.readers.combine import combine, with_columns
from longtail.readers.details import TableDetails
from longtail.readers.files import ReadFile
from longtail.readers.given import Given
from longtail.readers.options import DataOptions, Options
from longtail.reports import data, rule, terminal, webpage
from longtail.sources import comparison_of, read_paths, read_prices, with_positive, with_training
from longtail.spelling import for_python
from longtail.text import class_name, count, listing
from longtail.wording.effects import effects_sentence
from longtail.wording.notes import all_notes
from longtail.wording.verdict import verdict

PathLike = str | Path
Shares = str | Mapping[Any, float]


class Report:
    """What `compare` and `compare_remedies` return. It shows itself in a notebook, and prints."""

    def __init__(self, result: Result) -> None:
        self._result = result

    @property
    def table(self) -> pd.DataFrame:
        """A row for each model and a column for each metric. What is undefined is NaN."""
        return self._result.table()

    @property
    def per_class(self) -> pd.DataFrame:
        """A row for each model and class: recall with its interval, precision and F1."""
        return self._result.per_class_table()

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
        """A row for each `model`, `column` and `value` of `by`: its `rows`, its `standing`, and
        each metric with its 95% interval. One rule is scored in them all."""
        self._check_segments()
        return segment_table(self._result)

    def cost_breakdown(self, model: str | None = None) -> pd.DataFrame:
        """A row for each true `class` and `action`, dearest first: its `rows`, its `share` of the
        cases and its part of the `cost` a case. It is the winner's by default."""
        name = self._model(model)
        if reason := self._result.reason(name, find_metric("cost")):
            raise InputError(f"{name} has no cost: {reason}.")
        return spending.breakdown(self._result, name)

    def mistakes(self, model: str | None = None, limit: int = MOST_LISTED) -> pd.DataFrame:
        """The most confident mistakes, with their ids and other columns. `row` counts from 1."""
        most = max(0, checks.whole_number(limit, "`--limit`"))
        return confident_mistakes(self._result, self._model(model), most)

    def ranking(self, metric: str | None = None) -> pd.DataFrame:
        """Best first: `model`, `rank`, `value`, its 95% interval `low` to `high`, `p_best`, and
        `standing`, which is 'could be best', 'clearly behind' or 'cannot meet the goal'."""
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
            self._result.confusion_counts(self._deciding(model)),
            index=pd.Index(classes, name="true"),
            columns=pd.Index([*classes, *review], name="predicted"),
        )

    def rule(self, model: str | None = None) -> dict[str, Any]:
        """A model's decision rule (the winner's by default), ready for `json.dump`.

        Its `decide` takes an array's columns in the order of its `classes`, which is sorted. Pass
        a data frame to have them matched by name.
        """
        return rule.export_rule(
            self._result, self._model(model or rule.default_model(self._result))
        )

    def to_dict(self) -> dict[str, Any]:
        """The same as `longtail report --format json`."""
        return data.json_report(self._result)

    def to_html(self, show_rows: bool = False) -> str:
        """One self-contained page, in which the metric switch and threshold slider work.

        Only with `show_rows` does it hold any of your rows: the surest mistakes, with every column.
        """
        return webpage.html_report(self._result, for_python, "Report.to_html()", show_rows)

    def plot_ranking(self, metric: str | None = None) -> go.Figure:
        if not self._result.ranking(self._metric(metric)).order:
            raise InputError(self.verdict(metric))
        return go.Figure(figures.ranking(self._result, self._metric(metric)))

    def plot_per_class(self) -> go.Figure:
        return go.Figure(figures.models_by_class(self._result, self._result.names))

    def plot_threshold(self, model: str | None = None) -> go.Figure:
        """Precision, recall and F1 against the threshold, with the cuts of any prices."""
        name = self._model(model)
        if self._result.sides is None or not self._result.has_scores(name):
            raise InputError("A threshold needs scores, and two classes or `--positive`.")
        return go.Figure(figures.against_threshold(self._result, name))

    def plot_cost(self, model: str | None = None) -> go.Figure:
        """`cost_breakdown` as a chart."""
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
        """`changes` as a chart."""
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
        return find_metric(checks.ranking_metric(name, "`--metric`"))

    def _model(self, name: str | None) -> str:
        name = name or self._result.shipping
        self._result.comparison.find(name)  # refuses an unknown one
        return name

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


def _several(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple | set | np.ndarray) else [value]


def _class_names(positive: object) -> list[str]:
    names = () if positive is None else checks.names(positive, "`--positive`")
    return [class_name(name) for name in names]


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
    key: str | None = None,
    model_column: str | Sequence[str] | None = None,
    split_column: str | None = None,
    weight: str | None = None,
    weight_kind: str | None = None,
    no_label: object = None,
    validation_labels: PathLike | Sequence[PathLike] | None = None,
    encoding: str | None = None,
) -> Comparison:
    """Read prediction files as `longtail report` does. Pass what it returns to `compare`.

    The keywords are the command line's options of the same names.
    """
    positives = _class_names(positive)
    options = Options(
        truth,
        tuple(_several(score)),
        kind,
        positives[0] if positives else None,
        group,
        None if score_class is None else class_name(score_class),
        key,
        tuple(_several(model_column)),
        split_column,
        weight,
        weight_kind,
        tuple(map(class_name, _several(no_label))),
    )
    files = [path for given in paths for path in _several(given)]
    read_files = read_paths(
        files,
        options,
        _several(labels),
        _several(validation),
        _several(validation_labels),
        encoding,
    )
    return with_positive(comparison_of(read_files, files), positives)


def compare(
    y_true: Any,
    models: Any = None,
    *,
    classes: Sequence[object] | None = None,
    kind: str | None = None,
    groups: Any = None,
    sample_weight: Any = None,
    weight_kind: str | None = None,
    no_label: object = None,
    validation: tuple[Any, Any] | tuple[Any, Any, Any] | None = None,
    train_counts: Mapping[Any, float] | Sequence[float] | None = None,
    score_prior: Mapping[str, Shares] | None = None,
    metric: str | None = None,
    assume: Any = None,
    tau: float | None = None,
    deployment: Any = None,
    positive: object = None,
    threshold: float | None = None,
    maximize: str | None = None,
    min_recall: float | None = None,
    min_precision: float | None = None,
    min_specificity: float | None = None,
    flag_share: float | None = None,
    cost: Any = None,
    cost_rows: str | None = None,
    by: Any = None,
    confident: bool = False,
    calibrate: bool = False,
    best_shift: bool = False,
    prevalence: float | None = None,
    model: str | None = None,
) -> Report:
    """Compare models on the same rows.

    Args:
        y_true: each row's true class, or what `read` returned.
        models: name to predictions: a score for each class, one score for the positive class, or
            predicted classes. Lists, arrays, frames and tensors all work.
        classes: the class of each score column, such as scikit-learn's `classes_`. The default is
            the true classes in sorted order. A frame's columns are matched by name.
        groups: a group for each row, where rows are not independent.
        sample_weight: how much each row counts. These are sampling weights, unless
            `weight_kind="count"` says that a row stands for that many independent cases.
        validation: `(y_true, models)` or `(y_true, models, sample_weight)` for other rows, to
            tune on. Else tuning is cross-fitted.
        train_counts: class to number of training rows, or the numbers in class order.
        score_prior: model to the prior its scores reflect, for models that were rebalanced.
        cost: `(miss, alarm)` or `(miss, alarm, review)`, each a number, an array with one a row or
            a column's name; or a table of true classes by actions, as a frame, an array or a path.
        by: what to segment the rows by: an array, a frame, a dict of arrays, or columns' names.

    The other keywords are the command line's options of the same names.

    Raises:
        InputError: with a message that names the cause.

    >>> report = compare([0, 0, 0, 1], {"a": [0.1, 0.2, 0.3, 0.4], "b": [0.1, 0.6, 0.7, 0.9]})
    >>> report.winner("accuracy"), report.winner("balanced_accuracy")
    ('a', 'b')
    """
    positives = _class_names(positive)
    given = Given(read_prices(cost, rows=cost_rows), by, cost_rows)
    settings: dict[str, Any] = dict(  # noqa: C408
        assume=assume,
        tau=tau,
        calibrate=calibrate,
        best_shift=best_shift,
        deployment=deployment,
        positive=tuple(positives),
        prevalence=prevalence,
        threshold=threshold,
        maximize=maximize,
        min_recall=min_recall,
        confident=confident,
        min_precision=min_precision,
        min_specificity=min_specificity,
        flag_share=flag_share,
        metric=metric or None,
        model=model,
    )
    if isinstance(y_true, Comparison):
        reading = models, classes, kind, groups, validation, sample_weight, weight_kind, no_label
        if any(given is not None for given in reading):
            raise InputError(
                "With the result of read(), say how to read the files in read() itself."
            )
        comparison = _with_arrays(y_true, given.columns)
    elif isinstance(y_true, str | Path):
        raise InputError("To compare files, read them first: compare(read('a.csv', 'b.csv')).")
    elif isinstance(classes, str):
        raise InputError("`classes` takes a list, with the class of each score column.")
    elif models is None:
        raise InputError("Give the models too, as in compare(y_true, {'name': scores}).")
    elif weight_kind is not None and sample_weight is None:
        raise InputError("`weight_kind` says what `sample_weight` holds, so give that too.")
    else:
        options = Options(
            kind=kind,
            positive=positives[0] if positives else None,
            weight_kind=weight_kind,
            no_label=tuple(map(class_name, _several(no_label))),
        )
        comparison = _from_arrays(
            y_true,
            as_models(models),
            classes,
            options,
            groups,
            sample_weight,
            validation,
            given.columns,
        )

    order = (
        comparison.classes
        if classes is None
        else [class_name(name) for name in to_numpy(classes).tolist()]
    )
    if score_prior is not None and not hasattr(score_prior, "items"):
        raise InputError("`--score-prior` takes a prior for each model, as in {'net': 'uniform'}.")
    reflected = {
        name: priors.as_prior(prior, "`--score-prior`")
        for name, prior in (score_prior or {}).items()
    }
    comparison = with_training(comparison, _count_pairs(train_counts, order), reflected)
    request = Request(**settings, cost=given.prices(order), by=given.by)
    if classes is None and (notes := given.order_notes(order)):
        comparison = replace(comparison, notes=(*comparison.notes, *notes))
    return Report(evaluate(comparison, request))


def compare_remedies(
    estimator: Any,
    X: Any,
    y: Any,
    remedies: Sequence[str] | str | None = None,
    folds: Any = 5,
    groups: Any = None,
    n_jobs: int | None = None,
    *,
    group: str | None = None,
    time: Any = None,
    split_column: str | None = None,
    resplit: bool = False,
    drop: Any = None,
    keep: Any = None,
    allow_resampled: bool = False,
    cost_rows: str | None = None,
    **options: Any,
) -> Report:
    """Does a remedy help this model on this data? It is scored on rows that it has not seen.

    All the remedies share the same folds. A pipeline's preprocessing, and any resampling, see only
    each fold's training rows. X gets the same checks as a table to train on: its own split is
    kept, sorted dates are split in time, a repeated id or a copied row stays in one fold, and an
    id is hidden from the estimator.

    Args:
        estimator: any scikit-learn classifier or pipeline. It is cloned, and left as it is.
        X, y: whatever its `fit` takes, and each row's class.
        remedies: of `reweight`, `resample`, `post-hoc`, `undersample`, `smote` (the default five),
            `reweight-sqrt` and `class-balanced`. `plain` is always there. The report's notes name
            any that the estimator cannot take.
        folds: how many; or a scikit-learn splitter; or None, for a single split.
        groups: a group for each row, such as a patient. A group's rows stay in one fold.
        group, time, split_column: a column of X, or "none". `time` may also be an array.
        resplit: pool the rows of X's own split, and split them afresh.
        drop, keep: columns of X to hide from the estimator, or to show to it.
        allow_resampled: go on, though X looks as if SMOTE had been run on it.
        n_jobs: how many folds to fit at once, as in scikit-learn.
        options: the decision keywords of `compare`, such as `metric` or `min_recall`.

    >>> from sklearn.datasets import make_classification
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = make_classification(400, weights=[0.9], random_state=0)
    >>> compare_remedies(LogisticRegression(), X, y, ["reweight", "smote"]).table.index.tolist()
    ['plain', 'reweight', 'smote']
    """
    from longtail.experiments.own_estimator import Trial  # brings in scikit-learn

    # The input is checked first, since the fits may take minutes.
    known = [name for name, setting in SETTINGS.items() if setting.help]
    if unknown := [name for name in options if name not in known]:
        raise InputError(
            f"compare_remedies has no option `{unknown[0]}`. It takes {', '.join(known)}."
        )
    options["positive"] = tuple(_class_names(options.get("positive")))
    given = Given(
        read_prices(options.pop("cost", None), rows=cost_rows), options.pop("by", None), cost_rows
    )
    if isinstance(groups, str):
        group, groups = groups, None
    arrays = {"groups": groups, "time": None if isinstance(time, str) else time}
    reading = DataOptions(
        group=group if groups is None else "given groups",
        time=time if arrays["time"] is None else "given time",
        split_column=split_column,
        resplit=resplit,
        drop=tuple(map(str, _several(drop))),
        keep=tuple(map(str, _several(keep))),
        allow_resampled=allow_resampled,
    )
    beside = {name: values for name, values in arrays.items() if values is not None}
    trial = Trial(estimator, X, y, _several(remedies) or None, folds, reading, beside)
    request = Request(**options, cost=given.prices(trial.classes), by=given.by)
    request.check_classes(trial.classes)
    if trial.own_remedy and request.assumed_prior:
        raise InputError(
            f"The estimator rebalances by itself ({trial.own_remedy}), so `--assume` and `--tau` "
            "would correct twice."
        )
    of_x = {name: X[name] for name in request.columns if name in getattr(X, "columns", ())}
    columns = columns_of_cases(of_x | given.columns, len(trial.truth), y)
    described = Cases(trial.classes, trial.truth, details=TableDetails((columns,)))
    check_columns(described, request)
    return Report(evaluate(trial.comparison(described, n_jobs), request))


def _with_arrays(comparison: Comparison, columns: Mapping[str, Any]) -> Comparison:
    """Beside files, an array goes by the order of the first one's test rows."""
    if not columns:
        return comparison
    if not comparison.paired:
        raise InputError("These models have different rows, so name a column in place of an array.")
    details = comparison.cases.details
    if taken := [name for name in columns if details and name in details.names]:
        raise InputError(
            f"The files have a column '{taken[0]}'. Give that name, or rename the array."
        )
    return with_columns(comparison, [columns_of_cases(columns, len(comparison.cases))])


def _from_arrays(
    y_true: Any,
    models: Mapping[str, Any],
    classes: Sequence[object] | None,
    options: Options,
    groups: Any,
    weights: Any,
    validation: Sequence[Any] | None,
    columns: Mapping[str, Any],
) -> Comparison:
    is_pair = isinstance(validation, tuple | list) and len(validation) in (2, 3)
    held_out = as_models(validation[1]) if is_pair and validation else {}
    if validation is not None and held_out.keys() != models.keys():
        raise InputError("`--validation` must be (y_true, models), with the same model names.")
    files = []
    for name, scores in models.items():
        test = read_arrays(y_true, name, scores, classes, options, groups, weights, columns)
        tuning = None
        if validation:
            model = test.models[0]
            same = replace(options, kind=model.read_as, positive=model.positive)
            y_held_out, _, *own_weights = validation
            tuning = read_arrays(
                y_held_out, name, held_out[name], classes, same, None, *own_weights
            )
        files.append(ReadFile(test, tuning))
    return replace(combine(files, list(models)), settings={})


def _count_pairs(counts: Any, classes: Sequence[str]) -> list[tuple[str, float]] | None:
    if counts is None:
        return None
    option = "`--train-counts`"
    if isinstance(counts, str):
        return list(priors.parse_pairs(counts, option))
    if hasattr(counts, "items"):
        return [(class_name(name), checks.number(rows, option)) for name, rows in counts.items()]
    numbers = [
        checks.number(rows, option) for rows in (counts if np.iterable(counts) else [counts])
    ]
    if len(numbers) != len(classes):
        raise InputError(
            f"{option} has {count(len(numbers), 'number')} for {len(classes)} classes."
        )
    return list(zip(classes, numbers, strict=True))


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
    tau = checks.tau(tau, "`--tau`")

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
