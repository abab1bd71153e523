"""The prior page's values and sentences."""

import re

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import recall_score
from support import COUNTS, PRIOR, biased, comparison_of, simulated

from longtail.analysis.decisions.request import Request
from longtail.panels import prior
from longtail.reports.rule import export_rule


def test_the_bars_at_each_tau_are_the_adjusted_recalls():
    rows = biased(0)
    panel = prior.adjusting(comparison_of(COUNTS, m=rows), Request())
    assert panel.frames.stops[panel.stop].value == 1
    for frame in panel.frames.stops[::8]:
        decided = (rows.scores - frame.value * np.log(PRIOR)).argmax(axis=1)
        heights = frame.figure["data"][0]["y"][:3]
        assert heights == approx(recall_score(rows.truth, decided, average=None), abs=6e-4)


def test_the_rows_that_flip_are_counted_for_the_run_that_is_named(shapes_comparison):
    test = shapes_comparison.models["plain"][1].test
    adjusted = test.scores - np.log(shapes_comparison.train_counts)
    before, after = (scores.argmax(axis=1) == test.truth for scores in (test.scores, adjusted))
    assert prior.flip(shapes_comparison, Request(model="plain", seed=1)).answer.endswith(
        f"For the network of seed 1, {sum(after & ~before)} test rows turned right and "
        f"{sum(before & ~after)} turned wrong."
    )


def test_its_rule_follows_the_positive_class():
    comparison = comparison_of([9, 1], m=simulated(0, [90, 40], prior=np.array([0.9, 0.1])))
    panel = prior.adjusting(comparison, Request(positive="c0"))
    assert export_rule(panel.result, panel.ships)["positive"] == ["c0"]


def test_scores_that_reflect_the_assumed_prior_have_nothing_to_correct():
    panel = prior.adjusting(comparison_of(COUNTS, m=biased(0)), Request(assume="training"))
    assert "nothing to correct" in panel.answer


def test_before_is_the_untouched_model_even_if_a_class_has_no_training_rows():
    rows = simulated(0, [300] * 3, prior=np.array([0.7, 0.3, 0]))
    untouched = recall_score(rows.truth, rows.scores.argmax(axis=1), average="macro")
    panel = prior.adjusting(comparison_of([7, 3, 0], m=rows), Request())
    assert f"balanced accuracy falls from {untouched:.1%}" in panel.answer
    assert not any("nothing is adjusted" in frame.answer for frame in panel.frames.stops)
    assert [note.code for note in panel.warnings] == ["class_masked"]


def test_each_number_stands_by_its_bar_however_far_that_has_fallen():
    frame = prior.adjusting(comparison_of(COUNTS, m=biased(0)), Request(tau=3)).frames.stops[-1]
    bars, numbers = frame.figure["data"]
    heights, before = bars["y"][:3], bars["base"][3:]
    assert before[0] - heights[0] > 0.2
    assert numbers["y"][:3] == approx(heights, abs=0.16)


def arithmetic(**settings):
    return prior.flip(comparison_of(COUNTS, m=biased(0)), Request(**settings)).sheet.shown


def test_the_arithmetic_adds_the_log_ratio_of_the_priors():
    table = arithmetic(tau=0.5)
    for name, term in table["τ × (log q − log p)"].items():
        assert term == f"+ 0.5 × ({np.log(1 / 3 / PRIOR[int(name[1])]):.2f})".replace("-", "−")


def test_a_share_of_zero_is_minus_infinity():
    assert arithmetic(assume="c0=0,c1=1,c2=1").loc["c0"].tolist()[1:] == ["+ 1 × (−∞)", "= −∞"]


def test_the_change_of_a_side_that_pools_classes_is_not_called_a_log_ratio():
    assert list(arithmetic(threshold=0.3, positive="c2")) == ["pooled logit", "change", "total"]


def test_by_hand_the_rarest_shape_overturns_a_lead_of_log_100(shapes_comparison):
    panel = prior.by_hand(shapes_comparison, Request(model="plain"), "6-star", "triangle")
    table = panel.sheet.shown
    assert table.loc["triangle"].tolist()[:3] == ["1,000", "0.344", "−1.07"]
    assert table.loc["6-star"].tolist()[:3] == ["10", "0.00344", "−5.67"]
    assert "adds 4.61 more to the logit of 6-star than to that of triangle" in panel.answer
    assert panel.formulas[0].endswith(r"\ln\frac{1000}{10} = 4.61")


@pytest.mark.parametrize("settings", [{"tau": 0.5}, {"assume": "reversed"}])
def test_by_hand_names_the_very_lead_that_the_rule_overturns(settings):
    rows = biased(0)
    panel = prior.by_hand(comparison_of(COUNTS, m=rows), Request(**settings), "c0", "c2")
    lead = float(re.search(r"adds (\S+) more to the logit of c2", panel.answer)[1])
    after = panel.result.rule("m").scores(rows).logits
    gap_before, gap_after = (each[:, 0] - each[:, 2] for each in (rows.scores, after))
    assert gap_before - gap_after == approx(lead, abs=0.005)
    assert bool(panel.formulas) == ("tau" in settings)


def test_by_hand_with_nothing_to_add_or_a_class_ruled_out(shapes_comparison):
    rebalanced = prior.by_hand(shapes_comparison, Request(model="reweight"), "6-star", "square")
    assert rebalanced.answer.endswith("overturns no lead.") and not rebalanced.formulas
    untrained = comparison_of([7, 3, 0], m=simulated(0, [30] * 3, prior=np.array([0.7, 0.3, 0])))
    assert "rules out c2" in prior.by_hand(untrained, Request(), "c2", "c0").answer
