"""How much Longtail will read. Sizes are counted after decompression."""

from longtail.errors import InputError

MAX_BYTES = 2 << 30
MAX_ROWS = 10_000_000
MAX_CELLS = 200_000_000
MAX_CLASSES = 2000
MAX_MODELS = 50


def check_size(name: str, size: int = 0, rows: int = 0, cells: int = 0) -> None:
    if size > MAX_BYTES:
        over = f"holds more than {MAX_BYTES / 2**30:g} GiB"
    elif rows > MAX_ROWS:
        over = f"has more than {MAX_ROWS:,} rows"
    elif cells > MAX_CELLS:
        over = f"has more than {MAX_CELLS:,} values"
    else:
        return
    raise InputError(f"{name} {over}, which is the limit. Use a random sample of its rows.")


def check_classes(name: str, column: str, classes: int) -> None:
    if classes > MAX_CLASSES:
        raise InputError(
            f"{name}: column '{column}' has {classes:,} different values, and the limit is "
            f"{MAX_CLASSES:,} classes. If it is not the truth, name that column with `--truth`."
        )
