"""Noise with each kind of leak, by each route: the score is chance, or there is a question."""

import shlex

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from own_data import own
from PIL import Image
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from support import run_cli, train_here

from longtail import InputError, compare_remedies
from longtail.analysis.evaluation.result import evaluate
from longtail.errors import AmbiguityError
from longtail.experiments.loading import load_comparison
from longtail.spelling import by_name

ROWS, PATIENTS = 800, 200
CHANCE = 0.66
"""About three standard errors above one half, for the fewest test cases here."""


def noise(seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(ROWS, 5))).add_prefix("x")
    return frame.assign(label=(random.random(ROWS) < 0.3).astype(int)), random


def patients():
    """Four near-equal rows each, in no order."""
    frame, random = noise()
    patient = random.permutation(ROWS) % PATIENTS
    rows = frame.iloc[patient].reset_index(drop=True)
    rows.iloc[:, :5] += random.normal(0, 0.05, (ROWS, 5))
    return rows, patient


def with_patients(**columns):
    rows, patient = patients()
    return rows.assign(**{name: make(patient) for name, make in columns.items()})


def drifting():
    """Neighbours in time are alike, and so are their labels, but the past says nothing."""
    rows, patient = patients()
    hours = pd.date_range("2031-01-01", periods=ROWS, freq="h")
    return rows.iloc[np.argsort(patient)].reset_index(drop=True).assign(recorded=hours)


def numbered():
    frame = noise()[0].sort_values("label")
    numbers = np.arange(ROWS) + 7000
    numbers[[5, 50, 500]] -= 1
    return frame.assign(Policy=numbers).sample(frac=1, random_state=0)


def flagged():
    frame, random = noise()
    cause = random.integers(3, size=ROWS)
    return frame.assign(**{f"cause {n}": (cause == n) * frame.label for n in range(3)})


def smoted():
    frame = noise()[0]
    rows, labels = SMOTE(random_state=0).fit_resample(frame.drop(columns="label"), frame.label)
    return rows.round(3).assign(label=labels)


SAFE = {
    "split": (
        lambda: with_patients(split=lambda p: np.where(p % 2, "Train", "Test")),
        {"resplit": True},
    ),
    "flag": (lambda: with_patients(is_test=lambda p: p % 2), {"resplit": True}),
    "folds": (lambda: with_patients(kfold=lambda p: p % 3), {"split_column": "none"}),
    "id": (lambda: with_patients(patient_id=lambda p: [f"P{n}" for n in p]), {"group": "none"}),
    "subject": (lambda: with_patients(subject=lambda p: p), {"group": "none"}),
    "time": (drifting, {"time": "none"}),
    "serial": (numbered, {"keep": ["Policy"]}),
}
ASKED = {
    "hidden group": (lambda: with_patients(bed=lambda p: p * 7), {"group": "none"}),
    "shuffled dates": (lambda: drifting().sample(frac=1, random_state=0), {"time": "none"}),
    "flags": (flagged, {"keep": ["cause 0", "cause 1", "cause 2"]}),
    "other words": (
        lambda: noise()[0].assign(end=lambda f: f.label.map({0: "a", 1: "b"})),
        {"keep": ["end"]},
    ),
    "refund": (lambda: noise()[0].assign(paid=lambda f: f.x0.abs() * f.label), {"keep": ["paid"]}),
    "reason": (
        lambda: noise()[0].assign(why=lambda f: f.x0.where(f.label == 1)),
        {"keep": ["why"]},
    ),
}


@pytest.fixture(params=["dataset", "dataset in folds", "estimator"])
def score(request, tmp_path, store):
    """A forest's ROC AUC."""

    def of_estimator(frame, **options):
        features = frame.drop(columns="label")
        for name in features.select_dtypes(exclude="number"):  # as a careless pipeline would
            if name not in ("split", "recorded"):
                features[name] = pd.factorize(features[name], sort=True)[0]
        numbers = make_column_transformer(
            ("passthrough", make_column_selector(dtype_include="number"))
        )
        forest = make_pipeline(numbers, RandomForestClassifier(15))
        report = compare_remedies(forest, features, frame.label, "plain", 3, **options)
        return report.table.loc["plain", "roc_auc"]

    def of_dataset(frame, **options):
        frame.to_csv(tmp_path / "t.csv", index=False)
        folds = 3 if "folds" in request.param else None
        experiment = own(tmp_path / "t.csv", ["plain"], learner="forest", folds=folds, **options)
        assert train_here(experiment.specs, store) == []
        return evaluate(load_comparison(store, experiment)).value("plain", "roc_auc")

    return of_estimator if request.param == "estimator" else of_dataset


@pytest.mark.parametrize(("make", "leaky"), SAFE.values(), ids=SAFE)
def test_the_default_finds_chance_and_an_option_brings_the_leak_back(score, make, leaky):
    assert score(make()) < CHANCE and score(make(), **leaky) > 0.85


@pytest.mark.parametrize(("make", "leaky"), ASKED.values(), ids=ASKED)
def test_it_asks_and_the_first_answer_finds_chance(score, make, leaky):
    with pytest.raises(AmbiguityError) as asked:
        score(make())
    safe, *_, last = (by_name(answer.settings) for answer in asked.value.answers)
    assert last == {name: list(np.atleast_1d(value)) for name, value in leaky.items()}
    assert score(make(), **{n: v if n == "drop" else v[0] for n, v in safe.items()}) < CHANCE
    assert score(make(), **leaky) > 0.85


def test_rows_that_smote_made_are_refused(score):
    with pytest.raises(InputError, match=r"class '1' are blends .* SMOTE"):
        score(smoted())
    assert score(smoted(), allow_resampled=True) > CHANCE


def test_a_frames_index_is_checked_and_a_bare_classifier_gets_no_words():
    def score(frame, **options):
        features, forest = frame.drop(columns="label"), RandomForestClassifier(15)
        report = compare_remedies(forest, features, frame.label, "plain", 3, **options)
        return report.table.loc["plain", "roc_auc"]

    timed = drifting().set_index("recorded").rename_axis(None)
    assert score(timed.to_period("h")) < CHANCE and score(drifting(), drop="recorded") < CHANCE
    rows, patient = patients()
    assert score(rows.assign(patient_id=[f"P{n}" for n in patient])) < CHANCE
    with pytest.raises(AmbiguityError, match="a value of 'index'"):
        score(rows.set_axis(patient))


def test_time_and_groups_together_leak_through_neither(score):
    frame = drifting().assign(customer_id=np.arange(ROWS) // 4 % 100)
    frame.iloc[400:, :6] = frame.iloc[:400, :6].to_numpy()  # each customer comes back
    frame.iloc[400:, :5] += 0.01
    assert score(frame) < CHANCE + 0.1 and score(frame, group="none") > 0.85


def test_a_given_split_that_parts_a_group_is_a_question(score):
    frame = with_patients(patient_id=lambda p: p).assign(split=["train", "test"] * (ROWS // 2))
    with pytest.raises(AmbiguityError, match="share their 'patient_id'"):
        score(frame)
    assert score(frame, resplit=True) < CHANCE


@pytest.mark.parametrize("layout", ["split", "patients", "arrays"])
def test_images_of_noise(tmp_path, store, layout):
    random = np.random.default_rng(0)
    patient = np.arange(ROWS // 2) // 2
    pixels = random.integers(240, size=(PATIENTS, 4, 4))[patient] + random.integers(
        9, size=(len(patient), 4, 4)
    )
    pixels, labels, tested = pixels.astype(np.uint8), patient % 3 == 0, patient % 2 == 1
    path = tmp_path / "data"
    if layout == "arrays":
        parts = {"train": ~tested, "test": tested}
        arrays = {
            f"{n}_{p}": a[rows]
            for n, a in (("X", pixels), ("y", labels))
            for p, rows in parts.items()
        }
        np.savez(path := tmp_path / "data.npz", **arrays)
    for row in range(len(patient)) if layout != "arrays" else ():
        folder = path / ("test" if tested[row] else "train") / str(labels[row])
        folder = folder if layout == "split" else path / str(labels[row]) / str(patient[row])
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels[row]).save(folder / f"{row}.png")

    def score(**options):
        experiment = own(path, ["plain"], learner="forest", **options)
        assert train_here(experiment.specs, store) == []
        return evaluate(load_comparison(store, experiment)).value("plain", "roc_auc")

    leaky = {"group": "none"} if layout == "patients" else {"resplit": True}
    assert score() < CHANCE + 0.05 and score(**leaky) > 0.8


def test_on_the_command_line_each_answer_is_a_line_to_paste(tmp_path):
    flagged().to_csv(tmp_path / "t.csv", index=False)
    done = run_cli("report", "--dataset", tmp_path / "t.csv")
    question, *answers = done.stderr.splitlines()
    assert done.returncode == 2 and question.endswith("Add one of:") and not done.stdout
    assert all(line.startswith("  --") for line in answers)
    assert [shlex.split(line, comments=True)[:4] for line in answers] == [
        [option, "cause 0", option, "cause 1"] for option in ("--drop", "--keep")
    ]
