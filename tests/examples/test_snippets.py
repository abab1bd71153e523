"""The very text that /remedies shows, against what the engine does."""

import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from pytest import approx
from scipy.special import softmax
from support import tiny, train_here
from torch import nn

import longtail
from longtail.datasets import load_dataset
from longtail.datasets.base import Rows
from longtail.estimators import rebalancing as estimators
from longtail.examples.snippets import snippet
from longtail.experiments.learners import BATCH, LOGISTIC
from longtail.experiments.loading import load_comparison
from longtail.experiments.remedies import FOR_ESTIMATORS, REMEDIES
from longtail.experiments.spec import WEIGHT_DECAY
from longtail.store.runs import Store
from longtail.training.data import draw_batches, pixel_maps, transform_rows
from longtail.training.loss import StackedLoss
from longtail.training.network import apply_network, layers_from_arrays

CPU, STEPS = torch.device("cpu"), 10
EXPERIMENT = tiny("digits", 10, ("plain", "post-hoc", "tau-norm"), seeds=(0,))
DATA = longtail.load_dataset("digits", 10)
TRAINING_ROWS = Rows(DATA.X_train, DATA.y_train)
LOSSES = ["plain", "reweight", "reweight-sqrt", "logit-loss", "class-balanced", "focal"]
LOSSES += ["ldam-drw", "retrain-head"]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("snippets"))
    assert not train_here(EXPERIMENT.specs, store)
    return store


@pytest.fixture
def model(trained):
    """The engine's `plain`, as a user would hold it."""
    weights = trained.load(EXPERIMENT.spec("plain", 0).key).weights
    layers = nn.ModuleList([nn.Linear(64, 256), nn.Linear(256, 256), nn.Linear(256, 10)])
    layers.load_state_dict(
        {name.removeprefix("layers."): torch.tensor(array) for name, array in weights.items()}
    )
    return nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])


def run(code, **names):
    """With a user's own names, and the test rows as the batch."""
    arrays = {"X_train": DATA.X_train, "y_train": DATA.y_train, "x": DATA.X_test, "y": DATA.y_test}
    space = {name: torch.tensor(array) for name, array in arrays.items()} | names
    exec(code, space)
    return space


def engines_layers(model):
    linear = [layer for layer in model if isinstance(layer, nn.Linear)]
    return layers_from_arrays(
        {
            f"layers.{depth}.{name}": value.numpy()
            for depth, layer in enumerate(linear)
            for name, value in layer.state_dict().items()
        }
    )


def test_every_remedy_is_checked_below():
    others = ["resample", "crt", "post-hoc", "tau-norm", "undersample", "smote", "augment"]
    assert sorted([*LOSSES, *others]) == sorted(REMEDIES)


@pytest.mark.parametrize("step", [7, 8])  # either side of LDAM's late weights
@pytest.mark.parametrize("name", LOSSES)
def test_a_loss_is_the_engines(model, name, step):
    loss = run(snippet(name), model=model, step=step, steps=STEPS)["loss"]
    recipe = REMEDIES[name].recipe
    logits = apply_network(engines_layers(model), DATA.X_test, CPU, recipe.cosine_scale)
    engine = StackedLoss([recipe], [np.array(EXPERIMENT.counts)], STEPS, CPU)
    expected = engine(torch.tensor(logits)[None], torch.tensor(DATA.y_test)[None], step)
    assert loss.requires_grad and loss.item() == approx(expected.item(), rel=1e-5)


@pytest.mark.parametrize("name", ["resample", "crt"])
def test_a_loader_draws_each_row_as_often_as_the_engine(model, name):
    loader = run(snippet(name), model=model)["loader"]
    drawn = draw_batches(DATA.y_train, REMEDIES[name].recipe.balanced_sampling, 8000, 0)
    probabilities = (loader.sampler.weights / loader.sampler.weights.sum()).numpy()
    assert np.bincount(drawn.ravel()) / drawn.size == approx(probabilities, rel=0.1)
    x, y = next(iter(loader))
    assert loader.sampler.replacement and (x.shape, y.shape) == ((BATCH, 64), (BATCH,))


@pytest.mark.parametrize("name", ["retrain-head", "crt"])
def test_a_refit_trains_only_a_new_last_layer_at_the_engines_rate(model, name):
    before = [parameter.clone() for parameter in model.parameters()]
    (group,) = run(snippet(name), model=model)["optimizer"].param_groups
    after = list(model.parameters())
    assert list(map(torch.equal, before, after)) == [True] * 4 + [False] * 2
    assert [parameter.requires_grad for parameter in after] == [False] * 4 + [True] * 2
    assert list(map(id, group["params"])) == list(map(id, after[4:]))
    spec = EXPERIMENT.spec(name, 0)
    assert (group["lr"], group["weight_decay"]) == (spec.learning_rate, WEIGHT_DECAY)
    assert "half as many steps" in snippet(name) and 2 * spec.own_steps == spec.steps


@pytest.mark.parametrize("name", ["post-hoc", "tau-norm"])
def test_a_change_after_training_gives_the_engines_logits(model, trained, name):
    space = run(snippet(name), model=model)
    logits = space.get("logits", model(space["x"])).detach().numpy()
    (expected,) = load_comparison(trained, EXPERIMENT).models[name]
    np.testing.assert_allclose(logits, expected.test.scores, atol=1e-4)


@pytest.mark.parametrize("name", ["undersample", "smote"])
def test_new_rows_are_the_engines_given_its_random_numbers(monkeypatch, name):
    images = torch.tensor(DATA.X_train).reshape(-1, 1, 8, 8)
    space = run(snippet(name), X_train=images)
    assert space["X_train"].shape[1:] == (1, 8, 8)
    for label in range(10):
        # The engine seeds SMOTE with its state plus the class, and the snippet with 0.
        state = -label if name == "smote" else 0
        monkeypatch.setattr(estimators, "random_state", lambda *_, state=state: state)
        expected = transform_rows(TRAINING_ROWS, REMEDIES[name].recipe.transform, 0)
        rows = space["X_train"][space["y_train"] == label].flatten(1)
        np.testing.assert_allclose(rows, expected.features[expected.truth == label], atol=1e-6)


def test_smote_takes_a_class_of_two_rows():
    space = run(snippet("smote"), X_train=torch.eye(9), y_train=torch.tensor([0] * 7 + [1] * 2))
    assert torch.bincount(space["y_train"]).tolist() == [7, 7]


@pytest.mark.parametrize("dataset", ["shapes", "shapes-upright", "digits"])
def test_augmenting_makes_just_the_engines_views(dataset):
    augmentations = load_dataset(dataset).augmentations
    random.seed(0)
    numbered_pixels = torch.arange(16.0).reshape(1, 1, 4, 4).repeat(1000, 1, 1, 1)
    model = nn.Sequential(nn.Flatten(), nn.Linear(16, 2))
    y = torch.zeros(1000, dtype=torch.int64)
    space = run(
        snippet("augment", augmentations=augmentations), model=model, x=numbered_pixels, y=y
    )
    views = np.unique(space["x"].flatten(1), axis=0)
    assert np.array_equal(views, np.unique(pixel_maps((4, 4), augmentations), axis=0))
    assert space["loss"].requires_grad


@pytest.mark.parametrize("name", FOR_ESTIMATORS)
def test_an_estimator_gives_the_engines_probabilities(store, monkeypatch, name):
    monkeypatch.setattr(estimators, "random_state", lambda *_: -1 if name == "smote" else 0)
    experiment = replace(tiny("odd-even", remedies=[name], seeds=(0,)), learner=LOGISTIC)
    assert not train_here(experiment.specs, store)
    (expected,) = load_comparison(store, experiment).models[name]

    data, model = longtail.load_dataset("odd-even"), LOGISTIC.new_estimator(0)
    space = run(snippet(name, is_network=False), model=model, **vars(data))
    scores = space.get("scores", model.predict_proba(data.X_test))
    probabilities = scores / scores.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(probabilities, softmax(expected.test.scores, axis=1), atol=1e-3)
