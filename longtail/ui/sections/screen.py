"""What the shell hands to a page's script."""

from contextvars import ContextVar
from dataclasses import dataclass

import streamlit as st

from longtail.ui.controls.live import StepText
from longtail.ui.markup import markdown_safe
from longtail.views.page import View
from longtail.views.ratios import RatioSlider


@dataclass
class Screen:
    """One drawing of a page, for one visitor. Nothing keeps it once that is done.

    Attributes:
        step: the words of the lesson's step, if the view is the one that it asks about.
        ratio_slider: the one that the page has drawn, if its chart follows that.
    """

    view: View
    step: StepText | None = None
    ratio_slider: RatioSlider | None = None

    def title(self, question: str) -> None:
        """Draw the page's title, unless a lesson's question has taken its place."""
        if not self.step:
            st.title(markdown_safe(question), anchor=False, width="content")

    def run(self, script: st.Page) -> None:
        """Run a page's script on this screen."""
        token = _current.set(self)
        try:
            script.run()
        finally:
            _current.reset(token)


_current: ContextVar[Screen] = ContextVar("screen")


def current_screen() -> Screen:
    """The screen that a page's script is to draw on. Streamlit gives a script no arguments."""
    return _current.get()
