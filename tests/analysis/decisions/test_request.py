"""Checking a request, whatever is thrown at it."""

import numpy as np
import pandas as pd
import pytest

from longtail import InputError
from longtail.analysis.decisions.request import SETTINGS, Request


@pytest.mark.parametrize("name", SETTINGS)
@pytest.mark.parametrize("value", [np.eye(2), pd.DataFrame(np.eye(2)), [[0, 1], [1]]], ids=type)
def test_a_table_is_no_value_for_any_setting(name, value):
    with pytest.raises(InputError, match=f"`{name}`"):
        Request(**{name: value})


@pytest.mark.parametrize(
    "cost", [pd.Series([20, 1]), {"miss": 20}, 20, (1, 2, 3, 4), "20", "20:", (0, 0)]
)
def test_prices_are_a_pair(cost):
    with pytest.raises(InputError, match=r"`cost` (takes two|needs finite) prices"):
        Request(cost=cost)


def test_text_and_values_make_the_same_request():
    typed = Request(cost="20:1", deployment="a=3,b=1", tau="0.5", positive="a", maximize="f2.0")
    given = Request(
        cost=np.array([20, 1]), deployment={"a": 3, "b": 1}, tau=0.5, positive=["a"], maximize="f2"
    )
    assert typed == given and hash(typed) == hash(given)


def test_clearing_a_setting_clears_those_that_lean_on_it():
    assert Request(min_recall=0.9, confident=True).without("min_recall") == Request()
    assert Request(cost=(2, 1), metric="cost").without("cost") == Request()
