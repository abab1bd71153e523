"""Prices matched to a task's classes: which action is cheapest, and what each row then pays.

Classes are numbered as they are scored here, so with two sides the positive one is 1.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from longtail.analysis.decisions.priors import find_class
from longtail.analysis.metrics.counts import TotalCost
from longtail.errors import InputError
from longtail.predictions import Array, Cases
from longtail.prices import REVIEW, ErrorPrices, PriceTable
from longtail.text import quoted

TIE = 1e-12
"""Expected costs within this share of each other differ only by rounding."""
Totals = Callable[[Array], Array]
"""Sums a value of each row into (..., classes), under the rows' weights."""


@dataclass(frozen=True, eq=False)
class Pricing:
    """A cost matrix of true classes by actions, some of whose cells may vary by row.

    Attributes:
        classes: their names.
        actions: their names. Of equally cheap ones, the first is taken.
        answers: the class that each action names. One that names none has `len(classes)`.
        fixed: (classes, actions): the prices that are the same in every row.
        by_row: for each column of prices, a matrix with 1 in the cells that it prices.

    >>> table = PriceTable(("b", "a"), ("review", "a", "b"), ((1, 9, 0), (1, 0, 4)))
    >>> pricing = Pricing.of_table(table, ("a", "b"), np.arange(2))
    >>> probabilities = np.array([[0.95, 0.05], [0.5, 0.5], [0.1, 0.9]])
    >>> [pricing.actions[action] for action in pricing.cheapest(probabilities, None)]
    ['a', 'review', 'b']
    """

    classes: tuple[str, ...]
    actions: tuple[str, ...]
    answers: Array
    fixed: Array
    by_row: Mapping[str, Array] = field(default_factory=dict)

    @classmethod
    def of_table(cls, table: PriceTable, classes: Sequence[str], scored_as: Array) -> "Pricing":
        """The pricing of a user's table, matched to the comparison's `classes`.

        `scored_as` gives each class its number here.
        """
        rows = _rows_of(table, classes)
        named = np.array([_class_or_none(action, classes) for action in table.actions])
        _refuse_twins("column", table.actions, named, classes)
        # In class order, so that ties go as they do for the highest score.
        order = np.argsort(named, kind="stable")
        own_order = np.argsort(scored_as)
        return cls(
            classes=tuple(classes[index] for index in own_order),
            actions=tuple(
                classes[named[each]] if named[each] < len(classes) else table.actions[each]
                for each in order
            ),
            answers=np.append(scored_as, len(classes))[named[order]].astype(np.int16),
            fixed=np.array(table.cells, dtype=float)[np.ix_(rows[own_order], order)],
        )

    @classmethod
    def of_errors(cls, prices: ErrorPrices, negative: str, positive: str) -> "Pricing":
        """The pricing of two sides. A right answer is free, and a tie is flagged."""
        review = "send to a person" if REVIEW in (negative, positive) else REVIEW
        actions = (positive, negative, review)[: len(prices.given)]
        fixed = np.zeros((2, len(actions)))
        by_row = {column: fixed.copy() for column in prices.columns}
        cells: dict[str, Any] = {"alarm": np.s_[0, 0], "miss": np.s_[1, 1], "review": np.s_[:, 2:]}
        for name, price in prices.given.items():
            if isinstance(price, str):
                by_row[price][cells[name]] = 1
            else:
                fixed[cells[name]] = price
        answers = np.array([1, 0, 2], dtype=np.int16)[: len(actions)]
        return cls((negative, positive), actions, answers, fixed, by_row)

    def _terms(self, cases: Cases) -> Iterator[tuple[Array, Array]]:
        """Each column's prices, and the cells that they go in."""
        return ((cases.prices(column), cells) for column, cells in self.by_row.items())

    def expected(self, probabilities: Array, cases: Cases) -> Array:
        """The expected cost of each action for each row, given its class probabilities."""
        # Worked out with the rows last, since NumPy is slow along an axis of two or three.
        expected = self.fixed.T @ probabilities.T
        for prices, cells in self._terms(cases):
            expected += prices * (cells.T @ probabilities.T)
        return np.asarray(expected.T)

    def cheapest(self, probabilities: Array, cases: Cases) -> Array:
        """Each row's action of least expected cost."""
        expected = self.expected(probabilities, cases)
        least = expected.min(axis=1, keepdims=True)
        return np.asarray((expected <= least * (1 + TIE)).argmax(axis=1).astype(np.int16))

    def paid(self, cases: Cases, truth: Array, actions: Array) -> Array:
        """What each row costs, given its action."""
        cell = truth.astype(np.intp) * len(self.actions) + actions
        paid = self.fixed.take(cell)
        for prices, cells in self._terms(cases):
            paid += prices * cells.take(cell)
        return np.asarray(paid)

    def error_costs(self, cases: Cases, truth: Array) -> Array:
        """What each row costs if it is put on the wrong one of two sides."""
        return self.paid(cases, truth, self.naming(1 - truth))

    def constant_costs(self, cases: Cases, totals: Totals) -> TotalCost:
        """The parts of a total cost that do not depend on the decisions."""
        true = totals(np.ones(len(cases)))
        if_always = true @ self.fixed
        for prices, cells in self._terms(cases):
            if_always += totals(prices) @ cells
        return TotalCost(np.zeros(()), if_always, true.sum(-1))

    def naming(self, decided: Array) -> Array:
        """The actions that name these classes."""
        return np.asarray(np.argsort(self.answers)[decided])

    @property
    def queues(self) -> list[str]:
        """The actions that are no class, and so send a case to a person."""
        pairs = zip(self.actions, self.answers, strict=True)
        return [action for action, answer in pairs if answer == len(self.classes)]

    @property
    def names_classes(self) -> bool:
        """Whether any action is a class, as 'approve' and 'block' are not."""
        return len(self.queues) < len(self.actions)

    @property
    def names_every_class(self) -> bool:
        """Whether any predicted class has a price."""
        return len(self.actions) - len(self.queues) == len(self.classes)

    @property
    def reviews(self) -> bool:
        """Whether some cases get a class, and others may go to a person."""
        return bool(self.queues) and self.names_classes


def _class_or_none(name: str, classes: Sequence[str]) -> int:
    try:
        return find_class(name, classes, "`--cost`")
    except InputError:
        return len(classes)


def _rows_of(table: PriceTable, classes: Sequence[str]) -> Array:
    """The table's row for each class."""
    named = np.array([_class_or_none(name, classes) for name in table.classes])
    _refuse_twins("row", table.classes, named, classes)
    missing = [name for index, name in enumerate(classes) if index not in named]
    strange = [
        name for name, index in zip(table.classes, named, strict=True) if index == len(classes)
    ]
    if missing:
        instead = f" They have {quoted(strange)}, which no model knows." if strange else ""
        raise InputError(
            f"The prices have no row for {quoted(missing, last='or')}.{instead} Give a row for "
            "each true class, named in the first column."
        )
    if strange:
        raise InputError(
            f"The prices have a row for {quoted(strange)}, but the classes are "
            f"{quoted(classes, 14)}. True classes go down the table, and actions across."
        )
    return np.argsort(named)


def _refuse_twins(kind: str, names: Sequence[str], named: Array, classes: Sequence[str]) -> None:
    for index in np.flatnonzero(np.bincount(named)[: len(classes)] > 1):
        twins = quoted(np.array(names)[named == index])
        raise InputError(f"The prices have more than one {kind} for one class: {twins}.")


def bands(pricing: Pricing) -> list[tuple[float, int]] | None:
    """Each action that is ever cheapest for two sides, and the probability at which it starts.

    None if that depends on the row. An action's expected cost is a line in the positive's
    probability, so the cheapest can change only where two lines cross.

    >>> pricing = Pricing.of_errors(ErrorPrices(20, 4, 1), "ok", "fraud")
    >>> [(start, pricing.actions[action]) for start, action in bands(pricing)]
    [(0.0, 'ok'), (0.05, 'review'), (0.75, 'fraud')]
    """
    if len(pricing.classes) > 2 or pricing.by_row:
        return None
    at_zero, at_one = pricing.fixed
    slopes = at_one - at_zero
    found = [(0.0, int(np.lexsort((slopes, at_zero))[0]))]
    while len(gaining := np.flatnonzero(at_one < at_one[found[-1][1]])):
        current = found[-1][1]
        crossings = (at_zero[gaining] - at_zero[current]) / (slopes[current] - slopes[gaining])
        soonest = np.lexsort((slopes[gaining], crossings.round(12)))[0]
        found.append((float(crossings[soonest]), int(gaining[soonest])))
    return found
