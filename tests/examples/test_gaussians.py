"""The two Gaussians, against their closed form and scikit-learn."""

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression

from longtail.examples.gaussians import TwoGaussians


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


@pytest.mark.parametrize("remedy", ["reweight", "undersample", "smote"])
@pytest.mark.parametrize(("rare", "distance"), [(0.005, 2), (0.05, 1), (0.5, 0.25)])
def test_a_remedy_evens_the_classes_and_its_boundary_is_scikit_learns(remedy, rare, distance):
    cloud = TwoGaussians(rare, distance).treated(remedy)
    ones = np.ones(len(cloud.invented))
    labels, weights = np.r_[cloud.rare, ones], np.r_[cloud.weights, ones]
    assert weights[labels == 1].sum() == approx(weights[labels == 0].sum())
    model = LogisticRegression(tol=1e-10, max_iter=1000)
    model.fit(np.r_[cloud.points, cloud.invented], labels, weights)
    assert list(cloud.fit()) == approx([*model.coef_[0], *model.intercept_], abs=2e-3)


def test_each_of_smotes_points_lies_between_a_rare_point_and_a_near_rare_neighbour():
    cloud = TwoGaussians(0.02, 1).treated("smote")
    first, second = cloud.points[cloud.parents.T]
    apart = np.linalg.norm(first - second, axis=1)
    detour = sum(np.linalg.norm(cloud.invented - end, axis=1) for end in (first, second))
    assert cloud.rare[cloud.parents].all() and detour == approx(apart)
    fifth_nearest = np.sort(cdist(first, cloud.points[cloud.rare]))[:, 5]
    assert (apart > 0).all() and (apart <= fifth_nearest + 1e-9).all()
