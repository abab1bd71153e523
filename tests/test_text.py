"""Names as text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from longtail.text import quoted, short_names


@given(st.lists(st.text("ab_ 1고", max_size=6), unique=True, max_size=12), st.integers(10, 30))
def test_short_names_stay_distinct_and_short(middles, width):
    labels = short_names([f"{'experiment_' * 4}{each}{'_scores' * 6}" for each in middles], width)
    assert len(set(labels)) == len(middles)
    assert all(len(label) <= max(width, 24) for label in labels)


def test_names_that_differ_in_several_places_keep_each_and_need_no_number():
    names = [
        f"predictions_xgboost_2026-12-{day}_depth6_learning-rate-0.1_seed{seed}_on_the_held_out"
        for day in ("01", "02")
        for seed in (42, 43)
    ]
    assert short_names(names, 13) == ["…01…seed42…", "…01…seed43…", "…02…seed42…", "…02…seed43…"]
    assert quoted(names[:2]) == "'…seed42…' and '…seed43…'"


def test_a_long_name_keeps_what_fits_of_its_own_words():
    birds = [
        "Black throated Blue Warbler",
        "Black throated Green Warbler",
        "Black footed Albatross",
    ]
    assert short_names(birds, 21) == ["…throated Blue…", "…throated Green…", "…footed Albatross"]


@pytest.mark.parametrize("joint", ["_", ""])
def test_the_part_that_differs_is_kept(joint):
    names = [joint.join(["predictions"] * 3 + [kind] + ["final"] * 5) for kind in ("xgb", "svm")]
    first, second = short_names(names, 13)
    assert "xgb" in first and "svm" in second
