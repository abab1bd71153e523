"""Choosing a threshold: each goal against brute force, and on rows that it has not seen."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import ndtr
from support import comparison_of, simulated

from longtail.analysis.decisions.request import Request
from longtail.analysis.decisions.thresholds import Sweep, assign_folds
from longtail.analysis.evaluation.result import evaluate
from longtail.analysis.metrics.counts import Roles
from longtail.predictions import Cases, Predictions, Run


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


def test_prevalence_moves_precision_and_leaves_recall_alone():
    comparison = comparison_of(m=simulated(0, [500, 500], 1.0))
    common, rare = (
        evaluate(comparison, Request(deployment=(("c0", 1 - share), ("c1", share))))
        for share in (0.5, 0.01)
    )
    assert rare.value("m", "recall") == approx(common.value("m", "recall"))
    assert rare.value("m", "precision") < 0.1 < 0.7 < common.value("m", "precision")
