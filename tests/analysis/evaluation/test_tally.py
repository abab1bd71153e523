"""When a tally is of the rows themselves."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import train_test_split

from longtail.analysis.evaluation.scored_run import is_own_mix
from longtail.predictions import Cases


@given(st.lists(st.integers(10, 3000), min_size=2, max_size=12))
def test_a_stratified_split_leaves_the_test_rows_in_the_training_mix(sizes):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    train, test = train_test_split(truth, test_size=0.25, stratify=truth, random_state=0)
    assert is_own_mix(Cases(tuple(map(str, range(len(sizes)))), test), np.bincount(train))


def test_another_mix_or_any_weights_do_not():
    truth = np.repeat([0, 1], [950, 50])
    assert not is_own_mix(Cases(("a", "b"), truth), np.array([0.947, 0.053]))
    assert not is_own_mix(Cases(("a", "b"), truth, weights=1.0 + truth), None)
