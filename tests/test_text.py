"""Names as text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from longtail.text import short_names


@given(st.lists(st.text("ab_ 1고", max_size=6), unique=True, max_size=12), st.integers(10, 30))
def test_short_names_stay_distinct_and_short(middles, width):
    labels = short_names([f"{'experiment_' * 4}{each}{'_scores' * 6}" for each in middles], width)
    assert len(set(labels)) == len(middles)
    assert all(len(label) <= width + 1 for label in labels)


@pytest.mark.parametrize("joint", ["_", ""])
def test_the_part_that_differs_is_kept(joint):
    names = [joint.join(["predictions"] * 3 + [kind] + ["final"] * 5) for kind in ("xgb", "svm")]
    first, second = short_names(names, 13)
    assert "xgb" in first and "svm" in second
