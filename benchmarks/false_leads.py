"""How often cross-validation calls two equally good models different.

Each model learns from its own five features, which are equally informative. That is the hard case:
the two share no luck in training.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from benchmarks.rows import Row
from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import evaluate
from longtail.experiments.splitting import deal_folds
from longtail.predictions import Cases, Comparison, Predictions, Run

TRIALS, FOLDS, FEATURES, MOST = 300, 5, 5, 0.1
reweighted = partial(LogisticRegression, class_weight="balanced")
SETTINGS = {
    "reweighted logistic, noise, 50 positives in 500": (reweighted, 500, 50, 0.0),
    "reweighted logistic, 50 positives in 500": (reweighted, 500, 50, 1.5),
    "reweighted logistic, 40 positives in 2,000": (reweighted, 2000, 40, 1.5),
    "plain logistic, 40 positives in 2,000": (LogisticRegression, 2000, 40, 1.5),
    "a tree, 100 positives in 1,000": (DecisionTreeClassifier, 1000, 100, 1.5),
}


def equal_models(
    trial: int, make: Callable[[], Any], rows: int, positives: int, distance: float
) -> Comparison:
    random = np.random.default_rng([trial, 7])
    truth = (np.arange(rows) < positives).astype(int)
    cases, fold_of_row = Cases(("0", "1"), truth), deal_folds(truth, np.arange(rows), FOLDS, 0)
    models = {}
    for name in ("a", "b"):
        features = random.normal(size=(rows, FEATURES)) + distance * truth[:, None] / FEATURES**0.5
        chances = np.empty((rows, 2))
        for tested in (fold_of_row == fold for fold in range(FOLDS)):
            fitted = make().fit(features[~tested], truth[~tested])
            chances[tested] = fitted.predict_proba(features[tested])
        models[name] = (Run(Predictions(cases, "probability", chances), seed=0),)
    return Comparison(models, positive=("1",), folds=FOLDS)


def clear_leads(comparison: Comparison) -> list[str]:
    """The metrics under which one model is called the clear winner."""
    result = evaluate(comparison)
    result.estimates(result.rankable)
    tuned = evaluate(comparison, Request(maximize="f1")).ranking()
    return [m.id for m in result.rankable if result.ranking(m).clear] + ["tuned f1"] * tuned.clear


def measure(_scratch: Path) -> Iterator[Row]:
    for name, setting in SETTINGS.items():
        clear = Counter({"balanced_accuracy": 0})
        for trial in range(TRIALS):
            clear.update(clear_leads(equal_models(trial, *setting)))
        worst, times = clear.most_common(1)[0]
        found = f"{clear['balanced_accuracy'] / TRIALS:.1%}; at most {times / TRIALS:.1%} ({worst})"
        yield Row(f"False leads: {name}", found, "", "", "≤ 10%", times <= MOST * TRIALS)
