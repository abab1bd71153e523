"""The checks for homework.ipynb. Keep this file beside it.

Each check tries a function on small cases, and recognises the usual slips by what they return.
None holds a solution.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

Answer = Callable[..., Any]


class NotYet(Exception):
    """The answer is missing or wrong. The message says what to look at."""

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of the checker's own code."""
        return [f"Not yet. {self}"]


def check(answer: Answer) -> None:
    """Raise `NotYet` unless this function solves the exercise that it is named after."""
    if answer.__name__ not in CHECKS:
        raise NotYet(f"Keep the exercise's own name for the function: {', '.join(CHECKS)}.")
    CHECKS[answer.__name__](answer)
    print(f"Right: {answer.__name__} passes its checks.")


def _call(answer: Answer, *arguments: Any) -> Any:
    given = [np.array(each) if isinstance(each, list) else each for each in arguments]
    copies = [each.copy() if isinstance(each, np.ndarray) else each for each in given]
    result = answer(*copies)
    if result is None or result is Ellipsis:
        raise NotYet(f"{answer.__name__} returns nothing. Write your code, and end with `return`.")
    if not all(map(np.array_equal, given, copies)):
        raise NotYet("It changes an array that it was given. Make a new one, as `a - b` does.")
    return result


def _numbers(result: Any, shape: tuple[int, ...], what: str) -> Any:
    try:
        numbers = np.asarray(result, dtype=float)
    except (TypeError, ValueError):
        raise NotYet(f"Return {what}, not a {type(result).__name__}.") from None
    if numbers.shape != shape:
        raise NotYet(f"Return {what}. Yours has shape {numbers.shape}, not {shape}.")
    return numbers


def _expect(found: Any, right: Any, case: str, slips: Mapping[str, Any]) -> None:
    """`slips` has a hint for each wrong result that is easy to come to."""
    if np.allclose(found, right, atol=1e-3):
        return
    hints = [hint for hint, wrong in slips.items() if np.allclose(found, wrong, atol=1e-3)]
    hint = hints[0] if hints else "Work that case out on paper, and compare."
    raise NotYet(f"For {case}, yours gives {np.round(found, 3).tolist()}. {hint}")


def _check_per_class_accuracy(answer: Answer) -> None:
    y_true, y_pred = [0, 0, 0, 0, 0, 1, 1, 1, 1, 2], [0, 0, 0, 0, 1, 1, 0, 0, 2, 2]
    slips = {
        "That is precision. Go by each row's true class, not its predicted one.": [2 / 3, 0.5, 0.5],
        "Divide by the rows of that class, not by all the rows.": [0.4, 0.1, 0.1],
        "Those are counts. Divide each by the rows of its class.": [4, 1, 1],
        "Give fractions from 0 to 1, not percentages.": [80, 25, 100],
        "Look only at the rows that truly belong to the class.": [0.7, 0.6, 0.9],
    }
    found = _numbers(_call(answer, y_true, y_pred), (3,), "one number for each class")
    _expect(found, [0.8, 0.25, 1], f"y_true={y_true} and y_pred={y_pred}", slips)

    y_true, y_pred = [1, 0, 0, 0], [0, 0, 0, 0]
    found = _numbers(_call(answer, y_true, y_pred), (2,), "a number even for a class never chosen")
    _expect(found, [1, 0], f"y_true={y_true} and y_pred={y_pred}", {})


def _check_accuracy_under(answer: Answer) -> None:
    slips = {
        "That is balanced accuracy. A common class should count for more.": 0.5,
        "That is how many rows are right. What share of the rows is it?": 78,
        "Divide by the number of rows, not of classes.": 26,
    }
    for per_class, counts, right in (([0.9, 0.4, 0.2], [80, 10, 10], 0.78), ([1, 0], [1, 3], 0.25)):
        found = _numbers(_call(answer, per_class, counts), (), "one number")
        _expect(found, right, f"per_class={per_class} and counts={counts}", slips)


def _check_adjust(answer: Answer) -> None:
    logits, counts = [[2.0, 1.0, 0.0], [0.0, 0.0, 3.0]], [900, 90, 10]
    found = _numbers(_call(answer, logits, counts), (2, 3), "logits in the shape that you got")
    # Adding one number to a whole row changes no decision, so only the gaps are checked.
    gaps = found[:, 1:] - found[:, :1]
    slips = {
        "The common classes gained. Check the sign.": [[-3.303, -6.5], [-2.303, -1.5]],
        "Logits are logarithms, so the prior must be one too.": [[-0.19, -1.11], [0.81, 3.89]],
        "Use the natural logarithm, as softmax does.": [[0, -0.046], [1, 4.954]],
        "No class has moved against another.": [[-1, -2], [0, 3]],
    }
    case = f"logits={logits} and counts={counts}, as each class's lead over class 0"
    _expect(gaps, [[1.303, 2.5], [2.303, 7.5]], case, slips)


def _check_split_and_smote(answer: Answer) -> None:
    # Each row has a column to itself, so a blend shows which rows it was made from.
    X, y = np.eye(240), np.array([0, 0, 0, 0, 0, 1] * 40)
    result = _call(answer, X, y)
    parts = [np.asarray(part) for part in result] if isinstance(result, tuple | list) else []
    if [part.ndim for part in parts] != [2, 2, 1, 1]:
        raise NotYet("Return X_train, X_test, y_train, y_test, in that order.")
    X_train, X_test, y_train, y_test = parts
    if (len(X_train), len(X_test)) != (len(y_train), len(y_test)) or not len(y_test):
        raise NotYet("Each X needs some rows, and a y of the same length.")
    if (np.count_nonzero(X_test, axis=1) != 1).any():
        raise NotYet("Some test rows are SMOTE's inventions. A test set holds only real rows.")
    if X_train[:, X_test.any(axis=0)].any():
        raise NotYet("Some training rows were made from test rows. SMOTE must never see those.")
    if abs(np.mean(y_test) - np.mean(y)) > 0.01:
        raise NotYet("The test rows should keep the data's class mix. Split with `stratify=y`.")
    if np.mean(y_train) != 0.5 or np.count_nonzero(X_train, axis=1).max() < 2:
        raise NotYet("The training rows should still be balanced by SMOTE.")


def _check_threshold_for_recall(answer: Answer) -> None:
    scores = np.array([0.35, 0.9, 0.05, 0.6, 0.2, 0.8, 0.45, 0.1, 0.7, 0.35, 0.3, 0.02])
    is_positive = np.array([1, 1, 0, 0, 1, 0, 1, 0, 1, 1, 0, 0], dtype=bool)
    positives = scores[is_positive]
    for recall in (0.8, 0.5, 0.4, 0.1, 1.0):
        threshold = _numbers(_call(answer, is_positive, scores, recall), (), "one number")
        threshold = threshold.round(9)  # 0.3499999999999999 is the right answer, 0.35
        case = (
            f"The positives score {sorted(positives.tolist())}. Asked for a recall of {recall}, "
            f"yours gives {threshold:.3g}"
        )
        caught = np.mean(positives >= threshold)
        if caught < recall:
            raise NotYet(f"{case}, which catches only {caught:.0%} of them.")
        if np.mean(positives > threshold) >= recall:
            raise NotYet(f"{case}. A higher threshold would still catch enough.")


CHECKS: dict[str, Callable[[Answer], None]] = {
    "per_class_accuracy": _check_per_class_accuracy,
    "accuracy_under": _check_accuracy_under,
    "adjust": _check_adjust,
    "split_and_smote": _check_split_and_smote,
    "threshold_for_recall": _check_threshold_for_recall,
}
