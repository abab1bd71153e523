"""A slider whose numbers and picture follow the hand, with no trip to the server.

Python works out every stop in advance, so the browser only looks values up.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from longtail.analysis.evaluation.operating import OperatingPoints, in_cases
from longtail.analysis.evaluation.sweeps import HEADLINE
from longtail.charts.bands import Bands
from longtail.reports.data import jsonable
from longtail.teaching.gaussians import TwoGaussians
from longtail.text import percent, shorten
from longtail.ui.sections import page
from longtail.ui.state import url
from longtail.wording import sentences


@cache
def asset(name: str) -> str:
    return files("longtail.ui").joinpath("assets", name).read_text(encoding="utf-8")


def _slider(
    name: str,
    label: str,
    index: int,
    values: Sequence[float],
    frames: Mapping[str, Any],
    moved: Callable[[float], object],
) -> None:
    key = f"live.{name}"

    def released() -> None:
        value = st.session_state[key].get("released")
        if isinstance(value, int | float):
            moved(float(value))

    data = {"label": label, "index": index, "values": list(values), **frames}
    if page.answered_by_lesson():
        data["sentences"] = None
    mount = st.components.v2.component(
        "live_slider", html=asset("live.html"), css=asset("live.css"), js=asset("live.js")
    )
    mount(key=key, data=jsonable(data), on_released_change=released)


def tau_slider(sweep: pd.DataFrame, tau: float, bands: Bands, idle: bool) -> None:
    """`sweep` is from `tau_sweep`, and holds both `tau` and 0."""
    before, rows = sweep.loc[0.0], sweep.to_dict("index")
    frames = {
        "stops": [f"{stop:g}" for stop in rows],
        "sentences": [
            sentences.prior_sentence(stop, before, row, idle) for stop, row in rows.items()
        ],
        "tiles": [
            {"label": metric.phrase, "texts": [percent(value) for value in sweep[metric.id]]}
            for metric in HEADLINE
            if not np.isnan(before[metric.id])
        ],
        "bars": {
            "names": [shorten(name, 18) for name in bands.names],
            "colours": bands.colours,
            "before": bands.mean(before["recall"]).round(3),
            "heights": [bands.mean(recall).round(3) for recall in sweep["recall"]],
            "caption": "Accuracy in each class. Dashes mark it before adjustment.",
        },
    }
    _slider("tau", "τ", list(rows).index(tau), list(rows), frames, lambda new: url.put(tau=new))


def threshold_slider(points: OperatingPoints, threshold: float, cut: float, chosen: str) -> None:
    """The current threshold becomes a stop of its own, in the scores' exact units.

    `chosen` is the sentence for that stop, if a goal chose it.
    """
    stops = points.stops[points.stops != threshold]
    index = int(np.searchsorted(stops, threshold))
    table = points.table(np.insert(points.cuts(stops), index, cut))
    thresholds = np.insert(stops, index, threshold)
    labels = [sentences.threshold_text(stop) for stop in thresholds]
    shares = table[["caught", "missed", "alarms"]].to_numpy().tolist()
    said = [
        f"At {label}, {sentences.cases_sentence(*row)}."
        for label, row in zip(labels, shares, strict=True)
    ]
    said[index] = chosen or said[index]
    frames = {
        "stops": labels,
        "sentences": said,
        "tiles": [
            {"label": label, "texts": [percent(value) for value in table[name]]}
            for name, label in (("precision", "precision"), ("recall", "recall"), ("f1", "F1"))
        ],
        "confusion": [[f"{cases:,}" for cases in in_cases(*row)[1:]] for row in shares],
    }
    _slider(
        "threshold",
        "Threshold",
        index,
        thresholds.tolist(),
        frames,
        lambda new: url.put(threshold=new, goal=None, target=None),
    )


def boundary_slider(world: TwoGaussians, tau: float) -> None:
    taus = sorted({*(step / 10 for step in range(21)), tau})
    errors, start = (
        [world.errors(world.fitted(stop)) for stop in taus],
        world.errors(world.fitted()),
    )
    measures = {
        "missed": "rare class missed",
        "false_alarms": "common class flagged",
        "overall": "error",
        "balanced": "balanced error",
    }
    frames = {
        "stops": [f"{stop:g}" for stop in taus],
        "sentences": [
            sentences.boundary_sentence(world.prevalence, stop, start, now)
            for stop, now in zip(taus, errors, strict=True)
        ],
        "tiles": [
            {"label": label, "texts": [percent(getattr(e, name)) for e in errors]}
            for name, label in measures.items()
        ],
    }
    _slider("boundary", "τ", taus.index(tau), taus, frames, lambda new: url.put(tau=new))
