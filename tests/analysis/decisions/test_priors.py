"""Adjusting, estimating and scoring under priors."""

import numpy as np
import pytest
from pytest import approx
from support import COUNTS, PRIOR, comparison_of, simulated

import longtail
from longtail.analysis.decisions.request import Request
from longtail.analysis.evaluation.result import evaluate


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


def test_the_training_prior_is_never_taken_from_the_test_labels():
    with pytest.raises(longtail.InputError, match="train_counts"):
        evaluate(comparison_of(m=simulated(0, [50, 10])), Request(assume="uniform"))
