"""Each metric as a record, and the selections of them that tables and menus show."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Literal, NamedTuple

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
Recalls = Literal["positive", "negative", "head", "middle", "tail", "every", "lowest"]
RowKind = Literal[
    "rows", "positives", "negatives", "right", "wrong",
    "flagged cases", "reviewed cases", "flagged or reviewed cases", "unreviewed cases",
]  # fmt: skip


class Proportion(NamedTuple):
    """A metric as a binomial proportion: the share of the rows `among` that are `counted`."""

    counted: RowKind
    among: RowKind


@dataclass(frozen=True)
class Metric:
    """A way to score a model, with every trait that other code asks about.

    Its function's docstring says what it measures. Each trait has a default that suits most.

    Attributes:
        formula: in LaTeX.
        suits: when to choose it, in a sentence.
        of_counts, of_scores: its function. One of the two is given.
        direction: 1 if higher is better, -1 if lower is, 0 if it is never ranked.
        needs: what a model or a request must have for it to be defined.
        uniform: scored with every class weighted equally, whatever the deployment prior.
        definition: the glossary's sentence.
        short_label, short_key: its heading in the text report, and what a terse one means.
        maximizable: its best threshold flags neither everything nor nothing.
        on_winner_map: it has a row there even when the models are not ranked by it.
        ignores_mix: it is not `uniform`, and yet no class mix moves it.
        recalls: the classes whose recalls it averages, or that it takes the `lowest`. One class's
            recall, and the lowest, get Wilson's interval in place of the bootstrap's.
        proportion: how it is a share of rows, which gives it exact bounds in segments and checks.
        inflation_power: how far it moves with where the common rows' scores happen to lie, which
            widens its out-of-fold interval (`uncertainty/out_of_fold.py`).
        approximate_interval: resampling is known to cover it only roughly.
        undefined_when: the reason to give where its function returns NaN.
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
    definition: str = ""
    short_label: str = ""
    short_key: str = ""
    maximizable: bool = False
    on_winner_map: bool = False
    ignores_mix: bool = False
    recalls: Recalls | None = None
    proportion: Proportion | None = None
    inflation_power: float = 0.0
    approximate_interval: bool = False
    undefined_when: str = ""

    @property
    def phrase(self) -> str:
        """The label as it reads inside a sentence."""
        return self.label[0].lower() + self.label[1:] if self.label[1].islower() else self.label

    @property
    def priced(self) -> bool:
        """Whether it needs prices."""
        return self.needs in ("prices", "queue")

    def score(self, counts: Counts, roles: Roles = label_metrics.USUAL) -> Array:
        """The value of a metric of the decisions alone."""
        assert self.of_counts
        return self.of_counts(counts, roles)

    def show(self, value: float) -> str:
        """A value as text, or a dash if it is undefined."""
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
        definition="The share of all cases that are right, in which common classes count for most.",
        maximizable=True,
        on_winner_map=True,
        proportion=Proportion("right", among="rows"),
        inflation_power=1.0,
    ),
    Metric(
        "balanced_accuracy",
        "Balanced accuracy",
        r"\tfrac1K\sum_c \text{recall}_c",
        "Use it when every class matters equally, however rare it is.",
        label_metrics.balanced_accuracy,
        uniform=True,
        definition="The mean of the classes' own accuracies, so that each counts the same.",
        short_label="Balanced",
        maximizable=True,
        on_winner_map=True,
        recalls="every",
    ),
    Metric(
        "macro_f1",
        "Macro F1",
        r"\tfrac1K\sum_c \frac{2\,TP_c}{2\,TP_c + FP_c + FN_c}",
        "Use it when every class matters, and false alarms hurt as well as misses.",
        label_metrics.macro_f1,
        definition="The mean of the classes' own F1 scores, so that each class counts the same.",
        maximizable=True,
        on_winner_map=True,
        inflation_power=0.5,
    ),
    Metric(
        "micro_f1",
        "Micro F1",
        r"\frac{2\sum TP_c}{\sum (2\,TP_c + FP_c + FN_c)}",
        "With one label a row this equals accuracy, so it suits the same uses.",
        label_metrics.micro_f1,
        definition="The F1 of all the classes' counts pooled, which equals accuracy.",
        maximizable=True,
        inflation_power=1.0,
    ),
    Metric(
        "macro_precision",
        "Macro precision",
        r"\tfrac1K\sum_c \frac{TP_c}{TP_c + FP_c}",
        "Use it when each answer must be trustworthy, even if some cases are missed.",
        label_metrics.macro_precision,
        definition="The mean of the classes' own precisions.",
        maximizable=True,
        on_winner_map=True,
        inflation_power=0.5,
    ),
    Metric(
        "worst_class_recall",
        "Worst class",
        r"\min_c \text{recall}_c",
        "Use it when no class may be left behind, such as a fairness guarantee.",
        label_metrics.worst_class_recall,
        uniform=True,
        definition="The accuracy of the class that the model gets right least often.",
        maximizable=True,
        on_winner_map=True,
        recalls="lowest",
    ),
    Metric(
        "mcc",
        "MCC",
        r"\mathrm{corr}(\text{truth}, \text{decision})",
        "Use it for one number that gives no credit for always saying the commonest class.",
        label_metrics.matthews,
        percent=False,
        bounds=(-1.0, 1.0),
        definition="The correlation between the truth and the decisions, where 0 is guessing.",
        maximizable=True,
        on_winner_map=True,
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
        definition="The mean of minus the log of the true class's probability, so lower is better.",
        inflation_power=1.0,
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
        definition="The mean squared error of the probabilities, so lower is better.",
        inflation_power=1.0,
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
        definition="How far, on average, claimed probabilities are from what happened.",
        inflation_power=1.0,
        approximate_interval=True,
    ),
    Metric(
        "roc_auc",
        "ROC AUC",
        r"P(s_+ > s_-)",
        "Use it to judge how well cases are ordered, before any threshold is chosen.",
        of_scores=score_metrics.ranking_quality,
        needs="scores",
        percent=False,
        definition="The chance that a positive case scores above a negative one.",
        ignores_mix=True,
    ),
    Metric(
        "average_precision",
        "Average precision",
        r"\sum_t (R_t - R_{t-1})\,P_t",
        "Use it when you work down a ranked list in search of rare cases.",
        of_scores=score_metrics.ranking_quality,
        needs="scores",
        percent=False,
        definition="Precision, averaged over every level of recall.",
        short_label="Avg prec.",
    ),
    Metric(
        "head_accuracy",
        "Head accuracy",
        r"\text{mean}_{c \in \text{head}}\,\text{recall}_c",
        "Use it when only the common classes matter.",
        label_metrics.head_accuracy,
        needs="counts",
        uniform=True,
        definition="The mean accuracy of the commonest third of the classes.",
        short_label="Head",
        recalls="head",
        inflation_power=1.0,
    ),
    Metric(
        "tail_accuracy",
        "Tail accuracy",
        r"\text{mean}_{c \in \text{tail}}\,\text{recall}_c",
        "Use it when finding the rare classes is the whole point.",
        label_metrics.tail_accuracy,
        needs="counts",
        uniform=True,
        definition="The mean accuracy of the rarest third of the classes.",
        short_label="Tail",
        recalls="tail",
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
        definition="How often the model names a tail class, when all classes are equally common.",
    ),
    Metric(
        "tail_precision",
        "Tail precision",
        r"P(\text{right} \mid \text{decision} \in \text{tail})",
        "Use it when naming a rare class starts something costly.",
        label_metrics.tail_precision,
        needs="counts",
        uniform=True,
        definition="How often the model is right when it names a tail class.",
        short_label="Tail prec.",
    ),
    Metric(
        "precision",
        "Precision",
        r"\frac{TP}{TP + FP}",
        "Use it when a false alarm is the costly mistake.",
        label_metrics.precision,
        needs="positive",
        definition="The share of the flagged cases that are truly positive: TP / (TP + FP).",
        proportion=Proportion("right", among="flagged cases"),
        inflation_power=0.5,
    ),
    Metric(
        "recall",
        "Recall",
        r"\frac{TP}{TP + FN}",
        "Use it when a miss is the costly mistake.",
        label_metrics.recall,
        needs="positive",
        definition="The share of the positive cases that are flagged: TP / (TP + FN).",
        ignores_mix=True,
        recalls="positive",
        proportion=Proportion("right", among="positives"),
    ),
    Metric(
        "specificity",
        "Specificity",
        r"\frac{TN}{TN + FP}",
        "Use it when ordinary cases must be left alone.",
        label_metrics.specificity,
        needs="positive",
        definition="The share of the negative cases that are not flagged: TN / (TN + FP).",
        short_label="Specif.",
        ignores_mix=True,
        recalls="negative",
        proportion=Proportion("right", among="negatives"),
        inflation_power=1.0,
    ),
    Metric(
        "npv",
        "NPV",
        r"\frac{TN}{TN + FN}",
        "Use it when an all-clear must be trustworthy.",
        label_metrics.negative_predictive_value,
        needs="positive",
        definition="The share of the unflagged cases that are truly negative: TN / (TN + FN).",
    ),
    Metric(
        "f1",
        "F1",
        r"\frac{2\,TP}{2\,TP + FP + FN}",
        "Use it to find rare positives when misses and false alarms both hurt.",
        label_metrics.f_score,
        needs="positive",
        definition="The harmonic mean of precision and recall, which is high only if both are.",
        maximizable=True,
        on_winner_map=True,
        inflation_power=0.5,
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
        on_winner_map=True,
        inflation_power=1.5,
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
        definition="The cost, over that of taking the best one action for every case.",
        short_label="Relative",
        short_key="Relative is the cost over that of the best one action for all",
        inflation_power=1.0,
        undefined_when="one action for every case would cost nothing",
    ),
    Metric(
        "reviewed_share",
        "Share reviewed",
        r"\frac{\text{reviewed}}{\text{all}}",
        "Use it when people's time is short. A model can lower it by being too sure.",
        label_metrics.reviewed_share,
        direction=-1,
        needs="queue",
        short_label="Reviewed",
        proportion=Proportion("reviewed cases", among="rows"),
        inflation_power=1.0,
    ),
    Metric(
        "unreviewed_error",
        "Unreviewed error",
        r"\frac{\text{wrong}}{\text{not reviewed}}",
        "Use it when unchecked answers must be right. A model can lower it by reviewing more.",
        label_metrics.unreviewed_error,
        direction=-1,
        needs="queue",
        short_label="Rest wrong",
        short_key="Rest wrong is the error rate of the rows that are not reviewed",
        proportion=Proportion("wrong", among="unreviewed cases"),
        inflation_power=1.5,
        undefined_when="every case is reviewed",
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
    proportion=Proportion("flagged cases", among="rows"),
)
MIDDLE_ACCURACY = Metric(
    "middle_accuracy",
    "Middle accuracy",
    r"\text{mean}_{c \in \text{middle}}\,\text{recall}_c",
    "It shows who pays when both ends gain. Models are not ranked by it.",
    label_metrics.middle_accuracy,
    needs="counts",
    uniform=True,
    recalls="middle",
)
# Counts do not say which class a reviewed case is of, so only its `proportion` can work this out.
RECALL_WITH_REVIEW = replace(
    METRICS["recall"],
    id="recall_with_review",
    label="Recall with review",
    proportion=Proportion("flagged or reviewed cases", among="positives"),
)


def _selection(ids: str) -> tuple[Metric, ...]:
    return tuple(METRICS[name] for name in ids.split())


# What views show first, in their order. A new metric is offered everywhere without being in one.
HEADLINE = _selection("accuracy balanced_accuracy head_accuracy tail_accuracy")
GAINS = _selection("tail_accuracy balanced_accuracy head_accuracy accuracy")
REMEDIES_TABLE = _selection(
    "accuracy balanced_accuracy macro_f1 head_accuracy tail_accuracy tail_share tail_precision "
    "roc_auc"
)
SUMMARY = (*REMEDIES_TABLE, METRICS["log_loss"])
TWO_SIDED_SUMMARY = _selection(
    "accuracy balanced_accuracy precision recall specificity f1 roc_auc average_precision"
)
MENU = _selection(
    "cost accuracy balanced_accuracy macro_f1 tail_accuracy worst_class_recall log_loss roc_auc"
)
TWO_SIDED_MENU = _selection(
    "cost accuracy balanced_accuracy f1 recall precision average_precision roc_auc"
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
        maximizable=True,
        inflation_power=METRICS["f1"].inflation_power,
    )


def find_metric(name: str) -> Metric:
    """The metric with this id, which may be any F-beta. An error lists the choices."""
    metric = METRICS.get(name) or f_beta(name)
    if metric is None:
        raise InputError(
            f"There is no metric {quoted([name])}. Choose from {', '.join(METRICS)}, or an F-beta "
            "such as f2."
        )
    return metric
