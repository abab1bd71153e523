"""Each model's change from a baseline, in a few metrics side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from longtail.analysis.metrics.catalogue import Metric
from longtail.charts import theme
from longtail.text import signed

_ROLE_COLOURS = {"head_accuracy": theme.HEAD, "tail_accuracy": theme.TAIL}
_GAP = 0.035
_BETWEEN = 54
"""Pixels between two stacked columns, for the ticks of one and the title of the next."""


@dataclass(frozen=True, eq=False)
class Column:
    """`table` has a row of (model, value, low, high) for each model: its change in `metric`."""

    metric: Metric
    table: pd.DataFrame

    @property
    def shown(self) -> pd.DataFrame:
        return self.table[["value", "low", "high"]] * (100 if self.metric.percent else 1)


def side_by_side(
    columns: Sequence[Column], baseline: str, colours: Mapping[str, str], ideas: Mapping[str, str]
) -> theme.Spec:
    """Columns that are all in points share one scale. On a phone, they are stacked."""
    names = columns[0].table["model"].tolist()
    labels = theme.labels(colours, 20)
    layout: theme.Spec = {}
    block = 24 * len(names)
    stacked = len(columns) * (block + _BETWEEN) - _BETWEEN
    narrow: theme.Spec = {"height": stacked + 85}
    traces, titles = [], []
    for index, column in enumerate(columns):
        number = str(index + 1) if index else ""
        x, y = f"x{number}", f"y{number}"
        start, end = index / len(columns), (index + 1) / len(columns)
        alike = [each for each in columns if each.metric.percent == column.metric.percent]
        unit = ", in points" if column.metric.percent else ""
        middle = index == len(columns) // 2
        layout[f"xaxis{number}"] = theme.axis(
            f"Change from {labels[baseline]}{unit}" if middle or not alike[1:] else "",
            domain=[start + _GAP * bool(index), end],
            anchor=y,
            range=_span(alike),
            nticks=6,
            tickangle=0,
            showgrid=True,
            zeroline=True,
            zerolinecolor=theme.NEUTRAL,
            zerolinewidth=2,
        )
        layout[f"yaxis{number}"] = theme.named_axis(
            (labels[name] for name in names),
            downwards=True,
            anchor=x,
            showticklabels=not index,
            tickfont={"size": theme.FONT + 1},
        )
        traces += [trace | {"xaxis": x, "yaxis": y} for trace in _bars(column, colours)]
        place = {"xref": f"{x} domain", "yref": f"{y} domain", "yanchor": "bottom"}
        title = f"<b>{column.metric.label}</b>"
        titles.append(theme.label(0.5, 1, title, _ROLE_COLOURS.get(column.metric.id), **place))

        last = index == len(columns) - 1
        below = f"Change from {labels[baseline]}{unit}" if last else ""
        narrow[f"xaxis{number}"] = {"domain": [0, 1], "title": {"text": below}}
        top = 1 - index * (block + _BETWEEN) / stacked
        domain = [max(0, top - block / stacked), top]
        narrow[f"yaxis{number}"] = {"domain": domain, "showticklabels": True}
    return theme.figure(
        traces,
        height=max(110 + 30 * len(names), min(390, 130 + 60 * len(names))),
        margin={"l": 10, "r": 10, "t": 30, "b": 10},
        annotations=titles,
        hovermode=False,
        meta={"narrow": {"layout": narrow}, "ideas": dict(ideas)},
        **layout,
    )


def _span(columns: Sequence[Column]) -> list[float]:
    """With room on the right for the numbers."""
    ends = np.concatenate([[0.0], *(column.shown.to_numpy().ravel() for column in columns)])
    low, high = float(np.nanmin(ends)), float(np.nanmax(ends))
    width = high - low or 1.0
    return [low - 0.03 * width, high + 0.3 * width]


def _bars(column: Column, colours: Mapping[str, str]) -> list[theme.Spec]:
    value, low, high = column.shown.round(5).to_numpy().T
    rows, digits = list(range(len(value))), 1 if column.metric.percent else 3
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": value,
        "y": rows,
        "width": 0.62,
        "marker": {"color": column.table["model"].map(colours).tolist()},
        "error_x": theme.whiskers(value, low, high, "#6B7280"),
    }
    numbers = {
        "type": "scatter",
        "mode": "text",
        "x": np.fmax(high, 0),
        "y": rows,
        "text": [f" {signed(change, digits)}" for change in value],
        "textposition": "middle right",
        "cliponaxis": False,
    }
    return [bars, numbers]
