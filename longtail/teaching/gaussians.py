"""Two unit-variance Gaussian classes in a plane, where the best boundary is known exactly."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtr

from longtail.predictions import Array

POINTS = 2000


class Line(NamedTuple):
    """A point is called rare when `a * x + b * y + c >= 0`."""

    a: float
    b: float
    c: float


@dataclass(frozen=True)
class Errors:
    missed: float
    """The share of the rare class that is missed."""
    false_alarms: float
    """The share of the common class that is flagged."""
    overall: float
    balanced: float


@dataclass(frozen=True)
class TwoGaussians:
    """The rare class is centred on (d, d) and the common class on (-d, -d).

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

    @cached_property
    def _coefficients(self) -> Array:
        """Logistic regression by Newton's method, with scikit-learn's default penalty."""
        points, rare = self.sample
        design, penalty = np.column_stack([points, np.ones(POINTS)]), np.diag([1.0, 1.0, 0.0])
        coefficients = np.zeros(3)
        for _ in range(25):
            chance = expit(design @ coefficients)
            curvature = (design.T * chance * (1 - chance)) @ design + penalty
            coefficients -= np.linalg.solve(
                curvature, design.T @ (chance - rare) + penalty @ coefficients
            )
        return coefficients

    def fitted(self, tau: float = 0.0) -> Line:
        """The fitted boundary, after subtracting tau times the log training prior."""
        a, b, c = self._coefficients.tolist()
        return Line(a, b, c - tau * float(logit(self.prevalence)))

    def optimum(self, prior: float) -> Line:
        """Bayes' rule when the rare class has this prior."""
        return Line(2 * self.distance, 2 * self.distance, float(logit(prior)))

    def errors(self, line: Line) -> Errors:
        """Exact, on the whole population."""
        centre, spread = self.distance * (line.a + line.b), np.hypot(line.a, line.b)
        missed, alarms = (
            float(ndtr(-(line.c + centre) / spread)),
            float(ndtr((line.c - centre) / spread)),
        )
        overall = self.prevalence * missed + (1 - self.prevalence) * alarms
        return Errors(missed, alarms, overall, (missed + alarms) / 2)
