"""Closer looks at one model."""

from support import COUNTS, biased, comparison_of

from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.diagnostics import typical_flip
from longtail.analysis.evaluation.result import evaluate


def test_the_flip_shown_really_flips():
    comparison = comparison_of(COUNTS, m=biased(0))
    flip = typical_flip(evaluate(comparison), evaluate(comparison, Request(assume="uniform")), "m")
    assert flip.before[0] > flip.before[1] and flip.after[0] < flip.after[1]
    assert flip.truth == flip.decisions[1]
