"""Where should the threshold go?"""

from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd

from longtail.analysis.decisions.request import THRESHOLD_SETTINGS, Request
from longtail.analysis.decisions.task import default_positive
from longtail.analysis.evaluation.operating import OperatingPoints, ScoreAxis, cases_beside
from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import METRICS
from longtail.charts import thresholds
from longtail.errors import SettingError
from longtail.panels import figures, shipping
from longtail.panels.panel import Frame, Frames, Gallery, Panel, Tile, live
from longtail.panels.question import NO_RANKING, Scope, UnanswerableError, result_for
from longtail.predictions import Array, Comparison
from longtail.prices import PriceTable
from longtail.text import percent, shorten
from longtail.wording.thresholds import (
    choice_sentence,
    count_text,
    goal_sentence,
    scaled_counts_sentence,
    stop_sentence,
    threshold_text,
    threshold_units,
)
from longtail.wording.verdict import run_caption, verdict

UNUSED = NO_RANKING | {"best_shift": "Here you place the boundary yourself."}
TEXTS_EACH_SIDE, LONGEST_TEXT = 3, 240


def _two_sided(comparison: Comparison, request: Request) -> Request:
    if isinstance(request.cost, PriceTable) and len(comparison.classes) > 2:
        raise SettingError(
            "A threshold has only two sides, so this page's rule ignores the prices. The rule that "
            "uses them is under Who wins.",
            "cost",
        )
    return replace(request, positive=request.positive or default_positive(comparison))


def _uncut(request: Request) -> Request:
    return request.without(*THRESHOLD_SETTINGS, "cost")


def _points(comparison: Comparison, request: Request) -> OperatingPoints:
    """They are the same wherever the threshold is."""
    uncut, name = _uncut(request), next(iter(comparison.models))
    return comparison.memo(
        ("points", uncut), lambda: OperatingPoints(result_for(comparison, uncut), name)
    )


def _with_a_threshold(comparison: Comparison, request: Request) -> tuple[Comparison, Request]:
    (name,) = comparison.models
    if comparison.first.test.predicted is not None:
        raise UnanswerableError(
            f"{name} gives only its predicted class. A threshold takes a score for every class."
        )
    request = _two_sided(comparison, request)
    if not result_for(comparison, request).has_rule(name):  # raw scores start in the middle
        stops = _points(comparison, request).stops
        request = replace(request, threshold=float(stops[len(stops) // 2]))
    return comparison, request


def _by_the_goal(comparison: Comparison, request: Request) -> tuple[Comparison, Request]:
    metric = None if request.goal or request.cost else "f1"
    return comparison, replace(_two_sided(comparison, request), metric=metric)


# What ships is one network, so this page is about one seed's.
SCOPE = Scope(
    UNUSED,
    one_model=True,
    one_run=True,
    suits=lambda test: test.predicted is None,
    prepare=_with_a_threshold,
)
EVERY_MODEL = Scope(UNUSED | {"model": "This chart shows every model."}, prepare=_by_the_goal)


def _here(result: Result) -> tuple[OperatingPoints, pd.Series]:
    points = _points(result.comparison, result.request)
    cut = result.rule(result.names[0]).cut
    here = points.table(np.array([cut or 0.0])).iloc[0]
    return points, here.mask(here.index == "recall") if cut is None else here


@SCOPE.question("Where should the threshold go?")
def placing(result: Result) -> Panel:
    """One model's rates over its scores, with a frame for each threshold."""
    (name,) = result.names
    if result.request.acts_on_prices:
        return shipping.actions.answer(result)  # there is no line to drag
    points, rule = _points(result.comparison, result.request), result.rule(name)
    assert rule.threshold is not None and rule.cut is not None
    stops, cuts = points.stops, points.cuts(points.stops)
    stop = int(np.searchsorted(cuts, rule.cut))
    if rule.cut in cuts and not result.request.goal:  # then every stop has these same frames
        key = ("frames", _uncut(result.request))
        frames = result.comparison.memo(key, lambda: _frames(result, points, stops, cuts))
    else:  # the threshold becomes a stop of its own, in the scores' exact units
        others = cuts != rule.cut
        stops = np.insert(stops[others], stop, rule.threshold)
        cuts = np.insert(cuts[others], stop, rule.cut)
        frames = _frames(result, points, stops, cuts, stop if result.request.goal else None)
    captions = [run_caption(result, name), choice_sentence(result, name), threshold_units(result)]
    captions.append("Bars show where each side's scores fall, as shares of that side.")
    captions.append(scaled_counts_sentence(result))
    if frames.cases and frames.cases.texts:
        captions.append(
            "The texts are the nearest to the line on each side, the very nearest first. Each is "
            "marked with its true class."
        )
    elif frames.cases:
        captions.append(
            "The two images at the bar are the nearest to the line, and the rest are a sample of "
            "those beyond. A + marks one that is truly positive."
        )
    return live(frames, stop, captions=captions, ships=name)


def _frames(
    result: Result, points: OperatingPoints, stops: Array, cuts: Array, chosen: int | None = None
) -> Frames:
    """`chosen` is the stop that a goal chose."""
    table, tallies = thresholds.with_defined_precision(points.table(cuts)), points.tallies(cuts)
    axis = reduce(ScoreAxis.reaching, table["axis"], points.axis)
    texts = list(map(threshold_text, stops))
    charts = thresholds.placing(points, axis, table, texts)
    each_side = 1 if result.comparison.texts is None else TEXTS_EACH_SIDE
    rows, below = cases_beside(points, cuts, each_side)
    frames = [
        Frame(
            float(stops[stop]),
            texts[stop],
            goal_sentence(result, result.names[0], tally)
            if stop == chosen
            else stop_sentence(stops[stop], tally),
            tiles=[
                Tile(METRICS[rate].phrase, percent(getattr(tally, rate)), colour)
                for rate, colour in thresholds.RATE_COLOURS.items()
            ],
            figure=charts[stop],
            confusion=list(map(count_text, tally.cells)),
            place=float(axis.place(row.axis)),
            below=int(below[stop]),
        )
        for stop, (row, tally) in enumerate(zip(table.itertuples(), tallies, strict=True))
    ]
    cases, goal = _gallery(result, rows), ("goal", "target")
    return Frames("threshold", "Threshold", frames, "line", cases=cases, replaces=goal)


def _gallery(result: Result, rows: Array) -> Gallery | None:
    comparison = result.comparison
    if result.binarisation is None:
        return None
    names = [comparison.classes[truth] for truth in comparison.cases.truth[rows]]
    positive = [name in result.binarisation.positive for name in names]
    if comparison.texts is not None:
        texts = [shorten(text, LONGEST_TEXT) for text in comparison.texts[rows]]
        return Gallery(names, positive, texts=texts, each_side=TEXTS_EACH_SIDE)
    if comparison.images is None:
        return None
    return Gallery(names, positive, picture=comparison.images.strip(rows.tolist()))


@SCOPE.question("The precision-recall and ROC curves")
def roc_curves(result: Result) -> Panel:
    """The precision-recall and ROC curves, each marked at the threshold."""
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
        figures=[thresholds.precision_recall(points, here), thresholds.roc(points, here)],
        captions=[caption],
    )


@EVERY_MODEL.question("Which model is best for this goal?")
def best_model(result: Result) -> Panel:
    """The ranking of every model under this page's goal."""
    if result.ranking().leader is None:
        return Panel(verdict(result))
    captions = [figures.ranking_caption(result)]
    if not result.request.goal and not result.request.acts_on_prices:
        captions.append("No threshold here is tuned. Choose a goal to give each model its own.")
    return Panel(
        verdict(result),
        figures=[figures.ranking(result)],
        sheet=figures.ranking_sheet(result),
        captions=captions,
    )
