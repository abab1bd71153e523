"""Metrics as records."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from longtail.analysis.metrics import counts as label
from longtail.analysis.metrics import score_metrics
from longtail.analysis.metrics.counts import Counts
from longtail.analysis.metrics.scores import Scores
from longtail.errors import InputError
from longtail.predictions import Array

Need = Literal[
    "scores", "probabilities", "confidence", "counts", "positive", "prices", "train rows"
]


@dataclass(frozen=True, eq=False)
class Roles:
    """Which classes play which part, and what mistakes cost."""

    head: Array = field(default_factory=lambda: np.array([0]))
    tail: Array = field(default_factory=lambda: np.array([1]))
    positive: int = 1
    prices: tuple[float, float] = (1.0, 1.0)


@dataclass(frozen=True)
class Metric:
    id: str
    label: str
    formula: str
    suits: str
    of_counts: Callable[[Counts, Roles], Array] | None = None
    of_scores: Callable[[Scores, Array], dict[str, score_metrics.Estimate]] | None = None
    direction: Literal[1, -1, 0] = 1
    """1 if higher is better, -1 if lower is, 0 if it is never ranked."""
    needs: Need | None = None
    uniform: bool = False
    """Scored with every class weighted equally, whatever the deployment prior."""
    percent: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)

    @property
    def phrase(self) -> str:
        """The label as it reads inside a sentence."""
        return self.label[0].lower() + self.label[1:] if self.label[1].islower() else self.label

    def show(self, value: float) -> str:
        if np.isnan(value):
            return "–"
        return f"{value * 100:.1f}%" if self.percent else f"{value:,.3f}"

    def show_gap(self, gap: float) -> str:
        size = abs(gap) * (100 if self.percent else 1)
        digits = 1 if self.percent else 3
        digits += 0 < size < 0.5 * 10.0**-digits
        return f"{size:,.{digits}f}" + (" points" if self.percent else "")


def _tail_share(counts: Counts, roles: Roles) -> Array:
    return label.ratio(counts.predicted[..., roles.tail].sum(-1), counts.true.sum(-1))


def _tail_precision(counts: Counts, roles: Roles) -> Array:
    hits, predicted = (a[..., roles.tail].sum(-1) for a in (counts.hits, counts.predicted))
    return label.ratio(hits, predicted, 0.0)


_RECORDS = (
    Metric(
        "accuracy",
        "Accuracy",
        r"\frac{\text{right}}{\text{all}}",
        "Use it when every mistake costs the same and the class mix will not change.",
        lambda c, _: label.accuracy(c),
    ),
    Metric(
        "balanced_accuracy",
        "Balanced accuracy",
        r"\tfrac1K\sum_c \text{recall}_c",
        "Use it when every class matters equally, however rare it is.",
        lambda c, _: label.balanced_accuracy(c),
        uniform=True,
    ),
    Metric(
        "macro_f1",
        "Macro F1",
        r"\tfrac1K\sum_c \frac{2\,TP_c}{2\,TP_c + FP_c + FN_c}",
        "Use it when every class matters, and false alarms hurt as well as misses.",
        lambda c, _: label.macro(label.class_f(c), c),
    ),
    Metric(
        "micro_f1",
        "Micro F1",
        r"\frac{2\sum TP_c}{\sum (2\,TP_c + FP_c + FN_c)}",
        "With one label a row this equals accuracy, so it suits the same uses.",
        lambda c, _: label.accuracy(c),
    ),
    Metric(
        "macro_precision",
        "Macro precision",
        r"\tfrac1K\sum_c \frac{TP_c}{TP_c + FP_c}",
        "Use it when each answer must be trustworthy, even if some cases are missed.",
        lambda c, _: label.macro(label.class_precision(c), c),
    ),
    Metric(
        "worst_class_recall",
        "Worst class",
        r"\min_c \text{recall}_c",
        "Use it when no class may be left behind, such as a fairness guarantee.",
        lambda c, _: label.worst_class_recall(c),
        uniform=True,
    ),
    Metric(
        "mcc",
        "MCC",
        r"\mathrm{corr}(\text{truth}, \text{decision})",
        "Use it for one number that gives no credit for always saying the commonest class.",
        lambda c, _: label.matthews(c),
        percent=False,
        bounds=(-1.0, 1.0),
    ),
    Metric(
        "log_loss",
        "Log loss",
        r"-\text{mean}\,\log p_y",
        "Use it when you act on the probabilities, and a confident mistake is very costly.",
        of_scores=score_metrics.log_loss,
        direction=-1,
        needs="probabilities",
        percent=False,
        bounds=(0.0, np.inf),
    ),
    Metric(
        "brier",
        "Brier score",
        r"\text{mean}\,\lVert p - \mathbf{1}_y \rVert^2",
        "Use it when you act on the probabilities, and no single mistake should dominate.",
        of_scores=score_metrics.brier,
        direction=-1,
        needs="probabilities",
        percent=False,
        bounds=(0.0, 2.0),
    ),
    Metric(
        "ece",
        "Calibration error",
        r"\sum_b w_b\,\lvert \text{happened}_b - \text{claimed}_b \rvert",
        "Use it when '80% sure' must mean right 80% of the time. Its interval is approximate.",
        of_scores=score_metrics.calibration_error,
        direction=-1,
        needs="confidence",
        percent=False,
    ),
    Metric(
        "roc_auc",
        "ROC AUC",
        r"P(s_+ > s_-)",
        "Use it to judge how well cases are ordered, before any threshold is chosen.",
        of_scores=score_metrics.ranking_quality,
        needs="scores",
        percent=False,
    ),
    Metric(
        "average_precision",
        "Average precision",
        r"\sum_t (R_t - R_{t-1})\,P_t",
        "Use it when you work down a ranked list in search of rare cases.",
        of_scores=score_metrics.ranking_quality,
        needs="scores",
        percent=False,
    ),
    Metric(
        "head_accuracy",
        "Head accuracy",
        r"\text{mean}_{c \in \text{head}}\,\text{recall}_c",
        "Use it when only the common classes matter.",
        lambda c, r: label.macro(label.class_recall(c), c, r.head),
        needs="counts",
        uniform=True,
    ),
    Metric(
        "tail_accuracy",
        "Tail accuracy",
        r"\text{mean}_{c \in \text{tail}}\,\text{recall}_c",
        "Use it when finding the rare classes is the whole point.",
        lambda c, r: label.macro(label.class_recall(c), c, r.tail),
        needs="counts",
        uniform=True,
    ),
    Metric(
        "tail_train_accuracy",
        "Tail training accuracy",
        r"\text{mean}_{c \in \text{tail}}\,\text{recall}_c \text{ on training rows}",
        "Shows whether the tail lacks training or lacks examples.",
        direction=0,
        needs="train rows",
    ),
    Metric(
        "tail_share",
        "Tail share",
        r"P(\text{decision} \in \text{tail})",
        "Shows how often a tail class is named. The tail's share of the classes is ideal.",
        _tail_share,
        direction=0,
        needs="counts",
        uniform=True,
    ),
    Metric(
        "tail_precision",
        "Tail precision",
        r"P(\text{right} \mid \text{decision} \in \text{tail})",
        "Use it when naming a rare class starts something costly.",
        _tail_precision,
        needs="counts",
        uniform=True,
    ),
    Metric(
        "precision",
        "Precision",
        r"\frac{TP}{TP + FP}",
        "Use it when a false alarm is the costly mistake.",
        lambda c, r: label.class_precision(c)[..., r.positive],
        needs="positive",
    ),
    Metric(
        "recall",
        "Recall",
        r"\frac{TP}{TP + FN}",
        "Use it when a miss is the costly mistake.",
        lambda c, r: label.class_recall(c)[..., r.positive],
        needs="positive",
    ),
    Metric(
        "specificity",
        "Specificity",
        r"\frac{TN}{TN + FP}",
        "Use it when ordinary cases must be left alone.",
        lambda c, r: label.class_recall(c)[..., 1 - r.positive],
        needs="positive",
    ),
    Metric(
        "npv",
        "NPV",
        r"\frac{TN}{TN + FN}",
        "Use it when an all-clear must be trustworthy.",
        lambda c, r: label.class_precision(c)[..., 1 - r.positive],
        needs="positive",
    ),
    Metric(
        "f1",
        "F1",
        r"\frac{2\,TP}{2\,TP + FP + FN}",
        "Use it to find rare positives when misses and false alarms both hurt.",
        lambda c, r: label.class_f(c)[..., r.positive],
        needs="positive",
    ),
    Metric(
        "cost",
        "Cost",
        r"\frac{c_{\text{miss}}\,FN + c_{\text{alarm}}\,FP}{\text{all}}",
        "Use it when you can put a price on a miss and on a false alarm.",
        lambda c, r: label.cost(c, r.positive, r.prices),
        direction=-1,
        needs="prices",
        percent=False,
        bounds=(0.0, np.inf),
    ),
)
METRICS = {metric.id: metric for metric in _RECORDS}


def find_metric(name: str) -> Metric:
    if name not in METRICS:
        raise InputError(f"There is no metric '{name}'. Choose from {', '.join(METRICS)}.")
    return METRICS[name]
