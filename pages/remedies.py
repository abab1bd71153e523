"""Which remedy works?"""

import streamlit as st

from longtail.experiments.remedies import REMEDIES
from longtail.panels import remedies
from longtail.ui.controls import ranking, widgets
from longtail.ui.sections import panels, parts
from longtail.ui.state import source, url

request, data = url.request(), source.current()
comparison = data.with_baseline()
panel = remedies.which_works(comparison, request)
places = panels.show(panel, own_controls=["metric"])

if panel.result:
    with places.below:
        ranking.metric_menu(panel.result)
panels.folds(
    comparison, request, change=remedies.changes, trade=remedies.trade, table=remedies.table
)

if isinstance(data, source.TrainedSource):
    if box := widgets.fold("ratio", "How does it change with the ratio?"):
        with box:
            panels.detail(
                "ratio", remedies.by_ratio(data.at_trained_ratios(), request, data.experiment)
            )
    if box := widgets.fold("ideas", "What does each remedy do?"):
        with box:
            for remedy in map(REMEDIES.__getitem__, data.experiment.remedies):
                citation = f"  \n:small[{remedy.citation}]" if remedy.citation else ""
                st.markdown(f"**{remedy.id}**: {remedy.idea} &nbsp; ${remedy.formula}${citation}")
            parts.text(
                "n is a class's number of training rows, π its share of them, z a logit, p a "
                "probability and y the true class."
            )
