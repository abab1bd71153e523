"""A few metrics side by side, with a row for each segment."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from longtail.analysis.metrics.catalogue import Metric
from longtail.charts import theme
from longtail.predictions import Array

_GAP = 0.035
_ROOM_FOR_NUMBERS = 0.45


@dataclass(frozen=True, eq=False)
class SegmentColumn:
    """One metric's column in a chart of segments.

    `rows` is (1 + segments, 3): value, low and high, for all the rows and then each segment.
    """

    metric: Metric
    rows: Array
    judged: bool
    goal: float | None = None


def by_segment(
    names: Sequence[str], standings: Sequence[str | None], columns: Sequence[SegmentColumn]
) -> theme.Spec:
    """A row for each segment, with its interval in each column.

    A clear shortfall is red, and a segment that is too small to judge is hollow.
    """
    short = [standing == "clearly short" for standing in standings]
    hollow = [False, *(standing == "too small to judge" for standing in standings)]
    labels = ["all rows", *(theme.plain(name, 30) for name in names)]
    labels = [
        f"<b>{text}</b>" if bold else text
        for text, bold in zip(labels, [False, *short], strict=True)
    ]
    layout: theme.Spec = {"yaxis": theme.named_axis(labels, downwards=True)}
    traces, shapes, titles = [], [], []
    for index, column in enumerate(columns):
        number, metric = str(index + 1) if index else "", column.metric
        x = f"x{number}"
        start, end = index / len(columns), (index + 1) / len(columns)
        low, high = _span(column)
        layout[f"xaxis{number}"] = theme.axis(
            domain=[start + _GAP * bool(index), end],
            anchor="y",
            range=[low - 0.04 * (high - low), high + _ROOM_FOR_NUMBERS * (high - low)],
            tickvals=[low, high],
            tickformat=".3~%" if metric.percent else ",.3~r",
            showgrid=True,
        )
        reds = [each and column.judged for each in short]
        colours = [theme.NEUTRAL, *(theme.TAIL if red else theme.HEAD for red in reds)]
        traces += [trace | {"xaxis": x} for trace in _marks(column, colours, hollow, high)]
        if not np.isnan(overall := column.rows[0, 0]):
            shapes.append(theme.rule_at(float(overall)) | {"xref": x, "layer": "below"})
        place = {"xref": f"{x} domain", "yref": "paper", "yanchor": "bottom", "xanchor": "left"}
        titles.append(theme.label(0, 1, f"<b>{metric.label}</b>", yshift=20, **place))
        if column.goal is not None:
            line = {"color": theme.F1, "width": 3}
            shapes.append(theme.rule_at(column.goal) | {"xref": x, "line": line, "layer": "below"})
            at_the_line = {"xref": x, "yref": "paper", "yanchor": "bottom"}
            titles.append(theme.label(column.goal, 1, "goal", theme.F1, **at_the_line))
    return theme.figure(
        traces,
        height=90 + len(labels) * (40 if len(labels) < 8 else 27),
        margin={"l": 10, "r": 10, "t": 50, "b": 10},
        shapes=shapes,
        annotations=titles,
        hovermode=False,
        meta={"least_width": 130 + 135 * len(columns)},
        **layout,
    )


def _span(column: SegmentColumn) -> tuple[float, float]:
    """From 0 to a round number, so that a small difference looks small."""
    ends = [0.0, column.goal or 0.0, *column.rows[np.isfinite(column.rows)]]
    highest = max(ends) or 1.0
    step = 10 ** np.floor(np.log10(highest))
    if column.metric.percent and highest > 0.5:
        return 0.0, 1.0
    return float(np.floor(min(ends))), float(np.ceil(highest / step) * step)


def _marks(
    column: SegmentColumn, colours: list[str], hollow: list[bool], edge: float
) -> list[theme.Spec]:
    value, low, high = column.rows.T
    rows = list(range(len(value)))
    intervals = {
        "type": "bar",
        "orientation": "h",
        "y": rows,
        "base": low,
        "x": high - low,
        "width": 0.25,
        "marker": {"color": colours, "opacity": 0.45},
    }
    symbols = ["circle-open" if each else "circle" for each in hollow]
    dots = {
        "type": "scatter",
        "mode": "markers",
        "y": rows,
        "x": value,
        "marker": {
            "color": colours,
            "size": 12,
            "symbol": symbols,
            "line": {"width": 2, "color": colours},
        },
        "cliponaxis": False,
    }
    numbers = {
        "type": "scatter",
        "mode": "text",
        "y": rows,
        "x": [edge] * len(rows),
        "text": [f"   {column.metric.show(each)}" for each in value],
        "textposition": "middle right",
        "textfont": {"size": theme.FONT - 1},
        "cliponaxis": False,
    }
    return [intervals, dots, numbers]
