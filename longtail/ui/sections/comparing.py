"""Controls and sections that the pages which compare models share."""

from dataclasses import replace
from typing import Any, Literal

import pandas as pd
import streamlit as st

from longtail.analysis.evaluation.ranking import Lead, Ranking
from longtail.analysis.evaluation.result import Result
from longtail.analysis.evaluation.winners import MAP_METRICS, break_even_sentence, winner_map
from longtail.analysis.metrics.catalogue import METRICS, Metric
from longtail.charts import models as charts
from longtail.experiments.loading import finished
from longtail.experiments.spec import Experiment
from longtail.text import count, percent
from longtail.ui.controls import widgets
from longtail.ui.sections import page
from longtail.ui.state import server, url
from longtail.ui.state.source import Source, stored_view
from longtail.ui.state.views import View
from longtail.wording import sentences


def linked_metric(result: Result) -> Metric:
    """The link's metric if these models have it, else the default, else any that they have."""
    offered = [metric.id for metric in result.rankable]
    wishes = (url.get("metric"), result.decision.default_metric, *offered)
    return METRICS[next(name for name in wishes if name in offered)]


def choose_metric(result: Result, style: Literal["pills", "menu"]) -> Metric:
    offered, metric = {each.id: each.label for each in result.rankable}, linked_metric(result)
    look: dict[str, Any] = {"label_visibility": "collapsed"} if style == "pills" else {"width": 260}
    widgets.choose("metric", "Metric", offered, metric.id, style, **look)
    return metric


def tuning_warning(view: View, ranking: Ranking) -> str | None:
    key = ("tuning", ranking.result.decision, ranking.metric.id)
    return view.remember(key, ranking.tuning_warning)


def scatter(result: Result, x: Metric, y: Metric, colours: dict[str, str]) -> None:
    values = result.table([x, y]).dropna()
    if values.empty:
        page.text(f"No model has both {x.phrase} and {y.phrase}.")
    else:
        page.chart(charts.scatter(values, x, y, colours), f"scatter.{x.id}")


def changes_chart(
    result: Result, leads: dict[str, Lead], metric: Metric, baseline: str, colours: dict[str, str]
) -> None:
    """`leads` count better as positive. The chart shows the plain change in the metric."""
    sign = metric.direction
    rows = [
        (name, sign * gain.gap, *sorted((sign * gain.low, sign * gain.high)))
        for name, gain in leads.items()
    ]
    seeds = {name: result.seed_values(name, [metric])[metric.id] for name in (baseline, *leads)}
    by_seed = {name: (seeds[name] - seeds[baseline]).tolist() for name in leads}
    table = pd.DataFrame(rows, columns=["model", "value", "low", "high"])
    page.chart(charts.changes(table, metric, baseline, colours, by_seed), f"changes.{metric.id}")


def metrics_table(result: Result, ids: tuple[str, ...]) -> None:
    metrics = [metric for name in ids if (metric := METRICS[name]) in result.metrics]
    values = result.table(metrics).dropna(axis=1, how="all")
    shown = pd.DataFrame(
        {METRICS[name].label: values[name].map(METRICS[name].show) for name in values}
    )
    page.table(shown, values.reset_index(), "comparison.csv")


def ranking_table(ranking: Ranking) -> None:
    table, show = ranking.table(), ranking.metric.show
    shown = {
        ranking.metric.label: table["value"].map(show),
        "95% interval": table["low"].map(show) + " to " + table["high"].map(show),
        "Chance of first": table["p_best"].map(lambda chance: percent(chance, 0)),
    }
    if ranking.result.task.positive is not None:
        outcomes = [ranking.result.outcomes[name] for name in table["model"]]
        table["threshold"] = [runs[0].rule.threshold for runs in outcomes]
        shown["Threshold"] = [
            "–"
            if runs[0].rule.threshold is None
            else sentences.threshold_text(runs[0].rule.threshold)
            for runs in outcomes
        ]
        shown["Outcome"] = [
            "–" if runs[0].decided is None else sentences.outcome_sentence(runs)
            for runs in outcomes
        ]
    page.table(pd.DataFrame(shown).set_axis(table["model"]), table, "ranking.csv")


def winner_map_section(view: View, ranking: Ranking, source: Source) -> None:
    result, metric = ranking.result, ranking.metric
    # The map has its own deployment priors, and a row for most metrics whichever is chosen.
    decision = replace(
        result.decision,
        deployment=None,
        best_shift_for=result.decision.best_shift_for and "accuracy",
    )
    key = ("map", decision, None if metric.id in MAP_METRICS else metric.id)
    with st.spinner("Ranking under every class mix…"):
        cells, crossing = view.remember(
            key, lambda: (winner_map(result, metric), break_even_sentence(result))
        )
    page.chart(charts.winner_map(cells, source.start_mix, source.colours), "map")
    if crossing:
        page.text(crossing, "takeaway")
    page.text("Pale cells are too close to call (≈) or tied (=). Break-evens are estimates.")


def ratio_section(experiment: Experiment, metric: Metric, colours: dict[str, str]) -> None:
    store, columns, seeds = server.current().store, {}, []
    for stop in sorted(experiment.at_every_stop(), key=lambda stop: stop.ratio):
        if view := stored_view(stop, finished(stop.runs, store.has)):
            columns[stop.ratio] = view.result().table([metric])[metric.id]
            seeds.append(view.comparison.seed_count)
    page.chart(
        charts.against_ratio(pd.DataFrame(columns), metric, experiment.ratio, colours), "ratio"
    )
    footing = (
        count(seeds[0], "seed") if len(set(seeds)) == 1 else f"{min(seeds)} to {max(seeds)} seeds"
    )
    scarcity = (
        ""
        if experiment.fixed_total
        else " A higher ratio also means fewer rows: Advanced can hold the total fixed."
    )
    page.text(
        f"{len(columns)} of {len(experiment.dataset.stops)} ratios are trained, with {footing} "
        f"each.{scarcity}"
    )
