"""A network's first training, as it happens."""

from collections.abc import Sequence

import numpy as np

from longtail.charts.bands import Bands
from longtail.charts.classes import per_class_with_counts
from longtail.datasets.images import images_to_show
from longtail.experiments.remedies import TITLES
from longtail.experiments.spec import RunSpec
from longtail.panels.panel import Panel
from longtail.text import count, percent


def embedding_sentence(done: int, total: int) -> str:
    """How far a pretrained model has got through the rows."""
    return (
        f"The pretrained model has embedded {done:,} of {count(total, 'row')}. Each is done only "
        "once, for every remedy and ratio."
    )


def so_far(spec: RunSpec, step: int, recalls: Sequence[float] | None, show_rows: bool) -> Panel:
    """Each class's accuracy in a run that is still training.

    `recalls` is each class's test accuracy at `step`, or None before training has started.
    """
    counts = np.array(spec.counts)
    if recalls is None:
        recall = np.full(len(counts), np.nan)
        rows = count(int(counts.sum()), "row")
        answer = f"Training is about to start on {rows}. Watch each class learn."
        if not spec.learner.is_network:
            answer = f"{spec.learner.label} is being fitted to {rows}."
    else:
        recall = np.array(recalls)
        accuracy = float(np.nansum(recall * counts) / counts[~np.isnan(recall)].sum())
        answer = (
            f"“{TITLES[spec.remedy]}” is learning: step {step:,} of {spec.own_steps:,}, and "
            f"{percent(accuracy, 0)} accurate so far."
        )
    images = images_to_show(spec.dataset, show_rows)
    bands = Bands(spec.dataset.classes, counts, pictures=images.of_classes if images else None)
    figure = per_class_with_counts(bands, recall, "Test accuracy", counts, "Training<br>rows")
    return Panel(answer, figures=[figure], question="How far has each class been learnt?")
