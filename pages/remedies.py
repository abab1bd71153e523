"""Which remedy works?"""

import streamlit as st

from longtail.analysis.evaluation.ranking import basis
from longtail.analysis.metrics.catalogue import METRICS
from longtail.charts import classes as class_charts
from longtail.charts.bands import Bands
from longtail.charts.theme import model_colours
from longtail.experiments.remedies import REMEDIES
from longtail.ui.controls import goal_controls
from longtail.ui.sections import comparing, page
from longtail.ui.state import source
from longtail.wording import notes, sentences

TABLE = (
    "accuracy",
    "balanced_accuracy",
    "macro_f1",
    "head_accuracy",
    "tail_accuracy",
    "tail_share",
    "tail_precision",
    "roc_auc",
)

data = source.current()
experiment = data.experiment
page.ask("Which remedy works?" if experiment else "How do the models differ?")
view = data.view(experiment.remedies if experiment else data.names)
result = view.result(goal_controls.linked_side(view.comparison))
baseline = result.names[0]
metric = comparing.linked_metric(result)
leads = sentences.leads_over(result, metric, baseline)
if experiment and len(experiment.remedies) == 1:
    page.answer(
        f"plain scores {metric.show(result.value(baseline, metric.id))} on {metric.phrase}. "
        "Choose remedies in the sidebar to set against it."
    )
else:
    page.answer(sentences.change_sentence(leads, metric, baseline))

most = len(REMEDIES) if experiment else 10  # as many as have a colour of their own
shown = [baseline, *leads][:most]
colours = data.colours if len(data.names) <= most else model_colours(shown)
bands = Bands(result.classes, view.comparison.frequencies)
page.chart(
    class_charts.models_by_class(bands, {name: result.per_class(name) for name in shown}, colours),
    "main",
)
with st.container(horizontal=True, vertical_alignment="bottom"):
    comparing.choose_metric(result, "menu")
    cut = f" The chart shows the baseline and the best {most - 1}." if len(leads) >= most else ""
    page.text(f"{data.footing(view)}. The baseline is {baseline}.{cut}")
page.warn(notes.warnings(result))

if leads and (box := page.detail("change", "How big is each change, and is it real?")):
    with box:
        comparing.changes_chart(result, leads, metric, baseline, data.colours)
        page.text(
            f"Bars are {basis(result)}."
            + (" Each tick is one seed." if view.comparison.seed_count > 1 else "")
        )
if box := page.detail("trade", "What does the head pay for the tail?"):
    with box:
        axes = METRICS["head_accuracy"], METRICS["tail_accuracy"]
        if all(each in result.rankable for each in axes):
            comparing.scatter(result, *axes, data.colours)
        else:
            page.text("Head and tail go by the training counts. Enter them under Your models.")
if box := page.detail("table", "The comparison as a table"):
    with box:
        comparing.metrics_table(result, TABLE)
        if view.comparison.train_counts is not None:
            page.text(
                "Tail share is how often a tail class is named, and tail precision how often "
                "that is right, both under a uniform mix."
            )
if experiment and (box := page.detail("ratio", "How does it change with the ratio?")):
    with box:
        comparing.ratio_section(experiment, metric, data.colours)
if experiment and (box := page.detail("ideas", "What does each remedy do?")):
    with box:
        for remedy in map(REMEDIES.__getitem__, experiment.remedies):
            source_line = f"  \n:small[{remedy.citation}]" if remedy.citation else ""
            st.markdown(f"**{remedy.id}**: {remedy.idea} &nbsp; ${remedy.formula}${source_line}")
        page.text(
            "n is a class's number of training rows, π its share of them, z a logit, p a "
            "probability and y the true class."
        )
