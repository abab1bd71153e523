"""A truth that is spread over several columns of 0 and 1, one for each class."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np
import pyarrow as pa

from longtail.errors import InputError
from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.columns.checks import holds_bits
from longtail.readers.formats.table import Column, Table
from longtail.readers.predicted.families import named_families
from longtail.text import class_name, quoted


def find_one_hot(table: Table, columns: Sequence[Column], alone: bool) -> dict[Column, str]:
    """Its columns, each with its class.

    `alone` says that the table is a labels file, where no scores can confirm it.
    Beside scores, a category that was spread out as features is one-hot too. So there the scores
    must name the same classes, or the headers must say 'truth'.
    """
    bits = [
        c
        for c in columns
        if holds_bits(c) and c.labels.classes and not headers.says(c.name, headers.SCORE_WORDS)
    ]
    for group in _groups(bits):
        shared, names = _class_names(group)
        members = set(group)
        others = [c for c in columns if c.numeric and c not in members]
        named = any(covered == len(names) for _, covered in named_families(others, names))
        said = headers.truth_tier(shared) is not None
        ones = sum(_bits(column) for column in group)
        if np.mean(ones == 1) > 0.5 and np.max(ones) == 1 and (alone or named or said):
            return dict(zip(group, names, strict=True))
        if np.max(ones) > 1 and (named or (said and len(group) > 2)):
            raise InputError(
                f"{table.place(int(np.argmax(ones > 1)))}: more than one of "
                f"{quoted(c.name for c in group)} is 1. Longtail needs exactly one true class a "
                f"row. To score one of them, name it with `--truth COLUMN`, and its score with "
                f"`--score COLUMN`."
            )
    return {}


def folded(group: Sequence[Column], names: Sequence[str]) -> Column:
    """One column of class names. A row with no 1 has no label."""
    codes = np.full(len(group[0]), len(names))
    for position, column in enumerate(group):
        codes[_bits(column) == 1] = position
    return Column(f"{group[0].name} to {group[-1].name}", pa.array([*names, ""]).take(codes))


def _bits(column: Column) -> Array:
    return column.labels.holds(["1", "True"]).astype(np.int16)


def _groups(bits: Sequence[Column]) -> Iterator[list[Column]]:
    """Those that share a first word, those that share a last word, and then all of them."""
    groups: dict[object, list[Column]] = defaultdict(list)
    for end in (0, -1):
        for column in bits:
            if words := headers.words(column.name):
                groups[end, words[end]].append(column)
    return (group for group in (*groups.values(), list(bits)) if len(group) > 1)


def _shared_start(titles: Sequence[str]) -> str:
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*titles, strict=False))
    return "".join(letters[0] for letters in alike)


def _class_names(group: Sequence[Column]) -> tuple[str, list[str]]:
    """What the headers share, and the rest of each."""
    titles = [column.name for column in group]
    prefix = _shared_start(titles)
    if not all(title[len(prefix) :].isdigit() for title in titles):
        prefix = re.sub(r"[^\W_]+$", "", prefix)  # `crack` and `crease` share no word
    suffix = re.sub(r"^[^\W_]+", "", _shared_start([title[::-1] for title in titles])[::-1])
    names = [class_name(title[len(prefix) : len(title) - len(suffix)]) for title in titles]
    return (prefix + suffix, names) if all(names) else ("", titles)
