"""The blanks in a lesson's answer, which are filled from the live numbers."""

import math
import re
from dataclasses import dataclass

from longtail.analysis.evaluation.result import Result
from longtail.analysis.metrics.catalogue import METRICS, Metric
from longtail.text import signed
from longtail.wording.changes import comparison_phrase
from longtail.wording.names import called, title
from longtail.wording.verdict import winners

BRACES = re.compile(r"\{([^{}]*)\}")
# An editor may turn the hyphen into a dash, and a space into one that does not break.
_PARTS = re.compile(r"\s*([a-z-]+)\.([a-z_0-9]+)(?:\s+(vs|[-−–—])\s+([a-z-]+))?\s*")
WINNER, NAMES_ONLY = "winner", "winners"


@dataclass(frozen=True)
class Blank:
    """A place in an answer for a live number, or for a winner's name.

    `{model.metric}`, `{model.metric vs other}` in words, or `{model.metric - other}`.

    In place of a model, `winner` gives a phrase in English, and `winners` only the names.
    """

    model: str
    metric_id: str
    in_words: bool = False
    other: str | None = None

    @property
    def metric(self) -> Metric:
        return METRICS[self.metric_id]

    @property
    def remedies(self) -> set[str]:
        return set(filter(None, (self.model, self.other))) - {WINNER, NAMES_ONLY}

    @property
    def names_a_winner(self) -> bool:
        return self.model in (WINNER, NAMES_ONLY)

    def filled(self, result: Result) -> str:
        """The text that takes the blank's place."""
        metric = self.metric
        if self.model == WINNER:
            return winners(result, result.ranking(metric))
        if self.model == NAMES_ONLY:
            return " / ".join(title(result, name) for name in result.ranking(metric).contenders)
        if self.other is None:
            return metric.show(result.value(self.model, metric))
        if self.in_words:
            lead = result.ranking(metric).lead_of(self.model, self.other)
            return comparison_phrase(lead, metric, called(result, self.other))
        difference = result.value(self.model, metric) - result.value(self.other, metric)
        return signed(100 * difference, 1) if metric.percent else signed(difference, 3)


def read_blank(text: str) -> Blank | None:
    """The blank that the text between two braces spells, if it spells one.

    >>> read_blank("post-hoc.mcc - plain")
    Blank(model='post-hoc', metric_id='mcc', in_words=False, other='plain')
    >>> read_blank(" post-hoc.mcc  – plain ") == read_blank("post-hoc.mcc - plain")
    True
    """
    parts = _PARTS.fullmatch(text)
    return parts and Blank(parts[1], parts[2], parts[3] == "vs", parts[4])


def blanks_in(text: str) -> list[Blank]:
    """Every well-formed blank in a text."""
    return list(filter(None, map(read_blank, BRACES.findall(text))))


def fill(answer: str, result: Result, contest: Result) -> str | None:
    """An answer with its blanks filled, or None while a number that it needs is not there.

    A winner comes from `contest`, which lacks `plain` if the page does not rank it.
    """
    texts = {}
    for written in BRACES.findall(answer):
        blank = read_blank(written)
        assert blank
        among = contest if blank.names_a_winner else result
        if not blank.remedies <= set(among.names):
            return None
        if blank.names_a_winner and among.comparison.untrained:
            return None
        values = [among.value(name, blank.metric) for name in blank.remedies]
        if any(map(math.isnan, values)):  # a class that it needs has no test rows
            return None
        texts[written] = blank.filled(among)
    return BRACES.sub(lambda found: texts[found[1]], answer)
