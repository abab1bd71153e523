"""Sweeping a threshold, and choosing one for a goal. A score >= the threshold is positive."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr

from longtail.analysis.decisions.goals import CONFIDENCE, Goal, positives_needed
from longtail.analysis.metrics.counts import Counts, Roles
from longtail.analysis.uncertainty.effective_size import EffectiveSize
from longtail.predictions import Array, Cases
from longtail.text import percent

FOLDS = 5
TOLERANCE = 1e-12


@dataclass(frozen=True)
class Shortfall:
    """Why a goal is not met on the rows that a threshold is chosen on."""

    reason: str
    too_few_rows: bool = False
    """The rows are at fault, and not the model: with more of them it might meet the goal."""


@dataclass(frozen=True)
class Choice:
    cut: float
    required: float
    """The goal's target, or the higher one that meets it with confidence."""
    shortfall: Shortfall | None = None
    """Present when `cut` is only the nearest that could be had."""


class Sweep:
    """Every distinct way to cut one set of rows, sorted once and usable under any row weights.

    `sampled` says that the rows have sampling weights, which may go with their scores.
    """

    def __init__(
        self, score: Array, is_positive: Array, groups: Array | None = None, sampled: bool = False
    ) -> None:
        descending, self.level = np.unique(-score, return_inverse=True)
        self.values = -descending
        self.is_positive, self.groups, self.sampled = is_positive.astype(bool), groups, sampled
        self._cell = self.level + self.is_positive * len(self.values)

    def totals(self, weights: Array) -> tuple[Array, Array]:
        """Weight caught and falsely flagged when the top 0, 1, 2... levels are flagged."""
        return _running_totals(self._by_side_and_level(weights))

    def _by_side_and_level(self, weights: Array) -> Array:
        return np.bincount(self._cell, weights, 2 * len(self.values)).reshape(2, -1)

    def choose(self, goal: Goal, weights: Array, roles: Roles) -> Choice:
        """Rows of weight 0 take no part, not even in where the cut falls between two scores."""
        at_levels = self._by_side_and_level(weights)
        caught, alarms = _running_totals(at_levels)
        used = worth_trying = np.asarray(at_levels.any(axis=0))
        if goal.judged_by.id == "cost" and goal.requires is None:
            # A step that catches nothing more is never cheaper, and most steps are such.
            worth_trying = at_levels[1] > 0
        steps = np.concatenate([[0], np.flatnonzero(worth_trying) + 1])
        counts = Counts.binary(caught[steps], alarms[steps], caught[-1], alarms[-1])
        if caught[-1] == 0 or alarms[-1] == 0:
            lacking = "positive" if caught[-1] == 0 else "negative"
            flagged = int(np.count_nonzero(used)) if caught[-1] > 0 else 0
            lack = Shortfall(f"there are no {lacking} rows to choose on", too_few_rows=True)
            return Choice(_cut_below(self.values[used], flagged), goal.target, lack)
        required, shortfall = goal.target, None
        if goal.confident:
            positives = self._independent_positives(weights, caught / caught[-1], goal.target)
            required, shortfall = _confident_recall(goal.target, positives)
        step, met = best_steps(goal, required, counts, roles)
        if not met:
            shortfall = _shortfall(goal, counts, int(step))
        flagged = int(np.count_nonzero(used[: steps[step]]))
        return Choice(_cut_below(self.values[used], flagged), required, shortfall)

    def _independent_positives(self, weights: Array, recalls: Array, target: float) -> int:
        """How many equal, independent positives these are worth. `recalls` are as in `totals`."""
        size = EffectiveSize(self.is_positive.astype(int), weights, 2, self.groups)
        if not self.sampled:
            return int(size.kish()[1])
        last_short_of_target = np.searchsorted(recalls, target - TOLERANCE) - 1
        return max(1, int(size.for_recall(self.level < last_short_of_target)[1]))


def _running_totals(at_levels: Array) -> tuple[Array, Array]:
    alarms, caught = totals = np.zeros((2, at_levels.shape[1] + 1))
    at_levels.cumsum(axis=1, out=totals[:, 1:])
    return caught, alarms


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


def _confident_recall(recall: float, positives: int) -> tuple[float, Shortfall | None]:
    """The recall to demand of these rows so that the true one is very likely at least `recall`."""
    misses_allowed = (
        int((bdtr(np.arange(positives), positives, 1 - recall) <= 1 - CONFIDENCE).sum()) - 1
    )
    if misses_allowed >= 0:
        return 1 - misses_allowed / positives, None
    needed = positives_needed(recall)
    reason = "no number of positives can show a recall of 100% with confidence"
    if needed is not None:
        reason = (
            f"that would take {needed:,} positives to choose on, and there are in effect "
            f"{positives:,}"
        )
    return 1.0, Shortfall(reason, too_few_rows=True)


def best_steps(goal: Goal, required: float, counts: Counts, roles: Roles) -> tuple[Array, Array]:
    """The step to cut at, and whether it meets the goal. Counts are (..., steps, 2)."""
    met = np.ones(counts.hits.shape[:-2], dtype=bool)
    if goal.requires is None:
        return _first_best(goal.judged_by.direction * goal.judged_by.score(counts, roles)), met

    achieved = goal.requires.score(counts)
    if goal.kind == "min_recall":
        return np.argmax(achieved >= required - TOLERANCE, axis=-1), met
    if goal.kind == "flag_share":
        best = (achieved <= required + TOLERANCE).sum(axis=-1) - 1
        return best, best > 0
    # The most recall among the steps that meet the requirement, or else that come nearest to it.
    caught = counts.hits[..., 1]
    reachable = np.where(caught > 0, achieved, -1)
    level = np.minimum(required, reachable.max(axis=-1, keepdims=True))
    best = _first_best(np.where(reachable >= level - TOLERANCE, caught, -1))
    return best, level[..., 0] >= required - TOLERANCE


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


def cross_fit(sweep: Sweep, goal: Goal, weights: Array, roles: Roles, folds: Array) -> Array:
    """Each row's cut, chosen on the other folds, so that no row helps to decide itself."""
    cuts = [sweep.choose(goal, weights * (folds != fold), roles).cut for fold in range(FOLDS)]
    return np.asarray(np.array(cuts)[folds])
