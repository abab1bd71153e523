"""`compare_remedies` against the imbalanced-learn loop that one would write by hand."""

import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import StandardScaler

import longtail
from benchmarks.rows import Row, timed, within

CASES = (
    (LogisticRegression(), 20_000),
    (HistGradientBoostingClassifier(early_stopping=False, random_state=0), 20_000),
    (RandomForestClassifier(50, random_state=0), 5_000),
)
REPEATS = 3


def by_hand(classifier: Any, features: Any, truth: Any) -> list[tuple[float, float]]:
    samplers = (RandomOverSampler, RandomUnderSampler, SMOTE)
    endings = [
        [classifier],
        [clone(classifier).set_params(class_weight="balanced")],
        *([sampler(random_state=0), classifier] for sampler in samplers),
    ]
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    scores = []
    for ending in endings:
        pipeline = make_pipeline(StandardScaler(), *ending)
        chances = cross_val_predict(pipeline, features, truth, cv=folds, method="predict_proba")
        decided = chances.argmax(axis=1)
        scores.append(
            (balanced_accuracy_score(truth, decided), roc_auc_score(truth, chances[:, 1]))
        )
    return scores


def in_one_call(classifier: Any, features: Any, truth: Any) -> Any:
    pipeline = make_pipeline(StandardScaler(), classifier)
    return longtail.compare_remedies(pipeline, features, truth).table


def printed(classifier: Any, features: Any, truth: Any) -> str:
    pipeline = make_pipeline(StandardScaler(), classifier)
    return str(longtail.compare_remedies(pipeline, features, truth))


def measure(_scratch: Path) -> Iterator[Row]:
    for classifier, rows in CASES:
        data = make_classification(rows, 20, n_informative=8, weights=[0.98], random_state=0)
        loop, table, report = (
            statistics.median(timed(way, classifier, *data) for _ in range(REPEATS))
            for way in (by_hand, in_one_call, printed)
        )
        work = f"`compare_remedies`: {type(classifier).__name__}, {rows:,} rows"
        yield within(f"{work}, with its table", table, loop, 1.2)
        yield within(f"{work}, with the printed report", report, loop, 1.2)
