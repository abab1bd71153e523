"""The type that every view ends in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import pandas as pd

from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import Result
from longtail.charts.theme import Spec
from longtail.errors import Answer
from longtail.memo import Memo
from longtail.notes import Note


@dataclass(frozen=True)
class Tile:
    """A headline number with its label."""

    label: str
    text: str
    colour: str = "currentColor"


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table: `shown` is formatted for reading, and `raw` downloads as `file_name`.

    Where a chart shows the same numbers, `shown` is empty.
    """

    shown: pd.DataFrame
    raw: pd.DataFrame | None = None
    file_name: str = ""

    @property
    def cells(self) -> list[list[str]]:
        """The table as rows of text, with headings in the first row and column."""
        return [["", *self.shown.columns], *map(list, self.shown.itertuples())]


@dataclass(frozen=True, eq=False)
class Frame:
    """What is on screen at one stop of a live control.

    Attributes:
        value, label: the stop's value in the address, and its text.
        pick: the option of the control's `Picker` that it belongs to.
        note: a line under the control, which says what the stop means.
        ready: false while some of the stop's models are not trained.
        since: for each other stop's value, what has changed on coming here from it.
        confusion: true positives, false negatives, false positives and true negatives.
        place: where on the chart's x axis the line stands.
        below: how many of the control's `cases` are below that line.
        table: rows of cells, with headings in the first row and column.
        warnings, caption, settings: for a page with no server to bring them up to date.
    """

    value: float | str = ""
    label: str = ""
    answer: str = ""
    then: str = ""
    tiles: Sequence[Tile] = ()
    figure: Spec | None = None
    note: str = ""
    ready: bool = True
    since: Mapping[str, str] = field(default_factory=dict)
    confusion: Sequence[str] = ()
    place: float | None = None
    below: int = 0
    table: Sequence[Sequence[str]] = ()
    warnings: Sequence[str] = ()
    caption: str = ""
    settings: str = ""
    pick: str = ""


@dataclass(frozen=True, eq=False)
class Gallery:
    """Test cases in order of their scores, and what each truly is.

    Images come as one picture of them all. Of `texts`, the page shows `each_side` of the line.
    """

    names: Sequence[str]
    positive: Sequence[bool]
    picture: str = ""
    texts: Sequence[str] = ()
    each_side: int = 0


@dataclass(frozen=True, eq=False)
class Picker:
    """A second live control, just above the chart. `options` has each value's text."""

    parameter: str
    label: str
    options: Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Frames:
    """All that a live control shows at each of its stops, so that the browser only looks it up.

    Attributes:
        parameter, label: what the control sets in the address, and its name.
        control: a `line` is dragged on the chart itself. A `slider` with few stops names each.
        in_view: how many of a `choice`'s stops are buttons. The rest are in a menu.
        replaces: the parameters that go out of the address when the control is moved.
        picker: with one, `stops` has all the stops for its first option, then for its second...
        memo: for their JSON, which every visitor is sent.
    """

    parameter: str
    label: str
    stops: Sequence[Frame]
    control: Literal["slider", "line", "choice"] = "slider"
    in_view: int | None = None
    cases: Gallery | None = None
    replaces: Sequence[str] = ()
    picker: Picker | None = None
    memo: Memo = field(default_factory=lambda: Memo(1), init=False, repr=False, compare=False)

    def index(self, value: float | str) -> int:
        """The place of the stop with this value."""
        return [frame.value for frame in self.stops].index(value)


@dataclass(frozen=True, eq=False)
class Control:
    """A live control, and the stop that it starts at."""

    frames: Frames
    stop: int


@dataclass(frozen=True, eq=False)
class Panel:
    """One view: a question, its answer and the evidence. It holds all that people see of it.

    The first group of fields is filled in by the function that answers the question. The second
    is filled in by `Question`, so that no view can leave out a setting or a warning.

    Attributes:
        answer: the sentence that the figure shows.
        then: what follows from it, in lighter type.
        frames, stop: a live control, and the place of the frame that is this panel.
        pictures: data URLs, by caption.
        formulas: in LaTeX.
        captions: the small print.
        ships: the model whose rule this view offers.
        says: the codes of the warnings that `answer` gives already, and so need no box.
        settings: what was scored and how, in a line, for a chart that is saved.
        request: the settings in force, which is what was asked less `unused`.
        unused: each setting that was asked for and not used here, and why.
        result: where the numbers came from. None if the question could not be answered.
        choices: the settings that would let it be, if `answer` asks for one.
        memo: for its figures' JSON, which every visitor is sent.
    """

    answer: str = ""
    tiles: Sequence[Tile] = ()
    then: str = ""
    frames: Frames | None = None
    stop: int = 0
    figures: Sequence[Spec] = ()
    pictures: Mapping[str, str] = field(default_factory=dict)
    formulas: Sequence[str] = ()
    sheet: Sheet | None = None
    captions: Sequence[str] = ()
    ships: str | None = None
    says: Sequence[str] = ()

    question: str = ""
    settings: str = ""
    request: Request = field(default_factory=Request)
    unused: Mapping[str, str] = field(default_factory=dict)
    warnings: Sequence[Note] = ()
    result: Result | None = None
    choices: Sequence[Answer] = ()
    memo: Memo = field(default_factory=lambda: Memo(1), init=False, repr=False, compare=False)

    def as_frame(self, value: float | str, label: str) -> Frame:
        """This panel as one stop of a control whose other stops are other panels."""
        figure = self.figures[0] if self.figures else None
        return self.with_small_print(
            Frame(value, label, self.answer, self.then, self.tiles, figure)
        )

    def with_small_print(self, frame: Frame) -> Frame:
        """A frame with this panel's warnings, captions and settings."""
        warnings = [note.message for note in self.warnings]
        caption = " ".join(filter(None, self.captions))
        return replace(frame, warnings=warnings, caption=caption, settings=self.settings)


def live(frames: Frames, stop: int, **rest: Any) -> Panel:
    """The panel that is one of these frames."""
    frame = frames.stops[stop]
    figures = [frame.figure] if frame.figure else []
    return Panel(frame.answer, frame.tiles, frame.then, frames, stop, figures, **rest)
