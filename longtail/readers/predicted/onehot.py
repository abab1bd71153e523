"""A truth that is spread over several columns of 0 and 1, one for each class."""

import re
from collections import defaultdict
from collections.abc import Sequence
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


def find_one_hot(
    table: Table, columns: Sequence[Column], scores: Sequence[Column], is_alone: bool
) -> dict[Column, str]:
    """The one-hot `columns`, each with its class. `is_alone` says that they are a labels file's.

    Beside scores, a category that was spread out as features is one-hot too. So there the scores
    must name the same classes, or the headers must say 'truth'.
    """
    unsaid = (column for column in columns if not headers.says(column.name, headers.SCORE_WORDS))
    bits = [column for column in unsaid if holds_bits(column)]
    scored = {n for f, _ in named_families(scores, [c.name for c in bits])[:1] for n in f.names}
    named_alike = [column for column in bits if column.name in scored]
    for group in (group for group in (named_alike, *_groups(bits), bits) if len(group) > 1):
        shared, names = _class_names(group)
        named = any(covered == len(names) for _, covered in named_families(scores, names))
        said = headers.truth_tier(shared) is not None
        ones = sum(_bits(column) for column in group)
        if np.mean(ones == 1) > 0.5 and np.max(ones) == 1 and (is_alone or named or said):
            return dict(zip(group, names, strict=True))
        if np.max(ones) > 1 and (named or (said and len(group) > 2)):
            raise InputError(
                f"{table.place(int(np.argmax(ones > 1)))}: more than one of "
                f"{quoted(c.name for c in group)} is 1. Longtail needs exactly one true class a "
                f"row. To score one of them, name it with `--truth COLUMN`, and its score with "
                f"`--score COLUMN`."
            )
    return {}


def from_one_hot(group: Sequence[Column], names: Sequence[str]) -> Column:
    """One column of class names from a column of 0 and 1 for each. A row with no 1 has no label."""
    codes = np.full(len(group[0]), len(names))
    for position, column in enumerate(group):
        codes[_bits(column) == 1] = position
    return Column(f"{group[0].name} to {group[-1].name}", pa.array([*names, ""]).take(codes))


def _bits(column: Column) -> Array:
    return column.labels.holds(["1", "True"]).astype(np.int16)


def _groups(bits: Sequence[Column]) -> list[list[Column]]:
    """Those that share a first word, and those that share a last word."""
    groups: dict[object, list[Column]] = defaultdict(list)
    for end in (0, -1):
        for column in bits:
            if words := headers.words(column.name):
                groups[end, words[end]].append(column)
    return list(groups.values())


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
