"""Who wins as the deployment prior moves from the training mix, through uniform, to reversed."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd

from longtail.analysis.decisions import priors
from longtail.analysis.decisions.request import Request
from longtail.analysis.decisions.task import resolve_task
from longtail.analysis.evaluation.ranking import Ranking
from longtail.analysis.evaluation.result import Result, evaluate
from longtail.analysis.evaluation.scored_run import ScoredRun, SharedRows
from longtail.analysis.metrics.catalogue import Metric
from longtail.analysis.uncertainty.contenders import TIE
from longtail.predictions import Array, Comparison

POSITIONS = (0.0, 1 / 3, 2 / 3, 1.0, 4 / 3, 5 / 3, 2.0)


def mix_at(comparison: Comparison, position: float) -> Array:
    """A class mix: the training mix (or else the file's) at 0, uniform at 1 and reversed at 2."""
    start = comparison.frequencies / comparison.frequencies.sum()
    end = start if position <= 1 else priors.reverse(start)
    away = abs(position - 1)
    return np.asarray(away * end + (1 - away) / len(start))


def rules_follow_the_mix(request: Request) -> bool:
    """Whether rules are fitted to the deployment prior, so that it changes the decisions."""
    return bool(
        request.goal or request.best_shift or request.calibrate or request.assume == "estimate"
    )


def mix_matters(result: Result, metric: Metric) -> bool:
    """Whether the deployment prior can move a metric, by its weights or by the decisions."""
    refitted = rules_follow_the_mix(result.request.without("best_shift"))
    return refitted or result.from_multiclass or not metric.uniform


def winner_map(result: Result) -> pd.DataFrame:
    """A row for each metric and position: its `leaders`, their `value` and the `contenders`."""
    metrics = [m for m in result.rankable if m.on_winner_map or m is result.metric]
    # Decisions and weights that ignore the mix need ranking only once.
    varying = [metric for metric in metrics if mix_matters(result, metric)]

    cells: dict[tuple[str, float], Ranking] = {}
    for position, moved in zip(POSITIONS, _at_each_position(result), strict=True):
        here = varying if position else metrics
        rankings = dict(zip(here, _rankings(moved, here), strict=True))
        for metric in metrics:
            cells[metric.id, position] = rankings.get(metric) or cells[metric.id, 0.0]
    rows = [
        (metric, position, r.leaders, r.values[r.leader], r.contenders, r.behind, r.ineligible)
        for (metric, position), r in cells.items()
        if r.leader is not None
    ]
    columns = ["metric", "position", "leaders", "value", "contenders", "behind", "ineligible"]
    return pd.DataFrame(rows, columns=columns)


def _at_each_position(result: Result) -> Iterable[Result]:
    comparison = result.comparison
    mixes = [priors.as_pairs(mix_at(comparison, at), comparison.classes) for at in POSITIONS]
    if not rules_follow_the_mix(result.request):
        return _under_mixes(result, mixes)
    return (evaluate(comparison, request_under(result, mix)) for mix in mixes)


def request_under(result: Result, mix: priors.Prior | None) -> Request:
    """A result's request with another deployment prior, and the same positive classes."""
    positive = result.binarisation.positive if result.binarisation else ()
    return replace(result.request, deployment=mix, prevalence=None, positive=positive)


def _rankings(result: Result, metrics: list[Metric]) -> list[Ranking]:
    if result.request.best_shift:  # each metric has a best shift of its own
        requests = (replace(result.request, metric=metric.id) for metric in metrics)
        return [evaluate(result.comparison, request).ranking() for request in requests]
    for name in result.names:
        result.replicates(name, metrics)  # all in one pass
    return [result.ranking(metric) for metric in metrics]


def break_evens(result: Result) -> tuple[str, list[tuple[float, str, str]]] | None:
    """The first accuracy leader, then (position, old leader, new leader) at each change.

    With decisions fixed, accuracy is linear in the prior, so each crossing has a closed form.
    """
    names = [name for name in result.names if result.has_decisions(name)]
    if len(names) < 2 or result.from_multiclass:
        return None
    recalls = np.array([result.per_class(name) for name in names])
    tested = ~np.isnan(recalls).any(axis=0)
    anchors = [mix_at(result.comparison, position)[tested] for position in (0, 1, 2)]
    if not all(mix.any() for mix in anchors):
        return None
    accuracies = [recalls[:, tested] @ mix / mix.sum() for mix in anchors]
    leader = first = int(np.lexsort((-accuracies[1], -accuracies[0].round(10)))[0])
    changes = []
    for leg, (start, end) in enumerate(pairwise(accuracies)):
        slopes = end - start
        while True:
            overtaking = (slopes > slopes[leader] + TIE) & (end > end[leader] + TIE)
            steeper = np.flatnonzero(overtaking)
            if not len(steeper):
                break
            crossings = (start[leader] - start[steeper]) / (slopes[steeper] - slopes[leader])
            soonest = np.lexsort((-slopes[steeper], crossings.round(10)))[0]
            # Classes without test rows leave the mix, so each leg's ends weigh differently.
            share = crossings[soonest]
            before, after = anchors[leg].sum(), anchors[leg + 1].sum()
            along = share * before / (share * before + (1 - share) * after)
            changes.append((leg + float(along), names[leader], names[steeper[soonest]]))
            leader = int(steeper[soonest])
    return names[first], changes


def _under_mixes(result: Result, mixes: Iterable[priors.Prior]) -> Iterator[Result]:
    """These same decisions, scored under other deployment priors."""
    # Resampling the mistakes is the dear part, and no mix changes it.
    mistakes = {run: cache(run.mistakes) for runs in result.scored_runs.values() for run in runs}
    for mix in mixes:
        request = request_under(result, mix)
        task = resolve_task(result.comparison, request)
        rows = {old: SharedRows(old.resampler, task) for old in {run.rows for run in mistakes}}
        scored_runs = {
            name: [ScoredRun(old.run, old.fit, rows[old.rows], mistakes[old]) for old in runs]
            for name, runs in result.scored_runs.items()
        }
        yield Result(result.comparison, request, scored_runs)
