"""Matching columns to classes by name: `proba_cat`, `P (pet=cat)` and bare `cat` all name `cat`."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from longtail.names import ClassFinder, loosest_spelling
from longtail.readers import headers
from longtail.readers.columns.checks import sums_to_one
from longtail.readers.formats.table import Column
from longtail.text import class_name


def _splits(header: str) -> Iterator[tuple[str, str, str]]:
    """Each way to read a header as a prefix, a class name and a suffix, longest names first."""
    boundary = r"(?<=[\W_])|(?<=[^\W\d])(?=\d)|(?<=[a-z])(?=[A-Z])"
    starts = [0, *(match.start() for match in re.finditer(boundary, header))][:12]
    ends = [
        len(header),
        *(match.start() for match in re.finditer(rf"[\W_]|{headers.UNSPACED}", header)),
    ][-12:]
    spans = {(a, b) for a in starts for b in (len(header), *ends) if a < b}
    for start, end in sorted(spans, key=lambda span: (span[0] - span[1], span[0])):
        yield header[:start].casefold(), header[start:end], header[end:].casefold()


@dataclass(frozen=True, eq=False)
class Family:
    """Columns that hold one model's score for each class."""

    title: str
    """What the headers share, such as `proba_`."""
    columns: tuple[Column, ...]
    names: tuple[str, ...]
    """What each column calls its class."""

    def in_order(self, places: Sequence[int]) -> "Family":
        """The same family, with its columns in this order."""
        columns = tuple(self.columns[place] for place in places)
        return Family(self.title, columns, tuple(self.names[place] for place in places))

    @property
    def sums_to_one(self) -> bool:
        return sums_to_one(self.columns)

    @property
    def is_numbered(self) -> bool:
        return all(name.isdigit() for name in self.names)

    @property
    def says_scores(self) -> bool:
        return headers.says(self.title, headers.SCORE_WORDS)


def named_families(columns: Sequence[Column], classes: Collection[str]) -> list[tuple[Family, int]]:
    """The families that name any of `classes`, each with how many. The fullest come first."""
    find = ClassFinder(classes)
    matched: dict[tuple[str, str], list[tuple[Column, str]]] = defaultdict(list)
    for column in columns:
        for prefix, middle, suffix in _splits(column.name):
            if (name := find(middle)) is not None:
                matched[prefix, suffix].append((column, name))
    coverage = {affixes: len({name for _, name in pairs}) for affixes, pairs in matched.items()}
    most = max(coverage.values(), default=0)
    found = []
    taken: set[Column] = set()
    for prefix, suffix in sorted(matched, key=lambda a: (-coverage[a], len(a[0] + a[1]))):
        pairs = matched[prefix, suffix]
        if 2 * coverage[prefix, suffix] < most or not taken.isdisjoint(
            column for column, _ in pairs
        ):
            continue
        named = dict(pairs)
        named |= _untested_classes(columns, named, prefix, suffix)
        taken |= {column for column, _ in pairs}
        members = tuple(column for column in columns if column in named)
        family = Family(prefix + suffix, members, tuple(named[column] for column in members))
        found.append((family, coverage[prefix, suffix]))
    return found


def _untested_classes(
    columns: Sequence[Column], named: dict[Column, str], prefix: str, suffix: str
) -> dict[Column, str]:
    """Columns of the same family whose classes have no test rows."""
    others = {
        column: class_name(column.name[len(prefix) : len(column.name) - len(suffix)])
        for column in columns
        if column not in named
        and re.fullmatch(f"{re.escape(prefix)}.+{re.escape(suffix)}", column.name.casefold())
        and not headers.is_bookkeeping(column.name)
    }
    # Bare names could be features, and `pred_label` is no class: only the sums can tell.
    plausible = {
        c: name for c, name in others.items() if not headers.says(name, {"class", "label"})
    }
    shares = {c: name for c, name in plausible.items() if not (c.sample.numbers < 0).any()}
    unit = {c: name for c, name in shares.items() if not (c.sample.numbers > 1).any()}
    if not others or not (tried := [g for g in (unit, shares, {}) if sums_to_one([*named, *g])]):
        numbered = all(name.isdigit() for name in named.values())
        if numbered or not prefix + suffix:
            return {c: name for c, name in plausible.items() if numbered and name.isdigit()}
        return plausible
    return tried[0]


def unnamed_families(columns: Sequence[Column]) -> list[Family]:
    """Per-class columns whose headers do not use the truth's names for the classes."""

    def evidence(families: list[Family]) -> tuple[int, int]:
        whole = [family for family in families if family.sums_to_one]
        return len(whole), sum(family.says_scores for family in whole)

    # The class is all but the first word in `prob_not_spam`, and the last word in `prob_rf_spam`.
    found = max((_by_prefix(columns, prefix) for prefix in (".+?", ".+")), key=evidence)
    shares = [column for column in columns if column.fractional]
    for group in (columns, shares):
        if (
            len(group) > 1
            and not any(family.sums_to_one for family in found)
            and sums_to_one(group)
        ):
            return [Family("", tuple(group), tuple(class_name(column.name) for column in group))]
    return found


def _by_prefix(columns: Sequence[Column], prefix_pattern: str) -> list[Family]:
    by_prefix: dict[str, list[tuple[Column, str]]] = defaultdict(list)
    for column in columns:
        is_numbered = re.search(r"\d\]?$", column.name)
        pattern = r"(.*?)(\d+)\]?" if is_numbered else rf"({prefix_pattern}[_.\[ ])(.+?)\]?"
        if match := re.fullmatch(pattern, column.name):
            by_prefix[match[1].casefold()].append((column, class_name(match[2])))
    found = []
    for prefix, pairs in by_prefix.items():
        if all(name.isdigit() for _, name in pairs):
            pairs.sort(key=lambda pair: int(pair[1]))
        if len(pairs) > 1:
            found.append(Family(prefix, *zip(*pairs, strict=True)))
    return found


def class_named_by(header: str, classes: Collection[str]) -> str | None:
    """The class that a lone score column is for, as in `p_fraud`."""
    if header == "0":  # what pandas calls a column that has no name
        return None
    find = ClassFinder(classes)
    for prefix, middle, suffix in _splits(header):
        rest = f"{prefix} {suffix}"
        if (name := find(middle)) is None:
            continue
        if headers.words(rest) and not headers.says(rest, headers.SCORE_WORDS | {"risk", "is"}):
            return None  # as in `model_1`
        if any(find(word) for word in headers.words(rest) if word not in headers.SCORE_WORDS):
            return None
        if headers.NEGATIONS.intersection(headers.words(prefix)[-1:]):
            return next((other for other in classes if other != name), None)
        return name
    return None


def by_class_named(columns: Sequence[Column]) -> dict[str, list[Column]]:
    """The columns under each plain spelling of a class that their headers might name."""
    found = defaultdict(list)
    for column in columns:
        for name in {loosest_spelling(middle) for _, middle, _ in _splits(column.name)}:
            found[name].append(column)
    return dict(found)


def class_in(header: str, find: ClassFinder) -> str | None:
    """The class that any part of a header names."""
    return next(filter(None, (find(middle) for _, middle, _ in _splits(header))), None)
