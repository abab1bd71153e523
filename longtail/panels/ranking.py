"""Who wins?"""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from longtail.analysis.evaluation.mixes import is_mix_open
from longtail.analysis.evaluation.result import Result
from longtail.analysis.evaluation.winners import request_under, winner_map
from longtail.analysis.metrics.catalogue import MENU, METRICS, TWO_SIDED_MENU, Metric
from longtail.charts import models as charts
from longtail.charts import winners as map_chart
from longtail.panels import figures
from longtail.panels.panel import Frames, Panel
from longtail.panels.question import NO_MODEL, Scope
from longtail.predictions import Comparison
from longtail.wording.labels import more_labels_sentence
from longtail.wording.prices import reviewed_caption, rule_sentence
from longtail.wording.settings import describe
from longtail.wording.thresholds import scaled_counts_sentence
from longtail.wording.verdict import (
    break_even_sentence,
    not_ranked,
    notes_in_verdict,
    sample_size_caption,
    since_sentence,
    verdict,
    verdict_parts,
)

SCOPE = Scope(NO_MODEL)
METRICS_IN_VIEW = 4


def _why_this_metric(result: Result) -> str:
    usual = result.request.without("metric").ranked_by
    if usual in result.rankable:
        return ""
    return f"No model has {usual.phrase}: {result.reason(result.names[0], usual)}."


def metrics_on_offer(result: Result) -> list[Metric]:
    """The metrics to rank by. The first `METRICS_IN_VIEW` are those that most want."""
    usual, rankable = TWO_SIDED_MENU if result.binarisation else MENU, result.rankable
    first = [metric for metric in usual if metric in rankable]
    return list(dict.fromkeys([*first, *rankable]))


def by_metric(panels: Mapping[Metric, Panel]) -> Frames:
    """A frame for each metric's panel, with what changes between any two.

    It is for a page with no server.
    """
    results = {metric: panel.result for metric, panel in panels.items() if panel.result}
    stops = [
        replace(
            panel.as_frame(metric.id, metric.label),
            since={
                old.id: since_sentence(results[metric], each.ranking())
                for old, each in results.items()
            },
        )
        for metric, panel in panels.items()
    ]
    return Frames("metric", "Metric", stops, "choice", METRICS_IN_VIEW)


def change_since(metric: str, panel: Panel, comparison: Comparison) -> str:
    """What has changed in a panel from `who_wins` since `metric` was chosen."""
    before = who_wins(comparison, replace(panel.request, metric=metric)).result
    assert before and panel.result
    return since_sentence(panel.result, before.ranking())


@SCOPE.question("Who wins?")
def who_wins(result: Result) -> Panel:
    """The verdict, over the chart of each model's gap to the leader."""
    if result.ranking().leader is None:
        return Panel(verdict(result))
    panel, metric = _verdict(result), result.metric
    suits = f"{metric.label}: {metric.suits}"
    captions = [figures.ranking_caption(result), *panel.captions, suits]
    if metric.of_counts and not metric.priced:
        captions.append(reviewed_caption(result))
    return replace(panel, figures=[figures.ranking(result)], captions=captions)


@SCOPE.question("Which of your models should ship?")
def which_ships(result: Result) -> Panel:
    """The verdict on a user's own models, and what more labels would buy."""
    panel = _verdict(result)
    return replace(panel, captions=[*panel.captions, more_labels_sentence(result)])


def _verdict(result: Result) -> Panel:
    """Who leads, what tuning leaves of that, and what the leader's rule does."""
    captions = [sample_size_caption(result), not_ranked(result), _why_this_metric(result)]
    leader = result.ranking().leader
    rule = rule_sentence(result, leader) if leader else ""
    if rule:
        captions.append(scaled_counts_sentence(result))
    answer, once_tuned = verdict_parts(result)
    then = f"{once_tuned} {rule}".strip()
    winner, says = result.ranking().winner, notes_in_verdict(result)
    return Panel(answer, then=then, captions=captions, ships=winner, says=says)


@SCOPE.question("Who wins if the class mix changes?")
def by_class_mix(result: Result) -> Panel:
    """The winner map, and the mixes at which accuracy's leader changes."""
    # The map has its own deployment priors, and a row for most metrics whichever is chosen.
    own_row = None if result.metric.on_winner_map else result.metric.id
    shared = replace(request_under(result, None), seed=None, metric=own_row)
    return result.comparison.memo(("winner map", shared), lambda: _map(result))


def _map(result: Result) -> Panel:
    cells = winner_map(result)
    if cells.empty:
        return Panel()
    start = figures.own_mix(result.comparison)
    or_short = ", or cannot meet the goal" if any(cells["ineligible"]) else ""
    caption = (
        "Each cell names its leader or says that some tie, and has a dot for each model that "
        f"could be best there. A model with no dot is clearly behind{or_short}."
    )
    settings = f"{describe(result, with_mix=False)}. {caption}"
    figure = map_chart.winner_map(cells, start, figures.legend(result))
    return Panel(
        break_even_sentence(result), figures=[figure], captions=[caption], settings=settings
    )


@SCOPE.question("How do the ranks move across all the metrics?")
def rank_moves(result: Result) -> Panel:
    """Each model's rank under every metric."""
    fair = (metric for metric in result.rankable if not is_mix_open(result, metric))
    ranks = {metric.label: result.ranking(metric).ranks for metric in fair}
    table = pd.DataFrame(ranks, index=result.names, dtype=float)
    return Panel(figures=[charts.rank_moves(table, figures.legend(result))])


@SCOPE.question("Accuracy against balanced accuracy")
def two_accuracies(result: Result) -> Panel:
    """The models by accuracy and by balanced accuracy."""
    return figures.scatter(result, METRICS["accuracy"], METRICS["balanced_accuracy"])


@SCOPE.question("The ranking as a table")
def table(result: Result) -> Panel:
    """The ranking as a table, under the metric's formula."""
    formula = rf"\text{{{result.metric.label}}} = {result.metric.formula}"
    return Panel(formulas=[formula], sheet=figures.ranking_sheet(result))
