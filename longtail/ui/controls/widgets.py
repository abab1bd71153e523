"""Streamlit widgets that keep their value in the URL, as stable ids and not as labels."""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import streamlit as st

from longtail.predictions import Array
from longtail.ui.state import url


def markdown_safe(text: str) -> str:
    """Users' text for Markdown. The word joiner stops emoji codes and autolinks."""
    joined = re.sub(r"(:(?=\S)|www(?=\.)|@|-(?=[->]))", "\\1\u2060", " ".join(text.split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", joined)


def start_run() -> None:
    _, last = st.session_state.get("widgets.drawn", (None, set()))
    st.session_state["widgets.drawn"] = last, set()


def synced(key: str, value: object, changed: Callable[[Any], object]) -> dict[str, Any]:
    """Keyword arguments that make a widget show `value`, and call `changed` with the user's."""
    key = f"widget.{key}"
    # A widget that the last run left out is mounted afresh, and must be told its value again.
    before, now = st.session_state["widgets.drawn"]
    now.add(key)
    if key not in before or key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: changed(st.session_state[key])}


def choose(
    name: str,
    label: str,
    options: Mapping[str, str],
    default: str,
    style: Literal["pills", "segments", "menu"] = "menu",
    **settings: Any,
) -> str:
    """One of `options`, which maps ids to labels."""
    value = url.choice(name, options, default)
    link = synced(f"{name}.{style}", value, lambda new: url.put(**{name: new}))
    if style == "menu":
        st.selectbox(label, options, format_func=options.__getitem__, **link, **settings)
    else:
        widget = st.pills if style == "pills" else st.segmented_control
        widget(
            label,
            options,
            format_func=options.__getitem__,
            required=True,
            **{"wrap": True, **link, **settings},
        )
    return value


def toggle(name: str, label: str, **settings: Any) -> bool:
    value = url.flag(name) and not settings.get("disabled")
    st.toggle(label, **synced(name, value, lambda on: url.put(**{name: on})), **settings)
    return value


def stop_slider(
    name: str,
    label: str,
    stops: Sequence[float],
    value: float,
    text: Callable[[float], str],
    **settings: Any,
) -> None:
    """A value from a link that is not a stop becomes one."""
    options = sorted({*stops, value})
    if len(options) > 1:
        link = synced(name, value, lambda new: url.put(**{name: new}))
        st.select_slider(label, options, format_func=text, **link, **settings)


def number(
    name: str,
    label: str,
    default: float,
    low: float,
    high: float,
    step: float,
    scale: float = 1,
    **settings: Any,
) -> float:
    """`scale` is 100 for a share that is shown as a percentage."""
    value = url.number(name, low, high)
    value = default if value is None else value

    def changed(new: float | None) -> None:
        url.put(**{name: None if new is None else round(new / scale, 12)})

    link = synced(name, float(round(value * scale, 10)), changed)
    bounds: dict[str, Any] = {
        "min_value": float(round(low * scale, 10)),
        "max_value": float(high * scale),
    }
    st.number_input(label, step=float(step * scale), format="%g", **(bounds | link | settings))
    return value


def number_grid(
    name: str, numbers: Array, rows: Sequence[str], columns: Sequence[str], step: float
) -> None:
    """An editable table, kept in the URL row by row. The page says if a number is wrong."""

    def edit(place: tuple[int, int]) -> Callable[[float], None]:
        def changed(new: float) -> None:
            edited = numbers.copy()
            edited[place] = new
            url.put(**{name: ",".join(f"{value:.12g}" for value in edited.flat)})

        return changed

    for row, title in enumerate(rows):
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, gap="xsmall"):
            st.html(f'<p class="row-title">{html.escape(title)}</p>', width=72)
            for column, heading in enumerate(columns):
                value = float(numbers[row, column])
                link = synced(f"{name}.{row}.{column}", value, edit((row, column)))
                shown: Literal["visible", "collapsed"] = "collapsed" if row else "visible"
                label = f"{title}: {heading}" if row else heading
                st.number_input(label, step=step, format="%g", label_visibility=shown, **link)
    if url.get(name):
        st.button(
            "Reset",
            on_click=lambda: url.put(**{name: None}),
            type="tertiary",
            icon=":material/undo:",
        )
