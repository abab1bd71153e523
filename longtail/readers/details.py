"""A file's other columns, such as an amount or a region, kept beside its cases.

A table may have thousands, and few are ever asked for. So no cell is copied or parsed until then.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from longtail.errors import InputError
from longtail.names import places_of_header
from longtail.predictions import Array, Cases
from longtail.prices import HIGHEST_PRICE
from longtail.readers.formats.dates import dates_in
from longtail.readers.formats.table import Column, Table, as_text
from longtail.text import class_name, quoted

FEW_VALUES, MOST_VERSIONS = 30, 200
_CURRENCY = r"[A-Z]{0,2}\p{Sc}|\b(USD|EUR|GBP|CHF|JPY|CNY|KRW|INR|CAD|AUD)\b|^Rs\.?|원$"
_DECIMAL = re.compile(r"[0-9]+[.,][0-9]+")


@dataclass(frozen=True, eq=False)
class DetailColumns:
    """Some columns of one table. `rows` is each case's row in it, if not simply its position."""

    columns: tuple[Column, ...]
    file: str
    lines: Array | None = None
    rows: Array | None = None

    @classmethod
    def of(cls, table: Table, columns: list[Column], rows: Array | None = None) -> "DetailColumns":
        """Those of a table's `columns` that have one value a row."""
        kept = tuple(column for column in columns if not column.is_vector)
        return cls(kept, table.name, table.lines, rows)

    def take(self, cases: Array) -> "DetailColumns":
        """The same columns, for only these cases."""
        return DetailColumns(self.columns, self.file, self.lines, self.places(cases))

    def places(self, cases: Array) -> Array:
        """Each of these cases' row in the table, from 0."""
        return cases if self.rows is None else self.rows[cases]

    def line_numbers(self, cases: Array) -> Array:
        """Each of these cases' row in the file, as an editor or a spreadsheet numbers it."""
        places = self.places(cases)
        return places + 1 if self.lines is None else self.lines[places]

    def of_cases(self, column: Column) -> Column:
        """One of the columns, with a value for each case in order."""
        return column if self.rows is None else column.take(self.rows)


@dataclass(frozen=True, eq=False)
class TableDetails:
    """The `Details` of cases that were read from tables. The model's own table comes first."""

    parts: tuple[DetailColumns, ...]
    id_name: str | None = None

    def take(self, rows: Array) -> "TableDetails":
        return TableDetails(tuple(part.take(rows) for part in self.parts), self.id_name)

    def with_parts(self, parts: tuple[DetailColumns, ...]) -> "TableDetails":
        """These details, and any new columns from other tables of the same cases."""
        details = self
        for part in parts:
            known = set(details.names) | {details.id_name}
            if new := tuple(column for column in part.columns if column.title not in known):
                added = DetailColumns(new, part.file, part.lines, part.rows)
                details = TableDetails((*details.parts, added), self.id_name)
        return details

    @property
    def _columns(self) -> dict[str, tuple[DetailColumns, Column]]:
        found: dict[str, tuple[DetailColumns, Column]] = {}
        for part in self.parts:
            for column in part.columns:
                found.setdefault(column.title, (part, column))
        return found

    @property
    def names(self) -> list[str]:
        return [name for name in self._columns if name != self.id_name]

    @property
    def numeric_names(self) -> list[str]:
        columns = self._columns
        return [name for name in self.names if _as_money(columns[name][1].sample).numeric]

    def _find(self, name: str, option: str) -> tuple[DetailColumns, Column]:
        columns = self._columns
        if places := places_of_header(name, list(columns)):
            return list(columns.values())[places[0]]
        others = f"only {quoted(self.names, 12)}" if self.names else "none"
        raise InputError(
            f"{self.parts[0].file} has no column {quoted([name])} for {option}. Beside the truth "
            f"and the scores, it has {others}."
        )

    def title(self, name: str) -> str:
        return self._find(name, "`--cost`")[1].title

    def prices(self, name: str) -> Array:
        part, whole = self._find(name, "`--cost`")
        column = part.of_cases(whole)
        prices = column.numbers
        if np.isnan(prices).any():
            prices = _as_money(column).numbers
        if len(bad := np.flatnonzero(~((prices >= 0) & (prices < HIGHEST_PRICE)))):
            # The cell is not quoted, since a shared server's visitor can name any column.
            first = int(bad[0])
            shown = "a negative or huge number" if not np.isnan(prices[first]) else "this text"
            shown = shown if column.cell(first) else "an empty cell"
            more = f", here and in {len(bad) - 1:,} more" if len(bad) > 1 else ""
            raise InputError(
                f"{part.file}, row {part.line_numbers(bad[:1])[0]}, column {quoted([column.title])}"
                f": {shown} is no price. Give a number from 0 up{more}."
            )
        return prices

    def values(self, name: str) -> pd.Series:
        part, whole = self._find(name, "`--by`")
        column = part.of_cases(whole)
        if _holds_quantities(column):
            return pd.Series(_as_money(column).numbers, name=column.title)
        text = pc.utf8_trim_whitespace(column.values.cast("string"))
        typed = text.to_pandas().astype("category")
        dates = dates_in(typed, f"{part.file}, column {quoted([column.title])}")
        return (_as_codes(typed) if dates is None else dates).rename(column.title)

    def lines(self, rows: Array) -> Array:
        return self.parts[0].line_numbers(rows)

    def frame(self, rows: Array) -> pd.DataFrame:
        def cells(part: DetailColumns, column: Column) -> object:
            values = column.take(part.places(rows)).values
            return values.to_pylist() if column.is_text else values

        return pd.DataFrame({name: cells(*found) for name, found in self._columns.items()})


def has_columns(cases: Cases, names: Iterable[str]) -> bool:
    """Whether these columns are all there to serve as prices or segments."""
    known = cases.details.names if cases.details else []
    return all(places_of_header(name, known) for name in names)


def _as_money(column: Column) -> Column:
    """Without the currency signs that a spreadsheet saves with its numbers."""
    if not column.is_text or column.sample.numeric:
        return column
    return without_currency(column)


def without_currency(column: Column) -> Column:
    """A column as text without its currency signs and codes, such as $ and EUR."""
    bare = pc.replace_substring_regex(as_text(column.values), _CURRENCY, "")
    return Column(column.name, bare, column.decimal_comma)


def _as_codes(typed: pd.Series) -> pd.Series:
    """Unlike a label, 'NA' may well be a region, and the version 3.10 is not 3.1."""
    names = {
        text: text if _DECIMAL.fullmatch(text) else class_name(text) or None
        for text in typed.cat.categories
    }
    return typed.map(names).astype("category")


def _holds_versions(column: Column) -> bool:
    """Whether its decimals must stay as typed: there are few, or 3.10 stands beside 3.9."""
    if column.sample.distinct_count > MOST_VERSIONS:
        return False
    spellings = pc.unique(column.values).to_pandas()
    point = "[.,]" if column.decimal_comma else "[.]"
    decimals = spellings.str.extract(rf"^\s*[0-9]+{point}([0-9]+)\s*$")[0].dropna()
    if len(spellings) <= FEW_VALUES:
        return bool(decimals.str.contains("[1-9]").any())
    return bool(decimals.str.len().nunique() > 1 and decimals.str.fullmatch("[0-9]+0").any())


def _holds_quantities(column: Column) -> bool:
    """Codes such as 007 are names, and so are versions such as 3.10, and True and False."""
    if not column.is_text:
        return True
    sample = _as_money(column.sample)
    is_code = pc.match_substring_regex(as_text(sample.values), r"(?i)^\s*(0[0-9]|true|false)")
    if not sample.numeric or pc.any(is_code).as_py() or _holds_versions(column):
        return False
    unread = np.flatnonzero(np.isnan(_as_money(column).numbers))
    return not len(unread) or bool(column.take(unread).missing.all())
