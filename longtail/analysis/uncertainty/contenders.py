"""Which models could be the best: multiple comparisons with the best (Hsu 1984).

Testing every pair would not do. Among seven equal models, some pair looks different almost half
the time. So each model gets one test, against all its rivals at once.
"""

import numpy as np

from longtail.analysis.uncertainty.intervals import ALPHA
from longtail.predictions import Array

TIE = 1e-10
"""Values this close differ only by rounding."""


def shortfalls(values: Array, replicates: Array) -> Array:
    """How much further each model is behind some rival than chance would put it.

    A model whose shortfall is 0 could be the best.

    Args:
        values: (models,), higher being better.
        replicates: (models, resamples): the same values on resamples that all models share.

    >>> values = np.array([0.70, 0.69, 0.50])
    >>> replicates = values[:, None] + np.random.default_rng(0).normal(0, 0.02, (3, 1000))
    >>> shortfalls(values, replicates).round(1).tolist()
    [0.0, 0.0, 0.1]
    """
    return np.array([_shortfall(model, values, replicates) for model in range(len(values))])


def _shortfall(model: int, values: Array, replicates: Array) -> float:
    gaps = values - values[model]  # how far each rival is ahead
    if gaps.max() <= TIE:
        return 0.0
    gap_replicates = replicates - replicates[model]
    gap_replicates = np.where(np.isnan(gap_replicates), gaps[:, None], gap_replicates)
    lowest, low, middle, high = _quantiles(gap_replicates, [ALPHA / 2, 0.16, 0.5, 0.84])
    # A rival counts only if it is ahead when the two are compared alone.
    ahead = (gaps > TIE) & (lowest > TIE)
    if not ahead.any():
        return 0.0

    # Half this range is the standard deviation of a normal variable. Unlike that, it stays
    # sensible under the heavy tails that two or three seeds give.
    spreads = (high - low) / 2
    spreads = np.where(spreads > TIE, spreads, np.maximum(gap_replicates.std(axis=1), TIE))
    largest_by_chance = ((gap_replicates - middle[:, None]) / spreads[:, None]).max(axis=0)
    (critical,) = _quantiles(largest_by_chance, [1 - ALPHA / 2])
    beyond_chance = np.minimum(gaps - critical * spreads, lowest)
    return max(0.0, float(beyond_chance[ahead].max()))


def _quantiles(replicates: Array, levels: list[float]) -> Array:
    """Along the last axis. The winner map needs hundreds, and `np.quantile` is far slower."""
    places = (np.array(levels) * (replicates.shape[-1] - 1)).astype(int)
    return np.sort(replicates)[..., places].T
