"""Peak memory in training on 10,000 texts and on 10,000 photos. The data is made up."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from PIL import Image

from benchmarks.harness import LONGTAIL
from benchmarks.rows import Row, duration, within
from longtail.experiments.backbones import SUGGESTED

ROWS, TEXT_CLASSES, PHOTO_CLASSES = 10_000, 77, 10
LIMIT = 2e9
TEXT_LEARNERS = {
    "mlp": ("--learner", "mlp"),
    "logistic": ("--learner", "logistic"),
    "forest": ("--learner", "forest"),
    "boosting": ("--learner", "boosting"),
    "MiniLM": ("--backbone", SUGGESTED["text"]),
}
PHOTO_LEARNERS = {
    "mlp": ("--learner", "mlp"),
    "cnn": ("--learner", "cnn"),
    "DINOv2": ("--backbone", SUGGESTED["images"]),
}


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


def long_tailed(rows: int, classes: int, random: np.random.Generator) -> np.ndarray:
    shares = 20 ** -np.linspace(0, 1, classes)
    return random.choice(classes, rows, p=shares / shares.sum())


def write_texts(path: Path) -> Path:
    """Twenty words each, from a Zipf vocabulary of 20,000 and three of the class's own."""
    random = np.random.default_rng(0)
    truth = long_tailed(ROWS, TEXT_CLASSES, random)
    common = random.zipf(1.2, (ROWS, 17)) % 20_000
    own = 20_000 + 20 * truth[:, None] + random.integers(40, size=(ROWS, 3))
    words = random.permuted(np.hstack([common, own]), axis=1)
    syllables = [a + b for a in "bdfghklmnprstvz" for b in "aeiou"]
    spelt = [syllables[n % 75] + syllables[n // 75 % 75] + "s" * (n // 5625) for n in range(22_000)]
    texts = [" ".join(spelt[word] for word in row) for row in words]
    pd.DataFrame({"text": texts, "label": truth}).to_csv(path, index=False)
    return path


def write_photos(folder: Path, rows: int, size: tuple[int, int]) -> Path:
    random = np.random.default_rng(0)
    looks = random.integers(128, size=(PHOTO_CLASSES, 8, 8, 3))
    for number, label in enumerate(long_tailed(rows, PHOTO_CLASSES, random)):
        pixels = (looks[label] + random.integers(128, size=(8, 8, 3))).astype(np.uint8)
        (folder / f"class {label}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).resize(size).save(folder / f"class {label}" / f"{number}.jpg")
    return folder


def peak(cache: Path, *arguments: object) -> tuple[int, float]:
    """The bytes of the command and all its processes together, with shared pages counted once."""
    command = [*LONGTAIL, "train", "--seed", "0", *map(str, arguments)]
    started, most = time.monotonic(), 0
    environment = {**os.environ, "LONGTAIL_CACHE": str(cache)}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(command, env=environment, **quiet)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            most = max(most, sum(member.memory_full_info().pss for member in family))
        time.sleep(0.1)
    if process.returncode:
        raise RuntimeError(f"{' '.join(command)} failed")
    return most, time.monotonic() - started


def _row(work: str, size: int, seconds: float) -> Row:
    return Row(work, f"{megabytes(size)}, {duration(seconds)}", "", "", "≤ 2 GB", size <= LIMIT)


def measure(scratch: Path) -> Iterator[Row]:
    cache = scratch / "large data"
    texts = write_texts(scratch / "texts.csv")
    for name, options in TEXT_LEARNERS.items():
        yield _row(
            f"10,000 texts in 77 classes: {name}", *peak(cache, "--dataset", texts, *options)
        )
    photos = write_photos(scratch / "photos", ROWS, (640, 480))
    for name, options in PHOTO_LEARNERS.items():
        yield _row(f"10,000 photos of 640×480: {name}", *peak(cache, "--dataset", photos, *options))
    small, large = (
        peak(
            cache,
            *("--dataset", write_photos(scratch / f"photos {size[0]}", 200, size)),
            *("--remedy", "plain", *PHOTO_LEARNERS["DINOv2"]),
        )[0]
        for size in ((400, 300), (4000, 3000))
    )
    yield within("200 photos of 4000×3000, against 400×300: DINOv2", large, small, 1.1, megabytes)
