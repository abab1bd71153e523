"""Telling the winner's confidence from one class's probability.

Read as the positive class's probability, a confident "no" would become a confident "yes".
"""

import numpy as np

from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.columns.evidence import agreement, cut_reproduces, sides, strength
from longtail.readers.formats.table import Column

MOSTLY = 0.8


def as_shares(numbers: Array) -> Array | None:
    """Confidences from 0 to 1, given as such, in percent or as logarithms. Else None."""
    known = numbers[~np.isnan(numbers)]
    if not len(known):
        return None
    if known.max() <= 1e-6 and known.min() < 0:
        return np.asarray(np.exp(np.minimum(numbers, 0)))
    if known.min() < 0 or known.max() > 100:
        return None
    if known.max() <= 1.0001:
        return numbers
    return numbers / 100 if np.median(known) > 10 else None  # or it is a scale such as 1 to 5


def says_confidence(header: str) -> bool:
    words = headers.words(header)
    return words == ("prediction", "score") or not {"confidence", "conf"}.isdisjoint(words)


def is_rating(score: Column) -> bool:
    """A confidence on a scale such as 1 to 5, which gives no probability."""
    return says_confidence(score.name) and as_shares(score.numbers) is None


def high_whichever_class(score: Column, predicted: Column) -> bool:
    shares = as_shares(score.numbers)
    if shares is None:
        return False
    known = ~np.isnan(shares)
    high, codes = shares[known] >= 0.5, predicted.labels.codes[known]
    each_class_is_high = 2 * np.bincount(codes, high) >= np.bincount(codes)
    return bool(high.mean() >= MOSTLY and each_class_is_high.all())


def is_binary_confidence(score: Column, predicted: Column) -> bool:
    """With two classes: is `score` the confidence in `predicted`, which is known to predict?"""
    shares = as_shares(score.numbers)
    if shares is None:
        return False
    is_said, is_high = says_confidence(score.name), high_whichever_class(score, predicted)
    if cut_reproduces(score, predicted):  # a judge may always be surer of one class
        return is_said and is_high
    return is_high or (is_said and not _follows(score, predicted))


def _follows(score: Column, predicted: Column) -> bool:
    """A class's probability is strongly correlated with predicting that class."""
    side = sides(predicted)
    return side is None or abs(strength(score.numbers, side)) > 0.6 * np.sqrt(len(side))


def explains_truth_better(score: Column, predicted: Column, truth: Column) -> bool:
    """For a column of 0 and 1 that may only be a feature: which reading has less squared error?"""
    shares, side = as_shares(score.numbers), sides(truth)
    if shares is None or side is None:
        return False
    right = agreement(predicted, truth)
    errors = [np.nanmean((shares - outcome)[side >= 0] ** 2) for outcome in (right, side, 1 - side)]
    return bool(errors[0] < min(errors[1:]))


def both_classes(confidence: Array, predicted: Array) -> Array:
    """With two classes, the winner's confidence gives the other's too. The winner stays ahead."""
    winner = np.maximum(confidence, 0.5 + 1e-9)
    second = np.where(predicted == 1, winner, 1 - winner)
    return np.column_stack([np.where(predicted == 1, 1 - winner, winner), second])
