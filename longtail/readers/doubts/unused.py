"""Should one of the columns that went unused have been used?"""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from longtail.readers import headers
from longtail.readers.columns import evidence
from longtail.readers.doubts.signs import (
    MOST_TRIED,
    Doubt,
    could_be_feature,
    restates,
)
from longtail.readers.formats.table import SAMPLE, Column
from longtail.readers.models import FoundModel
from longtail.readers.options import Options
from longtail.readers.rows.rows import Rows
from longtail.readers.rows.tallies import tallies_headed_as_ids
from longtail.readers.rows.weights import faintly_hints_at_weights, hints_at_weights
from longtail.text import quoted


def about_unused(
    rows: Rows, models: Sequence[FoundModel], unused: Sequence[Column], options: Options
) -> Iterator[Doubt]:
    def could_be_a_model(column: Column) -> bool:
        said = headers.says(column.name, headers.SCORE_WORDS - {"score", "scores"})
        is_score = evidence.within_unit(column) or (said and column.fractional)
        if not is_score and column.numeric and not any(model.columns.columns for model in models):
            is_said = headers.says(column.name, headers.SCORE_WORDS)
            is_score = is_said and evidence.link(column.numbers, rows.truth) > evidence.CLEAR
        is_score = is_score and column.sample.distinct_count > 1
        return is_score and not any(_is_derived(column, model) for model in models)

    def could_be_predictions(column: Column) -> bool:
        if not evidence.could_hold_classes(column) or evidence.is_recoding(column, rows.truth):
            return False
        is_alike = evidence.share_named(column, rows.truth) == 1
        does_well = is_alike and evidence.agrees_well(column, rows.truth)
        return does_well and not any(restates(column, model) for model in models)

    def could_be_hard_scores(column: Column) -> bool:
        """`tree_1` may be a model's, though it was set aside as `smoker_1` is."""
        named = rows.truth.labels.classes.intersection(headers.words(column.name)[-1:])
        if not named or not evidence.holds_bits(column) or evidence.is_recoding(rows.truth, column):
            return False
        return evidence.marks_class(column, min(named), rows.truth) > evidence.CLEAR

    outputs = list(filter(could_be_a_model, unused[:MOST_TRIED]))
    weights = list(filter(hints_at_weights, unused))
    # Among features, one more that goes with the truth or holds amounts is no surprise.
    features = list(filter(could_be_feature, unused))
    if len(features) <= 3 and all(map(could_be_predictions, features)):
        outputs += features
    else:
        outputs += filter(could_be_hard_scores, features[:MOST_TRIED])
    if len(features) == 1 and not rows.weight:
        weights = weights or list(filter(faintly_hints_at_weights, features))
    weights = weights or tallies_headed_as_ids(rows)
    if outputs and not options.scores:
        yield (
            "unused_scores",
            f"{quoted(c.name for c in outputs)} could be a model's, but went unused. To settle "
            f"it, name each model's columns with `--score COLUMN`.",
        )
    if weights and not options.weight:
        yield (
            "unused_weights",
            f"{quoted(c.name for c in weights)} could hold weights or counts, but went unused. "
            f"Apply one with `--weight COLUMN`, or end this warning with `--weight none`.",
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
