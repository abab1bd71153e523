"""Pictures of test rows."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from longtail.datasets import load_dataset
from longtail.datasets.images import images_of


def pixels(address):
    picture = Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2])))
    return np.asarray(picture.convert("L")) / 255


def test_a_strip_shows_the_test_rows_that_a_run_is_scored_on():
    dataset = load_dataset("digits")
    rows = dataset.draw(dataset.counts(10), 3).test.features[[5, 200]].reshape(2, 8, 8)
    assert np.abs(pixels(images_of(dataset).strip([5, 200])) - np.hstack(rows)).max() < 0.1
    assert list(images_of(dataset).of_classes) == list(dataset.classes)


@pytest.mark.parametrize(("shape", "side"), [((64, 48, 3), 32), ((6, 10), 10), ((8, 8, 1), 8)])
def test_a_users_images_become_small_squares(tmp_path, shape, side):
    images = np.random.default_rng(0).integers(0, 256, (60, *shape), dtype=np.uint8)
    np.savez(tmp_path / "own.npz", X=images, y=np.arange(60) % 3 == 0)
    strip = images_of(load_dataset(str(tmp_path / "own.npz"))).strip([0, 1, 2])
    assert pixels(strip).shape == (side, 3 * side)
