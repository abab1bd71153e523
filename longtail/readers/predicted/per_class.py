"""Models that have a score for every class: in columns named after them, or by position."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, product

import numpy as np

from longtail.errors import AmbiguityError, Answer, InputError
from longtail.names import ClassFinder
from longtail.readers import headers
from longtail.readers.columns.checks import (
    class_above_cut,
    could_hold_classes,
    highest,
    holds_bits,
    within_unit,
)
from longtail.readers.formats.table import Column
from longtail.readers.predicted.families import Family, class_in, named_families, unnamed_families
from longtail.readers.predicted.search import USUAL_POSITIVES, Search
from longtail.readers.schema import Model
from longtail.text import listing, quoted, sorted_classes


def per_class_models(search: Search) -> list[Model]:
    """The models with a score for every class, matched by name or else by position."""
    numeric = [column for column in search.columns if _could_be_scores(search, column)]
    families = named_families(numeric, _spellings(search)) if search.table.has_header else []
    several = [(f, covered) for f, covered in families if _could_be_one_model(search, f)]
    complete = [family for family, _ in several if not _lacking(search, family.names)]
    models = [*(_by_name(search, family) for family in complete), *_from_vectors(search, complete)]
    if any(model.is_named for model in models):
        return models

    used = {name for model in models for name in model.scores}
    models += _by_position(search, [column for column in numeric if column.name not in used])
    # Scores that lack a class are taken, so that building them can name the row that needs it.
    partial = [f for f, covered in several if f.sums_to_one or (f.says_scores and covered > 1)]
    return models or [_by_name(search, family) for family in partial[:1]]


def _could_be_scores(search: Search, column: Column) -> bool:
    header = column.name
    if not column.numeric:
        return False
    if headers.says_prediction(header) and could_hold_classes(column):
        # A tree's `pred_cat` holds 0 and 1. `pred_2` may as well be the second model's classes.
        return holds_bits(column) and class_in(header, search.find_class) is not None
    if search.chosen or search.find_class(header):
        return True
    if headers.says(header, headers.FEATURE_WORDS) and header[-1].isdigit():
        # `x0` is a feature, but R also heads the probability of the class 0 so.
        return within_unit(column)
    return not headers.is_bookkeeping(header) or class_in(header, search.find_class) is not None


def _spellings(search: Search) -> list[str]:
    """The truth's values that a header may name. Of `OK` and `ok`, only the commoner is one."""
    find = ClassFinder(search.classes)
    return [name for name in search.truth.labels.names if find(name) in (name, None)]


def _could_be_one_model(search: Search, family: Family) -> bool:
    # Beside a rare class's probability, the winner's confidence is mostly its complement.
    are_confidences = {headers.says_confidence(column.name) for column in family.columns}
    if len(family.columns) < 2 or len(are_confidences) > 1:
        return False
    if all(map(holds_bits, family.columns)):  # a tree's scores, or dummies such as `sex_F`
        is_said = family.says_scores or headers.names_a_model(family.title) or not family.title
        return family.sums_to_one and (is_said or bool(search.chosen))
    if search.is_binary and family.is_numbered and not family.sums_to_one:
        # In `pred_0` and `pred_1`, which are not one model's probabilities, numbers count models.
        is_said = family.says_scores or not family.title
        return is_said and not all(map(within_unit, family.columns))
    return True


def _lacking(search: Search, names: Sequence[str]) -> list[str]:
    find = ClassFinder(names)
    return [name for name in search.classes if find(name) is None]


def _model(
    search: Search, family: Family, classes: Sequence[str], by_position: bool = False
) -> Model:
    kind = headers.said_kind(family.title)
    # The values decide these. `logit` also names a kind of model, whose probabilities sum to 1.
    if kind == "probability" or (kind and len(family.columns) > 1 and family.sums_to_one):
        kind = None
    return Model(
        family.title,
        tuple(column.name for column in family.columns),
        is_named=family.says_scores or bool(search.chosen),
        classes=tuple(classes),
        by_position=by_position,
        kind=kind,
    )


def _by_name(search: Search, family: Family) -> Model:
    names = family.names
    if twice := [name for name, columns in Counter(names).items() if columns > 1]:
        # Two spellings that each have a column are two classes, as ImageNet's two cardigans are.
        names = tuple(class_in(column.name, search.find_class) or "" for column in family.columns)
        if len(set(names)) < len(names):
            raise InputError(
                f"{search.table.name} has more than one column for the class '{twice[0]}'. "
                f"Remove or rename one."
            )
    _refuse_confusion_matrix(search, family)
    model = _model(search, family, names)
    # `V1` to `V3` match the classes 1 to 3 by chance.
    is_telling = not family.is_numbered or not family.title or family.sums_to_one
    are_fractions = any(column.fractional for column in family.columns)
    return replace(model, is_named=True) if is_telling and are_fractions else model


def _refuse_confusion_matrix(search: Search, family: Family) -> None:
    """Read as scores, a table of counts would be a perfect model with one case a class."""
    if len(search.table) > len(search.classes) or any(c.fractional for c in family.columns):
        return
    cells = np.array([column.numbers for column in family.columns])
    if cells.min() >= 0 and cells.max() > 1 and not (cells.sum(axis=0) == 100).all():
        raise InputError(
            f"{search.table.name} looks like a confusion matrix. Give it in long form, "
            f"with the columns actual, predicted and count, as DataFrame.melt does."
        )


def _from_vectors(search: Search, others: Sequence[Family]) -> list[Model]:
    models = []
    for column in (c for c in search.columns if c.is_vector and c.values.ndim == 2):
        if headers.says(column.name, headers.FEATURE_WORDS) and not search.chosen:
            continue
        width, names = column.values.shape[1], search.table.class_names
        names = names if len(names) == width else tuple(map(str, range(width)))
        family = Family(column.name, (column,), names)
        if model := _in_order(search, family, is_listed=names == search.table.class_names):
            models.append(model)
        elif search.chosen or len(search.columns) == 1 or (family.says_scores and not others):
            raise _unmatched(search, family)
    return models


def _by_position(search: Search, numeric: list[Column]) -> list[Model]:
    families = unnamed_families(numeric)
    usable = [f for f in families if f.sums_to_one and _could_be_one_model(search, f)]
    if not usable and not search.is_binary:
        usable = [f for f in families if f.says_scores and len(f.columns) >= len(search.classes)]
        scores = numeric if search.chosen else [column for column in numeric if column.fractional]
        if not usable and len(scores) == len(search.classes):
            usable = [Family("", tuple(scores), tuple(column.name for column in scores))]
    if not usable:
        usable = [
            f for f in families if headers.said_kind(f.title) == "logit" and f.names[0] == "0"
        ]

    models = []
    for family in usable:
        if not search.table.has_header:
            family = Family("", family.columns, tuple(map(str, range(len(family.names)))))
        if model := _in_order(search, family, usable):
            models.append(model)
        elif family.says_scores and not any(map(search.find_class, family.names)):
            raise _unmatched(search, family)
    return models


def _in_order(
    search: Search, family: Family, others: Sequence[Family] = (), is_listed: bool = False
) -> Model | None:
    """Scores whose names are only positions, or are not the truth's. `is_listed` names are sure.

    `others` are the table's other models. One answer about their order serves them all.
    """
    names, width = family.names, len(family.names)
    is_by_place = family.columns[0].is_vector or not search.table.has_header
    lists = (search.classes + search.markers, search.classes, search.truth.labels.classes)
    classes = next((sorted_classes(each) for each in lists if len(each) == width), None)
    if not _lacking(search, names) and (is_listed or not classes):
        found = [search.find_class(name) or name for name in names]
        return _model(search, family, found, by_position=family.is_numbered and not is_listed)

    named = [None if is_by_place else class_in(c.name, search.find_class) for c in family.columns]
    alike = [other for other in others if other.names == names] or [family]
    if not family.is_numbered and not any(named) and {*search.classes} <= {*map(str, range(width))}:
        places = None if is_by_place else _predicted_order(search, alike)
        family = family.in_order(places) if places else family
        if places or is_listed or search.chosen or _is_in_the_usual_order(family):
            return replace(_model(search, family, family.names, by_position=True), indexed=True)
        if not (family.says_scores or family.sums_to_one):
            return None
        raise _which_order(search, alike, list(map(str, range(width))), may_turn=True)
    if classes is None or (is_listed and not family.is_numbered):
        return None

    if family.is_numbered:
        counts = [{str(number) for number in range(start, start + width)} for start in (0, 1)]
        is_off_by_one = {*names} in counts and {*classes} in counts
        is_certain = is_off_by_one or not any(named)
    else:  # the classes that no header names go to the other columns, in order
        rest = iter(name for name in classes if name not in named)
        classes, is_certain = tuple(name or next(rest, "") for name in named), False
    if is_certain or search.chosen:
        return _model(search, family, classes, by_position=True)
    if not (family.says_scores or family.sums_to_one) or len({*classes} - {""}) < width:
        return None
    raise _which_order(search, alike, classes, may_turn=not any(named))


def _predicted_order(search: Search, families: Sequence[Family]) -> list[int] | None:
    """The place of the column for 0, for 1 and so on, if a column of predictions shows it."""
    width = len(families[0].names)
    said = (c for c in search.table.columns if headers.says_prediction(c.name))
    numbers = set(map(str, range(width)))
    numbered = [c for c in said if could_hold_classes(c) and c.labels.classes == numbers]
    for predicted, family in product(numbered, families):
        if width == 2:  # at any threshold
            if high := class_above_cut(family.columns[1], predicted):
                return [0, 1] if high == "1" else [1, 0]
            continue
        pairs = {*zip(predicted.sample.numbers, highest(family.columns).tolist(), strict=True)}
        places = [place for _, place in sorted(pairs)]
        if sorted(places) == list(range(width)):
            return places
    return None


def _is_in_the_usual_order(family: Family) -> bool:
    """Whether it is plain which number stands for which of the classes that the headers name."""
    if family.title == "prediction_":  # mljar keeps them in the order of their numbers
        return True
    if len(family.names) == 2:
        is_an_event = headers.says(family.names[1], headers.OUTCOME_WORDS | {*USUAL_POSITIVES})
        return is_an_event and not headers.says(family.names[1], headers.NEGATIONS)
    return family.names == tuple(sorted(family.names))  # as scikit-learn numbers them


def _which_order(
    search: Search, families: Sequence[Family], classes: Sequence[str], may_turn: bool
) -> AmbiguityError:
    by_model = [[column.name for column in family.columns] for family in families]
    columns, every = by_model[0], tuple(chain(*by_model))
    turned = tuple(chain(*(own[::-1] if len(own) == 2 else sorted(own) for own in by_model)))
    orders = dict.fromkeys([every, turned] if may_turn else [every])
    alone = [
        c.name for c in search.columns if headers.says_prediction(c.name) and c.name not in every
    ]
    return AmbiguityError(
        f"{search.table.name}: which class is each of {quoted(columns)} for? Their headers are not "
        f"the classes in '{search.truth.name}'.",
        [
            *(Answer.of("score", *each, comment=f"for {listing(classes)}") for each in orders),
            *(Answer.of("score", name, comment="they are no scores") for name in alone),
        ],
    )


def _unmatched(search: Search, family: Family) -> InputError:
    return InputError(
        f"{search.table.name}: cannot match the {len(family.names):,} scores in "
        f"{quoted(c.name for c in family.columns)} to the {len(search.classes)} true classes in "
        f"'{search.truth.name}' ({quoted(search.classes)}). Use one column a class, "
        f"named after it, or name the score columns with `--score COLUMN`."
    )
