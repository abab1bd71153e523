"""Charts that set models against each other."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from longtail.analysis.evaluation.ranking import Ranking
from longtail.analysis.metrics.catalogue import Metric
from longtail.charts import theme
from longtail.charts.theme import Legend
from longtail.predictions import Array
from longtail.text import room, signed

CONTENDER = "could be best"


def _interval_rows(table: pd.DataFrame, legend: Legend) -> list[theme.Spec]:
    """A dot on a bar for each row of (model, value, low, high). Those out of it are hollow."""
    rows, colour = list(range(len(table))), table["model"].map(legend.colours).tolist()
    solid = [standing == CONTENDER for standing in table.get("standing", [CONTENDER] * len(table))]
    intervals = {
        "type": "bar",
        "orientation": "h",
        "y": rows,
        "base": table["low"].tolist(),
        "x": (table["high"] - table["low"]).tolist(),
        "width": 0.26 if len(table) > 3 else 0.14,
        "marker": {"color": colour, "opacity": [0.7 if each else 0.35 for each in solid]},
    }
    dots = {
        "type": "scatter",
        "mode": "markers",
        "y": rows,
        "x": table["value"].tolist(),
        "marker": {
            "color": colour,
            "size": 16,
            "opacity": 1,
            "symbol": ["circle" if each else "circle-open" for each in solid],
            "line": {"width": 3, "color": colour},
        },
        "cliponaxis": False,
    }
    return [intervals, dots]


def _row_chart(
    table: pd.DataFrame,
    legend: Legend,
    texts: Sequence[str],
    x_axis: theme.Spec,
    short_title: str,
    **layout: Any,
) -> theme.Spec:
    """A row for each model, with its name on the left and its text on the right.

    On a phone, the axis has only the room between those two, and so takes `short_title`.
    """
    rows, names = len(table), table["model"].map(legend.labels()).tolist()
    large = {"size": theme.FONT + 1}
    beside = {
        "type": "scatter",
        "mode": "text",
        "x": [x_axis["range"][1]] * rows,
        "y": list(range(rows)),
        "text": [f"   {text}" for text in texts],
        "textposition": "middle right",
        "textfont": large,
        "cliponaxis": False,
    }
    # In steps, so that a text that is a little longer does not move the axis.
    letters = max(len(text) - len("<b></b>") for text in texts)
    right = 24 + 66 * math.ceil(letters / 7)
    broken = [f"   {text}".replace("</b> ", "</b><br>   ") for text in texts]
    narrow = {
        "yaxis": {
            "ticktext": table["model"].map(legend.labels(18, lines=2)).tolist(),
            "ticklabelstandoff": 7,
        },
        "margin": {"l": 0, "r": 0.47 * right},
        "xaxis": {"nticks": 4, "tickangle": 0, "title": {"text": short_title}},
    }
    return theme.figure(
        [*_interval_rows(table, legend), beside],
        height=max(70 + 36 * rows, min(310, 90 + 56 * rows)),
        xaxis=x_axis,
        yaxis=theme.named_axis(names, downwards=True, tickfont=large, ticklabelstandoff=12),
        margin={"l": 10, "r": right, "t": 12, "b": 10},
        hovermode=False,
        meta={
            "narrow": {"layout": narrow, "data": {1: {"marker": {"size": 9}}, 2: {"text": broken}}},
            "rows": names,
            "quick": True,
        },
        **layout,
    )


def ranking(ranked: Ranking, legend: Legend, when: str) -> theme.Spec:
    """Each model's gap to the leader. Its bar is as much of that gap as could be chance.

    So a bar reaches the leader's line exactly when its model could be best. `when` ends
    the axis's title.
    """
    metric, rows, texts = ranked.metric, [], []
    scale, best = 100 if metric.percent else 1, ranked.values[ranked.order[0]]
    for name in ranked.order:
        gap = scale * metric.direction * (ranked.values[name] - best)
        reach = -scale * ranked.shortfalls[name] if name in ranked.eligible else gap
        rows.append((name, gap, gap, reach, ranked.standing(name)))
        texts.append(f"<b>{metric.show(ranked.values[name])}</b> {ranked.label(name)}")
    table = pd.DataFrame(rows, columns=["model", "value", "low", "high", "standing"])
    lowest, highest = table["value"].min(), table["value"].max()
    # The axis ends at the line, unless a model that misses the goal is beyond it.
    span = [min(lowest, -0.01 * scale if metric.percent else -0.001), highest]
    unit = ", in points" if metric.percent else ""
    title = f"Gap to the leader in {metric.phrase} {when}".strip() + unit
    x_axis = theme.axis(title, range=span, showgrid=True)
    line = theme.rule_at(0) | {"line": {"color": theme.INK, "width": 3}, "layer": "below"}
    return _row_chart(table, legend, texts, x_axis, "Gap to the leader", shapes=[line])


def lone_model(table: pd.DataFrame, metric: Metric, legend: Legend) -> theme.Spec:
    """One model's value and interval from `Result.standings`, where none is ranked against it."""
    ends = table[["low", "high"]].to_numpy()
    span = theme.padded_range(ends, max(float(np.ptp(ends)) / 4, 1e-3), metric.bounds)
    texts = [f"<b>{metric.show(value)}</b>" for value in table["value"]]
    x_axis = theme.metric_axis(metric, range=span, showgrid=True)
    return _row_chart(table, legend, texts, x_axis, x_axis["title"]["text"])


def changes(
    table: pd.DataFrame,
    metric: Metric,
    baseline: str,
    legend: Legend,
    by_seed: Mapping[str, Sequence[float]],
) -> theme.Spec:
    """Each model's change from the baseline, and each seed's.

    `table` has rows of (model, value, low, high).
    """
    scale = 100 if metric.percent else 1
    table = table.assign(**{name: table[name] * scale for name in ("value", "low", "high")})
    digits = 1 if metric.percent else 3
    texts = [f"<b>{signed(value, digits)}</b>" for value in table["value"]]
    unit = ", in points" if metric.percent else ""
    x_axis = theme.axis(
        f"Change in {metric.phrase} from {legend.labels()[baseline]}{unit}", showgrid=True
    )
    every = np.concatenate(
        [[0], table["low"], table["high"], *(np.array(each) * scale for each in by_seed.values())]
    )
    step = max(float(np.nanmax(every) - np.nanmin(every)) / 20, scale * 1e-4)
    widest = scale * (metric.bounds[1] - metric.bounds[0])
    x_axis["range"] = theme.padded_range(every, step, (-widest, widest))
    chart = _row_chart(table, legend, texts, x_axis, "Change", shapes=[theme.rule_at(0)])
    for y, name in enumerate(table["model"]):
        if len(seeds := np.array(by_seed[name]) * scale) > 1:
            line = {"width": 2, "color": legend.colours[name]}
            marker = {"symbol": "line-ns", "size": 20, "line": line}
            ticks = {"type": "scatter", "mode": "markers", "marker": marker}
            chart["data"].append(ticks | {"x": seeds, "y": [y] * len(seeds)})
    return chart


def scatter(values: pd.DataFrame, x: Metric, y: Metric, legend: Legend) -> theme.Spec:
    """One dot a model. Names stand in a column at the side, since the dots often crowd together."""
    values = values[[x.id, y.id]].dropna()
    x_range, y_range = (
        theme.padded_range(values[metric.id].to_numpy(), 0.01, metric.bounds) for metric in (x, y)
    )
    height = max(420, 24 * len(values) + 100)
    gap = (y_range[1] - y_range[0]) * 24 / (height - 80)
    levels = theme.spread_labels(values[y.id].to_numpy(), gap, y_range)
    traces, labels = [], legend.labels()
    for (name, across, up), level in zip(values.itertuples(), levels, strict=True):
        colour, leader = legend.colours[name], {"width": 1, "dash": "dot"}
        traces.append(
            theme.line([across, x_range[1]], [up, level], "", colour, line=leader, hoverinfo="skip")
        )
        traces.append(theme.dot(across, up, labels[name], colour))
    return theme.figure(
        traces,
        height=height,
        xaxis=theme.metric_axis(x, range=x_range, showgrid=True),
        yaxis=theme.metric_axis(y, range=y_range),
        meta={"least_width": 620},
        **_names_at_the_side(values.index, levels, legend),
    )


def _names_at_the_side(names: Sequence[str], levels: Array, legend: Legend) -> theme.Spec:
    """The part of a layout that names each model at its level, with the margin that this takes."""
    labels, place = legend.labels(), {"xref": "paper", "xanchor": "left", "xshift": 6}
    annotations = [
        theme.label(1, level, f"<b>{labels[name]}</b>", legend.colours[name], **place)
        for name, level in zip(names, levels, strict=True)
    ]
    width = max(room(labels[name]) for name in names)
    return {"annotations": annotations, "margin": {"l": 10, "r": 24 + 8 * width, "t": 16, "b": 10}}


def _labelled_lines(
    series: pd.DataFrame, x: Sequence[float], gap: float, span: Sequence[float], legend: Legend
) -> tuple[list[theme.Spec], theme.Spec]:
    """A line for each row of `series`, and the layout that names it at its right-hand end."""
    series, labels = series.dropna(how="all"), legend.labels()
    levels = theme.spread_labels(series.ffill(axis=1).iloc[:, -1].to_numpy(), gap, span)
    look = {"mode": "lines+markers", "marker": {"size": 10}}
    lines = [
        theme.line(list(x), row.to_numpy(), labels[name], legend.colours[name], **look)
        for name, row in series.iterrows()
    ]
    return lines, _names_at_the_side(series.index, levels, legend)


def rank_moves(ranks: pd.DataFrame, legend: Legend) -> theme.Spec:
    """A line for each model through its rank under each metric.

    `ranks` has a row for each model and a column for each metric's label.
    """
    span = [0.6, len(ranks) + 0.4]
    lines, names = _labelled_lines(ranks, range(ranks.shape[1]), 0.7, span, legend)
    return theme.figure(
        lines,
        height=max(440, 160 + 30 * len(ranks)),
        xaxis=theme.named_axis(ranks.columns, tickangle=-40),
        yaxis=theme.axis("Rank", range=span[::-1], tickvals=list(range(1, len(ranks) + 1))),
        meta={"least_width": 320 + 28 * ranks.shape[1]},
        **names,
    )


def against_ratio(
    values: pd.DataFrame, metric: Metric, current: float, legend: Legend
) -> theme.Spec:
    """A line for each model, of one metric along the imbalance ratio.

    `values` has a row for each model and a column for each ratio.
    """
    span = theme.padded_range(values.to_numpy(), 0.05, metric.bounds)
    x = np.log10(values.columns.to_numpy(dtype=float))
    lines, names = _labelled_lines(values, x, (span[1] - span[0]) / 16, span, legend)
    return theme.figure(
        lines,
        height=460,
        xaxis=theme.axis(
            "Imbalance ratio", tickvals=x, ticktext=[f"{ratio:.3g}" for ratio in values.columns]
        ),
        yaxis=theme.metric_axis(metric, range=span),
        shapes=[theme.rule_at(float(np.log10(current)))],
        meta={"least_width": 660},
        **names,
    )
