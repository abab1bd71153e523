"""The role of each column of a table to train on. Where a wrong one could leak, it asks."""

import numpy as np
import pandas as pd

from longtail.errors import AmbiguityError, Answer, InputError
from longtail.predictions import Array
from longtail.readers.columns.checks import determines
from longtail.readers.columns.spellings import as_classes
from longtail.readers.columns.structure import names_a_person
from longtail.readers.details import without_currency
from longtail.readers.formats.table import Column, Table
from longtail.readers.labelled import leaks, structure
from longtail.readers.labelled.free_text import free_text_columns
from longtail.readers.labelled.label import find_label, no_label_values
from longtail.readers.options import OFF, DataOptions
from longtail.readers.schema import OPTION_OF_ROLE, Role, Schema, Use
from longtail.spelling import mention
from longtail.text import count, quoted

FEATURES: tuple[Role, ...] = ("number", "amount", "category")
USES: dict[Role, Use] = {
    "truth": Use("truth"),
    "text": Use("text"),
    "group": Use("group", "the groups"),
    "time": Use("time", "the order in time"),
    "split": Use("split", "the split"),
    "unused": Use("unused", "dropped as asked"),
}


def propose(table: Table, options: DataOptions) -> Schema:
    """The schema of a table to train on, or else a question about it.

    What the options say comes first. Each later step sees only the columns that are left.
    """
    uses = _named(table, options)
    kept = {table.find(name, "`--keep`") for name in options.keep}
    dropped = {table.find(name, "`--drop`") for name in options.drop}
    if clash := [column.name for column in kept & dropped]:
        raise InputError(f"`--keep` and `--drop` both name {quoted(sorted(clash))}.")

    def free() -> list[Column]:
        return [column for column in table.columns if column not in uses]

    label = _holder(uses, "truth")
    if label is None:
        others = {*kept, *dropped, *filter(structure.plainly_splits, free())}
        label = find_label(table, [column for column in free() if column not in others] or free())
        uses[label] = USES["truth"]
    label = as_classes(table, label)
    no_label = no_label_values(table, label, options.no_label)
    truth = _class_numbers(table, label, no_label)

    # These hold even for a column that is dropped or kept, which only says what is learnt from.
    if options.split_column is None and not table.split:
        _assign(uses, "split", structure.find_split(table, free()))
    has_split = bool(_holder(uses, "split") or table.split) and not options.resplit
    if options.time is None and not has_split:
        _assign(uses, "time", structure.find_time(table, free()))
    if has_split and _holder(uses, "time"):
        raise AmbiguityError(
            f"{table.name} has a split of its own, so it cannot also be split by time.",
            [Answer.of("resplit", True, comment="pool the rows, and split them by time")],
        )
    wanted = [column for column in free() if column not in dropped]
    uses |= dict.fromkeys(free_text_columns(table, wanted, options.text), USES["text"])
    if options.group is None:
        _assign(uses, "group", structure.find_group(table, free()))

    rest = free()
    for column in kept - {*rest}:
        if uses[column].role in ("group", "time", "split"):
            uses[column] = Use(uses[column].role, also=feature_role(column))
    for column in rest:
        if column in kept:
            uses[column] = Use(feature_role(column))
        elif column in dropped:
            uses[column] = USES["unused"]
        else:
            uses[column] = _by_itself(column, label)
    if group := _holder(uses, "group"):
        _ask_about_parted_people(table, group, [c for c in rest if uses[c].role == "id"])
    features = [column for column in rest if uses[column].role in FEATURES]
    _ask_about_restatements(table, label, [c for c in features if c not in kept], truth)
    if options.group is None and not _holder(uses, "group") and not has_split:
        _ask_about_hidden_groups(table, rest, features, truth)
    return Schema.of(table, uses, no_label)


def _holder(uses: dict[Column, Use], role: Role) -> Column | None:
    return next((column for column, use in uses.items() if use.role == role), None)


def _assign(uses: dict[Column, Use], role: Role, column: Column | None) -> None:
    if column is not None:
        uses[column] = USES[role]


def _named(table: Table, options: DataOptions) -> dict[Column, Use]:
    uses: dict[Column, Use] = {}
    for role in ("truth", "group", "time", "split"):
        option = OPTION_OF_ROLE[role]
        name = getattr(options, option)
        if name is None or (role != "truth" and table.is_off(name)):
            continue
        column = table.find(name, mention(option))
        if uses.setdefault(column, USES[role]).role != role:
            earlier = mention(OPTION_OF_ROLE[uses[column].role])
            raise InputError(f"{earlier} and {mention(option)} both name '{column.name}'.")
        if column.is_vector and role != "truth":
            raise InputError(
                f"{table.name}: {mention(option)} needs one value a row, unlike '{column.name}'."
            )
    return uses


def _class_numbers(table: Table, label: Column, no_label: tuple[str, ...]) -> Array:
    names = [name for name in label.labels.names if name and name not in no_label]
    truth = label.labels.indices({name: index for index, name in enumerate(names)})
    rows = int((truth >= 0).sum())
    if not 2 <= len(names) <= max(2, rows / 2) or label.fractional:
        raise InputError(
            f"{table.name}: column '{label.name}' does not look like classes, with "
            f"{count(len(names), 'different value')} in {count(rows, 'row')}. "
            f"Name the label column with `--truth COLUMN`."
        )
    return truth


def feature_role(column: Column) -> Role:
    """How a column would be learnt from: as numbers, as amounts of money or as categories."""
    if column.is_vector or not column.is_text:
        return "number"
    if not (column.numeric or without_currency(column.sample).numeric):
        return "category"
    unread = np.flatnonzero(np.isnan(column.numbers) & ~column.missing)
    if len(unread) and without_currency(column.take(unread)).numeric:
        return "amount"
    # Among numbers, a word or two is a mistake, but `5more` beside 2, 3 and 4 is a category.
    if column.numeric and len(unread) > 2:
        is_codes = column.take(unread).distinct_count > leaks.FEW_VALUES
        return "category" if is_codes or column.distinct_count <= leaks.FEW_VALUES else "number"
    return "number" if column.numeric else "category"


def mostly_unique(column: Column) -> bool:
    """Whether a column has too many different values to be a category."""
    return column.distinct_count > max(leaks.FEW_VALUES, len(column) / 2)


def _by_itself(column: Column, label: Column) -> Use:
    role = feature_role(column)
    if role == "amount":
        return Use(role)
    if leaks.identifies_rows(column) or names_a_person(column):
        return Use("id", "an id")
    if leaks.is_serial_number(column):
        return Use("id", "a serial number")
    if leaks.is_named_copy(column, label):
        return Use("unused", "a copy of the label")
    if role == "category" and mostly_unique(column):
        return Use("name", "too many different values for a category")
    return Use(role)


def _ask_about_parted_people(table: Table, group: Column, ids: list[Column]) -> None:
    people = filter(names_a_person, ids)
    if parted := [column.name for column in people if not determines(column, group)]:
        raise AmbiguityError(
            f"{table.name}: with '{group.name}' as the groups, one {quoted(parted)} would be both "
            "trained and tested on. Make that the group, unless its rows are separate cases.",
            [Answer.of("drop", *parted, comment="they are, so keep these groups")],
        )


def _ask_about_restatements(
    table: Table, label: Column, features: list[Column], truth: Array
) -> None:
    if names := [column.name for column in leaks.restating(features, truth)]:
        it = "it" if len(names) == 1 else "they"
        raise AmbiguityError(
            f"{table.name}: {quoted(names)} {'gives' if len(names) == 1 else 'give'} a class of "
            f"'{label.name}' away. Will {it} be known when a prediction is needed?",
            [
                Answer.of("drop", *names, comment="no, that is only known afterwards"),
                Answer.of("keep", *names, comment="yes"),
            ],
        )


def _ask_about_hidden_groups(
    table: Table, columns: list[Column], features: list[Column], truth: Array
) -> None:
    if features and not any(column.is_vector for column in features):
        # Copies of a row stay together anyway.
        is_copy = pd.DataFrame(dict(enumerate(column.codes for column in features))).duplicated()
        truth = np.where(is_copy, -1, truth)
    found = [column for column in columns if leaks.looks_like_groups(column, features, truth)]
    if found:
        found.sort(key=lambda column: -column.distinct_count)
        names = quoted((column.name for column in found), last="or")
        raise AmbiguityError(
            f"{table.name}: rows that share a value of {names} have one label, and are much alike. "
            "Are they of one patient, device or the like?",
            [
                *(Answer.of("group", c.name, comment="yes, keep them together") for c in found),
                Answer.of("group", OFF, comment="no, the rows are independent"),
            ],
        )
