"""A slider whose numbers and picture follow the hand, with no trip to the server."""

import streamlit as st

from longtail.panels.panel import Frames
from longtail.reports.data import jsonable
from longtail.ui.markup import asset
from longtail.ui.state import url

REPLACES = {"threshold": ("goal", "target")}
"""What else a slider's parameter takes the place of."""


def slider(frames: Frames, with_sentence: bool) -> None:
    key = f"live.{frames.parameter}"

    def last_move() -> dict[str, float]:
        return dict(st.session_state.get(key, {}).get("move") or {})

    def moved() -> None:
        value, time = last_move().get("value"), last_move().get("time")
        # After a change of page, a lagging browser may report its last move once more.
        if isinstance(value, int | float) and time != st.session_state.get(f"{key}.applied"):
            st.session_state[f"{key}.applied"] = time
            replaced = dict.fromkeys(REPLACES.get(frames.parameter, ()))
            url.put(**replaced, **{frames.parameter: value})

    data = {
        **vars(frames),
        "sentences": frames.sentences if with_sentence else None,
        "tiles": [{"label": label, "texts": texts} for label, texts in frames.tiles.items()],
        # The browser sets aside any answer that is older than its own last move.
        "answers": last_move().get("time", 0),
    }
    mount = st.components.v2.component(
        "live_slider", html=asset("live.html"), css=asset("live.css"), js=asset("live.js")
    )
    mount(key=key, data=jsonable(data), on_move_change=moved)
