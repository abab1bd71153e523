"""The type that every view ends in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd
import plotly.graph_objects as go

from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import Result
from longtail.notes import Note


@dataclass(frozen=True)
class Tile:
    label: str
    text: str
    colour: str = "inherit"


@dataclass(frozen=True, eq=False)
class Sheet:
    """`shown` is formatted for reading. `raw` is what downloads, as `file_name`."""

    shown: pd.DataFrame
    raw: pd.DataFrame | None = None
    file_name: str = ""


@dataclass(frozen=True, eq=False)
class Frames:
    """All that a live slider shows at each of its stops, so that the browser only looks it up.

    Attributes:
        parameter: what the slider sets in the address.
        values, stops: each stop's value, and its text.
        index: the current stop.
        tiles: for each label, its text at each stop.
        confusion: caught, missed, false alarms and cleared at each stop.
        bars: `names`, `colours`, `before` and `caption`, and the `heights` at each stop.
    """

    parameter: str
    label: str
    values: Sequence[float]
    stops: Sequence[str]
    index: int
    sentences: Sequence[str]
    tiles: Mapping[str, Sequence[str]]
    confusion: Sequence[Sequence[str]] | None = None
    bars: Mapping[str, object] | None = None


@dataclass(frozen=True, eq=False)
class Panel:
    """One view: a question, its answer and the evidence. It holds all that people see of it.

    The first group of fields is filled in by the function that answers the question. The second
    is filled in by `Question`, so that no view can leave out a setting or a warning.

    Attributes:
        answer: the sentence that the figure shows.
        then: what follows from it, in lighter type.
        frames: a live slider, which takes the place of the answer and the tiles.
        pictures: test rows to show, by caption, where the data has images.
        formulas: in LaTeX.
        captions: the small print.
        ships: the model whose rule this view offers.
        request: the settings in force, which is what was asked less `unused`.
        unused: each setting that was asked for and not used here, and why.
        result: where the numbers came from. None if the question could not be answered.
    """

    answer: str = ""
    tiles: Sequence[Tile] = ()
    then: str = ""
    frames: Frames | None = None
    figures: Sequence[go.Figure] = ()
    pictures: Mapping[str, list[int]] = field(default_factory=dict)
    formulas: Sequence[str] = ()
    sheet: Sheet | None = None
    captions: Sequence[str] = ()
    ships: str | None = None

    question: str = ""
    request: Request = field(default_factory=Request)
    unused: Mapping[str, str] = field(default_factory=dict)
    warnings: Sequence[Note] = ()
    result: Result | None = None
