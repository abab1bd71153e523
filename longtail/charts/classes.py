"""Charts with the classes along an axis."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from longtail.charts import theme
from longtail.charts.bands import Bands
from longtail.predictions import Array
from longtail.text import percent


def _bars(bands: Bands, values: Array) -> theme.Spec:
    return {
        "type": "bar",
        "x": bands.positions,
        "y": values,
        "marker": {"color": bands.colours},
        "hovertext": [theme.plain(name, 80) for name in bands.names],
        "hovertemplate": "%{hovertext}: %{y:.1%}<extra></extra>",
    }


def _role_labels(bands: Bands, y: float) -> list[theme.Spec]:
    return [
        theme.label(
            float(np.mean(np.flatnonzero(np.array(bands.roles) == role))),
            y,
            f"<b>{role}</b>",
            colour,
            yref="paper",
            yanchor="bottom",
        )
        for role, colour in (("head", theme.HEAD), ("tail", theme.TAIL))
        if role in bands.roles
    ]


def per_class_with_counts(
    bands: Bands,
    values: Array,
    measure: str,
    counts: Array,
    counted: str,
    interval: tuple[Array, Array] | None = None,
    most: float | None = None,
) -> go.Figure:
    """Each class's score above its number of rows. `most` fixes the top of the count axis."""
    heights, rows = bands.mean(values), bands.mean(counts.astype(float))
    bars, tops = _bars(bands, heights), heights
    if interval is not None and not bands.averaged:
        tops = bands.mean(interval[1])
        bars["error_y"] = theme.whiskers(heights, bands.mean(interval[0]), tops, "#6B7280")
    numbers = {
        "type": "scatter",
        "mode": "text",
        "x": bands.positions,
        "y": np.nan_to_num(tops) + 0.07,
        "text": [percent(height, 0) for height in heights],
        "hoverinfo": "skip",
        "textfont": {"size": theme.FONT + 1 if len(heights) <= 12 else 12},
    }
    sizes = _bars(bands, rows) | {
        "yaxis": "y2",
        "marker": {"color": bands.colours, "opacity": 0.55},
        "texttemplate": "%{y:,.0f}" if rows.max() > 1 else "%{y:.2f}",
        "textposition": "outside",
        "textfont": {"size": 15},
        "cliponaxis": False,
        "hovertemplate": "%{hovertext}: %{y:,.0f}<extra></extra>",
    }
    return theme.figure(
        [bars, numbers, sizes],
        height=400,
        margin={"l": 10, "r": 10, "t": 26, "b": 10},
        xaxis=bands.axis(anchor="y2"),
        yaxis=theme.share_axis(measure, domain=[0.3, 1], range=[0, 1.14], tickvals=[0, 0.5, 1]),
        yaxis2=theme.axis(
            counted,
            domain=[0, 0.19],
            range=[0, max(most or 0, rows.max())],
            showticklabels=False,
            showgrid=False,
        ),
        annotations=_role_labels(bands, 1),
    )


def train_against_test(bands: Bands, train: Array, test: Array) -> go.Figure:
    traces = [
        theme.line(
            bands.positions,
            bands.mean(train),
            "on its own training rows",
            theme.NEUTRAL,
            mode="lines+markers",
        ),
        _bars(bands, bands.mean(test)) | {"name": "on new test rows"},
    ]
    return theme.figure(traces, legend=True, xaxis=bands.axis(), yaxis=theme.share_axis("Accuracy"))


def drift(bands: Bands, steps: Array, recall: Array) -> go.Figure:
    """Per-class test accuracy at each checkpoint, with a play button."""

    def jump(frames: list[str] | None, pause: int) -> list[object]:
        timing = {
            "frame": {"duration": pause, "redraw": False},
            "transition": {"duration": pause * 0.8},
        }
        return [frames, {"mode": "immediate", **timing}]

    play = {"label": "▶ Play", "method": "animate", "args": jump(None, 380)}
    stops = [
        {"label": f"{step:,}", "method": "animate", "args": jump([str(step)], 0)} for step in steps
    ]
    chart = theme.figure(
        [_bars(bands, bands.mean(recall[0]))],
        height=470,
        xaxis=bands.axis(),
        yaxis=theme.share_axis("Test accuracy"),
        updatemenus=[
            {
                "type": "buttons",
                "buttons": [play],
                "x": 0,
                "xanchor": "left",
                "y": 1.04,
                "yanchor": "bottom",
                "showactive": False,
                "bgcolor": "#DCE8F5",
                "font": {"color": "#0B3C68"},
            }
        ],
        sliders=[
            {
                "steps": stops,
                "x": 0.14,
                "len": 0.86,
                "y": 1.04,
                "yanchor": "bottom",
                "pad": {"t": 0},
                "currentvalue": {"prefix": "Training step "},
                "font": {"size": 14},
            }
        ],
    )
    chart.frames = [
        {"name": str(step), "data": [{"type": "bar", "y": bands.mean(row).tolist()}]}
        for step, row in zip(steps, recall, strict=True)
    ]
    return chart


def confusion_matrix(bands: Bands, shares: Array) -> go.Figure:
    names = list(theme.labels(bands.names, 20).values())
    heat = {
        "type": "heatmap",
        "z": shares,
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, "#F3F7FC"], [0.25, "#BBD4EE"], [1, "#62A0DE"]],
        "showscale": False,
        "text": [
            [f"{100 * share:.0f}" if share >= 0.005 else "" for share in row] for row in shares
        ],
        "texttemplate": "%{text}",
        "textfont": {"size": 16 if len(names) <= 12 else 11, "color": "#101820"},
        "xgap": 2,
        "ygap": 2,
        "hoverinfo": "skip",
    }
    return theme.figure(
        [heat],
        height=min(640, 200 + 32 * len(names)),
        xaxis=theme.named_axis(
            names, "What the model said (% of each row)", autotickangles=[0, -40, -90]
        ),
        yaxis=theme.named_axis(names, "Truth", downwards=True),
    )


def models_by_class(
    bands: Bands, recalls: Mapping[str, Array], colours: Mapping[str, str]
) -> go.Figure:
    """Lines when there are enough classes to follow one, and bars when there are few."""
    traces, labels = [], theme.labels(colours)
    for name, recall in recalls.items():
        trace = theme.line(
            bands.positions,
            bands.mean(recall),
            labels[name],
            colours[name],
            mode="lines+markers",
            marker={"size": 8},
        )
        if len(bands.names) <= 4:
            trace = {
                "type": "bar",
                "x": trace["x"],
                "y": trace["y"],
                "name": trace["name"],
                "marker": {"color": colours[name]},
                "texttemplate": "%{y:.0%}",
                "textposition": "outside",
                "cliponaxis": False,
            }
        traces.append(trace)
    return theme.figure(
        traces,
        height=440,
        legend=True,
        xaxis=bands.axis("Classes, from common to rare"),
        yaxis=theme.share_axis("Accuracy in each class", range=[0, 1.08], hoverformat=".1%"),
    )


def estimated_prior(bands: Bands, true: Array, estimate: Array) -> go.Figure:
    traces = [
        {
            "type": "bar",
            "x": bands.positions,
            "y": np.bincount(bands.of_class, shares),
            "name": name,
            "marker": {"color": colour},
        }
        for shares, name, colour in (
            (true, "true mix", theme.NEUTRAL),
            (estimate, "estimated without labels", theme.HEAD),
        )
    ]
    return theme.figure(
        traces,
        legend=True,
        xaxis=bands.axis(),
        yaxis=theme.axis("Share of cases", tickformat=".0%", hoverformat=".1%"),
    )
