"""`compare_remedies`: the remedies on the user's own estimator."""

from collections.abc import Sequence
from typing import Any

from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import check_columns, evaluate
from longtail.api.keywords import DECISION_KEYWORDS, check_keywords, class_names, several
from longtail.api.report import Report
from longtail.errors import InputError
from longtail.predictions import Cases
from longtail.readers.arrays import columns_of_cases
from longtail.readers.details import TableDetails
from longtail.readers.given import Given
from longtail.readers.options import DataOptions
from longtail.sources import read_prices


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
    """Compare remedies on your own estimator and data, scored on rows that it has not seen.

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
        cost_rows: what the rows of a table of prices are, as for `compare`.
        options: the decision keywords of `compare`, such as `metric` or `min_recall`.

    >>> from sklearn.datasets import make_classification
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = make_classification(400, weights=[0.9], random_state=0)
    >>> compare_remedies(LogisticRegression(), X, y, ["reweight", "smote"]).table.index.tolist()
    ['plain', 'reweight', 'smote']
    """
    from longtail.estimators.own_estimator import Trial  # brings in scikit-learn

    # The input is checked first, since the fits may take minutes.
    check_keywords("compare_remedies", options, DECISION_KEYWORDS)
    options["positive"] = tuple(class_names(options.get("positive")))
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
        drop=tuple(map(str, several(drop))),
        keep=tuple(map(str, several(keep))),
        allow_resampled=allow_resampled,
    )
    beside = {name: values for name, values in arrays.items() if values is not None}
    trial = Trial(estimator, X, y, several(remedies) or None, folds, reading, beside)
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
    return Report(evaluate(trial.comparison(described, n_jobs), request), trial.refitted)
