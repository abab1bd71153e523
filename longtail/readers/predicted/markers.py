"""Values of the truth that are no class, but mark a row as having no label."""

from collections.abc import Collection

from longtail.errors import AmbiguityError, Answer
from longtail.names import ClassFinder, plain_spelling
from longtail.readers.columns.checks import holds_words
from longtail.readers.formats.table import Column, Table
from longtail.readers.options import OFF, Options
from longtail.text import class_name, quoted, sorted_classes

MARKERS = {"-1", "-9", "-99", "-999", "none", "unknown", "unk", "unlabeled", "unlabelled", "ignore",
           "missing", "pending", "tbd", "total", "grand total", "sum"}  # fmt: skip
LARGE_MARKERS = {"99", "255", "999", "9999"}
"""Among few classes. With hundreds, 99 is one of them."""
IGNORE_INDEX = "-100"
"""PyTorch's and Hugging Face's marker, which is never a class."""


def likely_markers(values: Collection[str]) -> list[str]:
    """The values that look like markers, if at least two classes are left without them."""
    known = MARKERS | LARGE_MARKERS if len(values) < 50 else MARKERS
    found = [name for name in values if plain_spelling(name) in known]
    found = found if len({*values} - {*found, IGNORE_INDEX}) >= 2 else []
    return list(sorted_classes([*found, *({IGNORE_INDEX} & {*values})]))


def asked_markers(truth: Column, options: Options) -> set[str]:
    """The truth's values that `--no-label` names. One list serves several files."""
    find = ClassFinder([class_name(value) for value in options.no_label if value != OFF])
    return set(filter(find, truth.labels.names))


def possible_classes(truth: Column, options: Options) -> tuple[set[str], set[str]]:
    """The values that are surely classes, and those that may be markers."""
    values = set(truth.labels.classes)
    if holds_words(truth):  # of the ways to write a missing value, this is also a class's name
        values |= {name for name in truth.labels.names if name.casefold() == "none"}
    values -= asked_markers(truth, options)
    markers = set() if OFF in options.no_label else set(likely_markers(values))
    return values - markers, markers


def find_no_label(
    table: Table, truth: Column, named: Collection[str], options: Options
) -> tuple[str, ...]:
    """The values of the truth that mark a row as having no label. In doubt, it asks.

    `named` are the classes of the models' scores and predictions. Those are never markers.
    """
    sure, markers = possible_classes(truth, options)
    find = ClassFinder(named)
    if unnamed := sorted_classes(name for name in markers - {IGNORE_INDEX} if not find(name)):
        # As an answer, `none` says that there is no marker, so the marker is in capitals.
        values = [name.upper() if name == OFF else name for name in unnamed]
        choices = [values, *([value] for value in values if len(values) > 1)]
        raise AmbiguityError(
            f"{table.name}: does {quoted(unnamed, last='or')} in '{truth.name}' mean no label? "
            "No score or prediction names it.",
            [
                *(Answer.of("no_label", *each, comment="leave those rows out") for each in choices),
                Answer.of("no_label", OFF, comment="it is a class"),
            ],
        )
    asked = asked_markers(truth, options) | markers & {IGNORE_INDEX}
    others = set(truth.labels.names) - sure - {""}
    return sorted_classes(name for name in others if name in asked or not find(name))
