"""Python's `cost` and `by`, which may hold arrays where the command line has columns' names."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from longtail.errors import InputError
from longtail.notes import Note
from longtail.prices import ErrorPrices
from longtail.readers.price_tables import price_table_of
from longtail.text import quoted


class Given:
    """The prices and segments that Python was given, with any arrays among them as columns.

    Each array gets a name, so that from here on it is one more column of the cases.

    >>> given = Given((np.array([5, 9]), 400), {"region": ["north", "south"]})
    >>> given.prices(["ok", "fraud"]), given.by, list(given.columns)
    (('miss', 400), ('region',), ['miss', 'region'])
    """

    def __init__(self, cost: Any, by: Any, cost_rows: str | None = None) -> None:
        self.columns: dict[str, Any] = {}
        self._cost, self._cost_rows = cost, cost_rows
        if isinstance(cost, tuple | list) and 2 <= len(cost) <= 3 and not _is_table(cost):
            pairs = zip(ErrorPrices._fields, cost, strict=False)
            self._cost = tuple(self._named(name, p) if _is_array(p) else p for name, p in pairs)
        self.by = tuple(self._segment_names(by))

    def prices(self, classes: Sequence[str]) -> Any:
        """The prices as a `Request` takes them. `classes` orders an array's rows and columns."""
        return (
            price_table_of(self._cost, classes, self._cost_rows)
            if _is_table(self._cost)
            else self._cost
        )

    def order_notes(self, classes: Sequence[str]) -> tuple[Note, ...]:
        """A note on the order in which an array of prices was read, since it has no names."""
        if not _is_table(self._cost) or isinstance(self._cost, pd.DataFrame):
            return ()
        text = (
            f"The array of prices has no names, so it was read in the order {quoted(classes, 14)}. "
            "A data frame is matched by name."
        )
        return (Note("prices_by_position", text),)

    def _named(self, otherwise: str, values: Any, keeps_own_name: bool = True) -> str:
        own = getattr(values, "name", None) if keeps_own_name else None
        name = base = (
            own if isinstance(own, str) and own.strip() and not _is_number(own) else otherwise
        )
        copy = 1
        while name in self.columns and not _are_equal(self.columns[name], values):
            copy += 1
            name = f"{base} {copy}"
        self.columns[name] = values
        return name

    def _segment_names(self, by: Any) -> list[str]:
        if by is None or isinstance(by, str):
            return [] if by is None else [by]
        if isinstance(by, pd.DataFrame | Mapping):
            return [self._named(str(name), values, False) for name, values in by.items()]
        if not _is_array(by):
            raise InputError("`--by` takes a column's name, or a value for each row.")
        if isinstance(by, tuple | list):
            # A few different words name columns. Values for each row would repeat.
            are_names = all(isinstance(each, str) for each in by) and len(set(by)) == len(by)
            if are_names or any(map(_is_array, by[:20])):
                return [name for each in by for name in self._segment_names(each)]
        return [self._named("segment", by)]


def _is_array(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _is_table(cost: Any) -> bool:
    """Lists in a list are a table's rows. In a tuple, they are prices by row."""
    if isinstance(cost, list | tuple):
        return bool(cost) and all(type(row) is type(cost) for row in cost)
    return getattr(cost, "ndim", 0) == 2


def _is_number(name: str) -> bool:
    return not pd.isna(pd.to_numeric(name, errors="coerce"))


def _are_equal(one: Any, other: Any) -> bool:
    return one is other or np.array_equal(one, other)
