"""Who wins?"""

import streamlit as st

from longtail.analysis.evaluation.winners import mix_matters
from longtail.panels import ranking
from longtail.ui.controls import goals, priors
from longtail.ui.controls import ranking as ranking_controls
from longtail.ui.sections import panels, ratio, shipping, take_home
from longtail.ui.sections.screen import current_screen

screen = current_screen()
view = screen.view
panel = ratio.with_slider(screen)
result = panel.result
since = ranking_controls.change_of_metric(panel, view.comparison) if result else ""
layout = panels.show(screen, panel, own_controls=["metric"], since=since)

if result:
    comparison, request = view.comparison, view.request
    with layout.heading:
        ranking_controls.metric_pills(result)
    with st.container(gap="xsmall"):
        if result.binarisation:
            rule = "rule" if result.request.acts_on_prices else "threshold"
            goals.goal(f"Rank each model at its own {rule}, chosen for", result)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="large"):
        with st.container(width="content", gap="xsmall"):
            if mix_matters(result, result.metric):
                priors.deployment(result)
        ranking_controls.best_boundary(result)
    shipping.expanders(layout)

    if len(result.names) > 1:
        if comparison.large:  # the map takes a while, so it waits to be asked for
            layout.expanders(map=ranking.by_class_mix)
        else:
            st.subheader(ranking.by_class_mix.text, anchor=False)
            layout.detail("map", ranking.by_class_mix(comparison, request))
        layout.expanders(ranks=ranking.rank_moves, accuracies=ranking.two_accuracies)
    layout.expanders(table=ranking.table)
    take_home.downloads(panel, with_comparison=True)
