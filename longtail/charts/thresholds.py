"""Charts along a threshold."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import cycle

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
RATE_COLOURS = {"precision": theme.PRECISION, "recall": theme.TAIL, "f1": theme.F1}
_QUEUE_COLOURS = ("#AA4499", "#44AA99", "#999933", "#A86A3D")
_COLUMNS = 200
"""A line needs no more than one point in each of this many slices of its axis."""
# The line is dragged across the plot itself, so its edges must not depend on the labels.
_MARGIN = {"l": 62, "r": 14, "t": 54, "b": 52, "autoexpand": False}


def _ticks(axis: ScoreAxis, most: int) -> theme.Spec:
    """0 and 1, then as many of the usual ticks as have room."""
    start, end = axis.ends
    ticks = {start: "0", end: "1"}
    for probability, text in _TICKS.items():
        place = float(spread_out(np.array(probability), "probability"))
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
    """The table with no precision where nothing is flagged.

    It counts as 0 there, which a line would show as a collapse.
    """
    flags_any = table["true_positives"] + table["false_positives"] > 0
    return table.assign(precision=table["precision"].where(flags_any))


def against_threshold(points: OperatingPoints, here: pd.Series | None) -> theme.Spec:
    """Precision, recall and F1 along the threshold, marked at the row `here`."""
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


def _rates_over_scores(points: OperatingPoints, axis: ScoreAxis) -> theme.Spec:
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
    highest = float(bins[["negative", "positive"]].to_numpy().max())
    return _draggable(
        [*_rate_lines(points, axis), *scores],
        axis,
        "Score",
        340,
        barmode="overlay",
        bargap=0.05,
        hovermode=False,
        yaxis=theme.share_axis(domain=[0.4, 1], tickvals=[0, 0.5, 1]),
        yaxis2=theme.axis(
            "Cases", domain=[0, 0.35], range=[0, highest], showticklabels=False, showgrid=False
        ),
    )


def _dot(x: float, y: float, colour: str) -> theme.Spec:
    """As a shape, which Plotly can move without drawing the lines again."""
    place = {"xanchor": x, "yanchor": round(y, 4), "xsizemode": "pixel", "ysizemode": "pixel"}
    size = {"x0": -7, "x1": 7, "y0": -7, "y1": 7}
    return {"type": "circle", **place, **size, "fillcolor": colour, "line": {"width": 0}}


def placing(
    points: OperatingPoints, axis: ScoreAxis, stops: pd.DataFrame, texts: Sequence[str]
) -> list[theme.Spec]:
    """The rates above the two sides' scores, with the line at each row of `stops` in turn."""
    still = _rates_over_scores(points, axis)
    charts = []
    for stop, text in zip(stops.itertuples(), texts, strict=True):
        place = float(axis.place(stop.axis))
        rates = {"precision": stop.precision, "recall": stop.recall}
        dots = [_dot(place, y, RATE_COLOURS[rate]) for rate, y in rates.items() if not np.isnan(y)]
        chart = with_line(still, axis, place, text)
        charts.append(theme.with_layout(chart, shapes=[*chart["layout"]["shapes"], *dots]))
    return charts


def _action_colours(actions: Sequence[str], sides: tuple[str, str]) -> dict[str, str]:
    """`sides` are the names of the negative and the positive one."""
    others = [action for action in actions if action not in sides]
    colours = dict(zip(others, cycle(_QUEUE_COLOURS)))
    return colours | dict(zip(sides, (theme.HEAD, theme.TAIL), strict=True))


def with_cuts(
    points: OperatingPoints, cuts: Sequence[tuple[float, str, str]], sides: tuple[str, str]
) -> theme.Spec:
    """The chart of `placing`, with a band for each action. A cut is (start, its text, action)."""
    starts = spread_out(np.array([start for start, _, _ in cuts]), "probability")
    axis = reduce(ScoreAxis.reaching, starts, points.axis)
    edges = [axis.ends[0], *axis.place(starts[1:]).tolist(), axis.ends[1]]
    colours = _action_colours([action for _, _, action in cuts], sides)
    shapes, labels = [], []
    for index, (_, text, action) in enumerate(cuts):
        start, end = edges[index : index + 2]
        band = {"type": "rect", "x0": start, "x1": end, "y0": 0, "y1": 1, "yref": "paper"}
        look = {"fillcolor": colours[action], "opacity": 0.13, "line": {"width": 0}}
        shapes.append(band | look | {"layer": "below"})
        name = f"<b>{theme.plain(action, 14)}</b>"
        labels.append(theme.label((start + end) / 2, 0.33, name, colours[action], yref="paper"))
        if index:
            shapes.append(theme.rule_at(start) | {"line": {"color": theme.HANDLE, "width": 3}})
            # Two cuts may be close together, so their labels lean apart.
            anchor = "center" if len(cuts) != 3 else "right" if index == 1 else "left"
            tag = {"yref": "paper", "yanchor": "bottom", "xanchor": anchor, "borderpad": 3}
            labels.append(
                theme.label(start, 1, f"<b>{text}</b>", "#FFFFFF", bgcolor=theme.HANDLE, **tag)
            )
    return theme.with_layout(
        _rates_over_scores(points, axis),
        shapes=shapes,
        annotations=labels,
        margin=_MARGIN | {"t": 66},  # room for the cuts' labels under the legend
    )


def by_price(
    points: OperatingPoints,
    rows: pd.DataFrame,
    column: str,
    sides: tuple[str, str],
    single: float | None,
) -> theme.Spec:
    """Each case of `costs.priced_rows` at its score and its price, in its action's colour.

    `single` is the best single threshold.
    """
    axis = points.axis
    places = axis.place(spread_out(rows["score"].to_numpy(), points.scale))
    paid = rows["price"][rows["price"] > 0]
    is_skewed = len(paid) > 0 and paid.max() > 20 * paid.min()
    prices = np.maximum(rows["price"], paid.min()) if is_skewed else rows["price"]
    traces = []
    for action, colour in _action_colours(list(rows["action"].unique()), sides).items():
        taken = (rows["action"] == action).to_numpy()
        symbols = np.where(rows["positive"][taken], "x-thin", "circle-open").tolist()
        marker = {
            "color": colour,
            "symbol": symbols,
            "size": 7,
            "line": {"width": 1.5, "color": colour},
        }
        dots = {"type": "scatter", "mode": "markers", "marker": marker, "showlegend": False}
        traces.append(dots | {"x": places[taken].round(3), "y": prices[taken].to_numpy()})
        traces.append(
            theme.line([None], [None], theme.plain(action, 20), colour, line={"width": 10})
        )
    scale = {"type": "log", "dtick": 1} if is_skewed else {}
    y_axis = theme.axis(
        theme.plain(column), tickformat="~s" if prices.max() > 999 else "~g", **scale
    )
    chart = _draggable(traces, axis, "Score", 380, yaxis=y_axis, hovermode=False)
    if single is None:
        return chart
    place = float(axis.place(spread_out(np.array(single), "probability")))
    name = theme.label(place, 1, "best single threshold", yref="paper", yanchor="bottom")
    return theme.with_layout(chart, shapes=[theme.rule_at(place)], annotations=[name])


def models_along(
    axis: ScoreAxis,
    places: Array,
    values: Mapping[str, Array],
    metric: Metric,
    legend: theme.Legend,
) -> theme.Spec:
    """A line for each model, of one metric at each of `places`."""
    labels = legend.labels()
    lines = [
        theme.line(places, row.round(5), labels[name], legend.colours[name])
        for name, row in values.items()
    ]
    lowest, highest = metric.bounds
    within = {"clipmin": lowest} | ({"clipmax": highest} if np.isfinite(highest) else {})
    y_axis = theme.axis(tickformat=".0%" if metric.percent else ".3~g", autorangeoptions=within)
    few = len(lines) <= 3  # more would not fit above the chart, and the tiles name the best
    chart = _draggable(lines, axis, "Threshold", 380, yaxis=y_axis, hovermode=False, showlegend=few)
    room_for_all = {"t": _MARGIN["t"] + 26 * (len(lines) // 3)}
    chart["layout"]["meta"]["saved"] = {"layout": {"showlegend": True, "margin": room_for_all}}
    return chart


def _now(x: float, y: float) -> list[theme.Spec]:
    """A rule with no single threshold is no point on a curve."""
    return [] if np.isnan(x + y) else [theme.dot(x, y, "now", theme.TAIL)]


def precision_recall(points: OperatingPoints, here: pd.Series) -> theme.Spec:
    """The precision-recall curve, with the rule's point and the level of guessing."""
    curve, prevalence = points.curve, here["true_positives"] + here["false_negatives"]
    traces = [
        theme.line(
            [0, 1], [prevalence] * 2, "guessing", theme.NEUTRAL, line={"dash": "dot", "width": 2}
        ),
        theme.line(
            curve["recall"], curve["precision"], "this model", theme.HEAD, line={"shape": "vh"}
        ),
        *_now(here["recall"], here["precision"]),
    ]
    return theme.figure(
        traces, legend=True, xaxis=theme.share_axis("Recall"), yaxis=theme.share_axis("Precision")
    )


def roc(points: OperatingPoints, here: pd.Series) -> theme.Spec:
    """The ROC curve, with the rule's point and the diagonal of guessing."""
    curve = points.curve
    traces = [
        theme.line([0, 1], [0, 1], "guessing", theme.NEUTRAL, line={"dash": "dot", "width": 2}),
        theme.line(
            [0, *(1 - curve["specificity"])], [0, *curve["recall"]], "this model", theme.HEAD
        ),
        *_now(1 - here["specificity"], here["recall"]),
    ]
    return theme.figure(
        traces,
        legend=True,
        xaxis=theme.share_axis("False positive rate"),
        yaxis=theme.share_axis("Recall (true positive rate)"),
    )
