"""1,000 paired resamples of seven models on 3,000 rows, against a loop over scikit-learn."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn import metrics as sk

from benchmarks.rows import Row, faster, timed
from longtail.analysis.evaluation.result import evaluate
from longtail.analysis.metrics.catalogue import METRICS
from longtail.predictions import Array, Cases, Comparison, Predictions, Run

TRUTH = np.repeat(np.arange(12), 250)
LABEL_METRICS = ("accuracy", "balanced_accuracy", "macro_f1", "macro_precision", "mcc")


def ours(decisions: list[Array]) -> None:
    cases = Cases(tuple(map(str, range(12))), TRUTH)
    runs = [Run(Predictions(cases, "label", predicted=labels)) for labels in decisions]
    result = evaluate(Comparison({str(index): (run,) for index, run in enumerate(runs)}))
    for name in result.names:
        result.replicates(name, [METRICS[metric] for metric in LABEL_METRICS])


def looped(decisions: list[Array]) -> None:
    random = np.random.default_rng(0)
    for _ in range(1000):
        rows = 250 * TRUTH + random.integers(250, size=len(TRUTH))
        for labels in decisions:
            pair = TRUTH[rows], labels[rows]
            sk.accuracy_score(*pair)
            sk.balanced_accuracy_score(*pair)
            sk.f1_score(*pair, average="macro")
            sk.precision_score(*pair, average="macro")
            sk.matthews_corrcoef(*pair)


def measure(_: Path) -> Iterator[Row]:
    random = np.random.default_rng(0)
    guesses = (random.integers(12, size=len(TRUTH)) for _ in range(7))
    decisions = [np.where(random.random(len(TRUTH)) < 0.6, TRUTH, guess) for guess in guesses]
    work = "1,000 resamples, seven models, five label metrics"
    yield faster(work, timed(ours, decisions), timed(looped, decisions), 100)
