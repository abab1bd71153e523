"""The calibration page's values and sentences."""

import numpy as np
import plotly.graph_objects as go
import pytest
from pytest import approx
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix
from support import comparison_of, counts_in, decisions_by, simulated

from longtail.analysis.decisions.request import Request
from longtail.panels import calibration, prior
from longtail.predictions import Run
from longtail.reports.rule import export_rule


def test_the_curve_is_that_of_the_positive_class_asked_for():
    test, held_out = (simulated(seed, [3000, 1000], 1.0, "probability") for seed in (0, 1))
    comparison = comparison_of(m=Run(test, validation=held_out))
    for positive in (0, 1):
        panel = calibration.trust(comparison, Request(positive=f"c{positive}"))
        happened, claimed = calibration_curve(
            test.truth == positive, test.scores[:, positive], n_bins=15
        )
        before, after = go.Figure(panel.figures[0]).data[1:]
        assert (before.x, before.y) == (approx(claimed), approx(happened))
        assert np.abs(after.y - after.x).mean() < np.abs(happened - claimed).mean() / 2


@pytest.mark.parametrize("question", [calibration.trust, prior.adjusting])
def test_a_page_that_moves_the_scores_counts_what_its_rule_then_does(question):
    test, held_out = (
        simulated(seed, [3000, 300], 1.2, "probability", prior=np.array([0.7, 0.3]))
        for seed in (0, 1)
    )
    comparison = comparison_of([700, 300], m=Run(test, validation=held_out))
    panel = question(comparison, Request(threshold=0.6))
    flagged = np.array(decisions_by(export_rule(panel.result, "m"), test.scores)) == "c1"
    assert (flagged != (test.scores[:, 1] >= 0.6)).any()
    _, alarms, missed, caught = confusion_matrix(test.truth, flagged).flat
    assert counts_in(" ".join(panel.captions)) == [3300, caught, missed, alarms]
