"""Presenting a lesson: the question first, and the page only once it is revealed."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from longtail.teaching.lessons import ADJUSTMENTS, Step, fill_answer
from longtail.ui.controls.live import asset
from longtail.ui.sections import page
from longtail.ui.state import server, url
from longtail.ui.state.source import Source, TrainedSource


def current_step() -> tuple[int, Step] | None:
    steps = server.current().settings.lesson
    number = url.number("step", 1, len(steps))
    return None if number is None else (int(number), steps[int(number) - 1])


def step_query(number: int, revealed: bool = False) -> dict[str, list[str]]:
    """A step's link sets every control: what it does not name goes back to the default."""
    query = server.current().settings.lesson[number - 1].query | {"step": [str(number)]}
    return query | ({"reveal": ["1"]} if revealed else {})


def page_for(name: str) -> Any:
    pages: Mapping[str, Any] = st.session_state["pages"]
    return pages[name]


def go_to(number: int, revealed: bool = False) -> None:
    steps = server.current().settings.lesson
    if 1 <= number <= len(steps):
        st.switch_page(page_for(steps[number - 1].page), query_params=step_query(number, revealed))
    st.switch_page(page_for("lesson"), query_params={"dataset": url.get("dataset") or "shapes"})


def clicker() -> str | None:
    """`next` or `back`, if a clicker's key has just been pressed."""
    keys = st.components.v2.component("lesson_keys", js=asset("keys.js"))
    move = keys(key="lesson_keys", on_move_change=lambda: None).get("move")
    return move if move in ("next", "back") else None


def bar(number: int, step: Step) -> None:
    """The controls. Moving on reveals the answer first, and then goes to the next step."""
    revealed, total = url.flag("reveal"), len(server.current().settings.lesson)
    move = clicker()
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        if st.button("", icon=":material/arrow_back:", key="lesson.back", help="Back (Page Up)"):
            move = "back"
        page.text(
            f"{number}/{total}  {step.question}" if revealed else f"Question {number} of {total}",
            "asked",
        )
        label = "Reveal" if not revealed else "Next" if number < total else "Finish"
        if st.button(label, type="primary", key="lesson.next"):
            move = "next"
    if move and revealed == (move == "back"):
        url.put(reveal=not revealed)
        st.rerun()
    if move:
        go_to(number + 1) if move == "next" else go_to(number - 1, revealed=True)
    if not revealed:
        page.text(step.question, "question")
        page.text("Ask the room. Page Down or → reveals the answer, and Page Up or ← goes back.")


def reveal(step: Step, source: Source | None) -> None:
    """The step's takeaway, then its own answer if it has one and that fits what is on screen."""
    if step.takeaway:
        page.text(step.takeaway, "takeaway")
    sentence = step.answer if "{" not in step.answer else None
    if (
        sentence is None
        and isinstance(source, TrainedSource)
        and ADJUSTMENTS.isdisjoint(url.query())
    ):
        view = source.view(source.experiment.remedies)
        sentence = view.remember(step, lambda: fill_answer(step, view.result()))
    if sentence:
        page.answer(sentence)
        st.session_state["lesson.answered"] = True
