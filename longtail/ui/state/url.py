"""The URL is the state. Controls read it and write it, so a link always reopens the same view.

Names and values here are a contract with every link in somebody's slides.
"""

import math
from collections.abc import Collection, Sequence

import numpy as np
import streamlit as st

from longtail.experiments.links import Query
from longtail.predictions import Array

TIED_TO_DATASET = (
    "ratio",
    "model",
    "seed",
    "positive",
    "threshold",
    "prevalence",
    "assume",
    "deployment",
    "files",
    "counts",
    "rebalanced",
    "shuffle",
)


def query() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def get(name: str, default: str = "") -> str:
    return st.query_params.get(name, default)


def get_all(name: str) -> list[str]:
    return st.query_params.get_all(name)


def choice(name: str, options: Collection[str], default: str) -> str:
    return value if (value := get(name)) in options else default


def flag(name: str) -> bool:
    return get(name) == "1"


def number(name: str, low: float = -math.inf, high: float = math.inf) -> float | None:
    try:
        value = float(get(name))
    except ValueError:
        return None
    return value if math.isfinite(value) and low <= value <= high else None


def numbers(name: str, size: int) -> Array | None:
    try:
        values = np.array([float(piece) for piece in get(name).split(",")])
    except ValueError:
        return None
    return values if len(values) == size and (np.abs(values) < 1e15).all() else None


def put(**changes: str | float | Sequence[str] | None) -> None:
    """None and False remove a parameter. All changes make one entry in the browser's history."""
    before = query()
    after = dict(before)
    for name, value in changes.items():
        if isinstance(value, bool | float | int):
            value = None if value is False else repr(float(value)).removesuffix(".0")
        if value is None or (not isinstance(value, str) and not value):
            after.pop(name, None)
        else:
            after[name] = [value] if isinstance(value, str) else list(value)
    if after != before:
        replace(after)


def replace(new: Query) -> None:
    st.query_params.from_dict({name: list(values) for name, values in new.items()})


def switch_dataset(name: str, **also: str | Sequence[str] | None) -> None:
    put(**{**dict.fromkeys(TIED_TO_DATASET), "dataset": name, **also})


def carry_over(page: str) -> None:
    """Streamlit's navigation empties the query. Put it back, less the place in the lesson."""
    last_page, last_query = st.session_state.get("url.last", (page, {}))
    if page != last_page and not st.query_params:
        replace(
            {
                name: values
                for name, values in last_query.items()
                if name not in ("step", "reveal", "open")
            }
        )


def moved_on() -> bool:
    """Whether the address has changed since the page was drawn.

    A timer's rerun can set out just before a control's new value reaches the address bar. It then
    draws the old view, and the next tick must put that right.
    """
    return bool(query() != st.session_state["url.last"][1])


def remember(page: str) -> None:
    st.session_state["url.last"] = page, query()
