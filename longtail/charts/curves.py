"""Charts along a tau, a confidence or a prior."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from longtail.charts import theme


def head_tail_trade(shifts: pd.DataFrame, taus: pd.DataFrame, tau: float) -> theme.Spec:
    """From `shift_sweep` and `tau_sweep`."""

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
    """From `Result.reliability`. A dot's area is its share of the cases."""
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
