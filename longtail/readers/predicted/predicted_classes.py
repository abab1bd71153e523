"""Columns of predicted classes: which they are, and which scores each goes with."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np

from longtail.errors import AmbiguityError, Answer, InputError
from longtail.names import ClassFinder, places_of_header
from longtail.readers import headers
from longtail.readers.columns import checks
from longtail.readers.columns.checks import could_hold_classes, holds_words, share_named
from longtail.readers.formats.table import Column, Table
from longtail.readers.limits import MAX_MODELS
from longtail.readers.options import Options
from longtail.readers.predicted import lone
from longtail.readers.predicted.search import Search
from longtail.readers.predicted.truth import UNKNOWN, trust
from longtail.readers.schema import Model
from longtail.text import quoted, sorted_classes

MOST_TRIED = 200
MOST_STRAYS = 10
"""Beside two true classes, more whole numbers than this are a score."""


def find_columns(
    table: Table, truth: Column, chosen: Sequence[Column], options: Options
) -> list[Column]:
    """The columns that may hold predicted classes.

    A chosen score may be the confidence in one that is not chosen.
    """
    outputs = chosen or table.columns
    if options.kind == "label" and len(outputs) == 1 and not outputs[0].is_vector:
        return list(outputs)
    has_fractions = any(column.fractional or column.is_vector for column in outputs)
    are_scores = options.kind not in (None, "label", "confidence") and not has_fractions
    find_class = ClassFinder(truth.labels.names)
    is_all_there_is = sum(not headers.is_id(column.name) for column in table.columns) == 1

    def could_predict(column: Column) -> bool:
        if column.numeric and (find_class(column.name) or (are_scores and column in outputs)):
            return False
        if column in chosen:
            return not (column.numeric or column.is_vector) or _holds_predictions(column, truth)
        if headers.is_bookkeeping(column.name) or places_of_header(column.name, options.describing):
            return False
        return _holds_predictions(column, truth) and (
            is_all_there_is or not _is_a_second_truth(column, truth)
        )

    found = list(islice(filter(could_predict, table.columns), MOST_TRIED))
    # The same answers may be there as numbers and as names.
    alike = [column for column in found if column in chosen or share_named(column, truth) > 0]
    return alike if any(headers.says_prediction(column.name) for column in alike) else found


def _holds_predictions(column: Column, truth: Column) -> bool:
    """Whether it holds the truth's classes, or its header says that it should."""
    header = column.name
    if not could_hold_classes(column) or headers.says(header, {"correct"}):
        return False
    classes = len(truth.labels.classes)
    if headers.says_prediction(header):
        is_shared = share_named(column, truth) > 0
        if not column.numeric:
            return is_shared or not headers.stem(header)
        has_strays = is_shared and (classes > 2 or column.distinct_count <= MOST_STRAYS)
        return has_strays or len(column.labels.classes) <= classes
    if column.numeric and headers.says(header, headers.SCORE_WORDS - {"decision"}):
        return False
    if headers.phrase(header) == "label" and len(column.labels.classes) == classes:
        return True
    return share_named(column.sample, truth) >= (0.8 if holds_words(column.sample) else 1)


def _is_a_second_truth(column: Column, truth: Column) -> bool:
    """As `label` is beside `true_label`, with the same classes in every row."""
    is_said = any(trust(word) != UNKNOWN for word in headers.words(column.name))
    is_output = headers.says_prediction(column.name) or headers.names_a_model(column.name)
    return is_said and not is_output and checks.is_recoding(column, truth)


def is_telling(search: Search, column: Column) -> bool:
    """Whether more than chance makes it a prediction. Any flag has the classes 0 and 1."""
    header = column.name
    is_headed = headers.truth_tier(header) is not None or header == search.truth.name
    is_said = headers.says_prediction(header) or headers.names_a_model(header)
    return is_said or is_headed or holds_words(column) or column in search.chosen


def label_model(search: Search, column: Column) -> Model:
    """The model that a column of predicted classes is by itself, with no scores."""
    is_named = column in search.chosen or headers.says(column.name, headers.SCORE_WORDS)
    return Model(column.name, prediction=column.name, is_named=is_named)


def with_predictions(
    search: Search, models: Sequence[Model], pool: Sequence[Column]
) -> list[Model]:
    """Each model with its own column from `pool`, if it has one."""
    # A table may have thousands of features, and as many flags.
    telling = [column for column in pool if is_telling(search, column)][:MAX_MODELS]
    paired = [_with_own(search, m, pool if m.is_named else telling) or m for m in models]
    taken = {model.prediction for model in paired}
    free = [column for column in pool if column.name not in taken]
    for is_likelier in (search.chosen.__contains__, lambda column: is_telling(search, column)):
        free = list(filter(is_likelier, free)) or free

    waiting = [model for model in paired if _is_a_confidence_without_answers(search, model, free)]
    if len(waiting) == len(free):  # side by side or in two blocks, they are in the same order
        found = {
            model: lone.with_prediction(search, model, column)
            for model, column in zip(waiting, free, strict=True)
        }
        return [found.get(model) or model for model in paired]
    choices = [column for column in free if column not in search.chosen]
    if any(model.prediction for model in paired) and not search.chosen:  # then a flag is a feature
        choices = [column for column in choices if is_telling(search, column)]
    if waiting and choices:
        confidence = [] if search.chosen else [waiting[0].title]
        raise AmbiguityError(
            f"{search.table.name}: which answers is '{waiting[0].title}' the confidence in?",
            (Answer.of("score", column.name, *confidence) for column in choices),
        )
    return paired


def _with_own(search: Search, model: Model, pool: Sequence[Column]) -> Model | None:
    """With the column that is named as the scores are, or else that follows from them."""
    stem = search.stem(model)
    namesakes = [
        column
        for column in pool
        if model.is_named and search.stem(label_model(search, column)) == stem
        if stem or is_telling(search, column)
    ]
    namesakes.sort(key=lambda column: not headers.says_prediction(column.name))
    following = (column for column in (*namesakes, *pool) if restates(search, column, model))
    predicted = next(following, None) or next(iter(namesakes), None)
    if predicted is None:
        return None
    if model.is_lone:
        return lone.with_prediction(search, model, predicted)
    # Other thresholds explain some differences, but not that most rows differ.
    is_own = _follows(search, model, predicted) or _share_at_best(search, model, predicted) >= 0.5
    return replace(model, prediction=predicted.name) if is_own else None


def restates(search: Search, column: Column, model: Model) -> bool:
    """Whether the column is only the model's decisions again, as at another threshold."""
    return not _is_anothers(search, column, search.stem(model)) and _follows(search, model, column)


def _is_anothers(search: Search, column: Column, stem: frozenset[str]) -> bool:
    """`rule_pred` is not `xgb_prob`'s, though a cut of that may give it."""
    own = search.stem(label_model(search, column))
    return bool(own & headers.MODEL_WORDS and stem & headers.MODEL_WORDS) and not own & stem


def _follows(search: Search, model: Model, column: Column) -> bool:
    """Whether the column holds nothing but the model's decisions."""
    if model.is_lone or len(model.scores) == 2:
        return checks.class_above_cut(search[model.scores[-1]], column) is not None or (
            not model.is_lone and _share_at_best(search, model, column) >= 0.98
        )
    return _share_at_best(search, model, column) >= 0.98  # rounding makes ties


def _share_at_best(search: Search, model: Model, column: Column) -> float:
    """The share of rows in which the column has the class with the highest score."""
    best = checks.highest([search[name] for name in model.scores])
    said = checks.places_among(column.sample, model.classes)
    if (said < 0).all():  # it may number the classes that the scores name
        said = checks.places_among(column.sample, list(map(str, range(len(model.classes)))))
    return float(np.mean(said == best))


def _is_a_confidence_without_answers(search: Search, model: Model, free: Sequence[Column]) -> bool:
    if not model.is_lone or model.prediction or model.named_class:
        return False
    score = search[model.title]
    if search.options.kind == "confidence":
        return True
    if headers.says_confidence(model.title):
        shares = lone.as_shares(score)
        return shares is None or bool(np.nanmedian(shares) >= 1 / len(search.classes))
    has_answers = not search.is_binary or any(is_telling(search, column) for column in free)
    is_plain = model.is_named and (bool(search.chosen) or not search.stem(model))
    return is_plain and has_answers and lone.is_a_winners(search, score)


def check_coding(search: Search, predicted: Column) -> None:
    """Refuse predictions that number or name the classes in another way than the truth does."""
    table, truth, classes = search.table, search.truth, search.classes
    said = sorted_classes(predicted.labels.classes)
    in_truth, in_predictions = ClassFinder(truth.labels.names), ClassFinder(said)
    strays = [name for name in said if not in_truth(name)]
    is_one_unsaid = any(not in_predictions(name) for name in classes)
    # One of them may count from 0, and the other from 1.
    is_shifted = predicted.numeric and any(
        all(in_truth(str(number + shift)) for number in np.unique(predicted.sample.numbers))
        for shift in (1, -1)
    )
    two_codings = is_one_unsaid and (len(classes) == 2 or is_shifted)
    if strays and (two_codings or len(strays) == len(said)):
        raise InputError(
            f"{table.name}: '{predicted.name}' predicts {quoted(said)}, but '{truth.name}' holds "
            f"{quoted(classes)}. Use the same class names in both."
        )


def refuse_top_classes(search: Search, predictions: Sequence[Column]) -> None:
    """Ask about a table of each row's top classes, as in `label_1, score_1, label_2, score_2`."""
    ranked = [c for c in predictions if any(map(str.isdigit, headers.words(c.name)))]
    scores = [column for column in search.columns if column.fractional]
    if search.chosen or len(ranked) < 2 or len(scores) < len(ranked) or len(search.table) < 4:
        return
    falling = [first for first, then in pairwise(scores) if (first.numbers >= then.numbers).all()]
    if falling and not checks.agreement(ranked[0], ranked[1]).any():
        raise AmbiguityError(
            f"{search.table.name} lists each row's top classes, in {quoted(c.name for c in ranked)}"
            ", and not a score for every class. Should the first choice alone be scored?",
            [Answer.of("score", ranked[0].name, falling[0].name)],
        )
