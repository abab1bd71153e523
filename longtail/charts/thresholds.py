"""Charts along a threshold."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from longtail.analysis.evaluation.operating import OperatingPoints, ScoreAxis, spread_out
from longtail.analysis.metrics.catalogue import METRICS, Metric
from longtail.charts import theme
from longtail.predictions import Array

_TICKS = {
    0.5: "0.5",
    0.01: "0.01",
    0.99: "0.99",
    0.1: "0.1",
    0.9: "0.9",
    1e-4: "0.0001",
    1 - 1e-4: "0.9999",
    1e-8: "10⁻⁸",
    1 - 1e-8: "1−10⁻⁸",
    1e-12: "10⁻¹²",
    1 - 1e-12: "1−10⁻¹²",
}
RATE_COLOURS = {"precision": theme.HEAD, "recall": theme.TAIL, "f1": theme.F1}
_COLUMNS = 200
"""A line needs no more than one point in each of this many slices of its axis."""
_DOTS = {"color": [RATE_COLOURS["precision"], RATE_COLOURS["recall"]], "size": 14}
# The line is dragged across the plot itself, so its edges must not depend on the labels.
_MARGIN = {"l": 62, "r": 14, "t": 54, "b": 52, "autoexpand": False}


def _ticks(axis: ScoreAxis, most: int) -> theme.Spec:
    """0 and 1, then as many of the usual ticks as have room."""
    start, end = axis.ends
    ticks = {start: "0", end: "1"}
    for chance, text in _TICKS.items():
        place = float(spread_out(np.array(chance), "probability"))
        if start < place < end and all(abs(place - at) > (end - start) / most for at in ticks):
            ticks[place] = text
    return {"tickvals": list(ticks), "ticktext": list(ticks.values()), "tickangle": 0}


def _x_axis(axis: ScoreAxis, title: str) -> theme.Spec:
    place = {"range": list(axis.ends), "anchor": "free", "position": 0, "showgrid": False}
    if axis.raw:
        return theme.axis(title, **place)
    return theme.axis(f"{title} (stretched near 0 and 1)", **place, **_ticks(axis, 15))


def _draggable(
    traces: Sequence[theme.Spec], axis: ScoreAxis, title: str, height: int, **layout: object
) -> theme.Spec:
    x_axis = _x_axis(axis, title)
    in_thirds = {"entrywidth": 0.33, "entrywidthmode": "fraction"}
    narrow: theme.Spec = {"margin": {"l": 42, "r": 10, "t": 76}, "legend": in_thirds}
    if not axis.raw:
        narrow["xaxis"] = _ticks(axis, 7)
    chart = theme.figure(
        traces, height, True, xaxis=x_axis, margin=_MARGIN, meta={"narrow": {"layout": narrow}}
    )
    chart["layout"]["legend"] |= {"yref": "container", "y": 1, "yanchor": "top"}
    chart["layout"]["legend"] |= {"itemclick": False, "itemdoubleclick": False}
    return theme.with_layout(chart, **layout)


def _rate_lines(points: OperatingPoints, axis: ScoreAxis) -> list[theme.Spec]:
    """Through every stop, so that the line's dots always lie on them."""
    start, end = axis.ends
    columns = np.round(_COLUMNS * axis.place(points.curve["axis"].to_numpy()) / (end - start))
    _, visible = np.unique(columns, return_index=True)
    cuts = np.union1d(points.curve["cut"].iloc[visible], points.cuts(points.stops))
    table = with_defined_precision(points.table(cuts))
    x = axis.place(table["axis"].to_numpy())
    x = x if axis.raw else x.round(4)  # there are hundreds, and each goes to every visitor
    return [
        theme.line(
            x,
            table[rate].to_numpy().round(4),
            METRICS[rate].phrase,
            colour,
            line={"width": 2 if rate == "f1" else 4},
        )
        for rate, colour in RATE_COLOURS.items()
    ]


def with_defined_precision(table: pd.DataFrame) -> pd.DataFrame:
    """Where nothing is flagged, precision counts as 0. A line would show that as a collapse."""
    flags_any = table["caught"] + table["alarms"] > 0
    return table.assign(precision=table["precision"].where(flags_any))


def against_threshold(points: OperatingPoints, here: pd.Series | None) -> theme.Spec:
    """`here` is the current row of `OperatingPoints.table`."""
    axis = points.axis if here is None else points.axis.reaching(here["axis"])
    return theme.figure(
        _rate_lines(points, axis),
        legend=True,
        xaxis=_x_axis(axis, "Threshold"),
        yaxis=theme.share_axis(hoverformat=".1%"),
        shapes=[] if here is None else [theme.rule_at(float(axis.place(here["axis"])))],
    )


def with_line(chart: theme.Spec, axis: ScoreAxis, place: float, text: str) -> theme.Spec:
    """The threshold as a line with a handle. Near an edge, the handle leans inwards."""
    start, end = axis.ends
    along = (place - start) / (end - start)
    handle = theme.label(
        place,
        1,
        f"<b>◂ {text} ▸</b>",
        "#FFFFFF",
        yref="paper",
        yanchor="bottom",
        xanchor="left" if along < 0.05 else "right" if along > 0.88 else "center",
        bgcolor=theme.HANDLE,
        borderpad=3,
    )
    line = theme.rule_at(place) | {"line": {"color": theme.HANDLE, "width": 3}}
    return theme.with_layout(chart, shapes=[line], annotations=[handle])


def placing(
    points: OperatingPoints, axis: ScoreAxis, stops: pd.DataFrame, texts: Sequence[str]
) -> list[theme.Spec]:
    """The rates above the two sides' scores, with the line at each row of `stops` in turn."""
    bins = points.distributions(axis)
    scores = [
        {
            "type": "bar",
            "x": bins["axis"].to_numpy(),
            "y": bins[side].to_numpy().round(4),
            "yaxis": "y2",
            "name": f"{side}s",
            "marker": {"color": colour, "opacity": 0.6},
        }
        for side, colour in (("negative", theme.HEAD), ("positive", theme.TAIL))
    ]
    still = _draggable(
        [*_rate_lines(points, axis), *scores],
        axis,
        "Score",
        340,
        barmode="overlay",
        bargap=0.05,
        hovermode=False,
        yaxis=theme.share_axis(domain=[0.4, 1], tickvals=[0, 0.5, 1]),
        yaxis2=theme.axis("Cases", domain=[0, 0.35], showticklabels=False, showgrid=False),
    )
    charts = []
    for stop, text in zip(stops.itertuples(), texts, strict=True):
        place = float(axis.place(stop.axis))
        dots = {
            "type": "scatter",
            "mode": "markers",
            "x": [place, place],
            "y": [round(stop.precision, 4), round(stop.recall, 4)],
            "marker": _DOTS,
            "showlegend": False,
            "cliponaxis": False,
        }
        charts.append(with_line(still | {"data": [*still["data"], dots]}, axis, place, text))
    return charts


def models_along(
    axis: ScoreAxis,
    places: Array,
    values: Mapping[str, Array],
    metric: Metric,
    colours: Mapping[str, str],
) -> theme.Spec:
    """A line for each model, of one metric at each of `places`."""
    labels = theme.labels(colours)
    lines = [
        theme.line(places, row.round(5), labels[name], colours[name])
        for name, row in values.items()
    ]
    y_axis = theme.axis(tickformat=".0%" if metric.percent else ".3~g")
    few = len(lines) <= 3  # more would not fit above the chart, and the tiles name the best
    return _draggable(lines, axis, "Threshold", 380, yaxis=y_axis, hovermode=False, showlegend=few)


def precision_recall(points: OperatingPoints, here: pd.Series) -> theme.Spec:
    curve, prevalence = points.curve, here["caught"] + here["missed"]
    traces = [
        theme.line(
            [0, 1], [prevalence] * 2, "guessing", theme.NEUTRAL, line={"dash": "dot", "width": 2}
        ),
        theme.line(
            curve["recall"], curve["precision"], "this model", theme.HEAD, line={"shape": "vh"}
        ),
        theme.dot(here["recall"], here["precision"], "now", theme.TAIL),
    ]
    return theme.figure(
        traces, legend=True, xaxis=theme.share_axis("Recall"), yaxis=theme.share_axis("Precision")
    )


def roc(points: OperatingPoints, here: pd.Series) -> theme.Spec:
    curve = points.curve
    traces = [
        theme.line([0, 1], [0, 1], "guessing", theme.NEUTRAL, line={"dash": "dot", "width": 2}),
        theme.line(
            [0, *(1 - curve["specificity"])], [0, *curve["recall"]], "this model", theme.HEAD
        ),
        theme.dot(1 - here["specificity"], here["recall"], "now", theme.TAIL),
    ]
    return theme.figure(
        traces,
        legend=True,
        xaxis=theme.share_axis("False alarm rate"),
        yaxis=theme.share_axis("Recall"),
    )
