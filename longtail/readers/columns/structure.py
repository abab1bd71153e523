"""Columns that tie rows together: a split into training and test rows, and people's ids."""

import numpy as np
import pandas as pd

from longtail.names import plain_spelling
from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.formats.table import Column

PART_OF_WORD = {
    **dict.fromkeys(("train", "training", "ignored"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev", "tune", "tuning", "calib",
                     "calibration"), "validation"),
    **dict.fromkeys(("test", "testing", "holdout", "hold out", "held out", "heldout", "eval",
                     "evaluation", "public", "private"), "test"),
}  # fmt: skip
BESIDE_SPLIT = {"is", "in", "for", "set", "flag", "cv", "k", "id", "data", "row", "split"}
MOST_PARTS = 20
FEWEST_UNNAMED = 10
"""With fewer values, a bare `subject` may be a school's."""


def parts_by_value(column: Column) -> dict[str, str | None]:
    """The part that each of a column's values names: train, validation, test or None."""
    if flagged := flagged_part(column):
        others = "test" if flagged == "train" else "train"
        return {
            n: flagged if plain_spelling(n) in ("1", "yes") else others for n in column.labels.names
        }
    parts = {name: _part_in(name) for name in column.labels.names}
    if any(headers.says(name, {"test"}) for name in parts):  # as Hugging Face means `eval`
        parts |= {name: "validation" for name in parts if name.casefold() == "eval"}
    return parts


def _part_in(name: str) -> str | None:
    """
    >>> _part_in("Training"), _part_in("PublicTest"), _part_in("dev set"), _part_in("contest")
    ('train', 'test', 'validation', None)
    """
    said = [word for word in headers.words(name) if not word.isdigit() and word != "set"]
    return next(filter(None, map(PART_OF_WORD.get, (" ".join(said), *said))), None)


def flagged_part(column: Column) -> str | None:
    """The part that a flag such as `is_test` marks."""
    said = set(headers.words(column.name)) - BESIDE_SPLIT
    plain = {"train", "training", "test", "testing", "val", "valid", "validation", "holdout"}
    if column.is_vector or len(said) != 1 or not said <= plain:
        return None
    is_flag = set(map(plain_spelling, column.labels.names)) in ({"0", "1"}, {"no", "yes"})
    return _part_in(said.pop()) if is_flag else None


def is_plain_flag(column: Column) -> bool:
    """Whether a flag's header leaves no doubt. A bare `test` may be a blood test."""
    said = set(headers.words(column.name))
    return len(said) > 1 and "valid" not in said


def names_a_person(column: Column) -> bool:
    """Whether a column holds people's ids, as `patient_id` does."""
    said = set(headers.words(column.name))
    is_named = said & headers.PEOPLE and said <= headers.PEOPLE | headers.NUMBERING
    if column.is_vector or not is_named or column.fractional:
        return False
    return bool(said & headers.NUMBERING) or column.distinct_count >= FEWEST_UNNAMED


def groups_in(column: Column) -> Array:
    """Each row's group, as a number. A row with an empty cell is a group of its own."""
    codes = pd.factorize(column.keys)[0]
    return np.where(column.missing, -1 - np.arange(len(codes)), codes)
