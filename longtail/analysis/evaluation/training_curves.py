"""A network's test accuracy and test loss at each checkpoint of its training."""

from dataclasses import dataclass

import numpy as np

from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.counts import ratio
from longtail.predictions import Array, head_and_tail


@dataclass(frozen=True, eq=False)
class TrainingCurves:
    """A network's test accuracy and loss at each of `steps`, as means over the seeds.

    Attributes:
        recall: (steps, classes).
        accuracy, loss: under the deployment prior. The loss is None unless every run has it.
    """

    steps: Array
    recall: Array
    accuracy: Array
    tail_accuracy: Array
    loss: Array | None


def training_curves(result: Result, name: str) -> TrainingCurves | None:
    """A model's training curves, or None if it has no training of its own."""
    histories = [run.history for run in result.comparison.models[name] if run.history]
    if not histories:
        return None
    recall = np.mean([history.recall for history in histories], axis=0, dtype=float)
    losses = [history.loss for history in histories if history.loss is not None]
    mix = result.class_mix(name)  # which is 0 for a class with no test rows
    in_tail = recall[:, head_and_tail(result.comparison.frequencies)[1]]
    return TrainingCurves(
        histories[0].steps,
        recall,
        np.nan_to_num(recall) @ mix,
        ratio(np.nansum(in_tail, axis=1), np.isfinite(in_tail).sum(axis=1)),
        np.nan_to_num(np.mean(losses, axis=0)) @ mix if len(losses) == len(histories) else None,
    )
