"""What one model's accuracy hides."""

import math
from typing import Literal

import numpy as np

from longtail.analysis.evaluation.result import Result
from longtail.analysis.evaluation.training_curves import TrainingCurves
from longtail.predictions import head_and_tail
from longtail.text import percent
from longtail.wording.names import the_model

NOTICEABLE = 0.02
NOTICEABLE_RISE = 1.1


def accuracy_sentence(result: Result, name: str) -> str:
    """A model's accuracy, set against the classes that it gets wrong."""
    accuracy = result.value(name, "accuracy")
    balanced = result.value(name, "balanced_accuracy")
    tail = result.value(name, "tail_accuracy")
    recall, frequencies = result.per_class(name), result.frequencies
    weakest, lowest = result.classes[np.nanargmin(recall)], float(np.nanmin(recall))

    accurate = f"{the_model(result, name)} is {percent(accuracy)} accurate"
    sides = result.binarisation if result.from_multiclass else None
    if sides:
        accurate += f" at telling {sides.positive_name} from {sides.negative_name}"
    # Equal sides are not equal classes, since the mix within each side stays as it is.
    alike, part = ("both sides", "side") if sides else ("every class", "class")
    uniform = f"With {alike} equally common, the same model scores {percent(balanced)}"
    weakest_gets = f"its weakest {part}, {weakest}, gets {percent(lowest, 0)}"
    if math.isclose(frequencies.min(), frequencies.max()):
        rows = "these test rows" if result.train_counts is None else "training"
        if result.frequencies_are_weights:
            rows += ", once they are weighted"
        return f"No {part} is rare in {rows}. {accurate}, and {weakest_gets}."
    if accuracy - balanced > NOTICEABLE and accuracy - tail > NOTICEABLE:
        size = len(head_and_tail(frequencies)[1])
        rarest = "rarest class" if size == 1 else f"{size} rarest classes"
        if sides:
            rarest = "rarer side"
        return f"{accurate}, yet gets {_only(tail)} of its {rarest} right."
    if accuracy - balanced > NOTICEABLE:
        return f"{accurate}, yet gets {_only(lowest)} of the {part} {weakest} right."
    if result.deployment == "uniform" and result.request.prevalence is None:
        return f"{accurate} under a uniform mix, and {weakest_gets}."
    return f"{accurate}. {uniform}, and {weakest_gets}."


def _only(share: float) -> str:
    return f"only {percent(share)}" if share else "none"


def measure_sentence(result: Result, name: str, measure: Literal["precision", "f1"]) -> str:
    """The span of the classes' precisions or F1 scores, which the chart shows."""
    values = result.per_class(name, measure)
    lowest, highest = (
        f"{percent(values[index], 0)} for {result.classes[index]}"
        for index in (np.nanargmin(values), np.nanargmax(values))
    )
    return (
        f"{the_model(result, name)} is {percent(result.value(name, 'accuracy'))} accurate. Its "
        f"{'F1' if measure == 'f1' else measure} runs from {lowest} to {highest}, under the "
        f"{deployment_mix(result)}."
    )


def memorising_sentence(result: Result, name: str) -> str:
    """How the tail fares on its own training rows, and on new ones."""
    train = result.value(name, "tail_train_accuracy")
    test = result.value(name, "tail_accuracy")
    facts = (
        f"The tail scores {percent(train)} on its own training rows and {percent(test)} on new ones"
    )
    counts = result.train_counts
    if counts is not None and counts.min() == counts.max():
        return f"{facts}. At this ratio, it has as many rows as the head."
    lags = result.value(name, "head_accuracy") - test > NOTICEABLE
    if train >= 0.99 and train - test > NOTICEABLE and lags:
        return f"{facts}. It knows its own rows by heart: it lacks examples, not training."
    return f"{facts}."


def replay_sentence(curves: TrainingCurves) -> str:
    """How overall and tail accuracy move during training."""
    overall, tail = (
        _course(curve[0], curve[-1], 0) for curve in (curves.accuracy, curves.tail_accuracy)
    )
    return f"As the network trains, accuracy {overall}, and tail accuracy {tail}."


def _course(start: float, end: float, digits: int) -> str:
    first, last = percent(start, digits), percent(end, digits)
    return f"stays at {first}" if first == last else f"goes from {first} to {last}"


def parting_sentence(curves: TrainingCurves) -> str:
    """What accuracy does once the test loss has passed its lowest."""
    if curves.loss is None:
        return ""
    lowest = int(curves.loss.argmin())
    if curves.loss[-1] <= NOTICEABLE_RISE * curves.loss[lowest]:
        return f"The test loss ends near its lowest, at {curves.loss[-1]:.2f}."
    return (
        f"After step {curves.steps[lowest]:,}, the test loss rises from {curves.loss[lowest]:.2f} "
        f"to {curves.loss[-1]:.2f}, while accuracy "
        f"{_course(curves.accuracy[lowest], curves.accuracy[-1], 1)}."
    )


def deployment_mix(result: Result) -> str:
    """The mix that accuracy is scored under, in two words."""
    mix = result.deployment
    if result.request.prevalence is not None or not isinstance(mix, str):
        return "chosen mix"
    if mix == "test" and result.comparison.weighted:
        return "weighted mix"
    return "file's mix" if mix == "test" and result.seed is None else f"{mix} mix"
