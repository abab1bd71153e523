"""Each model's change from a baseline, in a few metrics side by side.

The columns lie along one x axis. As a subplot each, a frame would take twice as long to draw.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from longtail.analysis.metrics.catalogue import Metric, Recalls
from longtail.charts import theme
from longtail.predictions import Array
from longtail.text import signed

_ROLES: dict[Recalls | None, str] = {
    "head": f'<span style="color:{theme.HEAD}">Head</span>',
    "middle": "Middle",
    "tail": f'<span style="color:{theme.TAIL}">Tail</span>',
}
_ROOM_FOR_NUMBERS = 0.2
"""To the right of each column, where all the columns' bars together are 1 wide."""


@dataclass(frozen=True, eq=False)
class ChangeColumn:
    """One metric's column in a chart of changes.

    `table` has a row of (model, value, low, high) for each model: its change in `metric`.

    A column with a `heading` has that as its title, and names its own `unit` under that.
    It covers at least `least_span`, so that a trifle does not get a long bar.
    """

    metric: Metric
    table: pd.DataFrame
    heading: str = ""
    unit: str = ""
    least_span: float = 0.0
    starred: Collection[str] = ()

    @property
    def shown(self) -> Array:
        """Each model's value, low and high, in points if the metric is a percentage."""
        changes = self.table[["value", "low", "high"]].to_numpy(dtype=float)
        return np.asarray(changes * (100 if self.metric.percent else 1))

    @property
    def texts(self) -> list[str]:
        """The number beside each bar, with a star if it is clear."""
        digits = 1 if self.metric.percent else 3
        return [
            f" {signed(change, digits)}{'*' * (name in self.starred)}"
            for name, change in zip(self.table["model"], self.shown[:, 0], strict=True)
        ]


def side_by_side(
    columns: Sequence[ChangeColumn], baseline: str, legend: theme.Legend
) -> theme.Spec:
    """Bars of each model's change from the baseline, in a column for each metric.

    Columns without headings that are all in points share one scale.
    """
    names = columns[0].table["model"].tolist()
    labels, broken = legend.labels(), legend.labels(18, lines=2)
    in_points = all(column.metric.percent and not column.heading for column in columns)
    short = len(columns) > 1 and columns[-1].metric.recalls == "every"  # all accuracies
    rows = list(range(len(names))) * len(columns)
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": rows,
        "customdata": np.concatenate([column.shown for column in columns]).round(6),
        "width": 0.62,
        "marker": {"color": [legend.colours[name] for name in names] * len(columns)},
    }
    numbers = {
        "type": "scatter",
        "mode": "text",
        "y": rows,
        "text": [text for column in columns for text in column.texts],
        "textposition": "middle right",
        "cliponaxis": False,
    }
    x_axis = theme.axis(
        f"Change from {labels[baseline]}{', in points' * in_points}",
        side="top",
        ticktext=[_title(column, short) for column in columns],
        tickangle=0,
    )
    spans = [_span([each for each in columns if each.metric == one.metric]) for one in columns]
    meta = {
        "narrow": {"layout": {"yaxis": {"ticktext": [broken[name] for name in names]}}},
        "least_width": 0 if in_points else 130 + 115 * len(columns),
        "quick": True,
        "columns": {"spans": spans, "one_scale": in_points},
    }
    chart = theme.figure(
        [bars, numbers],
        height=max(110 + 30 * len(names), min(390, 130 + 60 * len(names))),
        margin={"l": 10, "r": 10, "t": 10, "b": 6},
        xaxis=x_axis,
        yaxis=theme.named_axis(
            (labels[name] for name in names), downwards=True, tickfont={"size": theme.FONT + 1}
        ),
        hovermode=False,
        meta=meta,
    )
    return _arranged(chart, np.array(spans))


def on_common_columns(charts: Sequence[theme.Spec]) -> list[theme.Spec]:
    """One slider's frames, with each column wide enough for all of them, so that it is still."""

    def titles(chart: theme.Spec) -> tuple[str, ...] | None:
        layout = chart["layout"]
        return tuple(layout["xaxis"]["ticktext"]) if "columns" in layout.get("meta", {}) else None

    def widened(chart: theme.Spec) -> theme.Spec:
        alike = [each for each in charts if titles(each) == titles(chart)]
        spans = np.array([each["layout"]["meta"]["columns"]["spans"] for each in alike])
        return _arranged(chart, np.column_stack([spans[..., 0].min(0), spans[..., 1].max(0)]))

    return [widened(chart) if titles(chart) else chart for chart in charts]


def _title(column: ChangeColumn, short: bool) -> str:
    if column.heading:
        return f"<b>{column.heading}</b><br>{column.unit}"
    if short:
        return f"<b>{_ROLES.get(column.metric.recalls, 'Overall')}</b>"
    if column.metric.recalls in _ROLES:
        return f"<b>{_ROLES[column.metric.recalls]}</b><br>accuracy"
    return f"<b>{column.metric.label}</b>" + "<br>lower is better" * (column.metric.direction < 0)


def _span(columns: Sequence[ChangeColumn]) -> tuple[float, float]:
    ends = np.concatenate([[0.0], *(column.shown.ravel() for column in columns)])
    low, high = float(np.nanmin(ends)), float(np.nanmax(ends))
    spare = max(0.0, columns[0].least_span - (high - low)) / 2
    return low - spare, high + spare


def _arranged(chart: theme.Spec, spans: Array) -> theme.Spec:
    """The chart with its columns in their places. `spans` has each one's low and high."""
    widths = np.maximum(spans[:, 1] - spans[:, 0], 1e-9)
    one_scale = chart["layout"]["meta"]["columns"]["one_scale"]
    scales = 1 / (np.full(len(spans), widths.sum()) if one_scale else len(spans) * widths)
    rooms = widths * scales + _ROOM_FOR_NUMBERS
    starts = np.cumsum(rooms) - rooms
    zeros = starts - spans[:, 0] * scales

    bars, numbers = chart["data"]
    models = len(bars["y"]) // len(spans)
    value, low, high = (bars["customdata"] * scales.repeat(models)[:, None]).round(5).T
    base = zeros.repeat(models).round(5)
    whiskers = theme.whiskers(value, low, high, "#6B7280")
    zero_lines = {"tickvals": zeros, "showgrid": True, "gridcolor": theme.NEUTRAL, "gridwidth": 2}
    places = {"range": [-0.02, rooms.sum()], "tickvals": starts + rooms / 2, "minor": zero_lines}
    placed = [
        bars | {"base": base, "x": value, "error_x": whiskers},
        numbers | {"x": base + np.fmax(high, 0)},
    ]
    x_axis = chart["layout"]["xaxis"] | places | {"showgrid": False}
    return theme.with_layout(chart, xaxis=x_axis) | {"data": placed}
