"""The threshold page's values and sentences."""

import pytest
from pytest import approx
from sklearn import metrics as sk
from support import comparison_of, counts_in, simulated

from longtail.analysis.decisions.request import Request
from longtail.panels import threshold

ROWS = simulated(0, [900, 300], 1.2, "probability")


def test_every_stop_counts_the_rows_as_scikit_learn_does():
    frames = threshold.placing(comparison_of(m=ROWS), Request()).frames
    for value, sentence in list(zip(frames.values, frames.sentences, strict=True))[::7]:
        _, alarms, missed, caught = sk.confusion_matrix(ROWS.truth, ROWS.scores[:, 1] >= value).flat
        assert counts_in(sentence) == [1200, caught, missed, alarms]


@pytest.mark.parametrize("prevalence", [0.001, 0.01, 0.3])
def test_at_every_stop_the_counts_give_the_rates_beside_them(prevalence):
    frames = threshold.placing(comparison_of(m=ROWS), Request(prevalence=prevalence)).frames
    for stop, sentence in enumerate(frames.sentences):
        cases, caught, missed, alarms = counts_in(sentence)
        recall, precision = (
            float(frames.tiles[name][stop][:-1]) for name in ("recall", "precision")
        )
        assert (caught + missed) / cases == approx(prevalence)
        assert 100 * caught / (caught + missed) == approx(recall, abs=0.1)
        assert 100 * caught / (caught + alarms or 1) == approx(precision, abs=0.1)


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
