"""What happens to one run at every threshold."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import logit

from longtail.analysis.decisions.thresholds import Sweep
from longtail.analysis.evaluation.outcome import Outcome
from longtail.analysis.evaluation.tally import Tally, tally
from longtail.analysis.metrics.catalogue import METRICS
from longtail.analysis.metrics.counts import Counts
from longtail.analysis.metrics.scores import Scale, finite, from_scale
from longtail.analysis.uncertainty.intervals import percentile_interval
from longtail.predictions import Array

_NEAR_ZERO = [10.0**-power for power in range(15, 4, -1)]
_NEAR_ZERO += [2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3]


def threshold_stops(models: Sequence["OperatingPoints"]) -> Array:
    """A slider's stops: hundredths, then ever finer towards 0 and 1 for as long as scores go."""
    if any(points.scale == "raw" for points in models):
        shown = np.concatenate([points.sweep.values[points.sweep.level] for points in models])
        quantiles = np.quantile(shown, [*np.linspace(0, 1, 101), 0.995, 0.999], method="nearest")
        return np.unique(np.concatenate([quantiles, np.linspace(shown.min(), shown.max(), 41)]))
    low = min(from_scale(points.sweep.values[-1], points.scale) for points in models)
    high = max(from_scale(points.sweep.values[0], points.scale) for points in models)
    below = [stop for stop in _NEAR_ZERO if stop > low or stop >= 1e-3]
    above = [1 - stop for stop in _NEAR_ZERO if 1 - stop < high or stop >= 1e-3]
    return np.unique([0, *below, *np.arange(1, 100) / 100, *above, 1])


def spread_out(cuts: Array, scale: Scale) -> Array:
    """Onto an axis that shows thresholds near 0 and 1: log-odds, unless the scores are raw."""
    return finite(logit(np.clip(cuts, 0, 1))) if scale == "probability" else cuts


class OperatingPoints:
    """A threshold is in the units that users see. A cut is in those of the scores."""

    def __init__(self, outcome: Outcome) -> None:
        scores = outcome.scores()
        self.scale, self.roles = scores.scale, outcome.task.roles
        self.sweep = Sweep(scores.positive_score, scores.truth)
        self._caught, self._alarms = self.sweep.totals(outcome.rows.weights())
        self._whole_cases = outcome.rows.whole_cases

    @cached_property
    def stops(self) -> Array:
        return threshold_stops([self])

    def cuts(self, thresholds: Array) -> Array:
        return finite(logit(np.clip(thresholds, 0, 1))) if self.scale == "log-odds" else thresholds

    def counts(self, cuts: Array) -> Counts:
        flagged = np.searchsorted(-self.sweep.values, -cuts, side="right")
        caught, alarms = self._caught, self._alarms
        return Counts.binary(caught[flagged], alarms[flagged], caught[-1], alarms[-1])

    def table(self, cuts: Array) -> pd.DataFrame:
        """A row for each cut: shares of all cases, and the metrics that follow from them."""
        counts = self.counts(cuts)
        columns = {
            "cut": cuts,
            "axis": spread_out(cuts, self.scale),
            "caught": counts.hits[:, 1],
            "missed": counts.true[:, 1] - counts.hits[:, 1],
            "alarms": counts.true[:, 0] - counts.hits[:, 0],
            "cleared": counts.hits[:, 0],
        }
        for name in ("precision", "recall", "specificity", "f1"):
            columns[name] = METRICS[name].score(counts)
        return pd.DataFrame(columns)

    def tallies(self, cuts: Array) -> list[Tally]:
        shares = self.table(cuts)[["caught", "missed", "alarms"]].to_numpy().tolist()
        return [
            tally(caught, missed, alarms, self._whole_cases) for caught, missed, alarms in shares
        ]

    @cached_property
    def curve(self) -> pd.DataFrame:
        """Enough cuts, highest first, to draw smooth curves along recall and along false alarms."""
        steps = np.linspace(0, 1, 250)
        picks = [
            np.searchsorted(total[1:], steps * total[-1]) for total in (self._caught, self._alarms)
        ]
        last = len(self.sweep.values) - 1
        levels = np.unique(np.minimum(np.concatenate([*picks, (steps * last).astype(int)]), last))
        return self.table(self.sweep.values[levels])

    @cached_property
    def axis_range(self) -> tuple[float, float]:
        axis = self.curve["axis"].to_numpy()
        axis = axis[np.abs(axis) < 1e20]
        if self.scale == "raw":
            return float(axis.min()), float(max(axis.max(), axis.min() + 1e-9))
        low, high = np.quantile(axis, [0.05, 0.99]) if len(axis) else (0, 0)
        return float(np.clip(low, -35, -3)), float(np.clip(high, 3, 35))

    @cached_property
    def distributions(self) -> pd.DataFrame:
        """Each side's scores in bins along the axis, as shares of that side. End bins are open."""
        edges = np.linspace(*self.axis_range, 41)
        place = np.clip(spread_out(self.sweep.values, self.scale), edges[0], edges[-1])
        sides = {
            name: np.histogram(place, edges, weights=np.diff(total))[0] / (total[-1] or 1)
            for name, total in (("positive", self._caught), ("negative", self._alarms))
        }
        return pd.DataFrame({"axis": (edges[:-1] + edges[1:]) / 2, **sides})


def threshold_spread(outcome: Outcome) -> tuple[float, float] | None:
    if outcome.retuned is None:
        return None
    low, high = percentile_interval(outcome.retuned.cuts[outcome.retuned.picks])
    return from_scale(low, outcome.rule.scale), from_scale(high, outcome.rule.scale)
