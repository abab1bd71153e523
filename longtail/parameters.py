"""A link's query, and the declaration of one of its parameters."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Generic, TypeVar

from longtail.errors import InputError
from longtail.text import listing, quoted

Query = Mapping[str, Sequence[str]]
T = TypeVar("T")


def last(query: Query, name: str, default: str = "") -> str:
    """A parameter's text. If it is repeated, the last one counts."""
    return query[name][-1] if query.get(name) else default


@dataclass(frozen=True)
class Parameter(Generic[T]):
    """One parameter of a link. A value that makes no sense takes the default, and has a `fault`.

    Attributes:
        parse: from text to a value. It raises `InputError`, with the reason, for any other text.
        repeatable: its repeats are joined with commas.

    >>> rare = number("rare", 0.05, 0.005, 0.5)
    >>> rare.value({"rare": ["0.2"]}), rare.value({"rare": ["2"]}), rare.fault({"rare": ["2"]})
    (0.2, 0.05, "It must be a number from 0.005 to 0.5, not '2'.")
    """

    name: str
    default: T
    parse: Callable[[str], T]
    repeatable: bool = False

    def value(self, query: Query) -> T:
        """The parameter's value in a link, or its default if that makes no sense."""
        try:
            return self._read(query)
        except InputError:
            return self.default

    def fault(self, query: Query) -> str | None:
        """Why the parameter's value in a link makes no sense, if it does not."""
        try:
            self._read(query)
        except InputError as error:
            return error.message
        return None

    def _read(self, query: Query) -> T:
        text = ",".join(query.get(self.name, ())) if self.repeatable else last(query, self.name)
        return self.parse(text) if text else self.default


def faults_in(query: Query, parameters: Iterable[Parameter[Any]]) -> dict[str, str]:
    """Each of these parameters whose value makes no sense, and why."""
    return {each.name: fault for each in parameters if (fault := each.fault(query))}


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A question that names the nearest known word, if one is near."""
    nearest = get_close_matches(word.lower(), list(known), n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else ""


def _known(kind: str, word: str, known: Collection[str]) -> str:
    if word not in known:
        hint = did_you_mean(word, known) or f"Use {listing(known, 12, 'or')}."
        raise InputError(f"There is no {kind} {quoted([word])}. {hint}")
    return word


def choice(
    name: str, options: Collection[str], default: str = "", kind: str = ""
) -> Parameter[str]:
    """A parameter that is one of some ids. A message calls each a `kind`, or else by `name`."""
    return Parameter(name, default, lambda text: _known(kind or name, text, options))


def several(name: str, kind: str, options: Collection[str]) -> Parameter[frozenset[str] | None]:
    """A parameter that is any of some ids, with commas. Each is a `kind`."""

    def parse(text: str) -> frozenset[str]:
        return frozenset(_known(kind, word, options) for word in text.split(",") if word)

    return Parameter(name, None, parse, repeatable=True)


def switch(name: str, default: T) -> Parameter[bool | T]:
    """A parameter that is 1 for on, or 0 for off."""

    def parse(text: str) -> bool:
        if text not in ("0", "1"):
            raise InputError(
                f"It is a switch. Write {name}={int(default is not True)}, or leave it out."
            )
        return text == "1"

    return Parameter(name, default, parse)


def number(name: str, default: T, low: float, high: float = math.inf) -> Parameter[float | T]:
    """A parameter that is a finite number within limits."""

    def parse(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not (math.isfinite(value) and low <= value <= high):
            span = f"from {low:g} " + ("up" if high == math.inf else f"to {high:g}")
            raise InputError(f"It must be a number {span}, not {quoted([text])}.")
        return value

    return Parameter(name, default, parse)
