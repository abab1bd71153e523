"""The guided lesson's contents."""

import streamlit as st

from longtail.ui import lesson, page, server, widgets

steps = server.current().settings.lesson
page.ask("What can a class learn in one lecture?")
page.answer(
    f"{len(steps)} questions to put to the room. Each answer stays hidden until you reveal it."
)
with st.container(horizontal=True, vertical_alignment="center"):
    if st.button("Start the lesson", type="primary"):
        lesson.go_to(1)
    page.text("A clicker works: Page Down reveals and moves on, and Page Up goes back.")
with st.container(gap="xxsmall"):
    for number, step in enumerate(steps, 1):
        label = widgets.markdown_safe(f"{number}. {step.question}")
        st.page_link(
            lesson.page_for(step.page), label=label, query_params=lesson.step_query(number)
        )
