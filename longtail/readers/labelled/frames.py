"""Python's X and y as a table, so that they get the same checks as a file to train on."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from longtail.notes import Note
from longtail.predictions import Array
from longtail.readers.formats.table import Column, Table
from longtail.readers.labelled import build
from longtail.readers.labelled.propose import propose
from longtail.readers.options import OFF, DataOptions
from longtail.readers.schema import Role
from longtail.text import quoted

HIDDEN: tuple[Role, ...] = ("id", "group", "split", "unused")
"""An estimator may make features of a name or a date. These it must not see."""
WIDEST_ARRAY = 200
"""A wider array holds pixels or embeddings, and is taken as one column."""


@dataclass(frozen=True, eq=False)
class Inspected:
    """`features` are X, with one value throughout each hidden column. Its shape stays, since a
    pipeline may pick columns by name or by place."""

    features: Any
    structure: build.Structure
    notes: list[Note]


def inspect(
    features: Any,
    classes: tuple[str, ...],
    truth: Array,
    options: DataOptions,
    beside: dict[str, Array],
) -> Inspected:
    """`beside` has the arrays that `options` name in place of columns of X."""
    frame = _as_frame(features)
    own = [] if frame is None else [_column(str(name), cells) for name, cells in frame.items()]
    if frame is None and isinstance(features, np.ndarray) and features.dtype.kind == "f":
        own = [Column("X", features.reshape(len(features), -1))]
    extra = [_column(name, pd.Series(values)) for name, values in beside.items()]
    index = getattr(features, "index", None)
    if isinstance(index, pd.Index):  # dates, or a patient's id, are often kept there
        levels = map(index.get_level_values, range(index.nlevels))
        telling = (each for each in levels if each.name or isinstance(each, pd.DatetimeIndex))
        taken = {column.name for column in own}
        extra += [
            _column(str(e.name or "index"), e.to_series()) for e in telling if e.name not in taken
        ]
    label = Column(
        "given y" if "y" in [column.name for column in own] else "y", pa.array(classes).take(truth)
    )
    table = Table("X", [*own, *extra, label])

    schema = propose(table, replace(options, truth=label.name, no_label=(OFF,), text=(OFF,)))
    numeric = [c.parse_numbers() for c in schema.columns(table, "number") if c in own]
    if numeric:
        build.refuse_resampled("X", classes, np.column_stack(numeric), truth, options)
    structure = build.structure_of(table, schema, options, np.ones(len(truth), dtype=bool))
    hidden = [place for place in schema.places(*HIDDEN) if frame is not None and place < len(own)]
    notes = []
    if isinstance(features, pd.DataFrame) or hidden:
        seen = (column.name for place, column in enumerate(own) if place not in hidden)
        text = f"X: the estimator is given {quoted(seen, build.MOST_NAMED)}."
        if hidden:
            unseen = build.left_out(table, schema, hidden)
            text += f" Held constant, unless `--keep` names them: {unseen}."
        notes.append(Note("read_as", text))
    return Inspected(_held_constant(features, hidden) if hidden else features, structure, notes)


def _as_frame(features: Any) -> pd.DataFrame | None:
    if isinstance(features, pd.DataFrame):
        return features
    if hasattr(features, "to_pandas"):  # as of Polars or Arrow
        return features.to_pandas()
    is_rows = isinstance(features, list) and isinstance(features[0], list)
    if not (is_rows or (isinstance(features, np.ndarray) and features.ndim == 2)):
        return None
    if len(features[0]) > WIDEST_ARRAY:
        return None
    return pd.DataFrame(features).infer_objects().add_prefix("column ")


def _column(name: str, cells: pd.Series) -> Column:
    if cells.dtype.kind in "iuf":
        return Column(
            name, cells.to_numpy(float if cells.dtype.kind == "f" or cells.hasnans else np.int64)
        )
    return Column(name, pa.array(cells.astype("str").to_numpy(object, na_value=""), pa.string()))


def _held_constant(features: Any, places: list[int]) -> Any:
    if isinstance(features, np.ndarray | list):
        copy = np.array(features, dtype=object if isinstance(features, list) else None)
        copy[:, places] = copy[0, places]
        return copy
    frame = _as_frame(features)
    assert frame is not None
    frame = frame.copy()
    for place in places:
        cells = frame.iloc[:, place]
        a_filled_row = np.full(len(cells), cells.notna().argmax())
        frame.isetitem(place, cells.iloc[a_filled_row].set_axis(frame.index))
    return frame
