"""Which column holds the true classes: one with a known header, or one that the outputs name."""

from collections.abc import Sequence

import numpy as np

from longtail.errors import AmbiguityError, Answer, InputError
from longtail.readers import headers
from longtail.readers.columns import checks
from longtail.readers.columns.checks import could_hold_classes, holds_words, share_named
from longtail.readers.columns.spellings import some_values
from longtail.readers.formats.table import Column, Table
from longtail.readers.predicted.onehot import find_one_hot
from longtail.readers.predicted.outputs import MANY_CLASSES, Outputs, TruthEvidence
from longtail.readers.predicted.search import FEATURES_ONLY
from longtail.text import quoted

SURE, USUAL, WEAK, UNKNOWN = range(4)
"""How far a header is trusted: `y_true`; `label` or `target`; `class` or `correct`; any other."""


class NoTruthError(InputError):
    """No column could hold the true classes."""


def trust(header: str) -> int:
    """How surely a header means the true classes, from `SURE` to `UNKNOWN`."""
    tier = headers.truth_tier(header)
    own_words = set(headers.words(header)) - headers.FILLER_WORDS - {"idx", "id", "name"}
    says_only_truth = bool(own_words) and own_words <= headers.TRUTH_WORDS
    if tier == 0 or headers.phrase(header) == "label id":
        return SURE
    if says_only_truth and not headers.says_a_hit(header):
        return SURE
    if tier in headers.SURE_TRUTH_TIERS or headers.says_an_actual_outcome(header):
        return USUAL
    return UNKNOWN if tier is None else WEAK


def find_truth(
    table: Table, columns: Sequence[Column], own: Sequence[Column], is_alone: bool
) -> dict[Column, str]:
    """The column of true classes or, if they are one-hot, each such column with its class.

    It is among `columns`. `own` are the prediction file's columns, and `is_alone` says that `table`
    is a labels file.
    """
    flat = [column for column in columns if not headers.is_id(column.name)]
    if is_alone and len(flat) == 1:
        return {flat[0]: ""}
    headed = sorted(filter(_has_a_truths_header, columns), key=lambda c: trust(c.name))
    if vectors := [column for column in headed if column.is_vector]:
        return {vectors[0]: ""}

    outputs = Outputs(own)
    candidates = [c for c in columns if _could_be_truth(c, c in headed, outputs)]
    candidates = [c for c in candidates if not outputs.are_judged_by(c, candidates)] or candidates
    best_trust = min((trust(column.name) for column in candidates), default=UNKNOWN)
    if best_trust >= WEAK and (one_hot := find_one_hot(table, columns, outputs.numeric, is_alone)):
        return one_hot
    if not candidates:
        if headed:  # with one row a class, or with too many classes, which is then refused
            return {headed[0]: ""}
        raise NoTruthError(
            f"{table.name} has no column of true classes among "
            f"{quoted((column.title for column in columns), 8)}. Name it with "
            f"`--truth COLUMN`, or give the true classes in a second file with `--labels FILE`."
        )

    if best_trust < WEAK:
        known = [column for column in candidates if trust(column.name) == best_trust]
        fitting = _by_header(known, candidates, outputs, is_alone)
    else:
        has_features = not is_alone and any(
            map(_is_a_feature, set(own) - {*candidates, *outputs.scores})
        )
        fitting = _by_values(candidates, outputs, has_features)
    question = "which column holds the true classes?"
    if not is_alone:
        question += " If none does, give them with `--labels FILE`."
    if not (is_alone or outputs.said or outputs.predictions):
        question += f" {FEATURES_ONLY}"
    if len(fitting) == 1:
        (truth,) = fitting
        is_no_answers_header = trust(truth.name) == SURE or headers.phrase(truth.name) == "y"
        if is_alone or is_no_answers_header or not outputs.decide(truth):
            return {truth: ""}
        question = f"'{truth.name}' agrees with the model on every row, so {question}"
    if len(candidates) > 2:  # a truth comes after features, but before predictions
        candidates.reverse()
    others = sorted(candidates, key=lambda column: (outputs.decide(column), *_unlikeliness(column)))
    offered = dict.fromkeys([*(column for column in others if column in fitting), *others])
    raise AmbiguityError(
        f"{table.name}: {question}",
        (Answer.of("truth", column.name, comment=some_values(column)) for column in offered),
    )


def _unlikeliness(column: Column) -> tuple[int, ...]:
    header = column.name
    is_a_persons = headers.says(header, headers.HUMAN_WORDS)
    is_an_outcome = headers.says(header, headers.OUTCOME_WORDS | headers.TWO_FACED_HEADERS)
    return not is_a_persons, trust(header), not is_an_outcome, column.distinct_count


def _has_a_truths_header(column: Column) -> bool:
    """A column of scores may be called `True`, after its class, or `target` in a submission."""
    if trust(column.name) == UNKNOWN:
        return False
    if column.is_vector:
        return bool(np.isin(column.sample.values, (0, 1)).all())
    is_a_class = column.name.casefold() in ("true", "y", "correct")
    return not column.fractional or not (is_a_class or column.distinct_count > len(column) / 2)


def _could_be_truth(column: Column, is_headed: bool, outputs: Outputs) -> bool:
    if is_headed:  # `reference` may head texts, and `obs` the rows' numbers
        return len(column) < 8 or not checks.is_unique(column)
    is_output = headers.says(column.name, headers.SCORE_WORDS) or headers.names_a_model(column.name)
    is_output &= headers.phrase(column.name) not in headers.TWO_FACED_HEADERS
    is_other = headers.is_id(column.name) or headers.says(column.name, headers.FOLD_WORDS)
    if is_output or is_other or headers.phrase(column.name) in headers.MODEL_NAME_HEADERS:
        return False
    if not could_hold_classes(column):
        return False
    # Such as ages. A poor model may predict few of many classes, but then `--truth` names them.
    if column.numeric and column.sample.distinct_count > max(
        MANY_CLASSES, 3 * outputs.most_classes
    ):
        return False
    if len(set(column.labels.names) - {""}) < 2:
        return False
    if headers.is_bookkeeping(column.name) or (len(column) > 2 and checks.is_unique(column)):
        return _is_telling(column, outputs.evidence_for(column))
    return True


def _is_a_feature(column: Column) -> bool:
    is_output = headers.says(column.name, headers.SCORE_WORDS | headers.MODEL_WORDS)
    return column.numeric and not is_output and not headers.is_bookkeeping(column.name)


def _is_telling(column: Column, evidence: TruthEvidence) -> bool:
    """Any flag fits classes of 0 and 1 by chance."""
    is_mostly_named = 2 * evidence.classes_named >= len(column.labels.classes)
    names_tell = evidence.classes_named > (0 if holds_words(column) else 2)
    return evidence.header_is_repeated or (is_mostly_named and names_tell)


def _by_header(
    known: list[Column], candidates: list[Column], outputs: Outputs, is_alone: bool
) -> list[Column]:
    """The column with the known header, and after it any that may be the truth in its place."""

    def by_name(column: Column) -> tuple[int, bool]:
        return outputs.evidence_for(column).classes_named, holds_words(column)

    first = known[0]
    # The same classes may be there as numbers and as names.
    own_words = set(headers.words(first.name))
    alike = [c for c in candidates if c in known or headers.says(c.name, own_words)]
    twice = [column for column in alike if checks.is_recoding(column, first)]
    truth = first if len(twice) < 2 else max(twice, key=by_name)
    rivals = [column for column in known if column not in twice]
    if not outputs.decide(truth):  # mljar writes its own answer as `label`, beside `target`
        rivals = [column for column in rivals if not outputs.decide(column)]
    others = [column for column in candidates if column not in (*twice, *known)]
    if trust(first.name) == SURE or not others:
        return [truth, *rivals]

    evidence = outputs.evidence_for(truth)
    has_lone_score = len(outputs.scores) == 1 and not outputs.predictions
    for column in () if evidence.header_is_repeated else others:
        other = outputs.evidence_for(column)
        suits_better = has_lone_score and other.suits_lone_score > evidence.suits_lone_score
        fits_better = not _is_telling(truth, evidence) and (
            suits_better or _is_telling(column, other)
        )
        if (fits_better or other.header_is_repeated) and not outputs.answer_with(column):
            rivals.append(column)  # as beside a `y` that is a coordinate
    if "label" in own_words or "labels" in own_words:  # some tools call their own answer so
        twins = [c for c in others if share_named(c, truth) >= 0.9 and not outputs.decide(c)]
        in_words = list(filter(holds_words, twins))
        rivals += [column for column in twins if headers.says(column.name, headers.HUMAN_WORDS)]
        rivals += in_words if len(in_words) == 1 and not (outputs.predictions or is_alone) else []
    return list(dict.fromkeys([truth, *rivals]))


def _by_values(candidates: list[Column], outputs: Outputs, has_features: bool) -> list[Column]:
    """The columns that the outputs fit best. Empty if even the best may be a feature."""
    candidates = [c for c in candidates if not outputs.give_confidence_in(c)] or candidates
    by_column = {column: outputs.evidence_for(column) for column in candidates}
    evidence = max(by_column.values())
    best = [column for column in candidates if by_column[column] == evidence]
    column = min(best, key=lambda column: trust(column.name))
    said = headers.phrase(column.name)
    if _is_telling(column, evidence):
        return best

    if said == "correct" and not holds_words(column):  # the truth only in OpenML's layout
        family, _ = outputs.family_for(column)
        return [column] if family and headers.says_confidence(family.title) else []
    has_predictions = any(headers.says_prediction(c.name) for c in outputs.predictions)
    if has_predictions and not evidence.classes_named:
        return []
    outcomes = [c for c in best if headers.says(c.name, headers.OUTCOME_WORDS) and c is not column]
    if trust(column.name) == WEAK and evidence.classes_named and not outcomes:
        return [column]
    is_named = trust(column.name) == WEAK or headers.says(column.name, headers.OUTCOME_WORDS)
    # Beside nothing but `rf` and `xgb`, a third column of classes may be a third model's.
    is_a_trait = headers.says(column.name, headers.TRAIT_WORDS)
    is_beside_a_model = bool(outputs.said or not outputs.predictions)
    is_all_there_is = (
        len(candidates) == 1 and is_beside_a_model and not (has_features or is_a_trait)
    )
    return best if is_named or is_all_there_is or len(best) > 1 else []
