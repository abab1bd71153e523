"""The threshold page's values and sentences."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit
from sklearn import metrics as sk
from support import comparison_of, counts_in, labels_only, simulated

from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.tally import Tally, tally_of
from longtail.panels import threshold

ROWS = simulated(0, [900, 300], 1.2, "probability")


def test_every_stop_counts_the_rows_as_scikit_learn_does():
    frames = threshold.placing(comparison_of(m=ROWS), Request()).frames
    for frame in frames.stops[::7]:
        flagged = ROWS.scores[:, 1] >= frame.value
        cleared, alarms, missed, caught = sk.confusion_matrix(ROWS.truth, flagged).flat
        assert frame.confusion == [str(n) for n in (caught, missed, alarms, cleared)]
        assert counts_in(frame.answer) == [1200, caught, missed, alarms]


@pytest.mark.parametrize("prevalence", [0.001, 0.01, 0.3])
def test_at_every_stop_the_counts_give_the_rates_beside_them(prevalence):
    frames = threshold.placing(comparison_of(m=ROWS), Request(prevalence=prevalence)).frames
    for frame in frames.stops:
        assert "for every 100 positives" in frame.answer
        _, caught, missed, alarms = counts_in(frame.answer)
        cleared = float(frame.confusion[3].replace(",", ""))
        if caught + alarms == 0:
            assert frame.tiles[0].text == "–"  # nothing is flagged, so there is no precision
            continue
        precision, recall, _ = (float(tile.text[:-1]) for tile in frame.tiles)
        assert 100 / (100 + alarms + cleared) == approx(prevalence, rel=0.005)
        assert (caught, missed) == approx((recall, 100 - recall), abs=0.1)
        assert 100 * caught / (caught + alarms) == approx(precision, abs=0.5)


@pytest.mark.parametrize(
    ("train_counts", "real"), [([2701, 899], True), ([2698, 903], True), ([2750, 850], False)]
)
def test_a_mix_that_differs_only_by_a_splits_rounding_keeps_the_real_counts(train_counts, real):
    trained = replace(comparison_of(train_counts, m=ROWS), deployment="training")
    panel = threshold.placing(trained, Request())
    cleared, alarms, missed, caught = sk.confusion_matrix(ROWS.truth, ROWS.scores[:, 1] >= 0.5).flat
    assert (counts_in(panel.answer) == [1200, caught, missed, alarms]) == real
    assert ("Counts are not rows" in " ".join(panel.captions)) != real
    if real:
        assert panel.tiles[0].text == f"{caught / (caught + alarms):.1%}"
        assert tally_of(panel.result, "m") == Tally(caught, missed, alarms, cleared)


def test_precision_and_the_negatives_differ_in_colour():
    traces = threshold.placing(comparison_of(m=ROWS), Request()).figures[0]["data"]
    by_name = {trace.get("name"): trace for trace in traces}
    assert by_name["precision"]["line"]["color"] != by_name["negatives"]["marker"]["color"]


def test_the_deployment_prior_and_the_prevalence_are_two_ways_to_ask_the_same():
    comparison = comparison_of(m=ROWS)
    mixes = ({"deployment": "uniform"}, {"prevalence": 0.5}, {})
    first, second, usual = (
        threshold.placing(comparison, Request(maximize="f1", **mix)).answer for mix in mixes
    )
    assert first == second != usual


def test_with_two_classes_a_prevalence_leaves_the_deployment_prior_unused():
    request = Request(prevalence=0.01, deployment="uniform")
    panel = threshold.placing(comparison_of(m=ROWS), request)
    assert "each set the whole mix" in panel.unused["deployment"]
    assert panel.request == Request(prevalence=0.01)
    assert not threshold.placing(comparison_of(m=simulated(0, [90, 60, 30])), request).unused


def drawn_at(frame):
    """The threshold that the line stands at, read back from the chart's axis."""
    line, *_ = frame.figure["layout"]["shapes"]
    start, end = frame.figure["layout"]["xaxis"]["range"]
    assert start <= line["x0"] == frame.place <= end
    return {start: 0, end: 1}.get(line["x0"], expit(4 * np.sinh(line["x0"])))


@pytest.mark.parametrize("asked", [0, 1e-30, 1e-9, 0.123, 0.96, 0.99, 0.999999, 1])
@pytest.mark.parametrize("kind", ["probability", "logit"])
def test_the_line_is_at_the_threshold_however_narrow_the_scores(asked, kind):
    comparison = comparison_of(m=simulated(0, [90, 30], 0.4, kind))
    panel = threshold.placing(comparison, Request(threshold=asked))
    assert drawn_at(panel.frames.stops[panel.stop]) == approx(asked, rel=1e-6, abs=0)
    values = [frame.value for frame in panel.frames.stops]
    assert values == sorted(set(values))
    assert list(map(drawn_at, panel.frames.stops)) == approx(values, rel=1e-6, abs=0)


def test_the_line_is_at_a_raw_threshold_beyond_every_score():
    comparison = comparison_of(m=simulated(0, [90, 30], kind="score"))
    panel = threshold.placing(comparison, Request(threshold=500))
    layout = panel.figures[0]["layout"]
    assert layout["shapes"][0]["x0"] == 500 < layout["xaxis"]["range"][1]


def test_the_rates_and_the_scores_share_one_axis_that_stays_still():
    frames = threshold.placing(comparison_of(m=ROWS), Request()).frames
    frame = frames.stops[frames.index(0.3)]
    precision, recall, _, *bars = frame.figure["data"]
    _, *dots = frame.figure["layout"]["shapes"]
    assert not any("xaxis" in trace for trace in (precision, recall, *bars))
    flagged = ROWS.scores[:, 1] >= 0.3
    expected = [sk.precision_score(ROWS.truth, flagged), sk.recall_score(ROWS.truth, flagged)]
    assert [dot["yanchor"] for dot in dots] == approx(expected, abs=1e-4)
    assert np.interp(frame.place, recall["x"], recall["y"]) == approx(expected[1], abs=0.005)
    assert len({str(each.figure["layout"]["xaxis"]) for each in frames.stops}) == 1


def test_the_images_at_the_bar_are_the_nearest_cases_on_each_side():
    class RowNumbers:
        strip = staticmethod(list)

    frames = threshold.placing(replace(comparison_of(m=ROWS), images=RowNumbers), Request()).frames
    rows, scores = frames.cases.picture, ROWS.scores[:, 1]
    assert frames.cases.positive == (ROWS.truth[rows] == 1).tolist()
    for frame in frames.stops:
        under, over = scores[rows[: frame.below]], scores[rows[frame.below :]]
        assert max(under, default=None) == max(scores[scores < frame.value], default=None)
        assert min(over, default=None) == min(scores[scores >= frame.value], default=None)


def test_it_opens_on_the_best_model_that_has_scores():
    weak, best = simulated(1, [900, 300], 0.5, "probability"), simulated(2, [900, 300], 3.0)
    comparison = comparison_of(weak=weak, labels=labels_only(best), good=ROWS)
    for request in (Request(), Request(threshold=0.999), Request(maximize="f1")):
        assert threshold.placing(comparison, request).ships == "good"
    assert threshold.placing(comparison, Request(model="weak")).ships == "weak"
