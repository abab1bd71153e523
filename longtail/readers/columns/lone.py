"""Models that have one score a row: telling them from features."""

from longtail.errors import InputError
from longtail.readers import headers
from longtail.readers.columns import evidence
from longtail.readers.columns.confidence import as_shares, says_confidence
from longtail.readers.columns.evidence import within_unit
from longtail.readers.columns.families import Family, class_named_by, sums_to_one
from longtail.readers.columns.outline import Candidates, ModelColumns, one_each
from longtail.readers.columns.per_class import no_column
from longtail.readers.columns.predicted import holds_words, says_predicted_class
from longtail.readers.formats.table import Column
from longtail.text import quoted


def lone_models(given: Candidates) -> list[ModelColumns]:
    scores = list(given.numeric) if given.chosen else _likely_scores(given)
    if len(given.classes) == 2 and len(scores) == 2 and sums_to_one(scores) and not given.chosen:
        raise no_column(given, Family("", tuple(scores), tuple(c.name for c in scores)))
    # In `pred_0` and `pred_1`, which are not one model's two classes, the numbers count models.
    numbered = [column for column in scores if column.name[-1:].isdigit()]
    names_a_class = given.table.has_header and len(numbered) < 2
    models = [
        ModelColumns(
            column.name,
            (column,),
            named_class=class_named_by(column.name, given.classes) if names_a_class else None,
        )
        for column in scores
    ]
    return one_each(models, given.chosen)


def features(given: Candidates) -> list[Column]:
    """Numbers that are neither class names nor bookkeeping."""
    labelled = set(given.labelled)
    return [
        column
        for column in given.numeric
        if column not in labelled
        and not headers.is_bookkeeping(column.name)
        and column.sample.distinct_count > 2
    ]


def _likely_scores(given: Candidates) -> list[Column]:
    columns = [column for column in given.numeric if not headers.is_bookkeeping(column.name)]
    unit = [column for column in columns if within_unit(column, share=0.8)]
    if named := _named_as_scores(given, columns, bool(unit)):
        return named
    varied = features(given)
    if any(says_predicted_class(c.name) or holds_words(c) for c in given.labelled):
        # Each is kept only if it turns out to go with the predictions.
        lone_percent = len(varied) == 1 and as_shares(varied[0].numbers) is not None
        return unit or (varied if lone_percent else [])
    if len(given.classes) > 2:
        return unit if given.labelled else []
    if unit:
        others = [column for column in varied if not within_unit(column, share=0.8)]
        if len(others) > len(unit) and not _stand_out(unit, others, given.truth):
            raise _cannot_tell(given, varied)
        return unit
    margins = all(c.fractional and (c.sample.numbers < 0).any() for c in varied)
    if len(varied) > 1 and not margins:
        raise _cannot_tell(given, varied)
    return varied


def _named_as_scores(given: Candidates, columns: list[Column], any_unit: bool) -> list[Column]:
    """Beside these, other numbers are features."""

    def is_generic(column: Column) -> bool:
        name = headers.model_name(column.name)
        return not name or given.find(name) is not None

    def is_share(column: Column) -> bool:
        """A full-grown tree's probabilities are all 0 or 1."""
        is_said = headers.says(column.name, headers.PROBABILITY_WORDS)
        return within_unit(column, share=0.8) or (is_said and evidence.holds_bits(column))

    def is_plainly_a_models(column: Column) -> bool:
        """`credit_score` may be a feature, where `forest_prob` and `score_v2` are not."""
        says_more = headers.says(column.name, headers.SCORE_WORDS - {"score", "scores"})
        is_said = says_more or headers.words(column.name)[:1] == ("score",)
        return is_generic(column) or (is_said and is_share(column))

    said = [
        column
        for column in columns
        if (headers.says(column.name, headers.SCORE_WORDS) or given.find(column.name))
        and not headers.says(column.name, {"correct"} - given.classes)
    ]
    if any(map(is_generic, said)):
        return list(filter(is_plainly_a_models, said))
    if not any_unit:
        return said
    return [c for c in said if c.fractional or is_share(c) or says_confidence(c.name)]


def _stand_out(unit: list[Column], others: list[Column], truth: Column) -> bool:
    """A model separates the classes better than any one of its features does."""
    side = evidence.sides(truth)
    if side is None or not all(map(within_unit, unit)):
        return False
    best, rival = (
        max(abs(evidence.strength(column.numbers, side)) for column in group)
        for group in (unit, others)
    )
    return best > max(evidence.CLEAR, rival)


def _cannot_tell(given: Candidates, columns: list[Column]) -> InputError:
    return InputError(
        f"{given.table.name}: cannot tell scores from features among "
        f"{quoted(c.name for c in columns)}. Name each model's column with `--score COLUMN`. "
        f"For a table of features, use `--dataset`."
    )
