"""Allowing for the case that the test rows happen to lack.

Resampling knows only the errors that it has seen. Where a few rows, groups, heavy weights or large
amounts decide a metric, the next one may be worse than any of them, and resamples vary too little.
"""

from dataclasses import replace

import numpy as np

from longtail.analysis.evaluation.scored_run import ScoredRun
from longtail.analysis.metrics.catalogue import Metric
from longtail.analysis.metrics.counts import Counts, ratio
from longtail.predictions import Array

ENOUGH = 12
"""Resamples that vary as much as this many such cases would make them need nothing added."""


def with_unseen_case(replicates: Array, value: float, scored: ScoredRun, metric: Metric) -> Array:
    """The replicates plus noise on the scale of one more wrong case, unless they spread more.

    The noise is Laplace's, whose 95% reach is three cases: the rule of three for no events seen.
    """
    variance = _one_case(scored, metric) ** 2 - np.nanvar(replicates) / ENOUGH
    if not variance > 0:
        return replicates
    # Every row shows how two models' scores differ, so with enough rows they share this luck.
    # Otherwise each has its own, though two with one value must still tie.
    rows = scored.rows.effective_rows
    is_shared = metric.of_scores is not None and rows[rows > 0].min() >= ENOUGH
    random = np.random.default_rng(0 if is_shared else abs(round(value * 1e7)))
    return np.asarray(replicates + random.laplace(0, np.sqrt(variance), len(replicates)))


def _one_case(scored: ScoredRun, metric: Metric) -> float:
    """About how far one more wrong row, or group, would move the metric."""
    rows = scored.rows
    present = np.flatnonzero(rows.effective_rows)
    share = ratio(np.array(1.0), rows.effective_rows, 0.0)  # of its class
    if metric.needs == "prices":
        one_case = replace(scored.total_cost(), paid=np.array(scored.dearest_risk))
        return float(metric.score(Counts.of_cost(one_case)))
    if metric.of_counts:
        return _one_error(scored.counts(metric.uniform), share, scored, metric)
    if metric.needs == "scores":  # a case that is ranked at random loses half of its pairs
        unseen = share.max() / 2 / (1 if scored.task.binarisation else len(present))
    else:
        unseen = (share * rows.shares).max()
    return float(max(unseen, scored.largest_influence(metric)))


def _one_error(counts: Counts, share: Array, scored: ScoredRun, metric: Metric) -> float:
    """The worse of confusing the thinnest class with the heaviest, and the reverse."""
    mass = share * counts.true
    thinnest = int(share.argmax())
    heaviest = int(np.where(np.arange(len(mass)) == thinnest, -1, mass).argmax())
    hits, predicted = (np.tile(each, (3, 1)) for each in (counts.hits, counts.predicted))
    for place, (true, decided) in enumerate([(thinnest, heaviest), (heaviest, thinnest)], 1):
        moving = mass[true] if counts.hits[true] else -mass[true]  # if all are wrong, one is right
        hits[place, true] -= moving
        predicted[place, [true, decided]] += -moving, moving
    moved = Counts(hits, predicted, np.tile(counts.true, (3, 1)))
    before, *after = metric.score(moved, scored.task.roles)
    return float(np.fmin(np.abs(np.nan_to_num(after - before)).max(), 1))
