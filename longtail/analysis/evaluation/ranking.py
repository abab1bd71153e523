"""Who is ahead under one metric, and which of the differences are real."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from longtail.analysis.metrics.catalogue import Metric
from longtail.analysis.uncertainty.contenders import TIE, shortfalls
from longtail.analysis.uncertainty.intervals import ALPHA, percentile_interval
from longtail.predictions import Array

Standing = Literal["could be best", "clearly behind", "cannot meet the goal"]


@dataclass(frozen=True)
class Lead:
    """How much better one model is than another, with a paired 95% interval."""

    gap: float
    low: float
    high: float

    @property
    def clear(self) -> bool:
        """Whether the interval leaves out 0."""
        return self.low > TIE or self.high < -TIE

    def as_change(self, metric: Metric) -> tuple[float, float, float]:
        """The plain change in the metric, low and high. For an error, better is negative."""
        sign = metric.direction
        low, high = sorted((sign * self.low, sign * self.high))
        return sign * self.gap, low, high


def ranks(values: Array, metric: Metric) -> Array:
    """Each value's rank, with 1 for the best. Ties share the better rank."""
    merit = metric.direction * values
    return np.asarray(1 + (merit[None] > merit[:, None] + TIE).sum(axis=1))


class Ranking:
    """Models in order of one metric. `Result.ranking` makes it.

    Attributes:
        order: best first. A model for which the metric is undefined is left out.
        eligible: those of `order` that may win.
        ineligible: those that cannot meet the goal. They come last, the nearest to it first.
    """

    def __init__(
        self,
        metric: Metric,
        values: Mapping[str, float],
        replicates: Callable[[str], Array],
        short_of_goal: Mapping[str, float],
    ) -> None:
        self.metric, self.values = metric, values
        self._replicates = replicates
        defined = [name for name, value in values.items() if not np.isnan(value)]
        able = [name for name in defined if name not in short_of_goal]
        places = ranks(np.array([values[name] for name in able]), metric)
        self.ranks: dict[str, int] = dict(zip(able, places.tolist(), strict=True))
        self.eligible = sorted(able, key=self.ranks.__getitem__)
        self.ineligible = sorted(
            (name for name in defined if name in short_of_goal),
            key=lambda name: (short_of_goal[name], -metric.direction * values[name]),
        )
        self.ranks |= {name: place for place, name in enumerate(self.ineligible, len(able) + 1)}
        self.order = self.eligible + self.ineligible

    @property
    def leader(self) -> str | None:
        """The first in order, which is only the nearest if no model meets the goal."""
        return self.order[0] if self.order else None

    @property
    def winner(self) -> str | None:
        """The leader, unless it misses the goal."""
        return self.eligible[0] if self.eligible else None

    @property
    def leaders(self) -> list[str]:
        """The leader and any that tie with it."""
        return [name for name in self.order if self.ranks[name] == 1]

    def lead_of(self, name: str, over: str, *, alpha: float = ALPHA) -> Lead:
        """How much better one model is than another, on paired replicates."""
        sign = self.metric.direction
        gap = sign * (self.values[name] - self.values[over])
        interval = percentile_interval(
            sign * (self._replicates(name) - self._replicates(over)), alpha
        )
        # Two or three seeds give tails so heavy that they pass what the metric can do.
        widest = self.metric.bounds[1] - self.metric.bounds[0]
        return Lead(gap, *np.clip(interval, -widest, widest).tolist())

    @cached_property
    def lead(self) -> Lead | None:
        """The leader's lead over the runner-up."""
        return self.lead_of(*self.eligible[:2]) if len(self.eligible) > 1 else None

    @cached_property
    def shortfalls(self) -> dict[str, float]:
        """How far each eligible model is from the best, once chance is allowed for."""
        if len(self.eligible) < 2:
            return dict.fromkeys(self.eligible, 0.0)
        merits = self.metric.direction * np.array([self.values[name] for name in self.eligible])
        found = shortfalls(merits, self._merit_replicates())
        return dict(zip(self.eligible, found.tolist(), strict=True))

    @property
    def contenders(self) -> list[str]:
        """The models that cannot be ruled out as the best, in order."""
        return [name for name, shortfall in self.shortfalls.items() if not shortfall]

    @property
    def behind(self) -> list[str]:
        """The eligible models that are clearly not the best."""
        return [name for name in self.eligible if name not in self.contenders]

    @property
    def clear(self) -> bool:
        """Whether the leader has rivals, and all of them are clearly behind."""
        return len(self.contenders) == 1 and bool(self.behind)

    def clearly_beats(self, name: str, other: str) -> bool:
        """Whether one model is clearly ahead of another that could not be best.

        No model is said to beat a contender, since among many pairs some would differ by chance.
        """
        lead = self.lead_of(name, other)
        return lead.clear and lead.gap > 0 and other in self.behind

    def standing(self, name: str) -> Standing:
        """Whether a model could be best, is clearly behind or cannot meet the goal."""
        if name in self.ineligible:
            return "cannot meet the goal"
        return "could be best" if name in self.contenders else "clearly behind"

    def label(self, name: str) -> str:
        """Its standing as people read it, which tells a clear winner from a mere contender."""
        return "clearly best" if self.clear and name == self.leader else self.standing(name)

    def without_goal(self) -> "Ranking":
        """The ranking with every model eligible, for a metric that no threshold moves."""
        return Ranking(self.metric, self.values, self._replicates, {}) if self.ineligible else self

    @cached_property
    def p_best(self) -> dict[str, float]:
        """Each model's share of the resamples that it wins. Ties are split."""
        probabilities = dict.fromkeys(self.values, np.nan) | dict.fromkeys(self.ineligible, 0.0)
        if self.eligible:
            merit = np.nan_to_num(self._merit_replicates(), nan=-np.inf)
            wins = merit >= merit.max(axis=0) - TIE
            shares = (wins / wins.sum(axis=0)).mean(axis=1)
            probabilities |= zip(self.eligible, shares.tolist(), strict=True)
        return probabilities

    def _merit_replicates(self) -> Array:
        replicates = np.array([self._replicates(name) for name in self.eligible])
        return replicates if self.metric.direction > 0 else -replicates
