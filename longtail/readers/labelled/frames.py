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
    """Python's X once it is checked for leaks, with what ties its rows together.

    `features` are X, with 0 throughout each hidden column. Its shape stays, since a pipeline may
    pick columns by name or by place. `hidden` has those columns' places.
    """

    features: Any
    hidden: list[int]
    structure: build.Structure
    notes: list[Note]


def inspect(
    features: Any,
    classes: tuple[str, ...],
    truth: Array,
    options: DataOptions,
    beside: dict[str, Array],
) -> Inspected:
    """Check X and y as a table to train on is checked, and hide the columns that would leak.

    `beside` has the arrays that `options` name in place of columns of X.
    """
    frame = _as_frame(features)
    own = [] if frame is None else [_column(str(name), cells) for name, cells in frame.items()]
    if frame is None and isinstance(features, np.ndarray) and features.dtype.kind == "f":
        own = [Column("X", features.reshape(len(features), -1))]
    extra = [_column(name, pd.Series(values)) for name, values in beside.items()]
    index = getattr(features, "index", None)
    if isinstance(index, pd.Index):  # dates, or a patient's id, are often kept there
        levels = map(index.get_level_values, range(index.nlevels))
        taken = {column.name for column in own}
        for level in () if isinstance(index, pd.RangeIndex) else levels:
            name = level.name or ("time" if level.dtype.kind == "m" else "index")
            extra += [] if name in taken else [_column(str(name), level.to_series())]
    label = Column(
        "given y" if "y" in [column.name for column in own] else "y", pa.array(classes).take(truth)
    )
    table = Table("X", [*own, *extra, label])

    schema = propose(table, replace(options, truth=label.name, no_label=(OFF,), text=(OFF,)))
    numeric = [c.parse_numbers() for c in schema.columns(table, "number") if c in own]
    if numeric and not schema.names("time"):
        build.refuse_resampled("X", classes, np.column_stack(numeric), truth, options)
    structure = build.structure_of(table, schema, options, np.ones(len(truth), dtype=bool))
    dropped = [table.find(name, "`--drop`") for name in options.drop]
    hidden = [
        place
        for place, (column, use) in enumerate(zip(own, schema.uses, strict=False))
        if frame is not None and (column in dropped or (use.role in HIDDEN and not use.also))
    ]
    notes = []
    if isinstance(features, pd.DataFrame) or hidden:
        seen = (column.name for place, column in enumerate(own) if place not in hidden)
        text = f"X: the estimator is given {quoted(seen, build.MOST_NAMED)}."
        if hidden:
            unseen = build.left_out(table, schema, hidden)
            text += f" Set to 0, unless `--keep` names them: {unseen}."
        notes.append(Note("read_as", text))
    shown = _held_constant(features, hidden) if hidden else features
    return Inspected(shown, hidden, structure, notes)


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
    if cells.dtype.kind == "m":
        cells = cells.dt.total_seconds()
    if cells.dtype.kind in "iuf":
        return Column(
            name, cells.to_numpy(float if cells.dtype.kind == "f" or cells.hasnans else np.int64)
        )
    return Column(name, pa.array(cells.astype("str").to_numpy(object, na_value=""), pa.string()))


def _held_constant(features: Any, places: list[int]) -> Any:
    if isinstance(features, np.ndarray | list):
        copy = np.array(features, dtype=object if isinstance(features, list) else None)
        copy[:, places] = 0
        return copy
    frame = _as_frame(features)
    assert frame is not None
    frame = frame.copy()
    for place in places:
        # Words and dates become a number too, which even a bare classifier can take.
        frame.isetitem(place, np.zeros(len(frame), int))
    return frame
