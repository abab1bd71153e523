"""The user's own images. Each is read once, and kept as a thumbnail, whatever its resolution."""

import hashlib
import os
from pathlib import Path

import numpy as np
import pandas as pd

from longtail.datasets.base import Photo
from longtail.errors import InputError
from longtail.notes import Note
from longtail.predictions import Array
from longtail.readers.labelled.build import Labelled, Structure
from longtail.readers.options import OFF, DataOptions
from longtail.readers.photos import (
    IMAGE_ENDINGS,
    MOST_PIXELS,
    Listing,
    UnreadableImageError,
    read_photo,
)
from longtail.store.location import THUMBNAILS, default_root
from longtail.store.row_cache import ID_BYTES, Progress, RowCache, row_id
from longtail.text import count, quoted, sorted_classes

SIDE = 32
RECORD = np.dtype(
    [("digest", np.uint8, ID_BYTES), ("side", "<u4"), ("pixels", np.uint8, (SIDE, SIDE, 3))]
)
"""What is kept of a file. It is all zeros if that is no image."""
MOST_NAMED = 10


def version_of(path: Path) -> bytes:
    """A stamp that changes when a file does, and takes no reading."""
    try:
        status = path.stat()
    except OSError:
        return row_id(os.fsencode(path))
    stamp = f"|{status.st_size}|{status.st_mtime_ns}|{status.st_ctime_ns}"
    return row_id(os.fsencode(path) + stamp.encode())


def read_photos(
    folder: Path, listing: Listing, options: DataOptions, progress: Progress
) -> tuple[Labelled, Array, str]:
    """The thumbnails, a `Photo` for each, and a digest of the classes and the files' contents."""
    paths = list(listing.files)
    records = _records(paths, progress) if paths else np.zeros(0, RECORD)
    failed = [path for path, record in zip(paths, records, strict=True) if not record["side"]]
    unreadable = [path for path in failed if path.suffix.casefold() in IMAGE_ENDINGS]
    damage = _unreadable_notes(folder, unreadable)

    # In the order of their contents, so that renaming a file changes no result.
    by_content = sorted(
        (listing.files[path], record["digest"].tobytes(), place)
        for place, (path, record) in enumerate(zip(paths, records, strict=True))
        if record["side"]
    )
    classes = sorted_classes({name for name, _, _ in by_content})
    if len(classes) < 2:
        found = f"only {quoted(classes)} has any" if classes else "there is none"
        raise InputError(
            f"{folder} needs a subfolder of images for each of two or more classes, and {found}. "
            + " ".join(f"{note.text} {note.private}" for note in damage)
        )
    kept = [place for _, _, place in by_content]
    pixels = records["pixels"][kept]
    if (pixels == pixels[..., :1]).all():
        pixels = pixels[..., 0]
    photos = np.empty(len(kept), dtype=object)
    photos[:] = [
        Photo(paths[place], digest, int(records["side"][place])) for _, digest, place in by_content
    ]
    strays = [*listing.loose, *(path for path in failed if path not in unreadable)]
    without_images = sorted({*listing.empty, *listing.files.values()} - set(classes))
    summary = _summary(folder, len(kept), classes, strays, without_images)
    index_of = {name: index for index, name in enumerate(classes)}
    data = Labelled(
        classes,
        truth=np.array([index_of[name] for name, _, _ in by_content]),
        numbers=pixels.reshape(len(kept), -1),
        categories=np.empty((len(kept), 0)),
        image_shape=pixels.shape[1:],
        notes=(summary, *damage),
        structure=_structure(listing, [paths[place] for place in kept], options),
    )
    content = repr([(name, digest.hex()) for name, digest, _ in by_content])
    return data, photos, hashlib.sha256(content.encode()).hexdigest()


def _structure(listing: Listing, paths: list[Path], options: DataOptions) -> Structure:
    groups = parts = None
    if listing.parts and not options.resplit:
        parts = np.array([listing.parts.get(path, "train") for path in paths])
    # An image with no folder below its class is a group of its own.
    folders = [listing.groups.get(path, path) for path in paths]
    if options.group != OFF and len(set(folders)) < len(folders):
        groups = pd.factorize(np.array(folders, object))[0]
    return Structure(groups, None, parts, {"group": "folder", "split": "the folders"})


def _records(paths: list[Path], progress: Progress) -> Array:
    def make(places: list[int], done: int, total: int) -> Array:
        progress(done, total)
        records = np.zeros(len(places), RECORD)
        for row, place in enumerate(places):
            try:
                image, side = read_photo(paths[place], SIDE)
            except UnreadableImageError:
                continue
            with paths[place].open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").digest()[:ID_BYTES]
            records[row] = np.frombuffer(digest, np.uint8), side, np.asarray(image)
        return records.view(np.uint8).reshape(len(places), -1)

    cache = RowCache(default_root() / THUMBNAILS)
    # A failure may pass, as when a disk was not mounted, so it is tried again each time.
    records = cache.rows([version_of(path) for path in paths], make, worth_keeping=np.any)
    return records.view(RECORD)[:, 0]


def _names(folder: Path, paths: list[Path], limit: int) -> str:
    inside = (os.fsencode(path.relative_to(folder)) for path in paths)
    return quoted((name.decode(errors="backslashreplace") for name in inside), limit)


def _unreadable_notes(folder: Path, paths: list[Path]) -> list[Note]:
    if not paths:
        return []
    text = (
        f"Left out {count(len(paths), 'image')} that cannot be read. Save such files again as JPEG "
        f"or PNG, with at most {MOST_PIXELS // 10**6} million pixels."
    )
    names = f"These images cannot be read: {_names(folder, paths, MOST_NAMED)}."
    return [Note("unreadable_images", text, "warning", private=names)]


def _summary(
    folder: Path, images: int, classes: tuple[str, ...], strays: list[Path], bare: list[str]
) -> Note:
    parts = [
        f"{folder.name}: {count(images, 'image')} in {len(classes)} classes, {quoted(classes)}"
    ]
    if strays:
        parts.append(f"passed over {count(len(strays), 'file')} as no image of a class")
    if bare:
        parts.append(f"no images in {quoted(bare)}")
    return Note("read_as", "; ".join(parts) + ".")
