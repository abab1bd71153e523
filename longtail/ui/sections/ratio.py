"""The ratio's slider, which stands under the title of every page that shows trained models.

On a page that follows it while it is dragged, the current stop is drawn first. The others are
worked out once the page is up, and then sent.
"""

from dataclasses import dataclass, replace

import streamlit as st

from longtail.experiments.source import NotTrainedError, TrainedSource
from longtail.experiments.spec import RunSpec
from longtail.memo import Memo
from longtail.panels.panel import Frames, Panel
from longtail.ui.controls import live
from longtail.ui.state import url
from longtail.views.page import View
from longtail.views.ratios import Ratios

_frames = Memo(48)


@dataclass
class Slider:
    view: View
    source: TrainedSource
    ratios: Ratios
    complete: bool
    waits_for: RunSpec | None

    def outdated(self) -> bool:
        """Whether another stop's runs have arrived since this was drawn."""
        return Ratios(self.view, self.source).key != self.ratios.key


def on_page() -> Slider | None:
    slider: Slider | None = st.session_state["ratio.slider"]
    return slider


def alone() -> None:
    """The same slider, on a page that follows it on release."""
    view: View | None = st.session_state["view"]
    if view and isinstance(view.source, TrainedSource) and not view.page.follows_ratio:
        ratios = Ratios(view, view.source)
        live.control(Panel(frames=ratios.without_charts(), stop=ratios.stop))


def with_slider(view: View) -> Panel:
    """The page's panel. If its own stop is not trained, it has only the slider."""
    source = view.source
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
    st.session_state["ratio.slider"] = Slider(view, source, ratios, bool(frames), waits_for)
    return replace(panel, frames=frames or ratios.current_only(), stop=ratios.stop)


def complete() -> None:
    """Call this last in a run."""
    slider = on_page()
    if slider is None or slider.complete:
        return
    # Reading the session lets Streamlit end this run, if the visitor has asked for another.
    frames = _frames(slider.ratios.key, lambda: slider.ratios.frames(between_stops=url.query))
    # The session's own copy means that a crowded memo cannot make this go round for ever.
    st.session_state["ratio.frames"] = {slider.ratios.key: frames}
    url.put()
    st.rerun()
