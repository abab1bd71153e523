"""Which remedy works?"""

import streamlit as st

from longtail.experiments.source import TrainedSource
from longtail.panels import remedies
from longtail.ui.controls import ranking, widgets
from longtail.ui.sections import panels, ratio, remedy_ideas
from longtail.ui.sections.screen import current_screen
from longtail.views.controls import remedies_shown

screen = current_screen()
view, data = screen.view, screen.view.source
panel = ratio.with_slider(screen)
layout = panels.show(screen, panel, own_controls=["metric"])

if panel.result:
    with layout.heading:
        with st.container(width="content"):
            if views := remedies.views(panel.result):
                widgets.switch("show", "Show", views, remedies_shown(view))
        ranking.metric_menu(panel.result)
    layout.expanders(classes=remedies.by_class, change=remedies.changes)
    layout.expanders(trade=remedies.trade, table=remedies.table)

if panel.result and isinstance(data, TrainedSource):
    if box := widgets.expander("ratio", remedies.BY_RATIO):
        with box:
            layout.detail(
                "ratio", remedies.by_ratio(data.at_trained_ratios(), view.request, data.experiment)
            )
    if box := widgets.expander("ideas", "What does each remedy do?"):
        with box:
            remedy_ideas.show(data.experiment)
