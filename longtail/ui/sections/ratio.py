"""The ratio's slider, which stands under the title of every page that shows trained models.

On a page that follows it while it is dragged, the current stop is drawn first. The others are
worked out once the page is up, and then sent.
"""

from dataclasses import replace

import streamlit as st

from longtail.experiments.source import NotTrainedError, TrainedSource
from longtail.memo import Memo
from longtail.panels.panel import Frames, Panel
from longtail.ui.controls import live
from longtail.ui.sections.screen import Screen
from longtail.ui.state import url
from longtail.views.page import View
from longtail.views.ratios import Ratios, RatioSlider

_frames = Memo(48)


def alone(view: View) -> None:
    """Draw the slider by itself, on a page whose chart follows it only on release."""
    if isinstance(view.source, TrainedSource) and not view.page.follows_ratio:
        ratios = Ratios(view, view.source)
        live.control(Panel(frames=ratios.without_charts(), stop=ratios.stop))


def with_slider(screen: Screen) -> Panel:
    """The page's panel with a frame for each ratio. At an untrained stop it has only the slider."""
    view, source = screen.view, screen.view.source
    if not isinstance(source, TrainedSource):
        return view.panel
    try:
        panel, waits_for = view.panel, None
    except NotTrainedError as error:
        assert view.page.question
        panel, waits_for = Panel(question=view.page.question.text), error.spec
    ratios = Ratios(view, source)
    frames: Frames | None = st.session_state.get("ratio.frames", {}).get(ratios.key)
    frames = frames or _frames.peek(ratios.key)
    screen.ratio_slider = RatioSlider(view, source, ratios, bool(frames), waits_for)
    return replace(panel, frames=frames or ratios.current_only(), stop=ratios.stop)


def work_out_every_stop(ratios: Ratios) -> None:
    """Make a slider's frames, for the page's next drawing. It can take seconds."""
    # Reading the session lets Streamlit end this run, if the visitor has asked for another.
    frames = _frames(ratios.key, lambda: ratios.frames(between_stops=url.query))
    # The session's own copy means that a crowded memo cannot make the page redraw for ever.
    st.session_state["ratio.frames"] = {ratios.key: frames}
