"""Named random streams, so that drawing more of one thing never changes another."""

import zlib

import numpy as np


def stream(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def random_state(seed: int, purpose: str) -> int:
    """For a library that takes a number, and not a generator."""
    return int(stream(seed, purpose).integers(2**31))
