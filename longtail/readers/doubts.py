"""Warnings about guesses that the values, once read, do not bear out."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from longtail.notes import Level, Note
from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.classes import indices
from longtail.readers.columns import evidence
from longtail.readers.columns.confidence import as_shares
from longtail.readers.columns.pairing import follows_from
from longtail.readers.columns.predicted import holds_words, says_predicted_class
from longtail.readers.columns.truth import FEATURE_LIKE_TIER
from longtail.readers.formats.table import SAMPLE, Column
from longtail.readers.models import FoundModel
from longtail.readers.options import Options
from longtail.readers.rows.rows import Rows
from longtail.readers.rows.weights import might_be_weights
from longtail.text import count, quoted

ENOUGH_ROWS = 8
"""With fewer, a pattern in every row is likely to be chance."""

Doubt = tuple[str, str]
"""A warning's code and message."""


def doubts(
    rows: Rows, models: Sequence[FoundModel], unused: Sequence[Column], options: Options
) -> list[Note]:
    """An option that settles a doubt also silences it."""
    file = rows.table.name
    found = [*_about_the_truth(rows, models, unused), *_about_unused(models, unused, options)]
    for model in models:
        found += _about_confidence(model, options)
        if not options.scores:
            found += _about_being_a_model(model, models, unused)
    notes = [Note(code, message, "warning", file) for code, message in found]
    return notes + [note for model in models for note in _own_predictions(file, model)]


def _decisions(model: FoundModel) -> Array:
    plain = model.plain
    if plain.predicted is not None:
        return plain.predicted
    assert plain.scores is not None
    if model.read.positive is not None and plain.kind == "probability":
        positive = plain.classes.index(model.read.positive)
        return np.where(plain.scores[:, positive] >= 0.5, positive, 1 - positive)
    return np.asarray(plain.scores.argmax(axis=1))


def _beats_chance(model: FoundModel) -> bool:
    plain = model.plain
    if model.read.predictions is not plain:  # rows with counts are few, and say little
        return True
    if len(plain.classes) == 2:
        lean = (
            _decisions(model) if plain.scores is None else plain.scores[:, 1] - plain.scores[:, 0]
        )
        return abs(evidence.strength(lean, plain.truth)) > evidence.CHANCE
    decided = _decisions(model)
    chance = np.mean(plain.cases.class_counts[decided]) / len(decided)
    return bool(np.mean(decided == plain.truth) > chance)


def _about_the_truth(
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
    has_features = any(_could_be_feature(column) for column in unused)
    if any(map(_gives_the_truth, models)):
        yield (
            "truth_is_decision",
            f"'{name}' agrees with the model on every row, so it may be the model's own decision "
            f"and not the truth. To settle it, {fix}.",
        )
    elif is_weak and not any(map(_beats_chance, models)):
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


def _could_be_feature(column: Column) -> bool:
    is_models = headers.says(column.name, headers.SCORE_WORDS | {"correct"})
    return not is_models and not headers.is_bookkeeping(column.name)


def _gives_the_truth(model: FoundModel) -> bool:
    plain = model.plain
    if np.count_nonzero(plain.cases.class_counts) < 2:
        return False
    if np.array_equal(_decisions(model), plain.truth):
        return True
    if len(plain.classes) > 2 or plain.scores is None or plain.cases.class_counts.min() < 10:
        return False
    first, second = (plain.scores[plain.truth == each, 1] for each in (0, 1))
    return bool(first.max() < second.min())  # a decision at another threshold


def _about_confidence(model: FoundModel, options: Options) -> Iterator[Doubt]:
    columns, plain = model.columns, model.plain
    if columns.classes or not columns.columns or len(plain.classes) != 2:
        return
    (score,) = columns.columns
    shares = as_shares(score.numbers)
    if shares is None:
        return
    shares = shares[model.labelled]
    if model.read.read_as == "confidence":
        if low := int(np.sum(shares < 0.5)):
            yield (
                "low_confidence",
                f"'{score.name}' is below one half in {count(low, 'row')}, which the likelier of "
                f"two classes cannot be. They keep their prediction, at a probability of 0.5.",
            )
        if not (options.scores or evidence.within_unit(score) or _is_named(model)):
            yield (
                "doubtful_model",
                f"'{score.name}' was taken for the confidence in '{columns.used[-1].name}'. If "
                f"it is a feature, name the prediction alone with `--score COLUMN`.",
            )
    elif len(shares) >= ENOUGH_ROWS and not options.kind and not columns.named_class:
        is_share = plain.kind != "score" or (_is_named(model) and shares.max() > 0.9)
        if is_share and plain.kind != "logit" and shares.min() >= 0.5:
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


def _about_being_a_model(
    model: FoundModel, models: Sequence[FoundModel], unused: Sequence[Column]
) -> Iterator[Doubt]:
    predicted = model.columns.predicted
    if _is_named(model) or (
        predicted and (says_predicted_class(predicted.name) or holds_words(predicted))
    ):
        return
    title = model.columns.title
    fix = "To settle it, name each model's column with `--score COLUMN`."
    if any(column.numeric and _could_be_feature(column) for column in unused):
        yield "doubtful_model", f"'{title}' was taken for a model, but it may be a feature. {fix}"
    elif len(model.labelled) >= ENOUGH_ROWS and not _beats_chance(model):
        yield (
            "doubtful_model",
            f"'{title}' was taken for a model, but it does not clearly beat chance. {fix}",
        )


def _about_unused(
    models: Sequence[FoundModel], unused: Sequence[Column], options: Options
) -> Iterator[Doubt]:
    def could_be_a_model(column: Column) -> bool:
        said = headers.says(column.name, headers.SCORE_WORDS - {"score", "scores"})
        is_score = evidence.within_unit(column) or (said and column.fractional)
        return is_score and not any(_is_derived(column, model) for model in models)

    scores = [] if options.scores else list(filter(could_be_a_model, unused[:200]))
    weights = [] if options.weight else list(filter(might_be_weights, unused))
    if scores:
        yield (
            "unused_scores",
            f"{quoted(c.name for c in scores)} could hold scores, but went unused. To settle it, "
            f"name each model's columns with `--score COLUMN`.",
        )
    if weights:
        yield (
            "unused_weights",
            f"{quoted(c.name for c in weights)} could hold weights or counts, but went unused. "
            f"Apply one with `--weight COLUMN`, or end this warning with `--weight none`.",
        )
    for column in unused if not options.split_column else ():
        says_split = headers.says(column.name, {"train", "test", "val", "valid", "holdout"})
        if says_split and not column.is_vector and column.distinct_count == 2:
            yield (
                "pooled_rows",
                f"'{column.name}' may mark training rows, but all the rows were scored. Keep only "
                f"the test rows, or end this warning with `--split-column none`.",
            )


def _is_derived(column: Column, model: FoundModel) -> bool:
    """Whether it only restates the model's scores: as logits, say, or as the highest of them."""
    scores = model.plain.scores
    if scores is None:
        return False
    ours = column.numbers[model.labelled][:SAMPLE]
    scores = scores[:SAMPLE].reshape(len(ours), -1)
    restated = [scores.max(axis=1), scores[:, -1], *(scores.T[:20] if scores.shape[1] > 2 else ())]
    ranks = pd.DataFrame(np.column_stack([ours, *restated])).corr("spearman").to_numpy()
    if (np.abs(ranks[0, 1:]) > 0.99).any():
        return True
    # Logits and probabilities have the same header but for the words that say which they are.
    return any(
        column.name != own.name and headers.model_name(column.name) == headers.model_name(own.name)
        for own in model.columns.columns
        if model.columns.classes
    )


def _own_predictions(file: str, model: FoundModel) -> Iterator[Note]:
    columns, plain = model.columns, model.plain
    if columns.predicted is None or not columns.columns or model.read.read_as == "confidence":
        return
    said = indices(columns.predicted.labels, plain.classes, columns.truth_names)[model.labelled]
    differing = int((said != _decisions(model)).sum())
    if not differing or (said < 0).all():
        return
    message = (
        f"decisions come from the scores, and '{columns.predicted.name}' differs from them in "
        f"{count(differing, 'row')}."
    )
    # Another threshold explains any number of differences, but not a reversal.
    is_reversed = differing > 0.9 * len(said)
    unexplained = differing > 0.1 * len(said) and not follows_from(columns, columns.predicted)
    if is_reversed or unexplained:
        message += " Check `--kind`, and which class each score is for."
    level: Level = "warning" if is_reversed or unexplained else "info"
    yield Note("prediction_column_differs", message, level, file)
