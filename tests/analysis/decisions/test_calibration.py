"""Calibrating, and estimating a prior."""

from pytest import approx
from support import COUNTS, biased, comparison_of

from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import evaluate
from longtail.predictions import Run


def test_calibration_recovers_the_temperature():
    comparison = comparison_of(
        COUNTS, m=Run(biased(0, sharpness=3), validation=biased(1, sharpness=3))
    )
    before, after = evaluate(comparison), evaluate(comparison, Request(calibrate=True))
    assert after.rule("m").transform.temperature == approx(3, rel=0.08)
    assert after.value("m", "ece") < 0.03 < 0.2 < before.value("m", "ece")


def test_the_prior_is_estimated_from_unlabelled_rows_of_an_overconfident_model():
    unlabelled = biased(2, (1000, 3000, 6000), 3).scores
    run = Run(biased(0, sharpness=3), validation=biased(1, sharpness=3), unlabelled=unlabelled)
    result = evaluate(comparison_of(COUNTS, m=run), Request(assume="estimate"))
    assert result.rule("m").estimated_prior == approx([0.1, 0.3, 0.6], abs=0.03)
