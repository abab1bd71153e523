"""Finding the column of true classes. A header suggests one, and the values decide."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations, filterfalse

import numpy as np

from longtail.errors import InputError
from longtail.readers import headers
from longtail.readers.columns import evidence
from longtail.readers.columns.confidence import high_whichever_class
from longtail.readers.columns.evidence import could_hold_classes, share_named
from longtail.readers.columns.keys import is_unique
from longtail.readers.columns.markers import likely_markers
from longtail.readers.columns.names import plain_spelling
from longtail.readers.columns.onehot import find_one_hot, folded
from longtail.readers.columns.outputs import Outputs
from longtail.readers.columns.predicted import holds_words
from longtail.readers.formats.table import Column, Table
from longtail.readers.limits import MAX_CLASSES, check_classes
from longtail.text import quoted

FEATURE_LIKE_TIER = 3
"""From here on, a truth header such as `class` is as often a feature's."""
MOST_PAIRED = 12


@dataclass(frozen=True, eq=False)
class Truth:
    """
    Attributes:
        sources: the table's columns that it was made from.
        by_elimination: neither its header nor the model's columns pointed to it.
        instead_of: a column with a truth's header, which was taken for the model's answer.
    """

    column: Column
    sources: tuple[Column, ...]
    by_elimination: bool = False
    instead_of: Column | None = None


def find_truth(
    table: Table, named: str | None, reserved: Collection[Column] = (), scored: Table | None = None
) -> Truth:
    """`reserved` columns have another job. For a labels file, `scored` holds the predictions."""
    if named:
        return _found(table, table.find(named, "`--truth`"))
    columns = [column for column in table.columns if column not in reserved]
    known = _knime_target(columns) or by_header(table, columns)
    if known is not None and _names_each_row(known):  # as `reference` or `obs` may
        known = by_header(table, [c for c in columns if not _names_each_row(c)]) or known
    if known is not None and headers.truth_tier(known.name) in (0, None):
        return _found(table, known)
    is_weak = known is None or (headers.truth_tier(known.name) or 0) >= FEATURE_LIKE_TIER
    if is_weak and (one_hot := find_one_hot(table, columns, alone=scored is not None)):
        return Truth(folded(one_hot), tuple(one_hot))
    outputs = Outputs.of(table)
    candidates = [c for c in columns if c is not known and _is_candidate(c, outputs)]
    if is_weak:
        answers = candidates[:MOST_PAIRED]
        candidates = [column for column in candidates if not _marks_agreement(column, answers)]
        known = None if known and _marks_agreement(known, answers) else known
    if is_weak and scored is not None:
        fitting = _named_by(scored, [known, *candidates] if known else candidates)
        known = known if known in fitting else None
        candidates = [column for column in fitting if column is not known]
    if known is None:
        return _by_values(table, candidates, outputs)
    if not could_hold_classes(known):
        return _found(table, known)
    if is_weak and (better := _better_than(known, candidates, outputs)):
        return _by_values(table, better, outputs)
    if judged := _judged_by(known, candidates, outputs):
        return _by_values(table, judged, outputs)
    if twin := _twin_of_an_answer(table, known, candidates, outputs):
        return Truth(as_classes(table, twin), (twin,), instead_of=known)
    return _found(table, known)


def _named_by(scored: Table, columns: list[Column]) -> list[Column]:
    """The columns whose classes another file's model names. Any flag fits 0 and 1 by chance."""
    fitting = Outputs.of(scored).best_named(columns)
    is_telling = any(holds_words(column) or not _has_two_classes(column) for column in fitting)
    return fitting if is_telling else columns


def _found(table: Table, column: Column, by_elimination: bool = False) -> Truth:
    return Truth(as_classes(table, column), (column,), by_elimination)


def as_classes(table: Table, column: Column) -> Column:
    if column.is_vector:
        values = column.values
        if values.ndim > 2 or not (
            np.isin(values, (0, 1)).all() and (values.sum(axis=1) == 1).all()
        ):
            raise InputError(
                f"{table.name}: '{column.name}' has several values a row and is not one-hot. "
                f"Longtail needs exactly one true class a row."
            )
        column = Column(column.name, values.argmax(axis=1))
    if column.distinct_count > 2 * MAX_CLASSES:  # too many to be worth merging spellings first
        check_classes(table.name, column.name, column.distinct_count)
    check_classes(table.name, column.name, len(column.labels.classes))
    return column


def by_header(table: Table, columns: Sequence[Column]) -> Column | None:
    """The column with the most trusted of the known truth headers."""
    tiers = {column: headers.truth_tier(column.name) for column in columns}
    for tier in range(len(headers.TRUTH_TIERS)):
        # A column of scores may be called `True`, after its class.
        found = [c for c in columns if tiers[c] == tier and not _holds_scores(c)]
        if len(found) > 1 and not any(c.is_vector for c in found):
            first = np.array(found[0].labels.names)[found[0].labels.codes]
            if any((np.array(c.labels.names)[c.labels.codes] != first).any() for c in found[1:]):
                raise _ambiguous(table, found)
        if found:
            return found[0]
    return None


def _names_each_row(column: Column) -> bool:
    return not column.is_vector and len(column) >= 8 and is_unique(column)


def _holds_scores(column: Column) -> bool:
    if column.is_vector:
        return not np.isin(column.sample.values, (0, 1)).all()
    # So may a Kaggle submission's be called `target`.
    return column.fractional and (
        column.name.casefold() in ("true", "y", "correct")
        or column.distinct_count > len(column) / 2
    )


def _knime_target(columns: Sequence[Column]) -> Column | None:
    """KNIME names the target in its other headers."""
    pattern = re.compile(r"P \((.+?)=.*\)|Prediction \((.+)\)", re.IGNORECASE)
    matches = filter(None, (pattern.fullmatch(column.name) for column in columns))
    targets = {(match[1] or match[2]).casefold() for match in matches}
    return next((column for column in columns if column.name.casefold() in targets), None)


def _is_candidate(column: Column, outputs: Outputs) -> bool:
    if headers.says(column.name, headers.SCORE_WORDS) or headers.is_bookkeeping(column.name):
        return False
    if not could_hold_classes(column) or " ".join(headers.words(column.name)) in headers.STACKING:
        return False
    if len(column) > 2 and is_unique(column) and not column.numeric:  # in a short file, its ids
        return outputs.score_its_classes(column) or outputs.predict_its_classes(column)
    if len(column.labels.classes) > 1:
        return True
    # `None` or `NA` is a second class when the predictions or a score column name it.
    names = set(column.labels.names) - {""}
    predicted = any(len(names.intersection(p.labels.names)) > 1 for p in outputs.predictions)
    return len(names) > 1 and (predicted or outputs.classes_named(column) > 1)


def _marks_agreement(flag: Column, columns: Sequence[Column]) -> bool:
    """Whether it only says where two columns agree. Of three columns of 0 and 1, any one may."""
    if flag.is_vector or flag.sample.distinct_count != 2 or holds_words(flag):
        return False
    answers = [c for c in columns if holds_words(c) or len(c.labels.classes) > 2]
    agreements = (evidence.agreement(a.sample, b.sample) for a, b in combinations(answers, 2))
    return any(evidence.marks(flag.sample, same) for same in agreements)


def _better_than(known: Column, candidates: list[Column], outputs: Outputs) -> list[Column]:
    """The candidates that fit the model's columns where one called `class` or `correct` fails."""
    if judged := _judged_by(known, candidates, outputs):
        return judged
    rivals = [
        column
        for column in candidates
        if not outputs.decide_it(column) and not outputs.hold_confidence_in(column)
    ]
    for fits in (outputs.repeat_its_header, outputs.score_its_classes, outputs.predict_its_classes):
        if fits(known):
            return []
        if better := list(filter(fits, rivals)):
            return better
    if len(outputs.scores) == 1 and not outputs.predictions and not _has_two_classes(known):
        twins = [column for column in rivals if share_named(column, known) == 1]
        return [] if twins else list(filter(_has_two_classes, rivals))
    return []


def _judged_by(known: Column, candidates: list[Column], outputs: Outputs) -> list[Column]:
    """The candidates for which `known` only says whether the model was right.

    With classes 0 and 1, the truth and its flag each pass for the other's flag. So a header that
    usually means the truth gives way only if the predictions do not name its values.
    """
    is_foreign = outputs.predictions and not outputs.predict_its_classes(known)
    if known.name.casefold() != "correct" and not (is_foreign and holds_words(known)):
        return []
    return [c for c in candidates if outputs.are_judged_by(known, c) and not outputs.decide_it(c)]


def _twin_of_an_answer(
    table: Table, known: Column, candidates: list[Column], outputs: Outputs
) -> Column | None:
    """Some tools write their own answer as `label`. The truth is then the column like it."""
    twins = [
        column
        for column in candidates
        if min(share_named(column, known), share_named(known, column)) >= 0.9
        and not evidence.is_copy(column, known)
        and not headers.says(column.name, {"correct"})
    ]
    if len(twins) != 1 or outputs.predictions or outputs.decide_it(twins[0]):
        return None
    if outputs.decide_it(known):  # a few rows can be separated by chance
        return twins[0] if len(known) >= 8 else None
    # Else a confidence belongs to the nearest column of classes before it.
    place = table.columns.index
    for score in outputs.scores:
        before = [column for column in (known, *twins) if place(column) < place(score)]
        answer = max(before, key=place, default=known)
        is_confidence = high_whichever_class(score, known) or not _has_two_classes(known)
        generic = len(outputs.scores) == 1 and not headers.model_name(score.name)
        plainly_a_twin = holds_words(known) or headers.says(twins[0].name, {"label", "class"})
        if answer is known and is_confidence and generic:
            return (
                twins[0] if plainly_a_twin or _could_be_its_answer(score, known, twins[0]) else None
            )
    return None


def _could_be_its_answer(confidence: Column, one: Column, other: Column) -> bool:
    """Two columns of 0 and 1 may be unrelated. A model's answer mostly agrees with the truth."""
    agreed = evidence.agreement(one, other)
    sides = evidence.sides(one), evidence.sides(other)
    if sides[0] is None or sides[1] is None:
        return bool(agreed.mean() > 0.5)
    return bool(evidence.strength(sides[0], sides[1]) > 1 and np.nanmin(confidence.numbers) >= 0.5)


def _has_two_classes(column: Column) -> bool:
    classes = column.labels.classes - set(likely_markers(column.labels.classes))
    return len(set(map(plain_spelling, classes))) == 2


def _by_values(table: Table, candidates: list[Column], outputs: Outputs) -> Truth:
    def could_be_predicted(column: Column) -> bool:
        """Predictions may also be numbers that stand for the truth's names."""
        return (
            outputs.predict_its_classes(column)
            or outputs.score_its_classes(column)
            or (not column.numeric and any(other.numeric for other in outputs.predictions))
        )

    def is_not_the_models(column: Column) -> bool:
        return not outputs.decide_it(column)

    if outputs.predictions:
        candidates = list(filter(could_be_predicted, candidates))
    candidates = outputs.best_named(candidates)
    candidates = list(filter(_has_two_classes, candidates)) or candidates
    if len(candidates) == 2 and share_named(*candidates) >= 0.9 and len(table) >= 8:
        candidates = list(filter(is_not_the_models, candidates)) or candidates
    candidates = list(filterfalse(outputs.hold_confidence_in, candidates)) or candidates
    candidates = list(filter(outputs.repeat_its_header, candidates)) or candidates
    if len(candidates) > 1:
        raise _ambiguous(table, candidates)
    if not candidates:
        raise InputError(
            f"{table.name} has no column of true classes among "
            f"{quoted((column.title for column in table.columns), 8)}. Name it with "
            f"`--truth COLUMN`, or give the true classes in a second file with `--labels FILE`."
        )
    (found,) = candidates
    pointed_to = outputs.repeat_its_header(found) or (
        holds_words(found) and (outputs.classes_named(found) or outputs.predict_its_classes(found))
    )
    return _found(table, found, by_elimination=not pointed_to)


def _ambiguous(table: Table, columns: Sequence[Column]) -> InputError:
    return InputError(
        f"{table.name}: the true classes could be in "
        f"{quoted((c.name for c in columns), last='or')}. "
        f"Choose with `--truth COLUMN`."
    )
