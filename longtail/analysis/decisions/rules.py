"""How scores become decisions."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from longtail.analysis.decisions.pricing import Pricing
from longtail.analysis.decisions.thresholds import Shortfall
from longtail.analysis.metrics.scores import Scale, Scores, Transform, from_scale
from longtail.predictions import Array, Predictions

Origin = Literal["given", "default", "validation", "cross-fitted"]


@dataclass(frozen=True, eq=False)
class Rule:
    """How scores become decisions: adjusted, then by argmax, a threshold or the cheapest action.

    `fitting` makes a rule. The rule itself knows no rows, so it can be applied to any.

    Attributes:
        transform: the calibration, prior adjustment and boundary shift, as one step.
        positive: for a task of two sides, a mask over the classes.
        scale, cut: the threshold, in the units that the scores are compared in.
        origin: where the threshold or the shift came from.
        shortfall: why the goal was not met on the rows that the threshold was chosen on.
        required: what the goal demanded of those rows.
        shift: the best boundary shift, when one was asked for.
        cross_calibrated: it was calibrated on the test rows, for want of others.
        pricing: the prices, if they decide.

    >>> from longtail.predictions import Cases
    >>> cases = Cases(("ok", "fraud"), np.array([0, 1]))
    >>> rows = Predictions(cases, "probability", np.array([[0.9, 0.1], [0.7, 0.3]]))
    >>> Rule(Transform(), positive=np.array([False, True]), cut=0.2).decide(rows).tolist()
    [0, 1]
    """

    transform: Transform
    positive: Array | None = None
    scale: Scale = "probability"
    cut: float | None = None
    origin: Origin = "default"
    shortfall: Shortfall | None = None
    required: float = 1.0
    shift: float | None = None
    estimated_prior: Array | None = None
    cross_calibrated: bool = False
    pricing: Pricing | None = None

    @property
    def cross_fitted(self) -> bool:
        """Whether the figures for it come from rules that were each fitted without their rows."""
        return self.cross_calibrated or self.origin == "cross-fitted"

    @property
    def threshold(self) -> float | None:
        """The cut as users see it: a probability, or raw units for scores that only rank."""
        return None if self.cut is None else from_scale(self.cut, self.scale)

    def scores(self, rows: Predictions) -> Scores:
        """These rows' scores after the rule's adjustment."""
        return Scores(rows, self.transform, self.positive)

    def act(self, rows: Predictions) -> Array:
        """Each row's cheapest action."""
        assert self.pricing
        return self.pricing.cheapest(self.scores(rows).class_probabilities, rows.cases)

    def decide(self, rows: Predictions) -> Array | None:
        """Each row's class, or with two sides 1 for positive. None if raw scores have no cut.

        A row that goes to review gets the number after the last class.
        """
        if self.pricing:
            return np.asarray(self.pricing.answers[self.act(rows)])
        if rows.predicted is not None:
            if self.positive is None:
                return rows.predicted
            return np.asarray(self.positive[rows.predicted].astype(np.int8))
        if self.positive is None:
            return self.scores(rows).best_class.astype(np.int16)
        if self.cut is None:
            return None
        return (self.scores(rows).positive_score >= self.cut).astype(np.int8)
