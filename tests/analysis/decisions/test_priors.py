"""Adjusting, estimating and scoring under priors."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from support import comparison_of, simulated

import longtail
from longtail.analysis.decisions import priors
from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import evaluate
from longtail.analysis.evaluation.winners import (
    break_evens,
    mix_at,
    winner_map,
)
from longtail.predictions import Run
from longtail.wording.verdict import break_even_sentence

COUNTS = np.array([800, 150, 50])
PRIOR = COUNTS / COUNTS.sum()


def biased(seed, sizes=(2000, 2000, 2000), sharpness=1.0):
    rows = simulated(seed, sizes, 1.5, prior=PRIOR)
    return replace(rows, scores=sharpness * (rows.scores + np.log(PRIOR)))


def test_adjustment_is_bayes_rule():
    chances = np.random.default_rng(0).dirichlet(np.ones(3), 20)
    wanted = np.array([0.2, 0.3, 0.5])
    expected = chances * wanted / PRIOR
    expected /= expected.sum(axis=1, keepdims=True)
    assert longtail.adjust_prior(chances, COUNTS, wanted) == approx(expected)
    assert longtail.adjust_prior(np.log(chances) + 3, COUNTS, wanted) == approx(expected)
    assert longtail.adjust_prior(expected, wanted, COUNTS) == approx(chances)
    assert longtail.adjust_prior(chances, COUNTS, tau=0) == approx(chances)
    assert longtail.adjust_prior([0.1], [9, 1]) == approx([0.5])


def test_a_class_without_training_rows_never_wins():
    assert longtail.adjust_prior([[0.5, 0.3, 0.2]], [5, 5, 0]) == approx(
        np.array([[0.625, 0.375, 0]])
    )


def test_nothing_is_corrected_twice(shapes_comparison):
    def table(**options):
        return evaluate(shapes_comparison, Request(**options)).table()

    as_trained = table()
    assert table(assume="training").loc["post-hoc"].to_dict() == approx(
        as_trained.loc["plain"].to_dict()
    )
    assert table(tau=1).loc["plain"].to_dict() == approx(as_trained.loc["post-hoc"].to_dict())
    assert table(tau=1).loc["logit-loss"].to_dict() == approx(
        as_trained.loc["logit-loss"].to_dict()
    )


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "macro_f1", "log_loss"])
def test_plain_and_post_hoc_tie_at_their_best_boundary(shapes_comparison, metric):
    result = evaluate(shapes_comparison, Request(best_shift=True, metric=metric))
    assert result.value("plain", metric) == approx(result.value("post-hoc", metric))


def test_the_best_shift_of_a_calibrated_model_is_one():
    run = Run(biased(0), validation=biased(1, (9000,) * 3))
    result = evaluate(
        comparison_of(COUNTS, m=run), Request(best_shift=True, metric="balanced_accuracy")
    )
    assert result.rule("m").shift == approx(1, abs=0.21)


def test_the_training_prior_is_never_taken_from_the_test_labels():
    with pytest.raises(longtail.InputError, match="train_counts"):
        evaluate(comparison_of(m=simulated(0, [50, 10])), Request(assume="uniform"))


def test_calibration_recovers_the_temperature():
    comparison = comparison_of(
        COUNTS, m=Run(biased(0, sharpness=3), validation=biased(1, sharpness=3))
    )
    before, after = evaluate(comparison), evaluate(comparison, Request(calibrate=True))
    assert after.rule("m").transform.temperature == approx(3, rel=0.08)
    assert after.value("m", "ece") < 0.03 < 0.2 < before.value("m", "ece")


def test_the_prior_is_estimated_from_unlabelled_rows_of_an_overconfident_model():
    unlabelled = biased(2, (1000, 3000, 6000), 3).scores
    run = Run(biased(0, sharpness=3), validation=biased(1, sharpness=3), unlabelled=unlabelled)
    result = evaluate(comparison_of(COUNTS, m=run), Request(assume="estimate"))
    assert result.rule("m").estimated_prior == approx([0.1, 0.3, 0.6], abs=0.03)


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


def test_the_flip_shown_really_flips():
    comparison = comparison_of(COUNTS, m=biased(0))
    flip = evaluate(comparison, Request(assume="uniform")).flip_from(evaluate(comparison), "m")
    assert flip.logits[0] > flip.logits[1]
    assert flip.logits[0] + flip.offsets[0] < flip.logits[1] + flip.offsets[1]
    assert flip.truth == flip.decisions[1]
