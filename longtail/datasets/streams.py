"""Named random streams, so that drawing more of one thing never changes another."""

import zlib

import numpy as np


def stream(seed: int, purpose: str) -> np.random.Generator:
    """The random generator for one purpose under one seed."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def random_state(seed: int, purpose: str) -> int:
    """A number from that stream, for a library that takes no generator."""
    return int(stream(seed, purpose).integers(2**31))
