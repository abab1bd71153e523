"""Are the columns that were taken for a model's what they seemed?"""

from collections.abc import Iterator, Sequence

import numpy as np

from longtail.notes import Level, Note
from longtail.readers import headers
from longtail.readers.classes import indices
from longtail.readers.columns import evidence
from longtail.readers.columns.confidence import as_shares, high_whichever_class
from longtail.readers.columns.pairing import follows_from
from longtail.readers.columns.predicted import holds_words, says_predicted_class
from longtail.readers.doubts.signs import (
    ENOUGH_ROWS,
    Doubt,
    could_be_feature,
    decisions,
    lead_over_chance,
)
from longtail.readers.formats.table import Column
from longtail.readers.models import FoundModel
from longtail.readers.options import Options
from longtail.text import count, quoted


def about_confidence(model: FoundModel, options: Options) -> Iterator[Doubt]:
    columns, plain = model.columns, model.plain
    if columns.classes or not columns.columns:
        return
    (score,) = columns.columns
    shares = as_shares(score.numbers)
    if shares is None:
        return
    shares = shares[model.labelled]
    if model.read.read_as == "confidence":
        if len(plain.classes) == 2 and (low := int(np.sum(shares < 0.5))):
            yield (
                "low_confidence",
                f"'{score.name}' is below one half in {count(low, 'row')}, which the likelier of "
                f"two classes cannot be. They keep their prediction, at a probability of 0.5.",
            )
        right = (decisions(model) == plain.truth).astype(int)
        is_higher_when_right = evidence.strength(shares, right) > evidence.CLEAR
        if not (options.scores or options.kind or _is_named(model) or is_higher_when_right):
            yield (
                "doubtful_model",
                f"'{score.name}' was taken for the confidence in '{columns.used[-1].name}'. If "
                f"it is a feature, name the prediction alone with `--score COLUMN`. If not, "
                f"`--kind confidence` ends this warning.",
            )
    elif len(shares) >= ENOUGH_ROWS and not options.kind and not columns.named_class:
        is_share = plain.kind != "score" or (_is_named(model) and shares.max() > 0.9)
        if not is_share or plain.kind == "logit" or len(plain.classes) != 2:
            return
        if columns.predicted and high_whichever_class(score, columns.predicted):
            yield (
                "maybe_confidence",
                f"'{score.name}' was read as one class's score, but it is high whichever class "
                f"is in '{columns.predicted.name}'. If it is the confidence in that class, use "
                f"`--kind confidence`. If not, `--kind {plain.kind}` ends this warning.",
            )
        elif shares.min() >= 0.5:
            yield (
                "maybe_confidence",
                f"'{score.name}' was read as one class's score, but it is never below one half. "
                f"If it is the confidence in the predicted class, give that class in a column, "
                f"with `--kind confidence`. If not, `--kind {plain.kind}` ends this warning.",
            )


def _is_named(model: FoundModel) -> bool:
    """Whether the headers say that these columns are a model's."""
    columns = model.columns
    return bool(columns.classes or columns.named_class) or any(
        headers.says(column.name, headers.SCORE_WORDS) for column in columns.columns or columns.used
    )


def _is_beside_the_model(model: FoundModel, models: Sequence[FoundModel]) -> bool:
    """As `rain_probability` is beside `y_prob`, whose header names no model."""
    names = [headers.model_name(each.columns.title) for each in (model, *models)]
    return not model.columns.classes and bool(names[0]) and not all(names)


def _could_be_other_labels(model: FoundModel) -> bool:
    """As `label` may beside `gold_label`, or `corrected_label` beside `label`."""
    words = headers.words(model.columns.title)
    is_said = any(headers.truth_tier(word) is not None for word in words)
    return is_said and not model.columns.columns and not _is_named(model)


def about_direction(model: FoundModel) -> Iterator[Doubt]:
    """With two classes, the report itself says when a model ranks worse than chance."""
    has_many = len(model.columns.classes) > 2
    if has_many and lead_over_chance(model) < -evidence.CLEAR:
        yield (
            "doubtful_model",
            f"the highest of {quoted((c.name for c in model.columns.columns), 3)} is right less "
            f"often than chance. If they are losses or distances, negate them. Else check which "
            f"class each is for.",
        )


def about_being_a_model(
    model: FoundModel, models: Sequence[FoundModel], unused: Sequence[Column]
) -> Iterator[Doubt]:
    predicted, title = model.columns.predicted, model.columns.title
    fix = "To settle it, name each model's column with `--score COLUMN`."
    if _could_be_other_labels(model) and any(map(_is_named, models)):
        yield "doubtful_model", f"'{title}' was taken for a model, but may be true classes. {fix}"
    if predicted and (says_predicted_class(predicted.name) or holds_words(predicted)):
        return
    if _is_named(model) and not _is_beside_the_model(model, models):
        return
    # A file has at least one model. A second one has more to prove.
    needed = evidence.CLEAR if len(models) > 1 else evidence.CHANCE
    has_features = any(column.numeric and could_be_feature(column) for column in unused)
    if has_features and not _is_named(model):
        yield "doubtful_model", f"'{title}' was taken for a model, but it may be a feature. {fix}"
    elif len(model.labelled) >= ENOUGH_ROWS and lead_over_chance(model) <= needed:
        if not unused and len(models) == 1:
            fix += " If the file holds only another file's truth, give it with `--labels FILE`."
        yield (
            "doubtful_model",
            f"'{title}' was taken for a model, but it does not clearly beat chance. {fix}",
        )


def own_predictions(file: str, model: FoundModel) -> Iterator[Note]:
    columns, plain = model.columns, model.plain
    if columns.predicted is None or not columns.columns or model.read.read_as == "confidence":
        return
    said = indices(columns.predicted.labels, plain.classes, columns.truth_names)[model.labelled]
    differing = int((said != decisions(model)).sum())
    if not differing or (said < 0).all():
        return
    title, rows = columns.predicted.name, count(differing, "row")
    message = f"decisions come from the scores, and '{title}' differs from them in {rows}."
    if plain.kind == "score" and not columns.classes:  # it may have no threshold to count at
        message = f"decisions come from the scores, and not from '{title}'."
    # Another threshold explains any number of differences, but not a reversal.
    is_reversed = differing > 0.9 * len(said)
    unexplained = differing > max(1, 0.01 * len(said)) and not follows_from(
        columns, columns.predicted
    )
    if is_reversed or unexplained:
        message += (
            " Check `--kind`, and which class each score is for. If the scores are another "
            "model's, name the prediction alone with `--score COLUMN`."
        )
    elif len(plain.classes) == 2 and follows_from(columns, columns.predicted):
        message += " It follows from them at its own threshold, which `--threshold` can set."
    level: Level = "warning" if is_reversed or unexplained else "info"
    yield Note("prediction_column_differs", message, level, file)
