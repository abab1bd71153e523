"""Where a rule's cost comes from, and what other rules for the same prices would cost."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from longtail.analysis.decisions.fitting import (
    fit_calibrated,
    fit_single_threshold,
)
from longtail.analysis.decisions.pricing import bands
from longtail.analysis.evaluation.result import Result, RuleFitter
from longtail.analysis.evaluation.scored_run import ScoredRun
from longtail.analysis.metrics.catalogue import METRICS
from longtail.analysis.metrics.counts import ratio
from longtail.analysis.uncertainty.intervals import percentile_interval
from longtail.errors import SettingError
from longtail.prices import ErrorPrices

COST = METRICS["cost"]
SAMPLE_EACH_SIDE = 750


def breakdown(result: Result, name: str) -> pd.DataFrame:
    """The cost breakdown of the run that ships, dearest first.

    It has a row for each true `class` and `action` that has any: its `rows`, its `share` of cases,
    and its part of the `cost` a case.
    """
    table: pd.DataFrame = result.memo(("breakdown", name), lambda: _breakdown(result, name))
    return table.copy()


def _breakdown(result: Result, name: str) -> pd.DataFrame:
    scored, pricing = result.scored_run(name), result.pricing
    assert pricing and scored.actions is not None
    truth, weights = scored.rows.truth, scored.rows.weights()
    cell = truth.astype(np.int64) * len(pricing.actions) + scored.actions
    rows = np.bincount(cell)
    found = np.flatnonzero(rows)
    paid = pricing.paid(scored.run.test.cases, truth, scored.actions)
    columns = {
        "class": np.array(pricing.classes)[found // len(pricing.actions)],
        "action": np.array(pricing.actions)[found % len(pricing.actions)],
        "rows": rows[found],
        "share": np.bincount(cell, weights)[found],
        "cost": np.bincount(cell, weights * paid)[found],
    }
    table = pd.DataFrame(columns)
    return table.sort_values("cost", ascending=False, kind="stable", ignore_index=True)


def action_shares(result: Result, name: str) -> dict[str, float]:
    """The share of the cases that gets each action."""
    assert result.pricing
    shares = breakdown(result, name).groupby("action")["share"].sum()
    return {action: float(shares.get(action, 0)) for action in result.pricing.actions}


def cuts(result: Result) -> list[tuple[float, str]] | None:
    """The probability from which each action is cheapest, with two sides and no prices by row."""
    pricing = result.pricing
    if pricing is None or not result.request.acts_on_prices:
        return None
    found = bands(pricing)
    return None if found is None else [(start, pricing.actions[each]) for start, each in found]


def priced_rows(result: Result, name: str) -> pd.DataFrame:
    """A sample of each side's rows, to show what prices by row do.

    Each has the `score` and the `price` that decide its `action`, and whether it is `positive`. The
    price is the first that is a column.
    """
    scored, pricing = result.scored_run(name), result.pricing
    assert pricing
    test, truth, random = scored.run.test, scored.rows.truth, np.random.default_rng(0)
    sides = (np.flatnonzero(truth == side) for side in (0, 1))
    rows = np.concatenate([random.permutation(side)[:SAMPLE_EACH_SIDE] for side in sides])
    sample = test.take(rows)
    columns = {
        "score": scored.rule.scores(sample).positive_score,
        "price": sample.cases.prices(next(iter(pricing.by_row))),
        "action": np.array(pricing.actions)[scored.rule.act(sample)],
        "positive": truth[rows] == 1,
    }
    return pd.DataFrame(columns)


def shipped_value(result: Result, name: str, metric: str) -> float:
    """A metric's value for the run that ships, where `Result.value` is a mean over seeds."""
    return result.scored_run(name).values([METRICS[metric]])[metric]


def false_negative_rate(result: Result, name: str) -> float:
    """The share of the positives that are neither flagged nor reviewed."""
    scored = result.scored_run(name)
    of_positives = scored.rows.weights() * scored.rows.truth
    return float(ratio(of_positives @ (scored.decided == 0), of_positives.sum()))


def best_constant(result: Result, name: str) -> tuple[str, float]:
    """The one action that is cheapest for all the rows, and its cost a case."""
    scored = result.scored_run(name)
    total_cost = scored.total_cost()
    assert result.pricing
    cheapest = int(total_cost.if_always.argmin())
    return result.pricing.actions[cheapest], float(
        total_cost.if_always[cheapest] / total_cost.cases
    )


@dataclass(frozen=True)
class Alternative:
    """A model under another rule (`other`), beside the same model in a `result`."""

    result: Result
    other: Result
    name: str

    @property
    def cost(self) -> float:
        return self.other.value(self.name, COST)

    @property
    def threshold(self) -> float | None:
        """The other rule's threshold for the run that ships, if it has one."""
        return self.other.rule(self.name).threshold

    @property
    def saving(self) -> float:
        """The share of this rule's cost that the result's own rule saves."""
        return 1 - float(ratio(np.array(self.result.value(self.name, COST)), np.array(self.cost)))

    @property
    def saving_interval(self) -> tuple[float, float]:
        """The paired 95% interval of `saving`."""
        ours, theirs = (
            each.replicates(self.name, [COST])[COST.id] for each in (self.result, self.other)
        )
        return percentile_interval(1 - np.maximum(ours, 0) / np.maximum(theirs, 1e-300))

    @property
    def expected_gain(self) -> float:
        """The share of the result's cost that this rule saves, if its probabilities are right.

        Unlike a saving on the labels, it owes nothing to which rare, costly rows turned up.
        """
        ours, theirs = self.result.scored_run(self.name), self.other.scored_run(self.name)
        assert self.result.pricing
        probabilities, cases = theirs.judged_scores().class_probabilities, theirs.run.test.cases
        prices, rows = self.result.pricing.expected(probabilities, cases), np.arange(len(cases))
        before, after = (ours.rows.weights() @ prices[rows, o.actions] for o in (ours, theirs))
        return 1 - float(ratio(after, before, 1.0))


def single_threshold(result: Result, name: str) -> Alternative | None:
    """The best that one threshold can do, where the prices have decided otherwise."""
    if not result.request.acts_on_prices or not isinstance(result.request.cost, ErrorPrices):
        return None
    return _alternative(result, name, fit_single_threshold)


def calibrated(result: Result, name: str) -> Alternative | None:
    """The same prices on calibrated scores, if these are not and could be."""
    if not result.request.acts_on_prices or result.request.calibrates:
        return None
    return _alternative(result, name, fit_calibrated)


def _alternative(result: Result, name: str, fit: RuleFitter) -> Alternative | None:
    def refitted() -> Result | None:
        try:
            runs = [
                ScoredRun(o.run, fit(name, o.run, o.task), o.rows) for o in result.scored_runs[name]
            ]
            return Result(result.comparison, result.request, {name: runs})
        except SettingError:  # too few rows to fit it on
            return None

    if not result.has_scores(name):
        return None
    other = result.memo((fit, name), refitted)
    return None if other is None else Alternative(result, other, name)
