"""When two spellings name one class, or one column. Files, options and links all go by these."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache

from longtail.text import class_name

_AS_DIGITS = {"true": "1", "false": "0"}


def plain_spelling(name: str) -> str:
    """A name without letter case, quotes, a final stop or full-width letters, and 1 for True.

    >>> [plain_spelling(name) for name in ("Yes.", "**No**", "TRUE", "C++")]
    ['yes', 'no', '1', 'c++']
    """
    plain = unicodedata.normalize("NFKC", name).casefold()
    plain = re.sub(r"""^(["'*`]+)(\w.*)\1$""", r"\2", plain)
    plain = re.sub(r"(?<=\w)[.。!]$", "", plain)
    return _AS_DIGITS.get(plain, plain)


class ClassFinder:
    """Finds a class by exact name, else by plain spelling, else ignoring punctuation as R does.

    >>> find = ClassFinder(["True", "False", "big cat"])
    >>> find("1.0"), find("Big.Cat"), find("dog")
    ('True', 'big cat', None)
    """

    def __init__(self, classes: Collection[str]) -> None:
        self._forms: list[dict[str, str | None]] = [{}, {}, {}, {}]
        for name in filter(None, classes):
            for known, form in zip(self._forms, _forms(name), strict=True):
                known[form] = None if form in known else name

    def __call__(self, text: str) -> str | None:
        pairs = zip(self._forms, _forms(class_name(text)), strict=True)
        return next((known[form] for known, form in pairs if form in known), None)


@lru_cache(maxsize=8192)
def _forms(name: str) -> tuple[str, str, str, str]:
    plain = plain_spelling(name)
    return name, name.casefold(), plain, re.sub(r"(?<=\w)[\W_](?=\w)", " ", plain)


def loosest_spelling(name: str) -> str:
    """What any two names that a `ClassFinder` may match have in common."""
    return _forms(class_name(name))[-1]


def places_of_header(name: str, headers: Sequence[str]) -> list[int]:
    """The places of the headers that are `name`: exactly, else but for case and stray spaces.

    >>> places_of_header(" score", ["id", "Score"])
    [1]
    """
    exact = [place for place, header in enumerate(headers) if header == name]
    caseless = name.strip().casefold()
    return exact or [place for place, header in enumerate(headers) if header.casefold() == caseless]
