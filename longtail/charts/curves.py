"""Charts along a tau, a confidence, a prior or a number of rows."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from longtail.charts import theme


def head_tail_trade(shifts: pd.DataFrame, taus: pd.DataFrame, tau: float) -> theme.Spec:
    """Tail accuracy against head accuracy, along `shift_sweep` and `tau_sweep`."""

    def path(
        table: pd.DataFrame, name: str, colour: str, symbol: str, **settings: object
    ) -> theme.Spec:
        hover = [f"{symbol} = {number:g}" for number in table.index]
        return theme.line(
            table["head_accuracy"],
            table["tail_accuracy"],
            name,
            colour,
            hovertext=hover,
            **settings,
        )

    now = taus.loc[tau]
    traces = [
        path(shifts, "any boundary shift", theme.NEUTRAL, "t", line={"dash": "dot", "width": 2}),
        path(taus, "along τ", theme.HEAD, "τ", mode="lines+markers"),
        theme.dot(now["head_accuracy"], now["tail_accuracy"], f"now, τ = {tau:g}", theme.TAIL),
    ]
    x_axis = theme.axis("Head accuracy", tickformat=".0%", showgrid=True)
    return theme.figure(traces, legend=True, xaxis=x_axis, yaxis=theme.share_axis("Tail accuracy"))


def reliability(
    curves: Mapping[str, pd.DataFrame], legend: theme.Legend, two_sides: bool
) -> theme.Spec:
    """Reliability diagrams from `diagnostics.reliability`. A dot's area is its share."""
    traces = [theme.line([0, 1], [0, 1], "honest", theme.NEUTRAL, line={"dash": "dot", "width": 2})]
    for name, bins in curves.items():
        colour = legend.colours[name]
        crowded = bins[bins["share"] >= 0.002]  # a bin of one or two cases is only noise
        bins = crowded if len(crowded) > 2 else bins
        marker = {"size": 6 + 30 * np.sqrt(bins["share"]), "color": colour}
        traces.append(
            theme.line(
                bins["claimed"],
                bins["happened"],
                legend.labels()[name],
                colour,
                mode="lines+markers",
                marker=marker,
            )
        )
    return theme.figure(
        traces,
        legend=True,
        xaxis=theme.share_axis("What the model claimed"),
        yaxis=theme.share_axis(f"How often it was {'positive' if two_sides else 'right'}"),
    )


def wrong_prior(assumed: pd.DataFrame, start: str, told: float, estimated: float) -> theme.Spec:
    """Accuracy along `assumed_prior_sweep`, against being told the true mix and estimating it."""
    traces = [
        theme.line(
            assumed.index,
            assumed["accuracy"],
            "assuming this mix",
            theme.HEAD,
            mode="lines+markers",
        ),
        theme.line(
            [0, 2],
            [told] * 2,
            "told the true mix",
            theme.NEUTRAL,
            line={"dash": "dash", "width": 2},
        ),
        theme.line(
            [0, 2], [estimated] * 2, "estimating it", "#009E73", line={"dash": "dot", "width": 2}
        ),
    ]
    x_axis = theme.named_axis([start, "uniform", "reversed"], "Assumed prior", range=[-0.08, 2.08])
    return theme.figure(
        traces, legend=True, xaxis=x_axis, yaxis=theme.axis("Accuracy", tickformat=".1~%")
    )


def learning(points: pd.DataFrame, sizes: Sequence[int]) -> theme.Spec:
    """ROC AUC beside recall, from `Result.estimates` with each model's rare `rows`.

    The axes have all the `sizes`, so that they stay still while the points are trained.
    """

    def curve(metric: str, colour: str, hover: str, **axes: str) -> theme.Spec:
        own = points[points["metric"] == metric]
        rows, value, low, high = own[["rows", "value", "low", "high"]].to_numpy(dtype=float).T
        return theme.line(
            rows,
            value,
            metric,
            colour,
            mode="lines+markers",
            marker={"size": 11},
            error_y=theme.whiskers(value, low, high, colour),
            hovertemplate=f"%{{y:{hover}}} with %{{x:,}} rare rows<extra></extra>",
            **axes,
        )

    def heading(text: str, suffix: str) -> theme.Spec:
        place = {"xref": f"x{suffix} domain", "yref": f"y{suffix} domain"}
        return theme.label(0, 1, text, xanchor="left", yanchor="bottom", yshift=8, **place)

    along = theme.axis(
        "Rare rows to learn from", tickvals=list(sizes), tickformat=",", range=[0, 1.08 * sizes[-1]]
    )
    ends = points.loc[points["metric"] == "roc_auc", ["low", "high"]].to_numpy(dtype=float)
    narrow_layout = {
        "height": 560,
        "xaxis": {"domain": [0, 1], "title": {"text": ""}},
        "xaxis2": {"domain": [0, 1]},
        "yaxis": {"domain": [0.58, 1]},
        "yaxis2": {"domain": [0, 0.42]},
    }
    return theme.figure(
        [
            curve("roc_auc", theme.TAIL, ".3f"),
            curve("recall", theme.NEUTRAL, ".1%", xaxis="x2", yaxis="y2"),
        ],
        height=340,
        margin={"l": 10, "r": 24, "t": 36, "b": 10},
        xaxis=along | {"domain": [0, 0.52]},
        xaxis2=along | {"domain": [0.62, 1], "anchor": "y2"},
        yaxis=theme.axis(range=theme.padded_range(ends, 0.05, (0, 1)), tickformat=".2f"),
        yaxis2=theme.share_axis(anchor="x2"),
        annotations=[
            heading("<b>ROC AUC</b>: the order, whatever the boundary", ""),
            heading("<b>Recall</b>: moves with the boundary", "2"),
        ],
        meta={"narrow": {"layout": narrow_layout}},
    )
