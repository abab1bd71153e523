"""Cutting the rows into segments by one of their columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from longtail.errors import InputError
from longtail.predictions import Array, Cases
from longtail.text import class_name, quoted, sorted_classes

BINS = 5
MOST_SEGMENTS = 30
MOST_PERIODS = 12
FEWEST_ROWS = 20
"""Smaller segments are pooled."""
MISSING = "(missing)"


@dataclass(frozen=True, eq=False)
class Segmentation:
    """The rows cut into segments by one column.

    `of_row` is each row's place in `values`. The last holds `pooled` smaller ones, if any.
    """

    column: str
    values: list[str]
    of_row: Array
    pooled: int = 0

    @cached_property
    def rows(self) -> list[Array]:
        """The row numbers of each segment."""
        order = np.argsort(self.of_row, kind="stable")
        return np.split(order, np.bincount(self.of_row).cumsum()[:-1])


def segmentations(cases: Cases, columns: Sequence[str]) -> list[Segmentation]:
    """A segmentation for each column, however often and in whatever case it is named."""

    def by(name: str) -> Segmentation:
        details = cases.details_for("`--by`")
        return cases.memo(("segments", name), lambda: segments_of(details.values(name)))

    return list({each.column: each for each in map(by, columns)}.values())


def segments_of(column: pd.Series) -> Segmentation:
    """Cut rows by a column's values, bins or periods, pooling those with few rows.

    >>> segments_of(pd.Series(np.arange(1000) * 1.5, name="amount")).values
    ['under 300', '300 to under 600', '600 to under 900', '900 to under 1,200', '1,200 or more']
    """
    is_numeric = pd.api.types.is_numeric_dtype(column)
    # A first look saves counting a million amounts.
    binned = is_numeric and any(
        rows.nunique() > MOST_SEGMENTS for rows in (column.iloc[:2000], column)
    )
    if pd.api.types.is_datetime64_any_dtype(column):
        categories = _by_period(column)
        binned = len(categories.categories) <= MOST_PERIODS
    else:
        categories = _binned(column.to_numpy(np.float64)) if binned else _named(column)
    codes = categories.codes
    names = [*categories.categories, MISSING]
    codes = np.where(codes < 0, len(names) - 1, codes)
    sizes = np.bincount(codes, minlength=len(names))

    present = np.flatnonzero(sizes)
    largest_first = present[np.argsort(-sizes[present], kind="stable")]
    kept = largest_first[sizes[largest_first] >= FEWEST_ROWS]
    if len(kept) + (len(kept) < len(present)) > MOST_SEGMENTS:
        kept = kept[: MOST_SEGMENTS - 1]
    only_gaps_are_few = np.setdiff1d(present, kept).tolist() == [len(names) - 1]
    if binned or only_gaps_are_few or (not len(kept) and len(present) <= BINS):
        kept = present  # there is nothing to gain from pooling
    if not len(kept):
        raise InputError(
            f"No value of {quoted([column.name])} has {FEWEST_ROWS} rows, so it makes no segments. "
            "Give `--by` a column with fewer values."
        )
    kept = np.sort(kept)
    place = np.full(len(names), len(kept), dtype=np.int8)
    place[kept] = np.arange(len(kept))
    pooled = len(present) - len(kept)
    values = [names[index] for index in kept] + [f"({pooled:,} smaller)"] * bool(pooled)
    return Segmentation(str(column.name), values, place[codes], pooled)


def _named(column: pd.Series) -> pd.Categorical:
    values = pd.Categorical(column)
    if pd.api.types.is_numeric_dtype(column):
        values = values.rename_categories([class_name(name) for name in values.categories])
    return values.reorder_categories(sorted_classes(values.categories))


def _by_period(dates: pd.Series) -> pd.Categorical:
    """By the shortest of days, weeks, months, quarters and years that makes few segments.

    >>> list(_by_period(pd.Series(pd.date_range("2024-01-01", "2024-04-15"))).categories)
    ['2024-01', '2024-02', '2024-03', '2024-04']
    """
    for length in "DWMQY":
        periods = pd.Categorical(dates.dt.to_period(length))
        if len(periods.categories) <= MOST_PERIODS:
            break
    names = [str(period).replace("/", " to ") for period in periods.categories]
    return periods.rename_categories(names)


def _binned(numbers: Array) -> pd.Categorical:
    """Into about equal parts, at round numbers, so that each label says exactly what it holds."""
    known = numbers[np.isfinite(numbers)]
    above_least = known[known > known.min()]
    exact = np.quantile(known, np.arange(1, BINS) / BINS, method="higher")
    # Where most rows have the least value, such as 0, that makes a bin of its own.
    exact = np.unique(np.maximum(exact, above_least.min()))
    slack = np.diff([known.min(), *exact]).min() / 4
    for digits in range(2, 18):
        edges = np.array([float(f"{edge:.{digits}g}") for edge in exact])
        if np.abs(edges - exact).max() <= slack:
            break
    texts = [f"{edge:,.15g}" for edge in edges]
    between = (f"{low} to under {high}" for low, high in pairwise(texts))
    codes = np.where(np.isnan(numbers), -1, np.searchsorted(edges, numbers, side="right"))
    return pd.Categorical.from_codes(codes, [f"under {texts[0]}", *between, f"{texts[-1]} or more"])
