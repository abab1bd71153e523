"""What did the remedy do to the features?"""

from dataclasses import replace

import numpy as np

from longtail.activations import Networks
from longtail.analysis.decisions.request import SETTINGS, Request
from longtail.analysis.evaluation.effects import PLAIN
from longtail.analysis.evaluation.feature_shortfall import (
    HiddenRows,
    over_classes_and_seeds,
    plane,
)
from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import METRICS
from longtail.charts.features import Dots, Projection, side_by_side
from longtail.charts.theme import Spec
from longtail.datasets.images import strip_of
from longtail.experiments.remedies import SWAPS
from longtail.panels import figures
from longtail.panels.panel import Panel
from longtail.panels.question import Scope, UnanswerableError
from longtail.predictions import Array, Comparison
from longtail.text import quoted
from longtail.wording.features import change_caption, shortfall_sentence, swap_sentence
from longtail.wording.settings import describe
from longtail.wording.verdict import sample_size_caption

MOST_DOTS = 100
"""Of one class's training rows, and again of its test rows."""
_AS_TRAINED = dict.fromkeys(
    SETTINGS.keys() - {"seed"}, "This page looks inside the networks as they were trained."
)
SCOPE = Scope(_AS_TRAINED, one_run=True)


@SCOPE.question("What did the remedy do to the features?")
def inside(result: Result, networks: Networks, rare: str, common: str) -> Panel:
    """How far the rare rows fall short in the hidden layer, with and without a remedy.

    `result` has `plain` and one remedy. The picture is of the two classes that are named.
    """
    comparison = result.comparison
    of_plain, of_remedy = comparison.memo("shortfalls", lambda: networks.shortfalls(comparison))
    before, after, change = (
        over_classes_and_seeds(values, comparison.cases, bool(comparison.folds))
        for values in (of_plain, of_remedy, of_remedy - of_plain)
    )
    which = f"seed {result.seed}" + "'s first fold" * bool(comparison.folds)
    return Panel(
        shortfall_sentence(result, before, after, change),
        figures=[_picture(result, networks, rare, common)],
        captions=[
            f"The dots are rows in the last hidden layer of {which}, by default of the rarest "
            "class and the commonest. Each x axis is scaled to join the two classes' training "
            "means, so 100% short would be all the way back at the common class. The y axis is the "
            "main direction of what is left.",
            "Point at a dot to see its image." * (comparison.images is not None),
            "The sentence averages the arrow over every pair of a tail and a head class, with 95% "
            f"intervals: {sample_size_caption(result)}",
            change_caption(result, change),
        ],
        settings=f"{describe(result, with_mix=False)}; the dots are of {which}",
    )


def _picture(result: Result, networks: Networks, rare: str, common: str) -> Spec:
    assert result.seed is not None
    fold, classes = networks.folds[0], result.comparison.classes
    split = networks.split(result.seed, fold)
    pair = classes.index(rare), classes.index(common)
    pictured: dict[tuple[bool, int], int] = {}  # each drawn row's place in the strip of pictures

    def dots(rows: HiddenRows, points: Array, index: int, is_test: bool) -> Dots:
        drawn = np.flatnonzero(rows.truth == index)[:MOST_DOTS]
        pictures = [
            pictured.setdefault((is_test, row), len(pictured)) for row in rows.places[drawn]
        ]
        return Dots(points[drawn], np.array(pictures), index == pair[0], is_test)

    projections = {}
    for name in result.names:
        hidden = networks.hidden(name, result.seed, fold, split)
        if len(hidden.trained(np.array(pair))) < 2:
            raise UnanswerableError(
                f"This network was not trained on both {quoted([rare, common])}. Choose others."
            )
        train, test = plane(hidden, *pair)
        # The few rare training rows go on top.
        layers = [dots(hidden.test, test, index, True) for index in pair[::-1]]
        layers += [dots(hidden.train, train, index, False) for index in pair[::-1]]
        landed = test[hidden.test.truth == pair[0], 0]
        projections[name] = Projection(layers, landed.mean() if len(landed) else np.nan)

    strip, dataset = None, networks.experiment.dataset
    if result.comparison.images:
        pixels = [
            (split.test if is_test else split.train).features[row] for is_test, row in pictured
        ]
        strip = strip_of(np.array(pixels), dataset)
    return side_by_side(projections, figures.legend(result), rare, common, strip)


def _by_body(swaps: Comparison, request: Request) -> tuple[Comparison, Request]:
    """Each swap takes the name and the colour of the remedy whose hidden layers it keeps."""
    bodies = {swap.id: body for body, swap in SWAPS.items()}

    def renamed() -> Comparison:
        models = {bodies[name]: runs for name, runs in swaps.models.items()}
        untrained = tuple(bodies[name] for name in swaps.untrained)
        return replace(swaps, models=models, untrained=untrained)

    return swaps.memo("by body", renamed), request


SWAP_SCOPE = Scope(_AS_TRAINED, prepare=_by_body)


@SWAP_SCOPE.question("Under the same last layer, whose features are best?")
def swap(result: Result) -> Panel:
    """Each remedy's features against plain ones, under a new and balanced last layer."""
    leads = figures.leads_over(result, PLAIN)
    return Panel(
        swap_sentence(result, leads, PLAIN),
        figures=[figures.changes(result, leads, PLAIN)] if leads else [],
        sheet=figures.metrics_sheet(result, [result.metric, METRICS["tail_accuracy"]]),
        captions=[
            "Each network's hidden layers are frozen, and a new last layer is fitted on them with "
            f"class weights. Bars are 95% intervals, and ticks are seeds: "
            f"{sample_size_caption(result)}"
        ],
    )
