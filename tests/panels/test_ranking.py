"""The ranking page's values and sentences."""

from dataclasses import replace

import numpy as np
import plotly.graph_objects as go
import pytest
from pytest import approx
from support import comparison_of, counts_in, decisions_by, labels_only, simulated

from longtail.analysis.decisions.request import Request
from longtail.panels import ranking, threshold
from longtail.panels.figures import ranking_sheet
from longtail.reports.rule import export_rule

SIZES = [900, 100]


def test_the_chart_marks_who_could_be_best_who_is_behind_and_who_is_out():
    strong = simulated(0, SIZES, 2.0)
    models = {"fixed": labels_only(strong, 5), "weak": simulated(1, SIZES, 0.7), "strong": strong}
    panel = ranking.who_wins(comparison_of(**models), Request(min_recall=0.9))
    figure = go.Figure(panel.figures[0])
    assert figure.layout.yaxis.ticktext == ("strong", "weak", "fixed")
    marks = [text.split("</b> ")[1] for text in figure.data[2].text]
    assert marks == ["clearly best", "clearly behind", "cannot meet the goal"]
    assert ranking_sheet(panel.result).shown["Standing"].tolist() == marks
    values = np.array(
        [panel.result.value(name, "precision") for name in ("strong", "weak", "fixed")]
    )
    assert figure.data[1].x == approx(100 * (values - values[0]))


@pytest.mark.parametrize("metric", ["balanced_accuracy", "accuracy", "log_loss"])
def test_a_bar_reaches_the_leaders_line_exactly_when_its_model_could_be_best(metric):
    seen = set()
    for trial in range(12):
        models = {f"m{n}": simulated(7 * trial + n, [300, 60], 1.0 + n / 12) for n in range(6)}
        # So like another model that even a small gap between them is clear.
        scores = models["m5"].scores
        false_alarms = np.outer(np.arange(360) < 90, [0, 0.9])
        models["near"] = replace(models["m5"], scores=scores + false_alarms)
        panel = ranking.who_wins(comparison_of([300, 60], **models), Request(metric=metric))
        figure, ranked = go.Figure(panel.figures[0]), panel.result.ranking()
        bars, (line,) = figure.data[0], figure.layout.shapes
        reaches = [bool(x >= line.x0) for x in np.add(bars.base, bars.x)]
        assert reaches == [name in ranked.contenders for name in ranked.order]
        assert min(bars.x) >= 0 and "first" not in " ".join(figure.data[2].text)
        seen.add(reaches == sorted(reaches, reverse=True))
    assert False in seen, "no model was clearly behind above one that could be best"


def test_no_axis_or_interval_leaves_the_metrics_range(shapes_comparison):
    """Two seeds give Student's t its heaviest tails."""
    for metric in ("tail_accuracy", "head_accuracy", "worst_class_recall"):
        request = Request(metric=metric)
        ranked = ranking.who_wins(shapes_comparison, request).result.ranking()
        leads = [ranked.lead_of(name, "plain") for name in ranked.order]
        assert all(-1 <= lead.low <= lead.high <= 1 for lead in leads)
        alone = ranking.who_wins(shapes_comparison.only("plain"), request).figures[0]
        assert 0 <= min(span := alone["layout"]["xaxis"]["range"]) < max(span) <= 1
    perfect = comparison_of(a=simulated(0, SIZES, 9.0), b=simulated(1, SIZES, 8.0))
    layout = ranking.two_accuracies(perfect, Request()).figures[0]["layout"]
    assert max(layout["xaxis"]["range"]) == max(layout["yaxis"]["range"]) == 1


@pytest.mark.parametrize("seed", [None, 1])
def test_the_threshold_its_counts_and_its_rule_are_one_runs(shapes_comparison, seed):
    request = Request(min_recall=0.8, deployment="test", seed=seed)
    panel = ranking.who_wins(shapes_comparison.only("plain"), request)
    rule = export_rule(panel.result, panel.ships)
    test = shapes_comparison.models["plain"][seed or 0].test
    flagged = np.array(decisions_by(rule, test.scores)) == rule["decisions"][1]
    positive = np.isin(np.array(test.classes)[test.truth], rule["positive"])
    expected = [3000, sum(flagged & positive), sum(~flagged & positive), sum(flagged & ~positive)]
    assert counts_in(panel.then) == expected
    assert f"{rule['threshold']:.4g} (seed {seed or 0})" in panel.then
    assert (
        counts_in(ranking.table(shapes_comparison.only("plain"), request).sheet.shown.iloc[0, -1])
        == expected
    )
    assert counts_in(threshold.placing(shapes_comparison.only("plain"), request).answer) == expected


def test_the_map_shows_ties_has_a_dot_for_each_contender_and_tells_long_names_apart():
    twin = simulated(0, SIZES, 2.0)
    names = [f"predictions_of_the_long_experiment_{kind}_on_the_held_out_rows" for kind in "abc"]
    comparison = comparison_of(
        **dict(zip(names, (twin, twin, simulated(1, SIZES, 0.3)), strict=True))
    )
    figure = go.Figure(ranking.by_class_mix(comparison, Request()).figures[0])
    _, cells, dots = figure.data
    assert len(dots.x) == 2 * len(cells.x) and len(set(dots.marker.color)) == 2
    assert figure.layout.annotations[0].text.count("●") == 2
    assert set(cells.text) == {"2 tie"}
    assert all(text.startswith("…a… and …b…: ") for text in cells.hovertext)
    assert all(text.endswith("Clearly behind:</b> …c…") for text in cells.hovertext)
    assert (
        len(
            set(go.Figure(ranking.who_wins(comparison, Request()).figures[0]).layout.yaxis.ticktext)
        )
        == 3
    )


def test_the_answer_says_where_the_last_metrics_leader_is_now():
    rows = simulated(0, [950, 50], 1.0)
    models = {
        name: labels_only(rows, margin) for name, margin in (("shy", 3), ("mid", 1.5), ("keen", 0))
    }
    comparison = comparison_of(**models)

    def change(before, after, comparison=comparison):
        panel = ranking.who_wins(comparison, Request(metric=after))
        return ranking.change_since(before, panel, comparison)

    assert change("accuracy", "recall") == "On accuracy, shy led, and is now 3rd of 3."
    assert change("accuracy", "specificity") == "shy led on accuracy too."
    twins = comparison_of(**models, twin=models["shy"])
    assert change("accuracy", "recall", twins) == (
        "On accuracy, shy and twin tied for first, and are now joint 3rd of 4."
    )
    assert change("accuracy", "recall", comparison_of(shy=models["shy"])) == ""


@pytest.mark.parametrize(
    ("sizes", "first"),
    [
        ([90, 30], ["accuracy", "balanced_accuracy", "f1", "recall", "precision"]),
        (
            [90, 30, 9],
            ["accuracy", "balanced_accuracy", "macro_f1", "worst_class_recall", "log_loss"],
        ),
    ],
)
def test_the_usual_metrics_come_first_and_none_is_lost(sizes, first):
    result = ranking.who_wins(comparison_of(m=simulated(0, sizes)), Request()).result
    offered = [metric.id for metric in ranking.metrics_on_offer(result)]
    assert offered[:5] == first and sorted(offered) == sorted(m.id for m in result.rankable)


@pytest.mark.parametrize("question", [ranking.who_wins, ranking.which_ships])
def test_a_warning_does_not_repeat_that_the_rows_are_too_few(question):
    strong, request = simulated(0, [500, 20], 3.0), Request(min_recall=0.9)
    panel = question(comparison_of(m=strong), request)
    assert "too few to promise" in panel.answer
    assert "goal_not_met" not in {note.code for note in panel.warnings}

    # The verdict does not say why another model falls short.
    panel = question(comparison_of(m=strong, fixed=labels_only(strong, 12)), request)
    assert "goal_not_met" in {note.code for note in panel.warnings}
