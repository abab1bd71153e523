"""Two classes of points in a plane, and the lines between them."""

import base64
from collections.abc import Sequence

import numpy as np

from longtail.charts import theme
from longtail.examples.gaussians import Line, Treated
from longtail.predictions import Array

DOT = 0.05
"""The radius of a point of weight 1, in the plane's units."""
MOST_INVENTED = 400
"""More of SMOTE's points would run together, and hide that each lies between two others."""
WIDE = 1.45
"""The plane's width over its height."""


def _boundary(line: Line, name: str, colour: str, **style: object) -> theme.Spec:
    a, b, c = line
    normal = np.array([a, b])
    foot = -c * normal / (normal @ normal)
    along = np.array([-b, a]) / np.hypot(a, b)
    x, y = (foot + np.outer([-30, 30], along)).round(4).T
    return theme.line(x, y, name, colour, line=style, hoverinfo="skip")


def _dots(points: Array, colour: str, radius: float, opacity: float) -> str:
    circles = "".join(f'<circle cx="{x:.2f}" cy="{y:.2f}" r="{radius:.3f}"/>' for x, y in points)
    return f'<g fill="{colour}" fill-opacity="{opacity}">{circles}</g>'


def _common_dots(cloud: Treated) -> str:
    kept = cloud.points[~cloud.rare & (cloud.weights > 0)]
    dropped = cloud.points[cloud.weights == 0]
    if not len(dropped):
        return _dots(kept, theme.HEAD, DOT, 0.55)
    return _dots(dropped, theme.HEAD, DOT, 0.12) + _dots(kept, theme.HEAD, 1.4 * DOT, 1)


def _rare_dots(cloud: Treated) -> str:
    """A dot's area is its weight. Big dots are pale, so that those beneath them show."""
    weight = cloud.weights[cloud.rare].max()
    if weight == 1:
        return _dots(cloud.points[cloud.rare], theme.TAIL, 1.4 * DOT, 0.95)
    return _dots(cloud.points[cloud.rare], theme.TAIL, DOT * np.sqrt(weight), 0.45)


def _invented_dots(cloud: Treated, colour: str) -> str:
    """Each on a thread between its two parents."""
    pairs = np.unique(np.sort(cloud.parents[:MOST_INVENTED]), axis=0)
    ends = cloud.points[pairs].reshape(-1, 4)
    path = "".join("M{:.2f},{:.2f}L{:.2f},{:.2f}".format(*each) for each in ends)
    threads = f'<path d="{path}" stroke="{colour}" stroke-width="0.012"/>'
    return threads + _dots(cloud.invented[:MOST_INVENTED], colour, 0.8 * DOT, 1)


def _picture(cloud: Treated, colour: str, across: float, up: float) -> theme.Spec:
    """All the points as one picture. As 2,000 markers, each redraw would take half a second."""
    layers = _common_dots(cloud) + _invented_dots(cloud, colour) + _rare_dots(cloud)
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{-across} {-up} {2 * across} {2 * up}">'
        f'<g transform="scale(1,-1)">{layers}</g></svg>'
    )
    return {
        "source": f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}",
        "xref": "x",
        "yref": "y",
        "x": -across,
        "y": up,
        "sizex": 2 * across,
        "sizey": 2 * up,
        "sizing": "stretch",
        "layer": "below",
    }


def boundaries(
    cloud: Treated,
    reach: float,
    most_accurate: Line,
    best_balanced: Line,
    fitted: Line,
    refitted: tuple[str, Line] | None,
    adjusted: Sequence[Line],
) -> list[theme.Spec]:
    """A chart for each of the `adjusted` lines, to scale. `refitted` names its remedy."""
    remedy = refitted[0] if refitted else "plain"
    colour = theme.model_colours([remedy])[remedy]
    still = [
        _boundary(most_accurate, "exact: most accurate", theme.NEUTRAL, dash="dot", width=2),
        _boundary(best_balanced, "exact: best balanced", theme.NEUTRAL, dash="dash", width=2),
        _boundary(fitted, "fitted", theme.NEUTRAL, width=4),
    ]
    if refitted:
        still.append(_boundary(refitted[1], "refitted", colour, width=6))
    across = WIDE * reach
    bare: theme.Spec = {"showticklabels": False, "showgrid": False, "constrain": "domain"}
    above = {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"}
    chart = theme.figure(
        still,
        height=365,
        legend=True,
        margin={"l": 0, "r": 0, "t": 4, "b": 4},
        images=[_picture(cloud, colour, across, reach)],
        xaxis=theme.axis(range=[-across, across], automargin=False, **bare),
        yaxis=theme.axis(range=[-reach, reach], automargin=False, scaleanchor="x", **bare),
        annotations=[
            theme.label(-0.85 * across, -0.9 * reach, "<b>common</b>", theme.HEAD),
            theme.label(0.85 * across, 0.9 * reach, "<b>rare</b>", theme.TAIL),
        ],
        meta={"narrow": {"layout": {"legend": above, "height": 340}}},
    )
    chart["layout"]["legend"] |= {"orientation": "v", "x": 1, "y": 0.5, "yanchor": "middle"}
    moving = (_boundary(line, "adjusted", theme.ADJUSTED, width=4) for line in adjusted)
    return [chart | {"data": [*still, line]} for line in moving]
