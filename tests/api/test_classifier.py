"""`Report.estimator`: the model and its rule, as one thing to ship."""

import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import longtail
from longtail.experiments.remedies import FOR_ESTIMATORS

EVERY_X, EVERY_Y = make_classification(900, 6, weights=[0.85], flip_y=0.05, random_state=0)
X, NEW, Y = EVERY_X[:500], EVERY_X[500:], EVERY_Y[:500]
WORDS = np.array(["ok", "fraud"])[Y]
SERVICE = """
import sys, joblib
sys.modules["longtail"] = None
for path in sys.argv[1:]:
    model, rule, rows = joblib.load(path)
    space = {}
    exec(rule["numpy"], space)
    scores = (model.decision_function if rule["kind"] == "score" else model.predict_proba)(rows)
    said = [str(label) for label in model.predict(rows)]
    assert said == space["decide"](scores, rule).tolist() and len(set(said)) == 2, rule["model"]
    print(rule["model"])
"""


def with_ids(rows, first=0):
    frame = pd.DataFrame(rows).add_prefix("x").assign(shop=np.where(rows[:, 0] > 0, "a", "b"))
    return frame.assign(claim_id=[f"C{first + number}" for number in range(len(rows))])


def test_predict_is_the_exported_rule_where_longtail_cannot_be_imported(tmp_path):
    scaled = make_pipeline(StandardScaler(), LogisticRegression())
    encode = make_column_transformer((OneHotEncoder(), ["shop"]), remainder="passthrough")
    searched = GridSearchCV(scaled, {"logisticregression__C": [0.1, 1]}, cv=2)
    cases = [
        (scaled, X, WORDS, NEW, {"remedies": "all", "min_recall": 0.8}),
        (scaled, X.astype("f"), Y == 1, NEW.astype("f"), {"remedies": "all"}),
        (RandomForestClassifier(9), X, Y, NEW, {"calibrate": True, "maximize": "f1"}),
        (KNeighborsClassifier(), X, Y, NEW, {"cost": [[0, 1], [4, 0]], "remedies": "post-hoc"}),
        (LinearSVC(), X, WORDS, NEW, {"min_precision": 0.5, "remedies": "smote"}),
        (searched, X, Y, NEW, {"tau": 0.5, "remedies": "resample"}),
        (make_pipeline(encode, scaled), with_ids(X), Y, with_ids(NEW, 500), {"remedies": "smote"}),
    ]
    paths = []
    for estimator, features, labels, new, options in cases:
        report = longtail.compare_remedies(estimator, features, labels, folds=2, **options)
        for name in report.table.index:
            paths.append(tmp_path / f"{len(paths)}.joblib")
            joblib.dump((report.estimator(name), report.rule(name), new), paths[-1])
    done = subprocess.run([sys.executable, "-c", SERVICE, *paths], capture_output=True, text=True)
    assert set(done.stdout.split()) == set(FOR_ESTIMATORS) and not done.returncode, done.stderr


@pytest.mark.parametrize("labels", [Y * 5 - 1, Y == 1, Y * 1.0, WORDS], ids=lambda y: y.dtype.kind)
def test_it_is_the_remedy_on_all_the_rows_at_the_threshold_with_the_users_labels(labels):
    report = longtail.compare_remedies(LogisticRegression(), X, labels, "reweight", maximize="f1")
    chance = LogisticRegression(class_weight="balanced").fit(X, Y).predict_proba(NEW)[:, 1]
    flagged = chance >= report.rule("reweight")["threshold"]
    predicted = report.estimator("reweight").predict(NEW)
    assert predicted.tolist() == np.where(flagged, labels[Y == 1][0], labels[Y == 0][0]).tolist()
    assert predicted.dtype.kind == labels.dtype.kind or labels is WORDS


def test_post_hoc_corrects_the_models_own_probabilities_once():
    report = longtail.compare_remedies(LogisticRegression(), X, Y, "post-hoc")
    chance = LogisticRegression().fit(X, Y).predict_proba(NEW)[:, 1]
    assert report.estimator("post-hoc").predict(NEW).tolist() == (chance >= Y.mean()).tolist()


@pytest.mark.parametrize("names", [[7, 8, 9], ["1", "10", "2"]], ids=str)
def test_many_classes_survive_joblib(names, tmp_path):
    rows, truth = make_classification(
        600, 6, n_informative=4, n_classes=3, weights=[0.8, 0.15], random_state=0
    )
    labels = np.array(names)[truth]
    report = longtail.compare_remedies(LogisticRegression(), rows, labels, "post-hoc")
    joblib.dump(report.estimator("post-hoc"), tmp_path / "model.joblib")
    plain = LogisticRegression().fit(rows, labels)
    expected = plain.classes_[(plain.predict_proba(rows) / np.bincount(truth)).argmax(axis=1)]
    assert joblib.load(tmp_path / "model.joblib").predict(rows).tolist() == expected.tolist()


def test_a_review_queue_with_prices_by_row():
    frame = pd.DataFrame(X).add_prefix("x").assign(amount=np.arange(500) % 37 + 0.5)
    report = longtail.compare_remedies(LogisticRegression(), frame, Y, "plain", cost="amount:5:1")
    model = report.estimator()
    decided = longtail.load_rule(report.rule()).decide(model.predict_proba(frame), frame)
    assert set(model.predict(frame)) == {0, 1, "review"}
    assert list(map(str, model.predict(frame))) == decided.tolist()


def test_a_hidden_column_of_an_array_stays_hidden():
    report = longtail.compare_remedies(KNeighborsClassifier(), X, Y, "plain", drop="column 2")
    model = report.estimator()
    assert model.predict(NEW).tolist() == model.predict(NEW * [1, 1, 99, 1, 1, 1]).tolist()


def test_predictions_alone_have_no_model_to_refit():
    with pytest.raises(longtail.InputError, match="Only compare_remedies"):
        longtail.compare([0, 1], [0.2, 0.8]).estimator()
