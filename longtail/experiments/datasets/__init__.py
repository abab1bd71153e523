"""The datasets, by name or path."""

from functools import lru_cache
from pathlib import Path

from longtail.errors import InputError
from longtail.experiments.datasets import idx
from longtail.experiments.datasets.base import Dataset
from longtail.experiments.datasets.digits import digits
from longtail.experiments.datasets.shapes import shapes

__all__ = ["BUILT_IN", "Dataset", "load_dataset"]

BUILT_IN = {
    "shapes": "Shapes",
    "shapes-upright": "Upright shapes",
    "digits": "Digits",
    "odd-even": "Odd or even digit",
    **{name: source.label for name, source in idx.DOWNLOADS.items()},
}


def load_dataset(name: str, label_column: str | None = None) -> Dataset:
    """A built-in dataset or, failing that, the user's own at the path `name`."""
    if name in BUILT_IN:
        if label_column:
            raise InputError(f"`--truth` names a column of your own table; {name} has no columns.")
        return _built_in(name)
    try:
        path = Path(name).expanduser().resolve(strict=True)
    except (OSError, ValueError) as error:
        raise InputError(
            f"'{name}' is neither a file nor a built-in dataset ({', '.join(BUILT_IN)})."
        ) from error
    return _from_path(path, label_column, path.stat().st_mtime_ns, path.stat().st_size)


@lru_cache
def _built_in(name: str) -> Dataset:
    if name in idx.DOWNLOADS:
        return idx.idx_dataset(name, idx.locate(name))
    if name in ("digits", "odd-even"):
        return digits(odd_even=name == "odd-even")
    return shapes(upright=name == "shapes-upright")


@lru_cache(maxsize=2)
def _from_path(path: Path, label_column: str | None, *_file_version: int) -> Dataset:
    if path.is_dir():
        return idx.idx_dataset(str(path), path)
    from longtail.experiments.datasets.own import own_dataset  # brings in the file readers

    return own_dataset(path, label_column)
