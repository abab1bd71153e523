"""What a threshold does, as the four counts of a confusion matrix."""

from dataclasses import dataclass

import numpy as np

from longtail.predictions import Array, Cases

ROUNDING = 1.5
"""In rows: how far a stratified split can leave a class from its exact share."""


@dataclass(frozen=True)
class Tally:
    """Test rows as they are or, if `scaled`, reweighted cases for every 100 positives."""

    caught: float
    missed: float
    alarms: float
    cleared: float
    scaled: bool = False

    @property
    def cases(self) -> float:
        return self.caught + self.missed + self.alarms + self.cleared

    @property
    def precision(self) -> float:
        return _share(self.caught, self.alarms)

    @property
    def recall(self) -> float:
        return _share(self.caught, self.missed)

    @property
    def f1(self) -> float:
        return _share(2 * self.caught, self.alarms + self.missed)

    def per_100_positives(self) -> "Tally":
        """
        >>> Tally(0.0025, 0.0075, 0.02, 0.97).per_100_positives()
        Tally(caught=25.0, missed=75.0, alarms=200.0, cleared=9700.0, scaled=True)
        """
        scale = 100 / (self.caught + self.missed)
        caught, missed = scale * self.caught, scale * self.missed
        return Tally(caught, missed, scale * self.alarms, scale * self.cleared, scaled=True)


def _share(part: float, rest: float) -> float:
    return part / (part + rest) if part + rest else np.nan


def is_own_mix(cases: Cases, deployment: Array | None) -> bool:
    """Whether scoring under this prior leaves the rows as they are, but for a split's rounding."""
    if cases.weights is not None:
        return False
    if deployment is None:
        return True
    expected_rows = deployment / deployment.sum() * len(cases)
    # Each class's rounding also moves the total, of which the common classes take the most.
    allowed = ROUNDING + expected_rows / len(cases) * np.sqrt(len(cases.classes))
    return bool((np.abs(expected_rows - cases.class_counts) <= allowed).all())
