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


def values(predictions, request=None, train_counts=None):
    return evaluate(comparison_of(train_counts, m=predictions), request).table().loc["m"]


def binned_error(claimed, happened, weights):
    bins = np.minimum((claimed * 15).astype(int), 14)
    gaps = weights * (happened - claimed) / weights.sum()
    return sum(abs(gaps[bins == each].sum()) for each in range(15))


def oracle(truth, chances, weights, prices):
    """With more training rows for lower classes, so that the head comes first."""
    width = chances.shape[1]
    decided = (chances[:, 1] >= 0.5).astype(int) if width == 2 else chances.argmax(axis=1)
    weighted = {"sample_weight": weights}
    counted = {**weighted, "zero_division": 0}
    recalls, third = sk.recall_score(truth, decided, average=None), max(1, width // 3)
    even, named_tail = 1 / np.bincount(truth)[truth], decided >= width - third
    expected = {
        "accuracy": sk.accuracy_score(truth, decided, **weighted),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, decided),
        "macro_f1": sk.f1_score(truth, decided, average="macro", **counted),
        "micro_f1": sk.f1_score(truth, decided, average="micro", **counted),
        "macro_precision": sk.precision_score(truth, decided, average="macro", **counted),
        "worst_class_recall": recalls.min(),
        "mcc": sk.matthews_corrcoef(truth, decided, **weighted) if np.ptp(decided) else 0,
        "log_loss": sk.log_loss(truth, chances, **weighted),
        "brier": sk.brier_score_loss(truth, chances, **weighted),
        "head_accuracy": recalls[:third].mean(),
        "tail_accuracy": recalls[-third:].mean(),
        "tail_train_accuracy": recalls[-third:].mean(),
        "tail_share": np.average(named_tail, weights=even),
        "tail_precision": even @ (named_tail & (decided == truth)) / (even @ named_tail or 1),
    }
    sides = [1] if width == 2 else range(width)
    for name in ("roc_auc", "average_precision"):
        score = getattr(sk, f"{name}_score")
        expected[name] = np.mean([score(truth == c, chances[:, c], **weighted) for c in sides])
    if width > 2:
        return expected | {"ece": binned_error(chances.max(axis=1), decided == truth, weights)}
    _, alarms, misses, _ = sk.confusion_matrix(truth, decided, normalize="all", **weighted).flat
    positives = np.average(truth, weights=weights)
    return expected | {
        "ece": binned_error(chances[:, 1], truth, weights),
        "precision": sk.precision_score(truth, decided, **counted),
        "recall": recalls[1],
        "specificity": recalls[0],
        "npv": sk.precision_score(truth, decided, pos_label=0, **counted),
        "f1": sk.f1_score(truth, decided, **counted),
        "cost": prices[0] * misses + prices[1] * alarms,
        "relative_cost": (prices[0] * misses + prices[1] * alarms)
        / min(prices[0] * positives, prices[1] * (1 - positives)),
    }


@given(seeds, class_sizes, st.sampled_from(["logit", "tied"]), st.booleans())
def test_every_metric_matches_its_oracle(seed, sizes, form, reweighted):
    if form == "tied":
        rows = simulated(seed, sizes, 1.0, "probability", decimals=0)
    else:
        rows = simulated(seed, sizes, 1.0)
    chances = rows.scores if form == "tied" else softmax(rows.scores, axis=1)
    shares = np.random.default_rng(seed).uniform(0.1, 1, len(sizes)) if reweighted else sizes
    request = Request(
        deployment=tuple(zip(rows.classes, map(float, shares), strict=True)),
        **({"cost": (7, 2), "threshold": 0.5} if len(sizes) == 2 else {}),
    )
    found = values(Run(rows, train=rows), request, range(100, 100 - len(sizes), -1))
    weights = (np.array(shares) / sizes)[rows.truth]
    assert found.to_dict() == approx(oracle(rows.truth, chances, weights, (7, 2)), abs=1e-9)
    assert len(sizes) > 2 or set(found.index) == {
        m.id for m in METRICS.values() if m.needs != "queue"
    }


@given(seeds, class_sizes)
def test_row_order_and_the_form_of_the_scores_change_nothing(seed, sizes):
    rows = simulated(seed, sizes, 1.0)
    chances = softmax(rows.scores, axis=1)
    random = np.random.default_rng(seed)
    for other in (
        rows.take(random.permutation(sum(sizes))),
        replace(rows, scores=rows.scores + random.normal(size=(sum(sizes), 1))),
        replace(rows, kind="probability", scores=chances),
        replace(rows, kind="log-probability", scores=np.log(chances)),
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
    chance = np.array([0.1, 0.3, 0.3, 0.7])
    rows = Predictions(
        Cases(("a", "b"), np.array([0, 0, 1, 1])), "probability", np.c_[1 - chance, chance]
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
    chance, truth = rows.scores[:, 2:].sum(axis=1), rows.truth >= 2
    assert found["f1"] == approx(sk.f1_score(truth, chance >= 0.4))
    assert found["roc_auc"] == approx(sk.roc_auc_score(truth, chance))
