"""Deciding what kind of number a model's scores are, and checking that they are that."""

from collections.abc import Callable

import numpy as np

from longtail.errors import InputError
from longtail.predictions import KINDS, Array, Kind
from longtail.readers import headers

ROUNDING = 0.11
"""How far from 1 a row of rounded probabilities may sum."""
EXACT = 1e-9
"""Rows this close to 1 are left as given, so that ties with a threshold survive."""
Complain = Callable[[int, int | None, str], InputError]
"""Makes the error for a row, a score within it (or the whole row) and a fault."""


def check_kind(kind: str | None) -> Kind | None:
    if kind is not None and kind not in KINDS:
        raise InputError(f"There is no kind '{kind}'. Choose from {', '.join(KINDS)}.")
    return kind


def kind_from_header(title: str) -> Kind | None:
    words = set(headers.words(title))
    if words & headers.LOGIT_WORDS:
        return "logit"
    if words & {"logprob", "logprobs", "logp"} or (
        "log" in words and words & headers.PROBABILITY_WORDS
    ):
        return "log-probability"
    return "probability" if words & (headers.PROBABILITY_WORDS - {"confidence", "conf"}) else None


def guess_per_class(scores: Array, title: str, complain: Complain) -> tuple[Kind, str]:
    """The kind, and why."""
    said = kind_from_header(title)
    if said in ("logit", "log-probability"):
        return said, "the header says so"
    totals, negative = scores.sum(axis=1), scores.min(axis=1) < -1e-6
    for whole in (1, 100):
        fits = (np.abs(totals / whole - 1) <= ROUNDING) & ~negative
        if fits.all():
            return "probability", f"each row sums to about {whole}"
        # One mistyped cell must not turn a file of probabilities into logits.
        if np.mean((np.abs(totals / whole - 1) <= 0.02) & ~negative) >= 0.7:
            row = int(np.argmin(fits))
            fault = "include a negative one" if negative[row] else f"sum to {totals[row]:.6g}"
            raise complain(
                row,
                None,
                f"its scores {fault}, while other rows are probabilities that sum to {whole}. "
                f"Correct the row, or say what the scores are with `--kind`.",
            )
    if scores.max() <= 1e-6:
        totals = np.exp(np.logaddexp.reduce(scores, axis=1))  # without a second matrix
        if (np.abs(totals - 1) <= ROUNDING).all():
            return "log-probability", "each row's exponentials sum to about 1"
    if not negative.any() and scores.max() <= 1:
        return "probability", "they lie within 0 to 1; rows were rescaled to sum to 1"
    return "logit", "its rows are not probabilities"


def guess_lone(score: Array, title: str) -> tuple[Kind, str]:
    said = kind_from_header(title)
    if said in ("logit", "log-probability"):
        return said, "the header says so"
    inside = (score >= -1e-6) & (score <= 1 + 1e-4)
    if inside.all():
        return "probability", "it lies within 0 to 1"
    if said and (inside.mean() >= 0.7 or _are_percentages(score)):
        return "probability", "the header says so"
    return "score", "it goes outside 0 to 1, so it only ranks"


def _are_percentages(score: Array) -> bool:
    return bool(score.min() >= 0 and score.max() <= 100 and (score > 1.5).mean() > 0.3)


def in_percent(scores: Array, kind: Kind) -> bool:
    """Whether 2-D scores are probabilities that run to 100."""
    if kind not in ("probability", "confidence"):
        return False
    totals = scores.sum(axis=1)
    if scores.shape[1] == 1:
        return _are_percentages(totals)
    return bool((np.abs(totals - 100) <= 100 * ROUNDING).all())


def validate(scores: Array, kind: Kind, complain: Complain) -> Array:
    """Refuse impossible values, and make each row of probabilities sum to 1, in place. 2-D."""

    def refuse(bad: Array, fault: str) -> None:
        if bad.any():
            row, position = np.unravel_index(np.argmax(bad), bad.shape)
            raise complain(int(row), int(position), fault)

    lone = scores.shape[1] == 1
    if kind in ("logit", "log-probability") and not lone:
        refuse(scores > 1e25, "is too large to be a score. Correct the cell or remove the row.")
        refuse(
            np.isinf(scores.max(axis=1, keepdims=True)), "leaves no class possible. Remove the row."
        )
        return scores
    if kind == "log-probability":
        refuse(scores > 1e-6, "is above 0, so it is no log-probability. Choose another `--kind`.")
        return np.minimum(scores, 0)
    too_large = (scores > 1e25) | (scores < -1e25)
    refuse(too_large, "is too large to be a score. Correct the cell or remove the row.")
    if kind not in ("probability", "confidence"):
        return scores
    outside = (scores < -1e-6) | (scores > 1 + (1e-4 if lone else ROUNDING))
    refuse(
        outside, "is not a probability from 0 to 1. Correct the cell, or choose another `--kind`."
    )
    if lone:
        return np.asarray(np.clip(scores, 0, 1))
    np.maximum(scores, 0, out=scores)
    totals = scores.sum(axis=1, keepdims=True)
    refuse(totals == 0, "and the rest of its row are all 0. Correct or remove the row.")
    scores /= np.where(np.abs(totals - 1) > EXACT, totals, 1)
    return scores


def two_columns(score: Array, kind: Kind, position: int) -> Array:
    """A lone score for the class at `position`, as a score for each of two classes."""
    if kind == "log-probability":
        with np.errstate(divide="ignore"):
            other = np.log1p(-np.exp(score))
    else:
        other = {"probability": 1 - score, "score": -score}.get(kind, np.zeros(len(score)))
    return np.column_stack([other, score] if position else [score, other])
