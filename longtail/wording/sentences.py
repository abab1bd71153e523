"""Sentences that state a result. Each is computed from the numbers, and holds whatever they are."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from longtail.analysis.evaluation.operating import in_cases
from longtail.analysis.evaluation.outcome import Outcome
from longtail.analysis.evaluation.ranking import Lead, Ranking, lead
from longtail.analysis.evaluation.result import Result
from longtail.analysis.evaluation.sweeps import Flip
from longtail.analysis.metrics.catalogue import METRICS, Metric
from longtail.predictions import head_and_tail
from longtail.teaching.gaussians import Errors
from longtail.text import count, listing, percent, quoted

NOTICEABLE = 0.02


def head_and_tail_accuracy(result: Result, name: str) -> list[float]:
    """By the training counts where they are known, and else by the test rows."""
    recall = result.per_class(name)
    sides = (recall[side] for side in head_and_tail(result.comparison.frequencies))
    return [np.nan if np.isnan(side).all() else float(np.nanmean(side)) for side in sides]


def accuracy_sentence(result: Result, name: str) -> str:
    accuracy, balanced = (
        result.value(name, metric) for metric in ("accuracy", "balanced_accuracy")
    )
    if np.isnan(accuracy):
        return f"{name} has no accuracy yet: {result.reason(name, METRICS['accuracy'])}."
    recall, frequencies = result.per_class(name), result.comparison.frequencies
    weakest = (
        f"its weakest class, {result.classes[np.nanargmin(recall)]}, gets "
        f"{percent(np.nanmin(recall), 0)}"
    )
    if frequencies.min() == frequencies.max():
        return (
            f"No class is rare here, so there is no imbalance to hide. {name} is "
            f"{percent(accuracy)} accurate, and {weakest}."
        )
    uniform = f"With every class equally common, the same model scores {percent(balanced)}"
    tail, rare = head_and_tail_accuracy(result, name)[1], head_and_tail(frequencies)[1]
    if accuracy - balanced > NOTICEABLE and accuracy - tail > NOTICEABLE:
        rarest = "rarest class" if len(rare) == 1 else f"{len(rare)} rarest classes"
        return (
            f"The {name} model is {percent(accuracy)} accurate, yet gets only "
            f"{percent(tail)} of its {rarest} right. {uniform}."
        )
    return f"The {name} model is {percent(accuracy)} accurate. {uniform}, and {weakest}."


def memorising_sentence(train: float, test: float) -> str:
    facts = (
        f"The tail scores {percent(train)} on its own training rows and {percent(test)} on new ones"
    )
    if train >= 0.99 and train - test > NOTICEABLE:
        return f"{facts}. It has learnt the examples it has: it lacks examples, not training."
    return f"{facts}."


def leads_over(result: Result, metric: Metric, baseline: str) -> dict[str, Lead]:
    """Each other model against the baseline, best first."""
    leads = {
        name: lead(result, metric, name, baseline) for name in result.names if name != baseline
    }
    defined = [name for name in leads if not np.isnan(leads[name].gap)]
    return {name: leads[name] for name in sorted(defined, key=lambda name: -leads[name].gap)}


def change_sentence(leads: Mapping[str, Lead], metric: Metric, baseline: str) -> str:
    if not leads:
        return f"There is nothing to set against {baseline} on {metric.phrase} yet."
    best = next(iter(leads))
    better = [name for name, gain in leads.items() if gain.clear and gain.gap > 0]
    worse = [name for name, gain in leads.items() if gain.clear and gain.gap < 0]
    if not better:
        sentence = f"On {metric.phrase}, nothing here clearly beats {baseline}."
    else:
        most = "by" if len(better) == 1 else "by up to"
        sentence = (
            f"On {metric.phrase}, {listing(better, 4)} {'beats' if len(better) == 1 else 'beat'} "
            f"{baseline}, {most} {metric.show_gap(leads[better[0]].gap)}."
        )
        smallest = leads[better[-1]].gap
        if unsure := [name for name in leads if name not in better and leads[name].gap > smallest]:
            sentence += f" The gain of {listing(unsure, 4)} could be chance."
    if worse:
        return (
            f"{sentence} {listing(worse, 4)} {'does' if len(worse) == 1 else 'do'} clearly worse."
        )
    if not better and leads[best].gap > 0:
        return (
            f"{sentence} {best} is {metric.show_gap(leads[best].gap)} better, which "
            "could be chance."
        )
    return sentence


def what_if_sentence(leads: Mapping[str, Lead], metric: Metric, baseline: float) -> str:
    start = f"{metric.label} starts at {metric.show(baseline)}."
    helpful = [name for name, gain in leads.items() if gain.clear and gain.gap > 0]
    if not helpful:
        return f"{start} None of these options clearly raises it."
    most = " most," if len(leads) > 1 else ""
    sentence = (
        f"{start} '{helpful[0]}' raises it{most} by {metric.show_gap(leads[helpful[0]].gap)}."
    )
    idle = [name for name in leads if name not in helpful]
    return f"{sentence} No clear gain from {quoted(idle, last='or')}." if idle else sentence


def _moves(metric: str, before: Mapping[str, Any], after: Mapping[str, Any]) -> str:
    old, new = percent(before[metric]), percent(after[metric])
    if old == new:
        return f"{METRICS[metric].phrase} stays at {old}"
    return (
        f"{METRICS[metric].phrase} {'rises' if after[metric] > before[metric] else 'falls'} from "
        f"{old} to {new}"
    )


def prior_sentence(
    tau: float, before: Mapping[str, Any], after: Mapping[str, Any], idle: bool
) -> str:
    """`idle` says that the scores already reflect the assumed prior."""
    if idle:
        return (
            "These scores already reflect the assumed prior, so there is nothing to correct, "
            "whatever τ is."
        )
    if tau == 0:
        return (
            f"At τ = 0 nothing is adjusted: accuracy is {percent(after['accuracy'])} and balanced "
            f"accuracy {percent(after['balanced_accuracy'])}."
        )
    return (
        f"At τ = {tau:g}, {_moves('balanced_accuracy', before, after)}, and "
        f"{_moves('accuracy', before, after)}. Nothing was retrained."
    )


def flip_sentence(flip: Flip) -> str:
    return (
        f"Test row {flip.row + 1:,} is {flip.truth}. The model said {flip.classes[0]}, "
        "and now says "
        f"{flip.classes[1]}. In all, {count(flip.fixed, 'test row')} turned right and "
        f"{flip.broken:,} turned wrong."
    )


def flip_arithmetic(flip: Flip, tau: float) -> pd.DataFrame:
    rows = [
        (
            f"{logit:.2f}",
            f"+ {tau:g} × ({offset / tau if tau else offset:.2f})",
            f"= {logit + offset:.2f}",
        )
        for logit, offset in zip(flip.logits, flip.offsets, strict=True)
    ]
    return pd.DataFrame(rows, flip.classes, ["logit z", "τ × (log q − log p)", "total"])


def threshold_text(threshold: float) -> str:
    """Short, but with enough digits to tell it from 1."""
    if 0.999 < threshold < 1:
        gap = 1 - threshold
        return f"1 − {gap:.2g}" if gap < 0.99e-6 else f"{threshold:.7f}".rstrip("0")
    return f"{threshold:.4g}" if abs(threshold) < 1e4 else f"{threshold:,.0f}"


def cases_sentence(caught: float, missed: float, alarms: float) -> str:
    cases, found, lost, false, _ = in_cases(caught, missed, alarms)
    return f"of {cases:,} cases: {found:,} caught, {lost:,} missed, {count(false, 'false alarm')}"


def outcome_sentence(outcomes: list[Outcome]) -> str:
    """The reported decisions in counts, averaged over seeds."""
    counts = [outcome.counts() for outcome in outcomes]
    caught = float(np.mean([c.hits[1] for c in counts]))
    positives, flagged = (
        float(np.mean(v)) for v in zip(*((c.true[1], c.predicted[1]) for c in counts), strict=True)
    )
    return cases_sentence(caught, positives - caught, flagged - caught)


def expected_sentence(outcomes: list[Outcome]) -> str:
    """To follow a threshold. Cross-fitted counts come from five others, so they are a forecast."""
    forecast = outcomes[0].rule.origin == "cross-fitted"
    return ("expect, " if forecast else "") + outcome_sentence(outcomes)


def goal_sentence(outcome: Outcome, here: Mapping[str, float]) -> str:
    """The chosen threshold, and what it does on the rows on screen, where it gives `here`."""
    goal, rule = outcome.task.decision.goal, outcome.rule
    if goal is None or rule.threshold is None:
        return ""
    cut = threshold_text(rule.threshold)
    cases = cases_sentence(here["caught"], here["missed"], here["alarms"])
    if rule.shortfall:
        return f"The goal of {goal} cannot be met. The nearest cut is {cut}. Then, {cases}."
    if goal.requires and goal.missed_by(here[goal.requires]):
        return (
            f"Validation rows chose {cut} for {goal}, but on test rows it gives only "
            f"{percent(here[goal.requires])}."
        )
    return f"For {goal}, cut at {cut}. Then, {cases}."


def choice_sentence(outcome: Outcome, low: float, high: float) -> str:
    moves = (
        f"In 95% of resamples the threshold falls between {threshold_text(low)} and "
        f"{threshold_text(high)}."
    )
    if outcome.rule.origin == "validation":
        return (
            f"Chosen on validation rows and scored on test rows, so it can miss its goal. {moves}"
        )
    return (
        "Chosen on these same rows. On new ones, expect (by cross-fitting) "
        f"{outcome_sentence([outcome])}. {moves}"
    )


def shipping_sentence(ranking: Ranking) -> str:
    """For a two-sided task, the leader's threshold and what it does."""
    if ranking.leader is None:
        return ""
    outcomes = ranking.result.outcomes[ranking.leader]
    threshold = outcomes[0].rule.threshold
    if threshold is None:
        return ""
    tuned = len(outcomes) > 1 and ranking.result.decision.goal
    at = (
        "At each seed's own threshold"
        if tuned
        else f"At a threshold of {threshold_text(threshold)}"
    )
    return f"{at}, {expected_sentence(outcomes)}."


def boundary_sentence(prevalence: float, tau: float, fitted: Errors, adjusted: Errors) -> str:
    missed = f"the fitted boundary misses {percent(fitted.missed, 0)}"
    if prevalence == 0.5:
        return (
            f"With equal classes nothing pushes the boundary: {missed} of one and "
            f"{percent(fitted.false_alarms, 0)} of the other."
        )
    pushed = f"Giving up rare cases is the cheap way to be right, so {missed} of them."
    return (
        f"{pushed} At τ\u00a0=\u00a0{tau:g}, the adjusted one misses {percent(adjusted.missed, 0)}."
    )
