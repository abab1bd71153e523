"""`read` and `compare`: for predictions that the user has already."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from longtail.analysis.decisions import checks, priors
from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.mixes import ask_about_mixes
from longtail.analysis.evaluation.result import evaluate
from longtail.api.keywords import PathLike, check_keywords, class_names, options_from, several
from longtail.api.report import Report
from longtail.errors import InputError
from longtail.predictions import Comparison
from longtail.readers.arrays import as_models, columns_of_cases, read_arrays, to_numpy
from longtail.readers.combine import combine, with_columns
from longtail.readers.details import has_columns
from longtail.readers.files import ReadFile
from longtail.readers.given import Given
from longtail.readers.options import Options
from longtail.readers.predicted.checks import check_readings
from longtail.sources import comparison_of, read_paths, read_prices, with_positive, with_training
from longtail.text import class_name, count

Shares = str | Mapping[Any, float]


@dataclass(frozen=True, eq=False)
class FromFiles(Comparison):
    """A comparison that `read` made, with the `options` that it was read by.

    It may be read again, since only `compare` is told which columns hold prices or segments.
    """

    options: Options = field(default_factory=Options)


def read(*paths: PathLike, positive: object = None, **options: Any) -> Comparison:
    """Read prediction files as `longtail report` does. Pass what it returns to `compare`.

    Args:
        paths: the files, each with one or more models' predictions.
        positive: the positive class, or a list of them.
        options: the command line's options of the same names, such as `truth`, `score`, `labels`
            and `validation`. One that can be repeated there takes a list.

    Raises:
        InputError: with a message that names the cause. If a file can be read in several ways,
            the message lists the keywords for each.

    >>> import tempfile
    >>> import pandas as pd
    >>> rows = pd.DataFrame({"actual": ["ok", "ok", "fraud"], "p_fraud": [0.1, 0.3, 0.8]})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rows.to_csv(f"{folder}/forest.csv", index=False)
    ...     compare(read(f"{folder}/forest.csv")).winner()
    'forest'
    """
    check_keywords("read", options, ["positive", *Options.declared()])
    files = [path for given in paths for path in several(given)]
    return _read(files, options_from(Options, options), class_names(positive))


def _read(files: Sequence[PathLike], options: Options, positives: Sequence[str]) -> FromFiles:
    options = replace(options, positive=next(iter(positives), None))
    comparison = with_positive(comparison_of(read_paths(files, options), files), positives)
    own = {each.name: getattr(comparison, each.name) for each in fields(comparison)}
    return FromFiles(**own, options=options)


def _show_keywords(function: Any) -> None:
    """For `help` and editors, which would otherwise show only `**options`."""
    *own, _ = inspect.signature(function).parameters.values()
    keyword = inspect.Parameter.KEYWORD_ONLY
    declared = [inspect.Parameter(name, keyword, default=None) for name in Options.declared()]
    function.__signature__ = inspect.Signature([*own, *declared], return_annotation=Comparison)


_show_keywords(read)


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
    score_class: object = None,
    allow_backwards: bool = False,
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
    confident: bool = True,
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
        kind: what the predictions are: "probability", "log-probability", "logit", "score",
            "confidence" or "label". By default it is told from their values.
        groups: a group for each row, where rows are not independent.
        sample_weight: how much each row counts.
        weight_kind: "sampling", the default, if a weighted row is still one case; or "count", if
            it stands for that many independent cases.
        no_label: the value in `y_true` that marks a row with no label, such as -1.
        score_class: the class that a lone score is for.
        allow_backwards: go on, though a model is clearly worse than chance.
        validation: `(y_true, models)` or `(y_true, models, sample_weight)` for other rows, to
            tune on. Else tuning is cross-fitted.
        train_counts: class to number of training rows, or the numbers in class order.
        score_prior: model to the prior its scores reflect, for models that were rebalanced.
        metric: the id of the metric to rank by. The default is "balanced_accuracy", or what suits
            the goal or the prices.
        assume: the prior to adjust the scores to: "training", "uniform", "reversed", "estimate",
            or a share for each class. It needs `train_counts`, unless the scores are calibrated.
        tau: how much of that adjustment to apply. Alone, it implies `assume="uniform"`.
        deployment: the class mix to score under: "test" (the rows' own, and the default),
            "training", "uniform", "reversed", or a share for each class.
        positive: the positive class, or a list of classes to score as one against the rest.
        threshold: flag the scores from this up. The default for probabilities is 0.5.
        maximize: choose each model's threshold for the best of this metric, such as "f1" or "f2".
        min_recall: choose each model's threshold to reach this recall.
        min_precision: choose each model's threshold to reach this precision.
        min_specificity: choose each model's threshold to reach this specificity.
        flag_share: choose each model's threshold to flag at most this share of the cases.
        cost: `(miss, alarm)` or `(miss, alarm, review)`, each a number, an array with one a row or
            a column's name; or a table of true classes by actions, as a frame, an array or a path.
        cost_rows: what the rows of a table of prices are: "true" classes, or "predicted" ones.
        by: what to segment the rows by: an array, a frame, a dict of arrays, or columns' names.
        confident: meet a required rate or share with 95% confidence. False only aims at it.
        calibrate: first fit a temperature, and a bias for each class.
        best_shift: give each model the boundary shift that is best for `metric`.
        prevalence: the positives' share in deployment. The mix within each side stays.
        model: the name of one model, to report on it alone.

    Raises:
        InputError: with a message that names the cause.

    >>> report = compare([0, 0, 0, 1], {"a": [0.1, 0.2, 0.3, 0.4], "b": [0.1, 0.6, 0.7, 0.9]})
    >>> report.winner("accuracy"), report.winner("balanced_accuracy")
    ('a', 'b')

    With a goal, each model gets its own threshold, and the winner's rule can be shipped:

    >>> truth, scores = ["ok", "ok", "spam"] * 20, [0.1, 0.25, 0.75] * 20
    >>> report = compare(truth, {"a": scores}, positive="spam", maximize="f1")
    >>> report.rule()["threshold"]
    0.5
    """
    positives = class_names(positive)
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
    reading = dict(  # noqa: C408
        kind=kind,
        weight_kind=weight_kind,
        no_label=no_label,
        score_class=score_class,
        allow_backwards=allow_backwards or None,
    )
    if isinstance(y_true, Comparison):
        arrays = models, classes, groups, validation, sample_weight
        if any(given is not None for given in (*arrays, *reading.values())):
            raise InputError(
                "With the result of read(), say how to read the files in read() itself."
            )
        comparison = _with_arrays(_with_columns_free(y_true, given), given.columns)
    elif isinstance(y_true, str | Path):
        raise InputError("To compare files, read them first: compare(read('a.csv', 'b.csv')).")
    elif isinstance(classes, str):
        raise InputError("`classes` takes a list, with the class of each score column.")
    elif models is None:
        raise InputError("Give the models too, as in compare(y_true, {'name': scores}).")
    elif weight_kind is not None and sample_weight is None:
        raise InputError("`weight_kind` says what `sample_weight` holds, so give that too.")
    else:
        options = replace(options_from(Options, reading), positive=next(iter(positives), None))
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
    source_priors = {
        name: priors.as_prior(prior, "`--score-prior`")
        for name, prior in (score_prior or {}).items()
    }
    comparison = with_training(comparison, _count_pairs(train_counts, order), source_priors)
    request = Request(**settings, cost=given.prices(order), by=given.by)
    if classes is None and (notes := given.order_notes(order)):
        comparison = replace(comparison, notes=(*comparison.notes, *notes))
    result = evaluate(comparison, request)
    ask_about_mixes(result, result.metric)
    return Report(result)


def _with_columns_free(comparison: Comparison, given: Given) -> Comparison:
    """Read again if a column that is named for prices or segments was taken for a model's."""
    if not isinstance(comparison, FromFiles):
        return comparison
    asked = Request(cost=given.prices(comparison.classes), by=given.by)
    named = tuple(name for name in asked.columns if name not in given.columns)
    if has_columns(comparison.cases, named):
        return comparison
    files = several(comparison.settings["files"])
    positives = comparison.positive if comparison.options.positive else ()
    return _read(files, replace(comparison.options, describing=named), positives)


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
    check_readings([file.test for file in files], options)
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
