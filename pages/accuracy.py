"""What does accuracy hide?"""

import streamlit as st

from longtail.panels import accuracy
from longtail.ui.controls import widgets
from longtail.ui.sections import panels, ratio
from longtail.ui.sections.screen import current_screen
from longtail.views.controls import measure_shown

screen = current_screen()
view = screen.view
panel = ratio.with_slider(screen)
layout = panels.show(screen, panel, own_controls=["model"])

if panel.result:
    with layout.heading:
        widgets.switch("measure", "Show", accuracy.measures(view.comparison), measure_shown(view))
    with st.container():
        if measure_shown(view) != "replay":
            layout.expanders(training=accuracy.drift)
    layout.expanders(confusion=accuracy.mistakes)
    if view.comparison.images:
        layout.expanders(images=accuracy.samples)
    layout.expanders(classes=accuracy.class_table)
