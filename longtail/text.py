"""Names and numbers as text, for messages, reports and pages."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

# "1,0" is a number from a decimal-comma locale. "1,000" and "1e5" might be anything, so they stay.
_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]{0,17})(\.[0-9]*([eE][-+]?[0-9]{1,2})?|,0{1,2})?")


def listing(items: Iterable[object], limit: int = 6, last: str = "and") -> str:
    """Join items as prose, cutting a long list short."""
    words = [str(item) for item in items]
    if len(words) > limit:
        words = [*words[: limit - 1], f"{len(words) - limit + 1:,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {last} {words[-1]}"


def quoted(items: Iterable[object], limit: int = 6, last: str = "and") -> str:
    """Like `listing`, with each item in quotes."""
    return listing((f"'{shorten(str(item), 60)}'" for item in items), limit, last)


def shorten(text: str, width: int) -> str:
    """Cut out the middle, since names often differ only at one end."""
    if len(text) <= width:
        return text
    kept = (width - 1) // 2
    return f"{text[: width - 1 - kept]}…{text[-kept:]}"


def count(number: int, noun: str, plural: str | None = None) -> str:
    """'1 seed', '5 seeds'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float, digits: int = 1) -> str:
    """A share as a percentage, or a dash when it is undefined."""
    return "–" if share != share else f"{share * 100:.{digits}f}%"


def share_text(share: float) -> str:
    """A share with as many digits as it takes to tell it from 0 and from 1."""
    digits = 1
    while digits < 12 and 0 < min(share, 1 - share) * 100 < 10.0**-digits:
        digits += 1
    return f"{share * 100:.{digits}f}".rstrip("0").rstrip(".") + "%"


def class_name(value: object) -> str:
    """One spelling for each class, so that 1, 1.0 and 1.000e+00 are the same.

    A zero-padded code such as 007 is a name, and keeps its zeros.
    """
    name = unicodedata.normalize("NFC", str(value)).strip()
    if name.casefold() in ("true", "false"):
        return name.capitalize()
    if _NUMBER.fullmatch(name):
        number = Decimal(name.replace(",", "."))
        return str(int(number)) if number == int(number) else format(number.normalize(), "f")
    return name


def sorted_classes(names: Iterable[str]) -> tuple[str, ...]:
    """As numbers when all are numbers, else as text."""
    distinct = sorted(set(names))
    if all(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", name) for name in distinct):
        distinct.sort(key=Decimal)
    return tuple(distinct)


def printable(text: str) -> str:
    """Control characters in users' text would be commands to the terminal."""
    return re.sub(
        r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda m: repr(m[0])[1:-1], text
    )
