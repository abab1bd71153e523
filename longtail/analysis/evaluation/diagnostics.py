"""Closer looks at a result: its classes, calibration and confusions, and what a prior flips."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.counts import ratio
from longtail.analysis.metrics.score_metrics import BINS, Reliability
from longtail.analysis.metrics.scores import IMPOSSIBLE
from longtail.predictions import Array


def reliability(result: Result, name: str) -> pd.DataFrame:
    """The reliability diagram: what each bin `claimed`, what `happened` and its `share`."""
    scored = result.scored_run(name)
    rows, weights = Reliability.of(scored.judged_scores()), scored.rows.weights()
    share = np.bincount(rows.bin, weights, BINS)
    claimed = ratio(np.bincount(rows.bin, weights * rows.claimed, BINS), share)
    happened = ratio(np.bincount(rows.bin, weights * rows.happened, BINS), share)
    return pd.DataFrame({"claimed": claimed, "happened": happened, "share": share})[share > 0]


def confusion(result: Result, name: str, band_of_class: Array) -> Array:
    """The confusion matrix of bands of classes, as shares of each true band."""
    scored_runs, bands = result.scored_runs[name], band_of_class.max() + 1
    band = band_of_class[np.argsort(scored_runs[0].task.shown)]
    band = np.append(band, bands)  # for the rows that go to review, which no column shows
    cells = np.zeros(bands * (bands + 1))
    for scored in scored_runs:
        cell_of_row = band[scored.rows.truth] * (bands + 1) + band[scored.decided]
        # Weighted as the recalls are, so that the diagonal agrees with them.
        cells += np.bincount(cell_of_row, scored.rows.weights(uniform=True), len(cells))
    matrix = cells.reshape(bands, -1)
    return ratio(matrix[:, :bands], matrix.sum(axis=1, keepdims=True))


def confusion_counts(result: Result, name: str) -> Array:
    """One run's confusion matrix (true, decided), in which a row counts as its weight.

    With a review queue, a last column holds the rows that go to it.
    """
    scored = result.scored_run(name)
    assert scored.decided is not None
    shown, rows = scored.task.shown, scored.rows
    pricing = scored.task.pricing
    decisions = np.append(shown, len(shown)) if pricing and pricing.queues else shown
    cell_of_row = rows.truth.astype(np.int64) * len(decisions) + scored.decided
    cells = np.bincount(cell_of_row, rows.cases.weights, len(shown) * len(decisions))
    return np.asarray(cells.reshape(len(shown), -1)[np.ix_(shown, decisions)])


@dataclass(frozen=True)
class Flip:
    """One test row whose decision an adjustment changes. Pairs are (before, after) decisions.

    Attributes:
        before, after: the two decisions' logits without the adjustment, and with it.
        fixed, broken: how many of this run's test rows the adjustment puts right, and wrong.
    """

    row: int
    truth: str
    decisions: tuple[str, str]
    before: tuple[float, float]
    after: tuple[float, float]
    fixed: int
    broken: int


def typical_flip(unadjusted: Result, adjusted: Result, name: str) -> Flip | None:
    """A row that the adjustment flips: the median by margin, of any that it puts right."""
    before, after = unadjusted.scored_run(name), adjusted.scored_run(name)
    old, new = (scored.rule.decide(scored.run.test) for scored in (before, after))
    assert old is not None and new is not None
    truth = after.rows.truth
    changed = old != new
    if not changed.any():
        return None
    fixed = changed & (new == truth)
    broken = changed & (old == truth)
    old_logits, new_logits = (scored.scores().side_logits for scored in (before, after))
    rows = np.flatnonzero(fixed if fixed.any() else changed)
    margins = old_logits[rows, old[rows]] - old_logits[rows, new[rows]]
    row = int(rows[np.argsort(margins)[len(rows) // 2]])

    names = np.array(after.task.classes)[np.argsort(after.task.shown)].tolist()
    was, now = old[row], new[row]

    def of_both(logits: Array) -> tuple[float, float]:
        true_logits = np.where(logits[row] > IMPOSSIBLE / 2, logits[row], -np.inf)
        return float(true_logits[was]), float(true_logits[now])

    return Flip(
        row,
        names[truth[row]],
        (names[was], names[now]),
        of_both(old_logits),
        of_both(new_logits),
        int(fixed.sum()),
        int(broken.sum()),
    )


def clipped_rows(result: Result, name: str) -> int:
    """How many rows' probabilities log loss had to clip."""
    if not result.scored_run(name).run.test.probabilistic:
        return 0
    return max(scored.clipped_rows() for scored in result.scored_runs[name])


def resampled_in_blocks(result: Result) -> bool:
    """Whether any model has so many rows that they are resampled in blocks."""
    return any(result.scored_run(name).rows.resampler.blocked for name in result.names)


def per_class_table(result: Result) -> pd.DataFrame:
    """A table of recall, precision and F1, with a row for each model and class."""
    frames = []
    for name in result.names:
        low, high = result.per_class_interval(name)
        columns = {
            "model": name,
            "class": result.classes,
            "test_rows": result.test_rows(name),
            "recall": result.per_class(name),
            "recall_low": low,
            "recall_high": high,
            "precision": result.per_class(name, "precision"),
            "f1": result.per_class(name, "f1"),
        }
        frames.append(pd.DataFrame(columns))
    return pd.concat(frames, ignore_index=True)
