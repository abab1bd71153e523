"""Presenting a lesson: the question first, and the page only once it is revealed."""

from urllib.parse import urlencode

import streamlit as st

from longtail.reports import cards, live
from longtail.teaching.lessons import SECOND, second_lesson
from longtail.teaching.steps import Lesson, Step, on_its_data
from longtail.ui.markup import asset, markdown_safe
from longtail.ui.state import datasets, server, tabs, url
from longtail.views.page import View


def _lesson() -> Lesson:
    return tabs.lesson_at(url.query())


def step_query(number: int, second: bool = False) -> dict[str, list[str]]:
    """The query that opens a step of the lesson under way or, if `second`, of the second one.

    It sets every control: what it does not name goes back to the default.
    """
    second = second or url.get("lesson") == SECOND
    lesson = second_lesson() if second else _lesson()
    place = {"lesson": [SECOND]} if second else {}
    return lesson.steps[number - 1].query | place | {"step": [lesson.names[number - 1]]}


def contents(lesson: Lesson, second: bool = False) -> None:
    """Draw a link to each of a lesson's steps, under the names of its parts."""
    with st.container(gap="xxsmall"):
        for number, step in enumerate(lesson.steps, 1):
            if step.part:
                st.subheader(markdown_safe(step.part), anchor=False)
            label = markdown_safe(f"{number}. {step.question}")
            query = step_query(number, second)
            st.page_link(tabs.script_of(step.path), label=label, query_params=query)


def start_or_resume() -> None:
    """Draw the contents' button, which starts the lesson or goes back to where it was left."""
    if url.get("step") == "0":  # the clicker has come to an end of the lesson
        st.session_state.pop("lesson.place", None)
    if place := st.session_state.get("lesson.place"):
        path, query = place
        card = cards.Card(f"Continue at question {tabs.lesson_at(query).number_at(query)}")
        clicker(card, resume=f"{path}?{urlencode(query, doseq=True)}")
    else:
        clicker(cards.START)


def clicker(card: cards.Card, resume: str = "") -> None:
    """The lesson's buttons and keys. Moving on reveals the answer, and then goes to the next step.

    They change the URL in the browser itself, so that quick presses all count, and each makes
    one whole entry in its history.
    """
    data = {
        "card": vars(card),
        "steps": [
            f"{step.path}?{urlencode(step_query(number), doseq=True)}"
            for number, step in enumerate(_lesson().steps, 1)
        ],
        "names": _lesson().names,
        "resume": resume,
        "contents": f"lesson?{urlencode({'dataset': datasets.current(), 'step': 0})}",
    }
    shared, own = map(live.asset, ("dom.js", "lesson.js")), map(asset, ("history.js", "clicker.js"))
    script = "\n".join([*shared, *own])
    mount = st.components.v2.component(
        "lesson_clicker", html='<div class="step"></div>', js=script, isolate_styles=False
    )
    mount(key="lesson_clicker", data=data)


def present(number: int, step: Step, view: View) -> bool:
    """Draw the lesson's bar. Returns whether the page's data is what the step asks about."""
    st.session_state["lesson.place"] = view.page.path, view.query
    fits = on_its_data(step, view, datasets.usual(), server.current().settings.start)
    if not url.flag("reveal"):
        clicker(
            cards.asking(_lesson(), number, server.current().settings.start, server.shows_rows())
        )
    else:
        clicker((cards.revealed if fits else cards.strayed)(_lesson(), number))
    return fits
