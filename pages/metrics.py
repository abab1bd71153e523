"""What do the metrics measure?"""

import numpy as np
import streamlit as st

from longtail.charts import teaching
from longtail.errors import InputError
from longtail.teaching.worked import EXAMPLES
from longtail.ui.controls import widgets
from longtail.ui.sections import page
from longtail.ui.state import url

page.ask("What do the metrics measure?")
titles = {name: example.title for name, example in EXAMPLES.items()}
name = widgets.choose("example", "Example", titles, "digits", "pills", label_visibility="collapsed")
example, parameter = EXAMPLES[name], f"cells_{name.replace('-', '_')}"
numbers = np.array(example.numbers, dtype=float)
linked = url.numbers(parameter, numbers.size)
numbers = numbers if linked is None else linked.reshape(numbers.shape)

top = st.container()
left, right = st.columns([1.15, 1], gap="large")
with left:
    page.text(example.story)
    widgets.number_grid(
        parameter, numbers, example.rows, example.columns, 1.0 if example.counts else 0.05
    )
try:
    working = example.solve(numbers)
except InputError as error:
    top.error(widgets.markdown_safe(str(error)))
    page.finish()
with top:
    page.answer(working.sentence)
with right:
    page.chart(teaching.worked_bars(working.values), "main")
for formula in working.formulas:
    st.latex(formula)
