"""Choosing a threshold: each goal against brute force, and on rows that it has not seen."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import ndtr
from support import comparison_of, simulated

from benchmarks import promises
from longtail.analysis.decisions.request import Request
from longtail.analysis.decisions.thresholds import ThresholdSweep, assign_folds
from longtail.analysis.evaluation.operating import threshold_spread
from longtail.analysis.evaluation.result import evaluate
from longtail.predictions import Cases, Predictions, Run
from longtail.wording.verdict import verdict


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
    error_costs = np.where(truth, 9, 1) if "cost" in goal else None
    choice = ThresholdSweep(score, truth, None, error_costs).choose(
        Request(**goal, confident=False).goal, weights
    )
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
    result = evaluate(comparison_of(m=run), Request(min_precision=0.8, confident=False))
    assert result.value("m", "precision") == approx(0.8, abs=0.04)
    low, high = threshold_spread(result, "m")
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
    sweeps = (ThresholdSweep(random.normal(size=100) - 1.0 * ~truth, truth) for _ in range(1500))
    cuts = np.array([sweep.choose(goal, np.ones(100)).cut for sweep in sweeps])
    assert low <= np.mean(ndtr(-cuts) < 0.9) <= high


@pytest.mark.parametrize("goal", promises.GOALS)
@pytest.mark.parametrize("sample", promises.SAMPLES)
def test_a_required_rate_holds_on_new_cases(sample, goal):
    kept = []
    for trial in range(300):
        rows = promises.SAMPLES[sample](np.random.default_rng([trial, 5]))
        weights = rows.predictions.cases.row_weights
        if rows.prevalence:
            weights = np.where(rows.truth, 0.1 / rows.truth.mean(), 0.9 / (1 - rows.truth.mean()))
        required = Request(**{goal: promises.GOALS[goal]}).goal
        choice = ThresholdSweep(rows.score, rows.truth, rows.groups).choose(required, weights)
        kept += [] if choice.shortfall else [promises.keeps(goal, choice.cut)]
    assert len(kept) > 100 and np.mean(kept) >= 0.93


@pytest.mark.slow
def test_the_winner_keeps_its_promise_though_it_was_picked_for_its_luck():
    assert promises.winners_promise("min_recall", trials=300) >= 0.93


def test_a_model_alone_has_the_threshold_that_it_had_among_its_rivals():
    both = comparison_of(a=simulated(0, [900, 300]), b=simulated(1, [900, 300]))
    among, named = (evaluate(both, Request(min_recall=0.9, model=name)) for name in (None, "a"))
    assert among.rule("a").threshold == named.rule("a").threshold


def test_a_precision_that_is_just_short_at_every_cut_is_seldom_promised():
    random, goal = np.random.default_rng(0), Request(min_precision=0.6).goal
    sweeps = (ThresholdSweep(-np.arange(1000.0), random.random(1000) < 0.599) for _ in range(600))
    assert np.mean([not sweep.choose(goal, np.ones(1000)).shortfall for sweep in sweeps]) <= 0.05


@pytest.mark.parametrize(
    ("goal", "enough", "rows"),
    [({"min_recall": 0.9}, 29, "positives"), ({"min_specificity": 0.99}, 299, "negatives")],
)
def test_the_verdict_gives_the_number_of_rows_that_would_do(goal, enough, rows):
    def said(count):
        sizes = [500, count] if rows == "positives" else [count, 500]
        return verdict(evaluate(comparison_of(m=simulated(0, sizes, 3.0)), Request(**goal)))

    assert "too few to promise" in said(20) and f"about {enough} {rows}, in place of 20" in said(20)
    assert "too few" in said(enough - 1) and "too few" not in said(enough)


def test_a_model_that_cannot_promise_the_goal_is_behind_one_that_can():
    sure, unsure = simulated(0, [300, 100], 1.6), simulated(1, [30, 10], 9.0)
    request = Request(min_recall=0.9, prevalence=0.2)
    ranking = evaluate(comparison_of(unsure=unsure, sure=sure), request).ranking()
    assert ranking.values["unsure"] > ranking.values["sure"] and ranking.winner == "sure"


def test_prevalence_moves_precision_and_leaves_recall_alone():
    comparison = comparison_of(m=simulated(0, [500, 500], 1.0))
    common, rare = (
        evaluate(comparison, Request(deployment=(("c0", 1 - share), ("c1", share))))
        for share in (0.5, 0.01)
    )
    assert rare.value("m", "recall") == approx(common.value("m", "recall"))
    assert rare.value("m", "precision") < 0.1 < 0.7 < common.value("m", "precision")
