"""Charts with the classes along an axis."""

from collections.abc import Mapping

import numpy as np

from longtail.charts import theme
from longtail.charts.bands import Bands
from longtail.predictions import Array
from longtail.text import percent, share_text

_ROOM_ABOVE = {"l": 10, "r": 10, "t": 46, "b": 0}
_ABOVE: theme.Spec = {"yref": "paper", "yanchor": "bottom", "yshift": 23}
"""Over the numbers that stand on the highest bars."""


def _bars(bands: Bands, values: Array) -> theme.Spec:
    return {
        "type": "bar",
        "x": bands.positions,
        "y": values,
        "marker": {"color": bands.colours},
        "hovertext": [theme.plain(name, 80) for name in bands.names],
        "hovertemplate": "%{hovertext}: %{y:.1%}<extra></extra>",
    }


def _role_labels(bands: Bands) -> list[theme.Spec]:
    return [
        theme.label(
            float(np.mean(np.flatnonzero(np.array(bands.roles) == role))),
            1,
            f"<b>{role}</b>",
            colour,
            **_ABOVE,
        )
        for role, colour in (("head", theme.HEAD), ("tail", theme.TAIL))
        if role in bands.roles
    ]


def _numbers(bands: Bands, heights: Array, tops: Array) -> theme.Spec:
    texts = [percent(height, 0) for height in heights]
    return {
        "type": "scatter",
        "mode": "text",
        "x": bands.positions,
        "y": np.nan_to_num(tops).clip(0, 1).round(4),
        "text": _without_signs(texts) if len(texts) > 20 else texts,
        "textposition": "top center",
        "hoverinfo": "skip",
        "cliponaxis": False,
        "textfont": {"size": theme.FONT + 1 if len(heights) <= 12 else 13},
    }


def _without_signs(texts: list[str]) -> list[str]:
    return [text.removesuffix("%") for text in texts]


def _marks(bands: Bands, marks: Array) -> theme.Spec:
    """A dash across each bar, at what it is set against."""
    return theme.line(
        [end for x in bands.positions for end in (x - 0.45, x + 0.45, None)],
        [end for mark in marks.round(4) for end in (mark, mark, None)],
        "",
        theme.INK,
        hoverinfo="skip",
    )


def _marks_label(bands: Bands, name: str) -> theme.Spec:
    return theme.label((len(bands.names) - 1) / 2, 1, f"<b>━</b> {theme.plain(name)}", **_ABOVE)


def _clear_of(tops: Array, marks: Array) -> Array:
    """A number stays with its bar, and steps over the dash only where the two would collide."""
    return np.where((tops < marks) & (marks < tops + 0.15), marks, tops)


def _short_numbers(numbers: theme.Spec) -> theme.Spec:
    """On a phone, there is no room for a dozen percent signs."""
    texts = numbers["text"]
    return {"text": _without_signs(texts) if len(texts) > 6 else texts}


def per_class_with_counts(
    bands: Bands,
    values: Array,
    measure: str,
    counts: Array,
    counted: str,
    interval: tuple[Array, Array] | None = None,
    as_shares: bool = False,
    baseline: tuple[str, Array] | None = None,
) -> theme.Spec:
    """Each class's score above its number of rows, or above its share of `counts`.

    `baseline` has a name, and the scores to mark under that name.
    """
    if as_shares:
        counts = counts / counts.sum()
    heights, rows = bands.mean(values).round(4), bands.mean(counts.astype(float))
    bars, tops = _bars(bands, heights), heights
    if interval is not None and not bands.averaged:
        lows, tops = (bands.mean(bound).round(4) for bound in interval)
        bars["error_y"] = theme.whiskers(heights, lows, tops, "#6B7280")
    marks, labels = np.full(len(heights), np.nan), _role_labels(bands)
    if baseline:
        marks = bands.mean(baseline[1])
        labels.append(_marks_label(bands, baseline[0]))
    numbers = _numbers(bands, heights, _clear_of(tops, marks) + 0.01)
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
    if len(rows) > 20:
        sizes |= short_counts | {"textfont": {"size": 12}}
    return bands.figure(
        [bars, numbers, sizes, _marks(bands, marks)],
        height=385,
        margin=_ROOM_ABOVE,
        yaxis=theme.share_axis(measure, domain=[0.25, 1], tickvals=[0, 0.5, 1]),
        yaxis2=theme.axis(
            counted, domain=[0, 0.12], range=[0, rows.max()], showticklabels=False, showgrid=False
        ),
        annotations=labels,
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
    heights, marks = bands.mean(after).round(4), bands.mean(before)
    numbers = _numbers(bands, heights, _clear_of(heights, marks) + 0.01)
    return bands.figure(
        [_bars(bands, heights), _marks(bands, marks), numbers],
        height=370,
        tilted=len(bands.names) > 8,  # this chart shares the page's width with its controls
        margin=_ROOM_ABOVE,
        yaxis=theme.share_axis("Accuracy", tickvals=[0, 0.5, 1]),
        annotations=[*_role_labels(bands), _marks_label(bands, "before")],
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
    font = {"size": 16 if len(names) <= 24 else 13}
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
        height=200 + max(18 * len(names), min(440, 32 * len(names))),
        xaxis=theme.named_axis(
            names,
            "What the model said (% of each row)",
            autotickangles=[0, -40, -90],
            tickfont=font,
        ),
        yaxis=theme.named_axis(names, "Truth", downwards=True, tickfont=font),
        meta={"least_width": 140 + 24 * len(names)},
    )


def models_by_class(bands: Bands, recalls: Mapping[str, Array], legend: theme.Legend) -> theme.Spec:
    """Lines when there are enough classes to follow one, and bars when there are few."""
    traces, labels, colours = [], legend.labels(), legend.colours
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
        yaxis=theme.share_axis("Accuracy in each class", hoverformat=".1%"),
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
