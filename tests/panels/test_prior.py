"""The prior page's values and sentences."""

import numpy as np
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
        assert term == f"+ 0.5 × ({np.log(1 / 3 / PRIOR[int(name[1])]):.2f})"


def test_a_share_of_zero_is_minus_infinity():
    assert arithmetic(assume="c0=0,c1=1,c2=1").loc["c0"].tolist()[1:] == ["+ 1 × (−∞)", "= −∞"]


def test_the_change_of_a_side_that_pools_classes_is_not_called_a_log_ratio():
    assert list(arithmetic(threshold=0.3, positive="c2")) == ["pooled logit", "change", "total"]
