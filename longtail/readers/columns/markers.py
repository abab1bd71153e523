"""Tidying the truth: one spelling for each class, and no class that only means 'no label'."""

from collections.abc import Sequence

import numpy as np

from longtail.notes import Note
from longtail.readers import headers
from longtail.readers.columns.evidence import could_hold_classes, is_copy, share_named
from longtail.readers.columns.families import splits, unnamed_families
from longtail.readers.columns.names import ClassFinder, plain_spelling, relabelled, usual_spellings
from longtail.readers.formats.table import Column, Table
from longtail.readers.options import OFF
from longtail.text import count, quoted, sorted_classes

MARKER_WORDS = {"unknown", "unk", "unlabeled", "unlabelled", "ignore", "missing"}
IGNORE_INDEX = "-100"
"""PyTorch's and Hugging Face's marker, which is never a class."""


def with_one_spelling(table: Table, truth: Column) -> tuple[Column, list[Note]]:
    """Scores can show that two spellings are two classes, as ImageNet's two cardigans are."""
    spelling, notes = usual_spellings(table.name, truth.labels.classes, truth.labels)
    merged = {name: usual for name, usual in spelling.items() if name != usual}
    if not merged or len(spelling) in _score_widths(table):
        return truth, []
    scored = _names_in_headers(table)
    if any(name in scored and usual in scored for name, usual in merged.items()):
        return truth, []
    return relabelled(truth, merged), notes


def without_markers(table: Table, truth: Column, asked: Sequence[str]) -> tuple[Column, list[Note]]:
    """Rows marked `-100`, `unknown` and the like lose their label. `asked` replaces the guess."""
    if asked:
        return _without_those_asked(table, truth, asked)
    markers = _guessed(table, truth)
    if not markers:
        return truth, []
    rows = int(np.sum(truth.labels.indices(dict.fromkeys(markers, 0)) == 0))
    message = (
        f"{quoted(markers)} in '{truth.name}' was taken to mean no label, since no score or "
        f"prediction names it. That leaves out {count(rows, 'row')}. If it is a class, use "
        f"`--no-label none`."
    )
    notes = [Note("no_label_marker", message, "warning", file=table.name)]
    return relabelled(truth, dict.fromkeys(markers, "")), notes


def likely_markers(classes: frozenset[str]) -> list[str]:
    """The values that look like markers, if at least two classes are left without them."""
    numbers = sorted(int(name) for name in classes if name.isdecimal())
    outliers = set()
    if len(numbers) > 2 and numbers[-1] >= max(99, 10 * numbers[-2]) and numbers[0] <= 1:
        outliers.add(str(numbers[-1]))  # such as 255 or 999
    negatives = [name for name in classes if name[0] == "-" and name[1:].isdecimal()]
    outliers |= {name for name in negatives if len(negatives) == 1 or int(name) <= -9}
    words = [name for name in classes if not name.lstrip("-").replace(".", "").isdecimal()]
    if len(words) == 1 and not words[0][0].isdigit():  # as `TBD` among 0 and 1, but not `3+`
        outliers.add(words[0])
    found = [name for name in classes if name in outliers or plain_spelling(name) in MARKER_WORDS]
    if len(classes) - len(found) < 2:
        found = [name for name in found if name == IGNORE_INDEX]
    return list(sorted_classes(found))


def called_none(truth: Column) -> list[str]:
    """Of the ways to write a missing value, this one is also an ordinary name for a class."""
    return [name for name in truth.labels.names if name.casefold() == "none"]


def _guessed(table: Table, truth: Column) -> list[str]:
    markers = likely_markers(truth.labels.classes)
    if not markers:
        return []
    has_a_score_each = len(truth.labels.classes) in _score_widths(table)
    named = _names_in_headers(table)
    for column in table.columns:
        if _could_be_predictions(column, truth):
            named |= column.labels.classes
    named = set(map(plain_spelling, named))
    return [
        name
        for name in markers
        if name == IGNORE_INDEX or not (has_a_score_each or plain_spelling(name) in named)
    ]


def _could_be_predictions(column: Column, truth: Column) -> bool:
    if not could_hold_classes(column):
        return False
    if headers.says(column.name, headers.PREDICTION_WORDS):
        return True
    return share_named(column, truth) >= 0.9 and not is_copy(column, truth)


def _without_those_asked(
    table: Table, truth: Column, asked: Sequence[str]
) -> tuple[Column, list[Note]]:
    """One list serves several files, so a value that this one lacks is only warned of."""
    find = ClassFinder(truth.labels.names)
    markers = [name for value in asked if value != OFF and (name := find(value))]
    if markers or OFF in asked:
        return relabelled(truth, dict.fromkeys(markers, "")), []
    message = (
        f"'{truth.name}' has no value {quoted(asked, last='or')} for `--no-label`. It holds "
        f"{quoted(sorted_classes(truth.labels.classes))}."
    )
    truth, guessed = without_markers(table, truth, asked=())
    return truth, [Note("no_label_absent", message, "warning", file=table.name), *guessed]


def _names_in_headers(table: Table) -> set[str]:
    """Every class name that the table's score columns might be called after."""
    titles = (column.name for column in table.columns if column.fractional)
    return {middle for title in titles for _, middle, _ in splits(title)} | set(table.class_names)


def _score_widths(table: Table) -> set[int]:
    """How many classes the scores are for, where they go by position."""
    fractions = [column for column in table.columns if column.fractional]
    numbered = [
        family
        for family in unnamed_families(fractions)
        if family.sums_to_one and all(name.isdigit() for name in family.names)
    ]
    vectors = [column for column in table.columns if column.is_vector and not table.class_names]
    return {len(family.columns) for family in numbered} | {c.values.shape[1] for c in vectors}
