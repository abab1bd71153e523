"""The folds about the model that would ship. Each is there only if there is something to show."""

import streamlit as st

from longtail.panels import shipping
from longtail.panels.panel import Panel
from longtail.ui.controls import prices, widgets
from longtail.ui.sections import panels
from longtail.ui.state import url


def folds(panel: Panel, with_prices: bool = False) -> None:
    """`with_prices` is for a page that has no control for them elsewhere."""
    result = panel.result
    if result is None:
        return
    comparison, request = result.comparison, result.request
    details = comparison.cases.details
    with st.container():
        title = "What do its mistakes cost?" if with_prices else shipping.cost.text
        if (with_prices or request.cost) and (box := widgets.fold("prices", title)):
            with box:
                if with_prices:
                    prices.kinds(result)
                if request.cost:
                    panels.detail("cost", shipping.cost(comparison, request))
                if with_prices and request.acts_on_prices and result.binarisation:
                    panels.detail("actions", shipping.actions(comparison, request))
    with st.container():
        if details and details.names and (box := widgets.fold("segments", shipping.segments.text)):
            with box:
                _segment_menu(details.names)
                if request.by:
                    panels.detail("segments", shipping.segments(comparison, request))
    with st.container():
        if details and (details.names or details.id_name):
            panels.folds(comparison, request, suspects=shipping.mistakes)


def _segment_menu(columns: list[str]) -> None:
    chosen = list(url.request().by)
    options = widgets.shortened([*columns, *chosen])
    widgets.several(
        "by", "Segments", options, chosen, widgets.setter("by"), placeholder="Choose a column"
    )
