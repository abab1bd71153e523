"""Whether a required rate is kept on new cases, and how often `check` is wrong.

Scores are normal, with positives `DISTANCE` standard deviations up, so true rates are known.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

import longtail
from benchmarks.rows import Row
from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import evaluate
from longtail.predictions import Array, Cases, Comparison, Predictions, Run

TRIALS, PREVALENCE, DISTANCE = 1000, 0.1, 2.0
GOALS = {"min_recall": 0.9, "min_precision": 0.6, "min_specificity": 0.95, "flag_share": 0.1}


def true_rate(goal: str, threshold: float) -> float:
    recall, false_alarms = ndtr(DISTANCE - threshold), ndtr(-threshold)
    flagged = PREVALENCE * recall + (1 - PREVALENCE) * false_alarms
    rates = {
        "min_recall": recall,
        "min_precision": PREVALENCE * recall / flagged,
        "min_specificity": 1 - false_alarms,
        "flag_share": flagged,
    }
    return float(rates[goal])


def keeps(goal: str, threshold: float) -> bool:
    rate = true_rate(goal, threshold)
    return rate <= GOALS[goal] if goal == "flag_share" else rate >= GOALS[goal]


class Sample(NamedTuple):
    truth: Array
    score: Array
    weights: Array | None = None
    groups: Array | None = None
    prevalence: float | None = None
    """To state, where the rows' own is not the true one."""

    @property
    def predictions(self) -> Predictions:
        cases = Cases(("0", "1"), self.truth, self.groups, weights=self.weights)
        return Predictions(cases, "score", np.column_stack([-self.score, self.score]))


def independent(random: np.random.Generator, rows: int, prevalence: float = PREVALENCE) -> Sample:
    truth = (random.random(rows) < prevalence).astype(int)
    return Sample(truth, random.normal(DISTANCE * truth))


def grouped(random: np.random.Generator, groups: int, size: int) -> Sample:
    """A group has one class, and half of the scores' variance is between groups."""
    truth, shared = independent(random, groups).truth, random.normal(size=groups)
    group = np.arange(groups).repeat(size)
    noise = (shared[group] + random.normal(size=len(group))) / np.sqrt(2)
    return Sample(truth[group], DISTANCE * truth[group] + noise, groups=group)


def audited(random: np.random.Generator, rows: int) -> Sample:
    """Every high score is labelled, and a tenth of the rest."""
    truth, score, *_ = independent(random, rows)
    weights = np.where(score > 1.5, 1.0, 10.0)
    kept = random.random(rows) < 1 / weights
    return Sample(truth[kept], score[kept], weights[kept])


def weighted(random: np.random.Generator, rows: int, skew: float) -> Sample:
    return independent(random, rows)._replace(weights=random.lognormal(0, skew, rows))


SAMPLES: dict[str, Callable[[np.random.Generator], Sample]] = {
    "600 rows": lambda random: independent(random, 600),
    "5,000 rows": lambda random: independent(random, 5000),
    "1,000 balanced rows, with the prevalence given": lambda random: independent(
        random, 1000, 0.5
    )._replace(prevalence=PREVALENCE),
    "600 groups of 5 rows": lambda random: grouped(random, 600, 5),
    "3,000 rows, log-normal weights": lambda random: weighted(random, 3000, 1.0),
    "high scores of 8,000 rows, and a tenth of the rest": lambda random: audited(random, 8000),
}


def promises(sample: str, goal: str, trials: int, **options: Any) -> tuple[float, float]:
    """How often a promise is made, and how often one that is made is kept."""
    kept = []
    for trial in range(trials):
        drawn = SAMPLES[sample](np.random.default_rng([trial, 11]))
        comparison = Comparison({"model": (Run(drawn.predictions),)}, positive=("1",))
        request = Request(**{goal: GOALS[goal]}, prevalence=drawn.prevalence, **options)
        rule = evaluate(comparison, request).rule("model")
        if rule.shortfall is None and rule.threshold is not None:
            kept.append(keeps(goal, rule.threshold))
    return len(kept) / trials, float(np.mean(kept)) if kept else np.nan


def winners_promise(goal: str, trials: int, models: int = 3) -> float:
    """How often the winner of some equal models keeps it. Half of their noise is shared."""
    kept = []
    for trial in range(trials):
        random = np.random.default_rng([trial, 15])
        rows, runs = independent(random, 2000), {}
        for name in range(models):
            own = random.normal(DISTANCE * rows.truth)
            score = DISTANCE * rows.truth + (rows.score + own - 2 * DISTANCE * rows.truth) / 2**0.5
            runs[str(name)] = (Run(rows._replace(score=score).predictions),)
        result = evaluate(Comparison(runs, positive=("1",)), Request(**{goal: GOALS[goal]}))
        rule = result.rule(result.shipping)
        if rule.shortfall is None and rule.threshold is not None:
            kept.append(keeps(goal, rule.threshold))
    return float(np.mean(kept))


def refitted_promise(estimator: Any, trials: int) -> float:
    """How often `Report.estimator` keeps a recall that was promised from out-of-fold scores."""

    def features(random: np.random.Generator, truth: Array) -> Array:
        return np.asarray(random.normal(DISTANCE * truth[:, None] / 5**0.5, size=(len(truth), 5)))

    new_positives, kept = features(np.random.default_rng(0), np.ones(20_000)), []
    for trial in range(trials):
        random = np.random.default_rng([trial, 16])
        truth = independent(random, 1000).truth
        rows = features(random, truth)
        report = longtail.compare_remedies(estimator, rows, truth, "plain", min_recall=0.9)
        kept.append(report.estimator().predict(new_positives).mean() >= 0.9)
    return float(np.mean(kept))


def wrong_checks(sample: str, goal: str, trials: int) -> tuple[float, float]:
    """How often `check` passes a rule that only just misses, and fails one that only just meets.

    The second has five segments to fail on too, and a baseline that is just as good.
    """
    rule = longtail.compare([0, 1], [0.0, 2.0], kind="score", threshold=1.0).rule()
    rate, passes, fails = true_rate(goal, 1.0), 0, 0
    stricter = rate + (-1e-6 if goal == "flag_share" else 1e-6)
    for trial in range(trials):
        random = np.random.default_rng([trial, 14])
        rows, other = SAMPLES[sample](random), random.normal(size=10_000)
        check = partial(
            longtail.check, rows.score, rule, y_true=rows.truth, groups=rows.groups,
            sample_weight=rows.weights, prevalence=rows.prevalence,
        )  # fmt: skip
        passes += check(**{goal: stricter}).result == "pass"
        more: dict[str, Any] = {goal: rate, "by": random.integers(5, size=len(rows.truth))}
        if rows.weights is None:
            baseline = other[: len(rows.truth)] + DISTANCE * rows.truth
            more |= {"baseline": baseline, "baseline_rule": rule}
        fails += check(**more).result == "fail"
    return passes / trials, fails / trials


def measure(_scratch: Path) -> Iterator[Row]:
    for sample in SAMPLES:
        for goal in GOALS:
            made, kept = promises(sample, goal, TRIALS)
            found = f"{kept:.1%} kept, of {made:.0%} made"
            yield Row(f"{goal}: {sample}", found, target="≥ 93%", met=not kept < 0.93)
            errors = wrong_checks(sample, goal, TRIALS // 2)
            found = "{:.1%} wrong passes, {:.1%} wrong fails".format(*errors)
            yield Row(f"check, {goal}: {sample}", found, target="≤ 5%", met=max(errors) <= 0.05)
    for goal in GOALS:
        kept = winners_promise(goal, TRIALS // 2)
        yield Row(f"{goal}: the winner of three", f"{kept:.1%}", target="≥ 93%", met=kept >= 0.93)
    for estimator in (LogisticRegression(), RandomForestClassifier(20, min_samples_leaf=5)):
        kept, name = refitted_promise(estimator, TRIALS // 4), type(estimator).__name__
        yield Row(f"min_recall: a refitted {name}", f"{kept:.1%}", target="≥ 93%", met=kept >= 0.93)
