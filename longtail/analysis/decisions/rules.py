"""Fitting a decision rule to one run, and applying it."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from longtail.analysis.decisions import priors
from longtail.analysis.decisions.calibration import estimate_prior, fit_calibration
from longtail.analysis.decisions.shifts import best_shift, shifted
from longtail.analysis.decisions.task import Task
from longtail.analysis.decisions.thresholds import FOLDS, Sweep, assign_folds, cross_fit
from longtail.analysis.metrics.catalogue import METRICS
from longtail.analysis.metrics.scores import Scale, Scores, Transform, from_scale, to_scale
from longtail.errors import InputError
from longtail.predictions import Array, Cases, Predictions, Run

Origin = Literal["given", "default", "validation", "cross-fitted"]


@dataclass(frozen=True, eq=False)
class Rule:
    transform: Transform
    scale: Scale = "probability"
    cut: float | None = None
    """The threshold in units of `scale`, for a two-sided task."""
    origin: Origin = "default"
    shortfall: str | None = None
    required: float = 1.0
    """What the goal demanded of the rows that the threshold was chosen on."""
    shift: float | None = None
    """The best boundary shift, when one was asked for."""
    estimated_prior: Array | None = None
    calibrated_on_test: bool = False

    @property
    def threshold(self) -> float | None:
        """A probability, or raw units for scores that only rank."""
        return None if self.cut is None else from_scale(self.cut, self.scale)

    def decide(self, rows: Predictions, task: Task) -> Array | None:
        """Each row's class, or None when raw scores have no threshold."""
        if rows.predicted is not None:
            return (
                rows.predicted
                if task.positive is None
                else task.positive[rows.predicted].astype(np.int8)
            )
        scores = Scores(rows, self.transform, task.positive)
        if task.positive is None:
            return scores.best_class.astype(np.int16)
        return None if self.cut is None else (scores.positive_score >= self.cut).astype(np.int8)


def fit_rule(name: str, run: Run, task: Task) -> tuple[Rule, Array | None]:
    """The rule to ship, and the test decisions to report.

    Without validation rows, whatever is tuned is cross-fitted: the rule is then chosen on all the
    rows, and each reported decision comes from a rule that did not see its row.
    """
    decision, test = task.decision, run.test
    rule = _adjust(name, run, task)
    if test.predicted is not None:
        return rule, rule.decide(test, task)
    tuning = run.validation or test
    if decision.best_shift_for:
        return _tune_shift(name, run, task, rule)
    if decision.goal is None:
        rule = _fixed_threshold(name, rule, test, task)
        return rule, rule.decide(test, task)

    scores, weights = (
        Scores(tuning, rule.transform, task.positive),
        task.weights(tuning.cases, test.cases),
    )
    sweep = Sweep(scores.positive_score, scores.truth, tuning.cases.groups)
    choice = sweep.choose(decision.goal, weights, decision.prices)
    rule = replace(
        rule,
        scale=scores.scale,
        cut=choice.cut,
        shortfall=choice.shortfall,
        required=choice.required,
    )
    if run.validation:
        return replace(rule, origin="validation"), rule.decide(test, task)
    cuts = cross_fit(sweep, decision.goal, weights, decision.prices, assign_folds(test.cases))
    return replace(rule, origin="cross-fitted"), (scores.positive_score >= cuts).astype(np.int8)


def _adjust(name: str, run: Run, task: Task) -> Rule:
    decision, test = task.decision, run.test
    rule, reflected = Rule(Transform()), test.prior
    shifts = decision.shift or decision.best_shift_for
    if not (decision.assume or decision.calibrate or shifts):
        return rule
    if not test.probabilistic:
        raise InputError(
            f"{name} has predictions of kind '{test.kind}', which cannot be adjusted to another "
            f"prior. That takes a probability or a logit for every class."
        )
    if decision.calibrate or decision.assume == "estimate":
        rule, reflected = _calibrate(run, task)
    if decision.assume:
        if reflected is None:
            raise InputError(
                f"Adjusting the prior needs the training prior. {priors.ASK_FOR_COUNTS}"
            )
        assumed = rule.estimated_prior
        if assumed is None:
            assumed = priors.resolve(
                decision.assume,
                test.classes,
                task.source_counts,
                test.cases.class_counts,
                "--assume",
            )
        offsets = priors.adjustment(reflected, assumed, decision.tau)
        rule = replace(rule, transform=rule.transform.plus(offsets))
    if shifts and task.source_counts is None:
        raise InputError(f"A boundary shift needs the training prior. {priors.ASK_FOR_COUNTS}")
    if decision.shift:
        rule = replace(rule, transform=shifted(task, rule.transform, decision.shift))
    return rule


def _calibrate(run: Run, task: Task) -> tuple[Rule, Array]:
    """Also returns the prior that the calibrated scores reflect: their mean."""
    test, estimating = run.test, task.decision.assume == "estimate"
    if run.validation is None and not (estimating and run.unlabelled is not None):
        what = "--assume estimate" if estimating else "--calibrate"
        other = ", or add the unlabelled rows to the file with an empty label" if estimating else ""
        raise InputError(
            f"{what} needs labelled rows to calibrate on. Give --validation FILE{other}."
        )
    rows = run.validation or test
    # An estimate may not peek at the deployment prior, so it takes the rows as they come.
    weights = (
        np.full(len(rows.truth), 1 / len(rows.truth))
        if estimating
        else task.weights(rows.cases, test.cases)
    )
    transform = fit_calibration(rows, weights)
    source = weights @ Scores(rows, transform).probabilities
    if not estimating:
        return Rule(transform), source
    if run.unlabelled is None:
        # The test rows stand in. Their labels only set the mix in which they arrive.
        estimate = estimate_prior(
            Scores(test, transform).probabilities, source, task.weights(test.cases, test.cases)
        )
    else:
        blank = np.zeros(len(run.unlabelled), dtype=int)
        unlabelled = Predictions(Cases(test.classes, blank), test.kind, run.unlabelled)
        estimate = estimate_prior(Scores(unlabelled, transform).probabilities, source)
    return Rule(transform, estimated_prior=estimate, calibrated_on_test=rows is test), source


def _fixed_threshold(name: str, rule: Rule, test: Predictions, task: Task) -> Rule:
    if task.positive is None:
        return rule
    scores, threshold = Scores(test, rule.transform, task.positive), task.decision.threshold
    if threshold is not None:
        if test.probabilistic and not 0 <= threshold <= 1:
            raise InputError(
                f"{name} gives probabilities, so --threshold must be from 0 to 1, not "
                f"{threshold:g}."
            )
        return replace(
            rule, scale=scores.scale, cut=to_scale(threshold, scores.scale), origin="given"
        )
    if test.probabilistic:
        return replace(rule, scale=scores.scale, cut=to_scale(0.5, scores.scale))
    # A margin has a natural threshold. A measurement has none, and we do not make one up.
    low, high = scores.positive_score.min(), scores.positive_score.max()
    cut = 0.5 if 0 <= low <= high <= 1 else 0.0 if low < 0 <= high else None
    return replace(rule, scale="raw", cut=cut)


def _tune_shift(name: str, run: Run, task: Task, base: Rule) -> tuple[Rule, Array | None]:
    test, tuning = run.test, run.validation or run.test
    weights = task.weights(tuning.cases, test.cases)
    metric = METRICS[task.decision.best_shift_for or ""]
    if metric.uniform and not task.merged:
        weights = task.even_weights(tuning.cases)

    def tuned(weights: Array) -> Rule:
        shift = best_shift(task, tuning, weights, base.transform, run.built_in_shift)
        rule = replace(base, transform=shifted(task, base.transform, shift), shift=shift)
        return _fixed_threshold(name, rule, test, task)

    rule = tuned(weights)
    if run.validation:
        return replace(rule, origin="validation"), rule.decide(test, task)
    folds, decided = assign_folds(test.cases), np.empty(len(test.truth), dtype=np.int16)
    for fold in range(FOLDS):
        by_others = tuned(weights * (folds != fold)).decide(test, task)
        assert by_others is not None
        decided[folds == fold] = by_others[folds == fold]
    return replace(rule, origin="cross-fitted"), decided
