"""Presenting a lesson: the question first, and the page only once it is revealed."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from longtail.analysis.decisions.request import Request
from longtail.panels.question import result_for
from longtail.teaching.lessons import Step, as_written, fill_answer, on_its_data
from longtail.ui.markup import asset
from longtail.ui.sections import parts
from longtail.ui.state import datasets, server, url
from longtail.ui.state.source import Source, TrainedSource


def _steps() -> tuple[Step, ...]:
    return server.current().settings.lesson


def current_step() -> tuple[int, Step] | None:
    number = url.number("step", 1, len(_steps()))
    return None if number is None else (int(number), _steps()[int(number) - 1])


def step_query(number: int) -> dict[str, list[str]]:
    """A step's link sets every control: what it does not name goes back to the default."""
    return _steps()[number - 1].query | {"step": [str(number)]}


def page_for(name: str) -> Any:
    pages: Mapping[str, Any] = st.session_state["pages"]
    return pages[name]


def clicker(action: str, heading: str = "", strayed: bool = False) -> None:
    """The lesson's buttons and keys. Moving on reveals the answer, and then goes to the next step.

    They change the address in the browser itself, so that quick presses all count, and each makes
    one whole entry in its history.
    """
    data = {
        "action": action,
        "heading": heading,
        "strayed": strayed,
        "steps": [
            f"{step.page}?{urlencode(step_query(number), doseq=True)}"
            for number, step in enumerate(_steps(), 1)
        ],
        "contents": f"lesson?{urlencode({'dataset': datasets.current()})}",
    }
    mount = st.components.v2.component(
        "lesson_clicker", html=asset("clicker.html"), js=asset("clicker.js"), isolate_styles=False
    )
    mount(key="lesson_clicker", data=data)


def present(number: int, step: Step, page: str) -> bool:
    """Draw the lesson's bar. Returns whether the page's data is what the step asks about."""
    total, revealed = len(_steps()), url.flag("reveal")
    fits = on_its_data(step, page, url.query(), datasets.usual())
    action = "Reveal" if not revealed else "Next" if number < total else "Finish"
    if not revealed:
        clicker(action, f"Question {number} of {total}")
        parts.text(step.question, "question")
        parts.text("Ask the room. Page Down or → reveals the answer, and Page Up or ← goes back.")
    elif fits:
        clicker(action, f"{number}/{total}  {step.question}")
    else:
        clicker(action, f"Question {number} of {total} is about other data.", strayed=True)
    return fits


def reveal(step: Step, source: Source | None) -> None:
    """The step's takeaway, then its own answer if it has one and that fits what is on screen."""
    if step.takeaway:
        parts.text(step.takeaway, "takeaway")
    if not step.answer or not as_written(step, url.query(), server.current().settings.start):
        return
    sentence: str | None = step.answer
    if "{" in step.answer:
        if not isinstance(source, TrainedSource):
            return
        sentence = fill_answer(step, result_for(source.with_baseline(), Request()))
    if sentence:
        parts.answer(sentence)
        st.session_state["lesson.answered"] = True
