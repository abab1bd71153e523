"""A column that says which rows were for training, for validation and for testing."""

import re
from dataclasses import replace
from typing import Literal

import numpy as np

from longtail.errors import InputError
from longtail.readers import headers
from longtail.readers.columns.names import plain_spelling
from longtail.readers.columns.predicted import holds_words, says_predicted_class
from longtail.readers.formats.table import Column
from longtail.readers.options import Options
from longtail.readers.rows.rows import Rows, is_off
from longtail.text import count, quoted, sorted_classes

Part = Literal["unused", "validation", "test"]
_PARTS: dict[Part, str] = {
    "unused": "train|training|ignored",
    "validation": "val|valid|validation|validate|dev|tune|tuning|calib|calibration",
    "test": "test|testing|holdout|hold out|held out|heldout|eval|evaluation|public|private",
}
_PLAINEST_NAMES = {"train", "test", "val", "valid", "holdout"}
_SPLIT_NAMES = {"train", "training", "validation", "holdout"}
"""These tell even beside an unknown word, where `test` may stand beside `control`."""


def part_named(name: str) -> Part | None:
    """
    >>> part_named("1_Training"), part_named("val set"), part_named("test2"), part_named("contest")
    ('unused', 'validation', 'test', None)
    """
    phrase = " ".join(word for word in headers.words(name) if not word.isdigit())
    matches = (part for part, said in _PARTS.items() if re.fullmatch(f"({said})( set)?", phrase))
    return next(matches, None)


def holds_split_names(column: Column) -> bool:
    if column.is_vector or column.numeric or column.sample.distinct_count > 12:
        return False
    if says_predicted_class(column.name) or headers.truth_tier(column.name) is not None:
        return False
    parts = [part_named(name) for name in column.labels.names]
    # `public` and `private`, or `valid` alone, are as likely a feature's values or a model's.
    telling = len(set(parts)) > 1 or headers.says(column.name, {"usage", *headers.STACKING})
    return all(parts) and telling


def split_rows(rows: Rows, options: Options) -> tuple[Rows, Rows | None]:
    """Training rows are left out. With no test rows, the validation rows are the ones scored."""
    column = _split_column(rows, options.split_column)
    if column is None:
        return rows if options.split_column else _with_doubt(rows), None
    rows = rows.with_role("split", column)
    names: dict[Part | None, list[str]] = {part: [] for part in _PARTS}
    for name, part in _parts_of(column).items():
        names[part].append(name)
    scored = names["test"] or names["validation"]
    tuning = names["validation"] if names["test"] else []
    if not scored:
        message = (
            f"'{column.name}' says that every row is {quoted(names['unused'])}. A model's "
            f"results on its own training rows are too good."
        )
        return rows.with_note("training_rows", message, "warning"), None
    if not tuning and not names["unused"]:
        return rows, None

    def rows_called(some: list[str]) -> Rows:
        return rows.take(np.flatnonzero(column.labels.indices(dict.fromkeys(some, 0)) == 0))

    test, validation = rows_called(scored), rows_called(tuning) if tuning else None
    left_out = len(rows) - len(test) - len(validation or ())
    message = f"by '{column.name}', the {count(len(test), 'row')} of {quoted(scored)} are scored"
    if validation:
        message += f"; the {len(validation):,} of {quoted(tuning)} are validation rows"
    if left_out:
        message += f"; the {left_out:,} of {quoted(names['unused'])} are left out"
    test = replace(test, left_out=rows.left_out + left_out)
    # `dev` and `test` may as well name two servers.
    is_said = _says_split(column) and not headers.says(column.name, {"stage", "phase"})
    is_sure = options.split_column or names["unused"] or is_said
    if is_sure or "dev" not in map(str.casefold, tuning):
        return test.with_note("split_column", f"{message}."), validation
    message += ". To score them all, use `--split-column none`."
    return test.with_note("split_column", message, "warning"), validation


def _says_split(column: Column) -> bool:
    return headers.STACKING.get(" ".join(headers.words(column.name))) == "split"


def _parts_of(column: Column) -> dict[str, Part | None]:
    """By each value's name, or by the header of a flag such as `is_test`."""
    names = sorted_classes(column.labels.names)
    flagged = next(filter(None, map(part_named, headers.words(column.name))), None)
    if flagged is None or not set(map(plain_spelling, names)) <= {"0", "1"}:
        parts = {name: part_named(name) for name in names}
        if any(headers.says(name, {"test"}) for name in names):  # as Hugging Face means `eval`
            parts |= {name: "validation" for name in names if name.casefold() == "eval"}
        return parts
    others: Part = "test" if flagged == "unused" else "unused"
    return {name: flagged if plain_spelling(name) == "1" else others for name in names}


def _with_doubt(rows: Rows) -> Rows:
    for column in filter(_hints_at_a_split, rows.free):
        fix = "Call them train, validation and test"
        if all(_parts_of(column).values()):
            fix = "Name it with `--split-column COLUMN`"
        message = (
            f"'{column.name}' may say which rows are for testing, but all were scored together: "
            f"{quoted(sorted_classes(column.labels.classes))}. {fix}, or end this warning with "
            f"`--split-column none`."
        )
        return rows.with_note("pooled_rows", message, "warning")
    return rows


def _hints_at_a_split(column: Column) -> bool:
    """As `is_test` does, or a `split` with values that are not all known."""
    if column.is_vector or column.fractional or not 2 <= column.sample.distinct_count <= 12:
        return False
    parts = {part_named(word) for name in column.labels.names for word in headers.words(name)} - {
        None
    }
    if _says_split(column):  # with more values than three, it numbers folds
        is_plain = headers.words(column.name) == ("split",) and len(column.labels.names) <= 3
        return bool(parts) or is_plain
    if says_predicted_class(column.name):
        return False
    names = column.labels.classes
    one_of_two = len(names) == 2 and any(headers.says(name, _SPLIT_NAMES) for name in names)
    if one_of_two or {"unused", "test"} <= parts:
        return True
    is_a_flag = len(column.labels.classes) == 2 and not holds_words(column)
    is_output = headers.says(column.name, headers.SCORE_WORDS | {"y", "label"})
    return is_a_flag and not is_output and headers.says(column.name, _PLAINEST_NAMES)


def _split_column(rows: Rows, named: str | None) -> Column | None:
    if is_off(named, rows.table):
        return None
    if named:
        column = rows.table.find(named, "`--split-column`")
        unknown = (
            [] if column.is_vector else [n for n, part in _parts_of(column).items() if not part]
        )
        if unknown or column.is_vector:
            raise InputError(
                f"{rows.table.name}: `--split-column` needs train, validation or test in every "
                f"row, but '{column.name}' holds {quoted(sorted_classes(unknown)) or 'arrays'}."
            )
        return column
    found = [
        column
        for column in rows.free
        if holds_split_names(column) and column.labels.classes != rows.truth.labels.classes
    ]
    if len(found) > 1:
        raise InputError(
            f"{rows.table.name}: {quoted((c.name for c in found), last='or')} could say which "
            f"rows are for testing. Choose with `--split-column COLUMN`."
        )
    return found[0] if found else None
