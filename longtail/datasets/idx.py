"""MNIST, Fashion-MNIST and any other folder of IDX files."""

import gzip
import hashlib
import math
import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import platformdirs

from longtail.datasets.base import Augmentation, Dataset, Rows, pooled_draw, split_each_class
from longtail.errors import InputError
from longtail.predictions import Array

FILES = (
    "train-images-idx3-ubyte",
    "train-labels-idx1-ubyte",
    "t10k-images-idx3-ubyte",
    "t10k-labels-idx1-ubyte",
)
DownloadProgress = Callable[[str, int, int], object]
LARGEST_CLASS, POOL_PER_CLASS, VALIDATION_PER_CLASS, TEST_PER_CLASS = 1000, 2000, 250, 500
RETRIES = 2
SILENT_SECONDS = 20.0
"""A server that sends nothing for this long has failed."""


class NotDownloadedError(InputError):
    """The dataset's files are not on this machine."""


@dataclass(frozen=True)
class Download:
    """Where a public dataset is fetched from, and how it is verified."""

    label: str
    classes: tuple[str, ...]
    augmentations: tuple[Augmentation, ...]
    url: str
    md5: tuple[str, ...]
    """The published checksum of each of `FILES`, gzipped."""


DOWNLOADS = {
    "fashion-mnist": Download(
        "Fashion-MNIST",
        ("T-shirt", "trouser", "pullover", "dress", "coat",
         "sandal", "shirt", "sneaker", "bag", "ankle boot"),
        ("shift", "mirror"),
        "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/",
        ("8d4fb7e6c68d591d4c3dfef9ec88bf0d", "25c81989df183df01b3e8a0aad5dffbe",
         "bef4ecab320f06d8554ea6380940ec79", "bb300cfdad3c16e7a12a480ee83cd310"),
    ),
    "mnist": Download(
        "MNIST",
        tuple("0123456789"),
        ("shift",),
        "https://ossci-datasets.s3.amazonaws.com/mnist/",
        ("f68b3c2dcbeaaa9fbdd348bbdeb94873", "d53e105ee54ea40749a09fcbcd1e9432",
         "9fb629c4189551a2d022fa330f9573f3", "ec29112dd5afa0611ce80d1b7f02629c"),
    ),
}  # fmt: skip


def data_folder(name: str) -> Path:
    """Where a download goes, and the first place to look."""
    return Path(os.environ.get("LONGTAIL_DATA") or platformdirs.user_data_dir("longtail")) / name


def locate(name: str) -> Path:
    """The folder that holds a downloaded dataset, or an error that says how to get it."""
    for folder in (data_folder(name), Path("/usr/share/datasets") / name):
        if all(_find(folder, file) for file in FILES):
            return folder
    raise NotDownloadedError(
        f"{DOWNLOADS[name].label} is not on this machine. Download it with "
        f"`longtail download {name}`. {_by_hand(name)}"
    )


def _by_hand(name: str) -> str:
    debian = ", or install Debian's dataset-fashion-mnist" if name == "fashion-mnist" else ""
    return (
        f"Without a network, copy {', '.join(file + '.gz' for file in FILES)} from "
        f"{DOWNLOADS[name].url} into {data_folder(name)}{debian}."
    )


class _Meter:
    """Turns pooch's progress bar protocol into calls of `report(file, done, total)`."""

    def __init__(self, file: str, report: DownloadProgress) -> None:
        self.file, self.report, self.done, self._total = file, report, 0, 0

    @property
    def total(self) -> int:
        return self._total

    @total.setter
    def total(self, size: int) -> None:
        """Pooch sets it at the start of each attempt."""
        self._total = size
        self.done = 0

    def update(self, size: int) -> None:
        self.done += size
        self.report(self.file, min(self.done, self.total or self.done), self.total)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        self.report(self.file, self.total, self.total)


def download(name: str, report: DownloadProgress) -> Path:
    """Fetch and verify the four files."""
    import pooch

    source = DOWNLOADS[name]
    pooch.get_logger().setLevel("WARNING")
    checksums = {f"{file}.gz": f"md5:{md5}" for file, md5 in zip(FILES, source.md5, strict=True)}
    files = pooch.create(data_folder(name), source.url, registry=checksums, retry_if_failed=RETRIES)
    for file in FILES:
        downloader = pooch.HTTPDownloader(
            progressbar=_Meter(file, report), chunk_size=1 << 17, timeout=SILENT_SECONDS
        )
        try:
            files.fetch(f"{file}.gz", downloader=downloader)
        except OSError as error:
            raise InputError(
                f"Could not download {file}.gz ({type(error).__name__}). {_by_hand(name)}"
            ) from error
        except ValueError as error:
            raise InputError(
                f"The downloaded {file}.gz has the wrong checksum and was discarded. Try again."
            ) from error
    return data_folder(name)


def idx_dataset(name: str, folder: Path) -> Dataset:
    """The dataset in a folder of IDX files.

    Validation rows come out of the training file, and test rows out of the test file.
    """
    arrays = [_read(folder, file) for file in FILES]
    images, labels, test_images, test_labels = arrays
    values = np.unique(labels)
    if (
        (images.ndim, labels.ndim, test_labels.ndim) != (3, 1, 1)
        or images.shape[1:] != test_images.shape[1:]
        or (len(images), len(test_images)) != (len(labels), len(test_labels))
        or not np.isin(test_labels, values).all()
    ):
        raise InputError(f"{folder}: the images and labels do not belong together.")
    scarcest = int(np.bincount(labels)[values].min()) if len(values) > 1 else 0
    if scarcest < 5:
        raise InputError(f"{folder}: IDX data needs two or more classes of at least 5 images.")
    source = DOWNLOADS.get(name)
    if source and len(values) != len(source.classes):
        raise InputError(f"{folder} has {len(values)} classes, so it is not {source.label}.")

    def rows(pixels: Array, names: Array, chosen: Array) -> Rows:
        flat = pixels[chosen].reshape(len(chosen), -1)
        return Rows(flat.astype(np.float32) / 255, np.searchsorted(values, names[chosen]))

    held = min(VALIDATION_PER_CLASS, scarcest // 5)
    supply = min(POOL_PER_CLASS, scarcest - held)
    pool, validation = (
        rows(images, labels, part) for part in split_each_class(labels, (supply, held))
    )
    test = rows(test_images, test_labels, split_each_class(test_labels, (TEST_PER_CLASS,))[0])
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(array.data)
    return Dataset(
        name=name,
        label=source.label if source else folder.name,
        content=f"idx/1/{name if source else 'folder'}/{digest.hexdigest()}",
        classes=source.classes if source else tuple(map(str, values)),
        full_counts=(min(LARGEST_CLASS, supply),) * len(values),
        supply=(supply,) * len(values),
        draw=pooled_draw(pool, validation, test),
        preferred_ratio=100 if supply >= 100 else 1,
        image_shape=images.shape[1:],
        augmentations=source.augmentations if source else ("shift",),
        feature_bytes=sum(part.features.nbytes for part in (pool, validation, test)),
    )


def holds_idx(folder: Path) -> bool:
    """Whether a folder is one of IDX files."""
    return any(_find(folder, file) for file in FILES)


def _find(folder: Path, file: str) -> Path | None:
    names = (file, f"{file}.gz", file.replace("-idx", ".idx"))
    return next((folder / name for name in names if (folder / name).is_file()), None)


def _read(folder: Path, file: str) -> Array:
    path = _find(folder, file)
    if path is None:
        raise InputError(f"{folder} holds IDX files, but has no {file}.")
    try:
        data = path.read_bytes()
        if data[:2] == b"\x1f\x8b":
            data = gzip.decompress(data)
        shape = np.frombuffer(data, ">u4", data[3], 4).tolist()
        if data[:3] != b"\0\0\x08" or len(data) != 4 + 4 * len(shape) + math.prod(shape):
            raise ValueError("its header does not describe its bytes")
    except (OSError, EOFError, ValueError, IndexError, zlib.error) as error:
        raise InputError(f"{path} is not a whole IDX file: {error}. Fetch it again.") from error
    return np.frombuffer(data, np.uint8, offset=4 + 4 * len(shape)).reshape(shape)
