"""Intervals for recalls, where the bootstrap is overconfident."""

import numpy as np
from scipy.special import gammaincinv, ndtri, stdtrit

from longtail.predictions import Array

ALPHA = 0.05
MANY_GROUPS = 30


def wilson(share: Array, rows: Array, alpha: float = ALPHA) -> tuple[Array, Array]:
    """Wilson's score interval, with the correction of Brown, Cai and DasGupta (2001).

    Within two or three rows of all right or all wrong, Wilson's nearer bound covers too little,
    and a Poisson bound replaces it.

    >>> [round(float(bound), 2) for bound in wilson(np.array(1.0), np.array(3))]
    [0.44, 1.0]
    """
    z = ndtri(1 - alpha / 2)
    rows = np.where(rows > 0, rows, np.nan)

    def lower(p: Array) -> Array:
        spread = z * np.sqrt(p * (1 - p) / rows + z**2 / (4 * rows**2))
        bound = (p + z**2 / (2 * rows) - spread) / (1 + z**2 / rows)
        few = p * rows <= np.where(rows > 50, 3, 2) + 1e-9
        poisson = gammaincinv(np.maximum(p * rows, 1e-9), alpha) / rows
        return np.asarray(np.clip(np.where(few, np.minimum(bound, poisson), bound), 0, p))

    share = np.clip(share, 0, 1)
    return lower(share), 1 - lower(1 - share)


def recall_interval(recalls: Array, rows: Array, alpha: float = ALPHA) -> tuple[Array, Array]:
    """Intervals for the mean of (seeds, classes) recalls, over test rows and seeds.

    The two errors are added in quadrature.
    """
    mean, seeds = recalls.mean(axis=0), len(recalls)
    low, high = wilson(mean, rows, alpha)
    if seeds > 1:
        margin = stdtrit(seeds - 1, 1 - alpha / 2) * recalls.std(axis=0, ddof=1) / np.sqrt(seeds)
        low, high = mean - np.hypot(mean - low, margin), mean + np.hypot(high - mean, margin)
    return np.clip(low, 0, 1), np.clip(high, 0, 1)


def few_groups_inflation(groups: int) -> float:
    """What a variance from resampling a handful of groups falls short by, as Student's t has it.

    >>> [round(few_groups_inflation(groups), 1) for groups in (3, 10, 30)]
    [7.2, 1.5, 1.0]
    """
    if not 1 < groups < MANY_GROUPS:
        return 1.0
    tails = stdtrit(groups - 1, 1 - ALPHA / 2) / ndtri(1 - ALPHA / 2)
    return float(tails**2 * groups / (groups - 1))


def percentile_interval(replicates: Array, alpha: float = ALPHA) -> tuple[float, float]:
    """The bootstrap's percentile interval, leaving out undefined replicates."""
    usable = replicates[~np.isnan(replicates)]
    if not len(usable):
        return np.nan, np.nan
    low, high = np.quantile(usable, [alpha / 2, 1 - alpha / 2])
    return float(low), float(high)
