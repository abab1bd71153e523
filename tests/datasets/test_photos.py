"""A folder of images, as people keep one."""

import shutil
import unicodedata

import numpy as np
import pytest
from own_data import own, write_photos
from PIL import Image
from pytest import approx

from longtail.datasets import photos
from longtail.errors import InputError
from longtail.readers.photos import read_photo

PICTURE = np.kron([[40, 200], [120, 255]], np.ones((32, 48))).astype(np.uint8)


def turned(image, path):
    exif = Image.Exif()
    exif[0x0112] = 6  # the camera was held upright
    image.transpose(Image.Transpose.ROTATE_90).save(path, "JPEG", exif=exif)


def clear_where_white(image, path):
    dark = np.where(PICTURE == 255, 0, PICTURE).astype(np.uint8)
    Image.fromarray(np.dstack([dark, np.uint8(255) * (PICTURE < 255)])).save(path, "PNG")


SAVERS = {
    "jpeg": lambda image, path: image.convert("RGB").save(path, "JPEG"),
    "large jpeg": lambda image, path: image.resize((2400, 1600), 0).save(path, "JPEG"),
    "cmyk": lambda image, path: image.convert("CMYK").save(path, "JPEG"),
    "palette": lambda image, path: image.convert("P").save(path, "GIF"),
    "webp": lambda image, path: image.save(path, "WEBP"),
    "16 bits": lambda _, path: Image.fromarray(PICTURE.astype(np.uint16) * 257).save(path, "PNG"),
    "floats": lambda _, path: Image.fromarray(PICTURE / np.float32(255)).save(path, "TIFF"),
    "camera rotation": turned,
    "transparency": clear_where_white,
}


@pytest.mark.parametrize("save", SAVERS.values(), ids=SAVERS)
def test_every_way_to_save_a_picture_gives_that_picture(tmp_path, save):
    save(Image.fromarray(PICTURE), tmp_path / "photo.jpg")
    pixels = np.asarray(read_photo(tmp_path / "photo.jpg", 32)[0])
    assert pixels.shape == (32, 32, 3)
    assert pixels[8::16, 8::16].mean(axis=2) == approx(np.array([[40, 200], [120, 255]]), abs=4)


def test_strays_are_passed_over_and_an_unreadable_image_is_named(tmp_path):
    folder = write_photos(tmp_path / "pets")
    clean = own(folder).dataset
    (folder / "red" / "cut short.png").write_bytes((folder / "red" / "0.png").read_bytes()[:200])
    (folder / "red" / "1.png").rename(folder / "red" / "사진 1.PNG")
    (folder / "red" / "older").mkdir()
    (folder / "red" / "2.png").rename(folder / "red" / "older" / "2")
    (folder / "red" / "older" / "round").symlink_to(folder / "red")
    for stray in ("README.txt", "blue/Thumbs.db", "blue/._0.png", ".DS_Store"):
        (folder / stray).write_text("no image")
    (folder / "nothing yet").mkdir()
    untidy = own(folder).dataset
    assert untidy.content == clean.content and untidy.full_counts == (7, 14)
    summary, warning = untidy.notes
    assert "36 images in 2 classes" in summary.text and "passed over" in summary.text
    assert "no images in 'nothing yet'" in summary.text
    assert warning.level == "warning" and "1 image that cannot be read" in warning.text
    assert "'red/cut short" in warning.private and "cut short" not in warning.message


@pytest.mark.parametrize(
    "splits", [("train", "Test"), ("seg_train/seg_train", "seg_test"), ("zip/training", "zip/val")]
)
def test_train_and_test_folders_are_kept_and_names_are_as_typed(tmp_path, splits):
    counts = ((unicodedata.normalize("NFD", "고양이"), 6), ("red", 6))
    write_photos(tmp_path / "data" / splits[0], counts)
    write_photos(tmp_path / "data" / splits[1], counts, size=(20, 50))
    write_photos((tmp_path / "data" / splits[1]).parent, [("unlabeled", 3)])
    dataset = own(tmp_path / "data").dataset
    assert dataset.classes == ("red", "고양이") and dataset.full_counts == (6, 6)
    assert {photo.side for photo in dataset.tested_rows().photos} == {50}
    assert own(tmp_path / "data", folds=2, resplit=True).dataset.full_counts == (12, 12)


def test_a_folder_below_the_class_is_a_group_across_classes(tmp_path):
    counts = [(f"{name}/patient {number}", 2) for name in ("red", "blue") for number in range(16)]
    folder = write_photos(tmp_path / "scans", counts, (8, 8))

    def patients(**options):
        dataset = own(folder, **options).dataset
        split = dataset.draw(dataset.full_counts, 0)
        return [
            {photo.path.parent.name for photo in rows.photos} for rows in (split.train, split.test)
        ]

    assert set.isdisjoint(*patients()) and not set.isdisjoint(*patients(group="none"))
    before = own(folder).dataset.content
    (folder / "red/patient 0/0.png").rename(folder / "red/patient 1/moved.png")
    assert own(folder).dataset.content != before


def test_either_level_of_folders_may_be_the_classes(tmp_path):
    counts = [(f"p{number}/{'red' if number % 2 else 'blue'}", 2) for number in range(20)]
    folder = write_photos(tmp_path / "scans", counts, (8, 8))
    with pytest.raises(InputError, match="truth='subfolder'   # blue and red"):
        own(folder)
    dataset = own(folder, truth="subfolder").dataset
    assert dataset.classes == ("blue", "red") and {*np.bincount(dataset.tested_rows().groups)} == {
        2
    }

    counts = [
        (f"{name}/{part}", 3 + (part == "train")) for name in "ab" for part in ("train", "test")
    ]
    assert own(write_photos(tmp_path / "parts", counts, (8, 8))).dataset.full_counts == (4, 4)
    with pytest.raises(InputError, match="needs a folder a class"):
        own(tmp_path / "parts" / "a")


def test_a_failure_to_read_is_not_remembered(tmp_path, monkeypatch):
    folder = write_photos(tmp_path / "pets")
    with monkeypatch.context() as patch:
        patch.setattr("longtail.readers.photos.MOST_PIXELS", 1000)
        with pytest.raises(InputError, match=r"36 images that cannot be read.* million pixels"):
            own(folder)
    (folder / "README").touch()  # no image changes
    assert sum(own(folder, folds=2).dataset.full_counts) == 36


def test_a_train_can_be_a_class(tmp_path):
    write_photos(
        tmp_path / "vehicles", [("red", 5), ("train/steam", 3), ("train/diesel", 3)], (9, 9)
    )
    assert own(tmp_path / "vehicles", group="none").dataset.classes == ("red", "train")


def test_a_photo_is_decoded_once_and_again_when_it_changes(tmp_path, monkeypatch):
    folder, decoded = write_photos(tmp_path / "pets"), []
    before = own(folder).dataset.content
    monkeypatch.setattr(
        photos, "read_photo", lambda *a: decoded.append(a[0].name) or read_photo(*a)
    )
    shutil.copy(folder / "blue" / "3.png", folder / "red" / "0.png")
    assert own(folder).dataset.content != before and decoded == ["0.png"]


def test_a_folder_without_classes_says_what_it_needs(tmp_path):
    folder = write_photos(tmp_path / "pets")
    with pytest.raises(InputError, match="subfolder of images for each of two or more classes"):
        own(folder / "red")
    with pytest.raises(InputError, match="pets has no columns"):
        own(folder, group="owner")
