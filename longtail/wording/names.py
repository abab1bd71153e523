"""What a model is called. A page calls a remedy by its title, and a terminal by its id."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from longtail.analysis.evaluation.result import Result
from longtail.experiments.remedies import TITLES
from longtail.predictions import Comparison
from longtail.text import listing, short_names

MOST_NAMES, LONGEST_NAME = 7, 32
EVERY_NAME = 50
"""A warning that leaves a model out would seem to clear it."""


def with_titles(comparison: Comparison) -> Comparison:
    """A comparison as a page shows it, with remedies' titles and long names shortened."""
    names = list(comparison.models)
    short = zip(names, short_names(names, LONGEST_NAME), strict=True)
    titles = {name: label for name, label in short if label != name}
    if "learner" in comparison.settings:  # it was trained here, so its models are remedies
        titles = TITLES
    if comparison.titles or not titles:
        return comparison
    return comparison.memo("with titles", lambda: replace(comparison, titles=titles))


def title(result: Result, name: str) -> str:
    """A model's name for a label or a cell."""
    return result.comparison.titles.get(name, name)


def called(result: Result, name: str) -> str:
    """A model's name for a sentence, where a title needs quotes: “No remedy” wins."""
    return f"“{title(result, name)}”" if name in result.comparison.titles else name


def the_model(result: Result, name: str) -> str:
    """A model as the subject that starts a sentence."""
    if name in result.comparison.titles:
        return f"With {called(result, name)}, the model"
    return f"The {name} model"


def named(result: Result, names: Iterable[str], limit: int = MOST_NAMES) -> str:
    """Models' names as a list in prose.

    Titles are long, and stand on the chart below, so a page's sentence lists only two.
    """
    if result.comparison.titles and limit != EVERY_NAME:
        limit = 2
    return listing((called(result, name) for name in names), limit)


def names_that(
    result: Result, names: Sequence[str], singular: str, plural: str, limit: int = MOST_NAMES
) -> str:
    """The names with their verb: 'a is', or 'a and b are'."""
    return f"{named(result, names, limit)} {singular if len(names) == 1 else plural}"
