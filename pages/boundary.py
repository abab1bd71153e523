"""Why does the boundary move?"""

import streamlit as st

from longtail.panels import boundary
from longtail.text import share_text
from longtail.ui.controls import widgets
from longtail.ui.sections import panels
from longtail.ui.state import source
from longtail.views import parameters

SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
DISTANCES = [step / 4 for step in range(1, 9)]

view = source.view()
world = parameters.world(view.query)
with st.sidebar:
    widgets.stop_slider("rare", "The rare class's share", SHARES, world.prevalence, share_text)
    widgets.stop_slider(
        "distance", "Separation (less overlap)", DISTANCES, world.distance, "{:g}".format
    )

places = panels.show(view.panel)
with places.heading:
    widgets.switch("show", "Show", boundary.VIEWS, parameters.TOY_SHOW.value(view.query))
with places.above:
    remedy = parameters.REMEDY.value(view.query)
    widgets.switch("remedy", "Remedy", boundary.REMEDY_LABELS, remedy, joined=False)
if box := widgets.fold("arithmetic", "The arithmetic"):
    with box:
        panels.detail(
            "arithmetic", boundary.arithmetic(world, parameters.TOY_TAU.value(view.query))
        )
