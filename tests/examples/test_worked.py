"""The worked examples."""

import numpy as np
import pytest
from pytest import approx

from longtail import InputError
from longtail.examples.worked import EXAMPLES


@pytest.mark.parametrize(
    ("name", "measure", "expected"),
    [
        ("same-accuracy", "Log loss", [0.598, 0.051]),
        ("lower-loss", "Log loss", [0.598, 0.207]),
        ("lower-loss", "Accuracy", [1, 0.75]),
        ("digits", "Accuracy", [0.9, 0.88]),
        ("digits", "Balanced accuracy", [0.5, 0.844]),
        ("odd", "Accuracy", [0.9, 0.89, 0.91]),
        ("odd", "F1", [0, 0.621, 0.609]),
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
