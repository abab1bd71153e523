"""A threshold and what it does. The two always come from the one run whose rule ships."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from longtail.analysis.evaluation.operating import threshold_spread
from longtail.analysis.evaluation.result import Result
from longtail.analysis.evaluation.tally import Tally, tally_of
from longtail.analysis.metrics.catalogue import Metric
from longtail.text import percent, percent_beside
from longtail.wording.accuracy import deployment_mix
from longtail.wording.names import called, named, names_that


def threshold_text(threshold: float) -> str:
    """A threshold as short text, with enough digits to tell it from 1."""
    if 0.999 < threshold < 1:
        gap = 1 - threshold
        return f"1 − {gap:.2g}" if gap < 0.99e-6 else f"{threshold:.7f}".rstrip("0")
    return f"{threshold:.4g}" if abs(threshold) < 1e4 else f"{threshold:,.0f}"


def threshold_units(result: Result) -> str:
    """A note on a threshold's units, where they are not those of a model's own scores."""
    converted = [name for name in result.names if result.rule(name).scale == "log-odds"]
    adjusted = any(not result.rule(name).transform.identity for name in converted)
    if not converted or (result.seed is not None and not adjusted):  # nobody sees a run's logits
        return ""
    step = "after the scores are adjusted" if adjusted else "and not a logit"
    whose = "" if converted == result.names else f" of {named(result, converted)}"
    return f"The threshold{whose} is a probability, {step}. The exported rule does the conversion."


def count_text(cases: float) -> str:
    """One of a tally's counts. A scaled one keeps a decimal, and never rounds to nothing.

    >>> [count_text(cases) for cases in (40, 39.79, 2.0, 0.031, 99.97, 24_870.4, 1e-14)]
    ['40', '39.8', '2', '0.031', '100', '24,870', '0']
    """
    if 1e-9 < cases < 1:
        return np.format_float_positional(cases, 2, fractional=False, trim="-")
    return f"{cases:,.0f}" if cases >= 100 else f"{abs(cases):.1f}".removesuffix(".0")


def cases_phrase(tally: Tally) -> str:
    """A confusion matrix in words: cases caught and missed, and false alarms."""
    out_of = "for every 100 positives" if tally.scaled else f"of {tally.cases:,.0f} cases"
    tp, fn, fp, _ = map(count_text, tally.cells)
    false_alarms = "false alarm" if fp == "1" else "false alarms"
    return f"{out_of}: {tp} caught, {fn} missed, {fp} {false_alarms}"


def outcome_phrase(result: Result, name: str) -> str:
    """What a model's threshold does, as a phrase to follow it.

    Cross-fitted counts come from five other thresholds, so they are a forecast.
    """
    tally = tally_of(result, name)
    if tally is None:
        return "–"
    forecast = result.rule(name).cross_fitted
    phrase = f"expect, {cases_phrase(tally)}" if forecast else cases_phrase(tally)
    if len(result.comparison.seeds) == 1:
        return phrase
    # The rates nearby are means over seeds, so these counts bring their own.
    return f"{phrase} ({_rates(tally)})"


def _rates(tally: Tally) -> str:
    precision = 0.0 if math.isnan(tally.precision) else tally.precision  # as in the metrics
    return f"recall {percent(tally.recall)}, precision {percent(precision)}"


def whose_run(result: Result) -> str:
    """The seed in brackets, which a threshold or a count needs beside means over seeds."""
    return f" (seed {result.seed})" if len(result.comparison.seeds) > 1 else ""


def whose_rule(result: Result, name: str) -> str:
    """A model's name, with the seed of the run that ships."""
    return called(result, name) + whose_run(result)


def shipping_sentence(result: Result, name: str) -> str:
    """A model's threshold, and what that does."""
    threshold = result.rule(name).threshold
    if threshold is None:
        return ""
    at = f"a threshold of {threshold_text(threshold)}{whose_run(result)}"
    if len(result.names) > 1:
        return f"With {called(result, name)} at {at}, {outcome_phrase(result, name)}."
    return f"At {at}, {outcome_phrase(result, name)}."


def scaled_counts_sentence(result: Result) -> str:
    """How the cases caught and missed were scaled, if one row is not one case."""
    tally = next(filter(None, (tally_of(result, name) for name in result.names)), None)
    if not (tally and tally.scaled):
        return ""
    how = "by their weights" if result.comparison.weighted else f"to the {deployment_mix(result)}"
    return f"Counts are not rows: the test rows are scaled {how}, and then to 100 positives."


def adjusted_cut_sentence(result: Result, name: str, adjusted: str) -> str:
    """What the threshold does to `adjusted` scores, of which it flags other cases."""
    shipping = shipping_sentence(result, name)
    return f"The rule cuts the {adjusted} scores. {shipping}" if shipping else ""


def stop_sentence(threshold: float, tally: Tally) -> str:
    """What one stop of the threshold's slider does."""
    return f"At {threshold_text(threshold)}, {cases_phrase(tally)}."


def shared_sentence(
    result: Result,
    threshold: str,
    metric: Metric,
    first: Sequence[str],
    values: Mapping[str, float],
) -> str:
    """Who is `first` when every model has this threshold."""
    if not first:
        return f"At a shared threshold of {threshold}, no model has a {metric.phrase}."
    value = metric.show(values[first[0]])
    if len(values) == 1:
        who = named(result, first)
        return f"At a threshold of {threshold}, {who} scores {value} on {metric.phrase}."
    who = names_that(result, first, "is first", "tie")
    return f"At a shared threshold of {threshold}, {who} on {metric.phrase} with {value}."


def goal_sentence(result: Result, name: str, tally: Tally) -> str:
    """The threshold that a goal chose. `tally` is what it does on the rows on screen."""
    attained, rule = result.attainment(name), result.rule(name)
    assert attained and rule.threshold is not None
    goal, cut = attained.goal, threshold_text(rule.threshold)
    then = f"Then, {cases_phrase(tally)}."
    if rule.shortfall and rule.shortfall.too_few_rows:
        return f"The rows are too few to promise {goal.plainly}. The safest cut is {cut}. {then}"
    if rule.shortfall:
        return f"The goal of {goal} cannot be met. The nearest cut is {cut}. {then}"
    if rule.origin == "validation" and goal.missed_by(attained.shipped):
        achieved = percent_beside(attained.shipped, goal.target)
        return f"Validation rows chose {cut} for {goal}, but test rows give {achieved}. {then}"
    return f"For {goal}, cut at {cut}. {then}"


def choice_sentence(result: Result, name: str) -> str:
    """How far a chosen threshold can be trusted."""
    spread, tally = threshold_spread(result, name), tally_of(result, name)
    if spread is None or tally is None:
        return ""
    low, high = map(threshold_text, spread)
    moves = f"In 95% of resamples the threshold falls between {low} and {high}."
    if result.rule(name).origin == "validation":
        return (
            f"Chosen on validation rows and scored on test rows, so it can miss its goal. {moves}"
        )
    return (
        "Chosen on these same rows. On new ones, expect (by cross-fitting) "
        f"{cases_phrase(tally)} ({_rates(tally)}). {moves}"
    )
