"""The guided lesson's contents."""

import streamlit as st

from longtail.teaching.lessons import SECOND_TITLE, second_lesson
from longtail.text import count
from longtail.ui.sections import lesson, parts
from longtail.ui.state import server, url

url.clear("lesson")  # these contents start the first lesson, whichever one led here
steps = server.current().settings.lesson
parts.title("What should you ask the room?")
questions = count(len(steps), "question")
parts.answer(f"{questions} for one lecture. Each answer stays hidden until you reveal it.")
lesson.start_or_resume()
parts.text("A clicker works: Page Down starts, reveals and moves on, and Page Up goes back.")
lesson.contents(steps)

if steps != second_lesson():
    st.subheader(SECOND_TITLE, anchor=False)
    parts.text("A second, short lesson. It needs a pretrained model, and some minutes of training.")
    lesson.contents(second_lesson(), second=True)
