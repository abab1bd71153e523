"""Why does the boundary move?"""

import streamlit as st

from longtail.panels import boundary
from longtail.teaching.gaussians import TwoGaussians
from longtail.text import share_text
from longtail.ui.controls import widgets
from longtail.ui.sections import panels
from longtail.ui.state import url

SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
DISTANCES = [step / 4 for step in range(1, 9)]

request = url.request()
world = TwoGaussians(url.number("rare", 0.005, 0.5) or 0.05, url.number("distance", 0.25, 2) or 1.0)
with st.sidebar:
    widgets.stop_slider("rare", "The rare class's share", SHARES, world.prevalence, share_text)
    widgets.stop_slider(
        "distance", "Separation (less overlap)", DISTANCES, world.distance, "{:g}".format
    )

panels.show(boundary.moving(world, request))
if box := widgets.fold("arithmetic", "The arithmetic"):
    with box:
        panels.detail("arithmetic", boundary.arithmetic(world, request))
