"""A fitted model with its rule inside, as one scikit-learn classifier.

Users pickle `RuleClassifier`, so its name, its module and its attributes must stay.
"""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.utils.metaestimators import available_if

from longtail.predictions import Array
from longtail.reports import deciding
from longtail.text import class_name


class RuleClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier with a rule that one threshold cannot hold.

    That is a rule for many classes, a review queue or prices by row.

    Args:
        estimator: fitted already.
        rule: as `Report.rule` gives it.
    """

    def __init__(self, estimator: Any, rule: dict[str, Any]) -> None:
        self.estimator, self.rule = estimator, rule

    def fit(self, X: Any, y: Any) -> "RuleClassifier":
        """Does nothing, since the rule is only right for the model as it was fitted."""
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    @property
    def classes_(self) -> Array:
        return np.asarray(self.estimator.classes_)

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        """The model's own probabilities, before the rule."""
        return np.asarray(self.estimator.predict_proba(X))

    @available_if(lambda self: hasattr(self.estimator, "decision_function"))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Array:
        """The model's own scores, before the rule."""
        return np.asarray(self.estimator.decision_function(X))

    def predict(self, X: Any, columns: Any = None) -> Array:
        """Each row's label or, as text, an action that is no class.

        Prices by row come from `columns`, or else from X.
        """
        scores = getattr(self.estimator, _response_method(self.rule))(X)
        decisions = deciding.decide(scores, self.rule, X if columns is None else columns)
        labels = _labels_by_name(self.estimator)
        answers = [labels.get(decision, decision) for decision in decisions.tolist()]
        only_classes = set(_answers(self.rule)) <= labels.keys()
        return np.array(answers, dtype=self.classes_.dtype if only_classes else object)


def with_rule(fitted: Any, rule: dict[str, Any]) -> Any:
    """A fitted model with its rule: of scikit-learn's own parts, if a threshold can hold it."""
    frozen, labels = FrozenEstimator(fitted), _labels_by_name(fitted)
    is_a_threshold = len(labels) == 2 and set(_answers(rule)) == labels.keys()
    if not is_a_threshold or deciding.price_columns(rule):
        return RuleClassifier(frozen, rule)
    (positive,) = rule["positive"]
    threshold = rule["threshold"] if rule["kind"] == "score" else _lowest_flagged(rule)
    return FixedThresholdClassifier(
        frozen,
        threshold=np.float64(threshold),  # a plain float would be rounded to a model's float32
        pos_label=labels[positive],
        response_method=_response_method(rule),
    )


def _lowest_flagged(rule: dict[str, Any]) -> float:
    """The model's own probability from which the rule flags a case.

    A prior, a calibration and prices all keep the cases' order, so bisection finds it exactly.
    """
    is_positive = np.isin(rule["classes"], rule["positive"])

    def flags(probability: float) -> bool:
        case = np.where(is_positive, probability, 1 - probability)[None]
        return deciding.decide_by_class(case, rule)[0] in rule["positive"]

    if flags(0.0) or not flags(1.0):
        return 0.0 if flags(0.0) else 2.0
    low, high = 0.0, 1.0
    while low < (middle := (low + high) / 2) < high:
        low, high = (low, middle) if flags(middle) else (middle, high)
    return high


def _answers(rule: dict[str, Any]) -> list[str]:
    return list(rule.get("actions") or rule["decisions"] or rule["classes"])


def _labels_by_name(fitted: Any) -> dict[str, Any]:
    return {class_name(label): label for label in fitted.classes_.tolist()}


def _response_method(rule: dict[str, Any]) -> str:
    return "decision_function" if rule["kind"] == "score" else "predict_proba"
