"""The guided lesson's contents."""

import streamlit as st

from longtail.ui.controls import widgets
from longtail.ui.sections import lesson, page
from longtail.ui.state import server

steps = server.current().settings.lesson
page.ask("What should you ask the room?")
page.answer(
    f"{len(steps)} questions for one lecture. Each answer stays hidden until you reveal it."
)
move = lesson.clicker()
if move == "back":
    lesson.go_to(len(steps), revealed=True)
with st.container(horizontal=True, vertical_alignment="center"):
    if st.button("Start the lesson", type="primary") or move == "next":
        lesson.go_to(1)
    page.text("A clicker works: Page Down starts, reveals and moves on, and Page Up goes back.")
with st.container(gap="xxsmall"):
    for number, step in enumerate(steps, 1):
        label = widgets.markdown_safe(f"{number}. {step.question}")
        st.page_link(
            lesson.page_for(step.page), label=label, query_params=lesson.step_query(number)
        )
