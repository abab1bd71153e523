"""The parameters that belong to one page each."""

from collections.abc import Sequence

import numpy as np

from longtail.errors import InputError
from longtail.examples.gaussians import ON_POINTS, TwoGaussians
from longtail.examples.worked import EXAMPLES
from longtail.experiments.remedies import SWAPS
from longtail.experiments.spec import Experiment
from longtail.experiments.whatif import ON_REQUEST, curve_runs
from longtail.panels import tail
from longtail.parameters import Parameter, Query, choice, last, number, several
from longtail.predictions import Array, frequency_order

MEASURE = choice("measure", ("recall", "precision", "f1", "train", "replay"), "recall")
SHOW = choice("show", ("classes", "effects"))
GAIN = choice("gain", tail.MEASURES, tail.MEASURES[0])
ALSO = several("also", "option", ON_REQUEST)

BODIES = [name for name in SWAPS if name != "plain"]
BODY = choice("remedy", BODIES)
RARE_CLASS, COMMON_CLASS = Parameter("rare_class", "", str), Parameter("common_class", "", str)

REMEDY = choice("remedy", ON_POINTS, "plain")
TOY_SHOW = choice("show", ("points", "loss"), "points")
TOY_TAU = number("tau", 0.5, 0, 2)
RARE, DISTANCE = number("rare", 0.05, 0.005, 0.5), number("distance", 1.0, 0.25, 2)

EXAMPLE = choice("example", EXAMPLES, "digits")

PREVALENCES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
STORIES = {"forum": "Permissive forum", "service": "Strict public service"}
"""The goals that are a profanity filter's clients."""


def class_pair(query: Query, classes: Sequence[str], counts: Array) -> tuple[str, str]:
    """The rarer of two classes, and the commoner. By default, the rarest and the commonest."""
    order = frequency_order(counts)
    # A class with no rows to learn from is the last resort.
    rarest_first = [classes[index] for index in (*order[counts[order] > 0][::-1], *order)]
    rare, common = RARE_CLASS.value(query), COMMON_CLASS.value(query)
    if rare not in classes:
        rare = next(name for name in rarest_first if name != common)
    if common not in classes or common == rare:
        common = next(classes[index] for index in order if classes[index] != rare)
    commonest_first = [classes[index] for index in order]
    common, rare = sorted((common, rare), key=commonest_first.index)
    return rare, common


def shows_curve(query: Query, experiment: Experiment) -> bool:
    """Whether /tail shows the learning curve: it has one, and the link is about no other option."""
    about_options = last(query, GAIN.name) or last(query, ALSO.name)
    return not about_options and bool(curve_runs(experiment))


def world(query: Query) -> TwoGaussians:
    """The two Gaussians that a link describes."""
    return TwoGaussians(RARE.value(query), DISTANCE.value(query))


def _cells(example: str) -> Parameter[Array]:
    usual = np.array(EXAMPLES[example].numbers, dtype=float)
    rows_are_classes = EXAMPLES[example].rows == EXAMPLES[example].columns
    fewest_rows = len(usual) if rows_are_classes else 2  # models can be left off the end

    def parse(text: str) -> Array:
        fault = InputError("It needs one number for each cell of the example.")
        try:
            values = np.array(text.split(","), dtype=float).reshape(-1, usual.shape[1])
        except ValueError:
            raise fault from None
        if not (fewest_rows <= len(values) <= len(usual) and (np.abs(values) < 1e15).all()):
            raise fault
        return values

    return Parameter(f"cells_{example.replace('-', '_')}", usual, parse)


CELLS = {example: _cells(example) for example in EXAMPLES}
"""Each worked example's numbers, row by row."""
