"""Intervals for recalls."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom
from support import comparison_of, simulated

from benchmarks import coverage
from longtail.analysis.evaluation.result import evaluate
from longtail.analysis.metrics.catalogue import METRICS
from longtail.analysis.uncertainty.intervals import wilson
from longtail.predictions import Cases, Predictions
from longtail.wording.notes import all_notes
from longtail.wording.verdict import basis


def test_recall_intervals_cover_with_few_positives():
    recalls = np.linspace(0.01, 0.99, 99)[:, None]
    for positives in range(10, 51):
        caught = np.arange(positives + 1)
        low, high = wilson(caught / positives, np.array(positives))
        covered = (low <= recalls) & (recalls <= high)
        assert (binom.pmf(caught, positives, recalls) * covered).sum(axis=1).min() >= 0.9


def test_three_out_of_three_is_not_certain():
    truth = np.repeat([0, 1], [100, 3])
    result = evaluate(
        comparison_of(m=Predictions(Cases(("a", "b"), truth), "label", predicted=truth))
    )
    assert result.interval("m", METRICS["recall"]) == pytest.approx((0.4385, 1), abs=1e-3)
    assert result.interval("m", METRICS["worst_class_recall"])[0] < 0.4385
    assert "few_test_rows" in {note.code for note in all_notes(result)}
    assert "test rows only" in basis(result)


@pytest.mark.parametrize("sample", list(coverage.SAMPLES)[1:])
@pytest.mark.slow
def test_intervals_cover_where_a_few_rows_groups_or_weights_decide(sample):
    assert min(coverage.coverage(sample, trials=200, population=500_000).values()) >= 0.9


def test_thirty_positives_can_show_that_one_model_ranks_them_all_lower():
    better = simulated(0, [270, 30], 1.4)
    worse = replace(better, scores=better.scores - np.outer(better.truth, [0, 0.6]))
    ranking = evaluate(comparison_of(better=better, worse=worse)).ranking(METRICS["roc_auc"])
    assert ranking.clear and ranking.leader == "better"


def test_one_positive_makes_no_clear_winner():
    cases = Cases(("a", "b"), np.repeat([0, 1], [300, 1]))
    lucky, unlucky = (Predictions(cases, "label", predicted=cases.truth * hit) for hit in (1, 0))
    ranking = evaluate(comparison_of(lucky=lucky, unlucky=unlucky)).ranking()
    assert ranking.values == {"lucky": 1, "unlucky": 0.5} and not ranking.clear


def test_a_handful_of_groups_does_not_make_false_leads():
    """Each model has its own luck at each of four sites."""
    truth, site = np.arange(400) % 2, np.arange(400) // 100
    cases, clear = Cases(("a", "b"), truth, site), 0
    for trial in range(100):
        random = np.random.default_rng(trial)
        right = random.random((2, 400)) < random.uniform(0.6, 0.9, (2, 4))[:, site]
        one, other = (
            Predictions(cases, "label", predicted=np.where(r, truth, 1 - truth)) for r in right
        )
        clear += evaluate(comparison_of(one=one, other=other)).ranking().clear
    assert clear <= 10
