"""Prices, as a user gives them. `analysis/decisions/pricing.py` matches them to the classes."""

import csv
import io
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from longtail.errors import InputError
from longtail.names import plain_spelling
from longtail.text import quoted

HIGHEST_PRICE = 1e15
REVIEW = "review"
Price = float | str
"""One price for all the rows, or the name of a column with a price for each."""


class ErrorPrices(NamedTuple):
    """The prices of a miss and of a false alarm, and of sending a case to a person."""

    miss: Price
    alarm: Price
    review: Price | None = None

    @property
    def given(self) -> dict[str, Price]:
        """The prices by name, less a review that has none."""
        return {name: price for name, price in self._asdict().items() if price is not None}

    @property
    def columns(self) -> list[str]:
        """The columns that hold prices by row."""
        return list(dict.fromkeys(price for price in self if isinstance(price, str)))

    @property
    def flat(self) -> bool:
        """Whether they are two plain numbers, which one threshold can serve."""
        return self.review is None and not self.columns


@dataclass(frozen=True)
class PriceTable:
    """What each action (across) costs when a case is truly of each class (down).

    >>> table = PriceTable(("ok", "fraud"), ("ok", "fraud", "review"), ((0, 1, 0.2), (20, 0, 0.2)))
    >>> print(table.as_text())
    ,ok,fraud,review
    ok,0,1,0.2
    fraud,20,0,0.2
    >>> PriceTable.from_text(table.as_text()) == table
    True
    """

    classes: tuple[str, ...]
    actions: tuple[str, ...]
    cells: tuple[tuple[float, ...], ...]

    def __post_init__(self) -> None:
        if len(self.actions) < 2 or any(len(row) != len(self.actions) for row in self.cells):
            raise InputError(
                "The prices need a row for each true class, named in the first column, and then a "
                "column for each of at least two actions."
            )
        for kind, names in (("row", self.classes), ("column", self.actions)):
            if "" in names:
                raise InputError(f"The prices have a {kind} with no name. Name it, or remove it.")
            if repeated := [name for name, times in Counter(names).items() if times > 1]:
                raise InputError(f"The prices have more than one {kind} for {quoted(repeated)}.")
        for truth, row in zip(self.classes, self.cells, strict=True):
            for action, price in zip(self.actions, row, strict=True):
                if not 0 <= price < HIGHEST_PRICE:
                    raise InputError(
                        f"The price of {quoted([action])} for a true {quoted([truth])} is "
                        f"{'empty' if price != price else f'{price:g}'}. Give a number from 0 up."
                    )
        if not any(map(any, self.cells)):
            raise InputError("Every price is 0, so no action is better than another.")
        if self._holds_gains():
            raise InputError(
                "Every right answer has a higher price than a wrong one, so these look like gains. "
                "Give costs: in each true class, subtract every gain from the largest."
            )

    def _holds_gains(self) -> bool:
        margins = []
        classes, actions = (list(map(plain_spelling, n)) for n in (self.classes, self.actions))
        for truth, row in zip(classes, self.cells, strict=True):
            of_class = {a: price for a, price in zip(actions, row, strict=True) if a in classes}
            if truth in of_class and len(of_class) > 1:
                margins.append(of_class.pop(truth) - min(of_class.values()))
        return len(margins) > 1 and min(margins) >= 0 and max(margins) > 0

    def as_text(self) -> str:
        """The table as CSV text, as a link holds it."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["", *self.actions])
        for name, row in zip(self.classes, self.cells, strict=True):
            writer.writerow([name, *(f"{price:.15g}" for price in row)])
        return text.getvalue().removesuffix("\n")

    @classmethod
    def from_text(cls, text: str) -> "PriceTable":
        """Read a table from the text that `as_text` gives."""
        try:
            header, *rows = filter(None, csv.reader(io.StringIO(text)))
            cells = tuple(tuple(map(float, row[1:])) for row in rows)
        except (csv.Error, ValueError):
            raise InputError("A table of prices must hold a number in every cell.") from None
        return cls(tuple(row[0] for row in rows), tuple(header[1:]), cells)


Prices = ErrorPrices | PriceTable
