"""Each way to decide gives the numbers that it has always given."""

import pytest
from priced import payments

import longtail

ROWS = payments()
PINNED = {  # the options; then the threshold, recall, precision and the ranking metric
    "argmax": ({}, [0.5, 0.4969, 0.7453, 0.7384]),
    "a threshold": ({"threshold": 0.3}, [0.3, 0.6981, 0.6167, 0.8233]),
    "the best F1": ({"maximize": "f1"}, [0.2883, 0.7075, 0.6148, 0.6579]),
    "a recall": ({"min_recall": 0.8, "confident": False}, [0.1757, 0.7925, 0.5, 0.5]),
    "a sure recall": ({"min_recall": 0.8, "confident": True}, [0.1437, 0.8396, 0.4556, 0.4556]),
    "a precision": ({"min_precision": 0.6, "confident": False}, [0.2759, 0.7138, 0.6021, 0.7138]),
    "a specificity": (
        {"min_specificity": 0.95, "confident": False},
        [0.3124, 0.6981, 0.6254, 0.6981],
    ),
    "a budget": ({"flag_share": 0.05, "confident": False}, [0.6523, 0.3994, 0.8411, 0.3994]),
    "a best shift": (
        {"best_shift": True, "train_counts": [100, 900]},
        [0.5, 0.8679, 0.4077, 0.8592],
    ),
    "two prices": ({"cost": (20, 1)}, [0.0689, 0.9245, 0.3311, 0.358]),
    "a review": ({"cost": (20, 4, 1)}, [None, 0.3208, 0.887, 0.4427]),
    "prices by row": ({"cost": (ROWS.amount, 40)}, [None, 0.7516, 0.4501, 7.5863]),
}


@pytest.mark.parametrize(("options", "expected"), PINNED.values(), ids=PINNED)
def test_a_way_to_decide_keeps_its_numbers(options, expected):
    report = longtail.compare(ROWS.actual, ROWS.p_fraud, **options)
    (model,) = report.to_dict()["models"]
    rates = [model["metrics"][rate] for rate in ("recall", "precision")]
    found = [model["threshold"], *rates, report.ranking()["value"].item()]
    assert found == pytest.approx(expected, abs=1e-4)
