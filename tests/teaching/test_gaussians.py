"""The two Gaussians, against their closed form and scikit-learn."""

import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression

from longtail.teaching.gaussians import TwoGaussians


def test_the_gaussians_match_their_closed_form():
    world = TwoGaussians(0.05, 1.0)
    accurate = world.errors(world.optimum(0.05))
    assert (accurate.overall, accurate.balanced) == approx((0.0244, 0.1808), abs=5e-5)
    assert world.errors(world.optimum(0.5)).balanced == approx(0.07865, abs=5e-6)
    assert world.errors(world.fitted(1)).balanced == approx(0.07865, abs=0.005)
    assert world.errors(world.fitted(0)).overall == approx(0.0244, abs=0.002)


@pytest.mark.parametrize(("rare", "distance"), [(0.01, 2), (0.05, 1), (0.5, 0.25)])
def test_the_fitted_boundary_is_scikit_learns(rare, distance):
    world = TwoGaussians(rare, distance)
    model, line = LogisticRegression(tol=1e-10, max_iter=1000).fit(*world.sample), world.fitted()
    assert [line.a, line.b, line.c] == approx([*model.coef_[0], *model.intercept_], abs=1e-3)
