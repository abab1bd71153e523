"""How scores become decisions, and under which class mix those are judged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from longtail.analysis.decisions.goals import Goal, GoalKind
from longtail.analysis.decisions.priors import Prior, as_prior
from longtail.analysis.metrics.catalogue import find_metric
from longtail.errors import InputError

MAX_TAU = 10.0


@dataclass(frozen=True)
class Decision:
    assume: Prior | None = None
    """The assumed prior, or `estimate`. None leaves each model's scores as they are."""
    tau: float = 1.0
    deployment: Prior | None = None
    positive: tuple[str, ...] = ()
    threshold: float | None = None
    goal: Goal | None = None
    prices: tuple[float, float] | None = None
    """Of a miss and of a false alarm."""
    calibrate: bool = False
    shift: float = 0.0
    """A boundary shift: `z - shift * log(training prior)`."""
    best_shift_for: str | None = None
    """Give each run the boundary shift that is best for this metric on validation rows."""

    def __post_init__(self) -> None:
        if not abs(self.tau) <= MAX_TAU:
            raise InputError(f"--tau must be from {-MAX_TAU:g} to {MAX_TAU:g}, not {self.tau:g}.")
        if self.threshold is not None and not np.isfinite(self.threshold):
            raise InputError(f"--threshold must be a finite number, not {self.threshold}.")
        if self.prices is not None and not (
            len(self.prices) == 2
            and all(0 <= price < 1e15 for price in self.prices)
            and any(self.prices)
        ):
            raise InputError("--cost needs two finite prices from 0 up, and not both 0.")
        if self.best_shift_for and not find_metric(self.best_shift_for).direction:
            raise InputError(f"{self.best_shift_for} has no best value to choose a shift by.")
        if self.best_shift_for and self.goal:
            raise InputError("A threshold goal already moves the boundary: drop --best-shift.")

    @property
    def wants_threshold(self) -> bool:
        return self.threshold is not None or bool(self.goal or self.prices or self.positive)

    @property
    def default_metric(self) -> str:
        return self.goal.judged_by if self.goal else "cost" if self.prices else "balanced_accuracy"


def make_decision(
    *,
    assume: str | Mapping[object, float] | None = None,
    tau: float | None = None,
    deployment: str | Mapping[object, float] | None = None,
    positive: Sequence[object] = (),
    threshold: float | None = None,
    maximize: str | None = None,
    min_recall: float | None = None,
    min_precision: float | None = None,
    min_specificity: float | None = None,
    flag_share: float | None = None,
    cost: tuple[float, float] | None = None,
    confident: bool = False,
    calibrate: bool = False,
) -> Decision:
    """From the options that the command line and the Python API share."""
    shares: dict[GoalKind, float | None] = {
        "min-recall": min_recall,
        "min-precision": min_precision,
        "min-specificity": min_specificity,
        "flag-share": flag_share,
    }
    asked = {"threshold": threshold, "maximize": maximize} | {str(k): v for k, v in shares.items()}
    given = [f"--{name}" for name, value in asked.items() if value is not None]
    if len(given) > 1:
        raise InputError(f"{' and '.join(given)} each set the threshold. Give only one.")
    if confident and min_recall is None:
        raise InputError("--confident goes with --min-recall.")

    goal = Goal("cost") if cost and not given else None
    if maximize is not None:
        goal = Goal.maximize(maximize)
    for kind, share in shares.items():
        if share is not None:
            goal = Goal(kind, share, confident=confident)
    if assume is None and tau is not None:
        assume = "uniform"
    return Decision(
        assume=None if assume is None else as_prior(assume, "--assume", also=["estimate"]),
        tau=1.0 if tau is None else tau,
        deployment=None if deployment is None else as_prior(deployment, "--deployment"),
        positive=tuple(map(str, positive)),
        threshold=threshold,
        goal=goal,
        prices=cost,
        calibrate=calibrate,
    )
