"""The calibration page's values and sentences."""

import numpy as np
from pytest import approx
from sklearn.calibration import calibration_curve
from support import comparison_of, simulated

from longtail.analysis.decisions.request import Request
from longtail.panels import calibration
from longtail.predictions import Run


def test_the_curve_is_that_of_the_positive_class_asked_for():
    test, held_out = (simulated(seed, [3000, 1000], 1.0, "probability") for seed in (0, 1))
    comparison = comparison_of(m=Run(test, validation=held_out))
    for positive in (0, 1):
        panel = calibration.trust(comparison, Request(positive=f"c{positive}"))
        happened, claimed = calibration_curve(
            test.truth == positive, test.scores[:, positive], n_bins=15
        )
        before, after = panel.figures[0].data[1:]
        assert (before.x, before.y) == (approx(claimed), approx(happened))
        assert np.abs(after.y - after.x).mean() < np.abs(happened - claimed).mean() / 2
