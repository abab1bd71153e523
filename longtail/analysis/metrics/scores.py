"""A model's scores after adjustment, in the forms that metrics need. All in float64."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from itertools import pairwise
from typing import Literal

import numpy as np
from scipy.special import expit, logit

from longtail.predictions import Array, Predictions

Scale = Literal["probability", "log-odds", "raw"]
CERTAIN = 1e30
"""Stands in for infinite log-odds, so that they can be sorted, averaged and written as JSON."""
IMPOSSIBLE = -1e300
"""Stands in for a logit of minus infinity, which would turn differences into NaN."""
BLOCK_VALUES = 2**19
"""About how many scores are worked on at once. Each step of a formula copies that many."""


@dataclass(frozen=True, eq=False)
class Transform:
    """An adjustment of scores: `logits / temperature + offsets`."""

    offsets: Array | None = None
    temperature: float = 1.0

    @property
    def identity(self) -> bool:
        return self.offsets is None and self.temperature == 1

    def plus(self, offsets: Array) -> "Transform":
        """The same transform with more offsets added."""
        total = offsets if self.offsets is None else self.offsets + offsets
        return Transform(total if total.any() else None, self.temperature)


def log_sum_exp(logits: Array) -> Array:
    """The log of each row's sum of exponentials. SciPy's is several times slower."""
    if logits.shape[1] <= 2:
        return logits[:, 0] if logits.shape[1] == 1 else np.logaddexp(logits[:, 0], logits[:, 1])
    top = logits.max(axis=1)
    return np.asarray(top + np.log(np.exp(logits - top[:, None]).sum(axis=1)))


def finite(log_odds: Array) -> Array:
    """Log-odds with `CERTAIN` in place of infinity."""
    return np.asarray(np.clip(log_odds, -CERTAIN, CERTAIN))


def to_scale(threshold: float, scale: Scale) -> float:
    """A threshold, taken from the units that users see to those that scores are compared in."""
    return float(finite(logit(threshold))) if scale == "log-odds" else threshold


def from_scale(cut: float, scale: Scale) -> float:
    """A cut in the scores' units, as the threshold that users see."""
    return float(expit(cut)) if scale == "log-odds" else cut


def _by_blocks(compute: "Callable[[Scores], Array]") -> "Callable[[Scores], Array]":
    """For what each row has by itself: of a large matrix, only the result is ever held whole."""

    @wraps(compute)
    def assembled(scores: "Scores") -> Array:
        if not scores.blocks:
            return compute(scores)
        whole = None
        for rows in scores.blocks:
            part = compute(Scores(scores.predictions, scores.transform, scores.positive, rows))
            if whole is None:  # in the same memory order, which decides how later sums round
                whole = np.empty_like(part, shape=(len(scores.predictions.truth), *part.shape[1:]))
            whole[rows] = part
        assert whole is not None
        return whole

    return assembled


def _row_blocks(matrix: Array | None) -> list[slice]:
    """Empty for a small matrix. No block is a lone row, which NumPy may sum in another order."""
    if matrix is None or (count := min(matrix.size // BLOCK_VALUES, len(matrix) // 2)) < 2:
        return []
    edges = (len(matrix) * index // count for index in range(count + 1))
    return [slice(start, stop) for start, stop in pairwise(edges)]


class Scores:
    """One model's scores under a transform, in each form that a metric needs.

    It caches matrices, so it is short-lived, and results keep only what they derive.

    With `positive`, a mask over the classes, the task is the positive classes against the rest.
    With `rows`, it is a view of one block of a large matrix.
    """

    def __init__(
        self,
        predictions: Predictions,
        transform: Transform,
        positive: Array | None = None,
        rows: slice | None = None,
    ) -> None:
        self.predictions, self.transform, self.positive = predictions, transform, positive
        self._rows = rows or slice(None)
        self.blocks = [] if rows else _row_blocks(predictions.scores)
        # Untouched probabilities are used as given: a trip through log and softmax breaks ties.
        self.as_given = transform.identity and predictions.kind in ("probability", "score")
        self.scale: Scale = "log-odds"
        if self.as_given:
            self.scale = "probability" if predictions.probabilistic else "raw"

    @cached_property
    def given(self) -> Array:
        """The scores before the transform."""
        scores = self.predictions.scores
        return np.asarray(None if scores is None else scores[self._rows], dtype=np.float64)

    @cached_property
    def truth(self) -> Array:
        """Each row's class as it is scored."""
        truth = self.predictions.truth[self._rows]
        return truth if self.positive is None else self.positive[truth].astype(np.int8)

    @cached_property
    def logits(self) -> Array:
        """The transformed logits of the original classes."""
        logits = self.given
        if self.predictions.kind == "probability":
            with np.errstate(divide="ignore"):
                logits = np.log(logits)
        if self.transform.temperature != 1:
            logits = logits / self.transform.temperature
        if self.transform.offsets is not None:
            logits = logits + self.transform.offsets
        return np.maximum(logits, IMPOSSIBLE) if logits.min() < IMPOSSIBLE else logits

    @cached_property
    @_by_blocks
    def side_logits(self) -> Array:
        """The logits of the classes as they are scored. Of two sides, the negative is first."""
        if self.positive is None:
            return self.logits
        sides = (~self.positive, self.positive)
        return np.array([log_sum_exp(self.logits[:, side]) for side in sides]).T

    @cached_property
    @_by_blocks
    def best_class(self) -> Array:
        """Each row's highest-scoring original class."""
        return np.asarray((self.given if self.as_given else self.logits).argmax(axis=1))

    @cached_property
    @_by_blocks
    def positive_score(self) -> Array:
        """What a threshold is compared with, in units of `scale`."""
        assert self.positive is not None
        if self.scale == "log-odds":
            return finite(self.side_logits[:, 1] - self.side_logits[:, 0])
        chosen = self.given[:, self.positive]
        return np.asarray(chosen.max(axis=1) if self.scale == "raw" else chosen.sum(axis=1))

    @property
    def probabilities(self) -> Array:
        """The probabilities of every class, or with two sides only the positive's."""
        if self.positive is not None:
            return self.positive_score if self.as_given else expit(self.positive_score)
        if self.as_given:
            return self.given
        return self._softmax() if self.blocks else self._small_softmax

    @property
    def class_probabilities(self) -> Array:
        """The probabilities of the scored classes. A tiny negative's is not lost."""
        if self.positive is None:
            return self.probabilities
        score = self.positive_score
        return np.array([1 - score, score] if self.as_given else [expit(-score), expit(score)]).T

    @_by_blocks
    def _softmax(self) -> Array:
        return np.asarray(np.exp(self.log_probabilities))

    @cached_property
    def _small_softmax(self) -> Array:
        """A large one is not kept, or it would lie beside `one_versus_rest`."""
        return self._softmax()

    @cached_property
    @_by_blocks
    def log_probabilities(self) -> Array:
        """The log-softmax of the logits."""
        centred = self.logits - self.logits.max(axis=1, keepdims=True)
        return np.asarray(centred - log_sum_exp(centred)[:, None])

    @cached_property
    def true_log_probability(self) -> tuple[Array, int]:
        """The log probability of each row's true class, and how many were clipped."""
        rows, epsilon = np.arange(len(self.truth)), np.finfo(np.float64).eps
        if self.as_given:
            if self.positive is None or len(self.positive) == 2:
                probability = self.given[rows, self.predictions.truth]
            else:
                probability = np.where(self.truth, self.positive_score, 1 - self.positive_score)
            return np.log(np.clip(probability, epsilon, 1 - epsilon)), int(
                (probability < epsilon).sum()
            )
        if self.positive is None:
            exact = self._unclipped_true_log_probability()
        else:
            exact = -np.logaddexp(0, np.where(self.truth, -1, 1) * self.positive_score)
        given_as_probability = self.predictions.kind == "probability"
        clipped = exact < (np.log(epsilon) if given_as_probability else -CERTAIN / 2)
        return np.where(clipped, np.log(epsilon), exact), int(clipped.sum())

    @_by_blocks
    def _unclipped_true_log_probability(self) -> Array:
        return np.asarray(self.log_probabilities[np.arange(len(self.truth)), self.truth])

    @cached_property
    def one_versus_rest(self) -> Array:
        """Scores to rank each class by. For logits, `z_c - logsumexp(others)` never saturates."""
        return self.given if self.as_given else self._log_odds_by_class()

    @_by_blocks
    def _log_odds_by_class(self) -> Array:
        rows = np.arange(len(self.truth))
        others = self.log_probabilities.copy()
        others[rows, self.best_class] = IMPOSSIBLE
        # Only the top class can be close to 1, so only it needs the sum over the others.
        log_rest = np.log1p(-np.exp(others))
        log_rest[rows, self.best_class] = log_sum_exp(others)
        return np.asarray(self.log_probabilities - log_rest)
