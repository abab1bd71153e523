"""The warnings about a cost, and its intervals."""

import numpy as np
import pytest
from priced import codes, payments, saved
from scipy.special import expit, logit

import longtail
from benchmarks.prices import cost_coverage


def test_a_model_that_is_worse_than_a_constant_answer_is_named():
    rows = payments()
    models = {"good": rows.p_fraud, "noise": np.random.default_rng(0).random(len(rows))}
    report = longtail.compare(rows.actual, models, cost=(rows.amount, 100), allow_backwards=True)
    assert (report.table["relative_cost"] > 1).tolist() == [False, True]
    constant = (rows.amount * (rows.actual == "fraud")).mean()
    message = codes(report)["worse_than_constant"]
    assert message.startswith("noise (") and f"'ok' costs {constant:.3f} a case" in message


@pytest.mark.parametrize("rows", [3000, 60_000])
def test_probabilities_that_calibration_would_improve_are_named(rows):
    rows = payments(rows=rows)
    models = {"honest": rows.p_fraud, "rebalanced": expit(logit(rows.p_fraud) + 2.2)}
    before, after = (
        longtail.compare(rows.actual, models, cost=(rows.amount, 100), calibrate=calibrate)
        for calibrate in (False, True)
    )
    message = codes(before)["calibration_lowers_cost"]
    promised = float(message.split("to about ")[1].split(". ")[0].rstrip("."))
    assert "of rebalanced from" in message and "honest from" not in message
    assert promised == pytest.approx(after.table.loc["rebalanced", "cost"], rel=0.02)
    assert "calibration_lowers_cost" not in codes(after)


def test_files_that_disagree_on_a_price_are_warned_of(tmp_path):
    rows = payments()
    paths = (
        saved(rows, tmp_path / "a.csv"),
        saved(rows.eval("amount = 100 * amount"), tmp_path / "b.csv"),
    )
    assert "prices_differ" in codes(longtail.compare(longtail.read(*paths), cost="amount:40"))


@pytest.mark.parametrize("threshold", [None, 0.2])
@pytest.mark.parametrize("skew", [pytest.param(0.5, marks=pytest.mark.slow), 2])
def test_the_interval_for_a_cost_covers_however_skewed_the_amounts(skew, threshold):
    assert cost_coverage(2000, skew, trials=150, population=2_000_000, threshold=threshold) >= 0.9


def test_calibration_is_not_urged_for_the_luck_of_a_few_misses():
    def urged(seed):
        rows = payments(seed, rows=6000, prevalence=0.05)
        report = longtail.compare(rows.actual, {"m": rows[["p_fraud"]]}, cost=(400, 20, 500))
        return "calibration_lowers_cost" in codes(report)

    assert sum(map(urged, range(30))) <= 1
