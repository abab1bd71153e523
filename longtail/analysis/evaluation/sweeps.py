"""One model along a range of taus, boundary shifts or assumed priors."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from longtail.analysis.decisions import priors
from longtail.analysis.decisions.request import Request
from longtail.analysis.decisions.shifts import SHIFTS
from longtail.analysis.evaluation.result import Result, evaluate
from longtail.analysis.evaluation.winners import mix_at
from longtail.analysis.metrics.catalogue import HEADLINE
from longtail.predictions import Comparison


def _is_wide(comparison: Comparison) -> bool:
    return len(comparison.cases) * len(comparison.classes) > 2_000_000


def headline(result: Result) -> dict[str, Any]:
    """The first model's headline metrics, and its `recall` in each class."""
    name = result.names[0]
    return {metric.id: result.value(name, metric) for metric in HEADLINE} | {
        "recall": result.per_class(name)
    }


def sweep(comparison: Comparison, requests: Iterable[tuple[float, Request]]) -> pd.DataFrame:
    """A row of `headline` for each request, by its number."""
    rows = {number: headline(evaluate(comparison, request)) for number, request in requests}
    return pd.DataFrame.from_dict(rows, orient="index")


def tau_stops(comparison: Comparison) -> list[float]:
    """The values of τ to try, which are fewer for a large matrix of scores."""
    step = 0.25 if _is_wide(comparison) else 0.1
    return [round(float(tau), 2) + 0.0 for tau in np.arange(-1, 3.01, step)]


def tau_sweep(comparison: Comparison, request: Request, taus: Iterable[float]) -> pd.DataFrame:
    """The headline metrics at each τ."""
    return sweep(comparison, ((tau, replace(request, tau=tau)) for tau in taus))


def shift_sweep(comparison: Comparison, request: Request) -> pd.DataFrame:
    """The headline metrics at each boundary shift.

    Subtracting t log(training prior) is assuming a prior that many times further from it.
    """
    counts, source_prior = comparison.train_counts, comparison.first.test.prior
    assert counts is not None and source_prior is not None

    def shifting(shift: float) -> Request:
        assumed = source_prior * np.exp(priors.shift_offsets(counts, shift))
        mix = priors.as_pairs(assumed / assumed.sum(), comparison.classes)
        return replace(request, assume=mix, tau=None, calibrate=False)

    shifts = SHIFTS[:: 5 if _is_wide(comparison) else 2].round(2).tolist()
    return sweep(comparison, ((shift, shifting(shift)) for shift in shifts))


def assumed_prior_sweep(comparison: Comparison, request: Request) -> pd.DataFrame:
    """The headline metrics of calibrated scores that assume each mix of `mix_at`."""

    def assuming(position: float) -> Request:
        mix = priors.as_pairs(mix_at(comparison, position), comparison.classes)
        return replace(request, assume=mix, tau=None, calibrate=True)

    return sweep(comparison, ((position, assuming(position)) for position in np.linspace(0, 2, 17)))
