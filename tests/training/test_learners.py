"""Every learner, through the cache: what it learns, and what it must not."""

import numpy as np
import pandas as pd
import pytest
import torch
from own_data import own, write_photos, write_posts
from pytest import approx
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from support import tiny, train_here

from longtail.analysis.evaluation.result import evaluate
from longtail.errors import InputError
from longtail.experiments.features import features_for
from longtail.experiments.learners import CNN, LEARNERS
from longtail.experiments.loading import load_comparison
from longtail.experiments.remedies import REMEDIES
from longtail.training import cnn


def trained(experiment, store, device="cpu"):
    assert train_here(experiment.specs, store, device) == []
    return evaluate(load_comparison(store, experiment))


@pytest.mark.parametrize(
    "device",
    ["cpu", pytest.param("cuda", marks=pytest.mark.skipif("not torch.cuda.is_available()"))],
)
def test_the_cnn_takes_every_remedy_and_keeps_its_history(store, device):
    experiment = tiny("digits", 2, REMEDIES, seeds=(0,), steps=60, learner=CNN)
    result = trained(experiment, store, device)
    logits = {name: runs[0].test.scores for name, runs in result.comparison.models.items()}
    assert len({scores.tobytes() for scores in logits.values()}) == len(REMEDIES)
    assert min(result.value(name, "balanced_accuracy") for name in REMEDIES) > 0.3
    history = result.comparison.first.history
    assert history.steps[-1] == 60 and history.recall[-1] == approx(result.per_class("plain"))
    assert history.loss[-1] @ result.class_mix("plain") == approx(
        result.value("plain", "log_loss"), rel=1e-4
    )

    plain, head = (store.load(experiment.spec(n, 0).key).weights for n in ("plain", "crt"))
    changed = {name for name in plain if (plain[name] != head[name]).any()}
    assert changed == {"head.bias", "head.weight"}
    network = cnn.SmallCNN((8, 8), 10)
    network.load_state_dict({name: torch.tensor(array) for name, array in plain.items()})
    rows = torch.from_numpy(experiment.dataset.tested_rows().features)
    assert network(rows).detach().numpy() == approx(logits["plain"], abs=0.02)


@pytest.mark.parametrize("shape", [(5, 3), (7, 9, 3), (50, 70, 4)])
def test_the_cnn_takes_images_of_any_shape(shape):
    assert cnn.SmallCNN(shape, 4)(torch.zeros(2, np.prod(shape))).shape == (2, 4)


@pytest.mark.parametrize("shape", [(48, 48), (20, 70), (64, 33)])
def test_shrinking_is_torchs_adaptive_pooling_in_float32(shape):
    images, smaller = torch.rand(2, 3, *shape), tuple(min(side, 32) for side in shape)
    with torch.autocast("cpu", torch.bfloat16):
        found = cnn.Shrink(shape, smaller)(images)
    torch.testing.assert_close(found, torch.nn.functional.adaptive_avg_pool2d(images, smaller))


def test_logistic_is_scikit_learns_and_its_entry_holds_only_scores(store):
    experiment = own("odd-even", ["plain", "reweight"], learner="logistic")
    result = trained(experiment, store)
    split = experiment.dataset.draw(experiment.counts, 0)
    for name, weights in (("plain", None), ("reweight", "balanced")):
        expected = LogisticRegression(class_weight=weights, max_iter=1000)
        expected.fit(split.train.features, split.train.truth)
        probabilities = softmax(result.comparison.models[name][0].test.scores, axis=1)
        assert probabilities == approx(expected.predict_proba(split.test.features), abs=2e-3)
    assert store.load(experiment.specs[0].key).weights == {}
    assert own("odd-even", learner="logistic", steps=7).specs[0].key == experiment.specs[0].key


def noise_with_twins(path, learner):
    """Each patient has one label and near copies of one row. Some rows recur in another patient."""
    random = np.random.default_rng(0)
    patient = np.repeat(np.arange(100), 3)
    features = random.normal(size=(100, 36))[patient] + random.normal(0, 0.01, (300, 36))
    labels = (np.arange(100) % 3 == 0)[patient]
    features, labels = np.vstack([features, features[::3]]), np.append(labels, labels[::3])
    patient = np.append(patient, 100 + np.arange(100))
    shape = (-1, 6, 6) if learner == "cnn" else (-1, 36)
    np.savez(path, x=features.reshape(shape), y=labels, patient=patient)
    return path


@pytest.mark.parametrize("learner", LEARNERS)
def test_no_learner_learns_from_noise_with_duplicates_and_groups(tmp_path, store, learner):
    path = noise_with_twins(tmp_path / "noise.npz", learner)
    remedies = ["plain", "retrain-head" if LEARNERS[learner].is_network else "resample", "smote"]
    experiment = own(path, remedies, learner=learner, group="patient", folds=2, steps=120)
    result = trained(experiment, store)
    assert len(result.comparison.cases) == 400 and result.comparison.cases.groups.max() == 99
    assert result.value("smote", "tail_train_accuracy") > 0.8, "too little training to show a leak"
    assert max(result.value(name, "roc_auc") for name in remedies) < 0.68  # 3 standard errors

    with np.load(path) as arrays:
        np.savez(tmp_path / "leaky.npz", x=arrays["x"], y=arrays["y"])
    ungrouped = own(tmp_path / "leaky.npz", ["plain"], learner=learner, folds=2, steps=120)
    assert trained(ungrouped, store).value("plain", "roc_auc") > 0.68


def test_a_head_under_folds_builds_on_the_stored_folds(tmp_path, store):
    experiment = own(write_photos(tmp_path / "pets"), ["plain", "crt"], folds=3, steps=10)
    train_here(experiment.specs[:1], store)
    result = trained(experiment, store)
    plain, head = (store.load(spec.key).weights for spec in experiment.specs)
    for fold in range(3):
        assert (plain[f"fold{fold}.layers.0.bias"] == head[f"fold{fold}.layers.0.bias"]).all()
    assert result.test_rows("crt").tolist() == [12, 24]
    assert result.comparison.first.history.recall[-1] == approx(result.per_class("plain"), abs=0.1)
    pooled_loss = result.comparison.first.history.loss[-1] @ result.class_mix("plain")
    assert pooled_loss == approx(result.value("plain", "log_loss"), abs=0.02)


@pytest.mark.parametrize("learner", ["mlp", "logistic", "forest", "boosting"])
def test_every_table_learner_reads_free_text(tmp_path, store, learner):
    experiment = own(write_posts(tmp_path / "posts.csv"), ["smote"], learner=learner)
    assert trained(experiment, store).value("smote", "roc_auc") > 0.8


def test_tf_idf_knows_only_the_training_rows_words(tmp_path):
    posts = pd.DataFrame({"text": [f"word{i} word{i}" for i in range(80)], "label": [0, 1] * 40})
    posts.to_csv(tmp_path / "posts.csv", index=False)
    split = features_for(own(tmp_path / "posts.csv", learner="logistic").specs[0], None)
    assert split.train.features.shape == (48, 96) and split.test.features.nnz == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learner": "svm"}, "no learner 'svm'. Choose from mlp, cnn"),
        ({"learner": "cnn"}, "cnn learns from images, and posts.csv has none"),
        ({"learner": "forest", "remedies": ["focal"]}, "forest is not one"),
    ],
)
def test_what_a_learner_does_not_suit_is_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        own(write_posts(tmp_path / "posts.csv"), **options)
