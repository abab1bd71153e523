"""The guided lesson's contents."""

import streamlit as st

from longtail.teaching.lessons import second_lesson
from longtail.text import count
from longtail.ui.sections import lesson, parts
from longtail.ui.sections.screen import current_screen
from longtail.ui.state import server, url

url.clear("lesson")  # these contents start the first lesson, whichever one led here
first, second = server.current().settings.lesson, second_lesson()
current_screen().title(first.title or "What should you ask the room?")
questions = count(len(first.steps), "question")
named_parts = sum(bool(step.part) for step in first.steps)
shape = f"in {named_parts} parts" if named_parts > 1 else "for one lecture"
parts.answer(f"{questions} {shape}. Each answer stays hidden until you reveal it.")
lesson.start_or_resume()
parts.text("A clicker works: Page Down starts, reveals and moves on, and Page Up goes back.")
lesson.contents(first)

if first != second:
    st.subheader(second.title, anchor=False)
    parts.text("A second, short lesson. It needs a pretrained model, and some minutes of training.")
    lesson.contents(second, second=True)
