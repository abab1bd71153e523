"""Charts along a threshold, a tau or a prior."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy.special import logit

from longtail.analysis.evaluation.operating import OperatingPoints
from longtail.charts import theme

_TICKS = {
    0.5: "0.5",
    0.1: "0.1",
    0.9: "0.9",
    0.01: "0.01",
    0.99: "0.99",
    1e-4: "0.0001",
    1 - 1e-4: "0.9999",
    1e-8: "10⁻⁸",
    1 - 1e-8: "1−10⁻⁸",
    1e-12: "10⁻¹²",
    1 - 1e-12: "1−10⁻¹²",
}


def _score_axis(points: OperatingPoints, title: str) -> theme.Spec:
    low, high = points.axis_range
    span = [low - (high - low) / 50, high + (high - low) / 50]
    if points.scale == "raw":
        return theme.axis(title, range=span)
    ticks: dict[float, str] = {}
    for chance, text in _TICKS.items():
        if all(abs(logit(chance) - placed) > (high - low) / 14 for placed in ticks):
            ticks[float(logit(chance))] = text
    return theme.axis(
        f"{title} (stretched near 0 and 1)",
        range=span,
        tickvals=list(ticks),
        ticktext=list(ticks.values()),
    )


def _marker(points: OperatingPoints, here: pd.Series) -> float:
    return float(np.clip(here["axis"], *points.axis_range))


def score_distributions(points: OperatingPoints, here: pd.Series) -> go.Figure:
    """`here` is the current row of `OperatingPoints.table`."""
    bins, cut = points.distributions, _marker(points, here)
    traces = [
        {
            "type": "bar",
            "x": bins["axis"],
            "y": bins[side],
            "name": f"{side} cases",
            "marker": {"color": colour},
            "opacity": 0.7,
            "hoverinfo": "y+name",
        }
        for side, colour in (("negative", theme.HEAD), ("positive", theme.TAIL))
    ]
    return theme.figure(
        traces,
        height=225,
        legend=True,
        barmode="overlay",
        bargap=0.05,
        xaxis=_score_axis(points, "Score"),
        yaxis=theme.axis("Share of each", tickformat=".0%"),
        shapes=[theme.rule_at(cut)],
        annotations=[
            theme.label(cut, 1, " flagged →", yref="paper", xanchor="left", yanchor="top")
        ],
    )


def against_threshold(points: OperatingPoints, here: pd.Series | None) -> go.Figure:
    curve = points.curve[points.curve["axis"].abs() < 1e20]
    traces = [
        theme.line(curve["axis"], curve[name], title, colour)
        for name, title, colour in (
            ("precision", "precision", theme.HEAD),
            ("recall", "recall", theme.TAIL),
            ("f1", "F1", "#009E73"),
        )
    ]
    return theme.figure(
        traces,
        legend=True,
        xaxis=_score_axis(points, "Threshold"),
        yaxis=theme.share_axis(hoverformat=".1%"),
        shapes=[] if here is None else [theme.rule_at(_marker(points, here))],
    )


def precision_recall(points: OperatingPoints, here: pd.Series) -> go.Figure:
    curve, prevalence = points.curve, here["caught"] + here["missed"]
    traces = [
        theme.line(
            [0, 1], [prevalence] * 2, "guessing", theme.NEUTRAL, line={"dash": "dot", "width": 2}
        ),
        theme.line(
            curve["recall"], curve["precision"], "this model", theme.HEAD, line={"shape": "vh"}
        ),
        theme.dot(here["recall"], here["precision"], "now", theme.TAIL),
    ]
    return theme.figure(
        traces, legend=True, xaxis=theme.share_axis("Recall"), yaxis=theme.share_axis("Precision")
    )


def roc(points: OperatingPoints, here: pd.Series) -> go.Figure:
    curve = points.curve
    traces = [
        theme.line([0, 1], [0, 1], "guessing", theme.NEUTRAL, line={"dash": "dot", "width": 2}),
        theme.line(
            [0, *(1 - curve["specificity"])], [0, *curve["recall"]], "this model", theme.HEAD
        ),
        theme.dot(1 - here["specificity"], here["recall"], "now", theme.TAIL),
    ]
    return theme.figure(
        traces,
        legend=True,
        xaxis=theme.share_axis("False alarm rate"),
        yaxis=theme.share_axis("Recall"),
    )


def head_tail_trade(shifts: pd.DataFrame, taus: pd.DataFrame, tau: float) -> go.Figure:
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


def reliability(curves: Mapping[str, pd.DataFrame], happened: str) -> go.Figure:
    """From `sweeps.reliability`. A dot's area is its share of the cases."""
    traces = [theme.line([0, 1], [0, 1], "honest", theme.NEUTRAL, line={"dash": "dot", "width": 2})]
    for (name, bins), colour in zip(curves.items(), ("#D55E00", "#1473C2"), strict=False):
        crowded = bins[bins["share"] >= 0.002]  # a bin of one or two cases is only noise
        bins = crowded if len(crowded) > 2 else bins
        marker = {"size": 6 + 30 * np.sqrt(bins["share"]), "color": colour}
        traces.append(
            theme.line(
                bins["claimed"],
                bins["happened"],
                name,
                colour,
                mode="lines+markers",
                marker=marker,
                cliponaxis=False,
            )
        )
    return theme.figure(
        traces,
        legend=True,
        xaxis=theme.share_axis("What the model claimed"),
        yaxis=theme.share_axis(happened),
    )


def wrong_prior(assumed: pd.DataFrame, start: str, told: float, estimated: float) -> go.Figure:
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
