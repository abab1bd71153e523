"""Colours, type sizes and the helpers that every chart uses."""

import html
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from longtail.analysis.metrics.catalogue import Metric
from longtail.experiments.remedies import REMEDIES
from longtail.predictions import Array
from longtail.text import short_names, shorten

Spec = dict[str, Any]
HEAD, MIDDLE, TAIL, NEUTRAL = "#4A7FBF", "#A3A9B3", "#E8586C", "#868C96"
FONT = 17
PRECISION, F1, ADJUSTED, HANDLE = "#B57A00", "#009E73", "#009E73", "#7B5BD0"
INK = "#444444"
"""The renderer gives text, bars and shapes of this colour the page's own, light or dark."""

# Okabe and Ito's colours, then Paul Tol's, without those that vanish on white or on black.
_OTHER_COLOURS = ("#1473C2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7B68D9",
                  "#999933", "#AA4499", "#44AA99")  # fmt: skip


def model_colours(names: Sequence[str]) -> dict[str, str]:
    """Each model's colour: a remedy's own, or else one by its place in the list."""
    if all(name in REMEDIES for name in names):
        return {name: REMEDIES[name].colour for name in names}
    return {name: _OTHER_COLOURS[i % len(_OTHER_COLOURS)] for i, name in enumerate(names)}


def plain(text: str, width: int = 28) -> str:
    """Users' text, shortened and escaped, since Plotly would read it as HTML or as TeX."""
    return _escaped(shorten(text, width))


def _escaped(text: str) -> str:
    return html.escape(text, quote=False).replace("$", "&#36;")


def labels(names: Iterable[str], width: int = 28) -> dict[str, str]:
    """Shortened and escaped labels for names that share a chart, and so must stay distinct."""
    listed = list(names)
    return dict(zip(listed, map(_escaped, short_names(listed, width)), strict=True))


def _wrapped(text: str, width: int) -> list[str]:
    """Where there is this little room, a space stands for each part of a name that was cut."""
    return textwrap.wrap(text.replace("…", " ").strip(), width)


@dataclass(frozen=True, eq=False)
class Legend:
    """The colour of each model on a chart, and the titles of those that have one."""

    colours: Mapping[str, str]
    titles: Mapping[str, str] = field(default_factory=dict)

    def labels(self, width: int = 32, lines: int = 1) -> dict[str, str]:
        """Each model's label, on about this many lines of this width. A title is never cut."""
        short = zip(self.colours, short_names(list(self.colours), width * lines), strict=True)
        texts = [self.titles.get(name, text) for name, text in short]
        broken = [_wrapped(text, width) if lines > 1 else [text] for text in texts]
        joined = ("<br>".join(map(_escaped, each)) for each in broken)
        return dict(zip(self.colours, joined, strict=True))


def axis(title: str = "", **settings: Any) -> Spec:
    """An axis in the theme's type, which cannot be zoomed."""
    return {
        "title": {"text": title, "font": {"size": FONT}, "standoff": 10 if title else 0},
        "tickfont": {"size": FONT - 1},
        "automargin": True,
        "fixedrange": True,
        "zeroline": False,
        "ticklabelstandoff": 4,
        **settings,
    }


def share_axis(title: str = "", **settings: Any) -> Spec:
    """An axis from 0 to 100%."""
    return axis(title, **{"range": [0, 1], "tickformat": ".0%", **settings})


def metric_axis(metric: Metric, **settings: Any) -> Spec:
    """An axis with a metric's name and number format."""
    title = metric.label + (" (lower is better)" if metric.direction < 0 else "")
    return axis(title, tickformat=".2~%" if metric.percent else ".4~f", **settings)


def named_axis(
    labels: Iterable[str], title: str = "", downwards: bool = False, **settings: Any
) -> Spec:
    """An axis of named items at 0, 1, 2..., so that look-alike names never merge."""
    text = list(labels)
    span = [len(text) - 0.5, -0.5] if downwards else [-0.5, len(text) - 0.5]
    ticks = {"tickvals": list(range(len(text))), "ticktext": text, "range": span, "showgrid": False}
    return axis(title, **{**ticks, **settings})


def padded_range(
    values: Array, step: float, bounds: tuple[float, float] = (-np.inf, np.inf)
) -> list[float]:
    """A range rounded outwards within `bounds`, so that a small change does not move it."""
    low = np.floor(np.nanmin(values) / step - 0.1) * step
    high = np.ceil(np.nanmax(values) / step + 0.1) * step
    return [max(low, bounds[0]), min(high, bounds[1])]


def label(x: float, y: float, text: str, colour: str | None = None, **settings: Any) -> Spec:
    """An annotation with no arrow."""
    font = {"size": FONT - 1} | ({"color": colour} if colour else {})
    return {"x": x, "y": y, "text": text, "showarrow": False, "font": font, **settings}


def rule_at(x: float, colour: str = NEUTRAL) -> Spec:
    """A dashed vertical line across the plot."""
    line = {"color": colour, "width": 2, "dash": "dash"}
    return {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": line}


def line(x: Any, y: Any, name: str, colour: str, **settings: Any) -> Spec:
    """A trace that draws a line."""
    style = {"color": colour, "width": 3, **settings.pop("line", {})}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": x,
        "y": y,
        "name": name,
        "line": style,
        "cliponaxis": False,
        **settings,
    }


def dot(x: float, y: float, name: str, colour: str, size: int = 18, **settings: Any) -> Spec:
    """A trace of one marker."""
    marker = {"color": colour, "size": size}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [x],
        "y": [y],
        "name": name,
        "marker": marker,
        "cliponaxis": False,
        **settings,
    }


def whiskers(values: Array, low: Array, high: Array, colour: str = NEUTRAL) -> Spec:
    """Error bars from `low` to `high`."""
    return {
        "array": high - values,
        "arrayminus": values - low,
        "color": colour,
        "thickness": 2,
        "width": 4,
    }


def spread_labels(positions: Array, gap: float, span: Sequence[float]) -> Array:
    """Move labels as little as need be to keep `gap` between them, within an axis's `span`."""
    order = np.argsort(positions, kind="stable")
    placed = np.array(positions, dtype=float)[order]
    for _ in range(20 * len(placed)):
        push = np.maximum(gap - np.diff(placed), 0) / 2
        placed[:-1] -= push
        placed[1:] += push
        placed = placed.clip(span[0], span[1])
    return np.asarray(placed[np.argsort(order)])


def figure(
    traces: Sequence[Spec],
    height: int = 400,
    legend: bool = False,
    **layout: Any,
) -> Spec:
    """A figure as Plotly's JSON. Its own classes would take longer to check it than to compute it.

    `meta` holds what the renderer (`reports/assets/chart.js`) needs beyond Plotly's settings:

    - `narrow`: changes to the figure for a phone. A list is changed item by item, by index.
    - `saved`: the same for a chart that is saved, away from the page that explains it.
    - `least_width`: in pixels on a phone. Below it, the chart scrolls sideways.
    - `quick`: it has fixed axes and no legend, so that a frame may redraw its traces alone.
    - `pictures`: a strip of square images. A point shows the one that its `customdata` numbers.
    - `rows`: a name for each bar of the first trace, so that a row slides to its new place.
    """
    base = {
        "height": height,
        "font": {"size": FONT},
        "margin": {"l": 10, "r": 24, "t": 12, "b": 10},
        "showlegend": legend,
        "legend": {
            "orientation": "h",
            "y": 1.06,
            "yanchor": "bottom",
            "x": 0,
            "font": {"size": FONT - 1},
            "traceorder": "normal",
        },
        "hoverlabel": {"font": {"size": FONT - 1}, "namelength": -1},
        "dragmode": False,
    }
    return {"data": list(traces), "layout": base | layout}


def with_layout(chart: Spec, **changes: Any) -> Spec:
    """A copy that shares all the rest, so that frames are quick to make and to compare."""
    return {**chart, "layout": chart["layout"] | changes}


def on_common_axes(charts: Sequence[Spec]) -> list[Spec]:
    """One slider's frames, with each x axis wide enough for all of them, so that it is still."""

    def scales(chart: Spec) -> dict[str, tuple[str, str]]:
        """Its axes of numbers. Those of two frames are alike if they have one name and format."""
        return {
            name: (name, axis.get("tickformat", ""))
            for name, axis in chart["layout"].items()
            if name.startswith("xaxis") and "tickvals" not in axis
        }

    ends: dict[tuple[str, str], list[float]] = {}
    for chart in charts:
        for name, scale in scales(chart).items():
            ends.setdefault(scale, []).extend(chart["layout"][name]["range"])

    def widened(chart: Spec) -> Spec:
        axes = {
            name: chart["layout"][name] | {"range": [min(ends[scale]), max(ends[scale])]}
            for name, scale in scales(chart).items()
        }
        return with_layout(chart, **axes)

    return list(map(widened, charts))
