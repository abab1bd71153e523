"""Counts must give the rates that stand beside them."""

from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from longtail.analysis.evaluation.tally import Tally, tally

rates = st.floats(0.001, 0.999)


@given(st.floats(1e-4, 0.9), rates, rates)
def test_counts_give_the_same_rates(prevalence, recall, alarm_rate):
    caught, alarms = prevalence * recall, (1 - prevalence) * alarm_rate
    found = tally(caught, prevalence - caught, alarms)
    assert found.caught / (found.caught + found.missed) == approx(recall, abs=5e-4)
    assert found.caught / (found.caught + found.alarms) == approx(
        caught / (caught + alarms), abs=5e-4
    )


def test_rows_that_are_not_reweighted_are_counted_as_they_are():
    assert tally(2 / 13, 1 / 13, 3 / 13, rows=13) == Tally(2, 1, 3, 7)
