"""The verdict."""

from dataclasses import replace

import numpy as np
from support import COUNTS, PRIOR, biased, comparison_of, simulated

from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import evaluate
from longtail.reports.data import json_report
from longtail.reports.terminal import text_report
from longtail.wording.names import with_titles
from longtail.wording.verdict import before_tuning, verdict

SIZES = [600, 200]


def test_it_names_the_contenders_and_those_that_are_behind():
    models = {name: simulated(seed, SIZES, 1.5) for seed, name in enumerate(("twin", "other"))}
    result = evaluate(
        comparison_of(weak=simulated(2, SIZES, 0.5), **models), Request(metric="roc_auc")
    )
    first, second = result.ranking().contenders
    assert verdict(result) == (
        f"{first} leads on ROC AUC with {result.value(first, 'roc_auc'):.3f}, "
        f"but {second} could be best. weak is clearly behind."
    )


def test_it_names_the_sides_that_many_classes_became():
    rows = simulated(0, [100, 100, 40], 4.0)
    blind = replace(rows, scores=rows.scores - np.array([0, 1000, 0]))
    comparison = comparison_of(
        m=replace(blind, scores=blind.scores + np.outer(rows.truth == 1, [50, 0, 0]))
    )
    assert evaluate(comparison).value("m", "worst_class_recall") == 0
    result = evaluate(comparison, Request(maximize="worst_class_recall"))
    assert "on worst class (c2 against the rest)" in verdict(result)


def test_a_tiny_lead_never_reads_as_zero():
    rows = simulated(0, SIZES, 1.0)
    comparison = comparison_of(a=rows, b=replace(rows, scores=rows.scores * (1 + 1e-5)))
    assert "less than 0.0001 below" in verdict(evaluate(comparison, Request(metric="log_loss")))


def timid(rows):
    return replace(rows, scores=rows.scores + np.log([0.95, 0.05]))


def said_once(comparison, **options):
    """The verdict, which no warning takes back, and the JSON report's codes about tuning."""
    result = evaluate(comparison, Request(**options))
    assert "Warning" not in text_report(result, str)
    codes = {note["code"] for note in json_report(result)["notes"]}
    return verdict(result), codes & {"tuning_changes_winner", "lead_is_boundary"}


def test_a_lead_that_is_only_a_threshold_is_never_called_a_win():
    rows = simulated(0, [5700, 300], 1.2)
    comparison = comparison_of(plain=timid(rows), smote=rows)
    assert evaluate(comparison).ranking().clear
    text, codes = said_once(comparison)
    assert text.startswith("At the default threshold, smote leads") and "win" not in text
    assert "With each at its own best threshold, plain and smote tie at" in text
    assert codes == {"lead_is_boundary"}


def test_it_says_when_tuning_changes_the_winner():
    weaker, stronger = simulated(1, [5700, 300], 1.5), simulated(0, [5700, 300], 1.8)
    comparison = comparison_of(calibrated=timid(weaker), rebalanced=stronger)
    text, codes = said_once(comparison, metric="f1")
    before, after = text.split(" With each at its own best threshold, ")
    assert "calibrated leads" in before and after.startswith("rebalanced leads")
    assert "a clear lead" in after and "tuning_changes_winner" in codes


def test_with_many_classes_it_is_a_shift_that_removes_the_lead():
    many = comparison_of(COUNTS, plain=biased(0), adjusted=simulated(0, [2000] * 3, 1.5))
    text, codes = said_once(many)
    assert text.startswith("As trained, adjusted leads") and "its own best boundary" in text
    assert codes == {"lead_is_boundary"}


def test_adjusted_scores_are_not_called_as_trained():
    weak, strong = (simulated(0, [900] * 3, strength, prior=PRIOR) for strength in (0.5, 2))
    for adjustment in ({"tau": 0.5}, {"calibrate": True}):
        result = evaluate(comparison_of(COUNTS, weak=weak, strong=strong), Request(**adjustment))
        assert before_tuning(result) == "as adjusted"


def test_a_real_lead_is_a_win_that_lasts():
    weak, strong = simulated(0, [5700, 300], 1.0), simulated(1, [5700, 300], 2.0)
    text, codes = said_once(comparison_of(weak=timid(weak), strong=strong))
    assert text.startswith("strong wins") and "it still wins, by" in text and not codes


def test_the_verdict_on_another_metric_tunes_for_that_one():
    rows = simulated(0, [5700, 300], 1.2)
    comparison = comparison_of(plain=timid(rows), smote=rows)
    by_f1 = evaluate(comparison, Request(metric="f1"))
    assert verdict(evaluate(comparison), by_f1.metric) == verdict(by_f1)


def test_on_a_page_long_names_are_cut_to_the_parts_that_differ_even_one_at_a_time():
    names = [f"predictions_of_the_long_run_{kind}_on_held_out_rows" for kind in ("xgb", "svm")]
    models = zip(names, (simulated(0, SIZES, 2.0), simulated(1, SIZES, 0.5)), strict=True)
    titled = with_titles(comparison_of(**dict(models)))
    assert verdict(evaluate(titled)).startswith("“…xgb…” wins")
    assert verdict(evaluate(titled.only(names[1]))).startswith("“…svm…” scores")
