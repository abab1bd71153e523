"""Lists, arrays, frames and tensors, read by the same rules as files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from longtail.errors import AmbiguityError, InputError
from longtail.predictions import Array
from longtail.readers.columns.spellings import as_classes
from longtail.readers.details import DetailColumns
from longtail.readers.formats.nested import columns_from_array, columns_from_values
from longtail.readers.formats.table import Column, Table
from longtail.readers.limits import check_size
from longtail.readers.options import Options
from longtail.readers.predicted.build import build
from longtail.readers.predicted.joining import Joined
from longtail.readers.predicted.models import find_models
from longtail.readers.predicted.propose import schema_of
from longtail.readers.reading import Reading
from longtail.readers.schema import Model, Role
from longtail.text import class_name, sorted_classes


def to_numpy(values: Any) -> Array:
    """A list, frame or tensor as a NumPy array, of objects if its rows are uneven or hold text."""
    if hasattr(values, "detach"):  # a torch tensor, on any device and perhaps in bfloat16
        values = values.detach().cpu()
        values = values.double() if values.is_floating_point() else values
        return np.asarray(values.numpy())
    if isinstance(values, list | tuple) and values and hasattr(values[0], "detach"):
        return np.array([to_numpy(row) for row in values])
    if isinstance(values, list | tuple) and any(isinstance(value, str) for value in values[:1000]):
        return np.array(values, dtype=object)  # or NumPy would spell None and NaN as text
    try:
        return np.asarray(values)
    except ValueError:
        return np.array(values, dtype=object)


def _columns(owner: str, title: str, values: Any) -> list[Column]:
    if hasattr(values, "columns"):
        if len(values.columns) > 1:
            return [c for name in values.columns for c in _columns(owner, str(name), values[name])]
        title, values = str(values.columns[0]), values[values.columns[0]]
    array = to_numpy(values)
    if array.ndim not in (1, 2):
        raise InputError(
            f"{owner} must have one value or one row a case, not the shape {array.shape}."
        )
    check_size(owner, rows=len(array), cells=array.size)
    if array.dtype != object:
        return columns_from_array(title, array)
    if array.ndim == 1 and len(array) and isinstance(array[0], str):
        return [Column(title, pa.array(pd.Series(array).astype("str"), pa.string()))]
    cells = [None if cell is pd.NA else cell for cell in array.tolist()]
    return columns_from_values(title, cells, lambda row: f"{owner}, row {row + 1}")


def _one_column(name: str, values: Any) -> Column | None:
    if values is None:
        return None
    columns = _columns(name, name, values)
    if len(columns) != 1 or columns[0].is_vector:
        raise InputError(f"{name} must hold one value a case.")
    return replace(columns[0], name=name)


def in_another_order(one: Any, other: Any) -> bool:
    """Whether both have a pandas index, of the same names in different orders."""
    if not all(isinstance(getattr(each, "index", None), pd.Index) for each in (one, other)):
        return False
    return not one.index.equals(other.index) and set(one.index) == set(other.index)


def _reordered(y_true: Any, scores: Any) -> bool:
    """Rows are matched by position, which is wrong if two meaningful pandas indexes disagree."""
    indexes = [getattr(values, "index", None) for values in (y_true, scores)]
    only_numbered = any(isinstance(index, pd.RangeIndex) for index in indexes)
    return not only_numbered and in_another_order(y_true, scores)


def columns_of_cases(named: Mapping[str, Any], rows: int, like: Any = None) -> DetailColumns:
    """Arrays of prices or segments as columns. Their rows must be in the order of `like`."""
    columns = []
    for name, values in named.items():
        column = _one_column(name, values)
        if column is None or len(column) != rows:
            raise InputError(f"'{name}' has {len(column or ()):,} values, for {rows:,} rows.")
        if _reordered(like, values):
            raise InputError(f"'{name}' must be in the same order as the true classes' index.")
        columns.append(column)
    return DetailColumns(tuple(columns), "The data")


def read_arrays(
    y_true: Any,
    name: str,
    scores: Any,
    classes: Sequence[object] | None,
    options: Options,
    groups: Any = None,
    weights: Any = None,
    details: Mapping[str, Any] | None = None,
) -> Reading:
    """Read one model's scores, with the truth, from Python's values.

    A frame's columns are matched to classes by name, and an array's by position.
    """
    owner = f"Model '{name}'"
    truth = _columns("y_true", "y_true", y_true)
    if len(truth) != 1:
        raise InputError("y_true must hold one true class a case.")
    columns = _columns(owner, "predictions", scores)
    if not columns:
        raise InputError(f"{owner} has no predictions.")
    if _reordered(y_true, scores):
        raise InputError(
            f"{owner} has the same index as y_true but in another order. "
            f"Align it first, as in scores.loc[y_true.index]."
        )
    group, weight = _one_column("groups", groups), _one_column("sample_weight", weights)
    if _reordered(y_true, groups) or _reordered(y_true, weights):
        raise InputError("groups and sample_weight must be in the same order as y_true's index.")
    for what, column in ((owner, columns[0]), ("groups", group), ("sample_weight", weight)):
        if column is not None and len(column) != len(truth[0]):
            raise InputError(f"{what} has {len(column):,} rows, but y_true has {len(truth[0]):,}.")
    names = () if classes is None else tuple(map(class_name, to_numpy(classes).tolist()))
    if names and columns[0].is_vector and len(names) != columns[0].values.shape[1]:
        raise InputError(
            f"{owner} has {columns[0].values.shape[1]} columns, but classes lists {len(names)}."
        )
    if not names and columns[0].is_vector and truth[0].is_text:
        found = truth[0].labels.classes
        if sorted_classes(found) != tuple(sorted(found)):
            raise InputError(
                f"{owner}: y_true holds numbers as text, which scikit-learn orders 1, 10, 2 and "
                f"other tools 1, 2, 10. Give the columns' order, as in classes=model.classes_."
            )
    table = Table(owner, columns, class_names=names)
    truth_column = as_classes(table, truth[0])
    others = columns_of_cases(details or {}, len(table), y_true).columns
    # An array has no header to go by: it is a count only if the caller says so.
    weight_role: Role = "count" if options.weight_kind == "count" else "weight"
    roles: dict[Column, Role] = {truth_column: "truth"}
    roles |= {group: "group"} if group else {}
    roles |= {weight: weight_role} if weight else {}
    joined = Joined(table, (*others, *roles))
    models = _one_model(table, truth_column, options)
    reading, _ = build(joined, schema_of(joined, roles, truth_column, models, options), options)
    if hasattr(scores, "columns"):
        return reading
    # The header was made up here, and must not be looked for in a frame.
    (model,) = reading.models
    unnamed = replace(model.predictions, layout=replace(model.predictions.layout, headers=()))
    return replace(reading, models=(replace(model, predictions=unnamed),))


def _one_model(table: Table, truth: Column, options: Options) -> tuple[Model, ...]:
    """`compare` has no `score` with which to choose among a frame's columns."""
    if not truth.labels.classes:
        raise InputError("y_true has no labels.")
    unclear = InputError(
        f"{table.name} does not read as one model. Give only its scores, with the columns named "
        "after the classes, or as an array in the order of `classes`."
    )
    try:
        models = find_models(table, truth, (), options)
    except AmbiguityError as question:
        if any(name == "score" for answer in question.answers for name, _ in answer.settings):
            raise unclear from None
        raise
    if len(models) > 1:
        raise unclear
    return models


def as_models(models: Any) -> Mapping[str, Any]:
    """Each model's scores by its name. A frame is one model a column, and a bare array is one."""
    if isinstance(models, pd.DataFrame | Mapping):
        named = {str(name): scores for name, scores in models.items()}
        if not named:
            raise InputError("Give at least one model, as in {'name': scores}.")
        return named
    return {"model": models}
