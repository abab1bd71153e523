"""Figures and tables of a result that several views, and the Python API, share."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from longtail.analysis.evaluation import costs, diagnostics
from longtail.analysis.evaluation.effects import NEGLIGIBLE, PLAIN, SCORE_METRICS, Effect
from longtail.analysis.evaluation.operating import OperatingPoints
from longtail.analysis.evaluation.ranking import Lead
from longtail.analysis.evaluation.result import Result
from longtail.analysis.evaluation.segments import Segments, charted_metrics
from longtail.analysis.metrics.catalogue import Metric
from longtail.charts import classes as class_charts
from longtail.charts import cost_breakdown, curves, thresholds
from longtail.charts import models as model_charts
from longtail.charts.bands import Bands
from longtail.charts.changes import ChangeColumn, side_by_side
from longtail.charts.segments import SegmentColumn, by_segment
from longtail.charts.theme import Legend, Spec, model_colours
from longtail.panels.panel import Panel, Sheet
from longtail.predictions import Comparison
from longtail.text import probability_text
from longtail.wording.effects import effect_heading
from longtail.wording.names import title
from longtail.wording.thresholds import outcome_phrase, threshold_text, whose_run
from longtail.wording.verdict import basis, before_tuning


def bands(result: Result) -> Bands:
    """The classes as they are scored, ready for an axis."""
    trained = result.train_counts is not None
    pictures = None if result.from_multiclass else _pictures(result.comparison)
    return Bands(result.classes, result.frequencies, trained, pictures)


def own_bands(comparison: Comparison) -> Bands:
    """The comparison's own classes ready for an axis, even where they are binarised."""
    trained = comparison.train_counts is not None
    return Bands(comparison.classes, comparison.frequencies, trained, _pictures(comparison))


def _pictures(comparison: Comparison) -> Mapping[str, str] | None:
    return comparison.images.of_classes if comparison.images else None


def legend(result: Result, names: Sequence[str] | None = None) -> Legend:
    """The colours and titles of the models, or of only those named."""
    return Legend(model_colours(names or result.names), result.comparison.titles)


def own_mix(comparison: Comparison) -> str:
    """The name of the mix that the comparison's frequencies come from."""
    return "test" if comparison.train_counts is None else "training"


def ranking(result: Result, metric: Metric | None = None) -> Spec:
    """The chart of a ranking, or of a lone model's interval."""
    metric = metric or result.metric
    ranked = result.ranking(metric)
    if len(ranked.order) == 1:
        return model_charts.lone_model(result.standings(metric), metric, legend(result))
    return model_charts.ranking(ranked, legend(result), before_tuning(result, metric))


def ranking_caption(result: Result) -> str:
    """How to read the bars of `ranking`."""
    if len(result.ranking().order) == 1:
        return f"The bar comes from {basis(result)}."
    return (
        "A bar is as much of a model's gap as could be chance, so it reaches the line only if the "
        f"model could be best. It comes from {basis(result)}."
    )


def models_by_class(result: Result, names: Sequence[str]) -> Spec:
    """The chart of these models' accuracy by class.

    Where only some of the models are shown, they take colours of their own.
    """
    shown = legend(result, None if len(names) == len(result.names) else names)
    recalls = {name: result.per_class(name) for name in names}
    return class_charts.models_by_class(bands(result), recalls, shown)


def cheapest_actions(result: Result, name: str) -> Spec:
    """The chart of which scores, or scores and prices, get which action."""
    assert result.binarisation
    sides = result.binarisation.negative_name, result.binarisation.positive_name
    points = OperatingPoints(result, name)
    if cuts := costs.cuts(result):
        labelled = [(start, threshold_text(start), action) for start, action in cuts]
        return thresholds.with_cuts(points, labelled, sides)
    rows, single = costs.priced_rows(result, name), costs.single_threshold(result, name)
    column = result.request.price_columns[0]
    return thresholds.by_price(points, rows, column, sides, single.threshold if single else None)


def cost(breakdown: pd.DataFrame) -> Spec:
    """The chart of a cost breakdown."""
    return cost_breakdown.breakdown(breakdown)


def segments(result: Result, name: str, check: Segments) -> Spec:
    """The chart of one model's rule in each segment."""
    measures = [
        SegmentColumn(
            metric,
            check.estimates(metric),
            metric == check.judged_by,
            check.target if metric == check.judged_by else None,
        )
        for metric in charted_metrics(result, name)
    ]
    prefixed = len(check.segmentations) > 1
    names = [f"{each.column}: {each.value}" if prefixed else each.value for each in check.every]
    return by_segment(names, [each.standing for each in check.every], measures)


def against_threshold(result: Result, name: str) -> Spec:
    """The chart of a model's rates along the threshold, or of its cheapest actions."""
    if result.request.acts_on_prices:
        return cheapest_actions(result, name)
    points, cut = OperatingPoints(result, name), result.rule(name).cut
    here = None if cut is None else points.table(np.array([cut])).iloc[0]
    return thresholds.against_threshold(points, here)


def confusion(result: Result, name: str) -> Spec:
    """The chart of a model's confusion matrix."""
    grouped = bands(result)
    return class_charts.confusion_matrix(
        grouped, diagnostics.confusion(result, name, grouped.of_class)
    )


def calibration(result: Result, names: Sequence[str]) -> Spec:
    """The chart of these models' reliability diagrams."""
    bins = {name: diagnostics.reliability(result, name) for name in names}
    return curves.reliability(bins, legend(result), result.binarisation is not None)


def effects(result: Result, found: Sequence[Effect], most_rows: int = 14) -> Spec:
    """The chart of each model's effects on `plain`.

    Of too many models, it has the best. They keep their order, and so their rows as the ratio
    moves.
    """
    best = [name for name in result.ranking().order if name != PLAIN][:most_rows]
    names = [name for name in result.names if name in best]
    columns = []
    for effect in found:
        leads = {name: effect.leads.get(name, Lead(np.nan, np.nan, np.nan)) for name in names}
        table = change_table(leads, effect.metric)
        least_span = 10 * NEGLIGIBLE if effect.aspect in SCORE_METRICS else 0
        clear = [*effect.those("better"), *effect.those("worse")]
        columns.append(
            ChangeColumn(effect.metric, table, *effect_heading(effect), least_span, clear)
        )
    return side_by_side(columns, PLAIN, legend(result))


def scatter(result: Result, x: Metric, y: Metric) -> Panel:
    """A panel of the models by two metrics, or of why none has both."""
    values = result.table([x, y]).dropna()
    if values.empty:
        reason = result.reason(result.names[0], x) or result.reason(result.names[0], y)
        because = f": {reason}" if reason else ""
        return Panel(captions=[f"No model has both {x.phrase} and {y.phrase}{because}."])
    return Panel(figures=[model_charts.scatter(values, x, y, legend(result))])


def leads_over(result: Result, baseline: str) -> dict[str, Lead]:
    """The lead over a baseline of each other model that may win, best first."""
    ranked = result.ranking()
    return {name: ranked.lead_of(name, baseline) for name in ranked.eligible if name != baseline}


def change_table(leads: Mapping[str, Lead], metric: Metric) -> pd.DataFrame:
    """Leads as rows of plain changes in the metric, so that a better error is negative."""
    rows = [(name, *lead.as_change(metric)) for name, lead in leads.items()]
    return pd.DataFrame(rows, columns=["model", "value", "low", "high"])


def changes(result: Result, leads: Mapping[str, Lead], baseline: str) -> Spec:
    """The chart of each model's change from a baseline, with a tick for each seed."""
    metric = result.metric
    seeds = {name: result.seed_values(name, [metric])[metric.id] for name in (baseline, *leads)}
    by_seed = {name: (seeds[name] - seeds[baseline]).tolist() for name in leads}
    table = change_table(leads, metric)
    return model_charts.changes(table, metric, baseline, legend(result), by_seed)


def metrics_sheet(result: Result, metrics: Sequence[Metric]) -> Sheet:
    """A table of the models by these metrics, less any that no model has."""
    values = result.table(metrics).dropna(axis=1, how="all")
    shown = {each.label: values[each.id].map(each.show) for each in metrics if each.id in values}
    titled = pd.DataFrame(shown).rename(index=result.comparison.titles)
    return Sheet(titled, values.reset_index(), "comparison.csv")


def ranking_sheet(result: Result) -> Sheet:
    """The ranking as a table, with each model's threshold or review queue."""
    table, show = result.standings(), result.metric.show
    shown = {
        result.metric.label: table["value"].map(show),
        "95% interval": table["low"].map(show) + " to " + table["high"].map(show),
        "Chance of first": table["p_best"].map(probability_text),
        "Standing": table["model"].map(result.ranking().label),
    }
    for metric in result.metrics:
        if metric.needs == "queue":
            table[metric.id] = [result.value(name, metric) for name in table["model"]]
            shown[metric.label] = table[metric.id].map(metric.show)
    if result.binarisation and not result.request.acts_on_prices:
        thresholds = [result.rule(name).threshold for name in table["model"]]
        table["threshold"] = thresholds
        whose = whose_run(result)
        shown[f"Threshold{whose}"] = ["–" if t is None else threshold_text(t) for t in thresholds]
        shown[f"Outcome{whose}"] = [outcome_phrase(result, name) for name in table["model"]]
    titles = [title(result, name) for name in table["model"]]
    return Sheet(pd.DataFrame(shown).set_axis(titles), table, "ranking.csv")
