"""The public Python API."""

import inspect
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.metrics import balanced_accuracy_score
from support import simulated

import longtail
from longtail.analysis.decisions.request import SETTINGS

ROWS = simulated(0, [60, 30, 10], 1.0, "probability")
EXPECTED = balanced_accuracy_score(ROWS.truth, ROWS.scores.argmax(axis=1))
NAMES = np.array(["zebra", "ant", "moth"])


def test_the_public_names():
    assert longtail.__all__ == [
        "InputError",
        "Report",
        "adjust_prior",
        "check",
        "compare",
        "compare_remedies",
        "experiment",
        "load_dataset",
        "load_rule",
        "read",
    ]


def test_compare_takes_every_setting_that_the_command_line_does():
    keywords = inspect.signature(longtail.compare).parameters
    assert {name for name, setting in SETTINGS.items() if setting.help} <= keywords.keys()


def test_it_imports_neither_torch_nor_streamlit():
    script = """
import sys, longtail
report = longtail.compare([0, 1, 1], {"m": [0.1, 0.8, 0.4]})
report.plot_ranking(), report.plot_threshold(), report.to_html(), report.to_dict(), repr(report)
longtail.load_dataset("shapes", 500)
print(sorted({"torch", "streamlit"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


INPUTS = {
    "lists": (ROWS.truth.tolist(), ROWS.scores.tolist(), {}),
    "tensors": (torch.tensor(ROWS.truth), torch.tensor(ROWS.scores, requires_grad=True).log(), {}),
    "one-hot truth": (np.eye(3)[ROWS.truth], ROWS.scores, {}),
    "frame": (
        pd.Series(NAMES[ROWS.truth], dtype="category"),
        pd.DataFrame(ROWS.scores, columns=NAMES),
        {},
    ),
    "named columns": (NAMES[ROWS.truth], ROWS.scores, {"classes": NAMES}),
    "labels": (NAMES[ROWS.truth], NAMES[ROWS.scores.argmax(axis=1)], {}),
}


@pytest.mark.parametrize("form", INPUTS)
def test_every_kind_of_array(form):
    truth, scores, options = INPUTS[form]
    report = longtail.compare(truth, {"m": scores}, **options)
    assert report.table.loc["m", "balanced_accuracy"] == pytest.approx(EXPECTED)
    assert report.plot_per_class().data and report.plot_ranking().data


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        ([0.1, 0.2], {}, "has 2 rows, but y_true has 3"),
        ([0.1, np.nan, 0.3], {}, "row 2"),
        (np.zeros((3, 2, 2)), {}, "shape"),
        ([0.1, 0.2, 0.3], {"metric": "auc"}, "no metric 'auc'"),
        ([0.1, 0.2, 0.3], {"threshold": 2}, "from 0 to 1"),
        ([0.1, 0.2, 0.3], {"threshold": 0.2, "maximize": "f1"}, "only one"),
        ([0.1, 0.2, 0.3], {"positive": "cat"}, "no class 'cat'"),
        ([0.1, 0.2, 0.3], {"metric": "cost"}, "it needs `cost`"),
        (np.eye(3), {"metric": "f1", "classes": [0, 1, 2]}, "it needs `positive`"),
        ([0.1, 0.2, 0.3], {"train_counts": 5}, "1 number for 2 classes"),
        ([0.1, 0.2, 0.3], {"train_counts": {0: "x", 1: 2}}, "takes a number, not 'x'"),
        ([0.1, 0.2, 0.3], {"score_prior": "uniform"}, "a prior for each model"),
        ([0.1, 0.2, 0.3], {"validation": {"m": [0.1]}}, "`validation` must be"),
        ([0.1, 0.2, 0.3], {"classes": "ab"}, "takes a list"),
        ([0.1, 0.2, 0.3], {"model": "other"}, "no model 'other'"),
        ([0.1, 0.2, 0.3], {"deployment": {0: 1}}, "a number for '1' too"),
    ],
)
def test_bad_input_names_the_cause(scores, options, message):
    with pytest.raises(longtail.InputError, match=message):
        longtail.compare([0, 1, 1], {"m": scores}, **options)


def test_numbers_as_text_need_their_column_order():
    truth, scores = np.array(["1", "10", "2"]), np.eye(3)
    with pytest.raises(longtail.InputError, match="classes="):
        longtail.compare(truth, {"m": scores})
    assert longtail.compare(truth, {"m": scores}, classes=truth).table.loc["m", "accuracy"] == 1


def test_the_callers_arrays_are_left_as_they_were():
    scores = np.array([[0.5, 0.45], [0.2, 0.85], [0.3, 0.7]])
    before = scores.copy()
    longtail.compare([0, 1, 1], {"m": scores})
    assert scores.flags.writeable and np.array_equal(scores, before)


def test_scores_come_back_in_the_order_of_classes_and_beside_their_truth():
    report = longtail.compare(
        NAMES[ROWS.truth],
        {"m": ROWS.scores, "decided": NAMES[ROWS.truth]},
        classes=NAMES,
        train_counts=[60, 30, 10],
    )
    assert report.classes == ["ant", "moth", "zebra"]
    assert report.scores("m") == pytest.approx(ROWS.scores[:, [1, 2, 0]])
    assert np.array(report.classes)[report.truth("m")].tolist() == NAMES[ROWS.truth].tolist()
    for arguments, message in (
        (["decided"], "no score for each class"),
        (["other"], "no model 'other'"),
        (["m", 3], "no run with seed 3"),
        (["m", None, "validation"], "no validation rows"),
        (["m", None, "train"], "'test' or 'validation'"),
    ):
        with pytest.raises(longtail.InputError, match=message):
            report.scores(*arguments)
