"""Sampling weights: against scikit-learn, against repeated rows, and what must change nothing."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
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
        points = OperatingPoints(result, "m")
        yield points.table(points.cuts(np.linspace(0.05, 0.95, 10)))
        yield points.distributions(OperatingPoints(copied, "m").axis)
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
