"""A file's other columns, such as an amount or a region, kept beside its cases.

A table may have thousands, and few are ever asked for. So no cell is copied or parsed until then.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from longtail.errors import InputError
from longtail.predictions import Array
from longtail.prices import HIGHEST_PRICE
from longtail.readers.formats.table import Column, Table, as_text
from longtail.text import quoted, shorten


@dataclass(frozen=True, eq=False)
class Part:
    """Some columns of one table. `rows` is each case's row in it, if not simply its position."""

    columns: tuple[Column, ...]
    file: str
    lines: Array | None = None
    rows: Array | None = None

    @classmethod
    def of(cls, table: Table, columns: list[Column], rows: Array | None = None) -> "Part":
        kept = tuple(column for column in columns if not column.is_vector)
        return cls(kept, table.name, table.lines, rows)

    def take(self, cases: Array) -> "Part":
        return Part(self.columns, self.file, self.lines, self.places(cases))

    def places(self, cases: Array) -> Array:
        return cases if self.rows is None else self.rows[cases]

    def line_numbers(self, cases: Array) -> Array:
        """As an editor or a spreadsheet numbers the file's rows."""
        places = self.places(cases)
        return places + 1 if self.lines is None else self.lines[places]

    def of_cases(self, column: Column) -> Column:
        return column if self.rows is None else column.take(self.rows)


@dataclass(frozen=True, eq=False)
class TableDetails:
    """The `Details` of cases that were read from tables. The model's own table comes first."""

    parts: tuple[Part, ...]
    id_name: str | None = None

    def take(self, rows: Array) -> "TableDetails":
        return TableDetails(tuple(part.take(rows) for part in self.parts), self.id_name)

    def with_parts(self, parts: tuple[Part, ...]) -> "TableDetails":
        """Of other tables of the same cases. Only the columns that are new here are added."""
        details = self
        for part in parts:
            known = set(details.names) | {details.id_name}
            if new := tuple(column for column in part.columns if column.title not in known):
                added = Part(new, part.file, part.lines, part.rows)
                details = TableDetails((*details.parts, added), self.id_name)
        return details

    @property
    def _columns(self) -> dict[str, tuple[Part, Column]]:
        found: dict[str, tuple[Part, Column]] = {}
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

    def _find(self, name: str, option: str) -> tuple[Part, Column]:
        columns = self._columns
        alike = (each for each in columns if each.casefold() == name.strip().casefold())
        if found := name if name in columns else next(alike, None):
            return columns[found]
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
            cell = column.cell(int(bad[0]))
            shown = f"'{shorten(cell, 60)}'" if cell else "an empty cell"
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
        labels = column.labels
        # Unlike a label, 'NA' or 'None' may well be a region or a plan.
        values = pd.Categorical.from_codes(labels.codes, labels.names)
        return pd.Series(values.remove_categories({""} & set(labels.names)), name=column.title)

    def lines(self, rows: Array) -> Array:
        return self.parts[0].line_numbers(rows)

    def frame(self, rows: Array) -> pd.DataFrame:
        def cells(part: Part, column: Column) -> object:
            values = column.take(part.places(rows)).values
            return values.to_pylist() if column.is_text else values

        return pd.DataFrame({name: cells(*found) for name, found in self._columns.items()})


def _as_money(column: Column) -> Column:
    """Without the currency signs that a spreadsheet saves with its numbers."""
    if not column.is_text or column.sample.numeric:
        return column
    return without_currency(column)


def without_currency(column: Column) -> Column:
    bare = pc.replace_substring_regex(as_text(column.values), r"\p{Sc}", "")
    return Column(column.name, bare, column.decimal_comma)


def _holds_quantities(column: Column) -> bool:
    """Codes such as 007 are names, and so are True and False."""
    if not column.is_text:
        return True
    sample = _as_money(column.sample)
    is_code = pc.match_substring_regex(as_text(sample.values), r"(?i)^\s*(0[0-9]|true|false)")
    if not sample.numeric or pc.any(is_code).as_py():
        return False
    unread = np.flatnonzero(np.isnan(_as_money(column).numbers))
    return not len(unread) or bool(column.take(unread).missing.all())
