"""Each run's best boundary shift, chosen on held-out rows."""

from typing import NamedTuple

import numpy as np

from longtail.analysis.decisions.priors import shift_offsets
from longtail.analysis.decisions.request import Request
from longtail.analysis.decisions.task import Task
from longtail.analysis.metrics.catalogue import Metric
from longtail.analysis.metrics.counts import Counts, ratio
from longtail.analysis.metrics.scores import Scores, Transform, to_scale
from longtail.memo import Memo
from longtail.predictions import Array, Comparison, Predictions

SHIFTS = np.linspace(-2, 3, 51)


class _Changes(NamedTuple):
    """Each row's decision at the first shift, then the steps at which a row's decision changes."""

    first: Array
    row: Array
    step: Array
    old: Array
    new: Array


def best_shift(
    task: Task, rows: Predictions, weights: Array, transform: Transform, built_in: float
) -> float:
    """The boundary shift at which the ranking metric is best on these rows.

    The grid allows for any `built_in` shift, so `post-hoc` ties with `plain`.
    """
    metric = task.request.ranked_by
    shifts = SHIFTS - built_in
    if metric.of_counts:
        values = metric.score(_counts(task, rows, weights, transform, shifts), task.roles)
    else:
        # Scores change smoothly with the shift and are dearer to judge, so fewer are tried.
        values = np.full(len(shifts), np.nan)
        values[::5] = [_judge(metric, task, rows, weights, transform, t) for t in shifts[::5]]
    values = np.nan_to_num(metric.direction * values, nan=-np.inf)
    best = np.flatnonzero(values >= values.max() - 1e-9)
    return float(shifts[best[len(best) // 2]])


def shifted(task: Task, transform: Transform, shift: float) -> Transform:
    """A transform with a boundary shift added."""
    assert task.source_counts is not None
    return transform.plus(shift_offsets(task.source_counts, shift))


def _judge(
    metric: Metric, task: Task, rows: Predictions, weights: Array, transform: Transform, t: float
) -> float:
    assert metric.of_scores
    scores = Scores(rows, shifted(task, transform, t), task.positive)
    return metric.of_scores(scores, weights)[metric.id][0]


def _counts(
    task: Task, rows: Predictions, weights: Array, transform: Transform, shifts: Array
) -> Counts:
    """(shifts, classes): the counts at the first shift, plus each change from its step on."""
    changes = _remembered_changes(task, rows, transform, shifts)
    truth, width = task.scored_as(rows.truth), len(task.classes)

    def totals(row_weights: Array, only_hits: bool) -> Array:
        def added(row: Array | slice, step: Array | int, decided: Array) -> Array:
            mass = row_weights[row] * (decided == truth[row]) if only_hits else row_weights[row]
            return np.bincount(step * width + decided.astype(int), mass, len(shifts) * width)

        moves = added(slice(None), 0, changes.first)
        moves += added(changes.row, changes.step, changes.new)
        moves -= added(changes.row, changes.step, changes.old)
        running = moves.reshape(-1, width).cumsum(axis=0)
        return np.asarray(np.maximum(running, 0))  # rounding can take it just below

    # Rounding would leave a trace in a class that all its rows have left.
    named = totals((weights > 0).astype(float), only_hits=False) > 0
    hits, predicted = (totals(weights, only_hits) * named for only_hits in (True, False))
    return Counts(hits, predicted, np.broadcast_to(np.bincount(truth, weights, width), hits.shape))


def _remembered_changes(
    task: Task, rows: Predictions, transform: Transform, shifts: Array
) -> _Changes:
    threshold = 0.5 if task.request.threshold is None else task.request.threshold
    parts = (transform.offsets, task.positive, task.source_counts, shifts)
    key = (transform.temperature, threshold, *(a if a is None else a.tobytes() for a in parts))

    def find() -> _Changes:
        if task.positive is None:
            return _changes_of_class(task, rows, transform, shifts)
        return _changes_of_side(task, rows, transform, shifts, threshold)

    # The winner map asks for these under every metric and mix. They are large, so one set is kept.
    latest = rows.memo("shift changes", lambda: Memo(1))
    return latest(key, find)


def _changes_of_side(
    task: Task, rows: Predictions, transform: Transform, shifts: Array, threshold: float
) -> _Changes:
    flagged = np.empty((len(shifts), len(rows.cases)), dtype=np.int8)
    for step, shift in enumerate(shifts):
        scores = Scores(rows, shifted(task, transform, shift), task.positive)
        flagged[step] = scores.positive_score >= to_scale(threshold, scores.scale)
    before, row = np.nonzero(flagged[1:] != flagged[:-1])
    return _Changes(
        flagged[0].copy(), row, before + 1, flagged[before, row], flagged[before + 1, row]
    )


def _changes_of_class(
    task: Task, rows: Predictions, transform: Transform, shifts: Array
) -> _Changes:
    """Logits are lines in the shift, so a class that wins at two steps wins all the way between.

    Where the winners at the ends of a stretch differ, this looks at where their lines cross.
    """
    assert task.source_counts is not None
    logits = Scores(rows, transform).logits
    slopes = shift_offsets(task.source_counts, 1.0)
    masked = np.isinf(slopes)
    slopes[masked] = 0
    offsets = np.where(masked, -np.inf, shifts[:, None] * slopes)

    first, last = ((logits + offsets[step]).argmax(axis=1) for step in (0, -1))
    row = np.flatnonzero(first != last)
    low, high = np.zeros_like(row), np.full_like(row, len(shifts) - 1)
    old, new = first[row], last[row]
    found = [np.empty((4, 0), dtype=int)]
    while len(row):
        crossing = ratio(logits[row, old] - logits[row, new], slopes[new] - slopes[old], 0.0)
        steps_along = (crossing - shifts[0]) / (shifts[1] - shifts[0])
        middle = np.clip(steps_along, low + 1, high - 1).astype(int)
        winner = (logits.take(row, axis=0) + offsets.take(middle, axis=0)).argmax(axis=1)
        # That splits each stretch in two. A half is done once its ends agree, or are neighbours.
        halves = zip((row, low, middle, old, winner), (row, middle, high, winner, new), strict=True)
        row, low, high, old, new = map(np.concatenate, halves)
        neighbours = np.flatnonzero((old != new) & (high - low == 1))
        found.append(np.array([each[neighbours] for each in (row, high, old, new)]))
        unsettled = np.flatnonzero((old != new) & (high - low > 1))
        row, low, high, old, new = (each[unsettled] for each in (row, low, high, old, new))
    return _Changes(first.astype(np.int16), *np.hstack(found).astype(np.int32))


def shift_obstacle(comparison: Comparison, request: Request) -> str | None:
    """Why the best shift cannot be chosen here, if it cannot."""
    if request.goal:
        return "A threshold goal already gives every model its own boundary."
    if request.acts_on_prices:
        return "These prices already place every model's boundary."
    if not all(run.test.probabilistic for run in comparison.runs):
        return "A boundary shift needs probabilities or logits from every model."
    if comparison.train_counts is None:
        return "A boundary shift needs the training counts (`--train-counts`)."
    return None
