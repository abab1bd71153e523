"""`longtail.experiment` and `longtail.load_dataset`."""

import inspect
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from own_data import own, write_posts
from pytest import approx
from support import TINY_OPTIONS, TINY_SEEDS, TINY_STEPS, run_main, tiny

import longtail
from longtail.api.keywords import DATA_KEYWORDS, DECISION_KEYWORDS
from longtail.cli.report import report as report_command
from longtail.experiments.features import features_for
from longtail.readers.options import Options
from longtail.running.trainer import Trainer
from longtail.store.runs import Store

TINY = {"seeds": TINY_SEEDS, "steps": TINY_STEPS}


@pytest.fixture
def cached(prepared, monkeypatch):
    monkeypatch.setenv("LONGTAIL_CACHE", str(prepared))


@pytest.fixture
def table(tmp_path):
    random = np.random.default_rng(0)
    sick = random.random(300) < 0.2
    columns = {
        "dose": random.normal(sick),
        "age": random.normal(50, 9, 300),
        "ward": random.choice(["north", "south"], 300),
        "outcome": np.where(sick, "sick", "well"),
    }
    pd.DataFrame(columns).to_csv(tmp_path / "patients.csv", index=False)
    return tmp_path / "patients.csv"


def test_experiment_takes_every_option_that_the_command_has_for_one():
    keywords = {*inspect.signature(longtail.experiment).parameters}
    keywords |= {*DATA_KEYWORDS, *DECISION_KEYWORDS}
    for_files = {"files", "train_counts", "score_prior", *Options.declared()}
    of_command = inspect.signature(report_command).parameters.keys() - for_files
    assert of_command - keywords == {"remedy", "seed", "form", "output", "show_rows"}


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        (
            {"ratio": 20, "remedies": ["plain", "reweight"], "tau": 0.5, "metric": "accuracy"},
            "--ratio 20 --remedy plain --remedy reweight --tau 0.5 --metric accuracy",
        ),
        (
            {"model": "post-hoc", "positive": "6-star", "cost": (10, 1)},
            "--model post-hoc --positive 6-star --cost 10:1",
        ),
    ],
)
def test_it_gives_the_commands_numbers(cached, monkeypatch, capsys, keywords, words):
    arguments = ["report", *TINY_OPTIONS, *words.split(), "--format", "json"]
    _, printed, _ = run_main(monkeypatch, capsys, *arguments)
    assert longtail.experiment(**TINY, **keywords).to_dict() == json.loads(printed)


def test_a_script_with_no_main_guard_trains_what_is_missing_once(table, tmp_path):
    script = tmp_path / "script.py"
    script.write_text("""
import sys, longtail
for _ in range(2):
    report = longtail.experiment(
        "patients.csv", learner="logistic", remedies="plain", seeds=[4], truth="outcome", drop="age"
    )
data = longtail.load_dataset("patients.csv", seed=4, truth="outcome", drop="age")
print((report.truth() == data.y_test).all(), report.scores().shape == (len(data.X_test), 2))
print(sorted({"torch", "streamlit"} & set(sys.modules)))
""")
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "True True\n[]\n", done.stderr
    assert done.stderr.count("Training 1 run") == 1


def test_scores_are_the_cached_networks_logits_on_the_loaded_rows(cached, prepared):
    report = longtail.experiment(remedies=["plain", "post-hoc"], tau=1, **TINY)
    data = longtail.load_dataset("shapes", seed=1)
    weights = Store(prepared).load(tiny().spec("plain", 1).key).weights

    def network(rows):
        for depth in range(3):
            rows = np.maximum(rows, 0) if depth else rows
            rows = rows @ weights[f"layers.{depth}.weight"].T + weights[f"layers.{depth}.bias"]
        return rows

    for split, X, y in (("test", data.X_test, data.y_test), ("validation", data.X_val, data.y_val)):
        np.testing.assert_allclose(report.scores("plain", 1, split), network(X), atol=1e-4)
        assert np.array_equal(report.truth(split=split), y)
    assert report.classes == data.classes
    assert np.array_equal(report.scores("plain"), report.scores("plain", seed=0))
    log_prior = np.log(np.bincount(data.y_train) / len(data.y_train))
    assert (report.scores("plain") - report.scores("post-hoc"))[0] == approx(log_prior, abs=1e-5)
    report.scores("plain")[:] = 0
    assert report.scores("plain").any()


def assert_rows_of(data, spec):
    split = features_for(spec, None)
    for part, rows in zip(("train", "val", "test"), split.parts.values(), strict=True):
        X, y = getattr(data, f"X_{part}"), getattr(data, f"y_{part}")
        assert np.array_equal(X, rows.features) and np.array_equal(y, rows.truth)
        assert (X.dtype, y.dtype) == (np.float32, np.int64)


def test_load_dataset_gives_the_rows_that_the_engine_trains_on(table):
    assert_rows_of(longtail.load_dataset("shapes"), tiny().spec("plain", 0))
    options = {"shuffle": 2, "fixed_total": True}
    digits = longtail.load_dataset("digits", 5, 3, **options)
    assert_rows_of(digits, tiny("digits", 5, **options).spec("plain", 3))
    patients = longtail.load_dataset(table, 10, truth="outcome")
    assert_rows_of(patients, own(table, ratio=10, truth="outcome").spec("plain", 0))
    assert (digits.image_shape, patients.classes) == ((8, 8), ["sick", "well"])


def test_writing_to_the_arrays_harms_no_later_use():
    first = longtail.load_dataset("digits")
    names = [name for name in vars(first) if name[:2] in ("X_", "y_")]
    for name in names:
        getattr(first, name)[:] = 0
    second = longtail.load_dataset("digits")
    assert len(names) == 6 and all(getattr(second, name).any() for name in names)


def test_load_dataset_refuses_what_has_no_one_set_of_arrays(table, tmp_path):
    with pytest.raises(longtail.InputError, match="5 folds"):
        longtail.load_dataset(table, truth="outcome", folds=5)
    with pytest.raises(longtail.InputError, match="free text"):
        longtail.load_dataset(write_posts(tmp_path / "posts.csv"))


@pytest.mark.parametrize("function", [longtail.load_dataset, longtail.experiment])
@pytest.mark.parametrize(
    ("dataset", "keywords", "message"),
    [
        ("shape", {}, "neither a file nor a built-in"),
        (np.eye(3), {}, "built-in name or a path"),
        ("shapes", {"ratio": 0.5}, "ratios from 1 to 1000"),
        ("shapes", {"ratio": "high"}, "`ratio` takes a number"),
        ("shapes", {"shuffle": -1}, "from 0 up"),
        ("shapes", {"truth": "label"}, "`truth` is for your own table"),
        ("shapes", {"ration": 10}, "Did you mean `ratio`"),
    ],
)
def test_bad_data_options_name_the_cause(function, dataset, keywords, message):
    with pytest.raises(longtail.InputError, match=message):
        function(dataset, **keywords)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"seeds": 3}, "list of seeds"),
        ({"seeds": []}, "list of seeds"),
        ({"seeds": [0.5]}, "whole number"),
        ({"seed": 0}, "Did you mean `seeds`"),
        ({"remedy": "plain"}, "Did you mean `remedies`"),
        ({"remedies": "magic"}, "no remedy 'magic'"),
        ({"remedies": "plain", "model": "focal"}, "`model='focal'` is not among"),
        ({"learner": "forest", "remedies": "focal"}, "forest is not one"),
        ({"steps": 0}, "must be from 1"),
        ({"jobs": 0}, "from 1 up"),
        ({"positive": "cat"}, "no class 'cat'"),
        ({"by": "region"}, "`by` is for prediction files"),
        ({"cost": (np.ones(3000), 1)}, "for each row"),
    ],
)
def test_a_mistake_is_refused_before_any_training(monkeypatch, keywords, message):
    monkeypatch.setattr(Trainer, "ensure", lambda *_: pytest.fail("It began to train."))
    with pytest.raises(longtail.InputError, match=message):
        longtail.experiment(**keywords)
