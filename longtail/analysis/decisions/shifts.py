"""Each run's best boundary shift, chosen on held-out rows."""

from weakref import WeakKeyDictionary

import numpy as np

from longtail.analysis.decisions.priors import shift_offsets
from longtail.analysis.decisions.request import Request
from longtail.analysis.decisions.task import Task
from longtail.analysis.metrics.catalogue import Metric
from longtail.analysis.metrics.counts import Counts
from longtail.analysis.metrics.scores import Scores, Transform, to_scale
from longtail.predictions import Array, Comparison, Predictions

SHIFTS = np.linspace(-2, 3, 51)
# The winner map asks about the same rows for every metric and class mix.
_decisions: "WeakKeyDictionary[Predictions, tuple[object, tuple[Array, ...]]]" = WeakKeyDictionary()


def best_shift(
    task: Task, rows: Predictions, weights: Array, transform: Transform, built_in: float
) -> float:
    """The shift to add. The grid includes any `built_in` shift, so `post-hoc` ties with `plain`."""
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
    threshold = 0.5 if task.request.threshold is None else task.request.threshold
    parts = (transform.offsets, task.positive, task.source_counts, shifts)
    key = (transform.temperature, threshold, *(a if a is None else a.tobytes() for a in parts))
    known = _decisions.get(rows)
    if known is None or known[0] != key:
        decided = np.empty((len(shifts), len(rows.truth)), dtype=np.int16)
        for row, shift in zip(decided, shifts, strict=True):
            scores = Scores(rows, shifted(task, transform, shift), task.positive)
            if task.positive is None:
                row[:] = scores.best_class
            else:
                row[:] = scores.positive_score >= to_scale(threshold, scores.scale)
        # Most rows are decided alike at every shift, and need counting only once.
        varies = (decided != decided[0]).any(axis=0)
        known = _decisions[rows] = key, (decided[0].copy(), varies, decided[:, varies])
    first, varies, varying = known[1]
    truth, width = task.scored_as(rows.truth), len(task.classes)
    steady = Counts.of(truth[~varies], first[~varies], weights[~varies], width)
    slots = (varying + width * np.arange(len(shifts))[:, None]).ravel()
    mass = np.broadcast_to(weights[varies], varying.shape)
    hits, predicted = (
        np.bincount(slots, chosen.ravel(), width * len(shifts)).reshape(-1, width)
        for chosen in (mass * (varying == truth[varies]), mass)
    )
    true = np.broadcast_to(np.bincount(truth, weights, width), hits.shape)
    return Counts(hits + steady.hits, predicted + steady.predicted, true)


def shift_obstacle(comparison: Comparison, request: Request) -> str | None:
    """Why the best shift cannot be chosen here, if it cannot."""
    metric = request.ranked_by
    if request.goal:
        return "A threshold goal already gives every model its own boundary."
    if not all(run.test.probabilistic for run in comparison.runs):
        return "A boundary shift needs probabilities or logits from every model."
    if comparison.train_counts is None:
        return "A boundary shift needs the training counts (`--train-counts`)."
    if metric.of_scores and not all(run.validation for run in comparison.runs):
        return f"Choosing a shift for {metric.phrase} needs validation rows (`--validation`)."
    return None
