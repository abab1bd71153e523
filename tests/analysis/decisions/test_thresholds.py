"""Choosing a threshold: each goal against brute force, and on rows that it has not seen."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import ndtr
from support import comparison_of, simulated

import longtail
from longtail.analysis.decisions.request import Request
from longtail.analysis.decisions.thresholds import Sweep, assign_folds
from longtail.analysis.evaluation.result import evaluate
from longtail.analysis.metrics.counts import Roles
from longtail.predictions import Cases, Predictions, Run
from longtail.wording.notes import warnings


def measures(flagged, truth, weights):
    caught, alarms = weights @ (flagged & truth), weights @ (flagged & ~truth)
    positives, negatives = weights @ truth, weights @ ~truth
    return {
        "recall": caught / positives,
        "precision": caught / (caught + alarms or 1),
        "specificity": 1 - alarms / negatives,
        "f2": 5 * caught / (4 * positives + caught + alarms),
        "balanced": caught / positives - alarms / negatives,
        "saving": -9 * (positives - caught) - alarms,
        "spared": 1 - (caught + alarms) / weights.sum(),
    }


GOALS = [
    ({"maximize": "f2"}, "f2", None, 0),
    ({"maximize": "balanced_accuracy"}, "balanced", None, 0),
    ({"cost": (9, 1)}, "saving", None, 0),
    ({"min_recall": 0.8}, "specificity", "recall", 0.8),
    ({"min_precision": 0.7}, "recall", "precision", 0.7),
    ({"min_specificity": 0.9}, "recall", "specificity", 0.9),
    ({"flag_share": 0.2}, "recall", "spared", 0.8),
]


@pytest.mark.parametrize(("goal", "objective", "required", "level"), GOALS)
@given(seed=st.integers(0, 10_000), rare_weight=st.sampled_from([0.1, 1.0, 3.0]))
def test_each_goal_matches_brute_force(goal, objective, required, level, seed, rare_weight):
    truth = np.arange(50) < 12
    score = (truth + np.random.default_rng(seed).normal(size=50)).round(1)
    weights = np.where(truth, rare_weight, 1.0)
    choice = Sweep(score, truth).choose(Request(**goal).goal, weights, Roles(prices=(9, 1)))
    options = [measures(score >= cut, truth, weights) for cut in (*score, np.inf)]
    feasible = [each for each in options if not required or each[required] >= level - 1e-9]
    chosen = measures(score >= choice.cut, truth, weights)
    if choice.shortfall:
        assert not any(each["recall"] for each in feasible)
    else:
        assert chosen in feasible
        assert chosen[objective] == approx(max(each[objective] for each in feasible))


def test_balanced_validation_rows_are_weighted_to_the_deployment_prior():
    run = Run(simulated(0, [40_000, 2000]), validation=simulated(1, [20_000, 20_000]))
    result = evaluate(comparison_of(m=run), Request(min_precision=0.8))
    assert result.value("m", "precision") == approx(0.8, abs=0.04)
    low, high = result.threshold_spread("m")
    assert low < result.rule("m").threshold < high


def test_test_labels_do_not_move_a_threshold_chosen_on_validation_rows():
    run, request = (
        Run(simulated(0, [90, 30]), validation=simulated(1, [50, 50])),
        Request(maximize="f1"),
    )
    other = replace(run, test=replace(run.test, cases=run.test.cases.take(np.arange(120)[::-1])))
    first, second = (evaluate(comparison_of(m=r), request).rule("m") for r in (run, other))
    assert first.cut == second.cut


def test_cross_fitting_finds_no_skill_in_noise():
    request, truth, found = (
        Request(maximize="balanced_accuracy"),
        np.repeat([0, 1], [80, 20]),
        [],
    )
    for seed in range(150):
        rows = Predictions(
            Cases(("a", "b"), truth), "logit", np.random.default_rng(seed).normal(size=(100, 2))
        )
        found.append(evaluate(comparison_of(m=rows), request).value("m", "balanced_accuracy"))
    assert np.mean(found) == approx(0.5, abs=0.02)


def test_folds_keep_groups_whole():
    groups = np.random.default_rng(0).permutation(np.arange(200) // 5)
    folds = assign_folds(simulated(0, [150, 50], groups=groups).cases)
    assert all(np.ptp(folds[groups == group]) == 0 for group in range(40))
    assert set(folds) == set(range(5))


@pytest.mark.parametrize(("confident", "low", "high"), [(False, 0.5, 0.7), (True, 0, 0.05)])
def test_how_often_a_required_recall_is_missed_on_new_data(confident, low, high):
    random, truth = np.random.default_rng(0), np.arange(100) < 50
    goal = Request(min_recall=0.9, confident=confident).goal
    sweeps = (Sweep(random.normal(size=100) - 1.0 * ~truth, truth) for _ in range(1500))
    cuts = np.array([sweep.choose(goal, np.ones(100), Roles()).cut for sweep in sweeps])
    assert low <= np.mean(ndtr(-cuts) < 0.9) <= high


def test_goals_that_cannot_be_met_say_so():
    request = Request(min_recall=0.9, confident=True)
    notes = warnings(evaluate(comparison_of(m=simulated(0, [100, 12])), request))
    assert any("would take 29 positives" in note.message for note in notes)
    report = longtail.compare(
        [0, 1, 0, 1, 0] * 4, {"m": [0.9, 0.8, 0.3, 0.2, 0.1] * 4}, min_precision=0.9
    )
    assert any("highest precision that catches anything is 50.0%" in n for n in report.notes)
    assert report.to_dict()["models"][0]["goal_met"] is False


def test_prevalence_moves_precision_and_leaves_recall_alone():
    comparison = comparison_of(m=simulated(0, [500, 500], 1.0))
    common, rare = (
        evaluate(comparison, Request(deployment=(("c0", 1 - share), ("c1", share))))
        for share in (0.5, 0.01)
    )
    assert rare.value("m", "recall") == approx(common.value("m", "recall"))
    assert rare.value("m", "precision") < 0.1 < 0.7 < common.value("m", "precision")


def test_the_ranking_says_when_tuning_would_change_the_winner():
    weaker = simulated(1, [5700, 300], 1.5)
    calibrated = replace(weaker, scores=weaker.scores + np.log([0.95, 0.05]))
    comparison = comparison_of(calibrated=calibrated, rebalanced=simulated(0, [5700, 300], 1.8))
    result = evaluate(comparison, Request(metric="f1"))
    assert result.ranking().leader == "calibrated"
    (note,) = (note for note in warnings(result) if note.code == "tuning_changes_winner")
    assert "rebalanced wins" in note.message


def test_the_slider_agrees_with_the_report_and_reaches_the_extremes():
    comparison = comparison_of(m=simulated(0, [300, 100], 3.0))
    points = evaluate(comparison).operating_points("m")
    table = points.table(points.cuts(points.stops))
    assert points.stops[1] < 1e-6 and points.stops[-2] > 1 - 1e-6
    for stop, row in zip(points.stops, table.itertuples(), strict=True):
        result = evaluate(comparison, Request(threshold=float(stop)))
        assert (row.f1, row.recall) == approx(
            (result.value("m", "f1"), result.value("m", "recall"))
        )
