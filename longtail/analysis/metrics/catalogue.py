"""Metrics as records."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Literal

import numpy as np

from longtail.analysis.metrics import label_metrics, score_metrics
from longtail.analysis.metrics.counts import Counts, Roles
from longtail.analysis.metrics.scores import Scores
from longtail.errors import InputError
from longtail.predictions import Array
from longtail.text import quoted

Need = Literal[
    "scores", "probabilities", "confidence", "counts", "positive", "prices", "queue", "train rows"
]


@dataclass(frozen=True)
class Metric:
    """A way to score a model. Its function's docstring says what it measures.

    Attributes:
        formula: in LaTeX.
        suits: when to choose it, in a sentence.
        of_counts, of_scores: its function. One of the two is given.
        direction: 1 if higher is better, -1 if lower is, 0 if it is never ranked.
        needs: what a model or a request must have for it to be defined.
        uniform: scored with every class weighted equally, whatever the deployment prior.
    """

    id: str
    label: str
    formula: str
    suits: str
    of_counts: Callable[[Counts, Roles], Array] | None = None
    of_scores: Callable[[Scores, Array], dict[str, score_metrics.WithInfluence]] | None = None
    direction: Literal[1, -1, 0] = 1
    needs: Need | None = None
    uniform: bool = False
    percent: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)

    @property
    def phrase(self) -> str:
        """The label as it reads inside a sentence."""
        return self.label[0].lower() + self.label[1:] if self.label[1].islower() else self.label

    @property
    def priced(self) -> bool:
        return self.needs in ("prices", "queue")

    def score(self, counts: Counts, roles: Roles = label_metrics.USUAL) -> Array:
        """For a metric of the decisions alone."""
        assert self.of_counts
        return self.of_counts(counts, roles)

    def show(self, value: float) -> str:
        if np.isnan(value):
            return "–"
        return f"{value * 100:.1f}%" if self.percent else f"{value:,.3f}"

    def show_gap(self, gap: float) -> str:
        """The size of a difference. One that is not 0 never reads as 0.

        >>> [METRICS["accuracy"].show_gap(gap) for gap in (0.0234, -0.0003, 1e-7)]
        ['2.3 points', '0.03 points', 'less than 0.01 points']
        """
        size = abs(gap) * (100 if self.percent else 1)
        digits = 1 if self.percent else 3
        unit = " points" if self.percent else ""
        if size and not round(size, digits):
            digits += 1
        if size and not round(size, digits):
            return f"less than {10.0**-digits:.{digits}f}{unit}"
        return f"{size:,.{digits}f}{unit}"


_RECORDS = (
    Metric(
        "accuracy",
        "Accuracy",
        r"\frac{\text{right}}{\text{all}}",
        "Use it when every mistake costs the same and the class mix will not change.",
        label_metrics.accuracy,
    ),
    Metric(
        "balanced_accuracy",
        "Balanced accuracy",
        r"\tfrac1K\sum_c \text{recall}_c",
        "Use it when every class matters equally, however rare it is.",
        label_metrics.balanced_accuracy,
        uniform=True,
    ),
    Metric(
        "macro_f1",
        "Macro F1",
        r"\tfrac1K\sum_c \frac{2\,TP_c}{2\,TP_c + FP_c + FN_c}",
        "Use it when every class matters, and false alarms hurt as well as misses.",
        label_metrics.macro_f1,
    ),
    Metric(
        "micro_f1",
        "Micro F1",
        r"\frac{2\sum TP_c}{\sum (2\,TP_c + FP_c + FN_c)}",
        "With one label a row this equals accuracy, so it suits the same uses.",
        label_metrics.micro_f1,
    ),
    Metric(
        "macro_precision",
        "Macro precision",
        r"\tfrac1K\sum_c \frac{TP_c}{TP_c + FP_c}",
        "Use it when each answer must be trustworthy, even if some cases are missed.",
        label_metrics.macro_precision,
    ),
    Metric(
        "worst_class_recall",
        "Worst class",
        r"\min_c \text{recall}_c",
        "Use it when no class may be left behind, such as a fairness guarantee.",
        label_metrics.worst_class_recall,
        uniform=True,
    ),
    Metric(
        "mcc",
        "MCC",
        r"\mathrm{corr}(\text{truth}, \text{decision})",
        "Use it for one number that gives no credit for always saying the commonest class.",
        label_metrics.matthews,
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
        label_metrics.head_accuracy,
        needs="counts",
        uniform=True,
    ),
    Metric(
        "tail_accuracy",
        "Tail accuracy",
        r"\text{mean}_{c \in \text{tail}}\,\text{recall}_c",
        "Use it when finding the rare classes is the whole point.",
        label_metrics.tail_accuracy,
        needs="counts",
        uniform=True,
    ),
    Metric(
        "tail_train_accuracy",
        "Tail training accuracy",
        r"\text{mean}_{c \in \text{tail}}\,\text{recall}_c \text{ on training rows}",
        "Shows whether the tail lacks training or lacks examples.",
        label_metrics.tail_accuracy,
        direction=0,
        needs="train rows",
    ),
    Metric(
        "tail_share",
        "Tail share",
        r"P(\text{decision} \in \text{tail})",
        "Shows how often a tail class is named. The tail's share of the classes is ideal.",
        label_metrics.tail_share,
        direction=0,
        needs="counts",
        uniform=True,
    ),
    Metric(
        "tail_precision",
        "Tail precision",
        r"P(\text{right} \mid \text{decision} \in \text{tail})",
        "Use it when naming a rare class starts something costly.",
        label_metrics.tail_precision,
        needs="counts",
        uniform=True,
    ),
    Metric(
        "precision",
        "Precision",
        r"\frac{TP}{TP + FP}",
        "Use it when a false alarm is the costly mistake.",
        label_metrics.precision,
        needs="positive",
    ),
    Metric(
        "recall",
        "Recall",
        r"\frac{TP}{TP + FN}",
        "Use it when a miss is the costly mistake.",
        label_metrics.recall,
        needs="positive",
    ),
    Metric(
        "specificity",
        "Specificity",
        r"\frac{TN}{TN + FP}",
        "Use it when ordinary cases must be left alone.",
        label_metrics.specificity,
        needs="positive",
    ),
    Metric(
        "npv",
        "NPV",
        r"\frac{TN}{TN + FN}",
        "Use it when an all-clear must be trustworthy.",
        label_metrics.negative_predictive_value,
        needs="positive",
    ),
    Metric(
        "f1",
        "F1",
        r"\frac{2\,TP}{2\,TP + FP + FN}",
        "Use it to find rare positives when misses and false alarms both hurt.",
        label_metrics.f_score,
        needs="positive",
    ),
    Metric(
        "cost",
        "Cost",
        r"\text{mean}\;\text{price}(\text{truth}, \text{action})",
        "Use it when you can put a price on each kind of mistake.",
        label_metrics.cost,
        direction=-1,
        needs="prices",
        percent=False,
        bounds=(0.0, np.inf),
    ),
    Metric(
        "relative_cost",
        "Relative cost",
        r"\frac{\text{cost}}{\text{cost of the best one action for all}}",
        "Use it to see what a model is worth: above 1, it is worse than none.",
        label_metrics.relative_cost,
        direction=-1,
        needs="prices",
        percent=False,
        bounds=(0.0, np.inf),
    ),
    Metric(
        "reviewed_share",
        "Share reviewed",
        r"\frac{\text{reviewed}}{\text{all}}",
        "Use it when people's time is short. A model can lower it by being too sure.",
        label_metrics.reviewed_share,
        direction=-1,
        needs="queue",
    ),
    Metric(
        "unreviewed_error",
        "Unreviewed error",
        r"\frac{\text{wrong}}{\text{not reviewed}}",
        "Use it when unchecked answers must be right. A model can lower it by reviewing more.",
        label_metrics.unreviewed_error,
        direction=-1,
        needs="queue",
    ),
)
METRICS = {metric.id: metric for metric in _RECORDS}


FLAGGED_SHARE = Metric(
    "flagged_share",
    "Share flagged",
    r"\frac{TP + FP}{\text{all}}",
    "An alert budget holds it down. Models are not ranked by it.",
    label_metrics.flagged_share,
    direction=-1,
    needs="positive",
)
MIDDLE_ACCURACY = Metric(
    "middle_accuracy",
    "Middle accuracy",
    r"\text{mean}_{c \in \text{middle}}\,\text{recall}_c",
    "It shows who pays when both ends gain. Models are not ranked by it.",
    label_metrics.middle_accuracy,
    needs="counts",
    uniform=True,
)


@lru_cache(maxsize=64)
def f_beta(name: str) -> Metric | None:
    """The metric that `f2`, `f0.5` and the like name, or None for any other name."""
    try:
        beta = float(name[1:]) if name.startswith("f") else np.nan
    except ValueError:
        return None
    if not 0 < beta <= 1000:
        return None
    if beta == 1:
        return METRICS["f1"]
    return Metric(
        f"f{beta:.12g}",
        f"F{beta:g}",
        rf"\frac{{(1 + \beta^2)\,TP}}{{(1 + \beta^2)\,TP + FP + \beta^2 FN}},\ \beta = {beta:g}",
        f"Use it to find rare positives when recall matters {beta:g} times as much as precision.",
        partial(label_metrics.f_score, beta=beta),
        needs="positive",
    )


def find_metric(name: str) -> Metric:
    metric = METRICS.get(name) or f_beta(name)
    if metric is None:
        raise InputError(
            f"There is no metric {quoted([name])}. Choose from {', '.join(METRICS)}, or an F-beta "
            "such as f2."
        )
    return metric
