"""`adjust_prior`: Bayes' rule on the user's own scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from longtail.analysis.decisions import checks, priors
from longtail.analysis.metrics.scores import Scores, Transform
from longtail.errors import InputError
from longtail.predictions import Array
from longtail.readers.arrays import read_arrays, to_numpy
from longtail.readers.options import Options


def adjust_prior(
    scores: Any,
    training_prior: Sequence[float],
    assumed_prior: Sequence[float] | None = None,
    *,
    tau: float = 1.0,
    kind: str | None = None,
) -> Array:
    """Probabilities under another class prior, by Bayes' rule: `z + tau * (log q - log p)`.

    Args:
        scores: probabilities or logits, (rows, classes), or (rows,) for the second of two classes.
        training_prior: the counts or shares that the scores reflect, in column order.
        assumed_prior: the counts or shares to assume instead. The default is uniform.
        tau: how much of the adjustment to apply: 0 is none, and 1 is Bayes' rule.
        kind: `probability`, `log-probability` or `logit`. It is guessed if left out.

    Returns:
        Probabilities, in the shape of `scores`.

    >>> adjust_prior([[0.8, 0.2]], training_prior=[900, 100]).round(3).tolist()
    [[0.308, 0.692]]
    """
    array = to_numpy(scores)
    width = array.shape[1] if array.ndim == 2 and array.shape[1] > 1 else 2
    names = tuple(map(str, range(width)))
    tau = checks.tau(tau, "`--tau`")

    def shares(given: Any, option: str) -> Array:
        if hasattr(given, "keys") or isinstance(given, str) or len(given) != width:
            raise InputError(
                f"{option} needs {width} numbers, as a list in the order of the columns."
            )
        mass = priors.per_class(list(zip(names, map(float, given), strict=True)), names, option)
        return np.asarray(mass / mass.sum())

    source_prior = shares(training_prior, "training_prior")
    assumed = shares(np.ones(width) if assumed_prior is None else assumed_prior, "assumed_prior")
    unlabelled = np.zeros(len(array), dtype=int)
    options = Options(
        kind=kind
        or ("probability" if array.dtype.kind in "iub" and array.size == len(array) else None)
    )
    rows = read_arrays(unlabelled, "scores", array, names, options).models[0].predictions
    if not rows.probabilistic:
        raise InputError(
            "adjust_prior needs probabilities or logits. For logits, give kind='logit'."
        )
    adjusted = np.exp(
        Scores(rows, Transform(priors.adjustment(source_prior, assumed, tau))).log_probabilities
    )
    return adjusted if array.size > len(array) else adjusted[:, 1].reshape(array.shape)
