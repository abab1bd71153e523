"""Exported rules."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from support import decisions_by, simulated, tiny

import longtail
from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import evaluate
from longtail.reports.rule import export_rule
from longtail.store.runs import Store


def decisions_of(result, name):
    decided = result.rule(name).decide(result.comparison.models[name][0].test)
    binarisation = result.binarisation
    names = (
        (binarisation.negative_name, binarisation.positive_name) if binarisation else result.classes
    )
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
        allow_backwards=True,  # a lone score is for whichever class is positive
        **options,
    )
    assert decisions_by(report.rule("m"), shape(test.scores)) == decisions_of(report._result, "m")


def test_the_rule_for_raw_scores_is_in_their_units():
    report = longtail.compare([0, 0, 1, 1] * 5, {"m": [110, 120.5, 140, 180] * 5}, maximize="f1")
    assert report.rule()["threshold"] == 130.25
    assert decisions_by(report.rule(), [130, 131]) == ["0", "1"]


@pytest.mark.parametrize("scores", [[0.2, None], [[0.2, np.nan]], [[0.2, 0.3, 0.5]]])
def test_the_rule_refuses_scores_that_it_cannot_decide(scores):
    rule = longtail.compare([0, 1], {"m": [[0.9, 0.1], [0.2, 0.8]]}).rule()
    with pytest.raises(ValueError, match="wrong shape, or some are missing"):
        decisions_by(rule, scores)


@pytest.mark.parametrize("header", ["{}", "proba_{}", ".pred_{}", "P (animal={})"])
def test_a_frames_columns_are_matched_by_name(header):
    rows, names = simulated(0, [20, 20, 20], 1.0, "probability"), ["big cat", "cat", "dog"]
    rule = longtail.compare(np.array(names)[rows.truth], {"m": rows.scores}).rule()
    frame = pd.DataFrame(rows.scores, columns=map(header.format, names)).assign(id=range(60))
    expected = decisions_by(rule, rows.scores)
    assert decisions_by(rule, frame.iloc[:, [3, 2, 0, 1]]) == expected
    assert decisions_by(rule, pd.DataFrame(rows.scores)) == expected
    with pytest.raises(ValueError, match="one column for each"):
        decisions_by(rule, frame.iloc[:, 1:])


def test_a_lone_score_is_found_in_a_frame_and_never_taken_for_the_other_class():
    rule = longtail.compare([0, 0, 1], {"m": [0.1, 0.2, 0.9]}).rule()
    for columns in (
        {"score": [0.2, 0.7]},
        {"label": [0, 1], "score": [0.2, 0.7]},
        {"id": [8, 9], "p1": [0.2, 0.7]},
        {1: [0.2, 0.7], 0: [0.8, 0.3]},
    ):
        assert decisions_by(rule, pd.DataFrame(columns)) == ["0", "1"]
    with pytest.raises(ValueError, match="one column for each"):
        decisions_by(rule, pd.DataFrame({"p_0": [0.8, 0.3]}))
