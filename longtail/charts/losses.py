"""Two classes' losses, and their sum, against the position of the line between them."""

import numpy as np

from longtail.charts import theme
from longtail.examples.gaussians import Losses
from longtail.predictions import Array


def against_position(
    positions: Array,
    losses: Losses,
    unaided: Losses,
    top: float,
    tau: float,
    adjusted: float,
) -> theme.Spec:
    """Each class's loss and their sum along the line's position, at one stop of τ.

    Args:
        unaided: with no remedy and no adjustment, whose sum stays as a faint line.
        top: of the loss's axis.
        adjusted: where the line is once it is adjusted by `tau`.
    """

    def curve(values: Array, name: str, colour: str, **line: object) -> theme.Spec:
        return theme.line(positions, values.round(6), name, colour, line=line, cliponaxis=True)

    def minimum(each: Losses, colour: str, size: int) -> theme.Spec:
        height = np.interp(each.lowest, positions, each.common + each.rare)
        return theme.dot(
            round(each.lowest, 4), round(height, 6), "", colour, size, showlegend=False
        )

    traces = [
        curve(losses.common, "common class's loss", theme.HEAD),
        curve(losses.rare, "rare class's loss", theme.TAIL),
        curve(unaided.common + unaided.rare, "sum, as first fitted", theme.NEUTRAL, dash="dot"),
        curve(losses.common + losses.rare, "sum", theme.HANDLE, width=5),
        theme.line(
            [round(adjusted, 4)] * 2,
            [0, top],
            f"adjusted, τ = {tau:g}",
            theme.ADJUSTED,
            line={"dash": "dash", "width": 2},
        ),
        minimum(unaided, theme.NEUTRAL, 14),
        minimum(losses, theme.HANDLE, 22),
    ]
    grounds = [
        {"type": "rect", "x0": 0, "x1": end, "y0": 0, "y1": top, "layer": "below"}
        | {"fillcolor": fill, "opacity": 0.1, "line": {"width": 0}}
        for end, fill in ((positions[0], theme.HEAD), (positions[-1], theme.TAIL))
    ]
    above = {"yref": "paper", "yanchor": "bottom"}
    chart = theme.figure(
        traces,
        height=365,
        legend=True,
        margin={"l": 10, "r": 10, "t": 26, "b": 4},
        hovermode=False,
        xaxis=theme.axis("Position of the line", range=[positions[0], positions[-1]]),
        yaxis=theme.axis("Training loss", range=[0, top], nticks=4),
        shapes=grounds,
        annotations=[
            theme.label(positions[0] / 2, 1, "<b>common class's ground</b>", theme.HEAD, **above),
            theme.label(positions[-1] / 2, 1, "<b>rare class's ground</b>", theme.TAIL, **above),
        ],
        meta={
            "narrow": {
                "layout": {"legend": {"orientation": "h", "x": 0, "y": 1.1, "yanchor": "bottom"}}
            }
        },
    )
    chart["layout"]["legend"] |= {"orientation": "v", "x": 1, "y": 0.5, "yanchor": "middle"}
    return chart
