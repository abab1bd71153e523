"""Charts with the classes along an axis."""

from collections.abc import Mapping

import numpy as np

from longtail.charts import theme
from longtail.charts.bands import Bands
from longtail.predictions import Array
from longtail.text import percent, share_text

_FLOOR, _TALLEST_COUNT = -0.34, 0.16
"""Where the counts' bars stand under the scores, and how high they reach."""
_DASH = 0.018
_ROOM_ABOVE = {"l": 10, "r": 10, "t": 48, "b": 0}


def _bars(bands: Bands, values: Array) -> theme.Spec:
    return {
        "type": "bar",
        "x": bands.positions,
        "y": values,
        "marker": {"color": bands.colours},
        "hovertemplate": "%{y:.1%}<extra></extra>",
    }


def _headings(bands: Bands, marked: str = "") -> list[tuple[float, str, str]]:
    """Where the head and the tail are, and what any marks stand for: a place, text and colour."""
    found = [
        (float(np.mean(np.flatnonzero(np.array(bands.roles) == role))), f"<b>{role}</b>", colour)
        for role, colour in (("head", theme.HEAD), ("tail", theme.TAIL))
        if role in bands.roles
    ]
    key = f"<b>━</b> {theme.plain(marked)}" if marked else ""
    return [*found, ((len(bands.names) - 1) / 2, key, theme.INK)]


def _numbers(
    bands: Bands, heights: Array, tops: Array, marked: str = ""
) -> tuple[theme.Spec, theme.Spec]:
    """The bars' numbers with the headings over them, and the change to that for a phone.

    They are one trace, since Plotly takes far longer over annotations.
    """
    places, headings, colours = zip(*_headings(bands, marked), strict=True)
    raised = [f"{heading}<br> " for heading in headings]
    texts = [percent(height, 0) for height in heights]
    bare = [*_without_signs(texts), *raised]
    trace = {
        "type": "scatter",
        "mode": "text",
        "x": [*bands.positions, *places],
        "y": [*np.nan_to_num(tops).clip(0, 1).round(4), *[1] * len(places)],
        "text": [*bare] if len(texts) > 20 else [*texts, *raised],
        "textposition": "top center",
        "cliponaxis": False,
        "textfont": {
            "size": theme.FONT if len(heights) <= 12 else 14 if len(heights) <= 30 else 12,
            "color": [*[theme.INK] * len(texts), *colours],
        },
    }
    return trace, {"text": bare if len(texts) > 6 else [*texts, *raised]}


def _without_signs(texts: list[str]) -> list[str]:
    return [text.removesuffix("%") for text in texts]


def _with_marks(bars: theme.Spec, bands: Bands, marks: Array) -> theme.Spec:
    """Adds a dash across each class's bar, at what it is set against, as a very flat bar."""
    before = len(bars["x"])
    return bars | {
        "x": bars["x"] + bands.positions,
        "y": np.append(bars["y"], np.where(np.isnan(marks), np.nan, _DASH)),
        "base": np.append(bars.get("base", np.zeros(before)), (marks - _DASH / 2).round(4)),
        "width": [0.8] * before + [0.92] * len(marks),
        "marker": {
            "color": bars["marker"]["color"] + [theme.INK] * len(marks),
            "line": {"width": 0},
        },
    }


def _clear_of(tops: Array, marks: Array) -> Array:
    """A number stays with its bar, and steps over the dash only where the two would collide."""
    return np.where((tops < marks) & (marks < tops + 0.15), marks, tops)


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
    heights, rows = bands.mean(values).round(4), bands.mean(counts.astype(float))
    lows, tops = heights, heights
    if interval is not None and not bands.averaged:
        lows, tops = (bands.mean(bound).round(4) for bound in interval)
    marked, marks = baseline or ("", np.full(len(values), np.nan))
    marks = bands.mean(marks)
    sizes = (_TALLEST_COUNT * rows / rows.max()).round(4)
    if as_shares:
        full = list(map(share_text, rows / counts.sum()))
        short = _without_signs(full)
    else:
        full = [f"{each:,.0f}" if rows.max() > 1 else f"{each:.2f}" for each in rows]
        short = list(map(_short_count, rows))

    # The counts share the scores' traces and axis, since a second subplot is slow to draw.
    bars = _bars(bands, np.append(heights, sizes)) | {
        "x": bands.positions * 2,
        "base": [0] * len(rows) + [_FLOOR] * len(rows),
        "marker": {"color": bands.colours + [f"{colour}8C" for colour in bands.colours]},
    }
    if tops is not heights:
        bars["error_y"] = theme.whiskers(heights, lows, tops, "#6B7280")
    numbers, on_a_phone = _numbers(bands, heights, _clear_of(tops, marks) + 0.01, marked)
    numbers["x"] += bands.positions
    numbers["y"] += (_FLOOR + sizes + 0.01).round(4).tolist()
    on_a_phone = {"text": on_a_phone["text"] + (short if len(rows) > 6 else full)}
    numbers["text"] += short if len(rows) > 20 else full
    numbers["textfont"]["color"] += [theme.INK] * len(rows)

    beside_counts = _FLOOR + _TALLEST_COUNT / 2
    ticks = {"tickvals": [beside_counts, 0, 0.5, 1], "ticktext": [counted, "0%", "50%", "100%"]}
    bare_axis = {"ticktext": ["", "", "", ""], "title": {"text": f"Rows · {measure} (%)"}}
    return bands.figure(
        [_with_marks(bars, bands, marks), numbers],
        height=385,
        margin=_ROOM_ABOVE,
        hovermode=False,
        yaxis=theme.axis(measure, range=[_FLOOR, 1], showgrid=False, **ticks),
        narrow={"data": {1: on_a_phone}, "layout": {"yaxis": bare_axis}},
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
    numbers, short_numbers = _numbers(bands, heights, _clear_of(heights, marks) + 0.01, "before")
    return bands.figure(
        [_with_marks(_bars(bands, heights), bands, marks), numbers],
        height=370,
        tilted=len(bands.names) > 8,  # this chart shares the page's width with its controls
        margin=_ROOM_ABOVE,
        hovermode=False,
        yaxis=theme.share_axis("Accuracy", tickvals=[0, 0.5, 1]),
        narrow={
            "data": {1: short_numbers},
            "layout": {"yaxis": {"showticklabels": False, "title": {"text": "Accuracy (%)"}}},
        },
    )


def train_against_test(bands: Bands, train: Array, test: Array) -> theme.Spec:
    """Each class's accuracy on new rows as bars, under a line for its training rows."""
    traces = [
        theme.line(
            bands.positions,
            bands.mean(train),
            "on its own training rows",
            theme.NEUTRAL,
            mode="lines+markers",
            marker={"size": 14},
        ),
        _bars(bands, bands.mean(test)) | {"name": "on new test rows"},
    ]
    return bands.figure(traces, 385, legend=True, yaxis=theme.share_axis("Accuracy"))


def confusion_matrix(bands: Bands, shares: Array) -> theme.Spec:
    """A heat map of where each true class's rows go."""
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
    """Each model's accuracy by class: as lines, or as bars when the classes are few."""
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
    """Bars of the true class mix, beside the one estimated without labels."""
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
