"""One run at every threshold."""

from pytest import approx
from support import comparison_of, simulated

from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.operating import OperatingPoints
from longtail.analysis.evaluation.result import evaluate


def test_the_slider_agrees_with_the_report_and_reaches_the_extremes():
    comparison = comparison_of(m=simulated(0, [300, 100], 3.0))
    points = OperatingPoints(evaluate(comparison), "m")
    table = points.table(points.cuts(points.stops))
    assert points.stops[1] < 1e-6 and points.stops[-2] > 1 - 1e-6
    for stop, row in zip(points.stops, table.itertuples(), strict=True):
        result = evaluate(comparison, Request(threshold=float(stop)))
        assert (row.f1, row.recall) == approx(
            (result.value("m", "f1"), result.value("m", "recall"))
        )
