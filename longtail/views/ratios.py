"""A page at every stop of the imbalance ratio."""

from collections.abc import Callable
from dataclasses import replace

from longtail.charts.theme import on_common_axes
from longtail.experiments.loading import finished
from longtail.experiments.planning import Runs
from longtail.experiments.source import NotTrainedError, TrainedSource
from longtail.experiments.spec import Experiment
from longtail.panels.panel import Frame, Frames
from longtail.text import count
from longtail.views.page import View

LABEL = "Imbalance ratio"


def rows_text(experiment: Experiment) -> str:
    rows, folds = sum(experiment.counts), experiment.dataset.folds
    return f"{count(rows, 'row')} in {folds.count} folds" if folds else count(rows, "training row")


class Ratios:
    """Which stops are trained is known at once. Their frames can take seconds."""

    def __init__(self, view: View, source: TrainedSource) -> None:
        self._view = view
        self._stops = source.at_every_stop()
        self.stop = [stop.experiment.ratio for stop in self._stops].index(source.experiment.ratio)
        self._trained = [finished(self._runs(stop), source.store.had) for stop in self._stops]

    def _runs(self, source: TrainedSource) -> Runs:
        return self._view.page.runs(self._view.query, source.experiment)

    @property
    def key(self) -> tuple[object, ...]:
        """All that the frames depend on, which leaves out the current stop."""
        view, first = self._view, self._stops[0]
        trained = [
            (name, *(spec.key for spec in specs))
            for runs in self._trained
            for name, specs in runs.items()
        ]
        own = [parameter.value(view.query) for parameter in view.page.parameters]
        return view.page, view.request, *own, first.experiment, first.show_rows, *trained

    def frames(self, between_stops: Callable[[], object] = lambda: None) -> Frames:
        stops = []
        for index in range(len(self._stops)):
            between_stops()
            stops.append(self._frame(index))
        charts = iter(on_common_axes([frame.figure for frame in stops if frame.figure]))
        fixed = [replace(frame, figure=next(charts)) if frame.figure else frame for frame in stops]
        return Frames("ratio", LABEL, fixed)

    def current_only(self) -> Frames:
        """To show while the others are worked out."""
        stops = [self._empty(index) for index in range(len(self._stops))]
        stops[self.stop] = self._frame(self.stop)
        return Frames("ratio", LABEL, stops)

    def _empty(self, index: int) -> Frame:
        source, trained = self._stops[index], self._trained[index]
        ratio = source.experiment.ratio
        label = f"{ratio:.3g}"
        return Frame(
            ratio,
            label,
            f"Working out ratio {label}…" if trained else f"Ratio {label} is not trained yet.",
            note=rows_text(source.experiment),
            ready=trained.keys() == self._runs(source).keys(),
        )

    def _frame(self, index: int) -> Frame:
        empty = self._empty(index)
        if not self._trained[index]:
            return empty
        try:
            panel = replace(self._view, source=self._stops[index]).panel
        except NotTrainedError:  # its runs were deleted just now
            return empty
        return replace(panel.as_frame(empty.value, empty.label), note=empty.note, ready=empty.ready)
