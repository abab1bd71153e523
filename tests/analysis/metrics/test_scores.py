"""Large matrices of scores are worked on in blocks of rows."""

import tracemalloc

import numpy as np
import pytest
from scipy.special import softmax

from longtail.analysis.metrics import score_metrics
from longtail.analysis.metrics.scores import Scores, Transform
from longtail.predictions import Cases, Predictions

BLOCK_VALUES = "longtail.analysis.metrics.scores.BLOCK_VALUES"


def predictions_of(kind, rows, classes, order="C"):
    random = np.random.default_rng(0)
    values = random.normal(size=(rows, classes))
    values[0, 0] = -np.inf
    values = softmax(values, axis=1) if kind == "probability" else values
    cases = Cases(tuple(map(str, range(classes))), random.integers(classes, size=rows))
    return Predictions(cases, kind, np.asarray(values, order=order))


def everything(scores):
    weights = np.full(len(scores.truth), 1 / len(scores.truth))
    found = [scores.best_class, scores.side_logits, scores.log_probabilities, scores.probabilities]
    return [*found, scores.true_log_probability, *score_metric_values(scores, weights)]


def score_metric_values(scores, weights):
    names = ("log_loss", "brier", "calibration_error", "ranking_quality")
    return [getattr(score_metrics, name)(scores, weights) for name in names]


@pytest.mark.parametrize("kind", ["logit", "probability"])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("transform", [Transform(), Transform(np.linspace(-1, 1, 30), 1.5)])
@pytest.mark.parametrize("positive", [None, np.arange(30) < 12])
@pytest.mark.parametrize("block_values", [1, 400])
def test_blocks_change_no_bit(monkeypatch, kind, order, transform, positive, block_values):
    predictions = predictions_of(kind, 101, 30, order)
    whole = Scores(predictions, transform, positive)
    monkeypatch.setattr(BLOCK_VALUES, block_values)
    in_blocks = Scores(predictions, transform, positive)
    assert in_blocks.blocks and not whole.blocks
    np.testing.assert_equal(everything(in_blocks), everything(whole))


def test_the_metrics_hold_one_more_matrix_at_a_time(monkeypatch):
    monkeypatch.setattr(BLOCK_VALUES, 5000)
    predictions, weights = predictions_of("logit", 2000, 200), np.full(2000, 1 / 2000)
    tracemalloc.start()
    try:
        score_metric_values(Scores(predictions, Transform(temperature=2)), weights)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 1.5 * predictions.scores.nbytes
