"""How many MLP runs to hold in memory, and so to stack, at one time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise

from longtail.datasets.base import Split
from longtail.experiments.fitted import RunBatch
from longtail.experiments.learners import BATCH, HIDDEN
from longtail.experiments.spec import RunSpec

RUN_BATCH_BYTES = 1 << 30
NUMBER_BYTES = 4
COPIES_OF_WEIGHTS = 5
"""The weights, their gradient, AdamW's two averages, and two half-size bfloat16 copies."""


def batches_that_fit(
    specs: Sequence[RunSpec], draw: Callable[[RunSpec], Split]
) -> Iterator[RunBatch]:
    """The runs with their rows, in order, in parts of at most `RUN_BATCH_BYTES` or of one run."""
    batch: RunBatch = []
    held = 0
    for _, alike in groupby(specs, lambda s: (s.dataset, s.counts, s.seed, s.backbone)):
        paired = list(alike)
        split = draw(paired[0])
        for spec in paired:
            shares_rows = bool(batch) and batch[-1][1] is split
            held += _run_bytes(spec, split) + (0 if shares_rows else _split_bytes(split))
            if batch and held > RUN_BATCH_BYTES:
                yield batch
                batch = []
                held = _run_bytes(spec, split) + _split_bytes(split)
            batch.append((spec, split))
    if batch:
        yield batch


def _split_bytes(split: Split) -> int:
    return sum(rows.features.nbytes for rows in split.parts.values())


def _run_bytes(spec: RunSpec, split: Split) -> int:
    """Roughly what a run needs beyond the rows that it shares with the other remedies."""
    train_rows, width = split.train.features.shape
    widths = (width, *HIDDEN, len(spec.counts))
    weights = COPIES_OF_WEIGHTS * sum(inputs * outputs for inputs, outputs in pairwise(widths))
    activations = 2 * BATCH * sum(widths)  # and their gradients
    row_numbers = spec.own_steps * BATCH
    if spec.parent:
        own_rows = (train_rows + len(split.test.truth)) * HIDDEN[-1]
    elif spec.recipe.transform:
        pick = max if spec.recipe.transform == "smote" else min
        own_rows = pick(spec.counts) * len(spec.counts) * width
    else:
        own_rows = 0
    return NUMBER_BYTES * int(weights + activations + row_numbers + own_rows)
