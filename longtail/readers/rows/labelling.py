"""Giving each row its true class, from its own table or from a labels file."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from longtail.errors import InputError
from longtail.readers import headers
from longtail.readers.columns.confidence import high_whichever_class
from longtail.readers.columns.evidence import could_hold_classes, is_copy
from longtail.readers.columns.keys import claims_another_role
from longtail.readers.columns.markers import with_one_spelling, without_markers
from longtail.readers.columns.outputs import Outputs
from longtail.readers.columns.truth import Truth, as_classes, find_truth
from longtail.readers.details import Part
from longtail.readers.formats.table import Column, Table
from longtail.readers.options import Options
from longtail.readers.rows.joining import Join, join
from longtail.readers.rows.rows import Rows, is_off
from longtail.readers.rows.splits import holds_split_names
from longtail.readers.rows.weights import hints_at_weights
from longtail.text import quoted


def labelled_rows(table: Table, options: Options, labels: Table | None = None) -> Rows:
    rows = _with_own_truth(table, options) if labels is None else _joined(table, labels, options)
    table = rows.table
    if options.group:
        group = table.find(options.group, "`--group`")
        rows = replace(rows, group=group).with_role("group", group)
    if options.key and rows.key is None and not is_off(options.key, table):
        key = table.find(options.key, "`--key`")
        rows = replace(rows, key=key).with_role("id", key)
    return with_tidy_truth(rows, options)


def with_tidy_truth(rows: Rows, options: Options) -> Rows:
    if not rows.truth.labels.classes:
        raise InputError(
            f"{rows.table.name}: column '{rows.truth.name}' has no labelled rows. Fill it in."
        )
    outputs = replace(rows.table, columns=rows.free) if rows.free else None
    if outputs is None:
        return rows
    truth, merged = with_one_spelling(outputs, rows.truth)
    truth, marked = without_markers(outputs, truth, options.no_label)
    if not truth.labels.classes:
        raise InputError(f"{rows.table.name}: `--no-label` leaves no labelled rows.")
    return replace(rows, truth=truth, notes=(*rows.notes, *merged, *marked))


def _named_columns(options: Options) -> Iterator[tuple[str, str]]:
    """The columns that describe the cases, each with the option that named it."""
    named = {
        "`--group`": [options.group],
        "`--weight`": [options.weight],
        "`--split-column`": [options.split_column],
        "`--model-column`": options.model_columns,
    }
    return ((name, option) for option, names in named.items() for name in names if name)


def _with_own_truth(table: Table, options: Options) -> Rows:
    named = [*_named_columns(options), *((name, "`--score`") for name in options.scores)]
    named += [(options.key, "`--key`")] if options.key else []
    reserved = {table.find(name, option) for name, option in named if not is_off(name, table)}
    reserved |= set(filter(holds_split_names, table.columns))
    reserved |= set(_named_as_details(table, options))
    truth = find_truth(table, options.truth, reserved)
    if _has_default_header(table):  # with the truth among them, 0, 1, 2 name no classes
        table = replace(table, has_header=False)
    rows = Rows(table, truth.column, None if options.truth else truth)
    return rows.with_role("truth", *truth.sources)


def _has_default_header(table: Table) -> bool:
    names = [column.name for column in table.columns if not headers.is_index(column.name)]
    return names == [str(number) for number in range(len(names))]


def _joined(table: Table, labels: Table, options: Options) -> Rows:
    table, labels = _without_header_zero(table, labels), _without_header_zero(labels, table)
    joined = join(table, labels, options.truth, options.key)
    their_keys = [theirs for _, theirs in joined.keys]
    truth = _truth_in(labels, joined, table, options)
    describing = [c for c in _carried(table, labels, options) if c not in truth.sources]
    carried = [column.take(joined.rows) for column in describing]
    used = {*their_keys, *truth.sources, *describing}
    unused = [column for column in labels.columns if column not in used and column.name]
    rows = Rows(
        replace(table, columns=[*table.columns, *carried]),
        truth.column.take(joined.rows),
        None if options.truth else replace(truth, by_elimination=False),
        labels_file=labels.name,
        # As the labels file spells it, which all the models share.
        key=their_keys[0].take(joined.rows) if len(their_keys) == 1 else None,
        labels_have_features=bool(unused),
        elsewhere=Part.of(labels, unused, joined.rows),
    )
    rows = rows.with_role("id", *(c for c, _ in joined.keys if not options.names_as_score(c.name)))
    rows = rows.with_role("truth", *_copies_of(rows.truth, table))
    source = f"truth from {labels.name}, {joined.how}."
    if unused:
        source += f" Its other columns: {quoted((column.name for column in unused), 8)}."
    rows = rows.with_note("labels_file", source)
    if joined.doubt:
        message = (
            f"rows may have the wrong labels from {labels.name}: they were {joined.how}, but "
            f"{joined.doubt}. Give both files an id column with the same header and values, or "
            f"name it with `--key COLUMN`, or keep to row order with `--key none`."
        )
        rows = rows.with_note("doubtful_join", message, "warning")
    return rows


def _copies_of(truth: Column, table: Table) -> list[Column]:
    """A file may hold the truth as well. With a confidence beside it, that is a perfect answer."""
    outputs = Outputs.of(table)
    headed = (c for c in table.columns if headers.truth_tier(c.name) is not None)
    return [
        column
        for column in filter(
            could_hold_classes, headed if outputs.scores or outputs.predictions else ()
        )
        if is_copy(column, truth)
        and not any(high_whichever_class(s, column) for s in outputs.scores)
    ]


def _without_header_zero(table: Table, partner: Table) -> Table:
    """pandas heads a lone column `0`. Only the other file's length shows that it is no row."""
    lone = len(table.columns) == 1 and not table.has_header
    if not lone or len(table) != len(partner) + 1 or table.columns[0].cell(0) != "0":
        return table
    return replace(table.take(np.arange(1, len(table))), notes=[])


def _named_as_details(table: Table, options: Options) -> list[Column]:
    """Naming the evident truth for `--by` is a slip, and must not make another column the truth."""
    known = [c for c in table.columns if headers.truth_tier(c.name) in headers.SURE_TRUTH_TIERS]
    has_other_truth = any(
        headers.truth_tier(c.name) is not None and not options.names_as_detail(c.name)
        for c in table.columns
    )
    evident = [] if has_other_truth else known
    return [c for c in table.columns if options.names_as_detail(c.name) and c not in evident]


def _truth_in(labels: Table, joined: Join, predictions: Table, options: Options) -> Truth:
    mine, keys = ([pair[side] for pair in joined.keys] for side in (0, 1))
    describing = {name.casefold() for name, _ in _named_columns(options)}
    describing |= {column.name.casefold() for column in _named_as_details(labels, options)}
    reserved = [
        column
        for column in labels.columns
        if column in keys or column.name.casefold() in describing or _describes_rows(column)
    ]
    others = [c for c in labels.columns if c not in reserved and not headers.is_id(c.name)]
    answers = [column for column in predictions.columns if column not in mine]
    if len(answers) == 1 and predictions.has_header and not options.truth:
        others = _called_after(answers[0], others) or others
    if len(others) == 1 and not options.truth:
        return Truth(as_classes(labels, others[0]), (others[0],))
    return find_truth(labels, options.truth, reserved, scored=predictions)


def _called_after(answer: Column, columns: list[Column]) -> list[Column]:
    """A submission to a competition heads its predictions as the solution heads the truth."""
    if claims_another_role(answer) or any(headers.truth_tier(c.name) in (0, 1, 2) for c in columns):
        return []
    name = answer.name.casefold()
    return [c for c in columns if c.name.casefold() == name and could_hold_classes(c)]


def _describes_rows(column: Column) -> bool:
    return holds_split_names(column) or (column.numeric and headers.says_weights(column.name))


def _carried(table: Table, labels: Table, options: Options) -> list[Column]:
    """Groups, weights and splits may be in either file."""
    present = {column.name.casefold() for column in table.columns}
    named = [
        labels.find(name, option)
        for name, option in _named_columns(options)
        if name.strip().casefold() not in present and not is_off(name, labels)
    ]
    guessed = [
        column
        for column in labels.columns
        if column.name.casefold() not in present
        and (
            _describes_rows(column)
            or (hints_at_weights(column) and headers.says(column.name, headers.WEIGHT_WORDS))
        )
    ]
    return list(dict.fromkeys([*named, *guessed]))
