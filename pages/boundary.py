"""Why does the boundary move?"""

import streamlit as st

from longtail.charts import teaching
from longtail.teaching.gaussians import TwoGaussians
from longtail.text import percent, share_text
from longtail.ui.controls import live, widgets
from longtail.ui.sections import page
from longtail.ui.state import url

page.ask("Why does the boundary move?")
prevalence, distance = (
    url.number("rare", 0.005, 0.5) or 0.05,
    url.number("distance", 0.25, 2) or 1.0,
)
with st.sidebar:
    widgets.stop_slider(
        "rare",
        "The rare class's share",
        (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5),
        prevalence,
        share_text,
    )
    widgets.stop_slider(
        "distance",
        "Separation (less overlap)",
        [step / 4 for step in range(1, 9)],
        distance,
        "{:g}".format,
    )
tau = url.number("tau", 0, 2)
tau = 0.5 if tau is None else tau

world = TwoGaussians(prevalence, distance)
live.boundary_slider(world, tau)
page.chart(teaching.plane(world, tau), "plane")
accurate, balanced = (world.errors(world.optimum(prior)) for prior in (prevalence, 0.5))
page.text(
    f"Exactly: the most accurate rule has error {percent(accurate.overall, 2)} and balanced error "
    f"{percent(accurate.balanced, 2)}. The best balanced error is "
    f"{percent(balanced.balanced, 2)}, and τ = 1 aims for it."
)
if box := page.detail("arithmetic", "The arithmetic"):
    with box:
        line, moved = world.fitted(), world.fitted(tau)
        st.latex(rf"\text{{fitted: rare if }} {line.a:.2f}\,x {line.b:+.2f}\,y {line.c:+.2f} \ge 0")
        st.latex(
            rf"\text{{adjusted constant: }} {line.c:.2f} + {tau:g} \times "
            rf"\ln\frac{{{1 - prevalence:g}}}{{{prevalence:g}}} = {moved.c:.2f}"
        )
        page.text(
            "A logistic regression is fitted to the 2,000 points. The adjustment changes only "
            "its constant, so the line slides and never turns."
        )
