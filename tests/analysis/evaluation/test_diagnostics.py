"""Closer looks at one model."""

from support import COUNTS, biased, comparison_of

from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import evaluate


def test_the_flip_shown_really_flips():
    comparison = comparison_of(COUNTS, m=biased(0))
    flip = evaluate(comparison, Request(assume="uniform")).flip_from(evaluate(comparison), "m")
    assert flip.logits[0] > flip.logits[1]
    assert flip.logits[0] + flip.offsets[0] < flip.logits[1] + flip.offsets[1]
    assert flip.truth == flip.decisions[1]
