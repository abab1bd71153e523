"""Ranking under a goal."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import fbeta_score
from support import comparison_of, labels_only, simulated

from longtail import InputError, Report
from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import evaluate
from longtail.analysis.metrics.catalogue import METRICS
from longtail.predictions import Run
from longtail.wording.notes import warnings
from longtail.wording.verdict import verdict

RECALL = Request(min_recall=0.9, confident=False)
ROWS = simulated(0, [2700, 300], 1.5)
MARGINS = np.sort(np.diff(ROWS.scores[ROWS.truth == 1]).ravel())


def with_recall(recall):
    return labels_only(ROWS, MARGINS[round(300 * (1 - recall))])


def test_a_model_that_cannot_meet_the_goal_comes_last_and_is_marked():
    result = evaluate(comparison_of(fixed=with_recall(0.44), scored=ROWS), Request(min_recall=0.9))
    assert result.value("fixed", "precision") > result.value("scored", "precision")
    table = result.standings()
    assert table["model"].tolist() == ["scored", "fixed"]
    assert table["standing"].tolist() == ["could be best", "cannot meet the goal"]
    assert table["p_best"].tolist() == [1, 0]
    assert "fixed ranks last: it does not reach the goal of a recall of at least 90%" in verdict(
        result
    )


def test_labels_that_miss_the_goal_by_a_little_still_come_last():
    weak = simulated(1, [2700, 300], 0.8)
    report = Report(evaluate(comparison_of(fixed=with_recall(0.89), weak=weak), RECALL))
    assert report.ranking()["model"].tolist() == ["weak", "fixed"]
    assert [model["goal_met"] for model in report.to_dict()["models"]] == [False, True]
    assert report.rule()["model"] == "weak"


def drifted(by):
    return Run(replace(ROWS, scores=ROWS.scores - np.array([0, by])), validation=ROWS)


def test_a_threshold_that_clearly_fails_on_the_test_rows_comes_last():
    result = evaluate(comparison_of(drifted=drifted(3), steady=drifted(0)), RECALL)
    assert result.value("drifted", "precision") > result.value("steady", "precision")
    assert result.interval("drifted", METRICS["recall"])[1] < 0.9
    report = Report(result)
    assert (report.winner(), report.rule()["model"]) == ("steady", "steady")
    assert [model["goal_met"] for model in report.to_dict()["models"]] == [False, True]


def test_a_threshold_that_misses_only_by_luck_stays_ranked_with_its_warning():
    result = evaluate(comparison_of(unlucky=drifted(0.2), steady=drifted(0)), RECALL)
    assert (
        result.value("unlucky", "recall") < 0.9 < result.interval("unlucky", METRICS["recall"])[1]
    )
    assert set(result.ranking().eligible) == {"unlucky", "steady"}
    assert "goal_missed" in {note.code for note in warnings(result)}


def test_if_no_model_meets_the_goal_none_wins_and_a_rule_must_be_asked_for_by_name():
    report = Report(evaluate(comparison_of(far=drifted(4), near=drifted(3)), RECALL))
    assert report.winner() is report.to_dict()["ranking"]["leader"] is None
    with pytest.raises(InputError, match=r"no rule is exported.*name near with `model`"):
        report.rule()
    assert report.rule("near")["chosen"]["shortfall"] and report.plot_ranking().data


def test_scores_that_no_threshold_can_bring_to_the_goal_cannot_win_it():
    # It catches everything at its highest precision, which is far too low.
    coarse = replace(ROWS, scores=np.c_[np.zeros(3000), np.arange(3000) >= 2000])
    result = evaluate(comparison_of(coarse=coarse, fine=ROWS), Request(min_precision=0.8))
    assert result.value("coarse", "recall") == 1
    assert (result.ranking().leader, result.ranking().ineligible) == ("fine", ["coarse"])


def test_when_no_model_meets_the_goal_none_wins():
    comparison = comparison_of(far=with_recall(0.4), near=with_recall(0.7))
    result = evaluate(comparison, Request(min_recall=0.9))
    assert result.ranking().contenders == [] and not result.ranking().clear
    assert "so none wins. near comes nearest" in verdict(result)


def test_too_few_rows_for_confidence_are_no_fault_of_the_model():
    rows = simulated(0, [100, 12])
    result = evaluate(comparison_of(m=rows), Request(min_recall=0.9, confident=True))
    assert result.attainment("m").obstacle and result.ranking().eligible == ["m"]


@pytest.mark.parametrize(("beta", "leader"), [(0.25, "picky"), (4, "eager")])
def test_an_f_beta_goal_ranks_by_that_f_beta(beta, leader):
    models = {"picky": with_recall(0.4), "eager": with_recall(0.92), "even": with_recall(0.7)}
    result = evaluate(comparison_of(**models), Request(maximize=f"f{beta}"))
    expected = {n: fbeta_score(ROWS.truth, m.predicted, beta=beta) for n, m in models.items()}
    assert result.ranking().values == pytest.approx(expected)
    assert result.metric.id == f"f{beta}" and result.ranking().leader == leader


def test_one_rule_scores_any_rows():
    rule = evaluate(comparison_of(m=Run(ROWS, validation=ROWS)), RECALL).rule("m")
    fresh = simulated(5, [100, 20_000], 1.5)
    assert rule.decide(fresh)[fresh.truth == 1].mean() == pytest.approx(0.9, abs=0.05)
