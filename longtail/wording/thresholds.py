"""A threshold and what it does. The two always come from the one run whose rule ships."""

from collections.abc import Mapping, Sequence

from longtail.analysis.evaluation.result import Result
from longtail.analysis.evaluation.tally import Tally
from longtail.analysis.metrics.catalogue import Metric
from longtail.text import count, listing, percent, percent_beside


def threshold_text(threshold: float) -> str:
    """Short, but with enough digits to tell it from 1."""
    if 0.999 < threshold < 1:
        gap = 1 - threshold
        return f"1 − {gap:.2g}" if gap < 0.99e-6 else f"{threshold:.7f}".rstrip("0")
    return f"{threshold:.4g}" if abs(threshold) < 1e4 else f"{threshold:,.0f}"


def threshold_units(result: Result) -> str:
    """Where a threshold cannot be compared with a model's scores as they stand."""
    converted = [name for name in result.names if result.rule(name).scale == "log-odds"]
    adjusted = any(not result.rule(name).transform.identity for name in converted)
    if not converted or (result.seed is not None and not adjusted):  # nobody sees a run's logits
        return ""
    step = "after the scores are adjusted" if adjusted else "and not a logit"
    whose = "" if converted == result.names else f" of {listing(converted)}"
    return f"The threshold{whose} is a probability, {step}. The exported rule does the conversion."


def cases_phrase(tally: Tally) -> str:
    return (
        f"of {tally.cases:,} cases: {tally.caught:,} caught, {tally.missed:,} missed, "
        f"{count(tally.alarms, 'false alarm')}"
    )


def outcome_phrase(result: Result, name: str) -> str:
    """To follow a threshold. Cross-fitted counts come from five others, so they are a forecast."""
    tally = result.tally(name)
    if tally is None:
        return "–"
    forecast = result.rule(name).cross_fitted
    phrase = f"expect, {cases_phrase(tally)}" if forecast else cases_phrase(tally)
    if len(result.comparison.seeds) == 1:
        return phrase
    # The rates nearby are means over seeds, so these counts bring their own.
    return f"{phrase} ({_shipped_rates(result, name)})"


def _shipped_rates(result: Result, name: str) -> str:
    recall = percent(result.shipped_value(name, "recall"))
    precision = percent(result.shipped_value(name, "precision"))
    return f"recall {recall}, precision {precision}"


def whose_run(result: Result) -> str:
    """Beside means over seeds, a threshold or a count must say that it is one run's."""
    return f" (seed {result.seed})" if len(result.comparison.seeds) > 1 else ""


def shipping_sentence(result: Result, name: str, named: bool = True) -> str:
    threshold = result.rule(name).threshold
    if threshold is None:
        return ""
    at = f"a threshold of {threshold_text(threshold)}{whose_run(result)}"
    if named and len(result.names) > 1 and not result.ranking().clear:
        return f"With {name} at {at}, {outcome_phrase(result, name)}."
    return f"At {at}, {outcome_phrase(result, name)}."


def weighted_counts_sentence(result: Result) -> str:
    """Beside the cases caught and missed, which would otherwise pass for rows."""
    if not (result.comparison.weighted and any(map(result.tally, result.names))):
        return ""
    return "Counts are weighted rates out of a round number of cases, and not rows."


def adjusted_cut_sentence(result: Result, name: str, adjusted: str) -> str:
    """The same threshold flags other cases once the scores are `adjusted`, so this counts them."""
    shipping = shipping_sentence(result, name)
    return f"The rule cuts the {adjusted} scores. {shipping}" if shipping else ""


def stop_sentence(threshold: float, tally: Tally) -> str:
    return f"At {threshold_text(threshold)}, {cases_phrase(tally)}."


def shared_sentence(
    threshold: str, metric: Metric, first: Sequence[str], values: Mapping[str, float]
) -> str:
    """`first` names the models that are best when all have this threshold."""
    if not first:
        return f"At a shared threshold of {threshold}, no model has a {metric.phrase}."
    value = metric.show(values[first[0]])
    if len(values) == 1:
        return f"At a threshold of {threshold}, {first[0]} scores {value} on {metric.phrase}."
    who = f"{listing(first)} tie" if len(first) > 1 else f"{first[0]} is first"
    return f"At a shared threshold of {threshold}, {who} on {metric.phrase} with {value}."


def goal_sentence(result: Result, name: str, tally: Tally) -> str:
    """The threshold that a goal chose. `tally` is what it does on the rows on screen."""
    attained, rule = result.attainment(name), result.rule(name)
    assert attained and rule.threshold is not None
    goal, cut = attained.goal, threshold_text(rule.threshold)
    then = f"Then, {cases_phrase(tally)}."
    if rule.shortfall:
        return f"The goal of {goal} cannot be met. The nearest cut is {cut}. {then}"
    if rule.origin == "validation" and goal.missed_by(attained.shipped):
        achieved = percent_beside(attained.shipped, goal.target)
        return f"Validation rows chose {cut} for {goal}, but test rows give {achieved}. {then}"
    return f"For {goal}, cut at {cut}. {then}"


def choice_sentence(result: Result, name: str) -> str:
    """How far a chosen threshold can be trusted."""
    spread, tally = result.threshold_spread(name), result.tally(name)
    if spread is None or tally is None:
        return ""
    low, high = map(threshold_text, spread)
    moves = f"In 95% of resamples the threshold falls between {low} and {high}."
    if result.rule(name).origin == "validation":
        return (
            f"Chosen on validation rows and scored on test rows, so it can miss its goal. {moves}"
        )
    # These counts may be out of another round number than those above, so they bring their rates.
    return (
        "Chosen on these same rows. On new ones, expect (by cross-fitting) "
        f"{cases_phrase(tally)} ({_shipped_rates(result, name)}). {moves}"
    )
