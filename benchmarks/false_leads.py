"""How often cross-validation calls two equally good models different, and how often it covers.

Each model learns from its own five features, which are equally informative. That is the hard case:
the two share no luck in training.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from benchmarks.rows import Row
from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import Result, evaluate
from longtail.analysis.metrics.catalogue import Metric
from longtail.datasets.splitting import stratified_group_folds
from longtail.predictions import Array, Cases, Comparison, Predictions, Run
from longtail.prices import ErrorPrices

TRIALS, FOLDS, FEATURES = 200, 5, 5
MOST_LEADS, LEAST_COVERAGE = 0.1, 0.9
TRUTH_MODELS, NEW_ROWS = 150, 20_000
PRICES = Request(cost=ErrorPrices(10, 1, review=0.5))

Make = Callable[..., Any]
reweighted = partial(LogisticRegression, class_weight="balanced")
forest = partial(RandomForestClassifier, 20, min_samples_leaf=5)
reweighted_forest = partial(forest, class_weight="balanced")


def undersampled_forest(random_state: int) -> Any:
    sampler = RandomUnderSampler(random_state=random_state)
    return make_pipeline(sampler, forest(random_state=random_state))


STEEP, MILDER = (2000, 500, 150, 50, 30), (600, 200, 90, 40, 30)
SETTINGS: dict[str, tuple[Make, tuple[int, ...], float]] = {
    "reweighted logistic, noise, 50 positives in 500": (reweighted, (450, 50), 0.0),
    "reweighted logistic, 50 positives in 500": (reweighted, (450, 50), 1.5),
    "reweighted logistic, 40 positives in 2,000": (reweighted, (1960, 40), 1.5),
    "plain logistic, 40 positives in 2,000": (LogisticRegression, (1960, 40), 1.5),
    "a tree, 100 positives in 1,000": (DecisionTreeClassifier, (900, 100), 1.5),
    "plain forest, 50 positives in 500": (forest, (450, 50), 1.5),
    "undersampled forest, 40 positives in 2,000": (undersampled_forest, (1960, 40), 1.5),
    "plain logistic, five classes of 2,000 to 30": (LogisticRegression, STEEP, 2.0),
    "reweighted logistic, five classes of 2,000 to 30": (reweighted, STEEP, 2.0),
    "plain forest, five classes of 600 to 30": (forest, MILDER, 2.0),
    "reweighted forest, five classes of 600 to 30": (reweighted_forest, MILDER, 2.0),
}
"""A learner, the rows of each class, and the distance between any two classes' centres."""


def _cases(counts: Array) -> Cases:
    classes = np.arange(len(counts))
    return Cases(tuple(map(str, classes)), np.repeat(classes, counts))


def _features(random: np.random.Generator, cases: Cases, distance: float) -> Array:
    centres = np.eye(len(cases.classes), FEATURES) * distance / 2**0.5
    return np.asarray(random.normal(size=(len(cases), FEATURES)) + centres[cases.truth])


def _fit(random: np.random.Generator, make: Make, features: Array, truth: Array) -> Any:
    return make(random_state=int(random.integers(2**31))).fit(features, truth)


def _comparison(cases: Cases, chances: Mapping[str, Array], folds: int | None) -> Comparison:
    models = {
        name: (Run(Predictions(cases, "probability", each), seed=0),)
        for name, each in chances.items()
    }
    return Comparison(models, train_counts=cases.class_counts, folds=folds)


def equal_models(trial: int, make: Make, counts: tuple[int, ...], distance: float) -> Comparison:
    random, cases = np.random.default_rng([trial, 7]), _cases(np.array(counts))
    fold_of_row = stratified_group_folds(cases.truth, np.arange(len(cases)), FOLDS, 0)
    chances = {name: np.empty((len(cases), len(counts))) for name in ("a", "b")}
    for each in chances.values():
        features = _features(random, cases, distance)
        for tested in (fold_of_row == fold for fold in range(FOLDS)):
            fitted = _fit(random, make, features[~tested], cases.truth[~tested])
            each[tested] = fitted.predict_proba(features[tested])
    return _comparison(cases, chances, FOLDS)


def _judged(comparison: Comparison) -> Iterator[tuple[Result, list[Metric]]]:
    """Every rankable metric. Prices change the decisions, so theirs have a result of their own."""
    result = evaluate(comparison)
    yield result, result.rankable
    if len(comparison.classes) == 2:
        priced = evaluate(comparison, PRICES)
        yield priced, [metric for metric in priced.rankable if metric.priced]


def true_values(
    make: Make, counts: tuple[int, ...], distance: float, models: int = TRUTH_MODELS
) -> "pd.Series[float]":
    """Each metric's mean on new rows, over models that have as many training rows as a fold's."""
    random = np.random.default_rng([0, 8])
    trained = _cases(np.array(counts) * (FOLDS - 1) // FOLDS)
    new = _cases(np.array(counts) * (NEW_ROWS // sum(counts)))
    values = []
    for _ in range(models):
        fitted = _fit(random, make, _features(random, trained, distance), trained.truth)
        chances = {"a": fitted.predict_proba(_features(random, new, distance))}
        judged = _judged(_comparison(new, chances, None))
        values.append(pd.concat([result.table(metrics).loc["a"] for result, metrics in judged]))
    return pd.DataFrame(values).mean()


def clear_leads(comparison: Comparison) -> list[str]:
    """The metrics under which one model is called the clear winner."""
    leads = []
    for result, metrics in _judged(comparison):
        result.estimates(metrics)
        leads += [metric.id for metric in metrics if result.ranking(metric).clear]
    return leads + ["tuned f1"] * evaluate(comparison, Request(maximize="f1")).ranking().clear


def covered(comparison: Comparison, truth: "pd.Series[float]") -> "pd.Series[bool]":
    """By metric, once for each model: whether the interval holds the true value."""
    found = pd.concat([result.estimates(metrics) for result, metrics in _judged(comparison)])
    found = found.dropna(subset="value").set_index("metric")
    return truth[found.index].between(found["low"], found["high"])


def measure(_scratch: Path) -> Iterator[Row]:
    for name, setting in SETTINGS.items():
        truth, clear, held = true_values(*setting), Counter({"balanced_accuracy": 0}), []
        for trial in range(TRIALS):
            comparison = equal_models(trial, *setting)
            clear.update(clear_leads(comparison))
            held.append(covered(comparison, truth))

        worst, times = clear.most_common(1)[0]
        found = f"{clear['balanced_accuracy'] / TRIALS:.1%}; at most {times / TRIALS:.1%} ({worst})"
        met = times <= MOST_LEADS * TRIALS
        yield Row(f"False leads: {name}", found, "", "", f"≤ {MOST_LEADS:.0%}", met)

        shares = pd.concat(held).groupby(level=0).mean()
        least = shares.min()
        found = f"{shares['balanced_accuracy']:.1%}; at least {least:.1%} ({shares.idxmin()})"
        met = bool(least >= LEAST_COVERAGE)
        yield Row(f"Coverage: {name}", found, "", "", f"≥ {LEAST_COVERAGE:.0%}", met)
