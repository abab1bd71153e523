"""Charts that set models against each other."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from longtail.analysis.metrics.catalogue import Metric
from longtail.charts import theme
from longtail.text import percent, shorten, signed

Colours = Mapping[str, str]
Ideas = Mapping[str, str]
"""What each remedy does, by its name."""
CONTENDER, BEST = "could be best", "clearly best"


def _interval_rows(table: pd.DataFrame, colours: Colours, texts: Sequence[str]) -> list[theme.Spec]:
    """A dot on a bar for each row of (model, value, low, high), with its text to the right."""
    rows, colour = list(range(len(table))), table["model"].map(colours).tolist()
    solid = [standing == CONTENDER for standing in table.get("standing", [CONTENDER] * len(table))]
    intervals = {
        "type": "bar",
        "orientation": "h",
        "y": rows,
        "base": table["low"].tolist(),
        "x": (table["high"] - table["low"]).tolist(),
        "width": 0.2 if len(table) > 3 else 0.12,
        "marker": {"color": colour, "opacity": [0.5 if each else 0.25 for each in solid]},
        "hoverinfo": "skip",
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
        "hovertext": list(texts),
        "hoverinfo": "text",
        "cliponaxis": False,
    }
    return [intervals, dots]


def _row_chart(
    table: pd.DataFrame,
    colours: Colours,
    texts: Sequence[str],
    x_axis: theme.Spec,
    ideas: Ideas,
    **layout: Any,
) -> theme.Spec:
    rows, names = len(table), table["model"].map(theme.labels(colours)).tolist()
    large = {"size": theme.FONT + 1}
    # An axis is drawn only if some trace uses it.
    for_texts = {"type": "scatter", "x": [None], "y": [None], "yaxis": "y2"}
    narrow = {
        "yaxis": {"ticktext": table["model"].map(theme.labels(colours, 19)).tolist()},
        "yaxis2": {"ticktext": ["<br>".join(text.split(" · ")[:2]) for text in texts]},
        "xaxis": {"nticks": 4, "tickangle": 0},
    }
    return theme.figure(
        [*_interval_rows(table, colours, texts), for_texts],
        height=max(70 + 36 * rows, min(310, 90 + 56 * rows)),
        xaxis=x_axis,
        yaxis=theme.named_axis(names, downwards=True, tickfont=large),
        yaxis2=theme.named_axis(
            texts, downwards=True, overlaying="y", side="right", tickfont=large
        ),
        meta={"narrow": {"layout": narrow}, "rows": names, "ideas": dict(ideas)},
        **layout,
    )


def ranking(
    table: pd.DataFrame, clear: bool, metric: Metric, colours: Colours, ideas: Ideas
) -> theme.Spec:
    """From `Result.standings` and `Ranking.clear`. Models that cannot be best are drawn hollow."""
    texts = []
    for row in table.itertuples():
        parts = [f"<b>{metric.show(row.value)}</b>"]
        if len(table) > 1 or row.standing != CONTENDER:
            parts.append(BEST if clear and row.standing == CONTENDER else row.standing)
        if len(table) > 1 and row.standing == CONTENDER:
            parts.append(f"{percent(row.p_best, 0) if row.p_best > 0.005 else '&lt;1%'} first")
        texts.append(" · ".join(parts))
    span = table[["low", "high"]].to_numpy()
    width = float(np.nanmax(span) - np.nanmin(span))
    step = 0.05 if 0.03 < width < 1 else max(width / 4, 1e-3)
    x_axis = theme.metric_axis(metric, range=theme.padded_range(span, step), showgrid=True)
    return _row_chart(table, colours, texts, x_axis, ideas)


def changes(
    table: pd.DataFrame,
    metric: Metric,
    baseline: str,
    colours: Colours,
    by_seed: Mapping[str, Sequence[float]],
    ideas: Ideas,
) -> theme.Spec:
    """Rows of (model, value, low, high): each model's change from the baseline, and each seed's."""
    scale = 100 if metric.percent else 1
    table = table.assign(**{name: table[name] * scale for name in ("value", "low", "high")})
    digits = 1 if metric.percent else 3
    texts = [f"<b>{signed(value, digits)}</b>" for value in table["value"]]
    unit = ", in points" if metric.percent else ""
    x_axis = theme.axis(
        f"Change in {metric.phrase} from {theme.labels(colours)[baseline]}{unit}", showgrid=True
    )
    every = np.concatenate(
        [[0], table["low"], table["high"], *(np.array(each) * scale for each in by_seed.values())]
    )
    x_axis["range"] = theme.padded_range(
        every, max(float(np.nanmax(every) - np.nanmin(every)) / 20, 1e-6)
    )
    chart = _row_chart(table, colours, texts, x_axis, ideas, shapes=[theme.rule_at(0)])
    for y, name in enumerate(table["model"]):
        if len(seeds := np.array(by_seed[name]) * scale) > 1:
            marker = {"symbol": "line-ns", "size": 20, "line": {"width": 2, "color": colours[name]}}
            ticks = {"type": "scatter", "mode": "markers", "marker": marker, "hoverinfo": "x"}
            chart["data"].append(ticks | {"x": seeds, "y": [y] * len(seeds)})
    # On a phone, the title is wider than the space between the names and the numbers.
    short_title = {"text": f"Change{unit}"}
    chart["layout"]["meta"]["narrow"]["layout"]["xaxis"]["title"] = short_title
    return chart


def scatter(values: pd.DataFrame, x: Metric, y: Metric, colours: Colours) -> theme.Spec:
    """One dot a model. Names stand in a column at the side, since the dots often crowd together."""
    values = values[[x.id, y.id]].dropna()
    x_range, y_range = (theme.padded_range(values[metric.id].to_numpy(), 0.01) for metric in (x, y))
    height = max(420, 24 * len(values) + 100)
    gap = (y_range[1] - y_range[0]) * 24 / (height - 80)
    heights = theme.spread_labels(values[y.id].to_numpy(), gap)
    y_range = [min(y_range[0], heights.min() - gap / 2), max(y_range[1], heights.max() + gap / 2)]
    traces, names = [], []
    for (name, across, up), level in zip(values.itertuples(), heights, strict=True):
        leader = {"width": 1, "dash": "dot"}
        traces.append(
            theme.line(
                [across, x_range[1]], [up, level], "", colours[name], line=leader, hoverinfo="skip"
            )
        )
        traces.append(theme.dot(across, up, theme.labels(colours)[name], colours[name]))
        names.append(_side_label(name, level, colours))
    return theme.figure(
        traces,
        height=height,
        margin=_room_for(values.index),
        xaxis=theme.metric_axis(x, range=x_range, showgrid=True),
        yaxis=theme.metric_axis(y, range=y_range),
        annotations=names,
    )


def _side_label(name: str, y: float, colours: Colours) -> theme.Spec:
    return theme.label(
        1,
        y,
        f"<b>{theme.labels(colours, 20)[name]}</b>",
        colours[name],
        xref="paper",
        xanchor="left",
    )


def _room_for(names: Sequence[str]) -> theme.Spec:
    width = max(sum(1 + (ord(letter) > 0x2E80) for letter in shorten(name, 20)) for name in names)
    return {"l": 10, "r": 24 + 9 * width, "t": 12, "b": 10}


def _labelled_lines(
    series: pd.DataFrame, x: Sequence[float], gap: float, colours: Colours
) -> tuple[list[theme.Spec], list[theme.Spec]]:
    """A line for each row of `series`, named at its right-hand end."""
    series = series.dropna(how="all")
    ends = theme.spread_labels(series.ffill(axis=1).iloc[:, -1].to_numpy(), gap)
    lines = [
        theme.line(
            list(x),
            row.to_numpy(),
            theme.labels(colours)[name],
            colours[name],
            mode="lines+markers",
            marker={"size": 10},
        )
        for name, row in series.iterrows()
    ]
    return lines, [
        _side_label(name, end, colours) for name, end in zip(series.index, ends, strict=True)
    ]


def rank_moves(ranks: pd.DataFrame, colours: Colours) -> theme.Spec:
    """`ranks` has a row for each model and a column for each metric's label."""
    lines, names = _labelled_lines(ranks, range(ranks.shape[1]), 0.7, colours)
    return theme.figure(
        lines,
        height=max(440, 160 + 30 * len(ranks)),
        margin=_room_for(ranks.index),
        xaxis=theme.named_axis(ranks.columns, tickangle=-40),
        yaxis=theme.axis(
            "Rank",
            range=[len(ranks) + 0.6, min(0.4, *(n["y"] - 0.4 for n in names))],
            tickvals=list(range(1, len(ranks) + 1)),
        ),
        annotations=names,
        meta={"least_width": 220 + 28 * ranks.shape[1]},
    )


def against_ratio(
    values: pd.DataFrame, metric: Metric, current: float, colours: Colours
) -> theme.Spec:
    """`values` has a row for each model and a column for each ratio."""
    span = theme.padded_range(values.to_numpy(), 0.05)
    x = np.log10(values.columns.to_numpy(dtype=float))
    gap = (span[1] - span[0]) / 16
    lines, names = _labelled_lines(values, x, gap, colours)
    levels = [name["y"] for name in names]
    return theme.figure(
        lines,
        height=460,
        margin=_room_for(values.index),
        xaxis=theme.axis(
            "Imbalance ratio", tickvals=x, ticktext=[f"{ratio:.3g}" for ratio in values.columns]
        ),
        yaxis=theme.metric_axis(
            metric, range=[min(span[0], min(levels) - gap), max(span[1], max(levels) + gap)]
        ),
        shapes=[theme.rule_at(float(np.log10(current)))],
        meta={"least_width": 480},
        annotations=names,
    )
