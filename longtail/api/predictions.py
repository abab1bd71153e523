"""`read` and `compare`: for predictions that the user has already."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from longtail.analysis.decisions import checks, priors
from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import evaluate
from longtail.api.keywords import PathLike, class_names, several
from longtail.api.report import Report
from longtail.errors import InputError
from longtail.predictions import Comparison
from longtail.readers.arrays import as_models, columns_of_cases, read_arrays, to_numpy
from longtail.readers.combine import combine, with_columns
from longtail.readers.files import ReadFile
from longtail.readers.given import Given
from longtail.readers.options import Options
from longtail.sources import comparison_of, read_paths, read_prices, with_positive, with_training
from longtail.text import class_name, count

Shares = str | Mapping[Any, float]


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
    positives = class_names(positive)
    options = Options(
        truth,
        tuple(several(score)),
        kind,
        positives[0] if positives else None,
        group,
        None if score_class is None else class_name(score_class),
        key,
        tuple(several(model_column)),
        split_column,
        weight,
        weight_kind,
        tuple(map(class_name, several(no_label))),
    )
    files = [path for given in paths for path in several(given)]
    read_files = read_paths(
        files,
        options,
        several(labels),
        several(validation),
        several(validation_labels),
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
            no_label=tuple(map(class_name, several(no_label))),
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
