"""Rows that belong together stay together, and the class mix survives that."""

import numpy as np
import pandas as pd
import pytest
from own_data import own
from pytest import approx

from longtail.datasets import splitting
from longtail.errors import InputError


def table(path, features, labels, **columns):
    pd.DataFrame(features).add_prefix("f").assign(**columns, label=labels).to_csv(path, index=False)
    return path


def codes(dataset):
    return {note.code for note in dataset.notes}


@pytest.mark.parametrize("position", [0, 50, 200])
@pytest.mark.parametrize("stray_positives", [0, 3])
def test_a_huge_block_of_identical_rows_keeps_the_class_mix(tmp_path, position, stray_positives):
    distinct = np.random.default_rng(0).normal(size=(200, 3))
    features = np.insert(distinct, [position] * 900, 0, axis=0)
    block_labels = np.arange(900) < stray_positives
    labels = np.insert(np.arange(200) % 2, [position] * 900, block_labels)
    dataset = own(table(tmp_path / "t.csv", features, labels)).dataset
    for rows in dataset.draw(dataset.full_counts, 0).parts.values():
        assert rows.truth.mean() == approx(labels.mean(), abs=0.005)
    assert "identical_rows" in codes(dataset) and "split_tilted" not in codes(dataset)


def test_a_file_of_many_copies_keeps_them_together_and_keeps_its_key(tmp_path):
    features = np.repeat(np.random.default_rng(0).normal(size=(40, 3)), 25, axis=0)
    dataset = own(table(tmp_path / "t.csv", features, np.arange(1000) < 150)).dataset
    split = dataset.draw(dataset.full_counts, 0)
    assert not {*map(bytes, split.train.features)} & {*map(bytes, split.test.features)}
    assert dataset.content.endswith("/label") and "identical_rows" not in codes(dataset)


def test_a_huge_group_stays_whole_and_its_tilt_is_a_warning(tmp_path):
    patient = np.concatenate([np.zeros(900, int), 1 + np.arange(200)])
    features = np.random.default_rng(0).normal(size=(1100, 3))
    path = table(tmp_path / "t.csv", features, np.arange(1100) >= 1000, patient=patient)
    (warning,) = [n for n in own(path, group="patient").dataset.notes if n.level == "warning"]
    assert warning.code == "split_tilted" and "9.1% of the data" in warning.text


def test_a_copy_joins_the_groups_that_it_is_in_unless_copies_are_everywhere():
    truth, groups = np.arange(40) % 2, np.arange(40) // 2
    alike = np.arange(40)
    alike[39] = 0
    units = splitting.find_groups(truth, alike, groups).of_row
    assert len(set(units[[0, 1, 38, 39]])) == 1 and len(set(units)) == 19
    chained = (np.arange(40) + 1) // 2
    assert splitting.find_groups(truth, chained, groups).of_row.tolist() == groups.tolist()


def test_folds_test_every_row_once_and_fit_nothing_on_it(tmp_path):
    random = np.random.default_rng(0)
    patient = np.arange(300) // 3
    path = table(tmp_path / "t.csv", random.normal(5, size=(300, 2)), patient % 5 == 0, who=patient)
    dataset = own(path, group="who", folds=4).dataset
    assert dataset.full_counts == (240, 60)
    tested = []
    for fold in range(4):
        split = dataset.folds.draw(fold, dataset.counts(8), 0)
        assert np.bincount(split.train.truth).tolist() == approx([180, 22.5], abs=0.5)
        assert np.bincount(split.test.truth).tolist() == [60, 15]
        assert not set(patient[split.train.places]) & set(patient[split.test.places])
        assert split.train.features.mean(axis=0) == approx([0, 0], abs=1e-5)
        tested += split.test.places.tolist()
    assert sorted(tested) == list(range(300))
    other_seed = dataset.folds.draw(3, dataset.counts(8), 1)
    assert set(other_seed.test.places) != set(split.test.places)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "from 2 to 20"),
        ({"folds": 5, "group": "site"}, "No class has 5 groups"),
        ({"folds": 2, "group": "arm"}, "two classes that each have two or more groups"),
        ({"group": "shift"}, "4 groups are too few to hold some out"),
        ({"group": "label", "truth": "label"}, "both name 'label'"),
        ({"group": "nobody"}, "no column 'nobody'"),
    ],
)
def test_folds_and_groups_that_cannot_be(tmp_path, options, message):
    rows = np.arange(60)
    columns = {
        "site": rows // 20,
        "shift": rows // 15,
        "arm": rows % 2,
    }
    path = table(tmp_path / "t.csv", np.sin(rows), rows % 2, **columns)
    with pytest.raises(InputError, match=message):
        own(path, drop=None if options.get("group") == "arm" else ["arm"], **options)


def test_a_repeated_id_is_the_group_and_has_the_key_that_naming_it_gives(tmp_path):
    rows = np.arange(60)
    path = table(tmp_path / "t.csv", np.sin(rows), rows % 2, patient_id=rows // 3)
    found, named, off = (own(path, group=g).dataset.content for g in (None, "patient_id", "none"))
    assert found == named == f"{off}/group='patient_id'" and off.endswith("/label")
