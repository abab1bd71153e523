"""The parameters that belong to one page each."""

import numpy as np

from longtail.errors import InputError
from longtail.examples.gaussians import ON_POINTS, TwoGaussians
from longtail.examples.worked import EXAMPLES
from longtail.experiments.whatif import ON_REQUEST
from longtail.panels import tail
from longtail.parameters import Parameter, Query, choice, number, several
from longtail.predictions import Array

MEASURE = choice("measure", ("recall", "precision", "f1", "train"), "recall")
SHOW = choice("show", ("classes", "effects"))
GAIN = choice("gain", tail.MEASURES, tail.MEASURES[0])
ALSO = several("also", "option", ON_REQUEST)

REMEDY = choice("remedy", ON_POINTS, "plain")
TOY_TAU = number("tau", 0.5, 0, 2)
RARE, DISTANCE = number("rare", 0.05, 0.005, 0.5), number("distance", 1.0, 0.25, 2)

EXAMPLE = choice("example", EXAMPLES, "digits")

PREVALENCES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
STORIES = {"forum": "Permissive forum", "service": "Strict public service"}
"""The goals that are a profanity filter's clients."""


def world(query: Query) -> TwoGaussians:
    return TwoGaussians(RARE.value(query), DISTANCE.value(query))


def _cells(example: str) -> Parameter[Array]:
    usual = np.array(EXAMPLES[example].numbers, dtype=float)

    def parse(text: str) -> Array:
        fault = InputError("It needs one number for each cell of the example.")
        try:
            values = np.array([float(piece) for piece in text.split(",")]).reshape(usual.shape)
        except ValueError:
            raise fault from None
        if not (np.abs(values) < 1e15).all():
            raise fault
        return values

    return Parameter(f"cells_{example.replace('-', '_')}", usual, parse)


CELLS = {example: _cells(example) for example in EXAMPLES}
"""Each worked example's numbers, row by row."""
