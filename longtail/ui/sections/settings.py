"""The settings in force on a page, and those that it does not use. Each can be cleared."""

from collections.abc import Collection, Mapping

import streamlit as st

from longtail.analysis.decisions.query import parameters_of
from longtail.analysis.decisions.request import Request
from longtail.text import listing, shorten
from longtail.ui.markup import markdown_safe
from longtail.ui.sections import parts
from longtail.ui.state import url
from longtail.wording.settings import for_another_page, setting_text


def _parameters(names: Collection[str]) -> list[str]:
    """Those of these settings, and of any that make no sense without them."""
    asked = url.request()
    gone = set(asked.given) - set(asked.without(*names).given)
    return [parameter for name in gone for parameter in parameters_of(name, url.query())]


def in_force(request: Request, shown_elsewhere: Collection[str] = ()) -> None:
    """Draw a button for each setting in force, which clears it."""
    for name in request.given:
        if name not in shown_elsewhere:
            st.button(
                markdown_safe(setting_text(request, name)),
                f"setting-{name}",
                help="This applies on every page. Click to clear it.",
                on_click=url.clear,
                args=_parameters([name]),
                icon=":material/close:",
                icon_position="right",
            )


def not_used(unused: Mapping[str, str], ignored: Mapping[str, str], clearable: bool) -> None:
    """Say which settings and parameters the page has no use for, and why.

    `unused` is by setting, and `ignored` by parameter. Each gives the reason.
    """
    request = url.request()
    by_reason: dict[str, list[str]] = {}
    for name, reason in unused.items():
        by_reason.setdefault(reason, []).append(f"“{setting_text(request, name)}”")
    for parameter, reason in ignored.items():
        is_table = parameter == "cost" and "\n" in url.get(parameter)
        given = f"{parameter}={shorten(url.get(parameter), 30)}"
        by_reason.setdefault(reason, []).append("The table of prices" if is_table else given)
    if not by_reason:
        return
    sentences = (
        f"{listing(names, len(names))} {'is' if len(names) == 1 else 'are'} not used here. "
        + for_another_page(reason)
        for reason, names in by_reason.items()
    )
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        parts.text(" ".join(sentences), "aside unused")
        if clearable:
            cleared = [*_parameters(unused), *ignored]
            st.button("Clear", "unused-main", on_click=url.clear, args=cleared, type="tertiary")
