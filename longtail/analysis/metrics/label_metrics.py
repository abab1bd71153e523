"""Metrics of the decisions alone.

The examples write a confusion matrix with a row for each true class and a column for each
decision. Most use the same 100 cases: 80 negatives cleared, 10 false alarms, 2 misses and 8
positives caught. With two classes, the second is the positive one.
"""

import numpy as np

from longtail.analysis.metrics.counts import (
    Counts,
    Roles,
    TotalCost,
    class_f,
    class_precision,
    class_recall,
    macro,
    ratio,
)
from longtail.predictions import Array

NEGATIVE, POSITIVE = 0, 1
USUAL = Roles()


def accuracy(counts: Counts, roles: Roles = USUAL) -> Array:
    """The share of rows that are right, from 0 to 1.

    Common classes decide it, so a model that ignores a rare class can still score well:

    >>> print(accuracy(Counts.of_confusion([[90, 0], [10, 0]])))
    0.9
    """
    return ratio(counts.hits.sum(-1), counts.true.sum(-1))


def balanced_accuracy(counts: Counts, roles: Roles = USUAL) -> Array:
    """The mean of the classes' recalls: the accuracy if every class were equally common.

    It runs from 0 to 1, and any model that ignores its input gets 1 / classes:

    >>> print(balanced_accuracy(Counts.of_confusion([[90, 0], [10, 0]])))
    0.5
    """
    return macro(class_recall(counts), counts)


def macro_f1(counts: Counts, roles: Roles = USUAL) -> Array:
    """The mean of the classes' F1 scores, from 0 to 1.

    A rare class counts as much as a common one. Unlike balanced accuracy, it also falls when the
    common classes' mistakes swamp a rare class's true cases.

    >>> print(macro_f1(Counts.of_confusion([[80, 10], [2, 8]])).round(3))
    0.751
    """
    return macro(class_f(counts), counts)


def micro_f1(counts: Counts, roles: Roles = USUAL) -> Array:
    """F1 of all the classes' counts added together, from 0 to 1.

    Each mistake is one class's miss and another's false alarm, so this equals accuracy.

    >>> print(micro_f1(Counts.of_confusion([[80, 10], [2, 8]])))
    0.88
    """
    return accuracy(counts)


def macro_precision(counts: Counts, roles: Roles = USUAL) -> Array:
    """The mean of the classes' precisions, from 0 to 1. A class that is never named counts as 0.

    >>> print(macro_precision(Counts.of_confusion([[90, 0], [10, 0]])))
    0.45
    """
    return macro(class_precision(counts), counts)


def worst_class_recall(counts: Counts, roles: Roles = USUAL) -> Array:
    """The lowest recall of any class that has rows, from 0 to 1.

    No class mix can bring the accuracy below it.

    >>> print(worst_class_recall(Counts.of_confusion([[80, 10], [2, 8]])))
    0.8
    """
    return np.asarray(np.fmin.reduce(class_recall(counts), axis=-1))


def matthews(counts: Counts, roles: Roles = USUAL) -> Array:
    """The correlation of truth and decisions (Matthews 1975; Gorodkin 2004 for many classes).

    1 is perfect and negative values are worse than guessing. It is 0 when either is constant:

    >>> print(matthews(Counts.of_confusion([[99, 0], [1, 0]])))
    0.0
    """
    total = counts.true.sum(-1, keepdims=True)
    true = ratio(counts.true, total)
    predicted = ratio(counts.predicted, total)
    reviewed = 1 - predicted.sum(-1)  # one more decision, which is never true
    spreads = (1 - (true**2).sum(-1), 1 - (predicted**2).sum(-1) - reviewed**2)
    varied = np.minimum(*spreads) > 1e-12  # rounding can leave a constant a hair from zero
    covariance = accuracy(counts) - (true * predicted).sum(-1)
    return ratio(covariance, np.sqrt(np.where(varied, spreads[0] * spreads[1], 0)), 0.0)


def head_accuracy(counts: Counts, roles: Roles = USUAL) -> Array:
    """The mean recall of the third of the classes with the most training rows, from 0 to 1.

    >>> print(head_accuracy(Counts.of_confusion([[81, 9], [2, 8]])))
    0.9
    """
    return macro(class_recall(counts), counts, roles.head)


def middle_accuracy(counts: Counts, roles: Roles = USUAL) -> Array:
    """The mean recall of the classes between the head and the tail, from 0 to 1.

    >>> three = Counts.of_confusion([[9, 1, 0], [2, 8, 0], [5, 0, 5]])
    >>> print(middle_accuracy(three, Roles(np.array([0]), np.array([2]))))
    0.8
    """
    classes = np.arange(counts.true.shape[-1])
    middle = np.setdiff1d(classes, np.union1d(roles.head, roles.tail))
    return macro(class_recall(counts), counts, middle)


def tail_accuracy(counts: Counts, roles: Roles = USUAL) -> Array:
    """The mean recall of the third of the classes with the fewest training rows, from 0 to 1.

    On the training rows it is `tail_train_accuracy`. If that is near 1 while this is low, the tail
    was memorised: it needs more examples, not more training.

    >>> print(tail_accuracy(Counts.of_confusion([[80, 10], [2, 8]])))
    0.8
    """
    return macro(class_recall(counts), counts, roles.tail)


def tail_share(counts: Counts, roles: Roles = USUAL) -> Array:
    """How often the decision is a tail class, from 0 to 1, with all classes equally common.

    Neither end is best. An unbiased model names the tail as often as it occurs, here 0.5:

    >>> print(tail_share(Counts.of_confusion([[50, 0], [40, 10]])))
    0.1
    """
    return ratio(counts.predicted[..., roles.tail].sum(-1), counts.true.sum(-1))


def tail_precision(counts: Counts, roles: Roles = USUAL) -> Array:
    """How often a tail decision is the right class, from 0 to 1, with all classes equally common.

    A model that seldom dares to name the tail is usually right when it does:

    >>> print(tail_precision(Counts.of_confusion([[50, 0], [40, 10]])))
    1.0
    """
    hits = counts.hits[..., roles.tail].sum(-1)
    return ratio(hits, counts.predicted[..., roles.tail].sum(-1), 0.0)


def precision(counts: Counts, roles: Roles = USUAL) -> Array:
    """The share of the flagged cases that are positive: TP / (TP + FP), and 0 if none is flagged.

    It falls as positives become rarer, even though the model stays the same.

    >>> print(precision(Counts.of_confusion([[80, 10], [2, 8]])).round(3))
    0.444
    """
    return class_precision(counts)[..., POSITIVE]


def recall(counts: Counts, roles: Roles = USUAL) -> Array:
    """The share of the positives that are flagged: TP / (TP + FN). Also called sensitivity.

    It does not depend on how rare positives are. Flagging everything makes it 1.

    >>> print(recall(Counts.of_confusion([[80, 10], [2, 8]])))
    0.8
    """
    return class_recall(counts)[..., POSITIVE]


def specificity(counts: Counts, roles: Roles = USUAL) -> Array:
    """The share of the negatives that are left alone: TN / (TN + FP), or 1 - false alarm rate.

    >>> print(specificity(Counts.of_confusion([[80, 10], [2, 8]])).round(3))
    0.889
    """
    return class_recall(counts)[..., NEGATIVE]


def negative_predictive_value(counts: Counts, roles: Roles = USUAL) -> Array:
    """The share of the cleared cases that are negative: TN / (TN + FN), the negatives' precision.

    When positives are rare it is near 1 for almost any model.

    >>> print(negative_predictive_value(Counts.of_confusion([[80, 10], [2, 8]])).round(3))
    0.976
    """
    return class_precision(counts)[..., NEGATIVE]


def f_score(counts: Counts, roles: Roles = USUAL, beta: float = 1.0) -> Array:
    """The harmonic mean of precision and recall (van Rijsbergen 1979), from 0 to 1.

    It is high only if both are. Recall counts `beta` times as much, so F2 forgives false alarms:

    >>> counts = Counts.of_confusion([[80, 10], [2, 8]])
    >>> print(f_score(counts).round(3), f_score(counts, beta=2).round(3))
    0.571 0.69
    """
    return class_f(counts, beta)[..., POSITIVE]


def flagged_share(counts: Counts, roles: Roles = USUAL) -> Array:
    """The share of all cases that are flagged, rightly or not: the work that an alarm makes.

    >>> print(flagged_share(Counts.of_confusion([[80, 10], [2, 8]])))
    0.18
    """
    return ratio(counts.predicted[..., POSITIVE], counts.true.sum(-1))


def _total_cost(counts: Counts) -> TotalCost:
    """With no prices, every error costs its row's weight."""
    return counts.total_cost or TotalCost.of_errors(counts, counts.true.sum(-1))


def cost(counts: Counts, roles: Roles = USUAL) -> Array:
    """The mean price a case, from 0 up.

    If every error costs 1 it is the error rate. At 20 a miss, it is (2 * 20 + 10 * 1) / 100:

    >>> cost_weighted = Counts.of_confusion([[80, 10], [2 * 20, 8 * 20]])
    >>> print(cost(Counts.of_cost(TotalCost.of_errors(cost_weighted, cases=np.array(100)))))
    0.5
    """
    total_cost = _total_cost(counts)
    return ratio(total_cost.paid, total_cost.cases)


def relative_cost(counts: Counts, roles: Roles = USUAL) -> Array:
    """The cost beside that of the best one action for every case (Ferrer's normalised cost).

    0 is perfect, and above 1 the model is worse than none. Here, flagging everything costs 90:

    >>> cost_weighted = Counts.of_confusion([[80, 10], [2 * 20, 8 * 20]])
    >>> total = TotalCost.of_errors(cost_weighted, cases=np.array(100))
    >>> print(relative_cost(Counts.of_cost(total)).round(3))
    0.556
    """
    total_cost = _total_cost(counts)
    return ratio(total_cost.paid, total_cost.if_always.min(-1))


def reviewed_share(counts: Counts, roles: Roles = USUAL) -> Array:
    """The share of all cases that get no class, and go to a person.

    >>> print(reviewed_share(Counts(np.array([70, 5]), np.array([71, 9]), np.array([90, 10]))))
    0.2
    """
    cases = counts.true.sum(-1)
    reviewed = cases - counts.predicted.sum(-1)
    return ratio(np.where(reviewed > 1e-12 * cases, reviewed, 0), cases)


def unreviewed_error(counts: Counts, roles: Roles = USUAL) -> Array:
    """The share of errors among the cases that are not reviewed.

    >>> print(unreviewed_error(Counts(np.array([70, 5]), np.array([71, 9]), np.array([90, 10]))))
    0.0625
    """
    answered = counts.predicted.sum(-1)
    return ratio(np.maximum(answered - counts.hits.sum(-1), 0), answered)
