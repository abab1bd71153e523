"""The URL is the state. Controls read it and write it, so a link always reopens the same view.

The browser sends its URL with every action, but that lags behind while an answer is on its
way. So an edit starts from the session's own copy, which the browser's replaces only on arrival.
"""

from collections.abc import Callable, Collection, Sequence
from typing import NoReturn

import streamlit as st

from longtail.analysis.decisions.request import Request
from longtail.parameters import Query, last
from longtail.views.page import Page

Value = str | float | Sequence[str] | None


def query() -> Query:
    """The session's copy of the URL's parameters."""
    remembered: Query = st.session_state.get("url.query", {})
    return remembered


def _in_browser() -> Query:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def has_arrived() -> bool:
    """Whether the session has been on a page yet."""
    return "url.page" in st.session_state


def arrive(page: Page, carry: Callable[[Page, Query, Page], Query]) -> Query:
    """Take over the browser's URL, and return its query.

    A tab empties the query, so `carry` says what goes along from the page that was left.
    """
    state, new = st.session_state, _in_browser()
    left = state.get("url.page", page)
    if left is not page and not new:
        new = carry(left, query(), page)
    # A new URL is sent back, in case the answer to an earlier edit has overwritten it since.
    state.update({"url.page": page, "url.query": state.get("url.query", new), "url.ignored": {}})
    _write(new)
    return query()


def put(**changes: Value) -> None:
    """Change some of the URL's parameters, as one entry in the browser's history.

    None and False remove a parameter. With no changes, this only undoes the lag of the browser's
    copy.
    """
    browser = _in_browser()
    if any(browser.get(name) != query().get(name) for name in ("step", "lesson")):
        return  # the lesson has moved on, and this edit was meant for the step before
    new = {**query(), "reveal": browser.get("reveal", [])}  # only the browser reveals an answer
    for name, value in changes.items():
        if isinstance(value, bool | float | int):
            value = None if value is False else repr(float(value)).removesuffix(".0")
        new[name] = [value] if isinstance(value, str) else list(value or ())
    _write(new)


def redraw() -> NoReturn:
    """Draw the whole page again."""
    put()  # this run may have set out with the URL as it was before the last edit
    st.rerun()


def clear(*names: str) -> None:
    """Take these parameters out of the URL."""
    put(**dict.fromkeys(names))


def _write(new: Query) -> None:
    filled = {name: list(values) for name, values in new.items() if values}
    if not filled == query() == _in_browser():
        st.session_state["url.query"] = filled
        st.query_params.from_dict(filled)


def page() -> Page:
    """The page that the URL is at."""
    current: Page = st.session_state["url.page"]
    return current


def request() -> Request:
    """All that the URL asks of the models."""
    return page().request(query())


def ignore(name: str, reason: str) -> None:
    """Have the page say that a parameter was of no use."""
    st.session_state["url.ignored"][name] = reason


def ignored() -> dict[str, str]:
    """Each parameter that the page has set aside, and why."""
    return {**page().faults(query()), **st.session_state["url.ignored"]}


def get(name: str) -> str:
    """A parameter's last value, or "" if it has none."""
    return last(query(), name)


def get_all(name: str) -> list[str]:
    """Every value of a parameter that can be repeated."""
    return list(query().get(name, ()))


def choice(name: str, options: Collection[str], default: str) -> str:
    """A parameter's value if it is one of `options`, and otherwise `default`."""
    return get(name) if get(name) in options else default


def flag(name: str) -> bool:
    """Whether a switch's parameter is on."""
    return get(name) == "1"
