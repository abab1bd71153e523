"""Is the column that was taken for the truth really the truth?"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from longtail.readers import headers
from longtail.readers.columns import evidence
from longtail.readers.columns.markers import called_none
from longtail.readers.columns.predicted import holds_words, says_predicted_class
from longtail.readers.columns.truth import FEATURE_LIKE_TIER
from longtail.readers.doubts.signs import (
    ENOUGH_ROWS,
    MOST_TRIED,
    Doubt,
    could_be_feature,
    decisions,
    lead_over_chance,
    restates,
)
from longtail.readers.formats.table import Column
from longtail.readers.models import FoundModel
from longtail.readers.rows.rows import Rows
from longtail.text import quoted


def about_the_truth(
    rows: Rows, models: Sequence[FoundModel], unused: Sequence[Column]
) -> Iterator[Doubt]:
    guess, name = rows.guess, rows.truth.name
    if guess is None:
        return
    fix = "name the truth with `--truth COLUMN`, or give it with `--labels FILE`"
    if guess.instead_of is not None:
        yield (
            "doubtful_truth",
            f"'{guess.instead_of.name}' goes with the scores, so it was taken for the model's "
            f"answer and '{name}' for the truth. To settle it, name the truth with `--truth`.",
        )
    if len(rows) < ENOUGH_ROWS:
        return
    is_weak = guess.by_elimination or (headers.truth_tier(name) or 0) >= FEATURE_LIKE_TIER
    needed = evidence.CLEAR if guess.by_elimination else evidence.CHANCE
    has_features = any(could_be_feature(column) for column in unused)
    if any(map(_gives_the_truth, models)):
        yield (
            "truth_is_decision",
            f"'{name}' agrees with the model on every row, so it may be the model's own decision "
            f"and not the truth. To settle it, {fix}.",
        )
    elif name.casefold() == "correct" and _could_be_a_flag(rows.truth):
        yield (
            "doubtful_truth",
            f"'{name}' was taken for the truth, but it may only say whether the model was right. "
            f"To settle it, {fix}.",
        )
    elif twin := _interchangeable(rows, models):
        yield (
            "doubtful_truth",
            f"'{name}' was taken for the truth and '{twin.name}' for the model's answer, but they "
            f"may be the other way round. To settle it, name the truth with `--truth COLUMN`.",
        )
    elif rival := _also_predicted(rows.truth, models[0], unused):
        yield (
            "doubtful_truth",
            f"'{name}' was taken for the truth, but the model may be meant to predict "
            f"'{rival.name}'. To settle it, name the truth with `--truth COLUMN`.",
        )
    elif is_weak and max(map(lead_over_chance, models)) <= needed:
        yield (
            "doubtful_truth",
            f"'{name}' was taken for the truth, but no model predicts it clearly better than "
            f"chance. To settle it, {fix}.",
        )
    elif guess.by_elimination and has_features:
        yield (
            "doubtful_truth",
            f"'{name}' was taken for the truth only because no other column fits, and it may be "
            f"a feature. To settle it, {fix}.",
        )


def _could_be_a_flag(column: Column) -> bool:
    return len(column.labels.classes) == 2 and not holds_words(column)


def _interchangeable(rows: Rows, models: Sequence[FoundModel]) -> Column | None:
    """Values cannot tell two columns of classes apart, and `actual` or `label` may head either."""
    columns, predicted = models[0].columns, models[0].columns.predicted
    if len(models) > 1 or predicted is None or (columns.columns and not columns.is_confidence):
        return None
    if says_predicted_class(predicted.name) or headers.says(predicted.name, headers.SCORE_WORDS):
        return None
    truth, titles = rows.truth, [column.name for column in rows.table.columns]
    # A confidence is named after its answer, or comes right after it.
    is_next = (predicted.name, columns.title) in pairwise(titles)
    if columns.columns and (is_next or headers.model_name(columns.title) == predicted.name):
        return None
    is_two_faced = headers.words(truth.name)[:1] in (("actual",), ("label",), ("labels",))
    return (
        predicted if is_two_faced or headers.truth_tier(truth.name) == FEATURE_LIKE_TIER else None
    )


def _also_predicted(truth: Column, model: FoundModel, unused: Sequence[Column]) -> Column | None:
    """An unused column that the model clearly predicts, where the truth's claim is weak."""
    columns = model.columns
    if headers.truth_tier(truth.name) == 0 or len(columns.used) > 3 or columns.used[0].is_vector:
        return None

    def link_to(classes: Column) -> float:
        outputs = (column.sample for column in columns.used if column is not classes)
        as_numbers = (c.numbers if c.numeric else c.labels.codes for c in outputs)
        return max(evidence.link(numbers, classes.sample) for numbers in as_numbers)

    rivals = list(unused[:MOST_TRIED])
    if columns.columns and columns.predicted and not evidence.share_named(columns.predicted, truth):
        rivals.append(columns.predicted)  # it was taken for a prediction by its header alone
    own = link_to(truth)
    names_its_classes = columns.classes or columns.named_class or columns.predicted
    is_unconfirmed = headers.truth_tier(truth.name) == FEATURE_LIKE_TIER and not names_its_classes
    for column in filter(evidence.could_hold_classes, filter(could_be_feature, rivals)):
        is_suspect = headers.truth_tier(column.name) is not None or own <= evidence.CLEAR
        is_as_likely = is_unconfirmed and _could_be_a_flag(column)
        needed = evidence.CLEAR if is_as_likely else max(evidence.CLEAR, own + 2)
        fits = (is_suspect or is_as_likely) and link_to(column) > needed
        if fits and not restates(column, model) and not evidence.is_recoding(column, truth):
            return column
    return None


def _gives_the_truth(model: FoundModel) -> bool:
    plain = model.plain
    if np.count_nonzero(plain.cases.class_counts) < 2:
        return False
    if np.array_equal(decisions(model), plain.truth):
        return True
    if len(plain.classes) > 2 or plain.scores is None or plain.cases.class_counts.min() < 10:
        return False
    first, second = (plain.scores[plain.truth == each, 1] for each in (0, 1))
    return bool(first.max() < second.min())  # a decision at another threshold


def about_unpredicted_classes(rows: Rows, models: Sequence[FoundModel]) -> Iterator[Doubt]:
    """With no score for each class, only the predictions show which values are classes."""
    said = [model.columns.predicted for model in models]
    if any(model.columns.classes for model in models) or None in said:
        return
    plain = models[0].plain
    left_out = [name for name in called_none(rows.truth) if name not in plain.classes]
    if left_out and holds_words(rows.truth) and plain.predicted is not None:
        yield (
            "no_label_marker",
            f"{quoted(left_out)} in '{rows.truth.name}' was taken to mean no label, since no "
            f"prediction names it. If it is a class, use `--no-label none`.",
        )
    predicted = {model.plain.classes[i] for model in models for i in np.unique(decisions(model))}
    unpredicted = [name for name in plain.classes if name not in predicted]
    # A model that neglects a long tail leaves out many, and a constant one all but one.
    if 1 <= len(unpredicted) <= 3 and len(predicted) >= 2:
        yield (
            "never_predicted",
            f"'{rows.truth.name}' holds {quoted(unpredicted)}, which no prediction names, so "
            f"those rows count as wrong. If that is a misspelling, correct it; if it means no "
            f"label, use `--no-label VALUE`. `--no-label none` ends this warning.",
        )


def about_the_join(rows: Rows, models: Sequence[FoundModel]) -> Iterator[Doubt]:
    """Labels that belong to other rows leave every model at chance."""
    varied = [
        m for m in models if any(c.is_vector or c.sample.distinct_count > 1 for c in m.columns.used)
    ]
    if rows.labels_file is None or len(rows) < 5 * ENOUGH_ROWS or not varied:
        return
    if max(map(lead_over_chance, varied)) <= evidence.CLEAR:
        yield (
            "doubtful_join",
            f"no model clearly beats chance on the labels from {rows.labels_file}, so they may be "
            f"other rows' labels. Check how the rows were matched. To settle it, name the ids "
            f"with `--key COLUMN`, or keep to row order with `--key none`.",
        )
