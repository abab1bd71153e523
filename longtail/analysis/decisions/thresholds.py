"""Sweeping a threshold, and choosing one for a goal. A score >= the threshold is positive."""

from dataclasses import dataclass

import numpy as np

from longtail.analysis.decisions.goals import RISK, Goal
from longtail.analysis.metrics.counts import Counts
from longtail.analysis.uncertainty.rates import Rate
from longtail.predictions import Array, Cases
from longtail.text import count, percent

FOLDS = 5
TOLERANCE = 1e-12
PRECISION_RISK = RISK / 20
"""For each cut. Precision goes up and down along the scores, so every cut is a fresh chance."""
STEPS_AT_ONCE = 4096


@dataclass(frozen=True)
class Shortfall:
    """Why a goal is not met on the rows that a threshold is chosen on."""

    reason: str
    too_few_rows: bool = False
    """The rows are at fault, and not the model: with more of them it might meet the goal."""


@dataclass(frozen=True)
class ChosenCut:
    """The cut that a goal chose, in the scores' own units."""

    cut: float
    required: float
    """The goal's target, or the higher one that meets it with confidence."""
    shortfall: Shortfall | None = None
    """Present when `cut` is only the nearest that could be had."""


class ThresholdSweep:
    """Every distinct way to cut one set of rows, sorted once and usable under any row weights.

    `error_costs` are the prices of the rows' errors, for a goal of the least cost.
    """

    def __init__(
        self,
        score: Array,
        is_positive: Array,
        groups: Array | None = None,
        error_costs: Array | None = None,
    ) -> None:
        descending, self.level = np.unique(-score, return_inverse=True)
        self.values = -descending
        self.is_positive, self.groups, self.error_costs = (
            is_positive.astype(bool),
            groups,
            error_costs,
        )
        self._cell = self.level + self.is_positive * len(self.values)

    def totals(self, weights: Array) -> tuple[Array, Array]:
        """True and false positives' weight, when the top 0, 1, 2... levels are flagged."""
        return _running_totals(self._by_side_and_level(weights))

    def _by_side_and_level(self, weights: Array) -> Array:
        return np.bincount(self._cell, weights, 2 * len(self.values)).reshape(2, -1)

    def choose(self, goal: Goal, weights: Array, risk: float = RISK) -> ChosenCut:
        """The cut that best meets a goal under these weights.

        Rows of weight 0 take no part, not even in where the cut falls between two scores.
        """
        at_levels = self._by_side_and_level(weights)
        used = worth_trying = np.asarray(at_levels.any(axis=0))
        has_negatives, has_positives = (side.any() for side in at_levels)
        if not (has_negatives and has_positives):
            lacking = "negative" if has_positives else "positive"
            flagged = int(np.count_nonzero(used)) if has_positives else 0
            lack = Shortfall(f"there are no {lacking} rows to choose on", too_few_rows=True)
            return ChosenCut(_cut_below(self.values[used], flagged), goal.target, lack)
        if self.error_costs is not None:
            # A step that catches nothing more is never cheaper, and most steps are such.
            worth_trying = at_levels[1] > 0
            at_levels = self._by_side_and_level(weights * self.error_costs)
        steps = np.concatenate([[0], np.flatnonzero(worth_trying) + 1])
        counts = Counts.at_cuts(*_running_totals(at_levels), steps)
        best, met = best_steps(goal, goal.target, counts)
        step, required, shortfall = int(best), goal.target, None
        if not met:
            shortfall = _shortfall(goal, counts, step)
        elif goal.confident:
            step, required, shortfall = self._with_confidence(
                goal, risk, weights, steps, counts, step
            )
        flagged = int(np.count_nonzero(used[: steps[step]]))
        return ChosenCut(_cut_below(self.values[used], flagged), required, shortfall)

    def _with_confidence(
        self, goal: Goal, risk: float, weights: Array, steps: Array, counts: Counts, aimed: int
    ) -> tuple[int, float, Shortfall | None]:
        """Move from the `aimed` step to safer ones, until the rows show that the goal is met.

        Returns that step, or else the safest; the rate that it takes; and any lack of rows.
        """
        assert goal.requires
        direction, achieved = goal.requires.direction, goal.requires.score(counts)
        is_recall = goal.kind == "min_recall"
        safer = np.arange(aimed, len(steps)) if is_recall else np.arange(aimed, 0, -1)
        useful = counts.hits[safer, 1] > 0
        safer = safer[useful & (direction * (achieved[safer] - goal.target) >= -TOLERANCE)]
        safer = safer if len(safer) else np.array([aimed])

        truth = self.is_positive.astype(np.int8)
        rates = Rate.swept(goal.requires, truth, self.level, weights, self.groups)[steps[safer]]
        risk = min(risk, PRECISION_RISK) if goal.kind == "min_precision" else risk
        p_values = np.ones(len(safer))
        for start in range(0, len(safer), STEPS_AT_ONCE):  # the first few are usually enough
            some = slice(start, start + STEPS_AT_ONCE)
            p_values[some] = rates[some].p_value(goal.target, direction)
            if p_values[some].min() <= risk:
                break

        is_sure = p_values <= risk
        place = int(is_sure.argmax() if is_sure.any() else p_values.argmin())
        rate = float(achieved[safer[place]])
        step = int(best_steps(goal, rate, counts)[0])  # a higher cut may catch just as many
        if is_sure.any():
            # Resamples are held to a rate between the last that fell short and this one.
            return step, (rate + (achieved[safer[place - 1]] if place else goal.target)) / 2, None
        return step, rate, too_few_rows(goal, rates[place], truth[weights > 0], risk)


def too_few_rows(goal: Goal, rate: Rate, truth: Array, risk: float) -> Shortfall:
    """The shortfall of a `rate` that meets the goal on these rows, but not surely enough."""
    assert goal.requires
    rows, noun = goal.rows_behind(truth)
    needed = rate.rows_needed(rows, goal.target, goal.requires.direction, risk)
    reason = f"that would take many times the {count(rows, noun)} that there are"
    if needed:
        reason = f"that would take about {count(needed, noun)}, in place of {rows:,}"
    if goal.target == 1:
        reason = "no number of rows can show a rate of 100%"
    return Shortfall(reason, too_few_rows=True)


def _running_totals(at_levels: Array) -> tuple[Array, Array]:
    false_positives, true_positives = totals = np.zeros((2, at_levels.shape[1] + 1))
    at_levels.cumsum(axis=1, out=totals[:, 1:])
    return true_positives, false_positives


def _cut_below(descending: Array, flagged: int) -> float:
    """Halfway to the next score, so that rounding the threshold changes no decision."""
    if flagged == 0:
        return (
            float(descending[0] + 1e-6 * max(1.0, abs(descending[0]))) if len(descending) else 0.5
        )
    lowest_in = descending[flagged - 1]
    if flagged == len(descending):
        return float(lowest_in)
    halfway = lowest_in / 2 + descending[flagged] / 2
    return float(halfway if halfway > descending[flagged] else lowest_in)


def best_steps(goal: Goal, required: Array | float, counts: Counts) -> tuple[Array, Array]:
    """The step to cut at, and whether it meets the goal. Counts are (..., steps, 2)."""
    met = np.ones(counts.hits.shape[:-2], dtype=bool)
    if goal.requires is None:
        return _first_best(goal.judged_by.direction * goal.judged_by.score(counts)), met

    achieved = goal.requires.score(counts)
    if goal.kind == "min_recall":
        return np.argmax(achieved >= required - TOLERANCE, axis=-1), met
    if goal.kind == "flag_share":
        best = (achieved <= required + TOLERANCE).sum(axis=-1) - 1
        return best, best > 0
    # The most recall among the steps that meet the requirement, or else that come nearest to it.
    true_positives = counts.hits[..., 1]
    reachable = np.where(true_positives > 0, achieved, -1)
    level = np.minimum(required, reachable.max(axis=-1, keepdims=True))
    best = _first_best(np.where(reachable >= level - TOLERANCE, true_positives, -1))
    return best, np.asarray((reachable >= required - TOLERANCE).any(axis=-1))


def _shortfall(goal: Goal, counts: Counts, nearest: int) -> Shortfall:
    assert goal.requires
    achieved = goal.requires.score(counts)
    if goal.kind == "flag_share":
        return Shortfall(f"the top score alone flags {percent(achieved[1])} of cases")
    highest = percent(achieved[nearest])
    return Shortfall(f"the highest {goal.requires.phrase} that catches anything is {highest}")


def _first_best(values: Array) -> Array:
    highest = np.fmax.reduce(values, axis=-1, keepdims=True)
    return np.asarray(np.argmax(values >= highest - TOLERANCE, axis=-1))


def assign_folds(rows: Cases) -> Array:
    """A fold for each row, balanced by class. A group stays whole, and goes by its rarest class."""
    groups = np.arange(len(rows.truth)) if rows.groups is None else rows.groups
    rank = rows.class_counts.argsort(kind="stable").argsort().astype(np.int16)  # quick to sort by
    rarity = np.full(groups.max() + 1, len(rank), dtype=np.int16)
    np.minimum.at(rarity, groups, rank[rows.truth])
    order = np.random.default_rng(0).permutation(len(rarity))
    order = order[np.argsort(rarity[order], kind="stable")]
    folds = np.empty(len(order), dtype=np.int8)
    folds[order] = np.arange(len(order)) % FOLDS
    return folds[groups]


def too_few_to_cross_fit(name: str, rows: Cases) -> str | None:
    """Why a model cannot be calibrated on some of these rows and scored on the others."""
    folds = assign_folds(rows)
    if all(len(np.unique(rows.truth[folds != fold])) > 1 for fold in range(FOLDS)):
        return None
    return (
        f"{name} has too few rows to calibrate on some and be scored on the others. Give "
        "`--validation FILE`."
    )


def cross_fit(
    sweep: ThresholdSweep, goal: Goal, weights: Array, risk: float, folds: Array
) -> Array:
    """Each row's cut, chosen on the other folds, so that no row helps to decide itself."""
    cuts = [sweep.choose(goal, weights * (folds != fold), risk).cut for fold in range(FOLDS)]
    return np.asarray(np.array(cuts)[folds])
