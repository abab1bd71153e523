"""How models differ from a baseline. `leads` holds each one's lead over it, best first."""

from collections.abc import Iterable, Mapping

from longtail.analysis.evaluation.derived import with_own_boundaries
from longtail.analysis.evaluation.effects import NEGLIGIBLE
from longtail.analysis.evaluation.ranking import Lead, Ranking
from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import METRICS, Metric
from longtail.analysis.uncertainty.contenders import TIE
from longtail.text import count, listing, signed
from longtail.wording.names import EVERY_NAME, called, named, names_that
from longtail.wording.verdict import (
    measured,
    still_to_come,
    unlike_mixes,
    verdict,
    with_best_boundaries,
)

FEWEST_TO_TELL = 10
"""Resampling fewer rare test rows than this says too little about the rows that were not drawn."""


def clear_gains(ranking: Ranking, names: Iterable[str], baseline: str) -> list[str]:
    """Those of the models that clearly beat the baseline."""
    return [name for name in names if ranking.clearly_beats(name, baseline)]


def change_sentence(result: Result, leads: Mapping[str, Lead], baseline: str) -> str:
    """Which models clearly beat the baseline, and which do clearly worse."""
    metric, ranking = result.metric, result.ranking()
    on = measured(result, metric)
    if not ranking.eligible:
        return verdict(result)
    if not leads:
        value = metric.show(ranking.values[baseline])
        sentences = [
            f"{called(result, baseline)} scores {value} on {on}, with nothing to set against it."
        ]
    else:
        sentences = _gains_and_losses(result, leads, on, baseline)
    if ranking.ineligible:
        out = names_that(result, ranking.ineligible, "does", "do", 4)
        sentences.append(f"{out} not reach the goal of {result.request.goal}.")
    return " ".join(sentences) + unlike_mixes(result, metric) + still_to_come(result)


def _gains_and_losses(
    result: Result, leads: Mapping[str, Lead], on: str, baseline: str
) -> list[str]:
    ranking, metric, base = result.ranking(), result.metric, called(result, baseline)
    better = clear_gains(ranking, leads, baseline)
    worse = [name for name in reversed(list(leads)) if ranking.clearly_beats(baseline, name)]
    best = next(iter(leads))
    if better:
        gap = metric.show_gap(leads[better[0]].gap)
        by = f"by {gap}" if len(better) == 1 else f"by up to {gap}"
        sentences = [f"On {on}, {names_that(result, better, 'beats', 'beat')} {base}, {by}."]
        smallest = leads[better[-1]].gap
        if unsure := [name for name in leads if name not in better and leads[name].gap > smallest]:
            sentences.append(f"The gain of {named(result, unsure, 4)} could be chance.")
    else:
        sentences = [f"On {on}, nothing here clearly beats {base}."]
    if worse:
        sentences.append(f"{names_that(result, worse, 'does', 'do')} clearly worse.")
    elif not better and leads[best].gap > TIE:
        gap = metric.show_gap(leads[best].gap)
        sentences.append(f"{called(result, best)} is {gap} better, which could be chance.")
    return sentences


def lasting_sentence(result: Result, baseline: str) -> str:
    """Which of the clear gains are left once the baseline may move its boundary too."""
    gainers = clear_gains(result.ranking(), result.ranking().eligible, baseline)
    tuned = with_own_boundaries(result) if gainers else None
    if tuned is None:
        return ""
    lasting = clear_gains(tuned.ranking(), gainers, baseline)
    if not lasting:
        left = "no clear gain is left"
    elif lasting == gainers:
        left = f"{'that gain is' if len(gainers) == 1 else 'those gains are'} still clear"
    else:
        left = f"only {names_that(result, lasting, 'is', 'are')} still clearly ahead"
    return f"{with_best_boundaries(result)}, {left}."


def what_if_sentence(result: Result, leads: Mapping[str, Lead], baseline: str) -> str:
    """Which options raise the metric, which do nothing clear and which lower it.

    It draws no conclusion about the options as a whole until all of them are trained.

    Every option is named, since a question may be about any of them.
    """
    metric = result.metric
    start = f"{metric.label} starts at {metric.show(result.value(baseline, metric))}."
    helpful = clear_gains(result.ranking(), leads, baseline)
    harmful = [name for name in leads if result.ranking().clearly_beats(baseline, name)]
    idle = [name for name in leads if name not in (*helpful, *harmful)]
    complete = not result.comparison.untrained
    sentences = [start]
    if helpful:
        gap = metric.show_gap(leads[helpful[0]].gap)
        highest = complete and len(leads) > 1 and helpful[0] == next(iter(leads))
        sentences.append(f"“{helpful[0]}” raises it{' most,' if highest else ''} by {gap}.")
    if others := [f"“{name}”" for name in helpful[1:]]:
        sentences.append(f"{names_that(result, others, 'helps', 'help', EVERY_NAME)} too.")
    if idle:
        sentences.append(f"No clear gain from {listing((f'“{name}”' for name in idle), 9, 'or')}.")
    elif complete and not helpful:
        sentences.append("None of these options clearly raises it.")
    if harmful:
        sentences.append(f"It falls with {listing((f'“{name}”' for name in harmful), 9)}.")
    return " ".join(sentences) + still_to_come(result)


def curve_sentences(result: Result, rows: Mapping[str, int]) -> tuple[str, str]:
    """What the last doubling of the rare rows did to the ranking, and then to recall.

    `rows` has the rare rows of each of the four points, trained or not, from the fewest.
    """
    _, half, _, whole = rows
    if half not in result.names:
        return f"The answer needs the point with {half}, which is not trained yet.", ""

    def goes(metric: Metric) -> str:
        before, after = (metric.show(result.value(name, metric)) for name in (half, whole))
        return f"stays at {after}" if before == after else f"goes from {before} to {after}"

    assert result.binarisation
    tested = round(
        result.independent_rows(whole)[result.classes.index(result.binarisation.positive_name)]
    )
    if tested < FEWEST_TO_TELL:
        answer = f"With only {count(tested, 'rare row')} to test on, the curve cannot say."
        return answer, "" if result.comparison.folds else "Cross-validation would test them all."
    lead = result.ranking().lead_of(whole, half)
    evidence = f"from {rows[half]:,} to {rows[whole]:,} of them, ROC AUC {goes(result.metric)}"
    if lead.clear and lead.gap >= NEGLIGIBLE:
        answer = f"More rare rows would probably help: {evidence}, a clear rise."
    else:
        # No clear gain is not the same as no gain, so it says how large one could be.
        interval = f"the true change could be {signed(lead.low, 3)} to {signed(lead.high, 3)}"
        answer = f"No clear gain from more rare rows: {evidence} ({interval})."
    then = (
        f"Recall {goes(METRICS['recall'])}. That also follows the boundary, which a threshold "
        "can move with no new rows."
    )
    return answer + still_to_come(result), then


def comparison_phrase(lead: Lead, metric: Metric, other: str) -> str:
    """How one model compares with another, as a phrase for a lesson's blank."""
    if abs(lead.gap) < TIE:
        return f"level with {other}"
    side = "better" if lead.gap > 0 else "worse"
    doubt = "" if lead.clear else " (which could be chance)"
    return f"{metric.show_gap(lead.gap)} {side} than {other}{doubt}"
