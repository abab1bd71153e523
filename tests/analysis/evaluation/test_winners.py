"""The winner map and its break-evens."""

import pytest
from pytest import approx
from support import COUNTS, biased, comparison_of, simulated

from longtail.analysis.decisions import priors
from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import evaluate
from longtail.analysis.evaluation.winners import (
    break_evens,
    mix_at,
    winner_map,
)
from longtail.wording.verdict import break_even_sentence


def test_the_break_even_is_where_the_accuracies_cross():
    comparison = comparison_of(COUNTS, plain=biased(0), adjusted=simulated(0, [2000] * 3, 1.5))
    result = evaluate(comparison)
    first, ((position, old, new),) = break_evens(result)
    assert (first, old, new) == ("plain", "plain", "adjusted")
    mix = priors.as_pairs(mix_at(comparison, position), comparison.classes)
    there = evaluate(comparison, Request(deployment=mix))
    assert there.value("plain", "accuracy") == approx(there.value("adjusted", "accuracy"))
    assert f"adjusted overtakes plain once the mix is {position:.0%}" in break_even_sentence(result)


@pytest.mark.parametrize(
    "options", [{}, {"best_shift": True}, {"tau": 0.5}, {"min_recall": 0.5}], ids=str
)
def test_each_cell_of_the_winner_map_is_that_ranking(shapes_comparison, options):
    cells = winner_map(evaluate(shapes_comparison, Request(**options, metric="mcc")))
    assert len(cells) == (7 if "min_recall" in options else 6) * 7
    for cell in cells.iloc[::5].itertuples():
        mix = priors.as_pairs(mix_at(shapes_comparison, cell.position), shapes_comparison.classes)
        request = Request(**options, deployment=mix, metric=cell.metric)
        ranking = evaluate(shapes_comparison, request).ranking()
        assert (cell.leaders, cell.contenders) == (ranking.leaders, ranking.contenders)
        assert cell.value == approx(ranking.values[ranking.leader])
