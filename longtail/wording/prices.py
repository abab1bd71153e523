"""What prices make a model do, what that costs, and when not to trust it."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from longtail.analysis.evaluation import costs
from longtail.analysis.evaluation.costs import COST
from longtail.analysis.evaluation.result import Result
from longtail.analysis.evaluation.tally import tally_of
from longtail.analysis.uncertainty.contenders import TIE
from longtail.notes import Note
from longtail.prices import REVIEW, Prices, PriceTable
from longtail.text import count, listing, percent, quoted, shorten
from longtail.wording.names import EVERY_NAME, called, names_that
from longtail.wording.thresholds import (
    outcome_phrase,
    shipping_sentence,
    threshold_text,
    whose_rule,
)

WORTH_SAVING = 0.01
"""A smaller share of the cost is not worth a warning, however sure it is."""


def prices_text(prices: Prices) -> str:
    """Prices in a few words.

    >>> from longtail.prices import ErrorPrices
    >>> prices_text(ErrorPrices("amount", 400, 25))
    "'amount' a miss, 400 an alarm, 25 a review"
    """
    if isinstance(prices, PriceTable):
        return f"a table of {len(prices.classes)} by {len(prices.actions)}"
    each = {"miss": "a miss", "alarm": "an alarm", "review": "a review"}
    return ", ".join(
        f"'{shorten(price, 20)}' {each[name]}"
        if isinstance(price, str)
        else f"{price:g} {each[name]}"
        for name, price in prices.given.items()
    )


def rule_sentence(result: Result, name: str) -> str:
    """What a model's rule is and what it does, to follow a verdict."""
    if not (result.request.acts_on_prices and result.has_scores(name)):
        return shipping_sentence(result, name)
    return f"{actions_sentence(result, name)} {saving_sentence(result, name)}".strip()


def actions_sentence(result: Result, name: str) -> str:
    """What a model does when each case takes its cheapest action."""
    assert result.pricing
    who = whose_rule(result, name)
    if result.pricing.reviews:
        reviewed = costs.shipped_value(result, name, "reviewed_share")
        errors = costs.shipped_value(result, name, "unreviewed_error")
        if np.isnan(errors):
            return f"{who} sends every case to review."
        if not reviewed:
            return f"{who} sends no case to review, and gets {percent(errors)} wrong."
        miss_rate = costs.false_negative_rate(result, name) if result.binarisation else np.nan
        misses = "" if np.isnan(miss_rate) else f", missing {percent(miss_rate)} of the positives"
        return (
            f"{who} sends {percent(reviewed)} of cases to review, and gets {percent(errors)} of "
            f"the rest wrong{misses}."
        )
    if tally_of(result, name):
        return f"With {who} taking each case's cheapest action, {outcome_phrase(result, name)}."
    if result.pricing.names_classes:
        wrong = percent(1 - costs.shipped_value(result, name, "accuracy"))
        return f"Taking each case's cheapest action, {who} gets {wrong} wrong."
    shares = costs.action_shares(result, name)
    chosen = (f"{quoted([action])} for {percent(share)}" for action, share in shares.items())
    return f"{who} chooses {listing(chosen)} of cases."


def cuts_sentence(result: Result) -> str:
    """The probabilities at which the cheapest action for two sides changes."""
    assert result.pricing and result.binarisation
    found = costs.cuts(result)
    if found is None:
        return "Each case has its own prices, and so its own threshold."
    (_, first), *later = found
    if not later:
        return f"At these prices, {quoted([first])} is cheapest whatever the score."
    steps = listing(f"{quoted([action])} from {threshold_text(start)}" for start, action in later)
    never = [action for action in result.pricing.queues if action not in (a for _, a in found)]
    too_dear = f" {quoted(never)} is never the cheapest." if never else ""
    return (
        f"By the probability of {result.binarisation.positive_name}, "
        f"choose {quoted([first])} below "
        f"{threshold_text(later[0][0])}, then {steps}.{too_dear}"
    )


def saving_sentence(result: Result, name: str) -> str:
    """What the cheapest actions save over the best single threshold."""
    single = costs.single_threshold(result, name)
    if single is None:
        return ""
    if not single.cost:
        return "Its best single threshold costs nothing on these rows."
    size, (low, high) = percent(abs(single.saving), 0), single.saving_interval
    than = f"its best single threshold ({COST.show(single.cost)} a case)"
    if abs(single.saving) < 0.005:
        return f"That costs about the same as {than}."
    if single.saving > 0 and low > 0:
        return f"That saves {size} ({percent(low, 0)} to {percent(high, 0)}) over {than}."
    if single.saving < 0 and high < 0:
        return f"That costs {size} more than {than}."
    way = "less" if single.saving > 0 else "more"
    return f"That costs {size} {way} than {than}, which could be chance."


def breakdown_sentence(result: Result, name: str) -> str:
    """A model's cost against having no model, and the largest part of it."""
    table = costs.breakdown(result, name)
    total, dearest = table["cost"].sum(), table.iloc[0]
    who = whose_rule(result, name)
    if not total:
        return f"{who} costs nothing on these rows."
    action, constant = costs.best_constant(result, name)
    return (
        f"{who} costs {COST.show(total)} a case, against {COST.show(constant)} for always choosing "
        f"{quoted([action])}. The largest part, {percent(dearest['cost'] / total, 0)}, is from "
        f"choosing {quoted([dearest['action']])} for {count(dearest['rows'], 'row')} of "
        f"{quoted([dearest['class']])}."
    )


def reviewed_caption(result: Result) -> str:
    """How the metrics count a case that goes to review, if any can."""
    if not (result.pricing and result.pricing.reviews):
        return ""
    return "For accuracy, recall and the like, a case sent to review is neither right nor flagged."


def price_warnings(result: Result) -> Iterator[Note]:
    """The warnings that prices can give rise to."""
    if result.pricing is None:
        return
    names = [name for name in result.names if result.has_rule(name)]
    yield from _unanswered_classes(result)
    yield from _unlike_prices(result)
    yield from _worse_than_constant(result, names)
    yield from _uncalibrated(result, names)


def price_remarks(result: Result) -> Iterator[Note]:
    """The note on which actions count as review."""
    if caption := reviewed_caption(result):
        assert result.pricing
        queues = names_that(result, [f"'{each}'" for each in result.pricing.queues], "is", "are")
        yield Note("review_queue", f"{queues} no class, and so counted as review. {caption}")


def _unanswered_classes(result: Result) -> Iterator[Note]:
    """A misspelt class in the header would otherwise pass for a review queue."""
    pricing = result.pricing
    if pricing is None or not pricing.names_classes:
        return
    if lacking := [name for name in pricing.classes if name not in pricing.actions]:
        text = (
            f"The prices have no column for {quoted(lacking, last='or')}, so no model answers that."
        )
        if strange := [action for action in pricing.queues if action.casefold() != REVIEW]:
            text += f" If {quoted(strange, last='or')} is misspelt, it counts as review by mistake."
        yield Note("class_without_action", text, "warning")


def _unlike_prices(result: Result) -> Iterator[Note]:
    comparison = result.comparison
    for column in result.request.price_columns if comparison.paired else ():
        first, *others = (run.test.cases.prices(column) for run in comparison.runs)
        if not all(np.allclose(first, other, rtol=1e-3, atol=0.01) for other in others):
            text = (
                f"The files give the same rows different values of {quoted([column])}, so their "
                "costs cannot be compared."
            )
            yield Note("prices_differ", text, "warning")


def _worse_than_constant(result: Result, names: list[str]) -> Iterator[Note]:
    alike = defaultdict(list)
    for name in names:
        action, constant = costs.best_constant(result, name)
        cost = result.value(name, COST)
        if cost >= constant * (1 - TIE):
            level = cost <= constant * (1 + TIE)
            alike[level, action, COST.show(constant)].append(
                f"{called(result, name)} ({COST.show(cost)})"
            )
    for (level, action, shown), those in alike.items():
        text = (
            f"{names_that(result, those, 'is', 'are', EVERY_NAME)} "
            f"{'no better' if level else 'worse'} than no model: "
            f"always choosing {quoted([action])} costs {shown} a case."
        )
        yield Note("worse_than_constant", text, "warning")


def _uncalibrated(result: Result, names: list[str]) -> Iterator[Note]:
    others = {name: other for name in names if (other := costs.calibrated(result, name))}
    gains = [
        f"{called(result, name)} from {COST.show(result.value(name, COST))} "
        f"to about {COST.show(other.cost)}"
        for name, other in others.items()
        if not other.saving > -WORTH_SAVING
        and other.expected_gain >= WORTH_SAVING
        and other.saving_interval[1] < 0
    ]
    if not gains:
        return
    text = (
        "These prices trust the probabilities, and `--calibrate` would clearly lower the cost: of "
        f"{listing(gains, EVERY_NAME)}."
    )
    cheapest = min(others, key=lambda name: others[name].cost)
    if len(others) == len(names) and cheapest not in result.ranking(COST).leaders:
        text += f" {called(result, cheapest)} would then be the cheapest."
    yield Note("calibration_lowers_cost", text, "warning")
