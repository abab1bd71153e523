"""Intervals and leads, checked by simulation against a known truth."""

import numpy as np
import pytest
from scipy.special import ndtr, ndtri
from sklearn import metrics as sk
from support import comparison_of, simulated

from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import evaluate
from longtail.analysis.metrics.catalogue import METRICS
from longtail.analysis.uncertainty.resampling import Resampler
from longtail.predictions import Cases, Predictions, Run
from longtail.wording.verdict import verdict

CLASSES = tuple(f"c{index:02}" for index in range(12))
TRUTH = np.repeat(np.arange(12), 250)
SKILL = ndtri(np.linspace(0.95, 0.15, 12))
SEED_SPREAD = 0.035
"""On the probit scale. It makes seeds differ by about one point, as the real ones do."""
TRIALS = 400


def simulated_experiment(random, seeds, advantage):
    """Two models that share their rows' difficulty, with luck of their own for each seed."""
    difficulty = random.normal(size=len(TRUTH))

    def runs(skill):
        own = random.normal(size=len(TRUTH))
        for _ in range(seeds):
            noise = 0.8 * difficulty + 0.36 * own + 0.48 * random.normal(size=len(TRUTH))
            right = noise < skill[TRUTH] + SEED_SPREAD * random.normal()
            yield Predictions(
                Cases(CLASSES, TRUTH), "label", predicted=np.where(right, TRUTH, (TRUTH + 1) % 12)
            )

    return evaluate(comparison_of(a=list(runs(SKILL + advantage)), b=list(runs(SKILL))))


@pytest.mark.parametrize("seeds", [3, 5])
@pytest.mark.slow
def test_the_interval_for_a_difference_covers_the_truth(seeds):
    random, scale = np.random.default_rng(seeds), np.hypot(1, SEED_SPREAD)
    truth = np.mean(ndtr((SKILL + 0.06) / scale) - ndtr(SKILL / scale))
    results = (simulated_experiment(random, seeds, 0.06) for _ in range(TRIALS))
    leads = [result.ranking().lead_of("a", "b") for result in results]
    assert np.mean([gain.low <= truth <= gain.high for gain in leads]) >= 0.9
    assert np.mean([gain.clear for gain in leads]) >= 0.1, "the intervals say nothing"


@pytest.mark.parametrize("seeds", [3, 5])
@pytest.mark.slow
def test_equal_models_are_rarely_called_different(seeds):
    random = np.random.default_rng(10 + seeds)
    results = (simulated_experiment(random, seeds, 0) for _ in range(TRIALS))
    assert np.mean([result.ranking().clear for result in results]) <= 0.08


def test_resampled_metrics_match_scikit_learn_on_the_same_resamples():
    rows = simulated(0, [900, 100], 1.2)
    result, resampler = evaluate(comparison_of(m=rows)), Resampler(rows.cases)
    margin = rows.scores[:, 1] - rows.scores[:, 0]
    metrics = [METRICS[m] for m in ("f1", "roc_auc", "average_precision")]
    draws = result.scored_run("m").resampled(metrics)
    for index in range(20):
        drawn = {"sample_weight": resampler.multiplicity[resampler.unit_of_row, index]}
        assert draws["f1"][index] == pytest.approx(sk.f1_score(rows.truth, margin >= 0, **drawn))
        for name, slack in (("roc_auc", 0.003), ("average_precision", 0.015)):
            exact = getattr(sk, f"{name}_score")(rows.truth, margin, **drawn)
            assert draws[name][index] == pytest.approx(exact, abs=slack)


def width(rows):
    low, high = evaluate(comparison_of(m=rows)).interval("m", METRICS["accuracy"])
    return high - low


def test_blocks_give_the_binomial_width():
    rows = simulated(0, [60_000, 20_000], 1.0)
    accuracy = ndtr(0.5**0.5)
    assert Resampler(rows.cases).blocked
    assert width(rows) == pytest.approx(3.92 * np.sqrt(accuracy * (1 - accuracy) / 80_000), rel=0.1)


def test_copies_of_a_row_add_no_confidence_when_grouped():
    rows = simulated(0, [200, 200], 1.0, groups=np.arange(400))
    assert width(rows.take(np.repeat(np.arange(400), 9))) == pytest.approx(width(rows))


def test_twins_tie_and_a_far_better_model_wins_clearly():
    weak, strong = simulated(0, [300, 100], 1.0), simulated(1, [300, 100], 3.0)
    twins = evaluate(comparison_of(a=weak, b=weak), Request(metric="log_loss"))
    assert twins.ranking().p_best == {"a": 0.5, "b": 0.5} and not twins.ranking().clear
    assert verdict(twins).startswith("a and b tie")
    apart = evaluate(comparison_of(a=weak, b=strong), Request(metric="log_loss"))
    assert apart.ranking().p_best == {"a": 0, "b": 1} and verdict(apart).startswith("b wins")


@pytest.mark.parametrize("validated", [False, True])
@pytest.mark.parametrize(
    "goal",
    [
        {"min_recall": 0.9, "confident": False},
        {"min_recall": 0.9, "confident": True},
        {"min_precision": 0.5},
        {"cost": (20, 1)},
        {"maximize": "f1"},
    ],
    ids=str,
)
@pytest.mark.slow
def test_the_luck_of_tuning_is_not_taken_for_a_lead(goal, validated):
    request, sizes, clear = Request(**goal), [1870, 130], []
    for trial in range(0, 4 * 150, 4):
        a, b = (
            Run(
                simulated(seed, sizes, 1.4),
                validation=simulated(seed + 1, sizes, 1.4) if validated else None,
            )
            for seed in (trial, trial + 2)
        )
        clear.append(evaluate(comparison_of(a=a, b=b), request).ranking().clear)
    assert np.mean(clear) <= 0.08
