"""Exact bounds on rates, against SciPy and scikit-learn."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binomtest
from sklearn.metrics import precision_score

from longtail.analysis.metrics.catalogue import FLAGGED_SHARE, METRICS
from longtail.analysis.metrics.counts import Counts
from longtail.analysis.uncertainty.rates import Rate

RECALL, PRECISION = METRICS["recall"], METRICS["precision"]
PROPORTIONS = [metric for metric in (*METRICS.values(), FLAGGED_SHARE) if metric.proportion]


@pytest.mark.parametrize("caught", [0, 1, 17, 30])
@pytest.mark.parametrize("weight", [None, 1e-3])
def test_equal_rows_get_clopper_and_pearsons_bounds(caught, weight):
    rate = Rate.of(RECALL, np.ones(30), np.arange(30) < caught, weight and np.full(30, weight))[0]
    assert rate.interval() == approx(tuple(binomtest(caught, 30).proportion_ci()))
    assert rate.p_value(0.6) == approx(binomtest(caught, 30, 0.6, "greater").pvalue)
    assert rate.p_value(0.6, -1) == approx(binomtest(caught, 30, 0.6, "less").pvalue)


@pytest.mark.parametrize("metric", PROPORTIONS, ids=lambda metric: metric.id)
def test_a_records_proportion_agrees_with_its_function(metric):
    random = np.random.default_rng(0)
    truth, decided = random.integers(2, size=200), random.integers(3, size=200)  # 2 is review
    weights = random.lognormal(size=200)
    expected = metric.score(Counts.of(truth, decided, weights, 2))
    assert Rate.of(metric, truth, decided, weights)[0].value == approx(expected)


def test_copies_in_a_group_count_once():
    caught = np.arange(30) < 25
    once = Rate.of(RECALL, np.ones(30), caught)
    copied = Rate.of(RECALL, np.ones(120), caught.repeat(4), groups=np.arange(30).repeat(4))
    assert np.ravel(copied.interval()) == approx(np.ravel(once.interval()))


def test_no_false_alarm_proves_little_where_each_would_weigh_much():
    truth = np.arange(200) < 100
    rate = Rate.of(PRECISION, truth, truth, np.where(truth, 1.0, 99.0))[0]
    assert rate.value == 1 and rate.interval()[0] < 0.25


@pytest.mark.parametrize("metric", [RECALL, PRECISION, METRICS["specificity"], FLAGGED_SHARE])
@pytest.mark.parametrize("grouped", [False, True])
def test_a_sweep_is_the_same_as_each_cut_alone(metric, grouped):
    random = np.random.default_rng(0)
    truth, level, groups = (random.integers(size, size=200) for size in (2, 9, 40))
    weights, groups = random.lognormal(size=200), groups if grouped else None
    swept = Rate.swept(metric, truth, level, weights, groups)
    for flagged in range(1, 9):
        alone = Rate.of(metric, truth, (level < flagged).astype(int), weights, groups)[0]
        assert swept[flagged].interval() == approx(alone.interval())
    if metric is PRECISION:
        assert swept[4].value == approx(precision_score(truth, level < 4, sample_weight=weights))
