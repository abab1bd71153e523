"""From a model's columns of scores to checked numbers of a known kind. Errors name the cell."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from longtail.errors import InputError
from longtail.predictions import Array, Kind
from longtail.readers.formats.table import Column, Table
from longtail.text import shorten

ROUNDING = 0.11
"""How far from 1 a row of rounded probabilities may sum."""
EXACT = 1e-9
"""Rows this close to 1 are left as given, so that ties with a threshold survive."""
COLUMNS_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class ReadScores:
    """One model's scores as checked numbers of a known kind.

    Attributes:
        values: (rows, the model's columns).
        why: how the values showed their kind, if they did.
        blank: rows with neither a label nor any score. They are notes or spacers, not cases.
    """

    values: Array
    kind: Kind
    why: str
    blank: Array
    in_percent: bool


@dataclass(frozen=True, eq=False)
class _Cells:
    """Where a matrix of scores came from."""

    table: Table
    columns: Sequence[Column]

    def refuse(self, bad: Array, fault: str) -> None:
        """Name the first cell that is `bad`, if any is."""
        if not bad.any():
            return
        row, position = map(int, np.unravel_index(np.argmax(bad), bad.shape))
        column = self.columns[0] if len(self.columns) == 1 else self.columns[position]
        value = str(column.values[row, position]) if column.is_vector else column.cell(row)
        shown = f"'{shorten(value, 60)}'" if value else "an empty cell"
        raise InputError(f"{self.table.place(row)}, column '{column.name}': {shown} {fault}")


def read_scores(
    table: Table, columns: Sequence[Column], labelled: Array, kind: Kind | None
) -> ReadScores:
    """Parse and check one model's columns of scores. With no `kind`, the values decide it."""
    cells, values = _Cells(table, columns), _matrix(columns)
    unread = np.isnan(values)
    blank = unread.all(axis=1) & ~labelled
    if blank.any():
        values[blank], unread[blank] = values[np.argmax(labelled)], False
    cells.refuse(unread, "is not a number. Correct the cell or remove the row.")
    del unread

    why, is_lone = "", values.shape[1] == 1
    if kind is None:
        kind, why = _kind_of_lone(values) if is_lone else _kind_of_rows(table, values)
    if kind == "confidence" and is_lone and values.max() <= 1e-6 and values.min() < 0:
        values = np.exp(np.minimum(values, 0))
    in_percent = False
    if kind in ("probability", "confidence"):
        totals = values.sum(axis=1)
        in_percent = are_percentages(totals) if is_lone else np.allclose(totals, 100, ROUNDING)
    if in_percent:
        values /= 100
    return ReadScores(_checked(values, kind, cells), kind, why, blank, in_percent)


def _matrix(columns: Sequence[Column]) -> Array:
    """The only copy that is made, since it may be most of the memory in use."""
    if columns[0].is_vector:
        return np.array(columns[0].values, dtype=np.float64, order="C")
    values = np.empty((len(columns[0]), len(columns)))
    for start in range(0, len(columns), COLUMNS_AT_ONCE):  # writing one at a time is far slower
        block = [column.parse_numbers() for column in columns[start : start + COLUMNS_AT_ONCE]]
        values[:, start : start + len(block)] = np.transpose(block)
    return values


def _kind_of_lone(score: Array) -> tuple[Kind, str]:
    if score.min() >= -1e-6 and score.max() <= 1 + 1e-4:
        return "probability", "it lies within 0 to 1"
    return "score", "it goes outside 0 to 1, so it only ranks"


def _kind_of_rows(table: Table, scores: Array) -> tuple[Kind, str]:
    totals, negative = scores.sum(axis=1), scores.min(axis=1) < -1e-6
    for whole in (1, 100):
        fits = (np.abs(totals / whole - 1) <= ROUNDING) & ~negative
        if fits.all():
            return "probability", f"each row sums to about {whole}"
        # One mistyped cell must not turn a file of probabilities into logits.
        if np.mean((np.abs(totals / whole - 1) <= 0.02) & ~negative) >= 0.7:
            row = int(np.argmin(fits))
            fault = "include a negative one" if negative[row] else f"sum to {totals[row]:.6g}"
            raise InputError(
                f"{table.place(row)}: its scores {fault}, while other rows are probabilities that "
                f"sum to {whole}. Correct the row, or say what the scores are with `--kind`."
            )
    if scores.max() <= 1e-6:
        totals = np.exp(np.logaddexp.reduce(scores, axis=1))  # without a second matrix
        if (np.abs(totals - 1) <= ROUNDING).all():
            return "log-probability", "each row's exponentials sum to about 1"
    if not negative.any() and scores.max() <= 1:
        return "probability", "they lie within 0 to 1; rows were rescaled to sum to 1"
    return "logit", "its rows are not probabilities"


def are_percentages(score: Array) -> bool:
    """Whether scores lie from 0 to 100, and too many are above 1 for stray cells."""
    is_outside = (score < 0) | (score > 100)
    return bool(not is_outside.any() and (score > 1.5).mean() > 0.3)


def _checked(scores: Array, kind: Kind, cells: _Cells) -> Array:
    """Refuse impossible values, and make each row of probabilities sum to 1, in place."""
    is_lone = scores.shape[1] == 1
    too_large = "is too large to be a score. Correct the cell or remove the row."
    if kind in ("logit", "log-probability") and not is_lone:
        cells.refuse(scores > 1e25, too_large)
        is_impossible = np.isinf(scores.max(axis=1, keepdims=True))
        cells.refuse(is_impossible, "leaves no class possible. Remove the row.")
        return scores
    if kind == "log-probability":
        fault = "is above 0, so it is no log-probability. Choose another `--kind`."
        cells.refuse(scores > 1e-6, fault)
        return np.minimum(scores, 0)
    cells.refuse((scores > 1e25) | (scores < -1e25), too_large)
    if kind not in ("probability", "confidence"):
        return scores

    outside = (scores < -1e-6) | (scores > 1 + (1e-4 if is_lone else ROUNDING))
    fault = "is not a probability from 0 to 1. Correct the cell, or choose another `--kind`."
    cells.refuse(outside, fault)
    if is_lone:
        return np.asarray(np.clip(scores, 0, 1))
    np.maximum(scores, 0, out=scores)
    totals = scores.sum(axis=1, keepdims=True)
    cells.refuse(totals == 0, "and the rest of its row are all 0. Correct or remove the row.")
    scores /= np.where(np.abs(totals - 1) > EXACT, totals, 1)
    return scores


def put_in_order(values: Array, order: list[int]) -> None:
    """Reorder the columns in place, a block of rows at a time."""
    step = max(1, 1_000_000 // len(order))
    for start in range(0, len(values), step):
        values[start : start + step] = values[start : start + step, order]


def from_lone_score(score: Array, kind: Kind, position: int) -> Array:
    """A lone score for the class at `position`, as a score for each of two classes."""
    if kind == "log-probability":
        with np.errstate(divide="ignore"):
            other = np.log1p(-np.exp(score))
    else:
        other = {"probability": 1 - score, "score": -score}.get(kind, np.zeros(len(score)))
    return np.column_stack([other, score] if position else [score, other])


def from_confidence(confidence: Array, predicted: Array) -> Array:
    """With two classes, the winner's confidence gives the other's too. The winner stays ahead."""
    winner = np.maximum(confidence, 0.5 + 1e-9)
    second = np.where(predicted == 1, winner, 1 - winner)
    return np.column_stack([np.where(predicted == 1, 1 - winner, winner), second])
