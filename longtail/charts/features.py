"""Two classes as the last hidden layers of two networks see them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from longtail.charts import theme
from longtail.predictions import Array
from longtail.text import percent


@dataclass(frozen=True, eq=False)
class Dots:
    """Some training or test rows of one class. `pictures` has each one's place in the strip."""

    points: Array
    pictures: Array
    is_rare: bool
    is_test: bool


@dataclass(frozen=True, eq=False)
class Projection:
    """One network's rows in the plane of two classes.

    `landing` is the mean x of all the rare class's test rows, or NaN if it has none.
    """

    dots: list[Dots]
    landing: float


def side_by_side(
    projections: Mapping[str, Projection],
    legend: theme.Legend,
    rare: str,
    common: str,
    strip: str | None,
) -> theme.Spec:
    """A panel for each of two models, on the same axes. `strip` is one picture of all the dots."""
    names = theme.labels([common, rare], 18)
    points = np.vstack([dots.points for each in projections.values() for dots in each.dots])
    x_range = theme.padded_range(np.append(points[:, 0], [0, 1]), 0.1)
    bottom, top = theme.padded_range(points[:, 1], 0.1)
    arrow_height = top + 0.04 * (top - bottom)
    y_range = [bottom, top + 0.2 * (top - bottom)]
    ticks: theme.Spec = {
        "tickvals": [0, 1],
        "ticktext": [_coloured(names[common], theme.HEAD), _coloured(names[rare], theme.TAIL)],
        "tickangle": 0,
    }
    frame: theme.Spec = {"showline": True, "mirror": True, "linecolor": "#868C9666"}

    traces, annotations, shapes, axes = [_key(False), _key(True)], [], [], {}
    for (model, projection), suffix, across in zip(
        projections.items(), ("", "2"), ([0, 0.49], [0.51, 1]), strict=True
    ):
        x, y = f"x{suffix}", f"y{suffix}"
        axes[f"xaxis{suffix}"] = theme.axis(
            range=x_range, domain=across, anchor=y, **ticks, **frame
        )
        axes[f"yaxis{suffix}"] = theme.axis(
            range=y_range, anchor=x, showticklabels=False, showgrid=False, **frame
        )
        for dots in projection.dots:
            traces.append(
                _dots(dots, names[rare if dots.is_rare else common]) | {"xaxis": x, "yaxis": y}
            )
        title = f"<b>{legend.labels()[model]}</b>"
        on_top = {"xref": f"{x} domain", "yref": f"{y} domain", "yanchor": "bottom"}
        annotations.append(theme.label(0.5, 1, title, **on_top))
        whole_height = {"xref": x, "yref": f"{y} domain", "layer": "below"}
        shapes += [theme.rule_at(mean) | whole_height for mean in (0, 1)]
        if not np.isnan(projection.landing):
            shapes.append(theme.rule_at(projection.landing, theme.TAIL) | whole_height)
            annotations += _gap(projection.landing, arrow_height, x, y)

    narrow_layout = {
        "height": 600,
        "xaxis": {"domain": [0, 1]},
        "xaxis2": {"domain": [0, 1]},
        "yaxis": {"domain": [0.56, 0.96]},
        "yaxis2": {"domain": [0, 0.4]},
    }
    under_the_axes = {"yref": "paper", "y": -0.1, "yanchor": "top"}
    meta: theme.Spec = {
        "narrow": {"layout": narrow_layout},
        "saved": {"layout": {"legend": under_the_axes}},
        "pictures": strip,
    }
    chart = theme.figure(
        traces,
        height=380,
        legend=True,
        margin={"l": 4, "r": 4, "t": 30, "b": 4},
        annotations=annotations,
        shapes=shapes,
        hovermode="closest",
        meta=meta,
        **axes,
    )
    chart["layout"]["legend"] |= {"x": 0.5, "xanchor": "center", "y": 0, "yref": "container"}
    return chart


def _coloured(name: str, colour: str) -> str:
    return f'<span style="color:{colour}"><b>{name}</b></span>'


def _marker(colour: str, is_test: bool) -> theme.Spec:
    if is_test:
        return {"color": colour, "symbol": "circle-open", "size": 8, "line": {"width": 1.5}}
    return {"color": colour, "size": 10}


def _key(is_test: bool) -> theme.Spec:
    """An entry of the legend, with no dots of its own."""
    name = "new test rows" if is_test else "training rows"
    return theme.dot(np.nan, np.nan, name, theme.NEUTRAL) | {
        "marker": _marker(theme.NEUTRAL, is_test)
    }


def _dots(dots: Dots, name: str) -> theme.Spec:
    x, y = dots.points.round(3).T
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "customdata": dots.pictures,
        "marker": _marker(theme.TAIL if dots.is_rare else theme.HEAD, dots.is_test),
        "hovertext": f"{name}, {'test' if dots.is_test else 'training'} row",
        "hoverinfo": "text",
        "showlegend": False,
    }


def _gap(landing: float, height: float, x: str, y: str) -> list[theme.Spec]:
    """An arrow from the rare class's training mean to its test mean, and how long that is."""
    here = {"xref": x, "yref": y}
    from_the_mean: theme.Spec = {"ax": 1, "ay": height, "axref": x, "ayref": y, "showarrow": True}
    arrow: theme.Spec = {"arrowcolor": theme.TAIL, "arrowwidth": 2.5, "arrowhead": 2}
    text = (
        f"this pair: <b>{percent(abs(1 - landing), 0)} {'short' if landing <= 1 else 'beyond'}</b>"
    )
    beside = {"xanchor": "right", "xshift": -4}
    return [
        theme.label(landing, height, "", **here, **from_the_mean, **arrow),
        theme.label(min(landing, 1), height, text, theme.TAIL, **here, **beside),
    ]
