"""Each model's change from a baseline, in a few metrics side by side."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from longtail.analysis.metrics.catalogue import Metric
from longtail.charts import theme
from longtail.text import signed

_ROLES = {
    "head_accuracy": ("Head", theme.HEAD),
    "middle_accuracy": ("Middle", None),
    "tail_accuracy": ("Tail", theme.TAIL),
}
_BETWEEN = 54
"""Pixels between two stacked columns, for the ticks of one and the title of the next."""
_AXIS_TITLE = 50


@dataclass(frozen=True, eq=False)
class Column:
    """`table` has a row of (model, value, low, high) for each model: its change in `metric`.

    A column with a `heading` has that as its title, and names its own `unit` under its axis.
    Its axis covers at least `least_span`, so that a trifle does not get a long bar.
    """

    metric: Metric
    table: pd.DataFrame
    heading: str = ""
    unit: str = ""
    least_span: float = 0.0
    starred: Collection[str] = ()

    @property
    def shown(self) -> pd.DataFrame:
        return self.table[["value", "low", "high"]] * (100 if self.metric.percent else 1)


def side_by_side(columns: Sequence[Column], baseline: str, legend: theme.Legend) -> theme.Spec:
    """Columns that are all in points share one scale. On a phone, they are stacked."""
    names = columns[0].table["model"].tolist()
    labels, broken = legend.labels(), legend.labels(18, lines=2)
    layout: theme.Spec = {}
    block = 30 * len(names)
    between = _BETWEEN + _AXIS_TITLE * bool(columns[0].unit)
    stacked = len(columns) * (block + between) - between
    narrow: theme.Spec = {"height": stacked + 85}
    one_scale = len(columns) > 1 and all(c.metric.percent and not c.heading for c in columns)
    total = sum(np.ptp(_ends([column])) for column in columns) or 1.0
    traces, titles = [], []
    for index, column in enumerate(columns):
        number = str(index + 1) if index else ""
        x, y = f"x{number}", f"y{number}"
        start, end = index / len(columns), (index + 1) / len(columns)
        alike = [each for each in columns if each.metric == column.metric]
        unit = ", in points" if column.metric.percent else ""
        change_from = f"Change from {labels[baseline]}{unit}"
        middle = index == len(columns) // 2
        layout[f"xaxis{number}"] = theme.axis(
            column.unit or (change_from if middle or not one_scale else ""),
            domain=[start + theme.COLUMN_GAP * bool(index), end],
            anchor=y,
            range=_span(alike, total if one_scale else None),
            nticks=6 if len(columns) < 3 else 4,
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
        traces += [trace | {"xaxis": x, "yaxis": y} for trace in _bars(column, legend)]
        place = {"xref": f"{x} domain", "yref": f"{y} domain", "yanchor": "bottom"}
        title, colour = _ROLES.get(column.metric.id, (column.metric.label, None))
        if one_scale and column.metric.id not in _ROLES:
            title = "Overall"
        if column.heading:
            title, colour = column.heading, None
        titles.append(theme.label(0.5, 1, f"<b>{title}</b>", colour, **place))

        last = index == len(columns) - 1
        below = column.unit or (change_from if last else "")
        narrow[f"xaxis{number}"] = {"domain": [0, 1], "title": {"text": below}}
        top = 1 - index * (block + between) / stacked
        domain = [max(0, top - block / stacked), top]
        narrow[f"yaxis{number}"] = {
            "domain": domain,
            "showticklabels": True,
            "ticktext": [broken[name] for name in names],
        }
    x_axes = [name for name in layout if name.startswith("xaxis")]
    chart = theme.figure(
        traces,
        height=max(110 + 30 * len(names), min(390, 130 + 60 * len(names))),
        margin={"l": 10, "r": 10, "t": 30, "b": 10},
        annotations=titles,
        hovermode=False,
        meta={"narrow": {"layout": narrow}, "one_scale": x_axes * one_scale},
        **layout,
    )
    return theme.to_one_scale(chart)


def _ends(columns: Sequence[Column]) -> tuple[float, float]:
    ends = np.concatenate([[0.0], *(column.shown.to_numpy().ravel() for column in columns)])
    return float(np.nanmin(ends)), float(np.nanmax(ends))


def _span(columns: Sequence[Column], total: float | None) -> list[float]:
    """With room on the right for the numbers. `total` is the width of all that share a scale."""
    low, high = _ends(columns)
    spare = max(0.0, columns[0].least_span - (high - low)) / 2
    low, high = low - spare, high + spare
    width = high - low or 1.0
    return [low - 0.03 * width, high + (0.14 * total if total else 0.55 * width)]


def _bars(column: Column, legend: theme.Legend) -> list[theme.Spec]:
    value, low, high = column.shown.round(5).to_numpy().T
    rows, digits = list(range(len(value))), 1 if column.metric.percent else 3
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": value,
        "y": rows,
        "width": 0.62,
        "marker": {"color": column.table["model"].map(legend.colours).tolist()},
        "error_x": theme.whiskers(value, low, high, "#6B7280"),
    }
    texts = [
        " –" if np.isnan(change) else f" {signed(change, digits)}{'*' * (name in column.starred)}"
        for name, change in zip(column.table["model"], value, strict=True)
    ]
    numbers = {
        "type": "scatter",
        "mode": "text",
        "x": np.fmax(high, 0),
        "y": rows,
        "text": texts,
        "textposition": "middle right",
        "cliponaxis": False,
    }
    return [bars, numbers]
