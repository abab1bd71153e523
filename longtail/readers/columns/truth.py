"""Finding the column of true classes."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from longtail.errors import InputError
from longtail.notes import Note
from longtail.readers import headers
from longtail.readers.columns.families import named_families
from longtail.readers.formats.table import Column, Labels, Table
from longtail.readers.limits import MAX_CLASSES, check_classes
from longtail.text import quoted


def could_hold_classes(column: Column) -> bool:
    if column.is_vector or column.fractional or column.sample.missing.all():
        return False
    distinct = column.sample.distinct_count
    return (
        distinct < len(column.sample) or distinct < 20
    ) and column.distinct_count <= 2 * MAX_CLASSES


def find_truth(table: Table, named: str | None, reserved: Sequence[Column] = ()) -> Column:
    """`reserved` columns have been given another job by the user."""
    column = table.find(named, "`--truth`") if named else _guess(table, reserved)
    return as_classes(table, column)


def as_classes(table: Table, column: Column) -> Column:
    if column.is_vector:
        values = column.values
        if values.ndim > 2 or not (
            np.isin(values, (0, 1)).all() and (values.sum(axis=1) == 1).all()
        ):
            raise InputError(
                f"{table.name}: '{column.name}' has several values a row and is not one-hot. "
                f"Longtail needs exactly one true class a row."
            )
        column = Column(column.name, values.argmax(axis=1))
    if column.distinct_count > 2 * MAX_CLASSES:  # too many to be worth merging spellings first
        check_classes(table.name, column.name, column.distinct_count)
    check_classes(table.name, column.name, len(column.labels.classes))
    return column


def usual_spellings(
    file: str, names: Collection[str], truth: Labels
) -> tuple[dict[str, str], list[Note]]:
    """Each name's commonest spelling. 'Yes' and 'yes' are one class; 'A' and 'a' may be two."""
    rows = Counter(dict(zip(truth.names, np.bincount(truth.codes).tolist(), strict=True)))
    usual: dict[str, str] = {}
    spelling = {
        name: usual.setdefault(name.casefold() if len(name) > 1 else name, name)
        for name in sorted(names, key=lambda name: (-rows[name], name))
    }
    merged = sorted(name for name in names if spelling[name] != name)
    note = Note("merged_spellings", f"letter case was ignored in {quoted(merged)}.", file=file)
    return spelling, [note] if merged else []


def by_header(table: Table, columns: Sequence[Column]) -> Column | None:
    """The column with the most trusted of the known truth headers."""
    for tier in range(len(headers.TRUTH_TIERS)):
        # A column of scores may be called `True`, after its class.
        found = [c for c in columns if headers.truth_tier(c.name) == tier and not _holds_scores(c)]
        if len(found) > 1 and not any(c.is_vector for c in found):
            first = np.array(found[0].labels.names)[found[0].labels.codes]
            if any((np.array(c.labels.names)[c.labels.codes] != first).any() for c in found[1:]):
                raise _ambiguous(table, found)
        if found:
            return found[0]
    return None


def _holds_scores(column: Column) -> bool:
    if column.is_vector:
        return not np.isin(column.sample.values, (0, 1)).all()
    # So may a Kaggle submission's be called `target`.
    return column.fractional and (
        column.name.casefold() in ("true", "y", "correct")
        or column.distinct_count > len(column) / 2
    )


def _guess(table: Table, reserved: Sequence[Column]) -> Column:
    columns = [column for column in table.columns if column not in reserved]
    for column in columns:  # KNIME names the target in its other headers
        target = re.fullmatch(r"P \((.+?)=.*\)|Prediction \((.+)\)", column.name, re.IGNORECASE)
        for other in columns if target else ():
            if target and other.name.casefold() == (target[1] or target[2]).casefold():
                return other
    candidates = [
        column
        for column in columns
        if not headers.says(column.name, headers.SCORE_WORDS)
        and not headers.is_bookkeeping(column.name)
        and could_hold_classes(column)
    ]
    known = by_header(table, columns)
    if known is not None:
        return _unless_a_prediction(known, candidates, columns)

    numeric = [column for column in table.columns if column.numeric]
    predicted = [
        c
        for c in columns
        if headers.says(c.name, headers.PREDICTION_WORDS) and could_hold_classes(c)
    ]

    def named_by_scores(column: Column) -> bool:
        families = named_families([c for c in numeric if c is not column], column.labels.names)
        return any(covered > max(1, len(column.labels.classes) / 2) for _, covered in families)

    def named_by_predictions(column: Column) -> bool:
        return any(p.labels.classes & column.labels.classes for p in predicted)

    def two_classes(column: Column) -> bool:
        return len(column.labels.classes) == 2

    def has_several_classes(column: Column) -> bool:
        """`None` or `NA` counts as one when the predictions or a score column name it."""
        names = set(column.labels.names) - {""}
        return (
            len(column.labels.classes) > 1
            or any(len(names.intersection(p.labels.names)) > 1 for p in predicted)
            or any(covered > 1 for _, covered in named_families(numeric, names))
        )

    candidates = list(filter(has_several_classes, candidates))
    if predicted and not any(column.numeric for column in predicted):
        candidates = [c for c in candidates if named_by_predictions(c) or named_by_scores(c)]
    for test in (named_by_scores, named_by_predictions, two_classes):
        candidates = [column for column in candidates if test(column)] or candidates
    if len(candidates) > 1:
        raise _ambiguous(table, candidates)
    if not candidates:
        raise InputError(
            f"{table.name} has no column of true classes among "
            f"{quoted((column.name for column in table.columns), 8)}. Name it with "
            f"`--truth COLUMN`, or give the true classes in a second file with `--labels FILE`."
        )
    return candidates[0]


def _unless_a_prediction(known: Column, candidates: list[Column], columns: list[Column]) -> Column:
    """Some tools write their answer as `label`, and their confidence in it as `score`."""
    scores = [c for c in columns if c.name.casefold() == "score" and c.numeric]
    if known.name.casefold() != "label" or not scores or not could_hold_classes(known):
        return known
    twins = [
        column
        for column in candidates
        if column is not known
        and column.labels.classes == known.labels.classes
        and not headers.says(column.name, headers.PREDICTION_WORDS)
    ]
    confident = len(known.labels.classes) > 2 or np.nanmin(scores[0].numbers) >= 0.5
    return (
        twins[0] if len(twins) == 1 and confident and np.nanmax(scores[0].numbers) <= 1 else known
    )


def _ambiguous(table: Table, columns: Sequence[Column]) -> InputError:
    return InputError(
        f"{table.name}: the true classes could be in "
        f"{quoted((c.name for c in columns), last='or')}. "
        f"Choose with `--truth COLUMN`."
    )
