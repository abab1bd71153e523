"""Every model at each stop of one threshold that they all share, for the HTML report's slider."""

from typing import Any

import numpy as np

from longtail.analysis.evaluation.operating import threshold_stops
from longtail.analysis.evaluation.result import Result
from longtail.wording.thresholds import cases_phrase, threshold_text, whose_run


def frames(result: Result) -> dict[str, Any] | None:
    """Values are means over seeds, as in the ranking. Counts are those of the run that ships."""
    scored = [name for name in result.names if result.has_scores(name)]
    if result.sides is None or not scored:
        return None
    runs = {name: result.operating_points_by_seed(name) for name in scored}
    shipped = {name: runs[name][result.comparison.run_index(result.seed)] for name in scored}
    stops = threshold_stops(list(shipped.values()))
    # These are not reweighted for a metric that wants every class equally common, which matters
    # only to the tail's precision.
    metrics = [m for m in result.rankable if m.of_counts and m.id != "tail_precision"]
    models = []
    for name in scored:
        counts = [(points.counts(points.cuts(stops)), points.roles) for points in runs[name]]
        tallies = shipped[name].tallies(shipped[name].cuts(stops))
        models.append(
            {
                "model": result.names.index(name),
                "values": {
                    metric.id: np.mean([metric.score(*run) for run in counts], axis=0).round(6)
                    for metric in metrics
                },
                "outcomes": [cases_phrase(tally) + whose_run(result) for tally in tallies],
            }
        )
    start = result.rule(scored[0]).threshold
    return {
        "labels": list(map(threshold_text, stops)),
        "start": len(stops) // 2 if start is None else int(np.abs(stops - start).argmin()),
        "models": models,
    }
