"""When two spellings name one class."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping
from functools import lru_cache

import numpy as np
import pyarrow as pa

from longtail.notes import Note
from longtail.readers.formats.table import Column, Labels
from longtail.text import class_name, quoted

_AS_DIGITS = {"true": "1", "false": "0"}


def plain_spelling(name: str) -> str:
    """Without letter case, a final full stop or full-width letters, and with 1 for True.

    >>> [plain_spelling(name) for name in ("Yes.", "TRUE", "C++")]
    ['yes', '1', 'c++']
    """
    plain = unicodedata.normalize("NFKC", name).casefold()
    plain = re.sub(r"(?<=\w)[.。]$", "", plain)
    return _AS_DIGITS.get(plain, plain)


class ClassFinder:
    """Finds a class by exact name, else by plain spelling, else ignoring punctuation as R does."""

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


def usual_spellings(
    file: str, names: Collection[str], truth: Labels
) -> tuple[dict[str, str], list[Note]]:
    """Each name's commonest spelling. 'Yes' and 'yes' are one class; 'A' and 'a' may be two."""
    rows = Counter(dict(zip(truth.names, np.bincount(truth.codes).tolist(), strict=False)))
    usual: dict[str, str] = {}
    spelling = {
        name: usual.setdefault(plain_spelling(name) if len(name) > 1 else name, name)
        for name in sorted(names, key=lambda name: (-rows[name], name))
    }
    merged = sorted(name for name in names if spelling[name] != name)
    meant = dict.fromkeys(spelling[name] for name in merged)
    message = f"{quoted(merged)} counted as {quoted(meant)}, being spelt almost alike."
    return spelling, [Note("merged_spellings", message, file=file)] if merged else []


def relabelled(column: Column, new_names: Mapping[str, str]) -> Column:
    """The column with some of its values replaced. The name '' means no label."""
    names = [new_names.get(name, name) for name in column.labels.names]
    if tuple(names) == column.labels.names:
        return column
    return Column(column.name, pa.array(names, pa.string()).take(column.labels.codes))
