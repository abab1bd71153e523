"""Fitting a rule to one run: calibration, then the prior, then a shift or a threshold."""

from dataclasses import replace

import numpy as np

from longtail.analysis.decisions import priors
from longtail.analysis.decisions.calibration import estimate_prior, fit_calibration
from longtail.analysis.decisions.goals import Goal
from longtail.analysis.decisions.rules import Rule
from longtail.analysis.decisions.shifts import best_shift, shifted
from longtail.analysis.decisions.task import Task
from longtail.analysis.decisions.thresholds import FOLDS, Sweep, assign_folds, cross_fit
from longtail.analysis.metrics.scores import Scores, Transform, to_scale
from longtail.errors import SettingError, blaming
from longtail.predictions import Array, Cases, Predictions, Run


def fit_rule(name: str, run: Run, task: Task) -> tuple[Rule, Array | None]:
    """The rule to ship, and the test decisions to report.

    Without validation rows, whatever is tuned is cross-fitted: the rule is then chosen on all the
    rows, and each reported decision comes from a rule that did not see its row.
    """
    request, test = task.request, run.test
    rule = _adjust(name, run, task)
    if test.predicted is not None:
        return rule, rule.decide(test)
    if request.best_shift and test.probabilistic:
        return _tune_shift(name, run, task, rule)
    if request.goal:
        return _tune_threshold(run, task, rule, request.goal)
    rule = _fixed_threshold(name, rule, test, request.threshold)
    return rule, rule.decide(test)


def _adjust(name: str, run: Run, task: Task) -> Rule:
    request, test = task.request, run.test
    rule = Rule(Transform(), task.positive)
    if not (request.assumed_prior or request.calibrate):
        return rule
    if not test.probabilistic:
        raise SettingError(
            f"{name} has predictions of kind '{test.kind}', which cannot be calibrated or adjusted "
            "to another prior. That takes a probability or a logit for every class.",
            *("assume", "tau", "calibrate"),
        )
    reflected = test.prior
    if request.calibrate or request.assume == "estimate":
        rule, reflected = _calibrate(run, task)
    if request.assumed_prior is None:
        return rule
    if reflected is None:
        message = f"Adjusting the prior needs the training prior. {priors.ASK_FOR_COUNTS}"
        raise SettingError(message, "assume", "tau")
    with blaming("assume"):
        assumed = rule.estimated_prior
        if assumed is None:
            assumed = priors.resolve(
                request.assumed_prior,
                test.classes,
                task.source_counts,
                test.cases.class_mass,
                "`--assume`",
            )
        offsets = priors.adjustment(reflected, assumed, request.strength)
    return replace(rule, transform=rule.transform.plus(offsets))


def _calibrate(run: Run, task: Task) -> tuple[Rule, Array]:
    """Also returns the prior that the calibrated scores reflect: their mean."""
    test = run.test
    estimating = task.request.assume == "estimate"
    if run.validation is None and not estimating:
        message = "`--calibrate` needs labelled rows to calibrate on. Give `--validation FILE`."
        raise SettingError(message, "calibrate")
    if run.validation is None and run.unlabelled is None:
        raise SettingError(
            "`--assume estimate` needs labelled rows to calibrate on. Give `--validation FILE`, or "
            "add the unlabelled rows to the file with an empty label.",
            "assume",
        )
    rows = run.validation or test
    if estimating:  # an estimate may not peek at the deployment prior
        weights = rows.cases.row_weights / rows.cases.row_weights.sum()
    else:
        weights = task.weights(rows.cases, test.cases)
    transform = fit_calibration(rows, weights)
    reflected = weights @ Scores(rows, transform).probabilities
    rule = Rule(transform, task.positive)
    if not estimating:
        return rule, reflected

    if run.unlabelled is None:
        # The test rows stand in. Their labels only set the mix in which they arrive.
        chances = Scores(test, transform).probabilities
        estimate = estimate_prior(chances, reflected, task.weights(test.cases, test.cases))
    else:
        unknown = Cases(test.classes, np.zeros(len(run.unlabelled), dtype=int))
        chances = Scores(Predictions(unknown, test.kind, run.unlabelled), transform).probabilities
        estimate = estimate_prior(chances, reflected, run.unlabelled_weights)
    return replace(rule, estimated_prior=estimate, calibrated_on_test=rows is test), reflected


def _fixed_threshold(name: str, rule: Rule, test: Predictions, threshold: float | None) -> Rule:
    if rule.positive is None:
        return rule
    scores = rule.scores(test)
    if threshold is not None:
        if test.probabilistic and not 0 <= threshold <= 1:
            raise SettingError(
                f"{name} gives probabilities, so `--threshold` must be from 0 to 1, not "
                f"{threshold:g}.",
                "threshold",
            )
        cut = to_scale(threshold, scores.scale)
        return replace(rule, scale=scores.scale, cut=cut, origin="given")
    if test.probabilistic:
        return replace(rule, scale=scores.scale, cut=to_scale(0.5, scores.scale))
    return replace(rule, scale="raw", cut=_natural_cut(scores.positive_score))


def _natural_cut(raw: Array) -> float | None:
    """A margin has a natural threshold. A measurement has none, and we do not make one up."""
    if 0 <= raw.min() <= raw.max() <= 1:
        return 0.5
    return 0.0 if raw.min() < 0 <= raw.max() else None


def _tune_threshold(run: Run, task: Task, base: Rule, goal: Goal) -> tuple[Rule, Array | None]:
    test, tuning = run.test, run.validation or run.test
    scores = base.scores(tuning)
    weights = task.weights(tuning.cases, test.cases)
    sampled = tuning.cases.weights is not None
    sweep = Sweep(scores.positive_score, scores.truth, tuning.cases.groups, sampled)
    choice = sweep.choose(goal, weights, task.roles)
    rule = replace(
        base,
        scale=scores.scale,
        cut=choice.cut,
        shortfall=choice.shortfall,
        required=choice.required,
    )
    if run.validation:
        return replace(rule, origin="validation"), rule.decide(test)
    cuts = cross_fit(sweep, goal, weights, task.roles, assign_folds(test.cases))
    return replace(rule, origin="cross-fitted"), (scores.positive_score >= cuts).astype(np.int8)


def _tune_shift(name: str, run: Run, task: Task, base: Rule) -> tuple[Rule, Array | None]:
    test, tuning = run.test, run.validation or run.test
    uniform = task.request.ranked_by.uniform and not task.merged
    weights = task.weights(tuning.cases, test.cases, uniform)

    def tuned(weights: Array) -> Rule:
        shift = best_shift(task, tuning, weights, base.transform, run.built_in_shift)
        rule = replace(base, transform=shifted(task, base.transform, shift), shift=shift)
        return _fixed_threshold(name, rule, test, task.request.threshold)

    rule = tuned(weights)
    if run.validation:
        return replace(rule, origin="validation"), rule.decide(test)
    folds = assign_folds(test.cases)
    decided = np.empty(len(folds), dtype=np.int16)
    for fold in range(FOLDS):
        by_others = tuned(weights * (folds != fold)).decide(test)
        assert by_others is not None
        decided[folds == fold] = by_others[folds == fold]
    return replace(rule, origin="cross-fitted"), decided
