"""The remedies on a user's own scikit-learn estimator, out of fold. Nothing is cached."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import is_classifier, is_regressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.parallel import Parallel, delayed

from longtail.analysis.decisions.priors import shift_offsets
from longtail.datasets import splitting
from longtail.datasets.partitions import Planner
from longtail.errors import InputError
from longtail.estimators import pipelines
from longtail.estimators.fold_fitting import FoldFit, Preprocessed, fit_fold
from longtail.experiments.remedies import (
    FOR_ESTIMATORS,
    REMEDIES,
    USUAL_FOR_ESTIMATORS,
    find_remedy,
)
from longtail.experiments.remedies.record import Remedy
from longtail.notes import Note
from longtail.predictions import Array, Cases, Comparison, Layout, Predictions, Run, frequency_order
from longtail.readers.arrays import in_another_order, to_numpy
from longtail.readers.labelled.frames import inspect
from longtail.readers.options import DataOptions
from longtail.text import class_name, count, sorted_classes

SEED = 0


class Trial:
    """A user's estimator and rows, checked and split, on which the remedies are to be tried.

    `folds` is a number, a splitter or its pairs. `beside` has any arrays of groups or times.
    """

    def __init__(
        self,
        estimator: Any,
        features: Any,
        labels: Any,
        remedies: Sequence[str] | None,
        folds: Any,
        options: DataOptions,
        beside: dict[str, Any],
    ) -> None:
        _check_estimator(estimator)
        self.estimator = pipelines.seeded(estimator, SEED)
        self.own_remedy = pipelines.rebalancing_in(estimator)
        self.remedies = _chosen(remedies)
        self.named_by_user = remedies is not None and "all" not in remedies
        self.labels = _column(labels, "y", features)
        self.classes, self.truth = _as_classes(self.labels)
        self.label_of_class = self.labels[np.unique(self.truth, return_index=True)[1]]
        columns = {
            f"given {name}": _column(values, name, features) for name, values in beside.items()
        }

        is_splitter = hasattr(folds, "split") or (np.iterable(folds) and not isinstance(folds, str))
        options = replace(options, folds=None if is_splitter else folds)
        seen = inspect(features, self.classes, self.truth, options, columns)
        self.features = seen.features.tocsr() if sparse.issparse(features) else seen.features
        if isinstance(self.features, pd.DataFrame):  # a later edit of X must not reach `refitted`
            self.features = self.features.copy(deep=False)
        self.hidden, self.groups = seen.hidden, seen.structure.groups
        alike = _alike(self.features)
        planner = Planner("X", self.classes, self.truth, alike, seen.structure, options)
        plan = planner.by_splitter(self._pairs(folds)) if is_splitter else planner.plan()
        self.plan, self.partitions = plan, plan.partitions(SEED)
        self.notes = [*seen.notes, *plan.notes]
        self.counts = np.bincount(self.truth[plan.trained_on], minlength=len(self.classes))

    def _pairs(self, folds: Any) -> list[tuple[Array, Array]]:
        rows = np.arange(len(self.truth))
        try:
            pairs = (
                folds.split(self.features, self.labels, self.groups)
                if hasattr(folds, "split")
                else folds
            )
            return [(rows[train], rows[test]) for train, test in pairs]
        except (ValueError, TypeError, IndexError) as error:
            raise InputError(f"`--folds` cannot split these rows: {error}") from error

    def comparison(self, every_row: Cases, jobs: int | None) -> Comparison:
        """Fit every remedy on every fold, and join the held-out predictions."""
        wanted = ["plain"] if self.own_remedy else self.remedies
        fitted = [name for name in wanted if name in FOR_ESTIMATORS and not REMEDIES[name].shift]
        shared = (
            self.estimator,
            self.features,
            self.labels,
            self.label_of_class,
            self.groups,
            fitted,
        )
        by_fold = Parallel(jobs)(delayed(fit_fold)(*shared, each, SEED) for each in self.partitions)

        models: dict[str, tuple[Run, ...]] = {}
        notes = [*self.notes, *self._warnings(by_fold)]
        # A row that a splitter tests several times is one group, so intervals count it once.
        cases = [
            replace(every_row.take(rows), groups=self.plan.groups.of(rows))
            for rows in (self.plan.tested, self.partitions[0].validation)
        ]
        for name in wanted:
            if name in fitted:
                run = self._joined(name, by_fold, *cases)
            elif name in FOR_ESTIMATORS:
                run = _shifted(REMEDIES[name], models["plain"][0], self.counts)
            else:
                run = "it changes how a network is trained"
            if isinstance(run, Run):
                models[name] = (run,)
            else:
                text = f"{self._name} cannot take {name}: {run}."
                notes.append(
                    Note("remedy_left_out", text, "warning" if self.named_by_user else "info")
                )
        rarer = self.classes[frequency_order(np.bincount(self.truth))[-1]]
        return Comparison(
            models,
            train_counts=self.counts,
            positive=(rarer,) if len(self.classes) == 2 else (),
            settings={"learner": self._name, "folds": self.plan.folds},
            notes=tuple(notes),
            folds=self.plan.folds,
        )

    def refitted(self, remedy: str) -> Any:
        """The estimator on all the rows, with nothing of Longtail's left in it."""
        rows = Preprocessed(self.estimator, self.features, self.labels, self.groups)
        fitted = pipelines.without_sampler(
            rows.fit("plain" if REMEDIES[remedy].shift else remedy, SEED)
        )
        steps = [*rows.steps, fitted]
        if self.hidden:
            steps.insert(0, _hiding(self.features, self.hidden))
        return make_pipeline(*steps) if len(steps) > 1 else fitted

    def _joined(
        self, name: str, by_fold: Sequence[FoldFit], tested: Cases, tuned_on: Cases
    ) -> Run | str:
        """A remedy's predictions from every fold, or why one of them has none."""
        outputs = [fold.outputs[name] for fold in by_fold]
        if reasons := [output for output in outputs if isinstance(output, str)]:
            return reasons[0]
        kinds, blocks = zip(*outputs, strict=True)
        # Only the first partition has validation rows.
        validation, test = np.split(np.concatenate(blocks), [len(tuned_on)])
        file_order = np.argsort(
            np.concatenate([each.test for each in self.partitions]), stable=True
        )
        prior = None if self.own_remedy else REMEDIES[name].prior(self.counts)

        def predictions(cases: Cases, values: Array) -> Predictions:
            if kinds[0] == "label":
                return Predictions(cases, "label", predicted=values)
            # scikit-learn sorts the labels, and gives two classes one margin: the second's.
            order = tuple(np.argsort(self.label_of_class).tolist())
            lone = order[1] if kinds[0] == "score" and len(order) == 2 else None
            layout = Layout(classes=order)
            return Predictions(cases, kinds[0], values, None, prior, lone, layout)

        tuning = predictions(tuned_on, validation) if len(tuned_on) else None
        return Run(predictions(tested, test[file_order]), SEED, tuning)

    @property
    def _name(self) -> str:
        return type(pipelines.classifier_of(self.estimator)).__name__

    def _warnings(self, by_fold: Sequence[FoldFit]) -> list[Note]:
        notes = []
        if self.own_remedy:
            text = (
                f"The estimator rebalances by itself ({self.own_remedy}), and a remedy would "
                "correct twice. So it is scored alone, as plain. Take that out to compare remedies."
            )
            notes.append(Note("rebalanced_already", text, "warning"))
        if any(fold.decides_otherwise for fold in by_fold):
            text = (
                f"{self._name}.predict does not take the highest score, and these figures do. If "
                "it has a threshold of its own, give that as `--threshold`, or give a goal."
            )
            notes.append(Note("own_threshold", text, "warning"))
        return notes


def _hiding(features: Any, places: list[int]) -> FunctionTransformer:
    """A step that sets these columns of new rows to 0, as they were in training."""
    headers = list(getattr(features, "columns", [0]))
    if all(isinstance(header, str) for header in headers):
        zeros = {headers[place]: 0 for place in places}
        return FunctionTransformer(pd.DataFrame.assign, kw_args=zeros)
    is_hidden = np.isin(np.arange(features.shape[1]), places)
    return FunctionTransformer(partial(np.where, is_hidden, 0))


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
    if pipelines.is_fitted_for_good(estimator):
        raise InputError(
            "This classifier is frozen, so no remedy can change it, and it may have been fitted on "
            "the rows that would test it. Give an unfitted one, or compare() its predictions."
        )


def _column(values: Any, name: str, features: Any) -> Array:
    if in_another_order(features, values):
        raise InputError(
            f"X and {name} have the same index in different orders. Give {name}.loc[X.index] to "
            f"match rows by index, or {name}.to_numpy() to match them by position."
        )
    rows = features.shape[0] if hasattr(features, "shape") else len(features)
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


def _shifted(remedy: Remedy, plain: Run, counts: Array) -> Run | str:
    if not plain.test.probabilistic:
        return "it has no predict_proba, and a prior adjusts only probabilities"

    def adjusted(rows: Predictions) -> Predictions:
        mass = rows.scores * np.exp(shift_offsets(counts, remedy.shift))
        probabilities = mass / mass.sum(axis=1, keepdims=True)
        return replace(rows, scores=probabilities, prior=remedy.prior(counts))

    tuning = plain.validation and adjusted(plain.validation)
    return Run(adjusted(plain.test), SEED, tuning, built_in_shift=remedy.shift)
