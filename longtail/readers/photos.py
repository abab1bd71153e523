"""A folder with a subfolder of images for each class."""

import os
import unicodedata
import warnings
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from longtail.errors import AmbiguityError, Answer, InputError
from longtail.readers import headers
from longtail.text import listing as listed
from longtail.text import quoted

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "PPM")
"""Left to itself, Pillow would also hand PostScript to another program."""
IMAGE_ENDINGS = {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff",
                 ".avif", ".ppm", ".pgm", ".heic", ".heif", ".dng", ".cr2", ".dcm"}  # fmt: skip
"""A file with such a name was meant as an image, so it is no stray if it cannot be read."""
PARTS = {"train": "train", "training": "train", "test": "test", "testing": "test",
         **dict.fromkeys(("val", "valid", "validation", "dev"), "validation")}  # fmt: skip
LEFT_BY_PROGRAMS = ("__MACOSX", "__pycache__", "@eaDir")
MOST_FILES = 200_000
MOST_PIXELS = 150_000_000


class UnreadableImageError(InputError):
    """The file is damaged, too large, or no image in one of `FORMATS`."""


@dataclass(frozen=True)
class Listing:
    """The files in a folder of images, sorted into classes, parts and groups.

    `files` maps each file in a class's folder to that class. `loose` paths are in none.
    """

    files: dict[Path, str]
    loose: list[Path]
    empty: list[str]
    parts: dict[Path, str]
    """Each file's part, if the classes are inside folders such as `train` and `test`."""
    groups: dict[Path, str]
    """The folder below its class that a file is in, such as a patient's, if any."""
    inner: dict[Path, str]
    """The same, even where it is its class's only one."""


def list_folder(folder: Path) -> Listing:
    """List a folder's files by class, without opening any."""
    subfolders, loose = _below_wrappers(folder)
    splits = _splits_among(subfolders)
    if splits:
        loose += [each for each in subfolders if each not in splits]
    part_of_folder: dict[Path, str] = {}
    for split in splits:
        inside, strays = _below_wrappers(split)
        part_of_folder |= dict.fromkeys(inside, _part_of(split) or "")
        loose += strays
    files: dict[Path, str] = {}
    parts: dict[Path, str] = {}
    groups: dict[Path, str] = {}
    inner: dict[Path, str] = {}
    names = []
    for subfolder in part_of_folder or subfolders:
        names.append(_typed(subfolder.name))
        own = _files_below(subfolder, MOST_FILES - len(files))
        if len(files) + len(own) > MOST_FILES:
            raise InputError(f"{folder} has over {MOST_FILES:,} files. Use a sample of them.")
        files |= dict.fromkeys(own, names[-1])
        parts |= dict.fromkeys(own, part_of_folder[subfolder]) if splits else {}
        groups |= _groups_of(own)
        inner |= {
            f: _typed(f.relative_to(subfolder).parts[0]) for f in own if f.parent != subfolder
        }
    return Listing(files, loose, sorted(set(names) - set(files.values())), parts, groups, inner)


def _typed(name: str) -> str:
    """macOS keeps accents and Hangul in parts, which nobody types."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


def arranged(folder: Path, listing: Listing, truth: str | None) -> Listing:
    """A listing with the right level as its classes: `sick/patient/` or `patient/sick/`."""
    if truth not in (None, "folder", "subfolder"):
        raise InputError(f"For {folder.name}, `--truth` takes folder or subfolder, not '{truth}'.")
    images = [file for file in listing.files if file.suffix.casefold() in IMAGE_ENDINGS]
    outer, inner = ({of.get(file, "") for file in images} for of in (listing.files, listing.inner))
    if len(outer) > 1 and all(name.casefold() in PARTS for name in outer) and not truth:
        raise InputError(
            f"In {folder.name}, each of {quoted(sorted(outer))} needs a folder a class."
        )
    if "" in inner or len(inner) < 2:
        return listing
    parts = {name: _part_of(Path(name)) for name in inner}
    if all(parts.values()) and not listing.parts:  # as in cats/train/ and cats/test/
        return replace(
            listing, parts={f: parts.get(n) or "train" for f, n in listing.inner.items()}, groups={}
        )
    if truth is None and len(inner) < len(outer):
        raise AmbiguityError(
            f"{folder.name}: which folders are the classes?",
            [
                Answer.of(
                    "truth",
                    "subfolder",
                    comment=f"{listed(sorted(inner), 4)}; the others are groups",
                ),
                Answer.of("truth", "folder", comment=listed(sorted(outer), 4)),
            ],
        )
    if truth == "subfolder":
        return replace(listing, files=listing.inner, groups=listing.files, empty=[])
    return listing


def _files_below(folder: Path, enough: int) -> list[Path]:
    files: list[Path] = []
    waiting, seen = [folder], set()
    while waiting and len(files) <= enough:
        inner = waiting.pop()
        if inner.resolve() not in seen:  # a link may lead round in a circle
            seen.add(inner.resolve())
            deeper, found = _contents(inner)
            waiting += deeper
            files += found
    return files


def _groups_of(files: list[Path]) -> dict[Path, str]:
    """By the first folders that tell one class's images apart. A patient's name may come again in
    another class."""
    folders = {file.parent for file in files if file.suffix.casefold() in IMAGE_ENDINGS}
    depth = len(Path(os.path.commonpath(folders)).parts) if folders else 0
    return {file: file.parts[depth] for file in files if folders and len(file.parts) > depth + 1}


def _below_wrappers(folder: Path) -> tuple[list[Path], list[Path]]:
    """Its contents, past any lone folder of folders, such as unzipping leaves."""
    subfolders, files = _contents(folder)
    if len(subfolders) == 1 and _contents(subfolders[0])[0] and not subfolders[0].is_symlink():
        deeper, more = _below_wrappers(subfolders[0])
        return deeper, files + more
    return subfolders, files


def _part_of(folder: Path) -> str | None:
    return next((PARTS[word] for word in headers.words(folder.name) if word in PARTS), None)


def _splits_among(folders: list[Path]) -> list[Path]:
    """Those such as `train` and `seg_test`. One alone may be a class, like a railway's train."""
    named = [each for each in folders if _part_of(each)]
    hold_classes = any(_contents(each)[0] for each in named)
    return named if len(named) > 1 and hold_classes else []


def _contents(folder: Path) -> tuple[list[Path], list[Path]]:
    """Its folders and its files, without hidden ones."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"Cannot read {folder}: {error.strerror}.") from error
    shown = [p for p in paths if not p.name.startswith(".") and p.name not in LEFT_BY_PROGRAMS]
    return [p for p in shown if p.is_dir()], [p for p in shown if p.is_file() or not p.exists()]


def read_photo(path: Path, side: int) -> tuple[Image.Image, int]:
    """The image upright, in RGB and squeezed into a square, and the longer side that it had."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as image:
            longer_side = max(image.size)
            if image.width * image.height > MOST_PIXELS:
                raise ValueError("too many pixels")
            image.draft("RGB", (2 * side, 2 * side))  # a JPEG is then decoded at that size
            ImageOps.exif_transpose(image, in_place=True)
            return _small_rgb(image, side), longer_side
    except Exception as error:  # each decoder has its own errors for damaged input
        raise UnreadableImageError(f"{path} cannot be read as an image.") from error


def _small_rgb(image: Image.Image, side: int) -> Image.Image:
    """What is transparent becomes white."""
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion would clip these to white
        values = np.asarray(image.convert("F").resize((side, side), Image.Resampling.BILINEAR))
        white = 1 if image.mode == "F" and values.max() <= 1 else 255
        white = 65_535 if image.mode.startswith("I") else white
        grey = np.rint(255 * np.clip(values / white, 0, 1)).astype(np.uint8)
        return Image.fromarray(grey).convert("RGB")
    mode = "RGBA" if image.has_transparency_data else "RGB"
    whole = image if image.mode == mode else image.convert(mode)
    small = whole.resize((side, side), Image.Resampling.BICUBIC, reducing_gap=3)
    white_page = Image.new("RGBA", small.size, "white")
    return Image.alpha_composite(white_page, small.convert("RGBA")).convert("RGB")
