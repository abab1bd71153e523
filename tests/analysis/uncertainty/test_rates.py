"""Exact bounds on rates, against SciPy and scikit-learn."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binomtest
from sklearn.metrics import precision_score

from longtail.analysis.uncertainty.rates import Rate


@pytest.mark.parametrize("caught", [0, 1, 17, 30])
@pytest.mark.parametrize("weight", [None, 1e-3])
def test_equal_rows_get_clopper_and_pearsons_bounds(caught, weight):
    rate = Rate.of("recall", np.ones(30), np.arange(30) < caught, weight and np.full(30, weight))[0]
    assert rate.interval() == approx(tuple(binomtest(caught, 30).proportion_ci()))
    assert rate.p_value(0.6) == approx(binomtest(caught, 30, 0.6, "greater").pvalue)
    assert rate.p_value(0.6, -1) == approx(binomtest(caught, 30, 0.6, "less").pvalue)


def test_copies_in_a_group_count_once():
    caught = np.arange(30) < 25
    once = Rate.of("recall", np.ones(30), caught)
    copied = Rate.of("recall", np.ones(120), caught.repeat(4), groups=np.arange(30).repeat(4))
    assert np.ravel(copied.interval()) == approx(np.ravel(once.interval()))


def test_no_false_alarm_proves_little_where_each_would_weigh_much():
    truth = np.arange(200) < 100
    rate = Rate.of("precision", truth, truth, np.where(truth, 1.0, 99.0))[0]
    assert rate.value == 1 and rate.interval()[0] < 0.25


@pytest.mark.parametrize("name", ["recall", "precision", "specificity", "flagged_share"])
@pytest.mark.parametrize("grouped", [False, True])
def test_a_sweep_is_the_same_as_each_cut_alone(name, grouped):
    random = np.random.default_rng(0)
    truth, level, groups = (random.integers(size, size=200) for size in (2, 9, 40))
    weights, groups = random.lognormal(size=200), groups if grouped else None
    swept = Rate.swept(name, truth, level, weights, groups)
    for flagged in range(1, 9):
        alone = Rate.of(name, truth, (level < flagged).astype(int), weights, groups)[0]
        assert swept[flagged].interval() == approx(alone.interval())
    if name == "precision":
        assert swept[4].value == approx(precision_score(truth, level < 4, sample_weight=weights))
