"""Every metric against scikit-learn, and what must not change any of them."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import softmax
from sklearn import metrics as sk
from support import comparison_of, simulated

from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import evaluate
from longtail.analysis.metrics.catalogue import METRICS
from longtail.predictions import Cases, Predictions, Run
from longtail.wording.notes import all_notes

seeds = st.integers(0, 10_000)
class_sizes = st.lists(st.integers(1, 40), min_size=2, max_size=7)
PRICED = {"cost": (7, 2), "threshold": 0.5, "metric": "f2"}


def values(predictions, request=None, train_counts=None):
    return evaluate(comparison_of(train_counts, m=predictions), request).table().loc["m"]


def oracle(truth, probabilities, weights):
    """For `PRICED`, and with more training rows for lower classes, so that the head comes first."""
    size = probabilities.shape[1]
    decided = (
        (probabilities[:, 1] >= 0.5).astype(int) if size == 2 else probabilities.argmax(axis=1)
    )
    weighted = {"sample_weight": weights}
    counted = {**weighted, "zero_division": 0}
    recalls, third = sk.recall_score(truth, decided, average=None, **counted), max(1, size // 3)
    even = sk.confusion_matrix(truth, decided, normalize="true", **weighted)
    claimed = probabilities[:, 1] if size == 2 else probabilities.max(axis=1)
    gaps = weights * ((truth if size == 2 else decided == truth) - claimed) / weights.sum()
    expected = {
        "accuracy": sk.accuracy_score(truth, decided, **weighted),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, decided, **weighted),
        "macro_f1": sk.f1_score(truth, decided, average="macro", **counted),
        "micro_f1": sk.f1_score(truth, decided, average="micro", **counted),
        "macro_precision": sk.precision_score(truth, decided, average="macro", **counted),
        "worst_class_recall": recalls.min(),
        "mcc": sk.matthews_corrcoef(truth, decided, **weighted) if np.ptp(decided) else 0,
        "log_loss": sk.log_loss(truth, probabilities, **weighted),
        "brier": sk.brier_score_loss(truth, probabilities, **weighted),
        "ece": np.abs(np.bincount(np.minimum(claimed * 15, 14).astype(int), gaps)).sum(),
        "head_accuracy": recalls[:third].mean(),
        "tail_accuracy": recalls[-third:].mean(),
        "tail_train_accuracy": recalls[-third:].mean(),
        "tail_share": even[:, -third:].sum() / size,
        "tail_precision": even.diagonal()[-third:].sum() / (even[:, -third:].sum() or 1),
    }
    for name in ("roc_auc", "average_precision"):
        score, sides = getattr(sk, f"{name}_score"), [1] if size == 2 else range(size)
        expected[name] = np.mean(
            [score(truth == c, probabilities[:, c], **weighted) for c in sides]
        )
    if size > 2:
        return expected
    _, false_positives, false_negatives, _ = sk.confusion_matrix(
        truth, decided, normalize="all", **weighted
    ).flat
    positives = np.average(truth, weights=weights)
    return expected | {
        "precision": sk.precision_score(truth, decided, **counted),
        "recall": recalls[1],
        "specificity": recalls[0],
        "npv": sk.precision_score(truth, decided, pos_label=0, **counted),
        "f1": sk.f1_score(truth, decided, **counted),
        "f2": sk.fbeta_score(truth, decided, beta=2, **counted),
        "cost": 7 * false_negatives + 2 * false_positives,
        "relative_cost": (7 * false_negatives + 2 * false_positives)
        / min(7 * positives, 2 * (1 - positives)),
    }


@given(seeds, class_sizes, st.sampled_from(["logit", "tied"]), st.booleans())
def test_every_metric_matches_its_oracle(seed, sizes, form, reweighted):
    if form == "tied":
        rows = simulated(seed, sizes, 1.0, "probability", decimals=0)
    else:
        rows = simulated(seed, sizes, 1.0)
    probabilities = rows.scores if form == "tied" else softmax(rows.scores, axis=1)
    shares = np.random.default_rng(seed).uniform(0.1, 1, len(sizes)) if reweighted else sizes
    request = Request(
        deployment=tuple(zip(rows.classes, map(float, shares), strict=True)),
        **(PRICED if len(sizes) == 2 else {}),
    )
    found = values(Run(rows, train=rows), request, range(100, 100 - len(sizes), -1))
    weights = (np.array(shares) / sizes)[rows.truth]
    assert found.to_dict() == approx(oracle(rows.truth, probabilities, weights), abs=1e-9)
    assert len(sizes) > 2 or set(found.index) - {"f2"} == {
        m.id for m in METRICS.values() if m.needs != "queue"
    }


@given(seeds, class_sizes)
def test_every_metric_matches_its_oracle_under_sampling_weights(seed, sizes):
    weights = np.random.default_rng(seed).lognormal(0, 1.5, sum(sizes))
    rows = simulated(seed, sizes, 1.0)
    rows = replace(rows, cases=replace(rows.cases, weights=weights))
    request = Request(**PRICED) if len(sizes) == 2 else None
    found = values(Run(rows, train=rows), request, range(100, 100 - len(sizes), -1))
    expected = oracle(rows.truth, softmax(rows.scores, axis=1), weights)
    assert found.to_dict() == approx(expected, abs=1e-9)


@given(seeds, class_sizes)
def test_row_order_and_the_form_of_the_scores_change_nothing(seed, sizes):
    rows = simulated(seed, sizes, 1.0)
    probabilities = softmax(rows.scores, axis=1)
    random = np.random.default_rng(seed)
    for other in (
        rows.take(random.permutation(sum(sizes))),
        replace(rows, scores=rows.scores + random.normal(size=(sum(sizes), 1))),
        replace(rows, kind="probability", scores=probabilities),
        replace(rows, kind="log-probability", scores=np.log(probabilities)),
    ):
        np.testing.assert_allclose(values(other), values(rows), atol=1e-9)


@pytest.mark.parametrize("width", [2, 3])
def test_huge_logits_still_rank_and_have_an_exact_loss(width):
    logits = np.zeros((4, width))
    logits[:, 1] = [800, 900, 1000, 1100]
    found = values(
        Predictions(Cases(tuple("abc"[:width]), np.array([0, 0, 1, 1])), "logit", logits)
    )
    assert (found["roc_auc"], found["log_loss"]) == approx((1, 425))


def test_a_score_equal_to_the_threshold_is_positive():
    probability = np.array([0.1, 0.3, 0.3, 0.7])
    rows = Predictions(
        Cases(("a", "b"), np.array([0, 0, 1, 1])),
        "probability",
        np.c_[1 - probability, probability],
    )
    found = values(rows, Request(threshold=0.3))
    assert (found["recall"], found["precision"]) == approx((1, 2 / 3))


def test_always_the_majority_has_no_correlation():
    truth = np.repeat([0, 1], [99, 1])
    found = values(
        Predictions(Cases(("a", "b"), truth), "label", predicted=np.zeros(100, dtype=int))
    )
    assert (found["accuracy"], found["mcc"], found["precision"]) == approx((0.99, 0, 0))


def test_a_class_without_rows_is_left_out_of_the_averages():
    rows = simulated(0, [30, 0, 20], 1.0)
    result = evaluate(comparison_of(m=rows))
    decided = rows.scores.argmax(axis=1)
    expected = sk.f1_score(rows.truth, decided, labels=[0, 2], average="macro")
    assert result.value("m", "macro_f1") == approx(expected)
    assert "no_test_rows" in {note.code for note in all_notes(result)}


def test_what_labels_cannot_support_is_undefined_with_a_reason():
    truth = np.array([0, 1, 2, 0])
    result = evaluate(
        comparison_of(m=Predictions(Cases(tuple("abc"), truth), "label", predicted=truth))
    )
    for metric in result.metrics:
        assert np.isnan(result.value("m", metric.id)) == bool(result.reason("m", metric))
    assert "score for every class" in result.reason("m", METRICS["roc_auc"])


def test_several_positive_classes_are_scored_as_one_side():
    rows = simulated(1, [50, 40, 10, 5], 1.0, "probability")
    found = values(rows, Request(positive=("c2", "c3"), threshold=0.4))
    probability, truth = rows.scores[:, 2:].sum(axis=1), rows.truth >= 2
    assert found["f1"] == approx(sk.f1_score(truth, probability >= 0.4))
    assert found["roc_auc"] == approx(sk.roc_auc_score(truth, probability))
