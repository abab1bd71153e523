"""Is the column that was taken for the truth really the truth?"""

from collections.abc import Iterator, Sequence

import numpy as np

from longtail.readers import headers
from longtail.readers.columns import evidence
from longtail.readers.columns.predicted import holds_words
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
    elif rival := _better_predicted(rows.truth, models[0], unused):
        yield (
            "doubtful_truth",
            f"'{name}' was taken for the truth, but the model predicts '{rival.name}' better. To "
            f"settle it, name the truth with `--truth COLUMN`.",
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


def _better_predicted(truth: Column, model: FoundModel, unused: Sequence[Column]) -> Column | None:
    """A column with a truth's header, or any at all if the model fails on this truth."""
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
    for column in filter(evidence.could_hold_classes, filter(could_be_feature, rivals)):
        is_suspect = headers.truth_tier(column.name) is not None or own <= evidence.CLEAR
        is_better = is_suspect and link_to(column) > max(evidence.CLEAR, own + 2)
        if is_better and not restates(column, model):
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
