"""The shortfall of a rare class's test rows, on features whose geometry is known."""

import numpy as np
import pytest
from pytest import approx
from sklearn.decomposition import PCA

from longtail.analysis.evaluation.feature_shortfall import (
    Hidden,
    HiddenRows,
    over_classes_and_seeds,
    plane,
    row_shortfalls,
)
from longtail.predictions import Cases

TRUTH = np.repeat(np.arange(4), 30)


@pytest.fixture
def hidden():
    random = np.random.default_rng(0)
    centres = random.normal(size=(4, 6))

    def rows():
        return HiddenRows.of(random.normal(centres[TRUTH]), TRUTH, np.arange(len(TRUTH)))

    return Hidden(rows(), rows())


def test_rows_have_unit_length_and_a_dead_row_stays_at_zero():
    rows = HiddenRows.of(np.array([[3.0, 4.0], [0.0, 0.0]]), np.arange(2), np.arange(2))
    assert rows.features.tolist() == [[0.6, 0.8], [0, 0]]


def test_the_plane_is_the_line_between_the_means_and_the_first_component_of_the_rest(hidden):
    train, test = plane(hidden, rare=3, common=0)
    assert [train[index == TRUTH, 0].mean() for index in (0, 3)] == approx([0, 1], abs=1e-9)
    line = np.diff(hidden.centres([0, 3]), axis=0)[0]
    in_pair = np.tile(np.isin(TRUTH, (0, 3)), 2)
    pair = np.vstack([hidden.train.features, hidden.test.features])[in_pair]
    rest = pair - np.outer(pair @ line, line) / (line @ line)
    expected = PCA(1).fit_transform(rest)[:, 0] / np.linalg.norm(line)
    heights = np.vstack([train, test])[in_pair, 1]
    assert np.abs(heights - heights.mean()) == approx(np.abs(expected))


def test_a_rows_shortfall_is_the_mean_of_what_each_pairs_picture_shows(hidden):
    found = row_shortfalls(hidden, rare=np.array([2, 3]), common=np.array([0, 1]))
    assert np.isnan(found[TRUTH < 2]).all()
    for rare in (2, 3):
        landed = [plane(hidden, rare, common)[1][rare == TRUTH, 0] for common in (0, 1)]
        assert found[rare == TRUTH] == approx(1 - np.mean(landed, axis=0))


def test_each_class_counts_the_same_however_many_rows_it_has():
    cases = Cases(("a", "b", "c"), np.array([0, 0, 1, 1, 1, 1, 2, 2]))
    values = np.array([[np.nan, np.nan, 0.1, 0.1, 0.1, 0.1, 0.4, 0.6]])
    assert over_classes_and_seeds(values, cases).value == approx(0.3)


def test_one_row_a_class_gives_no_interval():
    found = over_classes_and_seeds(np.array([[0.1, 0.3]] * 3), Cases(("a", "b"), np.arange(2)))
    assert found.value == approx(0.2) and np.isnan([found.low, found.high]).all()


@pytest.mark.parametrize(("rows", "group_size"), [(50, 1), (4, 1), (60, 6)])
def test_the_interval_covers(rows, group_size):
    random, truth, covered = np.random.default_rng(0), np.repeat([0, 1], rows), []
    groups = np.arange(2 * rows) // group_size
    cases = Cases(("a", "b"), truth, groups if group_size > 1 else None)
    for _ in range(300):
        of_rows = random.normal(0, 0.3, groups.max() + 1)[groups]
        values = 0.2 * truth + of_rows + random.normal(0, 0.03, (3, 1))
        found = over_classes_and_seeds(values, cases)
        covered.append(found.low <= 0.1 <= found.high)
    assert 0.92 <= np.mean(covered) < 1
