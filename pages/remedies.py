"""Which remedy works?"""

import streamlit as st

from longtail.experiments.source import TrainedSource
from longtail.panels import remedies
from longtail.ui.controls import ranking, widgets
from longtail.ui.sections import panels, ratio, remedy_ideas
from longtail.ui.state import source
from longtail.views.controls import remedies_shown

view, data = source.view(), source.current()
request, panel = view.request, ratio.with_slider(view)
places = panels.show(panel, own_controls=["metric"])

if panel.result:
    with places.heading:
        with st.container(width="content"):
            if views := remedies.views(panel.result):
                widgets.switch("show", "Show", views, remedies_shown(view))
        ranking.metric_menu(panel.result)
    panels.folds(view.comparison, request, classes=remedies.by_class, change=remedies.changes)
    panels.folds(view.comparison, request, trade=remedies.trade, table=remedies.table)

if panel.result and isinstance(data, TrainedSource):
    if box := widgets.fold("ratio", remedies.BY_RATIO):
        with box:
            panels.detail(
                "ratio", remedies.by_ratio(data.at_trained_ratios(), request, data.experiment)
            )
    if box := widgets.fold("ideas", "What does each remedy do?"):
        with box:
            remedy_ideas.show(data.experiment)
