"""What would actually help the tail?"""

import streamlit as st

from longtail.analysis.metrics.catalogue import METRICS
from longtail.experiments import whatif
from longtail.panels import tail
from longtail.ui.controls import widgets
from longtail.ui.sections import panels, parts
from longtail.ui.state import source, url
from longtail.views import parameters

view = source.view()
places = panels.show(view.panel)
with places.heading:
    labels = {name: METRICS[name].label for name in tail.MEASURES}
    gain, changed = parameters.GAIN.value(view.query), widgets.setter("gain")
    widgets.menu(
        "gain", "Change in", labels, gain, changed, width=200, label_visibility="collapsed"
    )
experiment = source.current().experiment
assert experiment  # the panel has refused prediction files
also = parameters.ALSO.value(view.query) or frozenset()
with st.container():
    if offered := whatif.on_request(experiment):
        widgets.pills(
            "also",
            "Also train",
            {name: f"+ {label}" for name, label in offered.items()},
            [name for name in offered if name in also],
            lambda picked: url.put(also=",".join(picked) or None),
        )
_, impossible = whatif.what_if_runs(experiment, also)
for reason in impossible:
    parts.text(f"Not possible here: {reason}")
panels.folds(view.comparison, view.request, table=tail.table)
