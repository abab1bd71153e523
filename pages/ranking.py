"""Who wins?"""

from dataclasses import replace

import streamlit as st

from longtail.analysis.decisions.shifts import shift_obstacle
from longtail.analysis.evaluation.ranking import Ranking, basis, rank_table
from longtail.analysis.metrics.catalogue import METRICS
from longtail.charts import models as charts
from longtail.ui.controls import goal_controls, prior_controls, widgets
from longtail.ui.sections import comparing, page, readings, take_home
from longtail.ui.state import source
from longtail.wording import notes, sentences

page.ask("Who wins?")
data = source.current()
view = data.chosen()
comparison = view.comparison
top, goals, options = (
    st.container(gap="xsmall"),
    st.container(gap="xsmall"),
    st.container(horizontal=True, vertical_alignment="bottom", gap="large"),
)

with options, st.container(width="content"):
    deployment = prior_controls.choose_deployment(comparison)
    decision = replace(goal_controls.linked_side(comparison), deployment=deployment)
if len(comparison.classes) == 2:
    with goals:
        decision = goal_controls.choose_goal(
            "Rank each model at its own threshold, chosen for", decision, comparison
        )
with top:
    metric = comparing.choose_metric(view.result(decision), "pills")
with options:
    obstacle = shift_obstacle(comparison, decision, metric)
    explanation = (
        "Did a remedy learn more, or only move the boundary? Each model gets the boundary shift "
        "that is best on validation rows."
    )
    if widgets.toggle(
        "shift",
        "Give every model its best boundary",
        disabled=bool(obstacle),
        help=obstacle or explanation,
    ):
        decision = replace(decision, best_shift_for=metric.id)

result = view.result(decision)
ranking = Ranking(result, metric.id)
with top:
    page.answer(f"{ranking.verdict()} {sentences.shipping_sentence(ranking)}")
    if ranking.leader is None:
        page.finish()
    page.chart(charts.ranking(ranking.table(), metric, data.colours), "main")
    page.text(
        f"{metric.suits} Bars are {basis(result)}{data.so_far()}. 'First' is the chance of "
        "ranking first." + (f" Positive: {name}." if (name := result.task.positive_name) else "")
    )
    if unranked := [name for name in result.names if name not in ranking.order]:
        page.text(
            f"Not ranked: {', '.join(unranked)}, since "
            f"{result.reason(unranked[0], metric) or 'a class has no rows'}."
        )
    if warning := comparing.tuning_warning(view, ranking):
        st.info(widgets.markdown_safe(f"{warning} Choose a goal below to rank that way."))
    if not data.experiment:
        readings.show_doubts(view.result(goal_controls.linked_side(comparison)))
    page.warn(notes.warnings(result))

if len(result.names) > 1:
    title = "Who wins if the class mix changes?"
    if not view.large:
        st.subheader(title, anchor=False)
    if box := page.detail("map", title) if view.large else st.container():
        with box:
            comparing.winner_map_section(view, ranking, data)
    if box := page.detail("ranks", "How do the ranks move across all the metrics?"):
        with box:
            page.chart(charts.rank_moves(rank_table(result), data.colours), "ranks")
    if box := page.detail("accuracies", "Accuracy against balanced accuracy"):
        with box:
            comparing.scatter(
                result, METRICS["accuracy"], METRICS["balanced_accuracy"], data.colours
            )
if box := page.detail("table", "The ranking as a table"):
    with box:
        st.latex(rf"\text{{{metric.label}}} = {metric.formula}")
        comparing.ranking_table(ranking)
take_home.rule(result, ranking.leader, ranking)
