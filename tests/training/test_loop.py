"""The stacked loop against an ordinary torch loop, with each remedy written from its formula."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from pytest import approx
from support import tiny, train_here
from torch.nn import functional as F

from longtail import InputError
from longtail.datasets.base import Rows
from longtail.experiments.loading import load_comparison
from longtail.experiments.remedies import REMEDIES
from longtail.experiments.spec import Experiment
from longtail.training.data import draw_batches, pixel_maps, transform_rows
from longtail.training.device import Device
from longtail.training.device_check import choose_device
from longtail.training.loop import Member, train_stack
from longtail.training.network import initial_layers

CPU = Device(torch.device("cpu"))
COUNTS, STEPS = np.array([300, 60, 12, 3]), 10
LABELS = np.repeat(np.arange(4), COUNTS)
ROWS = Rows(np.random.default_rng(0).normal(LABELS[:, None], size=(375, 16)).astype("f4"), LABELS)
n = torch.tensor(COUNTS, dtype=torch.float32)
EFFECTIVE = (1 - 0.999) / (1 - 0.999**n)
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


def ldam(z, y, step):
    margins = 0.5 * (n.min() / n) ** 0.25
    weight = EFFECTIVE if step >= 0.8 * STEPS else None
    return F.cross_entropy(z - 30 * margins * F.one_hot(y, 4), y, weight)


def focal(z, y, _):
    chance = z.softmax(1)[range(len(y)), y]
    return (-((1 - chance) ** 2) * chance.log()).mean()


FORMULAS = {
    "plain": lambda z, y, _: F.cross_entropy(z, y),
    "reweight": lambda z, y, _: F.cross_entropy(z, y, 1 / n),
    "reweight-sqrt": lambda z, y, _: F.cross_entropy(z, y, 1 / n.sqrt()),
    "resample": lambda z, y, _: F.cross_entropy(z, y),
    "logit-loss": lambda z, y, _: F.cross_entropy(z + (n / n.sum()).log(), y),
    "class-balanced": lambda z, y, _: F.cross_entropy(z, y, EFFECTIVE),
    "focal": focal,
    "retrain-head": lambda z, y, _: F.cross_entropy(z, y, 1 / n),
    "crt": lambda z, y, _: F.cross_entropy(z, y),
    "ldam-drw": ldam,
}
STACKABLE = [name for name in FORMULAS if name != "ldam-drw"]


def member(name, seed=0):
    layers = initial_layers((16, 32, 32, 4), np.random.default_rng(seed))
    augmentations = pixel_maps((4, 4), ("shift", "mirror")) if name == "augment" else None
    return Member(layers, REMEDIES[name].recipe, seed, ROWS, ROWS, augmentations)


def ordinary_loop(name, seed):
    layers = [
        [torch.tensor(a, requires_grad=True) for a in layer] for layer in member(name, seed).layers
    ]
    optimiser = torch.optim.AdamW([a for layer in layers for a in layer], 1e-3)
    for step, rows in enumerate(draw_batches(LABELS, name in ("resample", "crt"), STEPS, seed)):
        hidden = torch.tensor(ROWS.features[rows])
        for weight, bias in layers[:-1]:
            hidden = F.relu(F.linear(hidden, weight.T, bias))
        weight, bias = layers[-1]
        if name == "ldam-drw":
            logits = 30 * F.cosine_similarity(hidden[:, :, None], weight[None], dim=1)
        else:
            logits = F.linear(hidden, weight.T, bias)
        optimiser.zero_grad()
        FORMULAS[name](logits, torch.tensor(LABELS[rows]), step).backward()
        optimiser.step()
    return [[a.detach().numpy() for a in layer] for layer in layers]


def flat(layers):
    return np.concatenate([array.ravel() for layer in layers for array in layer])


def assert_matches_ordinary_loop(runs, device):
    stack, _ = train_stack([member(*run) for run in runs], STEPS, 1e-3, device)
    for run, layers in zip(runs, stack.unstack(), strict=True):
        np.testing.assert_allclose(
            flat(layers), flat(ordinary_loop(*run)), atol=3e-5, err_msg=run[0]
        )


@pytest.mark.parametrize("name", FORMULAS)
def test_each_remedy_alone_follows_its_formula(name):
    assert_matches_ordinary_loop([(name, 0)], CPU)


def test_runs_that_share_a_stack_do_not_affect_each_other():
    assert_matches_ordinary_loop([(name, seed) for name in STACKABLE for seed in (0, 1)], CPU)


def assert_bfloat16_follows_float32(device):
    start = flat(member("plain").layers)
    exact, rough = (
        flat(train_stack([member("plain")], STEPS, 1e-3, d)[0].unstack()[0]) - start
        for d in (CPU, replace(device, bfloat16=True))
    )
    assert rough.dtype == np.float32 and not np.array_equal(exact, rough)
    assert np.corrcoef(exact, rough)[0, 1] > 0.98


def test_bfloat16_follows_float32():
    assert_bfloat16_follows_float32(CPU)


@needs_cuda
def test_cuda_matches_the_ordinary_loop():
    device = replace(choose_device("cuda")[0], bfloat16=False)
    assert_matches_ordinary_loop([(name, 0) for name in STACKABLE], device)
    assert_bfloat16_follows_float32(device)


@needs_cuda
def test_cuda_trains_every_remedy_into_the_cache(store):
    experiment = tiny(remedies=REMEDIES)
    train_here(experiment.specs, store, "cuda")
    assert {store.load(spec.key).record["device"][:4] for spec in experiment.specs} == {"cuda"}


def test_balanced_batches_draw_every_class_equally():
    for balanced, shares in ((True, np.full(4, 0.25)), (False, COUNTS / 375)):
        drawn = LABELS[draw_batches(LABELS, balanced, 400, 0)]
        assert np.bincount(drawn.ravel()) / drawn.size == approx(shares, abs=0.006)


def test_undersampling_keeps_real_rows_and_smote_stays_between_neighbours():
    features = np.array([[i, 9] for i in range(20)] + [[0, 0], [1, 2], [7, 7]], dtype="f4")
    rows = Rows(features, np.repeat([0, 1, 2], [20, 2, 1]))
    fewer, more = (transform_rows(rows, name, 0) for name in ("undersample", "smote"))
    assert sorted(fewer.truth) == [0, 1, 2]
    assert set(map(tuple, fewer.features)) <= set(map(tuple, features))
    assert np.bincount(more.truth).tolist() == [20, 20, 20]
    x, y = more.features[more.truth == 1].T
    assert y == approx(2 * x) and 0 <= x.min() < x.max() <= 1 and len(set(x)) > 10
    assert (more.features[more.truth == 2] == 7).all()


def test_augmentation_moves_pixels_as_named():
    image = np.arange(9).reshape(3, 3)

    def variants(*augmentations):
        return image.ravel()[pixel_maps((3, 3), augmentations)].reshape(-1, 3, 3).tolist()

    assert variants("mirror") == [image.tolist(), np.fliplr(image).tolist()]
    assert variants("turn") == [np.rot90(image, k).tolist() for k in range(4)]
    assert len(variants("shift")) == 9 and [[1, 2, 2], [4, 5, 5], [7, 8, 8]] in variants("shift")


def test_every_remedy_trains_and_last_layer_remedies_leave_the_features_alone(store):
    experiment = tiny("digits", remedies=REMEDIES, seeds=(0,), steps=60)
    train_here(experiment.specs, store)
    models = load_comparison(store, experiment).models
    assert len({runs[0].test.scores.tobytes() for runs in models.values()}) == len(REMEDIES)
    for name, (run,) in models.items():
        right = run.test.scores.argmax(axis=1) == run.test.truth
        assert right.mean() > 0.3, name
        assert run.history is None or run.history.recall[-1].mean() == approx(
            right.mean(), abs=0.005
        )

    plain, *heads = (
        store.load(experiment.spec(name, 0).key).weights
        for name in ("plain", "retrain-head", "crt", "tau-norm")
    )
    assert all(np.array_equal(head["layers.1.weight"], plain["layers.1.weight"]) for head in heads)
    last = plain["layers.2.weight"]
    assert heads[2]["layers.2.weight"] == approx(
        last / np.linalg.norm(last, axis=1, keepdims=True), abs=1e-6
    )
    assert not heads[2]["layers.2.bias"].any()


def test_an_unknown_remedy_lists_the_known_ones():
    with pytest.raises(InputError, match=r"no remedy 'magic'.*reweight"):
        Experiment(tiny().dataset, 10, ("magic",))
