"""Warnings and notes."""

from dataclasses import replace

import numpy as np
import pytest
from support import COUNTS, biased, comparison_of, labels_only, simulated

import longtail
from longtail import compare
from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import evaluate
from longtail.errors import AmbiguityError
from longtail.predictions import Predictions, Run
from longtail.wording.notes import warnings
from longtail.wording.verdict import sample_size_caption, tuning_notes, verdict


def test_goals_that_cannot_be_met_say_so():
    request = Request(min_recall=0.9, confident=True)
    notes = warnings(evaluate(comparison_of(m=simulated(0, [100, 12])), request))
    assert any("would take about 29 positives" in note.message for note in notes)
    report = longtail.compare(
        [0, 1, 0, 1, 0] * 4, {"m": [0.9, 0.8, 0.3, 0.2, 0.1] * 4}, min_precision=0.9
    )
    assert any("highest precision that catches anything is 50.0%" in n for n in report.notes)
    assert report.to_dict()["models"][0]["goal_met"] is False


def by_code(comparison, **options):
    return {note.code: note.message for note in warnings(evaluate(comparison, Request(**options)))}


def timid(rows):
    return replace(rows, scores=rows.scores + np.log([0.95, 0.05]))


@pytest.mark.parametrize(
    ("goal", "change", "words"),
    [
        ({"min_recall": 0.9}, -1, "recall is under"),
        ({"min_precision": 0.8}, 1, "precision is under"),
        ({"min_specificity": 0.95}, 1, "specificity is under"),
        ({"flag_share": 0.05}, 1, "the share flagged is over"),
    ],
)
def test_every_kind_of_goal_says_when_it_is_missed(goal, change, words):
    tuning, goal = simulated(0, [1800, 200], 1.5), goal | {"confident": False}
    drifted = replace(tuning, scores=tuning.scores + np.array([0, change]))
    assert words in by_code(comparison_of(m=Run(drifted, validation=tuning)), **goal)["goal_missed"]
    assert "goal_missed" not in by_code(comparison_of(m=Run(tuning, validation=tuning)), **goal)


def test_a_threshold_in_other_units_than_a_models_scores():
    rows = simulated(0, [300, 100], 1.0, "probability")
    comparison = comparison_of(
        gbm=rows, svm=replace(rows, kind="score", scores=200 + 400 * rows.scores)
    )
    assert by_code(comparison, threshold=0.15)["threshold_off_scale"].startswith("svm has raw")


def test_a_warning_names_every_model_that_it_is_about():
    models = {f"m{index}": labels_only(simulated(index, [90, 40])) for index in range(12)}
    notes = warnings(evaluate(comparison_of(**models), Request(threshold=0.3)))
    (message,) = [note.message for note in notes if note.code == "no_threshold"]
    assert message.startswith("m0, m1, m2, m3, m4, m5, m6, m7, m8, m9, m10 and m11 give only")


def test_a_lead_that_a_files_class_mix_could_give_is_asked_about():
    better, worse = simulated(0, [3800, 200], 1.4), simulated(1, [400, 200], 1.2)
    comparison = comparison_of(better=better, worse=worse)
    with pytest.raises(
        AmbiguityError, match=r"'c1' is 5\.0% of the rows of better and 33"
    ) as asked:
        compare(comparison, maximize="f1")
    *shared, own = (dict(answer.settings) for answer in asked.value.answers)
    assert [mix["deployment"] for mix in shared] == ["c0=3800,c1=200", "c0=400,c1=200", "uniform"]
    for fair in (*({"maximize": "f1"} | mix for mix in shared), {}, {"metric": "roc_auc"}):
        assert compare(comparison, **fair).winner() == "better"
    with pytest.raises(AmbiguityError):  # recall, but at a threshold that the mix moves
        compare(comparison, min_precision=0.5)
    with pytest.raises(AmbiguityError):
        compare(comparison).winner("f1")
    assert compare(comparison).to_dict()["models"][0]["p_best"]["f1"] is None

    result = evaluate(comparison, Request(maximize="f1", **own))
    assert result.ranking().leader == "worse"
    assert verdict(result).endswith("class mixes differ, and that alone moves F1.")
    assert sample_size_caption(result).startswith("600 to 4,000 test rows")
    alike = comparison_of(better=better, worse=simulated(1, [1900, 100], 1.2))
    assert compare(alike, maximize="f1").winner() == "better"


@pytest.mark.parametrize("kind", ["label", "score"])
def test_a_model_that_cannot_shift_does_not_hide_that_a_lead_is_a_boundary(kind):
    weak = simulated(1, [2000] * 3, 0.5, "score")
    if kind == "label":
        weak = Predictions(weak.cases, "label", predicted=weak.scores.argmax(axis=1))
    models = {"plain": biased(0), "adjusted": simulated(0, [2000] * 3, 1.5)}
    (alone,) = tuning_notes(evaluate(comparison_of(COUNTS, **models)))
    (beside,) = tuning_notes(evaluate(comparison_of(COUNTS, weak=weak, **models)))
    assert beside.code == alone.code == "lead_is_boundary"
