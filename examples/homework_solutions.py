"""Solutions to homework.ipynb. Leave this file out of what you hand to students."""

import math
from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTE
from numpy.typing import NDArray
from sklearn.model_selection import train_test_split

Array = NDArray[Any]


def per_class_accuracy(y_true: Array, y_pred: Array) -> Array:
    return np.array([np.mean(y_pred[y_true == label] == label) for label in np.unique(y_true)])


def accuracy_under(per_class: Array, counts: Array) -> float:
    shares = counts / counts.sum()
    return float(np.sum(shares * per_class))


def adjust(logits: Array, counts: Array) -> Array:
    log_prior: Array = np.log(counts / counts.sum())
    return logits - log_prior


def split_and_smote(X: Array, y: Array) -> tuple[Array, Array, Array, Array]:
    X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
    X_train, y_train = SMOTE(random_state=0).fit_resample(X_train, y_train)
    return X_train, X_test, y_train, y_test


def threshold_for_recall(is_positive: Array, scores: Array, recall: float) -> float:
    highest_first = np.sort(scores[is_positive])[::-1]
    needed = math.ceil(recall * len(highest_first) - 1e-9)  # 0.28 * 25 is a hair over 7
    return float(highest_first[needed - 1])
