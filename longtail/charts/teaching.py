"""Charts for the two pages that need no training."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from longtail.charts import theme
from longtail.predictions import Array

REACH = 5.0
Line = tuple[float, float, float]
"""The a, b and c of `a * x + b * y + c = 0`."""


def _boundary(line: Line, name: str, colour: str, **style: object) -> theme.Spec:
    a, b, c = line
    normal = np.array([a, b])
    foot = -c * normal / (normal @ normal)
    along = np.array([-b, a]) / np.hypot(a, b)
    x, y = (foot + np.outer([-30, 30], along)).T
    return theme.line(x, y, name, colour, line=style, hoverinfo="name")


def _cloud(points: Array, colour: str, size: int, opacity: float) -> theme.Spec:
    """One path of tiny strokes with round ends. As 2,000 markers, a redraw takes half a second."""
    path = "".join(f"M{x:.2f},{y:.2f}H{x + 0.01:.2f}" for x, y in points)
    stroke = {"color": colour, "width": size}
    return {"type": "path", "path": path, "line": stroke, "opacity": opacity, "layer": "below"}


def plane(
    points: Array,
    rare: Array,
    fitted: Line,
    adjusted: Line,
    most_accurate: Line,
    best_balanced: Line,
) -> go.Figure:
    clouds = [_cloud(points[~rare], theme.HEAD, 5, 0.55), _cloud(points[rare], theme.TAIL, 7, 0.9)]
    lines = [
        _boundary(fitted, "fitted", "#D55E00", width=4),
        _boundary(adjusted, "adjusted", "#009E73", width=4),
        _boundary(most_accurate, "exact: most accurate", theme.NEUTRAL, dash="dot", width=2),
        _boundary(best_balanced, "exact: best balanced", theme.NEUTRAL, dash="dash", width=2),
    ]
    bare: theme.Spec = {"range": [-REACH, REACH], "showticklabels": False, "showgrid": False}
    return theme.figure(
        lines,
        height=330,
        legend=True,
        shapes=clouds,
        xaxis=theme.axis(**bare),
        yaxis=theme.axis(**{**bare, "range": [-4, 4]}),
        annotations=[
            theme.label(-4.2, -3.6, "<b>common</b>", theme.HEAD),
            theme.label(4.4, 3.6, "<b>rare</b>", theme.TAIL),
        ],
    )


def worked_bars(values: pd.DataFrame) -> go.Figure:
    """From `Working.values`: a group of bars for each measure."""
    lone = values.shape[1] == 1
    table = values.T if lone else values
    colours = theme.model_colours(list(table.index))
    traces = [
        {
            "type": "bar",
            "y": row.to_numpy(),
            "name": name,
            "marker": {"color": colours[name]},
            "textposition": "outside",
            "cliponaxis": False,
            "texttemplate": "%{y:.2f}" if lone else f"{name}<br>%{{y:.2f}}",
            "hoverinfo": "skip",
            "constraintext": "none",
            "textfont": {"size": theme.FONT if table.size <= 8 else 12},
        }
        for name, row in table.iterrows()
    ]
    y_axis = theme.axis(
        str(values.columns[0]) if lone else "", range=[0, 1.25 * max(1, values.max().max())]
    )
    return theme.figure(traces, height=270, xaxis=theme.named_axis(table.columns), yaxis=y_axis)
