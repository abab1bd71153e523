"""The live renderer on a page: a chart that stays mounted, or a control that follows the hand."""

from collections.abc import Callable
from typing import Any, NamedTuple

import streamlit as st

from longtail.panels.panel import Frame, Frames, Panel
from longtail.reports.live import compact, live_view, still_view
from longtail.ui import script
from longtail.ui.markup import asset
from longtail.ui.state import url
from longtail.wording.settings import for_page


class StepText(NamedTuple):
    """A lesson's question and any answer of its own, which take the place of a panel's."""

    question: str
    answer: str | None = None


def chart(
    panel: Panel, index: int, key: str, step: StepText | None = None, main: bool = False
) -> None:
    """Draw one of a panel's figures. A `main` chart takes what is left of the screen."""
    views = panel.memo(
        "json", lambda: [compact(still_view(Frame(figure=figure))) for figure in panel.figures]
    )
    _mount(f"chart.{key}", {"view": views[index], **_framing(panel, step, main)})


def control(
    panel: Panel, step: StepText | None = None, since: str = "", model: str | None = None
) -> None:
    """Draw a panel's live control, whose frames take the place of its sentence, tiles and chart.

    Args:
        since: what follows the sentence at the panel's own stop.
        model: the prediction files' model that is on show.
    """
    frames = panel.frames
    assert frames
    key = f"live.{url.page().path}.{frames.parameter}"

    def last_move() -> dict[str, Any]:
        return dict(st.session_state.get(key, {}).get("move") or {})

    def moved() -> None:
        changes, time = _known(frames, last_move().get("changes")), last_move().get("time")
        # After a change of page, a lagging browser may report its last move once more.
        if changes and time != st.session_state.get(f"{key}.applied"):
            st.session_state[f"{key}.applied"] = time
            replaced = dict.fromkeys(frames.replaces)
            # The goal may have chosen the model, which must not change under the hand.
            kept = {"model": model} if model and any(map(url.get, frames.replaces)) else {}
            url.put(**replaced, **kept, **changes)

    view = frames.memo("json", lambda: compact(live_view(frames, for_page)))
    # The browser sets aside any answer that is older than its own last move.
    answers = last_move().get("time", 0)
    said = step.answer if step else None
    data = {"view": view, "stop": panel.stop, "said": said, "since": since}
    _mount(key, data | {"answers": answers} | _framing(panel, step, True), on_move_change=moved)


def _known(frames: Frames, changes: Any) -> dict[str, Any]:
    """Of what the browser reports, only values for this view's own controls."""
    kinds: dict[str, Any] = {frames.parameter: int | float}
    if frames.picker:
        kinds[frames.picker.parameter] = str
    reported = changes if isinstance(changes, dict) else {}
    return {name: reported[name] for name in kinds if isinstance(reported.get(name), kinds[name])}


def _framing(panel: Panel, step: StepText | None, main: bool) -> dict[str, Any]:
    """The words that name a chart and are saved with it, and how much room it may take."""
    own_sentence = f"{panel.answer} {panel.then}".strip() or next(iter(panel.captions), "")
    sentence = (step and step.answer) or own_sentence
    question = step.question if step and main else panel.question
    about = {"question": question, "sentence": for_page(sentence), "settings": panel.settings}
    return {"about": about, "main": main, "warned": bool(panel.warnings or panel.unused)}


def _mount(key: str, data: dict[str, Any], **callbacks: Callable[[], None]) -> None:
    code = asset("history.js") + asset("mount.js")
    component: Any = st.components.v2.component(
        "live", html='<div class="live"></div>', js=code, isolate_styles=False
    )
    component(key=key, data=data | {"script": script.url_of("renderer")}, **callbacks)
