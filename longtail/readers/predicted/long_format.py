"""A table in long format: the columns that say which split, and which model, each row is from."""

from collections.abc import Sequence

import numpy as np

from longtail.errors import AmbiguityError, Answer, InputError
from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.columns import structure
from longtail.readers.columns.checks import combinations, holds_words, share_named
from longtail.readers.columns.spellings import some_values
from longtail.readers.formats.table import Column, Table
from longtail.readers.options import OFF, Options
from longtail.readers.predicted.ids import FEWEST_GROUPS, repeats_within, without_repeats
from longtail.text import quoted

SPLIT_HEADERS = {"split", "set", "subset", "dataset", "partition", "usage"}
MOST_TRIED, MOST_VALUES = 50, 500


def parts_of(column: Column) -> dict[str, list[str]]:
    """The values whose rows are `scored`, those for `tuning`, and those that are `left out`."""
    by_value = structure.parts_by_value(column)
    test, validation, unknown = (
        [name for name, part in by_value.items() if part == wanted]
        for wanted in ("test", "validation", None)
    )
    # Beside training rows alone, any other rows are the ones that were held out.
    scored = test or validation or (unknown if len(unknown) < len(by_value) else [])
    tuning = validation if test else []
    left_out = [name for name in by_value if name not in (*scored, *tuning)]
    return {"scored": scored, "tuning": tuning, "left out": left_out}


def find_split(table: Table, free: Sequence[Column]) -> Column | None:
    """The column that says which rows to score, if there is one. In doubt, it asks."""
    found = [column for column in free if _may_split(column)]
    certain = list(filter(_plainly_splits, found))
    if len(certain) == 1 or not found:
        return next(iter(certain), None)

    answers = []
    for column in found:
        if scored := parts_of(column)["scored"]:
            answers.append(
                Answer.of("split_column", column.name, comment=f"score {quoted(scored)}")
            )
        elif column.distinct_count > 1:
            settings = (("split_column", OFF), ("model_column", column.name))
            answers.append(Answer(settings, "score each part by itself"))
    raise AmbiguityError(
        f"{table.name}: which rows are for testing? '{found[0].name}' holds "
        f"{some_values(found[0])}, and a model's results on its training rows are too good.",
        [*answers, Answer.of("split_column", OFF, comment="score every row")],
    )


def _may_split(column: Column) -> bool:
    holds_classes = headers.truth_tier(column.name) is not None or headers.says_prediction(
        column.name
    )
    if holds_classes or column.is_vector or column.fractional:
        return False
    if column.sample.distinct_count > structure.MOST_PARTS:
        return False
    by_value = structure.parts_by_value(column)
    parts, header = set(by_value.values()) - {None}, headers.phrase(column.name)
    if header == "split" and 2 <= len(by_value) <= 3:  # with more values, it numbers folds
        return True
    is_one_of_two = "train" in parts and len(by_value) == 2  # and not one way of travel
    return len(parts) > 1 or is_one_of_two or (header in SPLIT_HEADERS and bool(parts))


def _plainly_splits(column: Column) -> bool:
    parts = set(structure.parts_by_value(column).values())
    if structure.flagged_part(column):
        return structure.is_plain_flag(column)
    # `dev` and `test` alone may as well name two servers.
    is_telling = "train" in parts or headers.phrase(column.name) in SPLIT_HEADERS
    return is_telling and None not in parts and parts != {"train"}


def find_model_columns(
    table: Table,
    truth: Column,
    free: Sequence[Column],
    ids: Sequence[Column],
    parts: Sequence[Column],
    counts: Column | None,
    options: Options,
) -> list[Column]:
    """The columns that say which model a row is from, beside any in `parts` already."""
    settings = [column for column in free if _could_name_models(column, truth)]
    settings = sorted(settings, key=lambda c: (not _names_models(c), c.numeric))[:MOST_TRIED]
    for column in ids:
        is_padding = without_repeats(table.columns, [column, *parts]) is not None
        if repeats_within(column, parts) and not is_padding:
            crossing = [c for c in settings if _is_crossed(c, [column, *parts])]
            if crossing:
                _refuse_one_row_a_class(table, truth, column, crossing)
                return _by_repeated_ids(table, column, crossing, parts, options)
    if options.model_column:
        return []

    known = [column for column in settings if _names_models(column)]
    if known and (counts or _have_equal_counts(_class_counts(known, truth, None))):
        return known
    has_ids = any(headers.is_id(column.name) or not column.numeric for column in ids)
    is_cyclic = not has_ids and _is_cyclic(truth.labels.codes)
    alike = []
    for column in () if has_ids else settings:
        by_value = _class_counts([column], truth, counts)
        # A balanced design has equal counts too, so there they do not tell.
        is_telling = is_cyclic or (np.ptp(by_value[0]) > 0 and by_value[0].sum() >= 8)
        alike += [column] if is_telling and _have_equal_counts(by_value) else []
    if not (known or alike or is_cyclic):
        return []
    cause = "Its true classes repeat."
    if alike:
        cause = f"Each value of '{alike[0].name}' has the same true classes."
    if known:
        cause = f"'{known[0].name}' holds {some_values(known[0])}, but for different cases."
    answers = [_answer([column]) for column in dict.fromkeys([*known, *alike])]
    raise _several_models(table, cause, [*answers, _ONE_MODEL])


def _names_models(column: Column) -> bool:
    return headers.phrase(column.name) in headers.MODEL_NAME_HEADERS


def _could_name_models(column: Column, truth: Column) -> bool:
    if column.is_vector or headers.says(column.name, {"correct"}):
        return False
    # tidymodels heads both its repeats and its folds `id`, so only their values say what they are.
    if headers.says(f"{column.name} {column.cell(0)[:20]}", headers.FOLD_WORDS | {"repeat"}):
        return False
    if not 2 <= column.sample.distinct_count <= min(MOST_VALUES, len(column.sample) / 2):
        return False
    if holds_words(column.sample):
        return share_named(column.sample, truth) == 0
    return not headers.says(column.name, headers.SCORE_WORDS)


def _is_crossed(column: Column, naming: Sequence[Column]) -> bool:
    """Whether most cases come with most of the column's values."""
    cases, pairs = (combinations(each).max() + 1 for each in (naming, [*naming, column]))
    return bool(pairs >= cases * max(1.4, 0.6 * column.distinct_count))


def _by_repeated_ids(
    table: Table, ids: Column, crossing: list[Column], parts: Sequence[Column], options: Options
) -> list[Column]:
    known = [] if options.model_column else list(filter(_names_models, crossing))
    others = [column for column in crossing if _is_crossed(column, [ids, *parts, *known])]
    is_grouped = bool(options.group) and (
        options.model_column or table.get(options.group or "") is ids
    )
    if not others or is_grouped:
        return known

    # A tuning grid needs all its columns to tell the models apart.
    enough = [c for c in others if not repeats_within(ids, [*parts, *known, c])]
    choices = [[column] for column in dict.fromkeys([*enough, *others])]
    choices = [others, *choices] if len(others) > 1 and not enough else choices
    answers = [_answer([*known, *columns]) for columns in choices]
    if not options.group and ids.distinct_count >= FEWEST_GROUPS:
        answers.append(Answer.of("group", ids.title, comment="no, they are repeats of one case"))
    elif not options.model_column:
        answers.append(_ONE_MODEL)
    cause = f"Each value of '{ids.title}' comes with several of '{others[0].name}'."
    raise _several_models(table, cause, answers)


def _class_counts(columns: Sequence[Column], truth: Column, counts: Column | None) -> Array:
    """(combinations of the columns' values, classes)"""
    values = combinations(columns)
    table = np.zeros((values.max() + 1, len(truth.labels.names)))
    np.add.at(table, (values, truth.labels.codes), np.nan_to_num(counts.numbers) if counts else 1)
    return table


def _have_equal_counts(by_value: Array) -> bool:
    return bool((by_value == by_value[0]).all())


def _is_cyclic(truth: Array) -> bool:
    """Whether the rows are one irregular run of classes, several times over."""
    steps = np.arange(1, len(truth) // 2 + 1)
    for step in steps[len(truth) % steps == 0]:
        starts_again = np.array_equal(truth[step : 2 * step], truth[:step])  # most fail quickly
        if starts_again and np.array_equal(truth[step:], truth[:-step]):
            # Made-up rows have short cycles, or come sorted by class.
            changes = np.count_nonzero(np.diff(truth[:step]))
            return bool(step >= 20 and changes > len(np.unique(truth)))
    return False


def _refuse_one_row_a_class(
    table: Table, truth: Column, ids: Column, crossing: Sequence[Column]
) -> None:
    scores = [column for column in table.columns if column.fractional]
    for column in (column for column in crossing if share_named(truth, column) == 1):
        totals = (np.bincount(ids.codes, score.numbers) for score in scores)
        if any(np.allclose(total, 1, atol=0.05) for total in totals):
            raise InputError(
                f"{table.name} has a row for each '{ids.title}' and each class in "
                f"'{column.name}'. Longtail needs one row a case, with a column for each class. "
                f"Pivot it, as with DataFrame.pivot."
            )


def _answer(columns: Sequence[Column]) -> Answer:
    names = [column.name for column in columns]
    return Answer.of("model_column", *names, comment=f"yes: {some_values(columns[-1])}")


_ONE_MODEL = Answer.of("model_column", OFF, comment="no, they are one model's")


def _several_models(table: Table, cause: str, answers: list[Answer]) -> AmbiguityError:
    return AmbiguityError(f"{table.name}: do its rows come from several models? {cause}", answers)
