"""`compare_remedies`, against scikit-learn's own cross-validation."""

import numpy as np
import pandas as pd
import pytest
from imblearn.ensemble import BalancedRandomForestClassifier
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import Pipeline as SamplingPipeline
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from own_data import write_posts
from pytest import approx
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier, StackingClassifier, VotingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier
from sklearn.metrics import confusion_matrix, log_loss, roc_auc_score
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    KFold,
    PredefinedSplit,
    RandomizedSearchCV,
    RepeatedStratifiedKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_predict,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks.false_leads import SETTINGS, clear_leads, covered, equal_models, true_values
from longtail import InputError, compare_remedies
from longtail.datasets.splitting import stratified_group_folds
from longtail.datasets.streams import random_state

X, Y = make_classification(400, 6, weights=[0.85], random_state=0)
EVERY = ["plain", "reweight", "resample", "post-hoc", "undersample", "smote"]


class Fussy(GaussianNB):
    """It fails with an error of its own, and its `predict` is shaped as CatBoost's is."""

    def fit(self, X, y, sample_weight=None):
        if len(y) > 250:
            raise RuntimeError("too many rows")
        return super().fit(X, y, sample_weight)

    def predict(self, X):
        return super().predict(X)[:, None]


class Unbalanced(GaussianNB):
    """With LightGBM's and CatBoost's settings."""

    priors, var_smoothing = None, 1e-9

    def __init__(self, is_unbalance=False, auto_class_weights=None):
        self.is_unbalance, self.auto_class_weights = is_unbalance, auto_class_weights


def left_out(report):
    return " ".join(note for note in report.notes if "cannot take" in note)


def test_it_is_scikit_learns_cross_validation_on_the_same_folds():
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    names = np.array(["ok", "fraud"])[Y]
    report = compare_remedies(pipeline, X, names)
    assert report.table.index.tolist() == EVERY and not hasattr(pipeline[-1], "coef_")
    folds = PredefinedSplit(stratified_group_folds(1 - Y, np.arange(400), 5, 0))
    for name, weights in (("plain", None), ("reweight", "balanced")):
        pipeline.set_params(logisticregression__class_weight=weights)
        chance = cross_val_predict(pipeline, X, Y, cv=folds, method="predict_proba")[:, 1]
        assert report.table.loc[name, "roc_auc"] == approx(roc_auc_score(Y, chance))
        assert report.table.loc[name, "log_loss"] == approx(log_loss(Y, chance))
        counted = report.confusion_matrix(name).loc[["ok", "fraud"], ["ok", "fraud"]]
        assert counted.to_numpy().tolist() == confusion_matrix(Y, chance >= 0.5).tolist()
    assert [line.name for line in report.plot_calibration().data[1:]] == EVERY
    assert report.plot_confusion().data and len(report.plot_changes().layout.xaxis.ticktext) == 4


@pytest.mark.slow
def test_a_random_estimator_is_paired_and_jobs_change_nothing():
    tree = DecisionTreeClassifier(splitter="random", max_depth=4)
    alone, together = (compare_remedies(tree, X, Y, "smote", n_jobs=jobs) for jobs in (None, 2))
    assert alone.table.equals(together.table) and tree.random_state is None


@pytest.mark.parametrize(
    ("estimator", "lacks", "cause"),
    [
        (KNeighborsClassifier(), ["reweight"], "takes no sample_weight"),
        (LinearSVC(), ["post-hoc"], "no predict_proba"),
        (KNeighborsClassifier(150), ["reweight", "undersample"], "n_neighbors"),
        (VotingClassifier([("a", LogisticRegression())]), ["post-hoc"], "no predict_proba"),
        (GridSearchCV(GaussianNB(), {}, cv=2), [], ""),
        (HistGradientBoostingClassifier(max_iter=3), [], ""),
        (
            HistGradientBoostingClassifier(max_iter=3, early_stopping=True),
            ["resample", "smote"],
            "early stopping",
        ),
        (
            GridSearchCV(SGDClassifier("log_loss"), {"early_stopping": [False, True]}, cv=2),
            ["resample", "smote"],
            "early stopping",
        ),
        (Fussy(), ["resample", "smote"], "too many rows"),
        (StackingClassifier([("a", GaussianNB())], cv=2), ["resample", "smote"], "inner folds"),
        (
            VotingClassifier(
                [("a", LogisticRegression()), ("b", KNeighborsClassifier())], voting="soft"
            ),
            ["reweight"],
            "takes no sample_weight",
        ),
    ],
)
def test_it_says_which_remedies_the_estimator_cannot_take(estimator, lacks, cause):
    report = compare_remedies(estimator, X, Y, folds=2)
    assert [name for name in EVERY if name not in report.table.index] == lacks
    assert cause in left_out(report) and all(name in left_out(report) for name in lacks)
    assert "Change from plain" in str(report) and "of its own" not in str(report)


def test_a_wrapper_that_numbers_classes_anew_gets_the_right_weights():
    features, labels = make_classification(
        300, 6, n_informative=4, n_classes=3, weights=[0.8, 0.15], random_state=0
    )
    names = np.array(["c", "a", "b"])[labels]
    ours = compare_remedies(OneVsRestClassifier(LogisticRegression()), features, names, "reweight")
    theirs = OneVsRestClassifier(LogisticRegression(class_weight="balanced"))
    expected = compare_remedies(theirs, features, names, "plain").table.loc["plain", "log_loss"]
    assert ours.table.loc["reweight", "log_loss"] == approx(expected)


def test_a_threshold_of_its_own_gets_a_warning():
    report = compare_remedies(FixedThresholdClassifier(GaussianNB(), threshold=0.05), X, Y, "plain")
    assert "threshold of its own" in report.notes[0]


TREE = DecisionTreeClassifier(random_state=0)
SEARCHES = {
    "bare": GridSearchCV(TREE, {"max_depth": [2, None]}, scoring="roc_auc", cv=3),
    "of a pipeline": GridSearchCV(
        Pipeline([("scale", make_pipeline(StandardScaler())), ("tree", TREE)]),
        [{"tree": [TREE], "tree__max_depth": [2, None]}],
        scoring="roc_auc",
        cv=3,
    ),
    "in a pipeline": make_pipeline(
        StandardScaler(),
        RandomizedSearchCV(TREE, {"max_depth": [2, None]}, n_iter=2, scoring="roc_auc", cv=3),
    ),
}


@pytest.mark.parametrize("search", SEARCHES.values(), ids=SEARCHES)
def test_the_sampler_is_inside_a_search(search):
    features, labels = make_classification(600, 5, weights=[0.85], flip_y=0.2, random_state=0)
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    sampler = RandomOverSampler(random_state=random_state(0, "oversample"))
    inside = GridSearchCV(
        SamplingPipeline([("sampler", sampler), ("tree", TREE)]),
        {"tree__max_depth": [2, None]},
        scoring="roc_auc",
        cv=3,
    )
    chance = cross_val_predict(inside, features, labels, cv=folds, method="predict_proba")[:, 1]
    table = compare_remedies(search, features, labels, folds=folds).table
    assert table.index.tolist() == EVERY
    assert table.loc["resample", "roc_auc"] == approx(roc_auc_score(labels, chance), abs=1e-3)


def test_a_splitter_may_test_a_row_twice_or_chain_forward():
    def result(folds):
        return compare_remedies(GaussianNB(), X, Y, "plain", folds, min_recall=0.8)._result

    twice = result(RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=0))
    assert np.bincount(twice.comparison.cases.groups).tolist() == [2] * 400
    (run,) = result(TimeSeriesSplit(3)).comparison.runs
    assert run.validation.truth.tolist() == Y[100:200].tolist()
    assert run.test.truth.tolist() == Y[200:].tolist()


def test_smote_keeps_a_frames_categories():
    colour = pd.Categorical(np.where(X[:, 1] > 0, "red", "blue"))
    frame = pd.DataFrame({"colour": colour, "size": X[:, 0]})
    report = compare_remedies(HistGradientBoostingClassifier(max_iter=3), frame, Y, "smote", 2)
    assert report.table.index.tolist() == ["plain", "smote"]


def test_frames_texts_and_gaps(tmp_path):
    frame = pd.DataFrame({"size": X[:, 0], "colour": np.where(Y, "red", "blue")}, index=Y[::-1])
    encode = make_column_transformer((OneHotEncoder(), ["colour"]), remainder="passthrough")
    labels = pd.Series(Y, dtype="Int64").astype("category")
    report = compare_remedies(
        make_pipeline(encode, LogisticRegression()), frame, labels, keep="colour"
    )
    assert report.table["recall"].tolist() == [1] * 6

    posts = pd.read_csv(write_posts(tmp_path / "posts.csv"))
    reader = make_pipeline(TfidfVectorizer(), LogisticRegression())
    assert compare_remedies(reader, list(posts.post), posts.label).table["roc_auc"].min() > 0.95

    gaps = np.where(X > 2, np.nan, X)
    report = compare_remedies(HistGradientBoostingClassifier(max_iter=3), gaps, Y, ["smote", "crt"])
    assert "missing values" in left_out(report) and "how a network is trained" in left_out(report)


def test_nothing_leaks_through_selection_copies_or_groups():
    random = np.random.default_rng(0)
    patient = np.repeat(np.arange(150), 2)
    noise, labels = random.normal(size=(150, 300))[patient], (np.arange(150) % 4 == 0)[patient]
    memoriser = make_pipeline(SelectKBest(k=10), KNeighborsClassifier(1))
    jittered = noise + random.normal(0, 1e-3, noise.shape)
    for features, groups in ((noise, None), (jittered, patient)):
        report = compare_remedies(memoriser, features, labels, groups=groups)
        assert report.table["balanced_accuracy"].max() < 0.63
    assert compare_remedies(memoriser, jittered, labels).table["balanced_accuracy"]["plain"] > 0.8


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(class_weight="balanced"),
        GridSearchCV(LogisticRegression(), {"class_weight": [None, "balanced"]}, cv=2),
        make_sampling_pipeline(StandardScaler(), SMOTE(), LogisticRegression()),
        BalancedRandomForestClassifier(3),
        Unbalanced(is_unbalance=True),
        Unbalanced(auto_class_weights="Balanced"),
    ],
)
def test_an_estimator_that_rebalances_already_is_never_corrected_twice(estimator):
    report = compare_remedies(estimator, X, Y, folds=2)
    assert report.table.index.tolist() == ["plain"] and "rebalances by itself" in report.notes[0]
    with pytest.raises(InputError, match="would correct twice"):
        compare_remedies(estimator, X, Y, assume="uniform")


def test_weights_that_change_nothing_are_no_rebalancing():
    for estimator in (Unbalanced(), LogisticRegression(class_weight={0: 1, 1: 1})):
        assert len(compare_remedies(estimator, X, Y, "reweight", 2).table) == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"estimator": LinearRegression()}, "takes a scikit-learn classifier"),
        ({"estimator": LogisticRegression}, "not its class"),
        ({"estimator": make_pipeline(FrozenEstimator(GaussianNB().fit(X, Y)))}, "is frozen"),
        ({"X": pd.DataFrame(X)[::-1], "y": pd.Series(Y)}, "same index in different orders"),
        ({"folds": KFold(), "groups": np.arange(400) % 9}, "rows of one 'given groups'"),
        ({"folds": KFold(), "time": np.arange(400)}, "later in 'given time'"),
        ({"y": Y[1:]}, "X has 400 rows"),
        ({"y": X[:, 0]}, "does not look like classes"),
        ({"y": np.where(np.arange(400) == 2, np.nan, Y)}, "no value in row 3"),
        ({"groups": [1, 2]}, "`groups` must have one value for each"),
        ({"folds": 1}, "`folds` takes a whole number"),
        ({"remedies": ["smoat"]}, "no remedy 'smoat'"),
        ({"min_recal": 0.9}, "no option `min_recal`"),
        ({"positive": "cat"}, "no class 'cat'"),
    ],
)
def test_a_mistake_is_found_before_any_fit(changes, message, monkeypatch):
    monkeypatch.setattr(LogisticRegression, "fit", lambda *_: pytest.fail("it was fitted"))
    with pytest.raises(InputError, match=message):
        compare_remedies(**{"estimator": LogisticRegression(), "X": X, "y": Y} | changes)


@pytest.mark.parametrize("setting", list(SETTINGS)[:3:2])
def test_equal_models_are_seldom_called_different(setting):
    leads = [name for t in range(40) for name in clear_leads(equal_models(t, *SETTINGS[setting]))]
    assert max(map(leads.count, leads), default=0) <= 6


def test_on_many_classes_intervals_hold_the_truth_and_leads_are_rare():
    setting = SETTINGS["reweighted logistic, five classes of 2,000 to 30"]
    truth = true_values(*setting, models=20)
    comparisons = [equal_models(trial, *setting) for trial in range(15)]
    leads = [name for comparison in comparisons for name in clear_leads(comparison)]
    assert max(map(leads.count, leads), default=0) <= 2
    held = pd.concat([covered(comparison, truth) for comparison in comparisons])
    assert held.groupby(level=0).mean().min() >= 0.85
