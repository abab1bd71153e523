"""Names and numbers as text, for messages, reports and pages."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import reduce
from itertools import accumulate
from typing import Any

# "1,0" is a number from a decimal-comma locale. "1,000" and "1e5" might be anything, so they stay.
_NUMBER = re.compile(
    r"[-+]?(0|[1-9][0-9]{0,17})(\.[0-9]*([eE][-+]?[0-9]{1,2})?|[eE]\+0[0-9]|,0{1,2})?"
)

_WORD = re.compile(r"[^\s_/-]{1,10}[\s_/-]{0,3}|.", re.DOTALL)
"""With the joints that follow it. A long one comes in pieces."""

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
"""Thai, Lao, Japanese and Chinese, which put no spaces between words."""


def listing(items: Iterable[object], limit: int = 6, last: str = "and") -> str:
    """Join items as prose, cutting a long list short."""
    words = [str(item) for item in items]
    if len(words) > limit:
        words = [*words[: limit - 1], f"{len(words) - limit + 1:,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {last} {words[-1]}"


def quoted(items: Iterable[object], limit: int = 6, last: str = "and") -> str:
    """Items in quotes, joined as prose. Long ones are cut, and stay distinct."""
    texts = list(map(str, items))
    shown = [f"'{name}'" for name in short_names(texts[:limit], 60)]
    return listing([*shown, *texts[limit:]], limit, last)


def described(value: object) -> str:
    """A value that was refused, short enough for a message even if it is a whole table."""
    return (
        quoted([value]) if isinstance(value, str | int | float) else f"this {type(value).__name__}"
    )


def shorten(text: str, width: int) -> str:
    """Text with its middle cut out to fit, since names often differ only at one end."""
    if len(text) <= width:
        return text
    kept = (width - 1) // 2
    return f"{text[: width - 1 - kept]}…{text[-kept:]}"


def short_names(names: Sequence[str], width: int) -> list[str]:
    """Labels of about this width. A name that is too long keeps the parts in which it differs.

    >>> short_names(["run_2024_lr0.1_final_scores", "run_2024_lr0.01_final_scores", "svm"], 14)
    ['…lr0.1…', '…lr0.01…', 'svm']
    """
    words = {name: _WORD.findall(name) for name in names if room(name) > width}
    tree: dict[str, Any] = {}
    for each in words.values():
        reduce(lambda branches, word: branches.setdefault(word, {}), [*each, ""], tree)
    shared = set.intersection(*map(set, words.values())) if words else set()
    labels = {name: name for name in names}
    for name, each in words.items():
        # A name is told from every other by its words at the forks of the tree.
        branches = accumulate(each, lambda node, word: node[word], initial=tree)
        forks = [place for place, node in enumerate(branches) if len(node) > 1]
        labels[name] = _differing(each, forks, shared, width) if forks else _fitted(name, width)
    uses = Counter(labels.values())
    for place, (name, label) in enumerate(labels.items(), 1):
        if uses[label] > 1:
            labels[name] = f"{label} #{place}"
    return [labels[name] for name in names]


def room(text: str) -> float:
    """How wide a text is. Capitals, and Chinese, Japanese and Korean letters, take more."""
    return sum(2 if ord(letter) > 0x2E80 else 1.3 if letter.isupper() else 1 for letter in text)


def _fitted(name: str, width: int) -> str:
    candidates = (shorten(name, length) for length in range(width, 2, -1))
    return next((text for text in candidates if room(text) <= width), shorten(name, 3))


def _differing(words: list[str], forks: list[int], shared: set[str], width: int) -> str:
    """The words at the forks, and then as many as fit of those that not every name has."""

    def label(places: set[int]) -> str:
        text = "".join(word if place in places else "…" for place, word in enumerate(words))
        return re.sub(r"[\s_/-]*…+", "…", text)

    kept = {min(place, len(words) - 1) for place in forks}  # a name may end at a fork
    for place in (*range(max(kept) + 1, len(words)), *range(max(kept))):
        if words[place] not in shared:
            if room(label(kept | {place})) > width:
                break
            kept.add(place)
    return label(kept)


def count(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun: '1 seed', '5 seeds'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def rough_duration(seconds: float) -> str:
    """A length of time, no more exact than an estimate deserves.

    >>> [rough_duration(seconds) for seconds in (0.2, 8.4, 43, 100, 3500, 10_000)]
    ['1 second', '8 seconds', '45 seconds', '2 minutes', '58 minutes', '2.8 hours']
    """
    if seconds < 10:
        return count(max(1, round(seconds)), "second")
    if seconds < 90:
        return count(5 * round(seconds / 5), "second")
    if seconds < 90 * 60:
        return count(round(seconds / 60), "minute")
    return f"{seconds / 3600:.1f} hours"


def ordinal(number: int) -> str:
    """A number as a place in an order.

    >>> [ordinal(number) for number in (1, 2, 3, 4, 11, 12, 21)]
    ['1st', '2nd', '3rd', '4th', '11th', '12th', '21st']
    """
    ending = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{'th' if 11 <= number % 100 <= 13 else ending}"


def percent(share: float, digits: int = 1) -> str:
    """A share as a percentage, or a dash when it is undefined."""
    return "–" if share != share else f"{share * 100:.{digits}f}%"


def probability_text(probability: float) -> str:
    """A share of resamples, which cannot show that something never or always happens.

    >>> [probability_text(probability) for probability in (0.0, 0.68, 1.0)]
    ['<1%', '68%', '>99%']
    """
    return (
        "<1%"
        if probability < 0.005
        else ">99%"
        if probability >= 0.995
        else percent(probability, 0)
    )


def signed(number: float, digits: int) -> str:
    """A number with its sign, unless it rounds to 0.

    >>> signed(2.34, 1), signed(-2.34, 1), signed(-0.01, 1), signed(float("nan"), 1)
    ('+2.3', '−2.3', '0.0', '–')
    """
    if number != number:
        return "–"
    size = f"{abs(number):,.{digits}f}"
    return size if not round(number, digits) else f"{'+' if number > 0 else '−'}{size}"


def percent_beside(share: float, target: float) -> str:
    """A percentage with enough digits to tell it from a target that it misses.

    >>> percent_beside(0.06, 0.05), percent_beside(0.00012, 0.0001)
    ('6.0%', '0.012%')
    """
    digits = 1
    while (
        digits < 8
        and abs(share - target) > 1e-9
        and percent(share, digits) == percent(target, digits)
    ):
        digits += 1
    return percent(share, digits)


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
    """Class names in order: as numbers when all are numbers, else as text."""
    distinct = sorted(set(names))
    if all(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", name) for name in distinct):
        distinct.sort(key=Decimal)
    return tuple(distinct)


def printable(text: str) -> str:
    """Users' text with its control characters escaped, which a terminal would obey."""
    return re.sub(
        r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda m: repr(m[0])[1:-1], text
    )
