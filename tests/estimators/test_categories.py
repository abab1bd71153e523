"""Tables with categories: SMOTE-NC, and one-hot columns that stay small."""

import numpy as np
import pandas as pd
import pytest
from own_data import own, write_posts
from pytest import approx
from scipy import sparse
from support import train_here

from longtail.analysis.evaluation.result import evaluate
from longtail.datasets import encoding
from longtail.errors import InputError
from longtail.estimators import smote
from longtail.estimators.rebalancing import resampled
from longtail.experiments import learners
from longtail.experiments.loading import load_comparison


def write_table(path, numbers=True):
    """The rare class is never green."""
    random = np.random.default_rng(0)
    rare = np.arange(300) % 6 == 0
    colour = np.array(["red", "blue", "green"])[random.integers(np.where(rare, 2, 3))]
    frame = pd.DataFrame({"colour": colour, "shop": random.choice(list("abcdefghij"), 300)})
    frame = frame.assign(size=random.normal(rare)) if numbers else frame
    frame.assign(label=rare).to_csv(path, index=False)
    return path


@pytest.mark.parametrize("numbers", [True, False])
def test_smote_gives_each_new_row_one_of_its_classs_categories(tmp_path, monkeypatch, numbers):
    monkeypatch.setattr(smote, "NEW_VALUES_AT_ONCE", 1)  # so that there are several batches
    dataset = own(write_table(tmp_path / "t.csv", numbers)).dataset
    rows = dataset.draw(dataset.full_counts, 0).train
    features, truth = resampled(rows.features, rows.truth, "smote", 0, rows.one_hot)
    assert np.bincount(truth).tolist() == [max(dataset.full_counts)] * 2
    assert (features[: len(rows.truth)] == rows.features).all()
    for block in rows.one_hot:
        assert (np.sort(features[:, block])[:, -2:] == [0, 1]).all()
    green = rows.one_hot[0][1]
    assert features[truth == 0, green].any() and not features[truth == 1, green].any()
    if numbers:
        assert len(np.unique(features[truth == 1, 0])) > 3 * min(dataset.full_counts)


@pytest.mark.parametrize("learner", ["logistic", "mlp"])
def test_smote_on_categories_beside_text(tmp_path, store, learner):
    posts = pd.read_csv(write_posts(tmp_path / "t.csv"))
    posts.assign(site=list("abc") * 66 + ["a", "b"]).to_csv(tmp_path / "t.csv", index=False)
    experiment = own(tmp_path / "t.csv", ["smote"], learner=learner)
    assert train_here(experiment.specs, store) == []
    assert evaluate(load_comparison(store, experiment)).value("smote", "roc_auc") > 0.8


@pytest.mark.parametrize("learner", ["logistic", "boosting"])
def test_large_one_hot_columns_stay_sparse_and_give_the_same(tmp_path, store, monkeypatch, learner):
    def scores(name):
        path = write_table(tmp_path / name)
        path.write_text(path.read_text() + "\n" * len(name))  # for keys of its own
        experiment = own(path, ["plain", "smote"], learner=learner)
        assert train_here(experiment.specs, store) == []
        table = evaluate(load_comparison(store, experiment)).table()
        return experiment.dataset, table["log_loss"].tolist()

    _, dense = scores("a")
    monkeypatch.setattr(encoding, "SPARSE_FROM", 0)
    dataset, found = scores("bb")
    assert sparse.issparse(dataset.tested_rows().features) and found == approx(dense, abs=1e-3)


def test_what_cannot_be_dense_is_refused_before_training(tmp_path, monkeypatch):
    monkeypatch.setattr(encoding, "SPARSE_FROM", 0)
    monkeypatch.setattr(learners, "MOST_DENSE_BYTES", 1000)
    with pytest.raises(InputError, match=r"One-hot encoded for mlp.*learner='logistic'"):
        own(write_table(tmp_path / "t.csv"))
    assert own(tmp_path / "t.csv", learner="forest").specs
