"""Sampling weights: against scikit-learn, against repeated rows, and what must change nothing."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import softmax
from sklearn import metrics as sk
from support import PRIOR, comparison_of, counts_in, simulated

from longtail.analysis.decisions.request import Request
from longtail.analysis.decisions.task import default_positive
from longtail.analysis.evaluation import diagnostics
from longtail.analysis.evaluation.operating import OperatingPoints, threshold_spread
from longtail.analysis.evaluation.result import evaluate
from longtail.analysis.metrics.catalogue import METRICS
from longtail.analysis.uncertainty.resampling import Resampler
from longtail.errors import InputError
from longtail.panels import accuracy, threshold
from longtail.predictions import Cases, Predictions, Run
from longtail.reports.data import json_report
from longtail.reports.terminal import text_report
from longtail.wording.accuracy import accuracy_sentence
from longtail.wording.notes import all_notes
from longtail.wording.thresholds import outcome_phrase

TRAIN_COUNTS = [800, 150, 50]
RARE = {"positive": ("c2",)}
REQUESTS = [
    {},
    {"deployment": "reversed"},
    {"assume": "test"},
    {"best_shift": True},
    {"calibrate": True},
    {"assume": "estimate"},
    {"positive": ("c1", "c2"), "prevalence": 0.2},
    {**RARE, "maximize": "f1"},
    {**RARE, "min_recall": 0.8, "confident": False},
    {**RARE, "min_precision": 0.6, "confident": False},
    {**RARE, "min_specificity": 0.9, "confident": False},
    {**RARE, "flag_share": 0.2, "confident": False},
    {**RARE, "cost": (9, 1), "deployment": "uniform"},
    {**RARE, "cost": (9, 3, 1)},
]
CONFIDENT = {**RARE, "min_recall": 0.5, "confident": True}


def weighed(rows, weights):
    return replace(rows, cases=replace(rows.cases, weights=weights))


def with_whole_weights(seed, grouped=False, lightest=1):
    groups = np.random.default_rng(seed).permutation(240) // 3 if grouped else None
    rows = simulated(seed, [120, 70, 50], 1.3, groups=groups, prior=PRIOR)
    return weighed(rows, np.random.default_rng(seed).integers(lightest, 7, 240))


def repeated(rows):
    copies = np.repeat(np.arange(len(rows.cases)), rows.cases.weights.astype(int))
    return weighed(rows.take(copies), None)


def scored(settings, test, validation=None, **more):
    run = Run(test, validation=validation, **more)
    return evaluate(comparison_of(TRAIN_COUNTS, m=run), Request(**settings))


def figures(result):
    """Every value and interval, and the threshold with its own."""
    estimates = result.estimates([m for m in result.metrics if m.direction])
    cut = [result.rule("m").threshold or 0, *(threshold_spread(result, "m") or ())]
    by_class = np.ravel(result.per_class_interval("m"))
    return [*estimates[["value", "low", "high"]].to_numpy().flat, *by_class, *cut]


def width(result, metric):
    low, high = result.interval("m", METRICS[metric])
    return high - low


def codes(result):
    return {note.code for note in all_notes(result)}


def by_scikit_learn(truth, chances, weights):
    size = chances.shape[1]
    decided = (chances[:, 1] >= 0.5).astype(int) if size == 2 else chances.argmax(axis=1)
    weighted = {"sample_weight": weights}
    counted = {**weighted, "zero_division": 0}
    recalls, third = sk.recall_score(truth, decided, average=None, **counted), max(1, size // 3)
    even = sk.confusion_matrix(truth, decided, normalize="true", **weighted)
    claimed = chances[:, 1] if size == 2 else chances.max(axis=1)
    gaps = weights * ((truth if size == 2 else decided == truth) - claimed) / weights.sum()
    expected = {
        "accuracy": sk.accuracy_score(truth, decided, **weighted),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, decided, **weighted),
        "macro_f1": sk.f1_score(truth, decided, average="macro", **counted),
        "micro_f1": sk.f1_score(truth, decided, average="micro", **counted),
        "macro_precision": sk.precision_score(truth, decided, average="macro", **counted),
        "worst_class_recall": recalls.min(),
        "mcc": sk.matthews_corrcoef(truth, decided, **weighted) if np.ptp(decided) else 0,
        "log_loss": sk.log_loss(truth, chances, **weighted),
        "brier": sk.brier_score_loss(truth, chances, **weighted),
        "ece": np.abs(np.bincount(np.minimum(claimed * 15, 14).astype(int), gaps)).sum(),
        "head_accuracy": recalls[:third].mean(),
        "tail_accuracy": recalls[-third:].mean(),
        "tail_train_accuracy": recalls[-third:].mean(),
        "tail_share": even[:, -third:].sum() / size,
        "tail_precision": even.diagonal()[-third:].sum() / (even[:, -third:].sum() or 1),
    }
    for name in ("roc_auc", "average_precision"):
        score, sides = getattr(sk, f"{name}_score"), [1] if size == 2 else range(size)
        expected[name] = np.mean([score(truth == c, chances[:, c], **weighted) for c in sides])
    if size > 2:
        return expected
    _, alarms, misses, _ = sk.confusion_matrix(truth, decided, normalize="all", **weighted).flat
    positives = np.average(truth, weights=weights)
    return expected | {
        "precision": sk.precision_score(truth, decided, **counted),
        "recall": recalls[1],
        "specificity": recalls[0],
        "npv": sk.precision_score(truth, decided, pos_label=0, **counted),
        "f1": sk.f1_score(truth, decided, **counted),
        "f2": sk.fbeta_score(truth, decided, beta=2, **counted),
        "cost": 7 * misses + 2 * alarms,
        "relative_cost": (7 * misses + 2 * alarms) / min(7 * positives, 2 * (1 - positives)),
    }


@given(st.integers(0, 10_000), st.lists(st.integers(1, 40), min_size=2, max_size=6))
def test_every_metric_matches_scikit_learn(seed, sizes):
    weights = np.random.default_rng(seed).lognormal(0, 1.5, sum(sizes))
    rows = weighed(simulated(seed, sizes, 1.0), weights)
    request = Request(cost=(7, 2), threshold=0.5, metric="f2") if len(sizes) == 2 else None
    comparison = comparison_of(range(100, 100 - len(sizes), -1), m=Run(rows, train=rows))
    found = evaluate(comparison, request).table().loc["m"].to_dict()
    expected = by_scikit_learn(rows.truth, softmax(rows.scores, axis=1), weights)
    assert found == approx(expected, abs=1e-9)
    assert len(sizes) > 2 or {m.id for m in METRICS.values() if m.needs != "queue"} <= set(found)


@pytest.mark.parametrize("settings", REQUESTS, ids=str)
def test_whole_weights_give_the_values_of_repeated_rows_with_wider_intervals(settings):
    test, validation = with_whole_weights(0), with_whole_weights(1)
    weighted = scored(settings, test, validation)
    copied = scored(settings, repeated(test), repeated(validation))
    fitted = settings.get("calibrate") or settings.get("assume") == "estimate"
    np.testing.assert_allclose(weighted.table(), copied.table(), atol=1e-4 if fitted else 1e-9)
    assert weighted.rule("m").threshold == copied.rule("m").threshold
    for metric in ("accuracy", "balanced_accuracy", "worst_class_recall", "roc_auc", "log_loss"):
        assert width(weighted, metric) > width(copied, metric)


def test_charts_show_what_repeated_rows_would():
    rows = with_whole_weights(0)
    weighted, copied = (scored(RARE, each) for each in (rows, repeated(rows)))

    def drawn(result):
        points = OperatingPoints(result.scored_run("m"))
        yield points.table(points.cuts(np.linspace(0.05, 0.95, 10)))
        yield points.distributions(OperatingPoints(copied.scored_run("m")).axis)
        yield diagnostics.reliability(result, "m")
        yield diagnostics.confusion(result, "m", np.arange(2))
        yield result.class_mix("m")

    for ours, theirs in zip(drawn(weighted), drawn(copied), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-9)


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("settings", [*REQUESTS, CONFIDENT], ids=str)
def test_the_scale_of_the_weights_changes_nothing(settings, grouped):
    parts = with_whole_weights(0, grouped), with_whole_weights(1, grouped)
    expected = figures(scored(settings, *parts))
    for scale in (1000, 1e-200):
        scaled = (weighed(rows, scale * rows.cases.weights) for rows in parts)
        assert figures(scored(settings, *scaled)) == approx(expected, abs=1e-6)


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("settings", [{}, {"deployment": "uniform"}, CONFIDENT], ids=str)
def test_equal_weights_are_no_weights(settings, grouped):
    rows = with_whole_weights(0, grouped)
    equal, none = (scored(settings, weighed(rows, each)) for each in (np.full(240, 0.3), None))
    assert figures(equal) == approx(figures(none), abs=1e-9)


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("settings", [{}, {"best_shift": True}, CONFIDENT], ids=str)
def test_rows_of_no_weight_are_as_if_dropped(settings, grouped):
    rows = with_whole_weights(0, grouped, lightest=0)
    kept = rows.take(np.flatnonzero(rows.cases.weights))
    assert len(kept.cases) < len(rows.cases)
    assert json_report(scored(settings, rows)) == json_report(scored(settings, kept))


def test_a_class_of_no_weight_is_a_class_without_rows():
    rows = simulated(0, [60, 40, 20])
    comparison = comparison_of(m=weighed(rows, rows.truth != 2))
    assert "no_test_rows" in codes(evaluate(comparison))
    assert default_positive(comparison) == ("c1",)


def test_the_rare_class_is_the_one_of_least_weight():
    rows = simulated(0, [20, 60, 100])
    comparison = comparison_of(m=weighed(rows, np.array([100, 1, 1])[rows.truth]))
    assert default_positive(comparison) == ("c1",)


def test_a_prior_is_estimated_from_weighted_unlabelled_rows():
    test, validation = with_whole_weights(0), with_whole_weights(1)
    rows = with_whole_weights(2, lightest=0)
    rows = weighed(rows, rows.cases.weights * np.array([1, 1, 9])[rows.truth])

    def estimate(**unlabelled):
        result = scored({"assume": "estimate"}, test, validation, **unlabelled)
        return result.rule("m").estimated_prior

    weighted = estimate(unlabelled=rows.scores, unlabelled_weights=rows.cases.weights)
    assert weighted == approx(estimate(unlabelled=repeated(rows).scores), abs=1e-6)
    assert weighted.argmax() == 2


def test_a_given_mix_holds_in_every_resample():
    weights = np.random.default_rng(0).lognormal(size=300)
    rows = weighed(simulated(0, [200, 100], 1.2), weights)
    result = evaluate(comparison_of(m=rows), Request(prevalence=0.3))
    draws = result.scored_run("m").resampled([METRICS["f1"]])
    resampler, flagged = Resampler(rows.cases), rows.scores[:, 1] >= rows.scores[:, 0]
    for index in range(10):
        drawn = weights * resampler.multiplicity[resampler.unit_of_row, index]
        drawn *= (np.array([0.7, 0.3]) / np.bincount(rows.truth, drawn))[rows.truth]
        assert draws["f1"][index] == approx(sk.f1_score(rows.truth, flagged, sample_weight=drawn))


def test_copies_of_a_weighted_row_add_no_confidence_when_grouped():
    rows = with_whole_weights(0, grouped=True)
    copies = rows.take(np.repeat(np.arange(240), 5))
    assert figures(scored(RARE, copies)) == approx(figures(scored(RARE, rows)), abs=1e-9)


def two_classes(truth, chance, weights):
    cases = Cases(("ok", "bad"), np.array(truth), weights=np.array(weights))
    return Predictions(cases, "probability", np.c_[1 - np.array(chance), chance])


def test_a_recall_that_rests_on_a_few_heavy_misses_is_unsure():
    rows = two_classes([0] + [1] * 101, [0.1, 0.2] + [0.9] * 100, [20, 20] + [1] * 100)
    result = evaluate(comparison_of(m=rows))
    assert result.independent_rows("m")[1] == approx(120**2 / 500)
    assert result.interval("m", METRICS["recall"])[0] < 0.5  # Kish's size alone gives 0.66


def test_confidence_is_not_bought_with_weight():
    rows = weighed(simulated(0, [100, 10]), np.full(110, 1000))
    result = evaluate(comparison_of(m=rows), Request(min_recall=0.9, confident=True))
    assert result.attainment("m").obstacle.endswith("29 positives, in place of 10")


def test_sentences_give_weighted_rates_and_say_so():
    rows = two_classes([0, 0, 1, 1], [0.1, 0.7, 0.2, 0.9], [85, 5, 8, 2])
    comparison = comparison_of(m=rows)
    result = evaluate(comparison)
    assert counts_in(outcome_phrase(result, "m")) == [100, 20, 80, 50]
    assert {"weighted_figures", "few_test_rows"} <= codes(result)
    panel = threshold.placing(comparison, Request())
    assert "4 weighted test rows" in panel.captions[0]
    assert accuracy.hidden(comparison, Request()).figures[0]["data"][1]["text"][-2:] == [
        "90%",
        "10%",
    ]


def test_a_light_false_alarm_is_not_called_no_flag():
    rows = two_classes([0, 0, 1], [0.1, 0.9, 0.2], [1e7, 1, 1e7])
    assert "nothing_flagged" not in codes(evaluate(comparison_of(m=rows)))


def test_weights_that_balance_the_classes_leave_none_rare():
    rows = simulated(0, [70, 30, 11])
    result = evaluate(comparison_of(m=weighed(rows, 1 / rows.cases.class_counts[rows.truth])))
    assert accuracy_sentence(result, "m").startswith("No class is rare")
    assert "Weighted share" in text_report(result, str)


def test_weights_on_only_some_of_the_rows_are_warned_of():
    rows = with_whole_weights(0)
    bare = weighed(rows, None)
    result = evaluate(comparison_of(a=rows, b=bare))
    assert not result.comparison.paired and "partly_weighted" in codes(result)
    assert "validation_unweighted" in codes(scored({"calibrate": True}, rows, bare))
    assert "validation_unweighted" not in codes(scored({}, rows, bare))


@pytest.mark.parametrize("weights", [[1], [1, -1], [1, np.nan], [np.inf, 1], [0, 0], [1e308] * 2])
def test_unusable_weights_are_refused(weights):
    with pytest.raises(InputError, match=r"(?i)weight"):
        Cases(("a", "b"), np.array([0, 1]), weights=np.array(weights))


def test_repeated_ids_are_matched_copy_by_copy():
    cases = Cases(("a", "b"), np.array([0, 0, 1, 1, 0]), ids=np.array(list("xxyyz")))
    order = np.array([4, 2, 0, 3, 1])
    assert cases.order_to_match(cases.take(order)).tolist() == order.tolist()
    assert cases.order_to_match(cases.take(np.array([4, 2, 0, 3, 3]))) is None
