"""The most confident mistakes."""

import numpy as np
import pytest
from priced import payments, saved, three_classes
from pytest import approx

import longtail


def test_mistakes_come_surest_first_with_their_own_ids_rows_and_columns(tmp_path):
    rows = payments(rows=500)
    shuffled = rows.sample(frac=1, random_state=0).reset_index(drop=True)
    first = saved(rows, tmp_path / "a.csv")
    second = saved(shuffled.drop(columns="region"), tmp_path / "b.csv")
    found = longtail.compare(longtail.read(first, second)).mistakes("b")

    wrong = shuffled[(shuffled.p_fraud >= 0.5) != (shuffled.actual == "fraud")]
    wrong = wrong.assign(confidence=np.maximum(wrong.p_fraud, 1 - wrong.p_fraud))
    wrong = wrong.sort_values("confidence", ascending=False)
    assert list(found) == ["row", "id", "true", "predicted", "confidence", "amount", "region"]
    assert (
        found[["id", "region"]].to_numpy().tolist() == wrong[["id", "region"]].to_numpy().tolist()
    )
    assert found["row"].tolist() == (wrong.index + 2).tolist()  # below the header, from 1
    assert found["confidence"].tolist() == approx(wrong.confidence.tolist())


def test_a_flipped_label_is_found_first_even_where_probabilities_saturate():
    truth, chances = three_classes()
    logits = 100 * np.log(chances)
    row = (logits[:, 0] - logits[:, 1:].max(axis=1)).argmax()
    truth[row] = "c"
    surest = longtail.compare(truth, logits, kind="logit").mistakes(limit=3)
    assert len(surest) == 3 and surest.iloc[0].tolist() == [row + 1, "c", "a", 1.0]


def test_raw_scores_go_by_their_distance_from_the_threshold_and_labels_have_no_order():
    report = longtail.compare([1, 1, 0, 0, 0], {"m": [10, 45, 20, 60, 99]}, threshold=50)
    assert report.mistakes()["score"].tolist() == [99, 10, 60, 45]
    with pytest.raises(longtail.InputError, match="only its predicted class"):
        longtail.compare(["a", "b"], {"m": ["b", "b"]}).mistakes()


def test_a_reviewed_case_is_no_mistake_and_a_counted_row_is_listed_once():
    counted = {"sample_weight": [5, 5, 5, 5], "weight_kind": "count", "positive": 1}
    report = longtail.compare([1, 1, 0, 0], [0.01, 0.4, 0.6, 0.02], cost=(9, 9, 1), **counted)
    assert report.mistakes()["row"].tolist() == [1]
