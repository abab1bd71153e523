"""The remedies on a user's own scikit-learn estimator, out of fold. Nothing is cached."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import is_classifier, is_regressor
from sklearn.utils.parallel import Parallel, delayed

from longtail.analysis.decisions.priors import shift_offsets
from longtail.errors import InputError
from longtail.experiments import splitting
from longtail.experiments.fold_fitting import Output, fit_fold, parts_of, rebalancing_in
from longtail.experiments.remedies import (
    FOR_ESTIMATORS,
    REMEDIES,
    USUAL_FOR_ESTIMATORS,
    find_remedy,
)
from longtail.notes import Note
from longtail.predictions import Array, Cases, Comparison, Predictions, Run, frequency_order
from longtail.readers.arrays import in_another_order, to_numpy
from longtail.text import class_name, count, sorted_classes

SEED = 0


class Trial:
    """Making one checks the input and deals the folds. `comparison` does the fitting."""

    def __init__(
        self,
        estimator: Any,
        features: Any,
        labels: Any,
        remedies: Sequence[str] | None,
        folds: int,
        groups: Any,
    ) -> None:
        _check_estimator(estimator)
        self.estimator = estimator
        self.features = features.tocsr() if sparse.issparse(features) else features
        rows = features.shape[0] if hasattr(features, "shape") else len(features)
        self.labels = _column(labels, "y", rows)
        self.classes, self.truth = _as_classes(self.labels)
        self.remedies = _chosen(remedies)
        self.named_by_user = remedies is not None and "all" not in remedies
        group_numbers = None if groups is None else pd.factorize(_column(groups, "groups", rows))[0]
        self.units = splitting.find_units(self.truth, _alike(self.features), group_numbers)
        self.notes = splitting.check_folds(self.classes, self.truth, self.units.of_row, folds)
        self.notes += _misaligned(features, y=labels, groups=groups)
        self.folds = folds

    def comparison(self, jobs: int | None) -> Comparison:
        fold_of_row = splitting.deal_folds(self.truth, self.units.of_row, self.folds, SEED)
        fitted = [name for name in self.remedies if name in FOR_ESTIMATORS and name != "post-hoc"]
        shared = self.estimator, self.features, self.labels, self.truth, fitted
        by_fold = Parallel(jobs)(
            delayed(fit_fold)(*shared, fold_of_row == fold, SEED) for fold in range(self.folds)
        )
        cases = Cases(self.classes, self.truth, self.units.of())
        file_order = np.argsort(np.argsort(fold_of_row, kind="stable"))
        models: dict[str, tuple[Run, ...]] = {}
        notes = [*self.units.notes, *self.notes, *self._rebalanced_already()]
        if any(fold.decides_otherwise for fold in by_fold):
            text = (
                f"{self._name}.predict does not take the highest score, and these figures do. If "
                "it has a threshold of its own, give that as `--threshold`, or give a goal."
            )
            notes.append(Note("own_threshold", text, "warning"))
        for name in self.remedies:
            if name in fitted:
                run = _joined(name, [fold.outputs[name] for fold in by_fold], file_order, cases)
            elif name == "post-hoc":
                run = _post_hoc(models["plain"][0].test)
            else:
                run = "it changes how a network is trained"
            if isinstance(run, Run):
                models[name] = (run,)
            else:
                text = f"{self._name} cannot take {name}: {run}."
                notes.append(
                    Note("remedy_left_out", text, "warning" if self.named_by_user else "info")
                )
        counts = cases.class_counts
        return Comparison(
            models,
            train_counts=counts,
            positive=(self.classes[frequency_order(counts)[-1]],) if len(counts) == 2 else (),
            settings={"learner": self._name, "folds": self.folds},
            notes=tuple(notes),
            folds=self.folds,
        )

    @property
    def _name(self) -> str:
        return type(parts_of(self.estimator)[1]).__name__

    def _rebalanced_already(self) -> list[Note]:
        own_remedy = rebalancing_in(self.estimator)
        if own_remedy is None:
            return []
        text = (
            f"The estimator rebalances by itself ({own_remedy}), so plain is not plain, and the "
            "remedies correct twice. Take that out to compare them fairly."
        )
        return [Note("rebalanced_already", text, "warning")]


def _check_estimator(estimator: Any) -> None:
    if isinstance(estimator, type):
        raise InputError(f"Give an estimator and not its class, as in {estimator.__name__}().")
    can_fit = hasattr(estimator, "fit") and hasattr(estimator, "get_params")
    has_tags = hasattr(estimator, "__sklearn_tags__")
    # A stack has no `predict` until it is fitted, and a homemade classifier may have no tags.
    predicts = hasattr(estimator, "predict") or (has_tags and is_classifier(estimator))
    if not (can_fit and predicts) or (has_tags and is_regressor(estimator)):
        raise InputError(
            "compare_remedies takes a scikit-learn classifier, or a pipeline that ends in one, "
            f"and was given {type(estimator).__name__}."
        )


def _column(values: Any, name: str, rows: int) -> Array:
    column = to_numpy(values)
    column = column[:, 0] if column.shape[1:] == (1,) else column
    if column.shape != (rows,):
        raise InputError(
            f"X has {count(rows, 'row')}, and `{name}` must have one value for each, not the "
            f"shape {column.shape}."
        )
    if (missing := pd.isna(column)).any():
        raise InputError(
            f"`{name}` has no value in row {missing.argmax() + 1}. Leave such rows out."
        )
    # A nullable or categorical column comes as objects, which scikit-learn takes only as text.
    return np.asarray(pd.Series(column).infer_objects())


def _misaligned(features: Any, **columns: Any) -> list[Note]:
    """Only a warning, since a fresh index of 0, 1, 2... beside a shuffled one may be right."""
    for name, column in columns.items():
        if in_another_order(features, column):
            text = (
                f"X and {name} have the same index in different orders, and rows are matched by "
                f"position. If that is a mistake, give {name}.loc[X.index]."
            )
            return [Note("index_order", text, "warning")]
    return []


def _as_classes(labels: Array) -> tuple[tuple[str, ...], Array]:
    codes, values = pd.factorize(labels)
    names = [class_name(value) for value in values.tolist()]
    if not 2 <= len(set(names)) == len(names) <= max(2, len(labels) / 2):
        raise InputError(
            f"`y` does not look like classes, with {count(len(names), 'different value')} in "
            f"{count(len(labels), 'row')}."
        )
    classes = sorted_classes(names)
    return classes, np.array([classes.index(name) for name in names])[codes]


def _chosen(remedies: Sequence[str] | None) -> list[str]:
    named = [
        each
        for name in remedies or USUAL_FOR_ESTIMATORS
        for each in (FOR_ESTIMATORS if name == "all" else [find_remedy(name).id])
    ]
    return list(dict.fromkeys(["plain", *named]))


def _alike(features: Any) -> Array:
    """One number for each distinct row."""
    if sparse.issparse(features):
        # Only equal rows have equal sums under two sets of random weights.
        features = features @ np.random.default_rng(SEED).random((features.shape[1], 2))
    elif not isinstance(features, pd.DataFrame):
        features = to_numpy(features)
        features = features.reshape(len(features), -1)
    frame = pd.DataFrame(features)
    objects = frame.select_dtypes("object", exclude="str").columns  # lists and dicts have no hash
    return splitting.same_rows(frame.astype(dict.fromkeys(objects, str)))


def _joined(
    name: str, outputs: Sequence[Output | str], file_order: Array, cases: Cases
) -> Run | str:
    """A remedy's predictions from every fold, or why one of them has none."""
    for output in outputs:
        if isinstance(output, str):
            return output
    kinds, blocks = zip(*outputs, strict=True)
    values = np.concatenate(blocks)[file_order]
    if kinds[0] == "label":
        return Run(Predictions(cases, "label", predicted=values), SEED)
    if not np.isfinite(values).all():
        raise InputError(f"With {name}, the estimator gave scores that are not finite.")
    prior = REMEDIES[name].prior(cases.class_counts)
    return Run(Predictions(cases, kinds[0], values, prior=prior), SEED)


def _post_hoc(plain: Predictions) -> Run | str:
    if not plain.probabilistic or plain.scores is None:
        return "it has no predict_proba, and a prior adjusts only probabilities"
    remedy, counts = REMEDIES["post-hoc"], plain.cases.class_counts
    adjusted = plain.scores * np.exp(shift_offsets(counts, remedy.shift))
    chances = adjusted / adjusted.sum(axis=1, keepdims=True)
    predictions = Predictions(plain.cases, "probability", chances, prior=remedy.prior(counts))
    return Run(predictions, SEED, built_in_shift=remedy.shift)
