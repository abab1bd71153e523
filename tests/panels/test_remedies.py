"""The remedies page's values and sentences."""

import re
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
from pytest import approx
from sklearn.metrics import balanced_accuracy_score, recall_score
from support import comparison_of, simulated

from longtail.analysis.decisions.request import Request
from longtail.experiments.remedies import CORE, TITLES
from longtail.panels import remedies

ROWS = simulated(0, [5700, 300], 1.2)
PLAIN = replace(ROWS, scores=ROWS.scores + np.log([0.95, 0.05]))


def test_the_sentence_and_the_chart_give_the_change_from_the_baseline():
    comparison = comparison_of(plain=PLAIN, smote=ROWS)
    before, after = (
        balanced_accuracy_score(ROWS.truth, m.scores.argmax(axis=1)) for m in (PLAIN, ROWS)
    )
    points = 100 * (after - before)
    answer = remedies.which_works(comparison, Request()).answer
    assert answer == f"On balanced accuracy, smote beats plain, by {points:.1f} points."
    assert go.Figure(remedies.changes(comparison, Request()).figures[0]).data[1].x == approx(
        [points]
    )


def test_a_gain_that_is_only_a_boundary_is_not_among_those_left_even_when_another_model_leads():
    comparison = comparison_of(plain=PLAIN, smote=ROWS, better=simulated(1, [5700, 300], 2.5))
    panel = remedies.which_works(comparison, Request())
    assert "better and smote beat plain" in panel.answer and not panel.warnings
    assert panel.then == "With each at its own best threshold, only better is still clearly ahead."


def test_nothing_is_said_to_beat_a_baseline_that_could_be_best():
    ahead_alone = 0
    for trial in range(60):
        models = {f"m{n}": simulated(7 * trial + n, [300, 100], 1.2) for n in range(7)}
        panel = remedies.which_works(comparison_of(**models), Request())
        ranking = panel.result.ranking()
        assert ("nothing here clearly beats" in panel.answer) == ("m0" in ranking.contenders)
        ahead_alone += "m0" in ranking.contenders and ranking.lead_of(ranking.leader, "m0").clear
    assert ahead_alone, "no trial had a pair that looks different by itself"


def test_the_main_chart_shows_head_tail_and_the_sentences_metric():
    comparison = comparison_of([950, 50], plain=PLAIN, smote=ROWS)
    before, after = (
        recall_score(ROWS.truth, m.scores.argmax(axis=1), average=None) for m in (PLAIN, ROWS)
    )
    head, tail = 100 * (after - before)
    figure = remedies.which_works(comparison, Request()).figures[0]
    assert figure["data"][0]["customdata"][:, 0] == approx(
        [head, tail, (head + tail) / 2], abs=1e-4
    )
    assert figure["layout"]["yaxis"]["ticktext"] == ["smote"]  # such a file may hold anything
    by_loss = remedies.which_works(comparison, Request(metric="log_loss")).figures[0]
    assert by_loss["layout"]["xaxis"]["ticktext"][2] == "<b>Log loss</b><br>lower is better"
    assert by_loss["data"][0]["x"][2] > 0  # a worse loss is a higher one


def test_the_middle_classes_stand_between_head_and_tail_on_one_scale(shapes_comparison):
    panel = remedies.which_works(replace(shapes_comparison, titles=TITLES), Request())
    layout, bars = panel.figures[0]["layout"], panel.figures[0]["data"][0]
    titles = [re.sub("<.*?>", "", each) for each in layout["xaxis"]["ticktext"]]
    assert titles == ["Head", "Middle", "Tail", "Overall"]
    assert layout["yaxis"]["ticktext"] == [TITLES[name] for name in CORE[1:]]
    change = panel.result.per_class("reweight") - panel.result.per_class("plain")
    points = bars["customdata"][:, 0]
    assert points[len(CORE[1:])] == approx(100 * change[4:8].mean(), abs=1e-4)
    assert np.corrcoef(bars["x"], points)[0, 1] == approx(1)
