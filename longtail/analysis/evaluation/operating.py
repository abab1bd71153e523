"""What happens to one run at every threshold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import logit

from longtail.analysis.decisions.thresholds import ThresholdSweep
from longtail.analysis.evaluation.result import Result
from longtail.analysis.evaluation.tally import Tally
from longtail.analysis.metrics import label_metrics
from longtail.analysis.metrics.catalogue import METRICS
from longtail.analysis.metrics.counts import Counts, TotalCost
from longtail.analysis.metrics.scores import Scale, finite, from_scale
from longtail.analysis.uncertainty.intervals import percentile_interval
from longtail.predictions import Array
from longtail.prices import ErrorPrices

_NEAR_ZERO = [
    Decimal(digits).scaleb(-power)
    for power in range(15, 2, -1)
    for digits in (("1", "1.5", "2", "3", "5", "7") if power < 6 else ("1", "3"))
]
# Next to 1, floats are too coarse for the very smallest of those to be told apart.
_PROBABILITIES = np.array(
    [
        *map(float, _NEAR_ZERO),
        *np.arange(1, 100) / 100,
        *(float(1 - gap) for gap in reversed(_NEAR_ZERO) if gap >= Decimal("1e-13")),
    ]
)
_INFINITE = 1e20


@dataclass(frozen=True)
class ScoreAxis:
    """Where scores and thresholds are drawn: as they are if raw, else by `spread_out`.

    The thresholds 0 and 1 are infinitely far out, so they take the two `ends`.
    """

    raw: bool
    low: float
    high: float

    @property
    def ends(self) -> tuple[float, float]:
        """The axis's limits, a little beyond `low` and `high`."""
        margin = (self.high - self.low) / 40
        return self.low - margin, self.high + margin

    def place(self, values: Array | float) -> Array:
        """Positions on the axis, with any beyond it drawn at its ends."""
        return np.asarray(np.clip(values, *self.ends))

    def reaching(self, value: float) -> "ScoreAxis":
        """The axis stretched, if need be, so that a threshold here is drawn where it is."""
        if abs(value) >= _INFINITE:
            return self
        return ScoreAxis(self.raw, min(self.low, value), max(self.high, value))


def threshold_stops(models: Sequence["OperatingPoints"]) -> Array:
    """A slider's stops: hundredths, then ever finer towards 0 and 1 for as long as scores go."""
    if any(points.scale == "raw" for points in models):
        shown = np.concatenate([points.sweep.values[points.sweep.level] for points in models])
        quantiles = np.quantile(shown, [*np.linspace(0, 1, 101), 0.995, 0.999], method="nearest")
        return np.unique(np.concatenate([quantiles, np.linspace(shown.min(), shown.max(), 81)]))
    low = min(points.axis.low for points in models)
    high = max(points.axis.high for points in models)
    places = spread_out(_PROBABILITIES, "probability")
    return np.array([0, *_PROBABILITIES[(low <= places) & (places <= high)], 1])


def spread_out(cuts: Array, scale: Scale) -> Array:
    """The positions of cuts on a `ScoreAxis`: log-odds, which show those near 0 and 1.

    Far out they are drawn closer together, or an overconfident network's scores would leave no room
    for the thresholds from 0.01 to 0.99.
    """
    if scale == "raw":
        return cuts
    log_odds = logit(np.clip(cuts, 0, 1)) if scale == "probability" else cuts
    return np.where(np.abs(log_odds) < _INFINITE, np.arcsinh(log_odds / 4), finite(log_odds))


class OperatingPoints:
    """One run's counts and rates at any threshold.

    A threshold is in the units that users see. A cut is in those of the scores.
    """

    def __init__(self, result: Result, name: str, seed: int | None = None) -> None:
        """For the model's run of this `seed`, or else the one that ships."""
        scored = result.scored_run(name, seed)
        scores, weights = scored.scores(), scored.rows.weights()
        self.scale, self.roles = scores.scale, scored.task.roles
        self.sweep = ThresholdSweep(scores.positive_score, scores.truth)
        self._true_positives, self._false_positives = self.sweep.totals(weights)
        self._error_costs = None
        if isinstance(scored.task.request.cost, ErrorPrices):
            weights = scored.task.cost_weighted(weights, scored.run.test.cases, METRICS["cost"])
            self._error_costs = self.sweep.totals(weights)
        self._counts_rows = scored.rows.counts_rows

    @cached_property
    def stops(self) -> Array:
        """The thresholds that a slider offers."""
        return threshold_stops([self])

    def cuts(self, thresholds: Array) -> Array:
        """Thresholds in the units of the scores."""
        return finite(logit(np.clip(thresholds, 0, 1))) if self.scale == "log-odds" else thresholds

    def counts(self, cuts: Array) -> Counts:
        """The weighted counts at each cut, with their cost if there are prices."""
        flagged = np.searchsorted(-self.sweep.values, -cuts, side="right")
        counts = Counts.at_cuts(self._true_positives, self._false_positives, flagged)
        if self._error_costs is None:
            return counts
        cost_weighted = Counts.at_cuts(*self._error_costs, flagged)
        return replace(counts, total_cost=TotalCost.of_errors(cost_weighted, counts.true.sum(-1)))

    def table(self, cuts: Array) -> pd.DataFrame:
        """A row for each cut: shares of all cases, and the metrics that follow from them."""
        counts = self.counts(cuts)
        columns = {
            "cut": cuts,
            "axis": spread_out(cuts, self.scale),
            "true_positives": counts.hits[:, 1],
            "false_negatives": counts.true[:, 1] - counts.hits[:, 1],
            "false_positives": counts.true[:, 0] - counts.hits[:, 0],
            "true_negatives": counts.hits[:, 0],
            "precision": label_metrics.precision(counts),
            "recall": label_metrics.recall(counts),
            "specificity": label_metrics.specificity(counts),
            "f1": label_metrics.f_score(counts),
        }
        return pd.DataFrame(columns)

    def tallies(self, cuts: Array) -> list[Tally]:
        """The confusion matrix at each cut, as it is shown."""
        true_positives, false_positives = self._true_positives, self._false_positives
        if self._counts_rows:
            true_positives, false_positives = self.sweep.totals(np.ones(len(self.sweep.level)))
        flagged = np.searchsorted(-self.sweep.values, -cuts, side="right")
        positives, negatives = true_positives[-1], false_positives[-1]
        tallies = [
            Tally(tp, positives - tp, fp, negatives - fp)
            for tp, fp in zip(true_positives[flagged], false_positives[flagged], strict=True)
        ]
        return tallies if self._counts_rows else [each.per_100_positives() for each in tallies]

    @cached_property
    def curve(self) -> pd.DataFrame:
        """Enough cuts, highest first, to draw smooth curves along recall and along false alarms."""
        steps = np.linspace(0, 1, 250)
        totals = self._true_positives, self._false_positives
        picks = [np.searchsorted(total[1:], steps * total[-1]) for total in totals]
        last = len(self.sweep.values) - 1
        levels = np.unique(np.minimum(np.concatenate([*picks, (steps * last).astype(int)]), last))
        return self.table(self.sweep.values[levels])

    @cached_property
    def axis(self) -> ScoreAxis:
        """An axis with room for every hundredth, and for all but a few far-flung low scores."""
        places = self.curve["axis"].to_numpy()
        places = places[np.abs(places) < _INFINITE]
        if self.scale == "raw":
            low, high = float(places.min()), float(places.max())
            return ScoreAxis(True, low, high if high > low else low + max(1.0, abs(low)))
        low, high = np.quantile(places, [0.02, 1]) if len(places) else (0, 0)
        lowest, under, over, highest = spread_out(np.array([-34.6, -5, 5, 30]), "log-odds")
        return ScoreAxis(
            False, float(np.clip(low, lowest, under)), float(np.clip(high, over, highest))
        )

    def distributions(self, axis: ScoreAxis) -> pd.DataFrame:
        """Each side's scores in bins along the axis, as shares of that side. End bins are open."""
        edges = np.linspace(axis.low, axis.high, 41)
        place = np.clip(spread_out(self.sweep.values, self.scale), edges[0], edges[-1])
        sides = {
            name: np.histogram(place, edges, weights=np.diff(total))[0] / (total[-1] or 1)
            for name, total in (
                ("positive", self._true_positives),
                ("negative", self._false_positives),
            )
        }
        return pd.DataFrame({"axis": (edges[:-1] + edges[1:]) / 2, **sides})


def cases_beside(points: OperatingPoints, cuts: Array, each_side: int = 1) -> tuple[Array, Array]:
    """The test rows nearest to each cut on either side, from the lowest score up.

    Also gives, for each cut, how many of those rows are below it.
    """
    scores = points.sweep.values[points.sweep.level]
    order = np.argsort(scores, kind="stable")
    first_flagged = np.searchsorted(scores[order], cuts)
    places = np.unique(
        np.clip(first_flagged[:, None] + np.arange(-each_side, each_side), 0, len(order) - 1)
    )
    return order[places], np.searchsorted(places, first_flagged)


def threshold_spread(result: Result, name: str) -> tuple[float, float] | None:
    """Where 95% of the thresholds fall when resamples choose their own, if a goal chose it."""
    scored = result.scored_run(name)
    if scored.retuned is None:
        return None
    low, high = percentile_interval(scored.retuned.cuts[scored.retuned.picks])
    return from_scale(low, scored.rule.scale), from_scale(high, scored.rule.scale)
