"""Where should the threshold go?"""

from dataclasses import replace

import numpy as np
import pandas as pd

from longtail.analysis.decisions.request import THRESHOLD_SETTINGS, Request
from longtail.analysis.decisions.task import default_positive
from longtail.analysis.evaluation.operating import OperatingPoints
from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import METRICS
from longtail.charts import curves
from longtail.panels import figures
from longtail.panels.panel import Frames, Panel
from longtail.panels.question import NO_RANKING, Scope, UnanswerableError, result_for
from longtail.predictions import Comparison
from longtail.text import percent
from longtail.wording.thresholds import (
    choice_sentence,
    goal_sentence,
    stop_sentence,
    threshold_text,
    threshold_units,
)
from longtail.wording.verdict import basis, run_footing, verdict

UNUSED = NO_RANKING | {"best_shift": "Here you place the boundary yourself."}


def _two_sided(comparison: Comparison, request: Request) -> Request:
    return replace(request, positive=request.positive or default_positive(comparison))


def _points(comparison: Comparison, request: Request) -> OperatingPoints:
    """They are the same wherever the threshold is."""
    uncut, name = request.without(*THRESHOLD_SETTINGS, "cost"), next(iter(comparison.models))
    return comparison.memo(
        ("points", uncut), lambda: result_for(comparison, uncut).operating_points(name)
    )


def _with_a_threshold(comparison: Comparison, request: Request) -> tuple[Comparison, Request]:
    (name,) = comparison.models
    if comparison.first.test.predicted is not None:
        raise UnanswerableError(
            f"{name} gives only its predicted class. A threshold takes a score for every class."
        )
    request = _two_sided(comparison, request)
    if not result_for(comparison, request).has_decisions(name):  # raw scores start in the middle
        stops = _points(comparison, request).stops
        request = replace(request, threshold=float(stops[len(stops) // 2]))
    return comparison, request


def _by_the_goal(comparison: Comparison, request: Request) -> tuple[Comparison, Request]:
    metric = None if request.goal or request.cost else "f1"
    return comparison, replace(_two_sided(comparison, request), metric=metric)


# What ships is one network, so this page is about one seed's.
SCOPE = Scope(UNUSED, one_model=True, one_run=True, prepare=_with_a_threshold)
EVERY_MODEL = Scope(UNUSED | {"model": "This chart shows every model."}, prepare=_by_the_goal)


def _here(result: Result) -> tuple[OperatingPoints, pd.Series]:
    points = _points(result.comparison, result.request)
    return points, points.table(np.array([result.rule(result.names[0]).cut])).iloc[0]


@SCOPE.question("Where should the threshold go?")
def placing(result: Result) -> Panel:
    (name,) = result.names
    points, here = _here(result)
    frames = _frames(result, name, points)
    return Panel(
        frames.sentences[frames.index],
        frames=frames,
        figures=[curves.score_distributions(points, here)],
        captions=[
            run_footing(result, name),
            choice_sentence(result, name),
            threshold_units(result),
        ],
        ships=name,
    )


def _frames(result: Result, name: str, points: OperatingPoints) -> Frames:
    """The current threshold becomes a stop of its own, in the scores' exact units."""
    rule = result.rule(name)
    assert rule.threshold is not None and rule.cut is not None
    stops = points.stops[points.stops != rule.threshold]
    index = int(np.searchsorted(stops, rule.threshold))
    thresholds = np.insert(stops, index, rule.threshold).tolist()
    cuts = np.insert(points.cuts(stops), index, rule.cut)
    table, tallies = points.table(cuts), points.tallies(cuts)
    sentences = list(map(stop_sentence, thresholds, tallies))
    if result.request.goal:
        sentences[index] = goal_sentence(result, name, tallies[index])
    return Frames(
        "threshold",
        "Threshold",
        values=thresholds,
        stops=list(map(threshold_text, thresholds)),
        index=index,
        sentences=sentences,
        tiles={
            METRICS[metric].phrase: [percent(value) for value in table[metric]]
            for metric in ("precision", "recall", "f1")
        },
        confusion=[[f"{n:,}" for n in (t.caught, t.missed, t.alarms, t.cleared)] for t in tallies],
    )


@SCOPE.question("Precision, recall and F1 at every threshold")
def along_threshold(result: Result) -> Panel:
    return Panel(figures=[curves.against_threshold(*_here(result))])


@SCOPE.question("The precision-recall and ROC curves")
def roc_curves(result: Result) -> Panel:
    points, here = _here(result)
    average, area = (
        METRICS[metric].show(result.value(result.names[0], metric))
        for metric in ("average_precision", "roc_auc")
    )
    caption = (
        f"Average precision is {average}, and moves with how common positives are. ROC AUC is "
        f"{area}, and does not."
    )
    return Panel(
        figures=[curves.precision_recall(points, here), curves.roc(points, here)],
        captions=[caption],
    )


@EVERY_MODEL.question("Which model is best for this goal?")
def best_model(result: Result) -> Panel:
    if result.ranking().leader is None:
        return Panel(verdict(result))
    captions = [f"Bars are {basis(result)}."]
    if not result.request.goal:
        captions.append("No threshold here is tuned. Choose a goal to give each model its own.")
    return Panel(
        verdict(result),
        figures=[figures.ranking(result)],
        sheet=figures.ranking_sheet(result),
        captions=captions,
    )
