"""What users take home: the JSON, CSV and text reports, and rules."""

import csv
import io
import json
import re

import numpy as np
import pytest
from scipy.special import expit, softmax
from support import simulated, tiny

import longtail
from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import evaluate
from longtail.experiments.store import Store
from longtail.reports import data
from longtail.reports.rule import export_rule
from longtail.wording.accuracy import accuracy_sentence

HOSTILE = [
    '=cmd|"/c calc"!A1',
    "\x1b[31mred [bold]",
    "</script><img src=x>",
    "'); import os #",
    "고양이",
]


def decisions_by(rule, scores):
    """As a user would: from the file's text, with nothing of Longtail's."""
    rule, space = json.loads(json.dumps(rule, allow_nan=False)), {}
    exec(rule["numpy"], space)
    return space["decide"](scores, rule).tolist()


def decisions_of(result, name):
    decided = result.rule(name).decide(result.comparison.models[name][0].test)
    sides = result.sides
    names = (sides.negative_name, sides.positive_name) if sides else result.classes
    return np.array(names)[decided].tolist()


OPTIONS = [
    {},
    {"tau": 0.7},
    {"assume": "reversed"},
    {"calibrate": True},
    {"assume": "estimate", "deployment": "reversed"},
    {"threshold": 0.3},
    {"maximize": "f1"},
    {"min_recall": 0.8, "tau": 1},
    {"cost": (20, 1), "calibrate": True},
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("name", ["plain", "post-hoc", "reweight-sqrt"])
def test_the_rule_reproduces_every_decision_from_the_networks_own_logits(
    shapes_comparison, prepared, name, options
):
    result = evaluate(shapes_comparison.only(name, 0), Request(**options))
    logits = Store(prepared).load(tiny().spec(name, 0).key).scores["test.logits"]
    assert decisions_by(export_rule(result, name), logits) == decisions_of(result, name)


FORMS = {
    "probabilities": (lambda z: softmax(z, axis=1), None),
    "rounded probabilities": (lambda z: softmax(z, axis=1).round(2), None),
    "percentages": (lambda z: (100 * softmax(z, axis=1)).round(), None),
    "log-probabilities": (lambda z: np.log(softmax(z, axis=1)), None),
    "saturating logits": (lambda z: 60 * z, None),
    "lone probability": (lambda z: expit(z[:, 1] - z[:, 0]).round(1), None),
    "lone logit": (lambda z: z[:, 1] - z[:, 0], "logit"),
    "lone percentage": (lambda z: (100 * expit(z[:, 1] - z[:, 0])).round(1), "probability"),
}


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("positive", ["c0", "c1"])
def test_the_rule_reproduces_every_decision_on_users_scores(form, options, positive):
    shape, kind = FORMS[form]
    test, held_out = simulated(0, [300, 60], 1.2), simulated(1, [300, 60], 1.2)
    names = np.array(test.classes)
    report = longtail.compare(
        names[test.truth],
        {"m": shape(test.scores)},
        validation=(names[held_out.truth], {"m": shape(held_out.scores)}),
        train_counts=[900, 100],
        kind=kind,
        positive=positive,
        **options,
    )
    assert decisions_by(report.rule(), shape(test.scores)) == decisions_of(report._result, "m")


def test_the_rule_for_raw_scores_is_in_their_units():
    report = longtail.compare([0, 0, 1, 1] * 5, {"m": [110, 120.5, 140, 180] * 5}, maximize="f1")
    assert report.rule()["threshold"] == 130.25
    assert decisions_by(report.rule(), [130, 131]) == ["0", "1"]


@pytest.mark.parametrize("scores", [[0.2, 0.8], [[0.2, np.nan]], [[0.2, 0.3, 0.5]]])
def test_the_rule_refuses_scores_that_it_cannot_decide(scores):
    rule = longtail.compare([0, 1], {"m": [[0.9, 0.1], [0.2, 0.8]]}).rule()
    with pytest.raises(ValueError, match="wrong shape, or some are missing"):
        decisions_by(rule, scores)


def test_a_goal_met_in_name_only_gets_a_warning():
    truth, chances = [0, 1, 0, 1] * 9, {"m": [0.0, 0.0, 0.3, 0.9] * 9}
    assert "only by flagging every case" in repr(longtail.compare(truth, chances, min_recall=0.9))
    easier = (truth, {"m": [0.0, 0.8, 0.3, 0.9] * 9})
    report = longtail.compare(truth, chances, validation=easier, min_recall=0.9)
    assert "recall is under the goal for m (50.0%)" in repr(report)


def test_names_stay_text_in_every_format():
    rows = simulated(0, [20] * 5)
    models = {name: rows.scores + index for index, name in enumerate(HOSTILE)}
    report = longtail.compare(np.array(HOSTILE)[rows.truth], models, classes=HOSTILE)
    assert "\x1b" not in repr(report) and "[bold]" in repr(report) and "고양이" in repr(report)
    for page in (report.to_html(), report._repr_html_()):
        assert "<img" not in page
    assert not any(name in report.rule()["numpy"] for name in HOSTILE)
    assert set(decisions_by(report.rule(), rows.scores)) == set(HOSTILE)
    for figure in (report.plot_ranking(), report.plot_per_class()):
        assert "<img" not in json.dumps(json.loads(figure.to_json()))
    cells = [cell for row in csv.reader(io.StringIO(data.to_csv(report.per_class))) for cell in row]
    assert f"'{HOSTILE[0]}" in cells and not any(cell.startswith("=") for cell in cells)


def test_the_web_page_asks_for_nothing_from_outside():
    page = longtail.compare([0, 1, 1], {"m": [0.1, 0.8, 0.4]}).to_html()
    assert not re.search(r"(src|href)=|url\(|@import", page)


@pytest.mark.parametrize(
    ("counts", "wrong", "words"),
    [
        ([50, 50], 20, "No class is rare"),
        ([90, 10], 8, "yet gets only 20.0% of its rarest class"),
        ([90, 10], 0, "same model scores 100.0%, and its weakest"),
    ],
)
def test_the_accuracy_sentence_follows_the_data(counts, wrong, words):
    truth = np.repeat([0, 1], counts)
    said = np.where(np.arange(100) >= 100 - wrong, 0, truth)
    assert words in accuracy_sentence(
        longtail.compare(truth, {"m": said}, train_counts=counts)._result, "m"
    )
