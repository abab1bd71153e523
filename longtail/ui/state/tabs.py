"""The pages' tabs, and which parameters go along from one page to the next."""

from pathlib import Path
from typing import NoReturn

import streamlit as st

from longtail.analysis.decisions.query import GOAL_PARAMETERS
from longtail.analysis.decisions.request import SETTINGS
from longtail.parameters import Query
from longtail.teaching.lessons import SECOND, second_lesson
from longtail.teaching.steps import PLACE, Lesson, Step
from longtail.ui.state import server
from longtail.views.catalogue import PAGES
from longtail.views.page import Page

FOR_ONE_STEP = {"remedies", *GOAL_PARAMETERS, *(each.parameter for each in SETTINGS.values())}
"""What a step sets to make its point. Its data goes along, since the room is talking about that."""


def _scripts() -> dict[str, st.Page]:
    scripts: dict[str, st.Page] = st.session_state.setdefault("tabs.scripts", {})
    return scripts


def draw(folder: Path) -> tuple[Page, st.Page]:
    """Draw the tabs, and return the chosen page with its script, which is in `folder`."""
    scripts = _scripts()
    sections: dict[str, list[st.Page]] = {}
    for path, page in PAGES.items():
        if path not in scripts:  # once a session, since each looks for its file
            file = folder / f"{page.script}.py"
            scripts[path] = st.Page(file, title=page.title, url_path=path or None, default=not path)
        sections.setdefault(page.section, []).append(scripts[path])
    chosen = st.navigation(sections, position="top")
    return PAGES[chosen.url_path], chosen


def script_of(path: str) -> st.Page:
    """Streamlit's handle on the page at this path."""
    return _scripts()[path]


def go_to(path: str, query: Query) -> NoReturn:
    """Leave this page for another, with these parameters."""
    st.switch_page(script_of(path), query_params=dict(query))


def lesson_at(query: Query) -> Lesson:
    """The lesson that a URL is in, or would start."""
    return (
        second_lesson() if SECOND in query.get("lesson", ()) else server.current().settings.lesson
    )


def step_at(query: Query) -> tuple[int, Step] | None:
    """The step that a URL is at, with its number."""
    lesson = lesson_at(query)
    number = lesson.number_at(query)
    return None if number is None else (number, lesson.steps[number - 1])


def carry(left: Page, query: Query, entered: Page) -> Query:
    """The URL to enter a page with. Each page's own parameters wait for it in the session."""
    waiting: dict[Page, Query] = st.session_state.setdefault("tabs.own", {})
    if at := step_at(query):
        step = at[1].query
        query = {
            name: values
            for name, values in query.items()
            if not (name in FOR_ONE_STEP | left.own and values == step.get(name))
        }
    waiting[left] = {name: values for name, values in query.items() if name in left.own}
    stays = {*left.own, *PLACE, "open"}
    shared = {name: values for name, values in query.items() if name not in stays}
    # A page's own parameter can have a shared one's name, as the two Gaussians' τ has.
    hidden = st.session_state.get("tabs.hidden", {})
    shared |= {name: hidden[name] for name in left.own & {*hidden}}
    st.session_state["tabs.hidden"] = {name: shared.pop(name) for name in entered.own & {*shared}}
    return {**shared, **waiting.get(entered, {})}
