"""A page at every stop of the imbalance ratio."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from longtail.charts.changes import on_common_columns
from longtail.charts.theme import on_common_axes
from longtail.experiments.loading import finished
from longtail.experiments.source import NotTrainedError, TrainedSource
from longtail.experiments.spec import Experiment, Runs, RunSpec
from longtail.panels.panel import Frame, Frames, Picker
from longtail.views.page import View

LABEL = "Imbalance ratio"


def meaning(experiment: Experiment) -> str:
    """What the ratio is, in the experiment's own numbers."""
    counts, rows = experiment.counts, "rows" if experiment.dataset.folds else "training rows"
    ratio = f"{experiment.ratio:,.1f}".removesuffix(".0")
    return (
        f"{ratio} to 1: the commonest class has {max(counts):,} {rows}, the rarest {min(counts):,}."
    )


@dataclass(frozen=True, eq=False)
class _Cell:
    """One stop of the slider, under one option of the page's picker."""

    view: View
    source: TrainedSource
    pick: str
    wanted: Runs
    trained: Runs


class Ratios:
    """A view at every stop of the ratio's slider, under every option of its page's picker.

    Which stops are trained is known at once. Their frames can take seconds.
    """

    def __init__(self, view: View, source: TrainedSource) -> None:
        self._picker: Picker | None
        self._picker, pick = view.page.picker(view.query, source.experiment) or (None, "")
        views = {pick: view}
        if picker := self._picker:
            views = {each: view.setting(**{picker.parameter: each}) for each in picker.options}
        stops = source.at_every_stop()
        self._cells = [_cell(each, stop, name) for name, each in views.items() for stop in stops]
        places = [(cell.pick, cell.source.experiment.ratio) for cell in self._cells]
        self.stop = places.index((pick, source.experiment.ratio))

    @property
    def key(self) -> tuple[object, ...]:
        """All that the frames depend on, which leaves out the current stop and pick."""
        view, first = self._cells[0].view, self._cells[0].source
        trained = [
            (name, *(spec.key for spec in specs))
            for cell in self._cells
            for name, specs in cell.trained.items()
        ]
        own = [parameter.value(view.query) for parameter in view.page.parameters]
        wanted = tuple(self._cells[0].wanted)
        return view.page, view.request, *own, first.experiment, first.show_rows, wanted, *trained

    def frames(self, between_stops: Callable[[], object] = lambda: None) -> Frames:
        """The slider with every stop's chart, on common axes. `between_stops` may abort it."""
        stops = []
        for cell in self._cells:
            between_stops()
            stops.append(_frame(cell))
        figures = [frame.figure for frame in stops if frame.figure]
        charts = iter(on_common_columns(on_common_axes(figures)))
        fixed = [replace(frame, figure=next(charts)) if frame.figure else frame for frame in stops]
        return self._slider(fixed)

    def current_only(self) -> Frames:
        """The slider with only the current stop's chart, to show until the others are made."""
        stops = list(map(_waiting, self._cells))
        stops[self.stop] = _frame(self._cells[self.stop])
        return self._slider(stops)

    def without_charts(self) -> Frames:
        """The slider alone, for a page whose chart follows only once it is released."""
        return self._slider(list(map(_empty, self._cells)))

    def _slider(self, stops: list[Frame]) -> Frames:
        return Frames("ratio", LABEL, stops, picker=self._picker)


@dataclass(frozen=True, eq=False)
class RatioSlider:
    """The ratio's slider as a page drew it.

    Attributes:
        complete: every stop has its frame, and not only the current one.
        waits_for: a run that the current stop lacks, and cannot be drawn without.
    """

    view: View
    source: TrainedSource
    ratios: Ratios
    complete: bool
    waits_for: RunSpec | None

    def outdated(self) -> bool:
        """Whether another stop's runs have arrived since this was drawn."""
        return Ratios(self.view, self.source).key != self.ratios.key


def _cell(view: View, source: TrainedSource, pick: str) -> _Cell:
    wanted = view.page.runs(view.query, source.experiment)
    trained = finished(wanted, source.store.had)
    return _Cell(replace(view, source=source), source, pick, wanted, trained)


def _empty(cell: _Cell) -> Frame:
    experiment = cell.source.experiment
    return Frame(
        experiment.ratio,
        f"{experiment.ratio:.3g}",
        note=meaning(experiment),
        ready=cell.trained.keys() == cell.wanted.keys(),
        pick=cell.pick,
    )


def _waiting(cell: _Cell) -> Frame:
    empty = _empty(cell)
    state = "Working out ratio {}…" if cell.trained else "Ratio {} is not trained yet."
    return replace(empty, answer=state.format(empty.label))


def _frame(cell: _Cell) -> Frame:
    waiting = _waiting(cell)
    if not cell.trained:
        return waiting
    try:
        frame = cell.view.panel.as_frame(waiting.value, waiting.label)
    except NotTrainedError:  # its runs were deleted just now
        return waiting
    return replace(frame, note=waiting.note, ready=waiting.ready, pick=cell.pick)
