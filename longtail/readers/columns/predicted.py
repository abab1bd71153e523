"""Columns of predicted classes: which they are, and whether they speak the truth's language."""

from collections.abc import Sequence

import numpy as np

from longtail.errors import InputError
from longtail.notes import Note
from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.columns.evidence import (
    agreement,
    could_hold_classes,
    is_copy,
    is_recoding,
    marks,
    share_named,
)
from longtail.readers.columns.names import ClassFinder, plain_spelling
from longtail.readers.formats.table import Column
from longtail.readers.limits import MAX_MODELS
from longtail.text import quoted, sorted_classes


def says_predicted_class(header: str) -> bool:
    """Beside the truth, a second column called `label` or `class` is the model's."""
    words = set(headers.words(header))
    if "correct" in words or words & (headers.SCORE_WORDS - headers.PREDICTION_WORDS):
        return False
    return bool(words & headers.PREDICTION_WORDS) or headers.truth_tier(header) is not None


def holds_words(column: Column) -> bool:
    """A feature can be 0 or 1, or yes or no, by chance. It is not 'cat' or 'dog' by chance."""
    names = set(map(plain_spelling, column.labels.classes))
    return not column.numeric and not names <= {"0", "1", "yes", "no", "y", "n"}


def class_columns(columns: Sequence[Column], truth: Column, chosen: bool) -> list[Column]:
    """The columns that may hold predicted classes. `chosen` says that the user named them all."""
    find = ClassFinder(truth.labels.names)
    columns = [c for c in columns if could_hold_classes(c) and not (c.numeric and find(c.name))]
    alike = [c for c in columns if _has_same_classes(c, truth, chosen)]
    if not chosen:
        alike = _without_flags(alike, truth)
    if any(says_predicted_class(column.name) or holds_words(column) for column in alike):
        return alike
    # Predictions in another coding are kept, so that the message can say so.
    return [c for c in columns if c in alike or _is_coded_otherwise(c, truth)]


def _has_same_classes(column: Column, truth: Column, chosen: bool) -> bool:
    if headers.says(column.name, headers.PREDICTION_WORDS):
        return share_named(column, truth) > 0
    if headers.is_bookkeeping(column.name) and not chosen:
        return False
    return share_named(column, truth) >= (0.8 if holds_words(column) else 1)


def _is_coded_otherwise(column: Column, truth: Column) -> bool:
    few = not column.numeric or len(column.labels.classes) <= len(truth.labels.classes)
    said = headers.says(column.name, headers.PREDICTION_WORDS)
    # `label` may only spell the truth out, or be a feature with classes of its own.
    is_a_second_label = (
        headers.words(column.name) == ("label",)
        and len(column.labels.classes) == len(truth.labels.classes)
        and not is_recoding(column, truth)
    )
    is_answer = (said and few and says_predicted_class(column.name)) or is_a_second_label
    return is_answer and share_named(column, truth) == 0


def _without_flags(columns: Sequence[Column], truth: Column) -> list[Column]:
    """With classes 0 and 1, a right-or-wrong flag and the prediction each look like the other's
    flag. So the header decides, and then the order: a flag is worked out last."""
    kept: list[Column] = []
    answers: list[Array] = []
    for column in sorted(columns, key=lambda c: not says_predicted_class(c.name)):
        could_be_flag = len(column.labels.classes) <= 2 and not holds_words(column)
        if could_be_flag and headers.says(column.name, {"correct"}):
            continue
        is_too_many = len(kept) > 2 * MAX_MODELS  # they are features, whichever are flags
        if could_be_flag and not is_too_many and any(marks(column, right) for right in answers):
            continue
        kept.append(column)
        right = agreement(column, truth)
        if len(answers) < MAX_MODELS and len(column.labels.classes) > 1 and not right.all():
            answers.append(right)
    kept.sort(key={column: place for place, column in enumerate(columns)}.__getitem__)
    not_copies = [c for c in kept if says_predicted_class(c.name) or not is_copy(c, truth)]
    return not_copies or kept


def check_coding(file: str, predicted: Column, truth: Column) -> list[Note]:
    """Refuse predictions that number or name the classes in another way than the truth does."""
    in_truth, in_predictions = ClassFinder(truth.labels.names), ClassFinder(predicted.labels.names)
    strays = sorted_classes(name for name in predicted.labels.classes if not in_truth(name))
    never_predicted = [name for name in truth.labels.classes if not in_predictions(name)]
    shift = _better_shift(predicted, truth)
    clash = (
        f"'{predicted.name}' predicts {quoted(sorted_classes(predicted.labels.classes))}, but "
        f"'{truth.name}' holds {quoted(sorted_classes(truth.labels.classes))}."
    )
    two_codings = never_predicted and (len(truth.labels.classes) == 2 or shift)
    if strays and (two_codings or len(strays) == len(predicted.labels.classes)):
        raise InputError(f"{file}: {clash} Use the same class names in both.")
    if shift:
        message = f"{clash} They agree far better with {shift:+d} added to each prediction."
        return [Note("shifted_classes", message, "warning", file=file)]
    if strays:
        message = (
            f"'{predicted.name}' predicts {quoted(strays)}, which no row of '{truth.name}' holds. "
            f"Those rows count as wrong."
        )
        return [Note("stray_predictions", message, "warning", file=file)]
    return []


def _better_shift(predicted: Column, truth: Column) -> int:
    """1 or -1 if one of them seems to count from 0 and the other from 1. Else 0."""
    if not predicted.numeric or not truth.numeric:
        return 0
    gaps = truth.numbers - predicted.numbers
    for shift in (1, -1):
        starts_apart = np.nanmin(truth.numbers) - np.nanmin(predicted.numbers) == shift
        several = len(predicted.labels.classes) > 1
        if starts_apart and several and np.sum(gaps == shift) > np.sum(gaps == 0):
            return shift
    return 0
