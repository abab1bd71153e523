"""The remedies page's values and sentences."""

from dataclasses import replace

import numpy as np
from pytest import approx
from sklearn.metrics import balanced_accuracy_score
from support import comparison_of, simulated

from longtail.analysis.decisions.request import Request
from longtail.panels import remedies

ROWS = simulated(0, [5700, 300], 1.2)
PLAIN = replace(ROWS, scores=ROWS.scores + np.log([0.95, 0.05]))


def test_the_sentence_and_the_chart_give_the_change_from_the_baseline():
    comparison = comparison_of(plain=PLAIN, smote=ROWS)
    before, after = (
        balanced_accuracy_score(ROWS.truth, m.scores.argmax(axis=1)) for m in (PLAIN, ROWS)
    )
    points = 100 * (after - before)
    answer = remedies.which_works(comparison, Request()).answer
    assert answer == f"On balanced accuracy, smote beats plain, by {points:.1f} points."
    assert remedies.changes(comparison, Request()).figures[0].data[1].x == approx([points])


def test_a_gain_that_is_only_a_boundary_is_flagged_even_when_another_model_leads():
    comparison = comparison_of(plain=PLAIN, smote=ROWS, better=simulated(1, [5700, 300], 2.5))
    (note,) = remedies.which_works(comparison, Request()).warnings
    assert note.code == "lead_is_boundary" and "smote beats plain" in note.message
