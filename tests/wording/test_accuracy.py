"""What one model's accuracy hides, in words."""

import numpy as np
import pytest

import longtail
from longtail.wording.accuracy import accuracy_sentence


@pytest.mark.parametrize(
    ("counts", "wrong", "words"),
    [
        ([50, 50], 20, "No class is rare"),
        ([90, 10], 8, "yet gets only 20.0% of its rarest class"),
        ([90, 10], 0, "same model scores 100.0%, and its weakest"),
    ],
)
def test_the_accuracy_sentence_follows_the_data(counts, wrong, words):
    truth = np.repeat([0, 1], counts)
    said = np.where(np.arange(100) >= 100 - wrong, 0, truth)
    assert words in accuracy_sentence(
        longtail.compare(truth, {"m": said}, train_counts=counts)._result, "m"
    )
