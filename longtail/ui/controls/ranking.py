"""Controls for how models are ranked."""

from longtail.analysis.decisions.shifts import shift_obstacle
from longtail.analysis.evaluation.result import Result
from longtail.ui.controls import widgets
from longtail.ui.markup import markdown_safe
from longtail.wording.settings import for_another_page


def metric_pills(result: Result) -> None:
    offered = {metric.id: metric.label for metric in result.rankable}
    widgets.switch("metric", "Metric", offered, result.metric.id, joined=False)


def metric_menu(result: Result) -> None:
    offered = {metric.id: metric.label for metric in result.rankable}
    changed = widgets.setter("metric")
    widgets.menu("metric.menu", "Metric", offered, result.metric.id, changed, width=260)


def best_boundary(result: Result) -> None:
    obstacle = shift_obstacle(result.comparison, result.request)
    explanation = (
        "Did a remedy learn more, or only move the boundary? Each model gets the boundary shift "
        "that is best on validation rows."
    )
    widgets.toggle(
        "shift",
        "Give every model its best boundary",
        result.request.best_shift,
        disabled=bool(obstacle),
        help=markdown_safe(for_another_page(obstacle)) if obstacle else explanation,
    )
