"""What every learner is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from longtail.datasets.base import Split, first_of_each_class
from longtail.errors import TrainingError
from longtail.experiments.spec import RunSpec
from longtail.predictions import Array, History
from longtail.store.entry import Entry

Parents = Mapping[str, dict[str, Array]]
"""The weights of finished runs that others build on, by key."""
RunBatch = list[tuple[RunSpec, Split]]
"""Runs with their rows."""
Watcher = Callable[[Sequence[RunSpec], int, Array | None], object]
"""Called with the runs in training, the step and, at a checkpoint, their per-class test accuracy.

It may raise to stop the fitting.
"""


class DeviceError(TrainingError):
    """A GPU failed. CUDA's errors last as long as their process, so only a new one can go on."""


@dataclass(frozen=True, eq=False)
class Fitted:
    """The arrays of a cache entry."""

    weights: dict[str, Array]
    scores: dict[str, Array]

    @classmethod
    def of(
        cls,
        split: Split,
        logits_of: Callable[[Array], Array],
        weights: dict[str, Array] | None = None,
        history: History | None = None,
    ) -> "Fitted":
        """Score each part of a split with a trained model."""
        scores = {}
        for name, rows in split.parts.items():
            chosen = first_of_each_class(rows.truth) if name == "train" else slice(None)
            scores[f"{name}.logits"] = logits_of(rows.features[chosen])
            scores[f"{name}.truth"] = rows.truth[chosen].astype(np.int32)
            if rows.groups is not None:
                scores[f"{name}.groups"] = rows.groups[chosen].astype(np.int32)
        no_checkpoints = np.empty((0, scores["test.logits"].shape[1]), np.float32)
        history = history or History(np.empty(0, np.int32), no_checkpoints)
        scores["history.steps"], scores["history.recall"] = history.steps, history.recall
        if history.loss is not None:
            scores["history.loss"] = history.loss
        return cls(weights or {}, scores)

    @property
    def diverged(self) -> bool:
        logits = (array for name, array in self.scores.items() if name.endswith(".logits"))
        return not all(np.isfinite(array).all() for array in logits)


@dataclass(frozen=True, eq=False)
class RunResult:
    """How one run ended: with an entry to save, or with the reason why there is none."""

    key: str
    entry: Entry | None = None
    failure: str | None = None
