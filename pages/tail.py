"""What would actually help the tail?"""

import streamlit as st

from longtail.analysis.metrics.catalogue import METRICS
from longtail.datasets import BUILT_IN
from longtail.experiments import whatif
from longtail.panels import tail
from longtail.ui.controls import widgets
from longtail.ui.sections import panels, parts
from longtail.ui.sections.screen import current_screen
from longtail.ui.state import url
from longtail.views import parameters

screen = current_screen()
view = screen.view
layout = panels.show(screen, view.panel)
experiment = view.experiment
assert experiment  # the panel has refused prediction files
shows_curve = parameters.shows_curve(view.query, experiment)
with layout.heading:
    if whatif.curve_runs(experiment):
        widgets.pills(
            "tail",
            "Show",
            {"curve": tail.CURVE, "options": "Other options"},
            "curve" if shows_curve else "options",
            lambda new: url.put(gain=tail.MEASURES[0] if new == "options" else None, also=None),
            joined=True,
            required=True,
            label_visibility="collapsed",
        )
    if not shows_curve:
        labels = {name: METRICS[name].label for name in tail.MEASURES}
        gain, changed = parameters.GAIN.value(view.query), widgets.setter("gain")
        widgets.menu(
            "gain", "Change in", labels, gain, changed, width=200, label_visibility="collapsed"
        )
also = parameters.ALSO.value(view.query) or frozenset()
with st.container():
    if not shows_curve and (offered := whatif.on_request(experiment)):
        widgets.pills(
            "also",
            "Also train",
            {name: f"+ {label}" for name, label in offered.items()},
            [name for name in offered if name in also],
            lambda picked: url.put(also=",".join(picked) or None),
        )
if experiment.dataset.name in BUILT_IN:  # nobody expects a user's data to have rows to spare
    for reason in whatif.what_if_runs(experiment, also)[1]:
        parts.text(f"Not possible here: {reason}")
if not shows_curve:
    layout.expanders(table=tail.table)
