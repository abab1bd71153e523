"""A question that must be answered before there is a result, as one menu."""

from collections.abc import Callable, Sequence

from longtail.errors import Answer
from longtail.spelling import Settings, by_name
from longtail.text import listing, shorten
from longtail.ui.controls import widgets
from longtail.wording.settings import LABELS

WIDTH = 560


def menu(name: str, answers: Sequence[Answer], chosen: Callable[[Settings], None]) -> None:
    """Draw a menu of a question's answers. `chosen` gets the settings of the one that is picked."""
    by_key = {repr(answer.settings): answer for answer in answers}
    widgets.menu(
        f"answer.{name}",
        "Your answer",
        {key: _label(answer) for key, answer in by_key.items()},
        None,
        lambda key: chosen(by_key[key].settings if key else ()),
        placeholder="Choose an answer",
        width=WIDTH,
    )


def _label(answer: Answer) -> str:
    parts = []
    for name, values in by_name(answer.settings).items():
        named = listing(shorten(str(value), 30) for value in values if value is not True)
        parts.append(": ".join(filter(None, (LABELS[name], named))))
    return "; ".join(parts) + (f" ({answer.comment})" if answer.comment else "")
