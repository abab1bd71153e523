"""The worked examples."""

import numpy as np
import pytest
from pytest import approx

from longtail import InputError
from longtail.examples.worked import EXAMPLES
from longtail.views.catalogue import PAGES
from longtail.views.page import View


@pytest.mark.parametrize(
    ("name", "measure", "expected"),
    [
        ("same-accuracy", "Log loss", [0.598, 0.051]),
        ("lower-loss", "Log loss", [0.598, 0.207]),
        ("lower-loss", "Accuracy", [1, 0.75]),
        ("digits", "Accuracy", [0.9, 0.88]),
        ("digits", "Balanced accuracy", [0.5, 0.844]),
        ("odd", "Accuracy", [0.9, 0.89, 0.91, 0.96]),
        ("odd", "F1", [0, 0.621, 0.609, 0.8]),
        ("animals", "F1", [0.706, 0.824, 1, 0.778, 0.827, 0.909]),
    ],
)
def test_worked_examples(name, measure, expected):
    working = EXAMPLES[name].solve(np.array(EXAMPLES[name].numbers, dtype=float))
    assert working.values[measure].tolist() == approx(expected, abs=5e-4)


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.parametrize("number", [-1, 0, 1.5, np.nan])
def test_invalid_numbers_get_a_message(name, number):
    with pytest.raises(InputError, match=r"must be|at least one"):
        EXAMPLES[name].solve(np.full(np.shape(EXAMPLES[name].numbers), float(number)))


def test_each_class_and_the_pooled_counts_are_worked_out():
    example = EXAMPLES["animals"]
    formulas = " ".join(example.solve(np.array(example.numbers, dtype=float)).formulas)
    assert r"{dog: } P = \frac{6}{6 + 4} = 0.60, \quad R = \frac{6}{6 + 1} = 0.86" in formulas
    assert r"TP = 6 + 7 + 40 + 7 = 60, \quad FP = 4 + 2 + 0 + 0 = 6" in formulas
    assert r"\frac{2 \cdot 60}{2 \cdot 60 + 6 + 6} = 0.91" in formulas


def test_a_link_with_three_finders_shows_those_three():
    three = {"example": ["odd"], "cells_odd": ["0,10,0,90,9,1,10,80,7,3,6,84"]}
    assert not PAGES["metrics"].faults(three)
    answer = View(PAGES["metrics"], three).panel.answer
    assert answer == "Accuracy ranks them C > A > B, and F1 ranks them B > C > A."
    assert PAGES["metrics"].faults({"cells_animals": ["1,2,3,4,5,6,7,8"]})
