"""On a stand-in GPU, every tensor is where it should be, and a training step moves none."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
import stand_in_gpu
from own_data import own, tiny_image_model, tiny_text_model, write_photos, write_posts
from stand_in_gpu import CPU, GPU
from support import tiny
from torch.utils import backend_registration

from longtail.experiments.learners import CNN, MLP
from longtail.experiments.remedies import REMEDIES
from longtail.scheduling.planning import still_missing

pytestmark = pytest.mark.skipif(
    not hasattr(backend_registration, "_setup_privateuseone_for_python_backend"),
    reason="this torch cannot register a device from Python",
)
STEPS = 14
"""About the fewest at which some step is not a checkpoint."""


@pytest.fixture(scope="module")
def process():
    with ProcessPoolExecutor(1, get_context("spawn"), stand_in_gpu.register) as executor:
        yield executor


@pytest.fixture
def check(process, tmp_path):
    """Trains on both devices, and returns the stand-in's transfers in each step."""

    def compare(experiment, bfloat16=False):
        specs = still_missing(experiment.specs, lambda key: False)
        (found, transfers), (expected, _) = (
            process.submit(stand_in_gpu.train, specs, tmp_path / name, where, bfloat16).result()
            for name, where in (("there", GPU), ("here", CPU))
        )
        for spec in specs:
            error = np.linalg.norm(found[spec.key] - expected[spec.key])
            tolerance = 0.1 if bfloat16 else 0.01
            assert error <= tolerance * np.linalg.norm(expected[spec.key]), spec.remedy
        return transfers

    return compare


def test_the_stand_in_refuses_mixed_devices_and_counts_transfers(process):
    with pytest.raises(RuntimeError, match="two devices"):
        process.submit(stand_in_gpu.misplace).result()
    counted = process.submit(stand_in_gpu.count_a_round_trip).result()
    assert counted == {"to device": 2, "wait": 1, "to host": 1}


@pytest.mark.parametrize("learner", [MLP, CNN], ids=["mlp", "cnn"])
def test_every_remedy_of_both_networks(check, learner):
    experiment = tiny("digits", 10, REMEDIES, seeds=(0,), steps=STEPS, learner=learner)
    assert set(check(experiment)) == {0}


def test_each_kind_of_stack_in_bfloat16(check):
    """torch has no autocast for the stand-in, so the CNN's bfloat16 cannot be tried on it."""
    experiment = tiny("digits", 10, ["crt", "ldam-drw", "augment"], seeds=(0,), steps=STEPS)
    assert set(check(experiment, bfloat16=True)) == {0}


@pytest.mark.parametrize("learner", ["mlp", "cnn"])
def test_folds_of_images_that_pooling_cannot_divide_evenly(check, tmp_path, learner):
    images = np.random.default_rng(0).random((40, 48, 48), dtype=np.float32)
    np.savez(tmp_path / "images.npz", x=images, y=np.arange(40) % 4 == 0)
    options = {"learner": learner, "folds": 2, "steps": STEPS}
    experiment = own(tmp_path / "images.npz", ["plain", "crt"], **options)
    assert experiment.dataset.image_shape == (48, 48)
    assert set(check(experiment)) == {0}


@pytest.mark.parametrize(
    ("write_data", "write_model", "name"),
    [(write_photos, tiny_image_model, "pets"), (write_posts, tiny_text_model, "posts.csv")],
    ids=["images", "text"],
)
def test_a_backbone(check, tmp_path, write_data, write_model, name):
    options = {"backbone": str(write_model(tmp_path / "model")), "learner": "mlp", "steps": STEPS}
    assert set(check(own(write_data(tmp_path / name), ["plain"], **options))) == {0}
