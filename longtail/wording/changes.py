"""How models differ from a baseline. `leads` holds each one's lead over it, best first."""

from collections.abc import Iterable, Mapping

from longtail.analysis.evaluation.ranking import Lead, Ranking
from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import Metric
from longtail.analysis.uncertainty.contenders import TIE
from longtail.text import listing, quoted
from longtail.wording.verdict import measured, names_that, still_to_come, unlike_mixes, verdict


def clear_gains(ranking: Ranking, names: Iterable[str], baseline: str) -> list[str]:
    return [name for name in names if ranking.clearly_beats(name, baseline)]


def change_sentence(result: Result, leads: Mapping[str, Lead], baseline: str) -> str:
    metric, ranking = result.metric, result.ranking()
    on = measured(result, metric)
    if not ranking.eligible:
        return verdict(result)
    if not leads:
        value = metric.show(ranking.values[baseline])
        sentences = [f"{baseline} scores {value} on {on}, with nothing to set against it."]
    else:
        sentences = _gains_and_losses(ranking, leads, on, baseline)
    if ranking.ineligible:
        out = names_that(ranking.ineligible, "does", "do", 4)
        sentences.append(f"{out} not reach the goal of {result.request.goal}.")
    return " ".join(sentences) + unlike_mixes(result, metric) + still_to_come(result)


def _gains_and_losses(
    ranking: Ranking, leads: Mapping[str, Lead], on: str, baseline: str
) -> list[str]:
    metric = ranking.metric
    better = clear_gains(ranking, leads, baseline)
    worse = [name for name in leads if ranking.clearly_beats(baseline, name)]
    best = next(iter(leads))
    if better:
        gap = metric.show_gap(leads[better[0]].gap)
        by = f"by {gap}" if len(better) == 1 else f"by up to {gap}"
        sentences = [f"On {on}, {names_that(better, 'beats', 'beat')} {baseline}, {by}."]
        smallest = leads[better[-1]].gap
        if unsure := [name for name in leads if name not in better and leads[name].gap > smallest]:
            sentences.append(f"The gain of {listing(unsure, 4)} could be chance.")
    else:
        sentences = [f"On {on}, nothing here clearly beats {baseline}."]
    if worse:
        sentences.append(f"{names_that(worse, 'does', 'do')} clearly worse.")
    elif not better and leads[best].gap > TIE:
        gap = metric.show_gap(leads[best].gap)
        sentences.append(f"{best} is {gap} better, which could be chance.")
    return sentences


def what_if_sentence(result: Result, leads: Mapping[str, Lead], baseline: str) -> str:
    """It draws no conclusion about the options as a whole until all of them are trained.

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
        sentences.append(f"'{helpful[0]}' raises it{' most,' if highest else ''} by {gap}.")
    if gains := [f"'{name}' by {metric.show_gap(leads[name].gap)}" for name in helpful[1:]]:
        sentences.append(f"Then {'comes' if len(gains) == 1 else 'come'} {listing(gains, 9)}.")
    if idle:
        sentences.append(f"No clear gain from {quoted(idle, len(idle), last='or')}.")
    elif complete and not helpful:
        sentences.append("None of these options clearly raises it.")
    for name in harmful:
        sentences.append(f"'{name}' lowers it by {metric.show_gap(-leads[name].gap)}.")
    return " ".join(sentences) + still_to_come(result)


def comparison_phrase(lead: Lead, metric: Metric, other: str) -> str:
    """For a lesson's blank."""
    if abs(lead.gap) < TIE:
        return f"level with {other}"
    side = "better" if lead.gap > 0 else "worse"
    doubt = "" if lead.clear else " (which could be chance)"
    return f"{metric.show_gap(lead.gap)} {side} than {other}{doubt}"
