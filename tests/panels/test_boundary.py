"""The two Gaussians' losses against the position of the line."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit
from sklearn.metrics import log_loss

from longtail.analysis.decisions.request import Request
from longtail.examples.gaussians import ON_POINTS, TwoGaussians
from longtail.panels import boundary


def curves(world, remedy="plain", tau=0.0):
    panel = boundary.moving(world, remedy, tau, "loss", Request())
    *lines, _, lowest = panel.figures[0]["data"]
    return panel, {line["name"]: line for line in lines}, lowest["x"][0]


def test_the_sum_is_the_log_loss_of_the_line_at_that_place():
    world = TwoGaussians(0.05, 1)
    (points, rare), (a, b, _) = world.sample, world.fitted()
    _, lines, _ = curves(world)
    for position, total in zip(lines["sum"]["x"][::10], lines["sum"]["y"][::10], strict=True):
        logits = (points - position / np.sqrt(2)) @ [a, b]
        assert total == approx(log_loss(rare, expit(logits)), abs=1e-5)
    parts = lines["common class's loss"]["y"] + lines["rare class's loss"]["y"]
    assert parts == approx(lines["sum"]["y"], abs=1e-5)


@pytest.mark.parametrize("remedy", ON_POINTS)
@pytest.mark.parametrize(("rare", "distance"), [(0.005, 0.25), (0.005, 2), (0.05, 1), (0.5, 1)])
def test_the_marked_minimum_is_the_curves_and_is_in_view(remedy, rare, distance):
    for tau in (0.0, 1.0, 2.0):
        panel, lines, lowest = curves(TwoGaussians(rare, distance), remedy, tau)
        positions, sums = lines["sum"]["x"], lines["sum"]["y"]
        assert lowest == approx(positions[sums.argmin()], abs=positions[1] - positions[0])
        assert sums.min() < panel.figures[0]["layout"]["yaxis"]["range"][1]


def test_the_minimum_is_in_the_rare_ground_until_weights_or_tau_move_it_back():
    world = TwoGaussians(0.05, 1)
    panel, _, first = curves(world)
    assert first == approx(np.log(19) / (2 * np.sqrt(2)), abs=0.1)  # Bayes' rule
    assert panel.answer.endswith(f"lowest at +{first:.2f}, in the rare class's ground.")
    assert curves(world, tau=1.0)[2] == approx(world.fitted(1).position, abs=1e-4)
    assert [curves(world, tau=1.0)[2], curves(world, "reweight")[2]] == approx([0, 0], abs=0.1)
