"""Who would win if every model had the same threshold? For the HTML report."""

import numpy as np

from longtail.analysis.evaluation.operating import (
    OperatingPoints,
    ScoreAxis,
    spread_out,
    threshold_stops,
)
from longtail.analysis.evaluation.ranking import ranks
from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import Metric
from longtail.charts import thresholds
from longtail.panels import figures
from longtail.panels.panel import Frame, Frames, Tile
from longtail.wording.names import title
from longtail.wording.thresholds import cases_phrase, shared_sentence, threshold_text, whose_run

MOST_TILES = 6


class SharedThreshold:
    """Every model at one threshold, for each stop of a slider.

    Values are means over seeds, as in the ranking. Counts are those of the run that ships.
    """

    def __init__(self, result: Result) -> None:
        self._result = result
        names = [name for name in result.names if result.has_scores(name)]
        seeds = result.comparison.seeds
        runs = {name: [OperatingPoints(result, name, seed) for seed in seeds] for name in names}
        shipped = [runs[name][result.comparison.run_index(result.seed)] for name in names]
        self._stops = threshold_stops(shipped)
        if any(points.scale == "raw" for points in shipped):
            low, high = self._stops[[0, -1]].tolist()
            self._axis = ScoreAxis(True, low, max(high, low + 1e-9))
            self._places = self._stops
        else:
            places = spread_out(self._stops, "probability")
            self._axis = ScoreAxis(False, float(places[1]), float(places[-2]))
            self._places = self._axis.place(places)
        self._counts = {
            name: [(points.counts(points.cuts(self._stops)), points.roles) for points in by_seed]
            for name, by_seed in runs.items()
        }
        self._outcomes = {
            name: [cases_phrase(tally) for tally in points.tallies(points.cuts(self._stops))]
            for name, points in zip(names, shipped, strict=True)
        }
        own = result.rule(names[0]).threshold
        nearest = None if own is None else int(np.abs(self._stops - own).argmin())
        self.start = len(self._stops) // 2 if nearest is None else nearest

    @staticmethod
    def suits(result: Result) -> bool:
        """Whether a result has any threshold to share."""
        has_thresholds = result.binarisation is not None and not result.request.acts_on_prices
        return has_thresholds and any(map(result.has_scores, result.names))

    def frames(self, metric: Metric) -> Frames | None:
        """The models by a metric at each threshold. None if no threshold moves it."""
        # Counts are not reweighted to equal classes here, which changes no recall.
        if not metric.of_counts or (metric.uniform and not metric.recalls):
            return None
        values = {
            name: np.mean([metric.score(*run) for run in runs], axis=0)
            for name, runs in self._counts.items()
        }
        legend = figures.legend(self._result)
        still = thresholds.models_along(self._axis, self._places, values, metric, legend)
        stops = []
        for stop, threshold in enumerate(self._stops.tolist()):
            here = {name: row[stop] for name, row in values.items() if not np.isnan(row[stop])}
            place_of = dict(zip(here, ranks(np.array(list(here.values())), metric), strict=True))
            order = sorted(here, key=place_of.__getitem__)
            first = [name for name in order if place_of[name] == 1]
            tiles = [
                Tile(self._outcome(name, stop), metric.show(here[name]), legend.colours[name])
                for name in order[:MOST_TILES]
            ]
            text, place = threshold_text(threshold), float(self._places[stop])
            stops.append(
                Frame(
                    threshold,
                    text,
                    shared_sentence(self._result, text, metric, first, here),
                    then=f"The best {MOST_TILES} are named below." * (len(order) > MOST_TILES),
                    tiles=tiles,
                    figure=thresholds.with_line(still, self._axis, place, text),
                    place=place,
                )
            )
        return Frames("threshold", "Threshold", stops, "line")

    def _outcome(self, name: str, stop: int) -> str:
        whose = title(self._result, name) + whose_run(self._result)
        return f"{whose}, {self._outcomes[name][stop]}"
