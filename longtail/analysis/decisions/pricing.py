"""Prices matched to a task's classes: which action is cheapest, and what each row then pays.

Classes are numbered as they are scored here, so with two sides the positive one is 1.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from longtail.analysis.decisions.priors import find_class
from longtail.analysis.metrics.counts import Bill
from longtail.errors import InputError
from longtail.predictions import Array, Cases
from longtail.prices import REVIEW, ErrorPrices, Price, PriceTable
from longtail.text import quoted

TIE = 1e-12
"""Expected costs within this share of each other differ only by rounding."""
Totals = Callable[[Array], Array]
"""Sums a value of each row into (..., classes), under the rows' weights."""


class Pricing(ABC):
    """
    Attributes:
        classes: their names.
        actions: their names. Of equally cheap ones, the first is taken.
        answers: the class that each action names. One that names none has `len(classes)`.
    """

    classes: tuple[str, ...]
    actions: tuple[str, ...]
    answers: Array

    @abstractmethod
    def expected(self, chances: Array, cases: Cases) -> Array:
        """(rows, actions): the price to expect, given each row's (rows, classes) probabilities."""

    @abstractmethod
    def paid(self, cases: Cases, truth: Array, actions: Array) -> Array:
        """By each row."""

    @abstractmethod
    def stakes(self, cases: Cases, truth: Array) -> Array:
        """What each row costs if it gets the worst answer."""

    @abstractmethod
    def _paid_if_always(self, cases: Cases, truth: Array, totals: Totals, true: Array) -> Array:
        """(..., actions): the total if every row got that action. `true` is each class's weight."""

    def cheapest(self, chances: Array, cases: Cases) -> Array:
        expected = self.expected(chances, cases)
        least = expected.min(axis=1, keepdims=True)
        return np.asarray((expected <= least * (1 + TIE)).argmax(axis=1).astype(np.int16))

    def unpaid_bill(self, cases: Cases, truth: Array, totals: Totals) -> Bill:
        """All of a bill that does not depend on the decisions."""
        true = totals(np.ones(len(truth)))
        return Bill(np.zeros(()), self._paid_if_always(cases, truth, totals, true), true.sum(-1))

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
        """Actions such as 'approve' and 'block' have a cost, but are neither right nor wrong."""
        return len(self.queues) < len(self.actions)

    @property
    def names_every_class(self) -> bool:
        """Whether any predicted class has a price."""
        return len(self.actions) - len(self.queues) == len(self.classes)

    @property
    def reviews(self) -> bool:
        """Whether some cases get a class, and others may go to a person."""
        return bool(self.queues) and self.names_classes


class TablePricing(Pricing):
    """
    >>> table = PriceTable(("b", "a"), ("review", "a", "b"), ((1, 9, 0), (1, 0, 4)))
    >>> pricing = TablePricing(table, ("a", "b"), np.arange(2))
    >>> chances = np.array([[0.95, 0.05], [0.5, 0.5], [0.1, 0.9]])
    >>> [pricing.actions[action] for action in pricing.cheapest(chances, None)]
    ['a', 'review', 'b']
    """

    def __init__(self, table: PriceTable, classes: Sequence[str], scored_as: Array) -> None:
        """`classes` are the comparison's own, and `scored_as` gives each its number here."""
        rows = _rows_of(table, classes)
        named = np.array([_class_or_none(action, classes) for action in table.actions])
        _refuse_twins("column", table.actions, named, classes)
        # In class order, so that ties go as they do for the highest score.
        order = np.argsort(named, kind="stable")
        own_order = np.argsort(scored_as)
        self.classes = tuple(classes[index] for index in own_order)
        self.actions = tuple(
            classes[named[each]] if named[each] < len(classes) else table.actions[each]
            for each in order
        )
        self.answers = np.append(scored_as, len(classes))[named[order]].astype(np.int16)
        self.cells: Array = np.array(table.cells)[np.ix_(rows[own_order], order)]

    def expected(self, chances: Array, cases: Cases) -> Array:
        return np.asarray(chances @ self.cells)

    def paid(self, cases: Cases, truth: Array, actions: Array) -> Array:
        return np.asarray(self.cells[truth, actions])

    def stakes(self, cases: Cases, truth: Array) -> Array:
        return np.asarray(self.cells.max(axis=1)[truth])

    def _paid_if_always(self, cases: Cases, truth: Array, totals: Totals, true: Array) -> Array:
        return np.asarray(true @ self.cells)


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


FLAG, CLEAR, SEND = range(3)
"""The actions of `ErrorPricing`. As at a threshold, a tie is flagged."""
_parsed: "WeakKeyDictionary[Cases, dict[str, Array]]" = WeakKeyDictionary()


class ErrorPricing(Pricing):
    """A right answer is free. A wrong one costs the row's miss or alarm, and a review its own."""

    def __init__(self, prices: ErrorPrices, negative: str, positive: str) -> None:
        self.prices, self.classes = prices, (negative, positive)
        review = "send to a person" if REVIEW in self.classes else REVIEW
        self.actions = (positive, negative, review)[: len(prices.given)]
        self.answers = np.array([1, 0, 2], dtype=np.int16)[: len(self.actions)]

    @staticmethod
    def of_rows(price: Price, cases: Cases) -> Array:
        if not isinstance(price, str):
            return np.broadcast_to(price, len(cases))
        known = _parsed.setdefault(cases, {})
        if price not in known:
            known[price] = cases.details_for("`--cost`").prices(price)
        return known[price]

    def stakes(self, cases: Cases, truth: Array) -> Array:
        miss, alarm = (self.of_rows(price, cases) for price in self.prices[:2])
        return np.where(truth == 1, miss, alarm)

    def expected(self, chances: Array, cases: Cases) -> Array:
        negative, positive = chances.T
        miss, alarm, *review = (self.of_rows(price, cases) for price in self.prices.given.values())
        return np.array([negative * alarm, positive * miss, *review]).T

    def paid(self, cases: Cases, truth: Array, actions: Array) -> Array:
        for_errors = self.stakes(cases, truth) * (self.answers[actions] != truth)
        if self.prices.review is None:
            return np.asarray(for_errors)
        return np.where(actions == SEND, self.of_rows(self.prices.review, cases), for_errors)

    def _paid_if_always(self, cases: Cases, truth: Array, totals: Totals, true: Array) -> Array:
        # Flagging everything gets the negatives wrong, and clearing everything the positives.
        answering = totals(self.stakes(cases, truth))
        if self.prices.review is None:
            return answering
        reviewing = totals(self.of_rows(self.prices.review, cases)).sum(-1, keepdims=True)
        return np.concatenate([answering, reviewing], axis=-1)


def bands(pricing: Pricing, cases: Cases) -> list[tuple[float, int]] | None:
    """With two sides: each action that is ever cheapest, and the probability at which it starts.

    None if that depends on the row. An action's expected cost is a line in the positive's
    probability, so the cheapest can change only where two lines cross.

    >>> pricing = ErrorPricing(ErrorPrices(20, 4, 1), "ok", "fraud")
    >>> two_rows = Cases(("ok", "fraud"), np.arange(2))
    >>> [(start, pricing.actions[action]) for start, action in bands(pricing, two_rows)]
    [(0.0, 'ok'), (0.05, 'review'), (0.75, 'fraud')]
    """
    if len(pricing.classes) > 2 or (isinstance(pricing, ErrorPricing) and pricing.prices.columns):
        return None
    at_zero, at_one = pricing.expected(np.eye(2), cases.take(np.zeros(2, dtype=int)))
    slopes = at_one - at_zero
    found = [(0.0, int(np.lexsort((slopes, at_zero))[0]))]
    while len(gaining := np.flatnonzero(at_one < at_one[found[-1][1]])):
        current = found[-1][1]
        crossings = (at_zero[gaining] - at_zero[current]) / (slopes[current] - slopes[gaining])
        soonest = np.lexsort((slopes[gaining], crossings.round(12)))[0]
        found.append((float(crossings[soonest]), int(gaining[soonest])))
    return found
