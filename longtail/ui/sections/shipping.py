"""The expanders about the model that would ship. Each is there only if it has something to show."""

import streamlit as st

from longtail.panels import shipping
from longtail.ui.controls import prices, widgets
from longtail.ui.sections.panels import PageLayout
from longtail.ui.state import url


def expanders(layout: PageLayout, with_prices: bool = False) -> None:
    """Draw the expanders for cost, segments and mistakes. `with_prices` adds boxes for prices."""
    result = layout.panel.result
    if result is None:
        return
    comparison, request = result.comparison, result.request
    details = comparison.cases.details
    with st.container():
        title = "What do its mistakes cost?" if with_prices else shipping.cost.text
        if (with_prices or request.cost) and (box := widgets.expander("prices", title)):
            with box:
                if with_prices:
                    prices.kinds(result)
                if request.cost:
                    layout.detail("cost", shipping.cost(comparison, request))
                if with_prices and request.acts_on_prices and result.binarisation:
                    layout.detail("actions", shipping.actions(comparison, request))
    with st.container():
        if (
            details
            and details.names
            and (box := widgets.expander("segments", shipping.segments.text))
        ):
            with box:
                _segment_menu(details.names)
                if request.by:
                    layout.detail("segments", shipping.segments(comparison, request))
    with st.container():
        names_rows = details and (details.names or details.id_name)
        if names_rows and (box := widgets.expander("suspects", shipping.mistakes.text)):
            with box:
                layout.detail("suspects", shipping.mistakes(comparison, request))


def _segment_menu(columns: list[str]) -> None:
    chosen = list(url.request().by)
    options = widgets.shortened([*columns, *chosen])
    widgets.several(
        "by", "Segments", options, chosen, widgets.setter("by"), placeholder="Choose a column"
    )
