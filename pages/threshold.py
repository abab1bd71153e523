"""Where should the threshold go?"""

from dataclasses import replace

import numpy as np
import streamlit as st

from longtail.analysis.evaluation.operating import OperatingPoints, threshold_spread
from longtail.analysis.evaluation.ranking import Ranking, basis
from longtail.analysis.metrics.catalogue import METRICS
from longtail.charts import curves
from longtail.charts import models as model_charts
from longtail.ui.controls import goal_controls, live
from longtail.ui.sections import comparing, page, take_home
from longtail.ui.state import source
from longtail.wording import notes, sentences

page.ask("Where should the threshold go?")
data = source.current()
name = data.model
# What ships is one network, so this page is about one seed's.
view = data.view([name], seed=goal_controls.choose_seed(data.experiment))
comparison = view.comparison
if comparison.first.test.predicted is not None:
    page.finish(
        f"{name} gives only its predicted class. A threshold takes a score for every class."
    )

main, side = st.columns([2.55, 1], gap="medium")
with side:
    sides = goal_controls.choose_sides(comparison)
    decision = goal_controls.choose_goal("Choose the threshold for", sides, comparison)

points = view.remember(
    ("points", sides), lambda: OperatingPoints(view.result(sides).outcomes[name][0])
)
if view.result(decision).outcomes[name][0].rule.cut is None:  # raw scores: start in the middle
    decision = replace(decision, threshold=float(points.stops[len(points.stops) // 2]))
result = view.result(decision)
outcome = result.outcomes[name][0]
rule = outcome.rule
assert rule.cut is not None and rule.threshold is not None
here = points.table(np.array([rule.cut])).iloc[0]
with main:
    live.threshold_slider(points, rule.threshold, rule.cut, sentences.goal_sentence(outcome, here))
    page.chart(curves.score_distributions(points, here), "main")
    page.text(
        f"{name}: {data.footing(view)}. Positive: {result.task.positive_name}. Counts are rounded."
    )
    if spread := view.remember(("spread", decision), lambda: threshold_spread(outcome)):
        page.text(sentences.choice_sentence(outcome, *spread))
page.warn(notes.warnings(result))

if box := page.detail("curves", "Precision, recall and F1 at every threshold"):
    with box:
        page.chart(curves.against_threshold(points, here), "curves")
if box := page.detail("roc", "The precision-recall and ROC curves"):
    left, right = box.columns(2)
    with left:
        page.chart(curves.precision_recall(points, here), "pr")
    with right:
        page.chart(curves.roc(points, here), "roc")
    with box:
        average, area = (
            METRICS[metric].show(result.value(name, metric))
            for metric in ("average_precision", "roc_auc")
        )
        page.text(
            f"Average precision is {average}, and moves with how common positives are. ROC AUC is "
            f"{area}, and does not."
        )
if len(data.names) > 1 and (box := page.detail("models", "Which model is best for this goal?")):
    with box:
        # A threshold in one model's raw units means nothing to another's probabilities.
        alike = len({run.test.probabilistic for run in data.chosen().comparison.runs}) == 1
        everyone = data.chosen().result(decision if alike else replace(decision, threshold=None))
        ranking = Ranking(everyone, decision.default_metric if decision.goal else "f1")
        page.text(ranking.verdict(), "takeaway")
        page.text(f"Bars are {basis(everyone)}.")
        if ranking.leader:
            page.chart(
                model_charts.ranking(ranking.table(), ranking.metric, data.colours), "models"
            )
            comparing.ranking_table(ranking)
        if not decision.goal:
            cuts = "All are cut at the same threshold." if alike else "Each has its default cut."
            advice = (
                comparing.tuning_warning(data.chosen(), ranking)
                or "Choose a goal to give each its own."
            )
            page.text(f"{cuts} {advice}")
        page.warn(note for note in notes.warnings(everyone) if note.code == "goal_not_met")
take_home.rule(result, name)
