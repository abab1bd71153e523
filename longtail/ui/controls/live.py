"""The live renderer on a page: a chart that stays mounted, or a control that follows the hand."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st

from longtail.panels.panel import Frame, Frames, Panel
from longtail.reports.live import compact, live_view, still_view
from longtail.ui import script
from longtail.ui.markup import asset
from longtail.ui.state import url
from longtail.wording.settings import for_page

# Visitors share panels and frames, so each is turned into text once.
_views: WeakKeyDictionary[Frames, str] = WeakKeyDictionary()
_charts: WeakKeyDictionary[Panel, list[str]] = WeakKeyDictionary()


def chart(panel: Panel, index: int, key: str) -> None:
    if panel not in _charts:
        _charts[panel] = [compact(still_view(Frame(figure=figure))) for figure in panel.figures]
    _mount(f"chart.{key}", {"view": _charts[panel][index]})


def control(frames: Frames, stop: int, said: str | None, model: str | None) -> None:
    """`said` takes the place of the sentence at `stop`. `model` is the file's that is on show."""
    key = f"live.{url.page().path}.{frames.parameter}"

    def last_move() -> dict[str, float]:
        return dict(st.session_state.get(key, {}).get("move") or {})

    def moved() -> None:
        value, time = last_move().get("value"), last_move().get("time")
        # After a change of page, a lagging browser may report its last move once more.
        if isinstance(value, int | float) and time != st.session_state.get(f"{key}.applied"):
            st.session_state[f"{key}.applied"] = time
            replaced = dict.fromkeys(frames.replaces)
            # The goal may have chosen the model, which must not change under the hand.
            kept = {"model": model} if model and any(map(url.get, frames.replaces)) else {}
            url.put(**replaced, **kept, **{frames.parameter: value})

    if frames not in _views:
        _views[frames] = compact(live_view(frames, for_page))
    # The browser sets aside any answer that is older than its own last move.
    answers = last_move().get("time", 0)
    data = {"view": _views[frames], "stop": stop, "said": said, "answers": answers}
    _mount(key, data, on_move_change=moved)


def _mount(key: str, data: dict[str, Any], **callbacks: Callable[[], None]) -> None:
    code = asset("history.js") + asset("mount.js")
    component: Any = st.components.v2.component(
        "live", html='<div class="live"></div>', js=code, isolate_styles=False
    )
    component(key=key, data=data | {"script": script.address()}, **callbacks)
