"""What would actually help the tail?"""

import streamlit as st

from longtail.analysis.metrics.catalogue import METRICS
from longtail.experiments import links, whatif
from longtail.panels import tail
from longtail.teaching import options
from longtail.ui.controls import widgets
from longtail.ui.sections import panels, parts
from longtail.ui.state import source, url

view = source.view()
places = panels.show(view.panel)
with places.below:
    labels = {name: METRICS[name].label for name in tail.MEASURES}
    widgets.switch("gain", "Change in", labels, options.choice(view.query, "gain"), joined=False)
experiment = source.current().experiment
assert experiment  # the panel has refused prediction files
also = links.listed(view.query, "also")
with places.below:
    if offered := whatif.on_request(experiment):
        st.space("medium")
        widgets.pills(
            "also",
            "Also train",
            {name: f"+ {label}" for name, label in offered.items()},
            [name for name in offered if name in also],
            lambda picked: url.put(also=",".join(picked) or None),
            label_visibility="collapsed",
        )
_, impossible = whatif.what_if_runs(experiment, also)
for reason in impossible:
    parts.text(f"Not possible here: {reason}")
panels.folds(view.comparison, view.request, table=tail.table)
