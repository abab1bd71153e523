"""Charts with the classes along an axis."""

from collections.abc import Mapping

import numpy as np

from longtail.charts import theme
from longtail.charts.bands import Bands
from longtail.predictions import Array
from longtail.text import percent, share_text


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


def _numbers(bands: Bands, heights: Array, tops: Array) -> theme.Spec:
    return {
        "type": "scatter",
        "mode": "text",
        "x": bands.positions,
        "y": np.nan_to_num(tops).round(4),
        "text": [percent(height, 0) for height in heights],
        "textposition": "top center",
        "hoverinfo": "skip",
        "cliponaxis": False,
        "textfont": {"size": theme.FONT + 1 if len(heights) <= 12 else 13},
    }


def _short_numbers(numbers: theme.Spec) -> theme.Spec:
    """On a phone, there is no room for a dozen percent signs."""
    texts = numbers["text"]
    return {"text": [text.removesuffix("%") for text in texts] if len(texts) > 6 else texts}


def per_class_with_counts(
    bands: Bands,
    values: Array,
    measure: str,
    counts: Array,
    counted: str,
    interval: tuple[Array, Array] | None = None,
    as_shares: bool = False,
) -> theme.Spec:
    """Each class's score above its number of rows, or above its share of `counts`."""
    if as_shares:
        counts = counts / counts.sum()
    heights, rows = bands.mean(values), bands.mean(counts.astype(float))
    bars, tops = _bars(bands, heights), heights
    if interval is not None and not bands.averaged:
        tops = bands.mean(interval[1])
        bars["error_y"] = theme.whiskers(heights, bands.mean(interval[0]), tops, "#6B7280")
    numbers = _numbers(bands, heights, tops + 0.01)
    sizes = _bars(bands, rows) | {
        "yaxis": "y2",
        "marker": {"color": bands.colours, "opacity": 0.55},
        "texttemplate": "%{y:,.0f}" if rows.max() > 1 else "%{y:.2f}",
        "textposition": "outside",
        "textfont": {"size": 15},
        "constraintext": "none",
        "cliponaxis": False,
        "hovertemplate": "%{hovertext}: %{y:,.0f}<extra></extra>",
    }
    short_counts = {"text": list(map(_short_count, rows)), "texttemplate": "%{text}"}
    if as_shares:
        texts = list(map(share_text, rows))
        hover = "%{hovertext}: %{text}<extra></extra>"
        sizes |= {"text": texts, "texttemplate": "%{text}", "hovertemplate": hover}
        short_counts = _short_numbers(sizes)
    return bands.figure(
        [bars, numbers, sizes],
        height=385,
        margin={"l": 10, "r": 10, "t": 26, "b": 10},
        yaxis=theme.share_axis(measure, domain=[0.28, 1], range=[0, 1.14], tickvals=[0, 0.5, 1]),
        yaxis2=theme.axis(
            counted, domain=[0, 0.16], range=[0, rows.max()], showticklabels=False, showgrid=False
        ),
        annotations=_role_labels(bands, 1),
        narrow={
            "data": {1: _short_numbers(numbers), 2: short_counts if len(rows) > 6 else {}},
            "layout": {"yaxis": {"showticklabels": False, "title": {"text": f"{measure} (%)"}}},
        },
    )


def _short_count(rows: float) -> str:
    """
    >>> [_short_count(rows) for rows in (658, 1000, 1250, 48_000, 0.25)]
    ['658', '1k', '1.2k', '48k', '0.25']
    """
    if rows < 1000:
        return f"{rows:.0f}" if rows >= 1 else f"{rows:.2g}"
    return f"{rows / 1000:.2g}k" if rows < 10_000 else f"{rows / 1000:.0f}k"


def adjusted(bands: Bands, before: Array, after: Array) -> theme.Spec:
    """Each class's accuracy, with a dash where it stood before an adjustment."""
    heights, marks = bands.mean(after).round(4), bands.mean(before).round(4)
    dashes = theme.line(
        [end for x in bands.positions for end in (x - 0.45, x + 0.45, None)],
        [end for mark in marks for end in (mark, mark, None)],
        "before adjustment",
        "#6B7280",
        line={"dash": "dot"},
        hoverinfo="skip",
    )
    # A number stays with its bar, and steps over the dash only where the two would collide.
    in_the_way = (heights < marks) & (marks < heights + 0.1)
    numbers = _numbers(bands, heights, np.where(in_the_way, marks, heights) + 0.01)
    return bands.figure(
        [_bars(bands, heights), dashes, numbers],
        height=370,
        tilted=len(bands.names) > 8,  # this chart shares the page's width with its controls
        yaxis=theme.share_axis("Accuracy", range=[0, 1.14], tickvals=[0, 0.5, 1]),
        narrow={
            "data": {2: _short_numbers(numbers)},
            "layout": {"yaxis": {"showticklabels": False, "title": {"text": "Accuracy (%)"}}},
        },
    )


def train_against_test(bands: Bands, train: Array, test: Array) -> theme.Spec:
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
    return bands.figure(traces, 385, legend=True, yaxis=theme.share_axis("Accuracy"))


def drift(bands: Bands, steps: Array, recall: Array) -> theme.Spec:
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
    chart = bands.figure(
        [_bars(bands, bands.mean(recall[0]))],
        height=470,
        narrow={"layout": {"sliders": {0: {"x": 0.3, "len": 0.7}}}},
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
    chart["frames"] = [
        {"name": str(step), "data": [{"type": "bar", "y": bands.mean(row).tolist()}]}
        for step, row in zip(steps, recall, strict=True)
    ]
    return chart


def confusion_matrix(bands: Bands, shares: Array) -> theme.Spec:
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
        "textfont": {"size": 16 if len(names) <= 12 else 12, "color": "#101820"},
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
        meta={"least_width": 140 + 24 * len(names)},
    )


def models_by_class(
    bands: Bands, recalls: Mapping[str, Array], colours: Mapping[str, str]
) -> theme.Spec:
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
                "constraintext": "none",
                "cliponaxis": False,
            }
        traces.append(trace)
    return bands.figure(
        traces,
        height=440,
        legend=True,
        x_title="Classes, from common to rare",
        yaxis=theme.share_axis("Accuracy in each class", range=[0, 1.08], hoverformat=".1%"),
    )


def estimated_prior(bands: Bands, true: Array, estimate: Array) -> theme.Spec:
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
    return bands.figure(
        traces,
        height=400,
        legend=True,
        yaxis=theme.axis("Share of cases", tickformat=".0%", hoverformat=".1%"),
    )
