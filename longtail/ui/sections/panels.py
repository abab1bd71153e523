"""Drawing a `Panel`, as the page's main view or in an expander.

Each part has a container even when it is empty. Otherwise a warning that comes or goes would move
the controls below it, and the browser would mount them afresh in the middle of typing.
"""

from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import streamlit as st

from longtail.panels.panel import Panel
from longtail.panels.question import Question
from longtail.ui.controls import live, questions, widgets
from longtail.ui.markup import markdown_safe
from longtail.ui.sections import parts, ratio, settings
from longtail.ui.sections.screen import Screen
from longtail.ui.state import url
from longtail.ui.streamlit_internals import Container
from longtail.views.page import View
from longtail.wording.settings import for_another_page, for_page


@dataclass(frozen=True, eq=False)
class PageLayout:
    """A page's main panel once it is drawn: the places for its controls, and what goes below it.

    Attributes:
        heading, above, beside: by the title, above the answer, and beside the chart.
    """

    view: View
    panel: Panel
    heading: Container
    above: Container
    beside: Container

    def detail(self, name: str, panel: Panel) -> None:
        """Draw a further panel, without the small print that the main one has given already."""
        with st.container(gap="xsmall"):
            if panel.answer:
                parts.text(for_page(panel.answer), "takeaway")
            _figures(panel, name)
            _workings(panel)
            _small_print(panel, {}, self.panel)

    def expanders(self, **questions: Question) -> None:
        """Draw an expander for each question, which is answered only while it is open."""
        for name, question in questions.items():
            if box := widgets.expander(name, question.text):
                with box:
                    self.detail(name, question(self.view.comparison, self.view.request))


def show(
    screen: Screen,
    panel: Panel,
    own_controls: Collection[str] = (),
    controls_width: float = 0,
    controls_first: bool = False,
    since: str = "",
) -> PageLayout:
    """Draw a page's main panel: its title, answer, chart, settings and small print.

    Args:
        own_controls: the settings that this page shows in a control, in full view.
        controls_width: the share of the page to keep for controls, to the right of everything.
        controls_first: keep the left half for controls, beside the chart alone.
        since: what the visitor's last choice has changed, to follow the answer.
    """
    view, step = screen.view, screen.step
    with _row(horizontal_alignment="distribute", key="heading"):
        screen.title(panel.question)
        heading = _row(width="content")
        in_force = _row(width="content")
    with st.container(gap="xsmall"):
        ratio.alone(view)
    above = beside = st.container(gap="xsmall")
    main: AbstractContextManager[object] = nullcontext()
    if controls_width and panel.result:
        main, beside = st.columns([1 - controls_width, controls_width], gap="medium")
    said = step.answer if step else None
    with main:
        with st.container(gap="xsmall"):
            if panel.frames:
                live.control(panel, step, since, view.model)
            else:
                then = since if said else f"{panel.then} {since}".strip()
                parts.answer(said or for_page(panel.answer), then)
                if panel.choices:
                    questions.menu("mix", panel.choices, lambda said: url.put(**dict(said)))
                if panel.tiles:
                    parts.tiles(panel.tiles)
                for_figures: AbstractContextManager[object] = nullcontext()
                if controls_first:
                    beside, for_figures = st.columns([1.3, 1], gap="large")
                with for_figures:
                    _figures(panel, f"main.{view.page.path}", step, main=not controls_first)
            _workings(panel)
        # A lesson's question leaves no room at the top.
        with _row() if step else in_force:
            settings.in_force(panel.request, own_controls)
        with st.container(gap="xsmall", key="small-print"):
            _small_print(panel, url.ignored())
    return PageLayout(view, panel, heading, above, beside)


def _row(**look: Any) -> Container:
    return st.container(horizontal=True, vertical_alignment="center", gap="xsmall", **look)


def _figures(panel: Panel, key: str, step: live.StepText | None = None, main: bool = False) -> None:
    if len(panel.figures) > 1:
        for index, column in enumerate(st.columns(len(panel.figures))):
            with column:
                live.chart(panel, index, f"{key}.{index}")
    elif panel.figures:
        live.chart(panel, 0, key, step, main)


def _workings(panel: Panel) -> None:
    if panel.pictures:
        parts.gallery(panel.pictures, large=len(panel.pictures) == 1)
    for formula in panel.formulas:
        # A narrow screen may then break a line between two equations, but not within one.
        st.latex(r"\quad\allowbreak ".join(f"{{{part}}}" for part in formula.split(r"\quad")))
    if panel.sheet:
        parts.sheet(panel.sheet)


def _small_print(panel: Panel, ignored: dict[str, str], said: Panel | None = None) -> None:
    """Leaves out what `said`, the page's main panel, has said already."""
    warned = " ".join(note.message for note in said.warnings) if said else ""
    spell = for_page if url.page().reads_files else for_another_page
    for note in panel.warnings:
        # The main panel may have said the same and more, in a box or in its answer.
        if note.message not in warned and not (said and note.code in said.says):
            st.warning(markdown_safe(spell(note.message)))
    unused = {n: why for n, why in panel.unused.items() if said is None or n not in said.unused}
    # What only a further panel leaves unused is in use on the page, and is cleared from there.
    settings.not_used(unused, ignored, clearable=said is None)
    if any(panel.captions):
        parts.text(for_page(" ".join(filter(None, panel.captions))))
