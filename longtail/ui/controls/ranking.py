"""Controls for how models are ranked."""

from typing import Any

import streamlit as st

from longtail.analysis.decisions.shifts import shift_obstacle
from longtail.analysis.evaluation.result import Result
from longtail.panels import ranking
from longtail.panels.panel import Panel
from longtail.predictions import Comparison
from longtail.ui.controls import widgets


def metric_pills(result: Result) -> None:
    """Draw the metrics to rank by: the first few as pills, and the others in a menu."""
    offered = {metric.id: metric.label for metric in ranking.metrics_on_offer(result)}
    few, changed = list(offered)[: ranking.METRICS_IN_VIEW], widgets.setter("metric")
    look = {"required": True, "label_visibility": "collapsed"}
    widgets.few_and_more("metric", "Metric", offered, few, result.metric.id, changed, **look)


def change_of_metric(panel: Panel, comparison: Comparison) -> str:
    """A sentence on what the visitor's last change did, if it was of the metric alone."""
    assert panel.result
    metric, rest = panel.result.metric.id, (id(comparison), panel.request.without("metric"))
    last_rest, last_metric, before = st.session_state.get("ranking.last", (None, None, None))
    if rest != last_rest:
        before = None
    elif metric != last_metric:
        before = last_metric
    st.session_state["ranking.last"] = rest, metric, before
    return ranking.change_since(before, panel, comparison) if before else ""


def metric_menu(result: Result) -> None:
    """Draw one menu of every metric that can rank these models."""
    offered = {metric.id: metric.label for metric in result.rankable}
    changed = widgets.setter("metric")
    look: dict[str, Any] = {"width": 200, "label_visibility": "collapsed"}
    widgets.menu("metric.menu", "Metric", offered, result.metric.id, changed, **look)


def best_boundary(result: Result) -> None:
    """Draw the switch that gives each model its best boundary shift, where that is possible."""
    if shift_obstacle(result.comparison, result.request):
        return
    explanation = (
        "Did a remedy learn more, or only move the boundary? Each model gets the boundary shift "
        "that is best on validation rows."
    )
    widgets.toggle(
        "shift",
        "Give every model its best boundary",
        result.request.best_shift,
        help=explanation,
    )
