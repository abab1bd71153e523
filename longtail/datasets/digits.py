"""scikit-learn's 8x8 handwritten digits, as ten classes or as even against odd."""

import hashlib

import numpy as np

from longtail.datasets.base import Dataset, Rows, pooled_draw, split_each_class

# Training, validation and test images of each digit. The scarcest digit has 174.
SIZES = (90, 34, 50)


def digits(odd_even: bool) -> Dataset:
    """The digits, as ten classes or as two."""
    from sklearn.datasets import load_digits  # slow to import, and most users never need it

    images, digit = load_digits(return_X_y=True)
    features = (images / 16).astype(np.float32)
    labels = digit % 2 if odd_even else digit
    pool, validation, test = (
        Rows(features[part], labels[part]) for part in split_each_class(digit, SIZES)
    )
    name = "odd-even" if odd_even else "digits"
    counts = tuple(np.bincount(pool.truth).tolist())
    return Dataset(
        name=name,
        label="Odd or even digit" if odd_even else "Digits",
        content=f"{name}/1/{hashlib.sha256(images.astype(np.uint8).tobytes()).hexdigest()}",
        classes=("even", "odd") if odd_even else tuple("0123456789"),
        full_counts=counts,
        supply=counts,
        draw=pooled_draw(pool, validation, test),
        preferred_ratio=20,
        image_shape=(8, 8),
        augmentations=("shift",),
    )
