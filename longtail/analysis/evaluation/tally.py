"""What a threshold does, in whole cases."""

from collections.abc import Sequence
from dataclasses import dataclass

from longtail.analysis.metrics.counts import Counts

MOST_CASES = 10**9


@dataclass(frozen=True)
class Tally:
    caught: int
    missed: int
    alarms: int
    cleared: int

    @property
    def cases(self) -> int:
        return self.caught + self.missed + self.alarms + self.cleared


def tally(caught: float, missed: float, alarms: float, rows: int | None = None) -> Tally:
    """From shares of all cases. `rows` is the number of test rows, if they are not reweighted.

    Reweighted rows are no whole cases. Those are counted out of a round number, large enough that
    the counts give the same recall, precision and specificity as the shares do.

    >>> tally(0.00145, 0.00855, 0.02)
    Tally(caught=145, missed=855, alarms=2000, cleared=97000)
    """
    if rows:
        return _rounded(caught, missed, alarms, rows)
    positives = caught + missed
    cases = 1000
    while 0 < min(positives, 1 - positives) * cases < 1000 - 1e-6 and cases < MOST_CASES:
        cases *= 10
    exact = _rates(caught, missed, alarms, 1 - positives - alarms)
    while True:
        found = _rounded(caught, missed, alarms, cases)
        rates = _rates(found.caught, found.missed, found.alarms, found.cleared)
        if cases >= MOST_CASES or all(
            abs(a - b) <= 5e-4 for a, b in zip(rates, exact, strict=True)
        ):
            return found
        cases *= 10


def along_a_slider(stops: Sequence[Sequence[float]], rows: int | None) -> list[Tally]:
    """The same for each stop's three shares, but out of one number, so that no count jumps tenfold.

    Only a stop that needs more than a million cases keeps a number of its own.

    >>> [each.cases for each in along_a_slider([(0.05, 0.05, 0.1), (1.5e-4, 0.09985, 1e-4)], None)]
    [100000, 100000]
    """
    alone = [tally(caught, missed, alarms, rows) for caught, missed, alarms in stops]
    shared = min(max(each.cases for each in alone), 10**6)
    return [
        own if own.cases >= shared else _rounded(caught, missed, alarms, shared)
        for own, (caught, missed, alarms) in zip(alone, stops, strict=True)
    ]


def tally_counts(counts: Counts, rows: int | None) -> Tally:
    caught = float(counts.hits[1])
    return tally(caught, float(counts.true[1]) - caught, float(counts.predicted[1]) - caught, rows)


def _rounded(caught: float, missed: float, alarms: float, cases: int) -> Tally:
    positives = round((caught + missed) * cases)
    found = min(round(caught * cases), positives)
    false = min(round(alarms * cases), cases - positives)
    return Tally(found, positives - found, false, cases - positives - false)


def _rates(caught: float, missed: float, alarms: float, cleared: float) -> list[float]:
    pairs = ((caught, missed), (caught, alarms), (cleared, alarms))
    return [right / (right + wrong) if right + wrong > 1e-12 else 0.0 for right, wrong in pairs]
