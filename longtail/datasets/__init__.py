"""The datasets, by name or path."""

from functools import lru_cache
from pathlib import Path

from longtail.datasets import idx
from longtail.datasets.base import Dataset
from longtail.datasets.digits import digits
from longtail.datasets.shapes import shapes
from longtail.errors import InputError
from longtail.memo import Memo
from longtail.readers.options import OFF, DataOptions
from longtail.spelling import mention
from longtail.store.row_cache import Progress

__all__ = ["BUILT_IN", "DataOptions", "Dataset", "load_dataset"]

BUILT_IN = {
    "shapes": "Shapes",
    "shapes-upright": "Upright shapes",
    "digits": "Digits",
    "odd-even": "Odd or even digit",
    **{name: source.label for name, source in idx.DOWNLOADS.items()},
}
_folders = Memo(2)


def load_dataset(
    name: str, options: DataOptions | None = None, progress: Progress = lambda *_: None
) -> Dataset:
    """A built-in dataset or, failing that, the user's own at the path `name`.

    `progress` hears of images that are read for the first time.
    """
    options = options or DataOptions()
    if name in BUILT_IN:
        _refuse_options(options, name, has_test_rows=True)
        return _built_in(name)
    try:
        path = Path(name).expanduser().resolve(strict=True)
    except (OSError, ValueError) as error:
        raise InputError(
            f"'{name}' is neither a file nor a built-in dataset ({', '.join(BUILT_IN)})."
        ) from error
    # The rest is imported only here, because it brings in the file readers.
    if not path.is_dir():
        return _from_file(path, options, path.stat().st_mtime_ns, path.stat().st_size)
    is_idx = idx.holds_idx(path)
    _refuse_options(options, path.name, has_test_rows=is_idx)
    if is_idx:
        return _from_idx(path, path.stat().st_mtime_ns)
    from longtail.datasets.own import from_folder
    from longtail.datasets.photos import version_of
    from longtail.readers.photos import arranged, list_folder

    listing = arranged(path, list_folder(path), options.truth)
    versions = tuple(map(version_of, listing.files))
    return _folders(
        (path, options, versions), lambda: from_folder(path, listing, options, progress)
    )


def _refuse_options(options: DataOptions, name: str, has_test_rows: bool) -> None:
    """For data that is no table."""
    for option, value in options.settings():
        is_for_folders = option in ("folds", "resplit") or (option, value) == ("group", OFF)
        is_for_folders |= option == "truth" and value in ("folder", "subfolder")
        if is_for_folders and has_test_rows:
            raise InputError(
                f"{mention(option)} is for your own data; {name} has test rows of its own."
            )
        if not is_for_folders:
            raise InputError(f"{mention(option)} is for your own table; {name} has no columns.")


@lru_cache
def _built_in(name: str) -> Dataset:
    if name in idx.DOWNLOADS:
        return idx.idx_dataset(name, idx.locate(name))
    if name in ("digits", "odd-even"):
        return digits(odd_even=name == "odd-even")
    return shapes(upright=name == "shapes-upright")


@lru_cache(maxsize=2)
def _from_idx(folder: Path, _version: int) -> Dataset:
    return idx.idx_dataset(str(folder), folder)


@lru_cache(maxsize=2)
def _from_file(path: Path, options: DataOptions, *_version: int) -> Dataset:
    from longtail.datasets.own import from_file

    return from_file(path, options)
