"""Each run's best boundary shift."""

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics as sk
from support import COUNTS, biased, comparison_of, simulated

from longtail.analysis.decisions.request import Request
from longtail.analysis.decisions.shifts import SHIFTS
from longtail.analysis.evaluation.result import evaluate
from longtail.predictions import Run


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "macro_f1", "log_loss"])
def test_plain_and_post_hoc_tie_at_their_best_boundary(shapes_comparison, metric):
    result = evaluate(shapes_comparison, Request(best_shift=True, metric=metric))
    assert result.value("plain", metric) == approx(result.value("post-hoc", metric))


def test_the_best_shift_of_a_calibrated_model_is_one():
    run = Run(biased(0), validation=biased(1, (9000,) * 3))
    result = evaluate(
        comparison_of(COUNTS, m=run), Request(best_shift=True, metric="balanced_accuracy")
    )
    assert result.rule("m").shift == approx(1, abs=0.21)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("metric", ["balanced_accuracy", "macro_precision"])
def test_the_best_shift_matches_brute_force(seed, metric):
    counts = np.array([500, 200, 0, 40, 40, 3])
    rows = simulated(seed, [30] * 6, 1.2)
    with np.errstate(divide="ignore", invalid="ignore"):
        offsets = np.where(counts > 0, -SHIFTS[:, None] * np.log(counts), -np.inf)
    decisions = [(rows.scores + each).argmax(axis=1) for each in offsets]
    oracle = sk.recall_score if metric == "balanced_accuracy" else sk.precision_score
    best = max(oracle(rows.truth, each, average="macro", zero_division=0) for each in decisions)
    comparison = comparison_of(counts, m=Run(rows, validation=rows))
    assert evaluate(comparison, Request(best_shift=True, metric=metric)).value(
        "m", metric
    ) == approx(best)
