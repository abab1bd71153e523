"""Why does the boundary move?"""

import streamlit as st

from longtail.panels import boundary
from longtail.text import share_text
from longtail.ui.controls import widgets
from longtail.ui.sections import panels
from longtail.ui.sections.screen import current_screen
from longtail.views import parameters

SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
DISTANCES = [step / 4 for step in range(1, 9)]

screen = current_screen()
view = screen.view
world = parameters.world(view.query)
with st.sidebar:
    widgets.stop_slider("rare", "The rare class's share", SHARES, world.prevalence, share_text)
    widgets.stop_slider(
        "distance", "Separation (less overlap)", DISTANCES, world.distance, "{:g}".format
    )

layout = panels.show(screen, view.panel)
with layout.heading:
    widgets.switch("show", "Show", boundary.VIEWS, parameters.TOY_SHOW.value(view.query))
with layout.above:
    remedy = parameters.REMEDY.value(view.query)
    widgets.switch("remedy", "Remedy", boundary.REMEDY_LABELS, remedy, joined=False)
if box := widgets.expander("arithmetic", "The arithmetic"):
    with box:
        layout.detail(
            "arithmetic", boundary.arithmetic(world, parameters.TOY_TAU.value(view.query))
        )
