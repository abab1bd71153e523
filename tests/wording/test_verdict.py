"""The verdict."""

from dataclasses import replace

import numpy as np
from support import comparison_of, simulated

from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import evaluate
from longtail.wording.verdict import verdict

SIZES = [600, 200]


def test_it_names_the_contenders_and_those_that_are_behind():
    models = {name: simulated(seed, SIZES, 1.5) for seed, name in enumerate(("twin", "other"))}
    result = evaluate(comparison_of(weak=simulated(2, SIZES, 0.5), **models))
    first, second = result.ranking().contenders
    assert verdict(result) == (
        f"{first} leads on balanced accuracy with {result.value(first, 'balanced_accuracy'):.1%}, "
        f"and {second} could be best too. weak is clearly behind."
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
