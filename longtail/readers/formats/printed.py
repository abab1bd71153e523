"""Text cells that are Python values as printed, such as `tensor(1)` or `[0.8 0.2]`."""

import ast
import json
import re
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow.compute as pc

from longtail.readers import limits
from longtail.readers.formats.nested import (
    Place,
    bad_vector,
    columns_from_array,
    columns_from_values,
    is_scores,
)
from longtail.readers.formats.table import Column, Table

_WRAPPER = r"(?:tensor|array|tf\.Tensor|(?:np|numpy)\.\w+)"
_STARTS_WRAPPED = re.compile(rf"[\[\s]*{_WRAPPER}\(")
# One value, and then any arguments such as `device='cuda:0'` or `shape=()`.
_WRAPPED_VALUE = rf"\b{_WRAPPER}\(\s*('[^']*'|[^,\[\]()]+)(?:,(?:[^()]|\([^()]*\))*)?\)"
_VECTOR = re.compile(rf"(?:{_WRAPPER}|DenseVector)?\(?[\[{{(]+\s*[-+.\d]")
_OBJECTS = re.compile(r"""\[*\s*\{\s*["']|\{\s*\w+:""")
_END = r"\s*([-+]?(?:inf|\d+\.?\d*(?:e[-+]?\d+)?))\s*"
_INTERVAL = re.compile(rf"\s*([\[(]){_END},{_END}([\])])\s*", re.IGNORECASE)
_TEXT_BYTES_AT_ONCE = 1 << 22


def unpack_text_cells(table: Table) -> Table:
    """A table with its printed tensors, vectors and objects replaced by their values."""
    columns: list[Column] = []
    unpacked_values = 0
    for column in table.columns:
        example = _first_filled_cell(column)
        if _STARTS_WRAPPED.match(example) or _OBJECTS.match(example):
            column = _unwrapped(column)
            example = _first_filled_cell(column)
        if _OBJECTS.match(example):
            unpacked_values += _count(column, "[,{]")
            limits.check_python_values(table.name, unpacked_values, "JSON in cells")
            values = [_literal(cell) for cell in column.values.to_pylist()]
            columns += columns_from_values(column.name, values, table.place)
        elif _VECTOR.match(example) and "[" in example and not _holds_intervals(column):
            columns += _text_vectors(table.name, column, table.place)
        else:
            columns.append(column)
    return replace(table, columns=columns)


def _first_filled_cell(column: Column) -> str:
    cells = (column.cell(row) for row in range(min(len(column), 20))) if column.is_text else ()
    return next(filter(None, cells), "")


def _count(column: Column, pattern: str) -> int:
    return int(pc.sum(pc.count_substring_regex(column.values, pattern)).as_py())


def _unwrapped(column: Column) -> Column:
    bare = pc.replace_substring_regex(column.values, _WRAPPED_VALUE, r"\1")
    return Column(column.name, pc.replace_substring_regex(bare, r"^'([^']*)'$", r"\1"))


def _holds_intervals(column: Column) -> bool:
    """Class names such as `[0, 10)`. Closed ones look like vectors, but never overlap."""
    cells = pc.unique(column.sample.values.filter(~column.sample.missing)).to_pylist()
    intervals = [found.groups() for cell in cells if (found := _INTERVAL.fullmatch(cell))]
    if len(intervals) < len(cells):
        return False
    if any(opening + closing != "[]" for opening, _, _, closing in intervals):
        return True
    spans = sorted((float(low), float(high)) for _, low, high, _ in intervals)
    return (
        len(spans) > 1
        and all(low < high for low, high in spans)
        and all(earlier[1] <= later[0] for earlier, later in pairwise(spans))
    )


def _literal(text: str | None) -> Any:
    for parse in (json.loads, ast.literal_eval):
        try:
            return parse((text or "").strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return text


def _text_vectors(name: str, column: Column, place: Place) -> list[Column]:
    if is_scores(column.name):  # every row must be as wide as the first
        limits.check_size(name, cells=len(column) * len(_pieces(column.values[:1]).flatten()))
    step = max(1, len(column) * _TEXT_BYTES_AT_ONCE // column.values.nbytes)
    widths_by_block, numbers_by_block = [], []
    for start in range(0, len(column), step):
        pieces = _pieces(column.values[start : start + step])
        widths_by_block.append(pc.list_value_length(pieces).to_numpy())
        numbers_by_block.append(Column(column.name, pieces.flatten()).parse_numbers())
        limits.check_size(name, cells=sum(map(len, numbers_by_block)))
    widths, numbers = np.concatenate(widths_by_block), np.concatenate(numbers_by_block)
    width = int(np.median(widths))
    with_words = np.searchsorted(np.cumsum(widths), np.flatnonzero(np.isnan(numbers)), "right")
    bad = np.concatenate([np.flatnonzero(widths != width), with_words])
    if not len(bad):
        return columns_from_array(column.name, numbers.reshape(-1, width))
    if not is_scores(column.name):
        return [column]  # prose or tokens, which no model is read from
    raise bad_vector(place(int(bad.min())), column.name, column.cell(int(bad.min())), width)


def _pieces(cells: Any) -> Any:
    """For each cell, a list of what stands between its brackets."""
    inner = pc.replace_substring_regex(pc.fill_null(cells, ""), r"(?s)^[^\[]*\[+|\].*$", "")
    return pc.utf8_split_whitespace(pc.utf8_trim_whitespace(pc.replace_substring(inner, ",", " ")))
