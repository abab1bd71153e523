"""Choosing two classes to set against each other."""

from collections.abc import Sequence

from longtail.predictions import Array, frequency_order
from longtail.ui.controls import widgets
from longtail.ui.state import url
from longtail.views.parameters import COMMON_CLASS, RARE_CLASS, class_pair


def pair(classes: Sequence[str], counts: Array) -> tuple[str, str]:
    """Draw menus for a rare class and a commoner one, and return the two that are chosen."""
    rare, common = class_pair(url.query(), classes, counts)
    commonest_first = [classes[index] for index in frequency_order(counts)]
    rarer = commonest_first[: commonest_first.index(common) : -1]
    commoner = commonest_first[: commonest_first.index(rare)]
    shown = {RARE_CLASS.name: rare, COMMON_CLASS.name: common}

    def menu(parameter: str, label: str, names: list[str]) -> None:
        def changed(name: str) -> None:
            url.put(**shown | {parameter: name})

        widgets.menu(
            parameter, label, widgets.shortened(names), shown[parameter], changed, width=170
        )

    menu(RARE_CLASS.name, "Rare class", rarer)
    menu(COMMON_CLASS.name, "Common class", commoner)
    return rare, common
