"""A table whose cells are not yet interpreted. Each column can be read as numbers or as labels."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from longtail.errors import InputError
from longtail.names import places_of_header
from longtail.notes import Note
from longtail.predictions import Array
from longtail.readers.options import OFF
from longtail.text import class_name, quoted

MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "none", "null", "?", "-", "."})
SAMPLE = 2000
_NUMBER = r"^(?i)[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|inf(inity)?)$"
_GROUPED = r"^[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?%?$"


@dataclass(frozen=True, eq=False)
class Labels:
    """A column read as class names: `codes` is each row's place among `names`."""

    codes: Array
    names: tuple[str, ...]
    """Distinct, in no particular order. An empty cell is the name ''."""

    @cached_property
    def classes(self) -> frozenset[str]:
        """The names that are not a way to write 'missing'."""
        missing = MISSING - {"-"} if "+" in self.names else MISSING
        return frozenset(name for name in self.names if name.casefold() not in missing)

    def indices(self, index_of: dict[str, int]) -> Array:
        """Each row's class index, or -1."""
        return np.array([index_of.get(name, -1) for name in self.names], dtype=np.int32)[self.codes]

    def holds(self, names: Collection[str]) -> Array:
        """Whether each row has one of these names."""
        return np.array([name in names for name in self.names])[self.codes]


@dataclass(frozen=True, eq=False)
class Column:
    """A header and its cells, which are parsed as numbers or as labels on first use."""

    name: str
    values: Any
    """An Arrow array of text or booleans, or a NumPy array of numbers with one row a case."""
    decimal_comma: bool = False
    """Settles '1,234' when nothing else in the column does."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def title(self) -> str:
        """What a message calls it. A saved index has no header."""
        return self.name or "the index"

    @property
    def is_vector(self) -> bool:
        return isinstance(self.values, np.ndarray) and self.values.ndim > 1

    @property
    def is_text(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    def cell(self, row: int) -> str:
        """One cell as trimmed text, or "" if it is empty."""
        value = self.values[row].as_py() if self.is_text else self.values[row]
        return (
            ""
            if value is None or (not self.is_text and np.all(value != value))
            else str(value).strip()
        )

    def take(self, rows: Array) -> "Column":
        """The column with only these rows, in this order."""
        values = self.values.take(rows) if self.is_text else self.values[rows]
        return Column(self.name, values, self.decimal_comma)

    def has_same_values(self, other: "Column") -> bool:
        """Whether two columns hold the same cells, whatever their headers."""
        if self.is_text != other.is_text:
            return False
        if self.is_text:
            return bool(self.values.equals(other.values))
        return np.array_equal(self.values, other.values, equal_nan=True)

    @cached_property
    def sample(self) -> "Column":
        """Enough rows, from all over, to tell what sort of column this is."""
        if len(self) <= SAMPLE:
            return self
        return self.take(np.linspace(0, len(self) - 1, SAMPLE).astype(int))

    @cached_property
    def numbers(self) -> Array:
        """Each cell as a number, or NaN where it is empty or is not one."""
        return self.parse_numbers()

    def parse_numbers(self) -> Array:
        """The column's `numbers`, without keeping them in memory."""
        if not self.is_text:
            return np.asarray(self.values, dtype=np.float64)
        try:
            parsed = pc.cast(self.values, pa.float64())
        except pa.ArrowInvalid:
            parsed = pc.cast(_tidy_numbers(self.values, self.decimal_comma), pa.float64())
        return np.asarray(parsed.to_numpy(zero_copy_only=False))

    @cached_property
    def missing(self) -> Array:
        if not self.is_text:
            return np.asarray(np.isnan(self.values))
        text = pc.utf8_lower(pc.utf8_trim_whitespace(pc.fill_null(self.values, "")))
        return np.asarray(pc.is_in(text, pa.array(sorted(MISSING))).to_numpy(zero_copy_only=False))

    @cached_property
    def numeric(self) -> bool:
        """Whether most cells are numbers. A bad one is reported later, if the column is used."""
        if self.is_vector:
            return False
        read = int((~np.isnan(self.sample.numbers)).sum())
        return read > 0 and (
            read == len(self.sample) or 2 * read >= int((~self.sample.missing).sum())
        )

    @cached_property
    def fractional(self) -> bool:
        """Whether it holds numbers that are not whole, and so is unlikely to hold classes."""
        if not self.numeric:
            return False
        numbers = self.sample.numbers[np.isfinite(self.sample.numbers)]
        return bool((numbers != np.rint(numbers)).any())

    @cached_property
    def distinct_count(self) -> int:
        return len(self._encoded.dictionary)

    @property
    def codes(self) -> Array:
        """A number for each row, shared by the rows whose cells are the same."""
        return np.asarray(self._encoded.indices.to_numpy())

    @cached_property
    def _encoded(self) -> Any:
        values = self.values if self.is_text else pa.array(self.values, from_pandas=True)
        return values.dictionary_encode(null_encoding="encode")

    @cached_property
    def labels(self) -> Labels:
        spellings = self._encoded.dictionary.to_pylist()
        names = ["" if value is None else class_name(value) for value in spellings]
        position = {name: index for index, name in enumerate(dict.fromkeys(names))}
        merged = np.array([position[name] for name in names], dtype=np.int32)
        return Labels(merged[self.codes], tuple(position))

    @cached_property
    def keys(self) -> Array:
        """Values to join or group on. Unlike `labels`, this is quick for millions of them."""
        if not self.is_text:
            return np.asarray(self.values)
        text = pc.utf8_trim_whitespace(pc.fill_null(self.values, ""))
        if self.numeric:
            # pandas writes whole numbers as `7.0` once their column has had a gap.
            is_padded = self.cell(0).endswith(".0")
            digits = pc.replace_substring_regex(text, r"\.0$", "") if is_padded else text
            with suppress(pa.ArrowInvalid):
                return np.asarray(pc.cast(digits, pa.int64()).to_numpy())
        return np.asarray(text.to_numpy(zero_copy_only=False))


def as_text(values: Any) -> Any:
    """A column's values as Arrow text, with NaN as an empty cell."""
    if not isinstance(values, np.ndarray):
        return values
    return pa.array(values, from_pandas=True).cast(pa.string()).fill_null("")


def _tidy_numbers(text: Any, decimal_comma: bool) -> Any:
    """Rewrite numbers as people and locales spell them, and null the cells that are not numbers."""

    def swap(pattern: str, replacement: str) -> Any:
        return pc.replace_substring_regex(text, pattern, replacement)

    def any_match(cells: Any, pattern: str) -> bool:
        return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())

    if not any_match(text, r"(?i)[0-9]|inf"):  # words, of which a wide table has many columns
        return pa.nulls(len(text), pa.string())
    text = swap(r"^[\s\pZ']+|[\s\pZ]+$", "")
    text = swap(r"([0-9])[\pZ'\x{2019}]([0-9]{3}\b|%)", r"\1\2")
    text = swap(r"^[\x{2212}\x{2013}]|^\((.+)\)$", r"-\1")
    with_comma = text.filter(pc.match_substring_regex(text, r"^[-+]?[0-9.]*,[0-9]"))
    if len(with_comma):
        grouped = pc.all(pc.match_substring_regex(with_comma, _GROUPED)).as_py()
        if grouped and (any_match(text, r"[0-9]\.[0-9]") or not decimal_comma):
            text = swap(",", "")
        else:
            text = swap(r"\.([0-9]{3},)", r"\1")
            text = swap(",", ".")
    text = swap("%$", "e-2")  # exact, where dividing by 100 would round twice
    return pc.if_else(pc.match_substring_regex(text, _NUMBER), text, None)


@dataclass(frozen=True, eq=False)
class Table:
    """The named columns of one file, with at least one row."""

    name: str
    columns: Sequence[Column]
    lines: Array | None = None
    """Where each row is in the file, when that is not simply its position."""
    class_names: tuple[str, ...] = ()
    """Names that the file lists for the positions of its score vectors."""
    has_header: bool = True
    notes: list[Note] = field(default_factory=list)
    encoding: str | None = None
    """What the file was decoded from, if it is text with anything but ASCII in it."""
    target: str | None = None
    """The column that the file itself declares to be the label."""
    split: Column | None = None
    """Each row's part, where the table was joined from arrays such as `x_train` and `x_test`."""

    def __post_init__(self) -> None:
        if not self.columns or not len(self.columns[0]):
            raise InputError(f"{self.name} has no rows of data. Export it again with its rows.")

    def __len__(self) -> int:
        return len(self.columns[0])

    def take(self, rows: Array) -> "Table":
        """Some of the rows, which messages still call by their place in the file."""
        lines = rows + 1 if self.lines is None else self.lines[rows]
        return replace(self, columns=[column.take(rows) for column in self.columns], lines=lines)

    def place(self, row: int) -> str:
        """How a message names a row: by the file, and its number there."""
        return f"{self.name}, row {row + 1 if self.lines is None else self.lines[row]}"

    def get(self, name: str) -> Column | None:
        """The column with this header, in any letter case if none has it exactly, or else None."""
        places = places_of_header(name, [column.title for column in self.columns])
        if len(places) > 1:
            raise InputError(f"{self.name} has {len(places)} columns called '{name}'. Rename them.")
        return self.columns[places[0]] if places else None

    def find(self, name: str, option: str) -> Column:
        """The column that an `option` names. It is an error if there is none."""
        if (column := self.get(name)) is None:
            raise InputError(
                f"{self.name} has no column '{name}' for {option}. Its columns are "
                f"{quoted((column.name for column in self.columns), 12)}."
            )
        return column

    def is_off(self, name: str | None) -> bool:
        """Whether an option says `none`. A column that is really called so comes first."""
        return (name or "").casefold() == OFF and self.get(OFF) is None
