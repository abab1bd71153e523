"""How often 95% intervals hold the truth, where a few rows, groups or weights decide a metric."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from benchmarks.promises import DISTANCE, Sample, grouped, independent, weighted
from benchmarks.rows import Row
from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import Result, evaluate
from longtail.analysis.metrics.catalogue import METRICS
from longtail.predictions import Array, Cases, Comparison, Predictions, Run

TRIALS, PREVALENCE, LEAST = 500, 0.1, 0.9
MEASURED = ("recall", "balanced_accuracy", "f1", "accuracy", "precision", "mcc", "roc_auc",
            "average_precision", "log_loss", "brier")  # fmt: skip
Draw = Callable[[np.random.Generator], Sample]


def few_positives(random: np.random.Generator, positives: int, units: int, size: int) -> Sample:
    """So many of the units are positive, each a group of `size` rows."""
    sample = grouped(random, units, size)
    truth = (np.arange(units * size) < positives * size).astype(int)
    score = sample.score + DISTANCE * (truth - sample.truth)
    return Sample(truth, score, groups=sample.groups if size > 1 else None)


SAMPLES: dict[str, tuple[Draw, float]] = {
    "2,000 rows, 200 positive": (lambda random: few_positives(random, 200, 2000, 1), 0.1),
    "200 rows, 10 positive": (lambda random: few_positives(random, 10, 200, 1), 0.05),
    "200 groups of 10, 5 positive": (lambda random: few_positives(random, 5, 200, 10), 0.025),
    "2,000 rows, log-normal weights, σ = 1": (lambda random: weighted(random, 2000, 1.0), 0.1),
    "the same, σ = 1.5": (lambda random: weighted(random, 2000, 1.5), 0.1),
    "the same, scored at a prevalence of 30%": (
        lambda random: weighted(random, 2000, 1.5)._replace(prevalence=0.3),
        0.3,
    ),
}
"""How to draw each, and the prevalence that it stands for."""


def scored(sample: Sample, **scores: Array) -> Result:
    cases = sample.predictions.cases
    models = {name: (Run(_as_probabilities(cases, score)),) for name, score in scores.items()}
    return evaluate(Comparison(models, positive=("1",)), Request(prevalence=sample.prevalence))


def _as_probabilities(cases: Cases, score: Array) -> Predictions:
    chance = expit(DISTANCE * (score - DISTANCE / 2) + logit(0.3))
    return Predictions(cases, "probability", np.column_stack([1 - chance, chance]))


@cache
def true_values(prevalence: float, population: int) -> dict[str, float]:
    everyone = independent(np.random.default_rng(0), population, 0.3)
    result = scored(everyone._replace(prevalence=prevalence), a=everyone.score)
    return {metric: result.value("a", metric) for metric in MEASURED}


def coverage(sample: str, trials: int, population: int = 2_000_000) -> dict[str, float]:
    """For each metric, the share of the intervals that hold its true value."""
    (draw, prevalence), covered = SAMPLES[sample], Counter[str]()
    truths = true_values(prevalence, population)
    for trial in range(trials):
        drawn = draw(np.random.default_rng([trial, 12]))
        estimates = scored(drawn, a=drawn.score).estimates([METRICS[each] for each in MEASURED])
        for row in estimates.itertuples():
            covered[row.metric] += row.low <= truths[row.metric] <= row.high
    return {metric: covered[metric] / trials for metric in MEASURED}


def false_leads(sample: str, trials: int) -> float:
    """How often one of two equal models is the clear winner, on the worst metric for that."""
    (draw, _), clear = SAMPLES[sample], Counter[str]()
    for trial in range(trials):
        random = np.random.default_rng([trial, 13])
        drawn, other = draw(random), draw(random)
        rival = other.score + DISTANCE * (drawn.truth - other.truth)
        result = scored(drawn, a=drawn.score, b=rival)
        result.estimates([METRICS[each] for each in MEASURED])
        clear.update(each for each in MEASURED if result.ranking(METRICS[each]).clear)
    return max(clear.values(), default=0) / trials


def measure(_scratch: Path) -> Iterator[Row]:
    for sample in SAMPLES:
        covered = coverage(sample, TRIALS)
        found = ", ".join(f"{metric} {share:.0%}" for metric, share in covered.items())
        yield Row(f"Covered: {sample}", found, target="≥ 90%", met=min(covered.values()) >= LEAST)
        share = false_leads(sample, TRIALS)
        yield Row(f"False leads: {sample}", f"{share:.1%}", target="≤ 10%", met=share <= 0.1)
