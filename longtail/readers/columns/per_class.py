"""Models that have a score for every class: in columns named after them, or by position."""

from collections.abc import Sequence

import numpy as np

from longtail.errors import InputError
from longtail.notes import Note
from longtail.readers import headers
from longtail.readers.columns.evidence import CHANCE, marks_class, within_unit
from longtail.readers.columns.families import Family, named_families, unnamed_families
from longtail.readers.columns.names import ClassFinder
from longtail.readers.columns.outline import Candidates, ModelColumns, one_each
from longtail.readers.formats.table import Column
from longtail.text import listing, quoted, sorted_classes


def per_class_models(given: Candidates) -> list[ModelColumns]:
    return one_each(_by_name(given) or _from_vectors(given) or _by_position(given), given.chosen)


def _by_name(given: Candidates) -> list[ModelColumns]:
    if not given.table.has_header:
        return []
    # A class that is never predicted may have a column of zeros, which looks like labels.
    zeros = (c for c in given.labelled if c.numeric and _ends_in_class(given, c))
    families = named_families(
        list(dict.fromkeys([*given.numeric, *zeros])), given.truth.labels.names
    )
    families = [(f, covered) for f, covered in families if not are_numbered_models(given, f)]
    complete = [f for f, _ in families if len(f.columns) > 1 and not _lacking(given, f.names)]
    usable = [family for family in complete if _plausible(given, family)]
    if not usable and len(given.classes) > 2:
        usable = [f for f in complete if any(column.fractional for column in f.columns)]
    if not usable:
        for family, covered in families:
            counted = len(given.classes) > 2 and covered > 1
            shares = len(family.columns) > 1 and family.sums_to_one
            is_scores = shares or (counted and _plausible(given, family))
            if is_scores and not _is_off_by_one(given, family):
                raise no_column(given, family)
    for family in usable:
        if len(set(family.names)) < len(family.names):
            twice = [name for name in family.names if family.names.count(name) > 1]
            raise InputError(
                f"{given.table.name} has more than one column for the class '{twice[0]}'. "
                f"Remove or rename one."
            )
    return [ModelColumns(family.title, family.columns, family.names) for family in usable]


def are_numbered_models(given: Candidates, family: Family) -> bool:
    """`pred_0` and `pred_1` are two classes only if each is higher in rows of its own class."""
    numbered = all(column.name[-1:].isdigit() for column in family.columns)
    if len(given.classes) != 2 or len(family.columns) < 2 or not numbered or family.sums_to_one:
        return False
    if headers.says(family.title, headers.LOGIT_WORDS):
        return False
    own_class = [
        marks_class(column, name, given.truth)
        for column, name in zip(family.columns, family.names, strict=True)
        if name in given.classes
    ]
    if len(own_class) < 2:
        return False
    if all(map(within_unit, family.columns)):
        return min(own_class) < 0
    return min(own_class) < -CHANCE < CHANCE < max(own_class)


def _ends_in_class(given: Candidates, column: Column) -> bool:
    return any(map(given.find, headers.words(column.name)[-1:]))


def _lacking(given: Candidates, names: Sequence[str]) -> list[str]:
    find = ClassFinder(names)
    return [name for name in sorted_classes(given.classes) if find(name) is None]


def _plausible(given: Candidates, family: Family) -> bool:
    titled = not family.title or headers.says(family.title, headers.SCORE_WORDS)
    return titled or family.sums_to_one or (given.chosen and len(given.classes) > 2)


def _is_off_by_one(given: Candidates, family: Family) -> bool:
    """One of the classes and the columns counts from 0, and the other from 1."""
    size = len(family.names)
    counts = [{str(number) for number in range(start, start + size)} for start in (0, 1)]
    return [set(family.names), given.classes] in (counts, counts[::-1])


def no_column(given: Candidates, family: Family) -> InputError:
    lacking = _lacking(given, family.names)
    for column in given.columns:  # the column may be there, but full of something else
        unread = not column.numeric and not column.is_vector
        if unread and any(column.name.casefold().endswith(name.casefold()) for name in lacking):
            return InputError(
                f"{given.table.place(0)}, column '{column.name}': '{column.cell(0)}' is not a "
                f"number. Fill the column with scores."
            )
    row = int(np.argmax(given.truth.labels.indices({lacking[0]: 0}) == 0))
    return InputError(
        f"{given.table.place(row)}: there is no score column for the true class "
        f"{quoted(lacking)}, only for {quoted(family.names)}. Add the column, correct the label, "
        f"or leave such rows out with `--no-label VALUE`."
    )


def _from_vectors(given: Candidates) -> list[ModelColumns]:
    vectors = [c for c in given.columns if c.is_vector and c.values.ndim == 2]
    if not given.chosen:
        vectors = [c for c in vectors if not headers.says(c.name, headers.FEATURE_WORDS)]
        said = [c for c in vectors if headers.says(c.name, headers.SCORE_WORDS)]
        if not said and any(headers.says(c.name, headers.SCORE_WORDS) for c in given.numeric):
            vectors = [c for c in vectors if c.values.shape[1] == len(given.classes)]
        vectors = said or vectors
    models = []
    for column in vectors:
        width, names = column.values.shape[1], given.table.class_names
        if len(names) != width:
            names = tuple(map(str, range(width)))
        models.append(_positional(given, Family(column.name, (column,), names)))
    return models


def _by_position(given: Candidates) -> list[ModelColumns]:
    numeric = [c for c in given.numeric if given.chosen or not headers.is_bookkeeping(c.name)]
    families = unnamed_families(numeric)
    usable = [family for family in families if family.sums_to_one]
    if not usable and len(given.classes) > 2:
        usable = [
            f for f in families if len(f.columns) >= len(given.classes) and _plausible(given, f)
        ]
        one_a_class = len(numeric) == len(given.classes) and all(c.fractional for c in numeric)
        if not usable and one_a_class and (given.chosen or not given.labelled):
            usable = [Family("", tuple(numeric), tuple(c.name for c in numeric))]
    if not usable:
        usable = [
            f for f in families if headers.says(f.title, headers.LOGIT_WORDS) and f.names[0] == "0"
        ]
    models = []
    for family in usable:
        if not given.table.has_header:
            family = Family(family.title, family.columns, tuple(map(str, range(len(family.names)))))
        partly_named = any(map(given.find, family.names)) and _lacking(given, family.names)
        if partly_named and given.table.has_header and not _is_off_by_one(given, family):
            raise no_column(given, family)
        models.append(_positional(given, family))
    return models


def _positional(given: Candidates, family: Family) -> ModelColumns:
    """Scores whose names are only positions, or are names that the truth indexes into."""
    file, classes, names = given.table.name, given.classes, family.names
    numbered = all(name.isdigit() for name in names)
    truth_names: dict[str, str] = {}
    if not _lacking(given, names):
        if not numbered:
            return ModelColumns(family.title, family.columns, names)
        names = tuple(given.find(name) or name for name in names)
    elif not numbered and classes <= set(map(str, range(len(names)))):
        truth_names = {str(index): name for index, name in enumerate(names)}
    elif numbered and len(classes) == len(names):
        names = sorted_classes(classes)
    else:
        raise InputError(
            f"{file}: cannot match the {len(names):,} scores in "
            f"{quoted(c.name for c in family.columns)} to the {len(classes)} true classes in "
            f"'{given.truth.name}' ({quoted(sorted_classes(classes))}). Use one column a class, "
            f"named after it, or name the score columns with `--score COLUMN`."
        )
    places = [c.name for c in family.columns] if len(family.columns) > 1 else range(len(names))
    order = listing(f"{place}: {name}" for place, name in zip(places, names, strict=True))
    message = f"scores were matched to classes by position ({order})."
    note = Note("matched_by_position", message, file=file)
    return ModelColumns(family.title, family.columns, names, None, truth_names, notes=(note,))
