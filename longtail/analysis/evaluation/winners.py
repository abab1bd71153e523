"""Who wins as the deployment prior moves from the training mix, through uniform, to reversed."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from longtail.analysis.decisions import priors
from longtail.analysis.evaluation.ranking import TIE, Ranking
from longtail.analysis.evaluation.result import Result, evaluate
from longtail.analysis.metrics.catalogue import Metric
from longtail.predictions import Array, Comparison

POSITIONS = (0.0, 1 / 3, 2 / 3, 1.0, 4 / 3, 5 / 3, 2.0)
MAP_METRICS = ("accuracy", "balanced_accuracy", "macro_f1", "macro_precision", "worst_class_recall",
               "mcc", "f1", "cost")  # fmt: skip


def mix_at(comparison: Comparison, position: float) -> Array:
    """0 is the training mix (or else the file's own), 1 is uniform and 2 is reversed."""
    start = comparison.frequencies / comparison.frequencies.sum()
    end = start if position <= 1 else priors.reverse(start)
    away = abs(position - 1)
    return np.asarray(away * end + (1 - away) / len(start))


def winner_map(result: Result, chosen: Metric) -> pd.DataFrame:
    """A row for each metric and position: the leaders, their value and whether it is clear."""
    comparison, decision = result.comparison, result.decision
    metrics = [m for m in result.rankable if m.id in MAP_METRICS or m is chosen]
    rankings: dict[tuple[str, float], Ranking] = {}
    for position in POSITIONS:
        mix = priors.as_pairs(mix_at(comparison, position), comparison.classes)
        moved = replace(decision, deployment=mix)
        shared = None if decision.best_shift_for else evaluate(comparison, moved)
        tuned_to_mix = decision.goal or decision.calibrate or decision.assume == "estimate"
        for metric in metrics:
            if position and metric.uniform and not (tuned_to_mix or result.task.merged):
                rankings[metric.id, position] = rankings[metric.id, 0.0]
            else:
                scored = shared or evaluate(comparison, replace(moved, best_shift_for=metric.id))
                rankings[metric.id, position] = Ranking(scored, metric.id)
        if shared:  # one pass over the resamples for each model that needs any
            here = [
                rankings[m.id, position]
                for m in metrics
                if rankings[m.id, position].result is shared
            ]
            for name in shared.names:
                shared.draws(name, [r.metric for r in here if name in r.order[:2]])
    cells = [
        (metric, position, ranking.leaders, ranking.values[ranking.leader], ranking.clear)
        for (metric, position), ranking in rankings.items()
        if ranking.leader is not None
    ]
    return pd.DataFrame(cells, columns=["metric", "position", "leaders", "value", "clear"])


def break_evens(result: Result) -> tuple[str, list[tuple[float, str, str]]] | None:
    """The first accuracy leader, then (position, old leader, new leader) at each change.

    With decisions fixed, accuracy is linear in the prior, so each crossing has a closed form.
    """
    names = [name for name in result.names if result.outcomes[name][0].decided is not None]
    if not names or result.task.merged:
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
        while len(
            steeper := np.flatnonzero((slopes > slopes[leader] + TIE) & (end > end[leader] + TIE))
        ):
            crossings = (start[leader] - start[steeper]) / (slopes[steeper] - slopes[leader])
            soonest = np.lexsort((-slopes[steeper], crossings.round(10)))[0]
            # Classes without test rows leave the mix, so each leg's ends weigh differently.
            share, before, after = crossings[soonest], anchors[leg].sum(), anchors[leg + 1].sum()
            along = share * before / (share * before + (1 - share) * after)
            changes.append((leg + float(along), names[leader], names[steeper[soonest]]))
            leader = int(steeper[soonest])
    return names[first], changes


def break_even_sentence(result: Result) -> str:
    decision = result.decision
    if decision.best_shift_for or decision.goal:
        return "Each cell tunes every model afresh, so there is no single break-even point."
    found = break_evens(result)
    if found is None or len(result.names) < 2:
        return ""
    first, changes = found
    if not changes:
        return f"On accuracy, no model overtakes {first} at any of these class mixes."
    lasting: list[tuple[float, str, str]] = []
    for position, old, new in changes:  # a lead that ends where it began is not worth a mention
        if lasting and round(lasting[-1][0], 2) == round(position, 2):
            old = lasting.pop()[1]
        lasting.append((position, old, new))
    steps = [
        f"{new} overtakes {old} once the mix is {position % 1:.0%} of the way "
        + ("to uniform" if position < 1 else "from uniform to reversed")
        for position, old, new in lasting[:3]
    ]
    return f"On accuracy, {'; then '.join(steps)}."
