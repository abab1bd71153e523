"""What a remedy did to a network's hidden layers."""

import math
from collections.abc import Mapping

from longtail.analysis.evaluation.feature_shortfall import Estimate
from longtail.analysis.evaluation.ranking import Lead
from longtail.analysis.evaluation.result import Result
from longtail.predictions import head_and_tail
from longtail.text import count, percent, signed
from longtail.wording.names import EVERY_NAME, called, named
from longtail.wording.verdict import still_to_come

_ONE_SEED = "One seed cannot tell whether the networks differ."


def shortfall_sentence(result: Result, before: Estimate, after: Estimate, change: Estimate) -> str:
    """How far new rare rows fall short, without the remedy and with it.

    `result` has the baseline, whose shortfall is `before`, and then one remedy.
    """
    if math.isnan(before.value):
        return "The rare classes have no test rows, so there is no shortfall to measure."
    counts = result.comparison.frequencies
    tail = len(head_and_tail(counts)[1])
    classes = f"the {tail} rare classes" if tail > 1 else "the rare class"
    start = "With no remedy"
    if counts.min() == counts.max():
        start = f"No class is rare. {start}"
        classes = f"the last {count(tail, 'class', 'classes')}"
    return (
        f"{start}, new rows of {classes} fall {_with_interval(before)} short of their training "
        f"rows. With {called(result, result.names[1])}, {_with_interval(after)}"
        f"{_judged(change, len(result.comparison.seeds))}"
    )


def change_caption(result: Result, change: Estimate) -> str:
    """The paired change in the shortfall, which can be clear where intervals overlap."""
    if math.isnan(change.low) or len(result.comparison.seeds) == 1:
        return ""
    value, low, high = (signed(100 * each, 1) for each in (change.value, change.low, change.high))
    return f"On the same rows and seeds, the remedy changes it by {value} points ({low} to {high})."


def _with_interval(shortfall: Estimate) -> str:
    value, low, high = (
        f"{round(100 * share)}".replace("-", "−") if not math.isnan(share) else ""
        for share in (shortfall.value, shortfall.low, shortfall.high)
    )
    return f"{value}% ({low} to {high})" if low else f"{value}%"


def _judged(change: Estimate, seeds: int) -> str:
    if math.isnan(change.low):
        return ". There are too few test rows to compare them."
    if seeds == 1:
        return f". {_ONE_SEED}"
    if change.low > 0 or change.high < 0:
        return f": clearly {'more' if change.value > 0 else 'less'}."
    return ": no clear difference."


def swap_sentence(result: Result, leads: Mapping[str, Lead], baseline: str) -> str:
    """Whose features do clearly better or worse under a new last layer.

    The models are named after their bodies, and ranked by balanced accuracy.
    """
    ranking = result.ranking()
    lower = [name for name in reversed(list(leads)) if ranking.clearly_beats(baseline, name)]
    higher = [name for name in leads if ranking.clearly_beats(name, baseline)]
    sentences = [
        f"Under a new, balanced last layer, the features of {called(result, baseline)} give a "
        f"balanced accuracy of {percent(ranking.values[baseline])}."
    ]
    if leads and len(result.comparison.seeds) == 1:
        return f"{sentences[0]} {_ONE_SEED}"
    for names, side in ((lower, "less"), (higher, "more")):
        if names:
            those = named(result, names, EVERY_NAME)
            gap = result.metric.show_gap(abs(leads[names[0]].gap))
            by = f"by {gap}" if len(names) == 1 else f"by up to {gap}"
            sentences.append(f"Those of {those} give clearly {side}, {by}.")
    if leads and not (lower or higher):
        sentences.append("No other features here clearly differ.")
    return " ".join(sentences) + still_to_come(result)
