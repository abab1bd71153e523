"""What prior should the model assume?"""

import streamlit as st

from longtail.panels import prior
from longtail.ui.controls import classes, priors, widgets
from longtail.ui.sections import panels, take_home
from longtail.ui.sections.screen import current_screen
from longtail.ui.state import url

screen = current_screen()
view = screen.view
comparison, request, panel = view.comparison, view.request, view.panel
layout = panels.show(screen, panel, own_controls=["model", "deployment"], controls_width=0.23)

if panel.result:
    with layout.beside:
        priors.assumed(panel.result)
        priors.deployment(panel.result)
    with st.container():
        if panel.request.assumed_prior is None:
            st.button(
                "Apply on every page",
                help="So far this is a preview. Moving τ applies it too.",
                on_click=lambda: url.put(assume="uniform"),
            )
    if box := widgets.expander("hand", prior.by_hand.text):
        with box:
            with st.container(horizontal=True):
                pair = classes.pair(comparison.classes, comparison.frequencies)
            layout.detail("hand", prior.by_hand(comparison, request, *pair))
    layout.expanders(flip=prior.flip, trade=prior.trade)
    take_home.downloads(panel)
elif comparison.train_counts is None:
    priors.training_counts(comparison)
