"""Which columns make up each model in a table."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from longtail.errors import InputError
from longtail.notes import Note
from longtail.readers import headers
from longtail.readers.columns import evidence
from longtail.readers.columns.confidence import is_rating
from longtail.readers.columns.lone import features, lone_models
from longtail.readers.columns.lookalikes import without_lookalikes
from longtail.readers.columns.names import ClassFinder
from longtail.readers.columns.outline import Candidates, ModelColumns
from longtail.readers.columns.pairing import follows_from, with_predictions
from longtail.readers.columns.per_class import per_class_models
from longtail.readers.columns.predicted import class_columns, holds_words, says_predicted_class
from longtail.readers.formats.table import Column, Table
from longtail.readers.limits import MAX_MODELS
from longtail.text import quoted, sorted_classes


def find_models(table: Table, truth: Column, chosen: Sequence[Column]) -> list[ModelColumns]:
    """`table` no longer holds the truth. `chosen` is the columns that the user named, if any."""
    given = _candidates(table, truth, chosen)
    if not chosen:
        _refuse_top_k(given)
    scored = per_class_models(given) or lone_models(given)
    _check_count(table, len(scored))
    _refuse_confusion_matrix(given, scored)
    pool = list(given.labelled)
    if chosen:  # a chosen score may be the confidence in a column that was not chosen
        named = set(chosen)
        others = [column for column in table.columns if column not in named]
        pool += class_columns(others, truth, chosen=False)
    pool = [column for column in pool if not any(column in model.columns for model in scored)]
    paired = with_predictions(given, scored, pool[:MAX_MODELS])
    models = [kept for model in paired if (kept := _usable(given, model))]
    models += _label_models(given, models)
    if not models:
        raise _no_models(given)
    _check_count(table, len(models))
    return models


def _candidates(table: Table, truth: Column, chosen: Sequence[Column]) -> Candidates:
    find = ClassFinder(truth.labels.names)
    columns = chosen or [c for c in table.columns if find(c.name) or not headers.is_id(c.name)]
    columns = chosen or without_lookalikes(columns, truth)
    labelled = class_columns(columns, truth, bool(chosen))
    # With two classes, a column of 0 and 1 can be read as a score. With more, it cannot.
    many = len(truth.labels.classes) > 2
    labels = {column for column in labelled if many or says_predicted_class(column.name)}
    numeric = [column for column in columns if column.numeric and column not in labels]
    return Candidates(table, truth, columns, labelled, numeric, bool(chosen))


def _check_count(table: Table, models: int) -> None:
    if models > MAX_MODELS:
        raise InputError(
            f"{table.name} reads as {models:,} models, one a column, and the limit is "
            f"{MAX_MODELS}. Name the score columns with `--score COLUMN`. For a table of "
            "features, use `--dataset`."
        )


def _refuse_top_k(given: Candidates) -> None:
    """`label_1, score_1, label_2, score_2` gives the best classes first, whichever they are."""
    ranked = [c for c in given.labelled if any(map(str.isdigit, headers.words(c.name)))]
    scores = [c for c in given.numeric if c.fractional]
    if len(ranked) < 2 or len(scores) < len(ranked) or len(given.table) < 4:
        return
    never_agree = not evidence.agreement(ranked[0], ranked[1]).any()
    falling = [(a, b) for a, b in pairwise(scores) if (a.numbers >= b.numbers).all()]
    if never_agree and falling:
        raise InputError(
            f"{given.table.name} lists each row's top classes, in {quoted(c.name for c in ranked)}"
            f", and Longtail needs a score for every class. To score the first choice alone, name "
            f"'{ranked[0].name}' and '{falling[0][0].name}' with `--score COLUMN`."
        )


def _refuse_confusion_matrix(given: Candidates, models: Sequence[ModelColumns]) -> None:
    """Read as scores, a table of counts would be a perfect model with one case a class."""
    if len(given.table) > len(given.classes):
        return
    for model in (model for model in models if len(model.columns) > 1):
        are_counts = all(not c.fractional and (c.numbers >= 0).all() for c in model.columns)
        if are_counts and max(column.numbers.max() for column in model.columns) > 1:
            totals = np.sum([column.numbers for column in model.columns], axis=0)
            if not (totals == 100).all():
                raise InputError(
                    f"{given.table.name} looks like a confusion matrix. Give it in long form, "
                    f"with the columns actual, predicted and count, as DataFrame.melt does."
                )


def _usable(given: Candidates, model: ModelColumns) -> ModelColumns | None:
    """A lone column that was only a candidate is dropped, or leaves just its predictions."""
    if model.classes or model.is_confidence:
        return model
    (score,), predicted = model.columns, model.predicted
    explains = predicted is not None and follows_from(model, predicted)
    if predicted and _is_no_confidence(model) and not explains and not given.chosen:
        message = (
            f"'{score.name}' gives no probability for the predicted class, so only the classes "
            f"in '{predicted.name}' were scored."
        )
        note = Note("confidence_unused", message, "warning", file=given.table.name)
        return ModelColumns(predicted.name, predicted=predicted, notes=(note,))
    is_said = headers.says(score.name, headers.SCORE_WORDS) and not _may_be_a_feature(model)
    is_named = given.chosen or model.named_class or is_said
    if len(given.classes) > 2:
        return model if predicted and (is_named or explains) else None
    predictions = [c for c in given.labelled if says_predicted_class(c.name) or holds_words(c)]
    if is_named or explains or not predictions:
        return model
    # Beside predictions that it does not explain, it is another model only if it does well.
    side = evidence.sides(given.truth)
    does_well = side is not None and abs(evidence.strength(score.numbers, side)) > evidence.CLEAR
    return replace(model, predicted=None) if does_well and evidence.within_unit(score) else None


def _is_no_confidence(model: ModelColumns) -> bool:
    """Beside predictions of many classes, a lone score is a confidence or of no use."""
    (score,), predicted = model.columns, model.predicted
    is_said = headers.says(score.name, headers.SCORE_WORDS) and not _may_be_a_feature(model)
    many = predicted is not None and len(predicted.labels.classes) > 2
    return is_rating(score) or (is_said and many)


def _may_be_a_feature(model: ModelColumns) -> bool:
    """As `credit_score` may, unless it is a probability or has its own `credit_prediction`."""
    (score,), predicted = model.columns, model.predicted
    name = headers.model_name(score.name)
    only_a_score = not headers.says(score.name, headers.SCORE_WORDS - {"score", "scores"})
    has_a_namesake = predicted is not None and headers.model_name(predicted.name) == name
    return bool(name) and only_a_score and not has_a_namesake and not evidence.within_unit(score)


def _label_models(given: Candidates, scored: Sequence[ModelColumns]) -> list[ModelColumns]:
    """Columns of predicted classes that belong to none of the scores are models of their own."""
    used = {column for model in scored for column in model.used}
    free = [column for column in given.labelled if column not in used]
    if given.chosen:
        return [ModelColumns(column.name, predicted=column) for column in free]
    likely = [c for c in free if says_predicted_class(c.name) or holds_words(c)]
    if scored:
        likely = [
            column
            for column in likely
            if headers.truth_tier(column.name) is None
            and evidence.share_named(column, given.truth) >= 0.8
            and not evidence.is_copy(column, given.truth)
            and not any(follows_from(model, column) for model in scored if model.columns)
        ]
    elif not likely and not features(given):  # among features, 0 and 1 is one more feature
        likely = free
    return [ModelColumns(column.name, predicted=column) for column in likely]


def _no_models(given: Candidates) -> InputError:
    file, truth = given.table.name, given.truth.name
    if len(given.classes) > 2 and (lone := [c for c in given.numeric if c.fractional]):
        return InputError(
            f"{file}: '{truth}' has {len(given.classes)} classes "
            f"({quoted(sorted_classes(given.classes))}), but the columns "
            f"{quoted(c.name for c in lone)} are not one score for each. Correct any misspelt "
            f"label, leave one out with `--no-label VALUE`, or name each class's column after it. "
            f"If '{truth}' is not the truth, use `--truth COLUMN` or `--labels FILE`; if the "
            f"scores are other columns, `--score COLUMN`."
        )
    return InputError(
        f"{file} has true classes in '{truth}' but no scores or predicted classes. Name the score "
        f"columns with `--score COLUMN`. For a table of features, use `--dataset`."
    )
