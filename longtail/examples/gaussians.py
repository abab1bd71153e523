"""Two unit-variance Gaussian classes in a plane, where the best boundary is known exactly."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.special import expit, logit, ndtr

from longtail.predictions import Array

POINTS, NEIGHBOURS = 2000, 5
ON_POINTS = ("plain", "reweight", "undersample", "smote")
"""The remedies that can be seen acting on the points."""


class Line(NamedTuple):
    """A point is called rare when `a * x + b * y + c >= 0`."""

    a: float
    b: float
    c: float

    @property
    def position(self) -> float:
        """Where it crosses the way from the common centre to the rare one. Halfway is 0."""
        return -self.c / self.steepness

    @property
    def steepness(self) -> float:
        """How fast `a * x + b * y` grows along that way."""
        return float((self.a + self.b) / np.sqrt(2))


@dataclass(eq=False)
class Losses:
    """Each class's part of the mean training loss, with the line at each of some positions.

    Their sum is lowest with the line at `lowest`.
    """

    common: Array
    rare: Array
    lowest: float


@dataclass(frozen=True)
class Errors:
    """A line's error rates on the whole population."""

    false_negative_rate: float
    """The share of the rare class that is missed."""
    false_positive_rate: float
    """The share of the common class that is flagged."""
    overall: float
    balanced: float


@dataclass(eq=False)
class Treated:
    """Training points after a remedy.

    Attributes:
        weights: how much each point counts. One that was thrown away has 0.
        invented: SMOTE's new rare points.
        parents: for each of those, the two points that it lies between.
    """

    points: Array
    rare: Array
    weights: Array
    invented: Array
    parents: Array

    def _with_invented(self) -> tuple[Array, Array, Array]:
        """All the points, which of them are rare, and their weights."""
        ones = np.ones(len(self.invented), dtype=bool)
        points = np.concatenate([self.points, self.invented])
        return points, np.concatenate([self.rare, ones]), np.concatenate([self.weights, ones])

    def losses(self, fitted: Line, positions: Array, offset: float = 0.0) -> Losses:
        """The losses as the line that was fitted to these points slides, without turning.

        `offset` is added to the common class's logit, in the loss alone.
        """
        points, rare, weights = self._with_invented()
        along = points @ [fitted.a, fitted.b]
        logits = along - fitted.steepness * positions[:, None] - offset  # (positions, points)
        losses = np.logaddexp(0, np.where(rare, -logits, logits)) * weights / weights.sum()
        lowest = fitted.position - offset / fitted.steepness
        return Losses(losses[:, ~rare].sum(axis=1), losses[:, rare].sum(axis=1), lowest)

    def fit(self) -> Line:
        """Logistic regression by Newton's method, with scikit-learn's default penalty."""
        points, rare, weights = self._with_invented()
        design = np.column_stack([points, np.ones(len(points))])
        penalty, coefficients = np.diag([1.0, 1.0, 0.0]), np.zeros(3)
        for _ in range(25):
            probability = expit(design @ coefficients)
            gradient = design.T @ (weights * (probability - rare)) + penalty @ coefficients
            curvature = (design.T * weights * probability * (1 - probability)) @ design + penalty
            coefficients -= np.linalg.solve(curvature, gradient)
        return Line(*coefficients.tolist())


@dataclass(frozen=True)
class TwoGaussians:
    """Two Gaussian classes in a plane, one of them rare.

    The rare class is centred on (d, d) and the common class on (-d, -d).

    >>> world = TwoGaussians(0.05, 1.0)
    >>> round(world.errors(world.optimum(0.5)).balanced, 5)
    0.07865
    """

    prevalence: float
    distance: float

    @cached_property
    def sample(self) -> tuple[Array, Array]:
        """Points, and which are rare. The noise is fixed, so points glide as the sliders move."""
        rare = np.arange(POINTS) < round(self.prevalence * POINTS)
        noise = np.random.default_rng(0).standard_normal((POINTS, 2))
        return noise + np.where(rare, self.distance, -self.distance)[:, None], rare

    def treated(self, remedy: str) -> Treated:
        """The sample as a remedy leaves it. Each gives the two classes the same total weight."""
        points, rare = self.sample
        rare_rows, common_rows = np.flatnonzero(rare), np.flatnonzero(~rare)
        random, shortfall = np.random.default_rng(1), len(common_rows) - len(rare_rows)
        weights, parents = np.ones(POINTS), np.empty((0, 2), dtype=int)
        if remedy == "reweight":
            weights[rare] = len(common_rows) / len(rare_rows)
        elif remedy == "undersample":
            weights[random.permutation(common_rows)[:shortfall]] = 0
        elif remedy == "smote":
            # The nearest point to each is itself, so its neighbours start at the second.
            _, nearest = KDTree(points[rare]).query(points[rare], NEIGHBOURS + 1)
            first = random.integers(len(rare_rows), size=shortfall)
            second = nearest[first, random.integers(1, NEIGHBOURS + 1, size=shortfall)]
            parents = rare_rows[np.column_stack([first, second])]
        start, end = points[parents[:, 0]], points[parents[:, 1]]
        invented = start + random.random((len(parents), 1)) * (end - start)
        return Treated(points, rare, weights, invented, parents)

    @cached_property
    def _plain(self) -> Line:
        return self.treated("plain").fit()

    def fitted(self, tau: float = 0.0) -> Line:
        """The fitted boundary, after subtracting tau times the log training prior."""
        a, b, c = self._plain
        return Line(a, b, c - tau * float(logit(self.prevalence)))

    def optimum(self, prior: float) -> Line:
        """Bayes' rule when the rare class has this prior."""
        return Line(2 * self.distance, 2 * self.distance, float(logit(prior)))

    def errors(self, line: Line) -> Errors:
        """A line's exact error rates."""
        centre, spread = self.distance * (line.a + line.b), np.hypot(line.a, line.b)
        false_negative_rate = float(ndtr(-(line.c + centre) / spread))
        false_positive_rate = float(ndtr((line.c - centre) / spread))
        overall = (
            self.prevalence * false_negative_rate + (1 - self.prevalence) * false_positive_rate
        )
        return Errors(
            false_negative_rate,
            false_positive_rate,
            overall,
            (false_negative_rate + false_positive_rate) / 2,
        )
