"""Fitting a rule to one run: calibration, then the prior, then a shift, threshold or prices."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from longtail.analysis.decisions import priors
from longtail.analysis.decisions.calibration import estimate_prior, fit_calibration
from longtail.analysis.decisions.goals import LEAST_COST, Goal
from longtail.analysis.decisions.request import Request
from longtail.analysis.decisions.rules import Rule
from longtail.analysis.decisions.shifts import best_shift, shifted
from longtail.analysis.decisions.task import Task
from longtail.analysis.decisions.thresholds import (
    FOLDS,
    ThresholdSweep,
    assign_folds,
    cross_fit,
    too_few_to_cross_fit,
)
from longtail.analysis.decisions.ways import Argmax, BestShift, CheapestAction, Threshold
from longtail.analysis.metrics.scores import Scores, Transform, to_scale
from longtail.errors import InputError, SettingError, blaming
from longtail.predictions import Array, Cases, Comparison, Predictions, Run

CALIBRATION_SAMPLE = 25_000


class FittedRule(NamedTuple):
    """A rule, with what it decides on one run's test rows.

    Attributes:
        rule: the one to ship.
        decided: the test decisions to report. None for raw scores with no threshold.
        held_out: the adjusted test scores to judge, if they are not simply the rule's.
        actions: each test row's, if prices decide.
    """

    rule: Rule
    decided: Array | None
    held_out: Predictions | None = None
    actions: Array | None = None

    def take(self, rows: Array) -> "FittedRule":
        """The same rule with its decisions on some of the rows."""
        decided, actions = (a if a is None else a[rows] for a in (self.decided, self.actions))
        return FittedRule(self.rule, decided, self.held_out and self.held_out.take(rows), actions)


def applied(rule: Rule, rows: Predictions) -> FittedRule:
    """A rule as it stands, with its decisions and any actions on these rows."""
    if rule.pricing is None:
        return FittedRule(rule, rule.decide(rows))
    actions = rule.act(rows)
    return FittedRule(rule, rule.pricing.answers[actions], None, actions)


def fit_rule(name: str, run: Run, task: Task) -> FittedRule:
    """Fit the request's rule to one run, on validation rows or else by cross-fitting.

    When cross-fitted, the rule is chosen on all the rows, and each reported decision comes from a
    rule that did not see its row.
    """
    request = task.request
    moves_the_scores = request.calibrates or request.best_shift
    if run.validation is None and run.test.probabilistic and moves_the_scores:
        return _cross_fit_scores(name, run, task)
    return _fit(name, run, task)


def _fit(name: str, run: Run, task: Task, used: Array | None = None) -> FittedRule:
    """`used` marks the tuning rows that may be seen, if the caller is cross-fitting."""
    request, test = task.request, run.test
    has_an_action_a_class = task.pricing is None or task.pricing.names_every_class
    if test.predicted is not None and has_an_action_a_class:
        # Its decisions are made already. No setting changes them, and prices only judge them.
        return applied(Rule(Transform(), task.positive), test)
    if request.acts_on_prices and not test.probabilistic:
        raise SettingError(_no_probabilities(name, test, task), "cost")
    rule = _adjust(name, run, task, used)
    match request.decision:
        case CheapestAction():
            return applied(replace(rule, pricing=task.pricing), test)
        case Goal() as goal:
            return _tune_threshold(run, task, rule, goal, used)
        case BestShift(then) if test.probabilistic:
            rule = _fixed_threshold(name, _tune_shift(run, task, rule, used), test, then)
            rule = replace(rule, origin="validation" if run.validation else "cross-fitted")
        case BestShift(fixed) | (Argmax() | Threshold() as fixed):
            rule = _fixed_threshold(name, rule, test, fixed)
    return FittedRule(rule, rule.decide(test))


def _no_probabilities(name: str, test: Predictions, task: Task) -> str:
    fix = "Give a probability or a logit for every class."
    if test.kind == "score":
        fix = "If they are logits, say so with `--kind logit`."
        if task.binarisation:
            fix += " Else use two flat prices, for which a threshold is tuned."
    return (
        f"Choosing the cheapest action takes probabilities, and {name} has predictions of kind "
        f"'{test.kind}'. {fix}"
    )


def fit_single_threshold(name: str, run: Run, task: Task) -> FittedRule:
    """The cheapest one threshold for all rows."""
    base = _adjust(name, run, task, None)
    try:
        return _tune_threshold(run, task, base, LEAST_COST, None)
    except InputError:  # the validation rows lack the prices
        return _tune_threshold(replace(run, validation=None), task, base, LEAST_COST, None)


def fit_calibrated(name: str, run: Run, task: Task) -> FittedRule:
    """The task's rule after calibration. Of very many rows, a sample is enough to calibrate on."""
    tuning = run.validation or run.test
    if len(tuning.cases) > 2 * CALIBRATION_SAMPLE:
        rows = np.random.default_rng(0).choice(len(tuning.cases), CALIBRATION_SAMPLE, replace=False)
        run = replace(run, validation=tuning.take(rows))
    return fit_rule(name, run, replace(task, request=replace(task.request, calibrate=True)))


def _cross_fit_scores(name: str, run: Run, task: Task) -> FittedRule:
    """For a calibration or a shift, with any threshold that rests on it."""
    request, test = task.request, run.test
    folds = assign_folds(test.cases)
    if request.calibrates:
        _check_rows_to_calibrate_on(name, run, task)
    judged_on_scores = request.calibrates or request.ranked_by.of_scores is not None
    logits = np.empty((len(folds), len(test.classes))) if judged_on_scores else None
    decided = np.empty(len(folds), dtype=np.int16)
    actions = np.empty_like(decided) if request.acts_on_prices else None
    for fold in range(FOLDS):
        own = folds == fold
        by_others = _fit(name, run, task, ~own)
        assert by_others.decided is not None
        decided[own] = by_others.decided[own]
        if actions is not None and by_others.actions is not None:
            actions[own] = by_others.actions[own]
        if logits is not None:
            logits[own] = by_others.rule.scores(test).logits[own]
    rule = _fit(name, run, task, np.ones(len(folds), dtype=bool)).rule
    held_out = None if logits is None else Predictions(test.cases, "logit", logits)
    rule = replace(rule, cross_calibrated=request.calibrates)
    return FittedRule(rule, decided, held_out, actions)


def _check_rows_to_calibrate_on(name: str, run: Run, task: Task) -> None:
    if task.request.assume == "estimate" and run.unlabelled is None:
        # Calibrated on the very rows whose mix it estimates, it would be told the answer.
        raise SettingError(
            "`--assume estimate` needs labelled rows to calibrate on. Give `--validation FILE`, or "
            "add the unlabelled rows to the file with an empty label.",
            "assume",
        )
    if lack := too_few_to_cross_fit(name, run.test.cases):
        raise SettingError(lack, "calibrate", "assume")


def check_adjustable(comparison: Comparison, request: Request) -> None:
    """Refuse to adjust or calibrate if every model gives only labels."""
    only_labels = all(run.test.predicted is not None for run in comparison.runs)
    if only_labels and (request.assumed_prior or request.calibrate):
        raise _not_adjustable(next(iter(comparison.models)), comparison.first.test)


def _not_adjustable(name: str, test: Predictions) -> SettingError:
    return SettingError(
        f"{name} has predictions of kind '{test.kind}', which cannot be calibrated or adjusted "
        "to another prior. That takes a probability or a logit for every class.",
        *("assume", "tau", "calibrate"),
    )


def _adjust(name: str, run: Run, task: Task, used: Array | None) -> Rule:
    request, test = task.request, run.test
    rule = Rule(Transform(), task.positive)
    if not (request.assumed_prior or request.calibrate):
        return rule
    if not test.probabilistic:
        raise _not_adjustable(name, test)
    source_prior = test.prior
    if request.calibrates:
        rule, source_prior = _calibrate(run, task, used)
    if request.assumed_prior is None:
        return rule
    if source_prior is None:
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
        offsets = priors.adjustment(source_prior, assumed, request.strength)
    return replace(rule, transform=rule.transform.plus(offsets))


def _calibrate(run: Run, task: Task, used: Array | None) -> tuple[Rule, Array]:
    """Also returns the prior that the calibrated scores reflect: their mean."""
    test = run.test
    estimating = task.request.assume == "estimate"
    rows = run.validation or test
    if estimating:  # an estimate may not peek at the deployment prior
        weights = rows.cases.row_weights / rows.cases.row_weights.sum()
    else:
        weights = task.weights(rows.cases, test.cases)
    if used is not None:
        weights = weights * used / (weights @ used)
    transform = fit_calibration(rows, weights)
    source_prior = weights @ Scores(rows, transform).probabilities
    rule = Rule(transform, task.positive)
    if not estimating:
        return rule, source_prior

    if run.unlabelled is None:
        # The test rows stand in. Their labels only set the mix in which they arrive.
        probabilities = Scores(test, transform).probabilities
        estimate = estimate_prior(probabilities, source_prior, task.weights(test.cases, test.cases))
    else:
        unknown = Cases(test.classes, np.zeros(len(run.unlabelled), dtype=int))
        probabilities = Scores(
            Predictions(unknown, test.kind, run.unlabelled), transform
        ).probabilities
        estimate = estimate_prior(probabilities, source_prior, run.unlabelled_weights)
    return replace(rule, estimated_prior=estimate), source_prior


def _fixed_threshold(name: str, rule: Rule, test: Predictions, way: Argmax | Threshold) -> Rule:
    if rule.positive is None:
        return rule
    scores = rule.scores(test)
    if isinstance(way, Threshold):
        threshold = way.value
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


def _tune_threshold(run: Run, task: Task, base: Rule, goal: Goal, used: Array | None) -> FittedRule:
    test, tuning = run.test, run.validation or run.test
    scores = base.scores(tuning)
    weights = task.weights(tuning.cases, test.cases)
    error_costs = task.error_costs(tuning.cases, goal.judged_by)
    sweep = ThresholdSweep(scores.positive_score, scores.truth, tuning.cases.groups, error_costs)
    choice = sweep.choose(goal, weights if used is None else weights * used, task.risk)
    rule = replace(
        base,
        scale=scores.scale,
        cut=choice.cut,
        shortfall=choice.shortfall,
        required=choice.required,
        origin="validation" if run.validation else "cross-fitted",
    )
    if run.validation or used is not None:
        return FittedRule(rule, rule.decide(test))
    # The scores are the same in every fold, so one sorting serves them all.
    cuts = cross_fit(sweep, goal, weights, task.risk, assign_folds(test.cases))
    return FittedRule(rule, (scores.positive_score >= cuts).astype(np.int8))


def _tune_shift(run: Run, task: Task, base: Rule, used: Array | None) -> Rule:
    test, tuning = run.test, run.validation or run.test
    uniform = task.request.ranked_by.uniform and not task.from_multiclass
    weights = task.weights(tuning.cases, test.cases, uniform)
    weights = weights if used is None else weights * used
    weights = task.cost_weighted(weights, tuning.cases, task.request.ranked_by)
    shift = best_shift(task, tuning, weights, base.transform, run.built_in_shift)
    return replace(base, transform=shifted(task, base.transform, shift), shift=shift)
