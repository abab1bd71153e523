"""Which column of predicted classes goes with which scores."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from longtail.readers import headers
from longtail.readers.columns import confidence, evidence
from longtail.readers.columns.names import ClassFinder
from longtail.readers.columns.outline import Candidates, ModelColumns
from longtail.readers.columns.predicted import holds_words, says_predicted_class
from longtail.readers.formats.table import Column


def with_predictions(
    given: Candidates, models: Sequence[ModelColumns], pool: Sequence[Column]
) -> list[ModelColumns]:
    """Each model with its own column from `pool`, if it has one."""
    paired = []
    for place, model in enumerate(models):
        likeliest_first = _nearest_first(given, model, pool)
        if len(pool) == len(models):  # side by side or in two blocks, they are in the same order
            likeliest_first.sort(key=lambda column: column is not pool[place])
        if predicted := _partner(given, model, likeliest_first, alone=len(models) == 1):
            is_confidence = _is_confidence(given, model, predicted)
            model = replace(model, predicted=predicted, is_confidence=is_confidence)
        paired.append(model)
    return paired


def follows_from(model: ModelColumns, column: Column) -> bool:
    """Whether the column holds nothing but the model's decisions."""
    if not model.classes:
        return evidence.cut_reproduces(model.columns[0], column)
    if model.columns[0].is_vector:
        scores = model.columns[0].sample.numbers
    else:
        scores = np.column_stack([each.sample.numbers for each in model.columns])
    find, place = ClassFinder(model.classes), {name: i for i, name in enumerate(model.classes)}
    labels = column.sample.labels
    found = {name: find(model.truth_names.get(name, name)) for name in labels.names}
    said = labels.indices({name: place[match] for name, match in found.items() if match})
    if np.mean(said == scores.argmax(axis=1)) >= 0.98:  # rounding makes ties
        return True
    return len(model.columns) == 2 and evidence.cut_reproduces(model.columns[1], column)


def _stem(header: str) -> tuple[str, ...]:
    """`pred1` and `conf1` share one, as `svm_label` and `svm_score` do."""
    plain = headers.SCORE_WORDS | headers.FILLER_WORDS
    return tuple(word for word in headers.words(headers.model_name(header)) if word not in plain)


def _partner(
    given: Candidates, model: ModelColumns, pool: Sequence[Column], alone: bool
) -> Column | None:
    said = [column for column in pool if says_predicted_class(column.name)]
    stem = _stem(model.title)
    namesakes = [column for column in (said or pool) if stem and _stem(column.name) == stem]
    if len(namesakes) == 1:
        return namesakes[0]
    if not alone:
        said = [column for column in said if follows_from(model, column)]
    elif len(said) > 1:
        said = [column for column in said if not _stem(column.name)] or said
    named_otherwise = len(said) == 1 and stem and _stem(said[0].name) and not model.named_class
    if len(said) == 1 and not named_otherwise:
        return said[0]
    if alone and len(pool) == 1 and not model.classes and confidence.is_rating(model.columns[0]):
        return pool[0]
    decisions = (column for column in pool if follows_from(model, column))
    answers = (column for column in pool if _is_confidence(given, model, column))
    return next(decisions, None) or next(answers, None)


def _nearest_first(given: Candidates, model: ModelColumns, pool: Sequence[Column]) -> list[Column]:
    """People write an answer, and then their confidence in it."""
    place = given.table.columns.index
    own = place(model.columns[0])
    return sorted(pool, key=lambda column: (place(column) > own, abs(place(column) - own)))


def _is_confidence(given: Candidates, model: ModelColumns, predicted: Column) -> bool:
    if model.classes or model.named_class:
        return False
    (score,) = model.columns
    shares = confidence.as_shares(score.numbers)
    if shares is None:
        return False
    is_named = headers.says(score.name, headers.SCORE_WORDS) or given.chosen
    # Any column of ages could pass for percentages, unless its values are all that of a winner.
    if not is_named and not evidence.within_unit(score) and np.nanmin(shares) < 0.5:
        return False
    if len(given.classes) > 2:
        is_high = np.nanmin(shares) >= 1 / len(given.classes) - 0.01
        is_for_one_class = evidence.cut_reproduces(score, predicted) and not is_high
        return bool((is_named or is_high) and not is_for_one_class)
    if not confidence.is_binary_confidence(score, predicted):
        return False
    surely_predicts = says_predicted_class(predicted.name) or holds_words(predicted)
    return (
        surely_predicts
        or confidence.says_confidence(score.name)
        or confidence.explains_truth_better(score, predicted, given.truth)
    )
