"""Choosing two classes to set against each other."""

from collections.abc import Sequence

from longtail.predictions import Array, frequency_order
from longtail.ui.controls import widgets
from longtail.ui.state import url
from longtail.views.parameters import COMMON_CLASS, RARE_CLASS, class_pair


def pair(classes: Sequence[str], counts: Array) -> tuple[str, str]:
    """Two menus, each without the other's choice. Returns the rare class and the common one."""
    rare, common = class_pair(url.query(), classes, counts)
    commonest_first = [classes[index] for index in frequency_order(counts)]
    for parameter, label, chosen, other, order in (
        (RARE_CLASS, "Rare class", rare, common, commonest_first[::-1]),
        (COMMON_CLASS, "Common class", common, rare, commonest_first),
    ):
        options = widgets.shortened(name for name in order if name != other)
        changed = widgets.setter(parameter.name)
        widgets.menu(parameter.name, label, options, chosen, changed, width=170)
    return rare, common
