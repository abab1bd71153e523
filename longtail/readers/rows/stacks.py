"""Several models' rows in one table, one below another, with a column that says whose they are."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from longtail.errors import InputError
from longtail.predictions import Array
from longtail.readers import headers
from longtail.readers.columns.evidence import share_named
from longtail.readers.columns.keys import id_candidates
from longtail.readers.columns.predicted import holds_words, says_predicted_class
from longtail.readers.formats.table import Column
from longtail.readers.limits import MAX_MODELS
from longtail.readers.options import Options
from longtail.readers.rows.rows import Rows, is_off
from longtail.text import count, quoted, sorted_classes

MOST_TRIED = 12
"""How many columns are tried as ids, and how many as models' names."""


def unstacked(rows: Rows, options: Options) -> dict[str, Rows]:
    """Each model's rows, by its name. A table that is not stacked has the one name ''."""
    named = [name for name in options.model_columns if not is_off(name, rows.table)]
    if options.model_columns and not named:
        return {"": rows}
    columns = [rows.table.find(name, "`--model-column`") for name in dict.fromkeys(named)]
    if any(column.is_vector for column in columns):
        raise InputError(f"{rows.table.name}: `--model-column` needs one name a row.")
    ids, columns = _by_repeated_ids(rows, columns)
    columns = columns or _by_repeated_truths(rows)
    if not columns:
        doubt = _sign_of_stacking(rows)
        return {"": rows.with_note("pooled_rows", doubt, "warning") if doubt else rows}
    part = _combined([_codes(column) for column in columns])
    parts = int(part.max()) + 1
    titles = quoted(column.name for column in columns)
    if parts > MAX_MODELS:
        raise InputError(
            f"{rows.table.name} stacks {parts:,} models by {titles}, and the limit is "
            f"{MAX_MODELS}. Keep fewer, or pool them with `--model-column none`."
        )
    if ids is not None:
        _refuse_one_row_a_class(rows, ids, columns[0])
        rows = replace(rows, key=ids).with_role("id", ids)
    message = f"the rows were split by {titles} into {count(parts, 'model')}."
    sure = bool(named) or all(map(_says_model, columns))
    if not sure:
        cause = f"'{ids.title}' has the same ids" if ids else "the true classes are the same"
        message += f" In each, {cause}. If they are one model's rows, use `--model-column none`."
    rows = rows.with_role("model", *columns)
    rows = rows.with_note("stacked_models", message, "info" if sure else "warning")
    found: dict[str, Rows] = {}
    for own in (np.flatnonzero(part == each) for each in range(parts)):
        name = ", ".join(_name(column, int(own[0]), len(columns) > 1) for column in columns)
        own_rows = rows.take(own)
        if len(own_rows.truth.labels.classes) < min(2, len(rows.truth.labels.classes)):
            raise _stray_rows(own_rows, name, titles)
        found[name if name not in found else f"{name} ({len(found) + 1})"] = own_rows
    return found


def _stray_rows(own: Rows, name: str, titles: str) -> InputError:
    """A misspelt name or a row of totals makes a model of its own, which cannot be scored."""
    return InputError(
        f"{own.table.place(0)}: by {titles}, '{name}' would be a model with "
        f"{count(len(own), 'row')} and fewer than two true classes. Correct the name, remove the "
        f"row, or pool the models with `--model-column none`."
    )


def _name(column: Column, row: int, one_of_several: bool) -> str:
    value = column.labels.names[int(column.labels.codes[row])]
    speaks_for_itself = value not in ("", "True", "False") and not column.numeric
    if speaks_for_itself and (_says_model(column) or not one_of_several):
        return value
    return f"{column.title}={value}"


def _says_model(column: Column) -> bool:
    return headers.STACKING.get(" ".join(headers.words(column.name))) == "model"


def _codes(column: Column) -> Array:
    if column.distinct_count <= 2 * MAX_MODELS:
        return column.labels.codes
    return np.asarray(pd.factorize(column.keys, use_na_sentinel=False)[0])


def _combined(codes: Sequence[Array]) -> Array:
    """A number for each combination that occurs, in the order in which they first do."""
    combined = np.zeros(len(codes[0]), dtype=np.int64)
    for each in codes:
        combined = pd.factorize(combined * (int(each.max()) + 1) + each)[0]
    return combined


def _could_name_models(rows: Rows) -> list[Column]:
    def could(column: Column) -> bool:
        if column.is_vector or not 2 <= column.sample.distinct_count <= 500:
            return False
        if 2 * column.sample.distinct_count > len(column.sample):
            return False
        is_output = headers.says(column.name, headers.SCORE_WORDS | {"correct"}) and (
            not holds_words(column) or share_named(column, rows.truth) > 0
        )
        return _says_model(column) or not (is_output or headers.says(column.name, {"fold"}))

    found = filter(could, rows.free)
    return sorted(found, key=lambda column: (not _says_model(column), column.numeric))[:MOST_TRIED]


def _repeated_ids(rows: Rows) -> list[Column]:
    """Columns whose values recur, and always with the same truth."""

    def could(column: Column) -> bool:
        if column.is_vector or column.fractional or headers.says(column.name, headers.SCORE_WORDS):
            return False
        fewest = 2 if headers.is_id(column.name) else max(6, 2 * len(rows.truth.labels.names))
        return fewest <= column.distinct_count <= len(rows) / 1.4

    columns = [rows.key] if rows.key else sorted(rows.free, key=lambda c: not headers.is_id(c.name))
    tried = list(islice(filter(could, columns), MOST_TRIED))
    return [
        column
        for column in tried
        if _combined([codes := _codes(column), rows.truth.labels.codes]).max() == codes.max()
    ]


def _by_repeated_ids(rows: Rows, named: list[Column]) -> tuple[Column | None, list[Column]]:
    """The ids, and the columns within each of whose values they are unique."""
    candidates = named or _could_name_models(rows)
    for ids in _repeated_ids(rows) if candidates else ():
        if named:
            if _combined([_codes(column) for column in (ids, *named)]).max() + 1 >= 0.9 * len(rows):
                return ids, named
        elif crossed := _crossed_with(ids, [c for c in candidates if c is not ids]):
            return ids, crossed
    return None, named


def _crossed_with(ids: Column, candidates: list[Column]) -> list[Column]:
    """Each id comes with nearly each of their values. A tuning grid needs several columns."""
    chosen: list[Column] = []
    cells = _codes(ids)
    id_count = int(cells.max()) + 1
    while candidates and cells.max() + 1 < 0.9 * len(ids):
        tried = {column: _combined([cells, _codes(column)]) for column in candidates}
        best = max(candidates, key=lambda column: tried[column].max())
        models = int(_combined([_codes(column) for column in (*chosen, best)]).max()) + 1
        filled = int(tried[best].max()) + 1
        if filled < 1.4 * (cells.max() + 1) or filled < 0.6 * models * id_count:
            break
        chosen, cells = [*chosen, best], tried[best]
        candidates = [column for column in candidates if column is not best]
    # Repeated cross-validation gives each model every id equally often. Padding repeats a few.
    is_even = np.ptp(np.bincount(cells)) == 0
    return chosen if is_even or cells.max() + 1 >= 0.9 * len(ids) else []


def _by_repeated_truths(rows: Rows) -> list[Column]:
    """With no ids, each model still has the same true classes in the same order."""
    truth = rows.truth.labels.codes
    for column in _could_name_models(rows):
        if says_predicted_class(column.name) or column.distinct_count > MAX_MODELS:
            continue
        if rows.counted and (_says_model(column) or _has_the_same_classes_in_each(column, rows)):
            return [column]
        codes = column.labels.codes
        if np.ptp(sizes := np.bincount(codes)) > 0:
            continue
        truths = truth[np.argsort(codes, kind="stable")].reshape(len(sizes), -1)
        if _says_model(column):
            truths.sort(axis=1)
        elif not _is_irregular(truths[0]):
            continue
        if (truths == truths[0]).all():
            return [column]
    return []


def _is_irregular(truth: Array) -> bool:
    """Rows that are sorted by class, or take the classes in turn, match any others like them."""
    classes = len(np.unique(truth))
    in_turn = np.array_equal(truth[classes:], truth[:-classes])
    return len(truth) >= 8 and int(np.count_nonzero(np.diff(truth))) > classes and not in_turn


def _refuse_one_row_a_class(rows: Rows, ids: Column, column: Column) -> None:
    if column.distinct_count > MAX_MODELS or share_named(rows.truth, column) < 1:
        return
    totals = (np.bincount(_codes(ids), c.numbers) for c in rows.free if c.fractional)
    if holds_words(column) or any(np.allclose(total, 1, atol=0.05) for total in totals):
        raise InputError(
            f"{rows.table.name} has a row for each '{ids.title}' and each class in "
            f"'{column.name}'. Longtail needs one row a case, with a column for each class. "
            f"Pivot it, as with DataFrame.pivot."
        )


def _sign_of_stacking(rows: Rows) -> str | None:
    """What suggests several models, where the values did not prove them."""
    fix = "If they are one model's, `--model-column none` ends this warning."
    for column in _could_name_models(rows):
        if column.distinct_count > 2 * MAX_MODELS:
            continue
        is_named = holds_words(column) and not headers.is_bookkeeping(column.name)
        is_named |= column.numeric and not headers.is_id(column.name)  # a setting, or a seed
        if _says_model(column) or (is_named and _has_the_same_classes_in_each(column, rows)):
            return (
                f"the rows for {quoted(sorted_classes(column.labels.names))} in '{column.name}' "
                f"were all scored together. If they are different models', split them with "
                f"`--model-column COLUMN`. {fix}"
            )
    truth = rows.truth.labels.codes
    size = _shortest_cycle(truth)
    # Made-up rows have short cycles. Ids, where there are any, say more than the truth does.
    if 20 <= size < len(truth) and _is_irregular(truth[:size]) and not id_candidates(rows.free):
        return (
            f"the true classes repeat every {size:,} rows, but all were scored together. If they "
            f"are different models', add a column that names them. {fix}"
        )
    return None


def _has_the_same_classes_in_each(column: Column, rows: Rows) -> bool:
    """Equal counts of every class. A balanced design has them too, so its counts do not tell."""
    truth = rows.truth.labels
    cases = np.nan_to_num(rows.weight.numbers) if rows.weight and rows.counted else 1
    counts = np.zeros((len(column.labels.names), len(truth.names)))
    np.add.at(counts, (column.labels.codes, truth.codes), cases)
    return bool((counts == counts[0]).all() and np.ptp(counts[0]) > 0 and counts[0].sum() >= 8)


def _shortest_cycle(truth: Array) -> int:
    steps = np.arange(1, len(truth) // 2 + 1)
    repeating = (
        int(step)
        for step in steps[len(truth) % steps == 0]
        if np.array_equal(truth[step : 2 * step], truth[:step])  # most fail here, and quickly
        and np.array_equal(truth[step:], truth[:-step])
    )
    return next(repeating, len(truth))
