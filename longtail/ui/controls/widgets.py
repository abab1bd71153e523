"""Streamlit's widgets, each showing a value from the URL and reporting the visitor's edits."""

import html
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from longtail.text import short_names
from longtail.ui.state import url
from longtail.ui.streamlit_internals import Container

Changed = Callable[[Any], object]


@dataclass
class _Mount:
    """One life of a widget in the browser: its first default, its last, and what it last held."""

    number: int
    first_value: Any
    last_value: Any
    holding: Any


def _mounts() -> dict[str, _Mount]:
    mounts: dict[str, _Mount] = st.session_state.setdefault("widgets.mounts", {})
    return mounts


def _key(name: str) -> str:
    return f"widget.{name}.{_mounts()[name].number}"


def held(name: str, otherwise: Any = None) -> Any:
    """What the visitor has in a widget just now."""
    return st.session_state.get(_key(name), otherwise) if name in _mounts() else otherwise


def linked(name: str, value: Any, changed: Changed, unfinished: bool = False) -> dict[str, Any]:
    """The `key` and `on_change` of a widget whose default is `value`.

    A widget is never told a new value, because the answer to an earlier action would overwrite
    what is being typed, and the browser's stale copy would come back looking like an edit. If the
    URL has moved on without it, a new widget replaces it. An `unfinished` entry, which the
    URL cannot hold, is left alone.
    """
    mount = _mounts().setdefault(name, _Mount(0, value, value, value))
    # Streamlit forgets a widget at a change of page, though the browser may be about to draw it.
    in_browser = held(name, mount.holding)
    if in_browser != value and not (unfinished and value == mount.last_value):
        mount.number += 1
    if _key(name) not in st.session_state:
        mount.first_value = value
    mount.last_value, mount.holding = value, held(name, value)
    key = _key(name)

    def on_change() -> None:
        # Streamlit also calls this for a widget that has gone, if the browser has yet to hear so.
        if key == _key(name) and held(name) != mount.holding:
            mount.holding = held(name)
            changed(mount.holding)
            url.put()

    return {"key": key, "on_change": on_change}


def setter(parameter: str) -> Changed:
    """A widget's `changed` that writes its new value to one parameter."""
    return lambda new: url.put(**{parameter: None if new == "" else new})


def worded(label: str) -> None:
    """A label whose terms the glossary can explain, above a widget whose own is hidden."""
    st.html(f'<p class="label worded">{html.escape(label)}</p>')


def shortened(names: Iterable[str]) -> dict[str, str]:
    """A menu's options from users' names, which may be long or repeated."""
    distinct = list(dict.fromkeys(filter(None, names)))
    return dict(zip(distinct, short_names(distinct, 24), strict=True))


def menu(
    name: str,
    label: str,
    options: Mapping[str, str],
    value: str | None,
    changed: Changed,
    **look: Any,
) -> None:
    """Draw a menu. `options` maps ids to labels.

    URLs hold the ids, so that links outlive a reworded label.
    """
    index = list(options).index(value) if value is not None and value in options else None
    link = linked(name, None if index is None else value, changed)
    st.selectbox(label, options, index, format_func=options.__getitem__, **link, **look)


def pills(
    name: str,
    label: str,
    options: Mapping[str, str],
    value: str | list[str] | None,
    changed: Changed,
    joined: bool = False,
    **look: Any,
) -> None:
    """Draw a row of options to click. With a list as `value`, several can be chosen."""
    if isinstance(value, list):
        value, look = _in_held_order(name, value), look | {"selection_mode": "multi"}
    widget: Any = st.segmented_control if joined else st.pills
    link = linked(name, value, changed)
    widget(
        label, options, default=value, format_func=options.__getitem__, wrap=True, **link, **look
    )


def switch(
    parameter: str, label: str, options: Mapping[str, str], value: str, joined: bool = True
) -> None:
    """Draw the choice among a few views, with its label hidden."""
    look = {"required": True, "label_visibility": "collapsed"}
    pills(parameter, label, options, value, setter(parameter), joined, **look)


def few_and_more(
    name: str,
    label: str,
    options: Mapping[str, str],
    few: Collection[str],
    value: str | None,
    changed: Changed,
    **look: Any,
) -> None:
    """Pills for the `few` and for what is chosen, and a menu of the other options."""
    in_view = {each: text for each, text in options.items() if each in few or each == value}
    others = {each: text for each, text in options.items() if each not in few}
    with st.container(
        horizontal=True, vertical_alignment="bottom", gap="xsmall", key=f"choices-{name}"
    ):
        pills(name, label, in_view, value, changed, **look)
        if others:
            more = f"More {name}s"
            hidden = {"placeholder": more, "label_visibility": "collapsed", "width": 150}
            menu(f"{name}.more", more, others, None, changed, **hidden)


def several(
    name: str,
    label: str,
    options: Mapping[str, str],
    value: list[str],
    changed: Changed,
    unfinished: bool = False,
    **look: Any,
) -> None:
    """Draw a menu from which several options can be chosen."""
    value = value if unfinished else _in_held_order(name, value)
    link = linked(name, value, changed, unfinished)
    st.multiselect(label, options, value, format_func=options.__getitem__, **link, **look)


def _in_held_order(name: str, value: list[str]) -> list[str]:
    clicked = held(name) or []
    return list(clicked) if set(clicked) == set(value) else value


def toggle(parameter: str, label: str, on: bool, default: bool = False, **look: Any) -> None:
    """Draw an on-off switch, whose parameter leaves the URL at its `default`."""

    def changed(new: bool) -> None:
        url.put(**{parameter: None if new == default else str(int(new))})

    st.toggle(label, on, **linked(parameter, on, changed), **look)


def stop_slider(
    name: str,
    label: str,
    stops: Sequence[float],
    value: float,
    text: Callable[[float], str],
    changed: Changed | None = None,
    **look: Any,
) -> None:
    """Draw a slider with fixed stops. A value from a link that is not a stop becomes one."""
    options = sorted({*stops, value})
    if len(options) > 1:
        link = linked(name, value, changed or setter(name))
        st.select_slider(label, options, value, format_func=text, **link, **look)


def text(parameter: str, label: str, **look: Any) -> None:
    """Draw a text area that edits one parameter."""
    value = url.get(parameter)
    link = linked(f"{parameter}.text", value, lambda new: url.put(**{parameter: new or None}))
    st.text_area(label, value, **link, **look)


def reset(label: str, *parameters: str) -> None:
    """Draw a button that takes these parameters out of the URL."""
    key = f"reset.{parameters[0]}"
    st.button(
        label, key, on_click=url.clear, args=parameters, type="tertiary", icon=":material/undo:"
    )


def expander(name: str, title: str) -> Container | None:
    """Draw an expander, and return its inside, or None while it is closed and so costs nothing."""

    def opened() -> list[str]:
        return [section for section in url.get("open").split(",") if section]

    def changed(now_open: bool) -> None:
        others = [section for section in opened() if section != name]
        url.put(open=",".join([*others, name] if now_open else others) or None)

    is_open, widget = name in opened(), f"open.{name}"
    link = linked(widget, is_open, changed)
    # Unlike other widgets, an expander would start a new life if its default changed.
    box = st.expander(title, _mounts()[widget].first_value, **link)
    return box if is_open else None
