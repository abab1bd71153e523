"""What does accuracy hide?"""

import streamlit as st

from longtail.panels import accuracy
from longtail.ui.controls import widgets
from longtail.ui.sections import panels, ratio
from longtail.ui.state import source
from longtail.views.controls import measure_shown

view = source.view()
panel = ratio.with_slider(view)
places = panels.show(panel, own_controls=["model"])

if panel.result:
    comparison, request = view.comparison, view.request
    with places.heading:
        widgets.switch("measure", "Show", accuracy.measures(comparison), measure_shown(view))
    with st.container():
        if measure_shown(view) != "replay":
            panels.folds(comparison, request, training=accuracy.drift)
    panels.folds(comparison, request, confusion=accuracy.mistakes)
    if comparison.images:
        panels.folds(comparison, request, images=accuracy.samples)
    panels.folds(comparison, request, classes=accuracy.class_table)
