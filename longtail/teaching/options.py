"""What a link asks of a page, apart from its models and its `Request`."""

import math
from collections.abc import Collection

import numpy as np

from longtail.analysis.decisions.address import Query, last
from longtail.predictions import Array
from longtail.teaching.gaussians import ON_POINTS, TwoGaussians
from longtail.teaching.worked import EXAMPLES

TRAINED_PAGES = ("", "remedies", "ranking", "prior", "threshold", "calibration", "tail")
PAGES = (*TRAINED_PAGES, "boundary", "metrics")
RATIO_PAGES = ("", "remedies")
"""These follow the ratio's slider while it is dragged."""

CHOICES: dict[str, Collection[str]] = {
    "measure": ("recall", "precision", "f1", "train"),
    "gain": ("tail_accuracy", "balanced_accuracy", "head_accuracy", "accuracy"),
    "show": ("classes", "effects"),
    "remedy": ON_POINTS,
    "example": EXAMPLES,
}
"""The first of each is its default."""
RANGES = {"rare": (0.005, 0.5), "distance": (0.25, 2.0), "ratio": (1.0, math.inf)}
PREVALENCES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
STORIES = {"forum": "Permissive forum", "service": "Strict public service"}
"""The goals that are a profanity filter's clients."""


def choice(query: Query, name: str) -> str:
    return last(query, name) if last(query, name) in CHOICES[name] else next(iter(CHOICES[name]))


def number(query: Query, name: str, low: float, high: float) -> float | None:
    try:
        value = float(last(query, name))
    except ValueError:
        return None
    return value if math.isfinite(value) and low <= value <= high else None


def world(query: Query) -> TwoGaussians:
    rare, distance = (number(query, name, *RANGES[name]) for name in ("rare", "distance"))
    return TwoGaussians(rare or 0.05, distance or 1.0)


def cells_parameter(example: str) -> str:
    return f"cells_{example.replace('-', '_')}"


def linked_cells(query: Query, example: str) -> Array | None:
    """A worked example's numbers, if the link has one for each of its cells."""
    shape = np.shape(EXAMPLES[example].numbers)
    pieces = last(query, cells_parameter(example)).split(",")
    try:
        values = np.array([float(piece) for piece in pieces]).reshape(shape)
    except ValueError:
        return None
    return values if (np.abs(values) < 1e15).all() else None


def cells(query: Query, example: str) -> Array:
    linked = linked_cells(query, example)
    return np.array(EXAMPLES[example].numbers, dtype=float) if linked is None else linked
