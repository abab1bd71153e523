"""The comparison as one HTML file that works offline. Every number is computed here, not there."""

from importlib.resources import files
from typing import Any

import jinja2
import numpy as np

from longtail.analysis.evaluation.operating import OperatingPoints, threshold_stops
from longtail.analysis.evaluation.ranking import Ranking, basis
from longtail.analysis.evaluation.result import Result
from longtail.charts.bands import Bands
from longtail.charts.theme import model_colours
from longtail.reports.data import jsonable, report_notes, uncertainty
from longtail.reports.terminal import describe
from longtail.text import percent
from longtail.wording.sentences import cases_sentence, expected_sentence, threshold_text


def html_report(ranking: Ranking) -> str:
    result = ranking.result
    uncertainty(result)  # resamples for all the metrics in one pass
    counts = result.task.train_counts
    bands = Bands(result.classes, result.test_rows(result.names[0]) if counts is None else counts)
    data = {
        "metric": ranking.metric.id,
        "metrics": [_metric(Ranking(result, metric.id)) for metric in result.rankable],
        "colours": list(model_colours(result.names).values()),
        "names": result.names,
        "outcomes": [_outcome(result, name) for name in result.names],
        "slider": _slider(result),
    }
    source = files(__package__).joinpath("webpage.html").read_text(encoding="utf-8")
    return (
        jinja2.Environment(autoescape=True)
        .from_string(source)
        .render(
            data=jsonable(data),
            description=describe(result),
            basis=basis(result),
            bands=bands,
            recalls={
                name: list(map(percent, bands.mean(result.per_class(name))))
                for name in result.names
            },
            notes=report_notes(ranking),
        )
    )


def _metric(ranking: Ranking) -> dict[str, Any]:
    metric, names = ranking.metric, ranking.result.names
    rows = [
        {
            "model": names.index(row.model),
            "value": row.value,
            "detail": f"{metric.show(row.low)} to {metric.show(row.high)} · "
            f"{percent(row.p_best, 0)} first",
        }
        for row in ranking.table().itertuples()
    ]
    return {
        "id": metric.id,
        "label": metric.label,
        "phrase": metric.phrase,
        "suits": metric.suits,
        "direction": metric.direction,
        "percent": metric.percent,
        "verdict": ranking.verdict(),
        "rows": rows,
    }


def _outcome(result: Result, name: str) -> str:
    outcomes = result.outcomes[name]
    threshold = outcomes[0].rule.threshold
    return (
        ""
        if threshold is None
        else f"At {threshold_text(threshold)}, {expected_sentence(outcomes)}"
    )


def _slider(result: Result) -> dict[str, Any] | None:
    """Each scored model's label metrics at each stop of a threshold that they all share."""
    scored = [name for name in result.names if result.outcomes[name][0].run.test.predicted is None]
    if result.task.positive is None or not scored:
        return None
    stops = threshold_stops([result.outcomes[name][0].scores() for name in scored])
    models = []
    for name in scored:
        points = map(OperatingPoints, result.outcomes[name])
        counts = [point.counts(point.cuts(stops)) for point in points]
        values = {
            metric.id: np.mean(
                [metric.of_counts(c, result.task.roles) for c in counts], axis=0
            ).round(6)
            for metric in result.rankable
            if metric.of_counts and metric.id != "tail_precision"
        }
        caught, flagged = (
            np.mean(side, axis=0)[:, 1]
            for side in zip(*((c.hits, c.predicted) for c in counts), strict=True)
        )
        positives = counts[0].true[0, 1]
        outcomes = [
            cases_sentence(hit, positives - hit, all_ - hit)
            for hit, all_ in zip(caught, flagged, strict=True)
        ]
        models.append({"model": result.names.index(name), "values": values, "outcomes": outcomes})
    start = result.outcomes[scored[0]][0].rule.threshold
    return {
        "labels": list(map(threshold_text, stops)),
        "start": len(stops) // 2 if start is None else int(np.abs(stops - start).argmin()),
        "models": models,
    }
