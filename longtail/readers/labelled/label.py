"""Which column is the label, and which of its values are classes."""

from longtail.errors import AmbiguityError, Answer, InputError
from longtail.names import ClassFinder
from longtail.readers import headers
from longtail.readers.columns.checks import could_hold_classes, is_copy
from longtail.readers.columns.spellings import some_values
from longtail.readers.formats.table import Column, Table
from longtail.readers.options import OFF
from longtail.text import class_name, quoted

FEW_VALUES = 10
ENDING_WORDS = {
    "class", "classes", "classification", "result", "response", "type", "category", "status",
    "quality", "grade", "risk", "income", "salary", "revenue", "severity", "level", "decision",
    "variety", "activity", "event", "disease", "stroke", "diabetes", "cancer", "biopsy", "survival",
    "fault", "attack", "satisfaction", "purchase", "deny", "denied", "accepted", "admitted",
}  # fmt: skip
"""As often a feature's, so they tell only on the last column."""


def find_label(table: Table, free: list[Column]) -> Column:
    """The `free` column that is named like a label, or plainly is one. In doubt, it asks."""
    if table.target:
        return table.find(table.target, "@outputs")
    flat = [column for column in free if not column.is_vector and not headers.is_id(column.name)]
    candidates = [c for c in flat if could_hold_classes(c) and c.distinct_count > 1]
    likely = [column for column in candidates if column.distinct_count <= FEW_VALUES]
    named = [column for column in candidates if headers.says(column.name, headers.OUTCOME_WORDS)]
    last = (flat or free)[-1]

    if known := _with_known_header(free):
        first, *rest = known
        rivals = [c for c in rest if c.is_vector or first.is_vector or not is_copy(c, first)]
        if headers.truth_tier(first.name) not in headers.SURE_TRUTH_TIERS and first is not last:
            rivals += [column for column in named if column not in known]  # a ticket has a class
        if not rivals:
            return first
        named = [first, *rivals]
    elif not candidates:
        return last  # which is then refused, with its number of values
    elif not table.has_header:
        return flat[0] if last not in candidates and flat[0] in candidates else last
    elif last in candidates and _is_plain(last, [c for c in likely if c is not last], named):
        return last
    elif last not in likely and len(named) == 1 and named[0] in likely:
        return named[0]
    elif candidates == flat[:1]:
        return flat[0]
    weakly_named = [column for column in likely if headers.says(column.name, ENDING_WORDS)]
    possible = (column for column in candidates if column.distinct_count <= len(column) / 2)
    others = sorted(possible, key=lambda column: column.distinct_count)
    offered = dict.fromkeys([*named, *weakly_named, *reversed(likely), *others])
    raise AmbiguityError(
        f"{table.name}: which column is to be predicted?",
        (Answer.of("truth", column.name, comment=some_values(column)) for column in offered),
    )


def _with_known_header(columns: list[Column]) -> list[Column]:
    """Those with the most trusted one. Among features, `y` may be a coordinate."""
    tiers = {
        column: tier
        for column in columns
        if (tier := headers.truth_tier(column.name)) is not None
        and (column.is_vector or could_hold_classes(column))
    }
    return [column for column, tier in tiers.items() if tier == min(tiers.values())]


def _is_plain(last: Column, rivals: list[Column], named: list[Column]) -> bool:
    if any(column in named for column in rivals):
        return False
    if last in named or not rivals:
        return True
    alone_in_words = not last.numeric and all(c.numeric and c.distinct_count > 2 for c in rivals)
    return alone_in_words or headers.says(last.name, ENDING_WORDS)


def no_label_values(table: Table, label: Column, given: tuple[str, ...]) -> tuple[str, ...]:
    """The label's values that name no class. 'none' and 'NA' may be either."""
    names = set(label.labels.names) - {""}
    if given == (OFF,):
        return ()
    gaps = names - label.labels.classes
    find_given = ClassFinder(list(map(class_name, given)))
    marked = set(filter(find_given, names))
    if given and not marked:
        raise InputError(
            f"{table.name}: no row has {quoted(given, last='or')} in '{label.name}', which "
            "`--no-label` names."
        )
    in_words = not label.numeric
    for name in sorted(gaps - marked):
        if name.casefold() not in ("none", "na", "n/a") or _marks_gaps_elsewhere(
            table, label, name
        ):
            continue
        if in_words and name.casefold() == "none":
            gaps.remove(name)
        elif (in_words or name == "none") and not given:
            raise AmbiguityError(
                f"{table.name}: is '{name}' a class in '{label.name}', or a missing label?",
                [
                    Answer.of("no_label", OFF, comment="it is a class"),
                    Answer.of("no_label", name.upper(), comment="leave those rows out"),
                ],
            )
    return tuple(sorted(gaps | marked))


def _marks_gaps_elsewhere(table: Table, label: Column, name: str) -> bool:
    """As R's NA and Python's None do, among the numbers of another column."""
    numeric = (c for c in table.columns if c is not label and c.is_text and c.numeric)
    return name != "none" and any(
        column.cell(int(column.missing.argmax())) == name for column in numeric
    )
