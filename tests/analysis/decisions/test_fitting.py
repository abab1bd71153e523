"""Without validation rows, no row helps to fit the rule that it is scored by."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from support import comparison_of, simulated

from longtail.analysis.decisions.request import Request
from longtail.analysis.decisions.thresholds import assign_folds
from longtail.analysis.evaluation.result import evaluate
from longtail.analysis.evaluation.tally import tally_of
from longtail.errors import SettingError
from longtail.wording.notes import all_notes


def test_calibration_is_platt_scaling_out_of_fold():
    rows = simulated(0, [90, 30], 1.0)
    result = evaluate(comparison_of(m=rows), Request(calibrate=True))
    margin, platt = np.diff(rows.scores), LogisticRegression(C=1e9, tol=1e-9)
    folds = PredefinedSplit(assign_folds(rows.cases))
    expected = cross_val_predict(platt, margin, rows.truth, cv=folds, method="predict_proba")
    assert result.value("m", "log_loss") == approx(log_loss(rows.truth, expected), abs=1e-4)
    assert result.value("m", "accuracy") == approx((expected.argmax(1) == rows.truth).mean())
    shipped = result.rule("m").scores(rows).probabilities
    assert shipped == approx(platt.fit(margin, rows.truth).predict_proba(margin)[:, 1], abs=1e-3)
    assert "cross_fitted" in {note.code for note in all_notes(result)}


def test_a_shift_for_a_score_metric_is_chosen_out_of_fold():
    counts = np.array([40, 12, 8])
    rows, shifts = simulated(7, counts, 1.0), np.linspace(-2, 3, 11)
    chances = [softmax(rows.scores - t * np.log(counts), axis=1) for t in shifts]
    losses = -np.log([each[np.arange(60), rows.truth] for each in chances])  # (shifts, rows)
    folds = assign_folds(rows.cases)
    chosen = np.array([losses[:, folds != fold].sum(axis=1).argmin() for fold in range(5)])
    assert len(set(chosen)) > 1, "the folds agree, so this would show nothing"
    result = evaluate(comparison_of(counts, m=rows), Request(best_shift=True, metric="log_loss"))
    assert result.value("m", "log_loss") == approx(losses[chosen[folds], np.arange(60)].mean())


def test_a_threshold_is_cross_fitted_with_its_calibration():
    rows = comparison_of(m=simulated(0, [300, 60], 1.0))
    plain, calibrated = (evaluate(rows, Request(maximize="f1", calibrate=on)) for on in (0, 1))
    assert tally_of(calibrated, "m") == tally_of(
        plain, "m"
    )  # calibration keeps the order of the rows


def test_too_few_rows_to_calibrate_on():
    with pytest.raises(SettingError, match="too few rows to calibrate on some"):
        evaluate(comparison_of(m=simulated(0, [9, 1])), Request(calibrate=True))
