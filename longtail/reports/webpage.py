"""The comparison as one HTML file that works offline. Every number is computed here, not there."""

from importlib.resources import files
from typing import Any

import jinja2

from longtail.analysis.evaluation.result import Result
from longtail.charts.theme import model_colours
from longtail.panels import figures, shared_threshold
from longtail.reports.data import jsonable
from longtail.spelling import Spelling
from longtail.text import percent
from longtail.wording.notes import all_notes, warnings
from longtail.wording.settings import describe
from longtail.wording.thresholds import shipping_sentence
from longtail.wording.verdict import basis, verdict


def html_report(result: Result, spell: Spelling) -> str:
    result.estimates(result.rankable)  # resamples for all the metrics in one pass
    bands = figures.bands(result)
    data = {
        "metric": result.metric.id,
        "metrics": [_metric(result.ranked_by(metric.id), spell) for metric in result.rankable],
        "colours": list(model_colours(result.names).values()),
        "names": result.names,
        "outcomes": [shipping_sentence(result, name, named=False) for name in result.names],
        "slider": shared_threshold.frames(result),
    }
    source = files(__package__).joinpath("webpage.html").read_text(encoding="utf-8")
    template = jinja2.Environment(autoescape=True).from_string(source)
    return template.render(
        data=jsonable(data),
        description=describe(result),
        basis=basis(result),
        bands=bands,
        recalls={
            name: list(map(percent, bands.mean(result.per_class(name)))) for name in result.names
        },
        notes=[spell(note.message) for note in all_notes(result) if note.level == "info"],
    )


def _metric(result: Result, spell: Spelling) -> dict[str, Any]:
    metric, rows = result.metric, []
    for row in result.standings().itertuples():
        details = [f"{metric.show(row.low)} to {metric.show(row.high)}"]
        if len(result.names) > 1:
            details += [row.standing, f"{percent(row.p_best, 0)} first"]
        model = result.names.index(row.model)
        rows.append({"model": model, "value": row.value, "detail": " · ".join(details)})
    return {
        "id": metric.id,
        "label": metric.label,
        "phrase": metric.phrase,
        "suits": metric.suits,
        "direction": metric.direction,
        "percent": metric.percent,
        "verdict": spell(verdict(result)),
        "warnings": [spell(note.message) for note in warnings(result)],
        "rows": rows,
    }
