"""One model along a range of taus, boundary shifts or assumed priors."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from longtail.analysis.decisions import priors
from longtail.analysis.decisions.decision import Decision
from longtail.analysis.decisions.shifts import SHIFTS
from longtail.analysis.evaluation.outcome import Outcome
from longtail.analysis.evaluation.result import Result, evaluate
from longtail.analysis.evaluation.winners import mix_at
from longtail.analysis.metrics.catalogue import METRICS
from longtail.analysis.metrics.counts import ratio
from longtail.analysis.metrics.score_metrics import BINS, Reliability
from longtail.analysis.metrics.scores import Scores, Transform
from longtail.predictions import Array, Comparison

HEADLINE = [
    METRICS[name] for name in ("accuracy", "balanced_accuracy", "head_accuracy", "tail_accuracy")
]


def _is_large(comparison: Comparison) -> bool:
    return len(comparison.first.test.truth) * len(comparison.classes) > 2_000_000


def sweep(comparison: Comparison, decisions: Iterable[tuple[float, Decision]]) -> pd.DataFrame:
    """The first model's headline metrics and per-class accuracy, by each decision's number."""
    name, rows = next(iter(comparison.models)), {}
    for number, decision in decisions:
        result = evaluate(comparison, decision)
        means = {metric: v.mean() for metric, v in result.seed_values(name, HEADLINE).items()}
        rows[number] = {**means, "recall": result.per_class(name)}
    return pd.DataFrame.from_dict(rows, orient="index")


def tau_stops(comparison: Comparison) -> list[float]:
    step = 0.25 if _is_large(comparison) else 0.1
    return [round(float(tau), 2) + 0.0 for tau in np.arange(-1, 3.01, step)]


def tau_sweep(comparison: Comparison, decision: Decision, taus: Iterable[float]) -> pd.DataFrame:
    return sweep(comparison, ((tau, replace(decision, tau=tau)) for tau in taus))


def shift_sweep(comparison: Comparison) -> pd.DataFrame:
    shifts = SHIFTS[:: 5 if _is_large(comparison) else 2].round(2).tolist()
    return sweep(comparison, ((shift, Decision(shift=shift)) for shift in shifts))


def assumed_prior_sweep(comparison: Comparison, decision: Decision) -> pd.DataFrame:
    """Calibrated scores, told each mix from training (0) through uniform (1) to reversed (2)."""

    def assuming(position: float) -> Decision:
        mix = priors.as_pairs(mix_at(comparison, position), comparison.classes)
        return replace(decision, assume=mix, tau=1.0, calibrate=True)

    return sweep(comparison, ((position, assuming(position)) for position in np.linspace(0, 2, 17)))


def reliability(outcome: Outcome) -> pd.DataFrame:
    """A row for each bin that has any rows: what was claimed, what happened and the bin's share."""
    rows, weights = Reliability.of(outcome.scores()), outcome.rows.weights()
    share = np.bincount(rows.bin, weights, BINS)
    claimed, happened = (
        ratio(np.bincount(rows.bin, weights * v, BINS), share)
        for v in (rows.claimed, rows.happened)
    )
    return pd.DataFrame({"claimed": claimed, "happened": happened, "share": share})[share > 0]


def confusion(result: Result, name: str, band_of_class: Array) -> Array:
    """(bands, bands): where each true band's rows go, as shares of that band, over all seeds."""
    bands, band = band_of_class.max() + 1, band_of_class[np.argsort(result.task.shown)]
    cells = np.zeros(bands * bands)
    for outcome in result.outcomes[name]:
        if outcome.decided is not None:
            cells += np.bincount(
                band[outcome.rows.truth] * bands + band[outcome.decided], minlength=len(cells)
            )
    matrix = cells.reshape(bands, bands)
    return ratio(matrix, matrix.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class Flip:
    """One test row whose prediction the adjustment changes. Pairs are (before, after) classes."""

    row: int
    truth: str
    classes: tuple[str, str]
    logits: tuple[float, float]
    offsets: tuple[float, float]
    fixed: int
    """How many rows the adjustment puts right."""
    broken: int


def flip_example(outcome: Outcome) -> Flip | None:
    """A typical flip: the middle one by margin, among those put right if there are any."""
    test = outcome.run.test
    before, after = Scores(test, Transform()), Scores(test, outcome.rule.transform)
    old, new, offsets = before.best_class, after.best_class, outcome.rule.transform.offsets
    changed = old != new
    if offsets is None or not changed.any():
        return None
    fixed, broken = changed & (new == test.truth), changed & (old == test.truth)
    rows = np.flatnonzero(fixed if fixed.any() else changed)
    margins = before.logits[rows, old[rows]] - before.logits[rows, new[rows]]
    row = int(rows[np.argsort(margins)[len(rows) // 2]])
    a, b = old[row], new[row]
    return Flip(
        row,
        test.classes[test.truth[row]],
        (test.classes[a], test.classes[b]),
        (float(before.logits[row, a]), float(before.logits[row, b])),
        (float(offsets[a]), float(offsets[b])),
        int(fixed.sum()),
        int(broken.sum()),
    )
