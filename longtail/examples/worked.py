"""Worked examples of the metrics, on numbers that the user can edit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from longtail.analysis.evaluation.ranking import ranks
from longtail.analysis.metrics import counts as label
from longtail.analysis.metrics import label_metrics
from longtail.analysis.metrics.catalogue import METRICS
from longtail.analysis.metrics.counts import Counts
from longtail.errors import InputError
from longtail.predictions import Array
from longtail.text import listing, percent


@dataclass(frozen=True, eq=False)
class Working:
    """A solved example: its conclusion, its values and the arithmetic."""

    sentence: str
    values: pd.DataFrame
    """A row for each model or class, and a column for each measure."""
    formulas: list[str]
    """LaTeX, with the numbers put in."""


@dataclass(frozen=True)
class Example:
    """A table of numbers that the user can edit, and the function that works it out."""

    title: str
    story: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    numbers: tuple[tuple[float, ...], ...]
    work: Callable[[tuple[str, ...], Array], Working]
    counts: bool = True
    """Whole counts, as against probabilities."""

    def rows_of(self, numbers: Array) -> tuple[str, ...]:
        """The names of the rows, of which a link may give only the first few."""
        return self.rows[: len(numbers)]

    def solve(self, numbers: Array) -> Working:
        """Work out the example on these numbers, or say which of them cannot be used."""
        for (row, column), value in np.ndenumerate(numbers):
            valid = 0 <= value <= 1e9 and value == round(value) if self.counts else 0 < value <= 1
            if not valid:
                wanted = (
                    "a whole count from 0 up"
                    if self.counts
                    else "a probability above 0 and up to 1"
                )
                raise InputError(
                    f"'{self.columns[column]}' for {self.rows[row]} must be {wanted}, but "
                    f"is {value:g}."
                )
        return self.work(self.rows_of(numbers), numbers)


LOGARITHM = r"\ln {:g}"


def _sum(terms: Array, template: str) -> str:
    return " + ".join(map(template.format, terms))


def _winner(names: tuple[str, ...], values: Array, metric_id: str) -> str:
    metric = METRICS[metric_id]
    best = np.flatnonzero(ranks(values, metric) == 1)
    who = listing(names[index] for index in best)
    return (
        f"{who} {'wins' if len(best) == 1 else 'tie'} on {metric.phrase} "
        f"({metric.show(values[best[0]])})"
    )


def _order(names: tuple[str, ...], values: Array, metric_id: str) -> str:
    """
    >>> _order(("A", "B", "C"), np.array([0.5, 0.9, 0.5]), "accuracy")
    'B > A = C'
    """
    places = ranks(values, METRICS[metric_id])
    tiers = (
        [names[index] for index in np.flatnonzero(places == rank)] for rank in np.unique(places)
    )
    return " > ".join(" = ".join(tier) for tier in tiers)


def _loss(names: tuple[str, ...], probabilities: Array) -> Working:
    accuracy, loss = (probabilities > 0.5).mean(axis=1), np.abs(np.log(probabilities)).mean(axis=1)
    formulas = [
        rf"\text{{loss}}_{name} = -\tfrac1{len(row)}({_sum(row, LOGARITHM)}) = {value:.3f}"
        for name, row, value in zip(names, probabilities, loss, strict=True)
    ]
    sentence = f"{_winner(names, accuracy, 'accuracy')}, and {_winner(names, loss, 'log_loss')}."
    return Working(
        sentence, pd.DataFrame({"Accuracy": accuracy, "Log loss": loss}, names), formulas
    )


def _two_classes(names: tuple[str, ...], numbers: Array, what: tuple[str, str]) -> Counts:
    """From rows of (TP, FN, FP, TN)."""
    for name, row in zip(names, numbers, strict=True):
        for side, total in zip(what, (row[:2].sum(), row[2:].sum()), strict=True):
            if not total:
                raise InputError(f"{name} has no {side} at all. Give it at least one.")
    return Counts.of_confusion(numbers[:, ::-1].reshape(-1, 2, 2))


def _digits(names: tuple[str, ...], numbers: Array) -> Working:
    counts = _two_classes(names, numbers, ("8s", "9s"))
    accuracy, balanced = label_metrics.accuracy(counts), label_metrics.balanced_accuracy(counts)
    formulas = [
        r"\text{accuracy} = \frac{TP + TN}{TP + FN + FP + TN}, \quad "
        r"\text{balanced} = \frac12\left(\frac{TP}{TP + FN} + \frac{TN}{TN + FP}\right)"
    ]
    formulas += [
        rf"\text{{accuracy}}_{name} = \frac{{{tp} + {tn}}}{{{tp + fn + fp + tn}}} = {a:.3f}, \quad "
        rf"\text{{balanced}}_{name} = \frac12\left(\frac{{{tp}}}{{{tp + fn}}} + "
        rf"\frac{{{tn}}}{{{tn + fp}}}\right) = {b:.3f}"
        for name, (tp, fn, fp, tn), a, b in zip(
            names, numbers.astype(int), accuracy, balanced, strict=True
        )
    ]
    sentence = (
        f"{_winner(names, accuracy, 'accuracy')}, and "
        f"{_winner(names, balanced, 'balanced_accuracy')}."
    )
    return Working(
        sentence,
        pd.DataFrame({"Accuracy": accuracy, "Balanced accuracy": balanced}, names),
        formulas,
    )


def _odd(names: tuple[str, ...], numbers: Array) -> Working:
    counts = _two_classes(names, numbers, ("odd digits", "even digits"))
    measures = (label.class_precision, label.class_recall, label.class_f)
    precision, recall, f1 = (measure(counts)[:, 1] for measure in measures)
    accuracy = label_metrics.accuracy(counts)
    formulas = [
        r"\text{precision } P = \frac{TP}{TP + FP}, \quad \text{recall } R = \frac{TP}{TP + FN}, "
        r"\quad F_1 = \frac{2}{1/P + 1/R} = \frac{2PR}{P + R} \ \text{(harmonic mean)}"
    ]
    formulas += [
        rf"P_{name} = \frac{{{tp}}}{{{tp} + {fp}}} {'=' if tp + fp else ':='} {p:.3f}, \quad "
        rf"R_{name} = \frac{{{tp}}}{{{tp} + {fn}}} = {r:.3f}, \quad "
        rf"F_{{1,{name}}} = \frac{{2 \cdot {p:.3f} \cdot {r:.3f}}}{{{p:.3f} + {r:.3f}}} "
        rf"{'=' if tp else ':='} {f:.3f}"
        for name, (tp, fn, fp, _), p, r, f in zip(
            names, numbers.astype(int), precision, recall, f1, strict=True
        )
    ]
    values = pd.DataFrame(
        {"Accuracy": accuracy, "Precision": precision, "Recall": recall, "F1": f1}, names
    )
    sentence = (
        f"Accuracy ranks them {_order(names, accuracy, 'accuracy')}, and F1 ranks them "
        f"{_order(names, f1, 'f1')}."
    )
    return Working(sentence, values, formulas)


def _f1_in_full(name: str, tp: float, fp: float, fn: float) -> str:
    def fraction(top: str, bottom: str, part: float, whole: float) -> str:
        equals = f"= {part / whole:.2f}" if whole else ":= 0"
        return rf"\frac{{{top}}}{{{bottom}}} {equals}"

    hits, twice = f"{tp:.0f}", rf"2 \cdot {tp:.0f}"
    precision = fraction(hits, f"{hits} + {fp:.0f}", tp, tp + fp)
    recall = fraction(hits, f"{hits} + {fn:.0f}", tp, tp + fn)
    f1 = fraction(twice, f"{twice} + {fp:.0f} + {fn:.0f}", 2 * tp, 2 * tp + fp + fn)
    return rf"\text{{{name}: }} P = {precision}, \quad R = {recall}, \quad F_1 = {f1}"


def _animals(names: tuple[str, ...], matrix: Array) -> Working:
    if not matrix.any():
        raise InputError("Every count is 0. Give at least one animal.")
    counts = Counts.of_confusion(matrix)
    f1, present = label.class_f(counts), counts.true > 0
    macro, micro = float(label.macro(f1, counts)), float(label_metrics.accuracy(counts))
    true_positives = counts.hits
    cells = np.array(
        [true_positives, counts.predicted - true_positives, counts.true - true_positives]
    )
    formulas = [
        r"F_1 = \frac{2PR}{P + R} = \frac{2\,TP}{2\,TP + FP + FN}",
        *(
            _f1_in_full(name, *each)
            for name, each in zip(names, cells.T, strict=True)
            if each.any()
        ),
        rf"\text{{macro F1}} = \tfrac1{present.sum()}({_sum(f1[present], '{:.2f}')}) = {macro:.2f}",
        r"\text{pooled: }"
        + r", \quad ".join(
            f"{symbol} = {_sum(row, '{:.0f}')} = {row.sum():.0f}"
            for symbol, row in zip(("TP", "FP", "FN"), cells, strict=True)
        ),
        _f1_in_full("micro", *cells.sum(axis=1)) + r" \quad = \text{accuracy}",
    ]
    largest = int(counts.true.argmax())
    sentence = (
        f"Macro F1 is {macro:.2f} and counts each class once. Micro F1 is {micro:.2f} and "
        "counts each "
        f"animal once, so {names[largest]} has "
        f"{percent(counts.true[largest] / matrix.sum(), 0)} of the say."
    )
    return Working(
        sentence, pd.DataFrame({"F1": [*f1, macro, micro]}, [*names, "macro", "micro"]), formulas
    )


def _four_counts(*plain: str) -> tuple[str, ...]:
    """The columns' headings: the field's name, its symbol, and what it is here."""
    names = ("true positives", "false negatives", "false positives", "true negatives")
    parts = zip(("TP", "FN", "FP", "TN"), names, plain, strict=True)
    return tuple(f"{symbol}: {name} ({here})" for symbol, name, here in parts)


_PROBABILITIES = (
    "Each number is the probability that the model gave the true class. Above 0.5 is right."
)
EXAMPLES = {
    "digits": Example(
        "Ninety 9s, ten 8s",
        "The 8s are the positives. At first A always says 9, and B tries.",
        ("A", "B"),
        _four_counts("8s right", "8s wrong", "9s wrong", "9s right"),
        ((0, 10, 0, 90), (8, 2, 10, 80)),
        _digits,
    ),
    "odd": Example(
        "Precision, recall, F1",
        "Each model looks for the odd digits among mostly even ones.",
        ("A", "B", "C", "D"),
        _four_counts("caught", "missed", "false alarms", "cleared"),
        ((0, 10, 0, 90), (9, 1, 10, 80), (7, 3, 6, 84), (8, 2, 2, 88)),
        _odd,
    ),
    "animals": Example(
        "Macro or micro",
        "Rows are the true animal, and columns are what the model said.",
        ("dog", "cat", "mouse", "horse"),
        ("dog", "cat", "mouse", "horse"),
        ((6, 1, 0, 0), (1, 7, 0, 0), (0, 0, 40, 0), (3, 1, 0, 7)),
        _animals,
    ),
    "same-accuracy": Example(
        "Same accuracy, other loss",
        _PROBABILITIES,
        ("A", "B"),
        ("case 1",),
        ((0.55,), (0.95,)),
        _loss,
        False,
    ),
    "lower-loss": Example(
        "Lower loss, lower accuracy",
        _PROBABILITIES,
        ("A", "B"),
        ("case 1", "case 2", "case 3", "case 4"),
        ((0.55,) * 4, (0.99, 0.99, 0.99, 0.45)),
        _loss,
        False,
    ),
}
