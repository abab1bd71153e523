"""Boxes to type numbers into. They hold text, since a browser's number box reads 0,5 as 5."""

import html
import math
import re
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from longtail.errors import InputError
from longtail.predictions import Array
from longtail.text import quoted
from longtail.ui.controls.widgets import held, linked, reset
from longtail.ui.markup import markdown_safe
from longtail.ui.state import url


def typed_number(text: str, low: float = -math.inf, high: float = math.inf) -> float:
    """A number as people type it, with a decimal point or a decimal comma.

    >>> typed_number("0,5"), typed_number(" 2.5 "), typed_number("0,125")
    (0.5, 2.5, 0.125)
    >>> typed_number("1,250")
    Traceback (most recent call last):
    longtail.errors.InputError: Is '1,250' 1250 or 1.250? Type one of those.
    """
    text = text.strip()
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        readings = f"{text.replace(',', '')} or {text.replace(',', '.')}"
        raise InputError(f"Is {quoted([text])} {readings}? Type one of those.")
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{quoted([text])} is not a number. Type only digits and a decimal point.")
    if not low <= value <= high:
        span = f"from {low:g} " + ("up" if high == math.inf else f"to {high:g}")
        raise InputError(f"It takes a number {span}, not {quoted([text])}.")
    return value


def _box(label: str, shown: str, fault: str, **look: Any) -> None:
    """The mark matters where the message is out of view."""
    icon = ":material/error:" if fault else None
    st.text_input(label, shown, autocomplete="off", icon=icon, **look)


def checked_text(
    parameter: str, label: str, shown: str, cleaned: Callable[[str], str], **look: Any
) -> str:
    """A box whose entry goes into the URL as `cleaned` gives it, or stays out if that raises.

    Returns what is wrong with the entry, if anything is.
    """

    def fault(entry: str) -> str:
        try:
            cleaned(entry.strip())
        except InputError as error:
            return error.message
        return ""

    def changed(entry: str) -> None:
        if not fault(entry):
            url.put(**{parameter: cleaned(entry.strip()) or None})

    link = linked(parameter, shown, changed, unfinished=bool(fault(held(parameter, shown))))
    wrong = fault(held(parameter, shown))
    _box(label, shown, wrong, **link, **look)
    return wrong and f"{label}: {wrong}"


def number(
    parameter: str,
    label: str,
    value: float,
    limits: tuple[float, float],
    scale: float = 1,
    **look: Any,
) -> str:
    """Draw one number's box, and return what is wrong with its entry, if anything is.

    `scale` is 100 for a share shown as a percentage.
    """
    reach = min(*limits, value), max(*limits, value)  # a link may go beyond the limits
    low, high = (float(f"{each * scale:.12g}") for each in reach)
    unit = "%" if scale == 100 else ""

    def cleaned(entry: str) -> str:
        return f"{typed_number(entry.removesuffix(unit), low, high) / scale:.12g}"

    return checked_text(parameter, label, f"{value * scale:.12g}", cleaned, **look)


def say_fault(fault: str) -> None:
    """Show why an entry is refused. The container is always there, so a message moves no box."""
    with st.container():
        if fault:
            st.error(markdown_safe(f"{fault} The entry is not applied."))


class NumberBoxes:
    """Boxes that share one parameter. Any edit reports all of them, so quick edits lose none."""

    def __init__(
        self,
        name: str,
        values: Sequence[float | None],
        changed: Callable[[list[float]], object],
        acceptable: Callable[[list[float]], bool] = lambda _: True,
        low: float = -math.inf,
    ) -> None:
        self._names = [f"{name}.{index}" for index in range(len(values))]
        self._values, self._changed, self._acceptable, self._low = values, changed, acceptable, low
        self._unfinished = self.unfinished

    def _shown(self, index: int) -> str:
        value = self._values[index]
        return "" if value is None else f"{value:.12g}"

    def _read(self, index: int) -> tuple[float | None, str]:
        """A box's number, or else its fault. An empty one has neither."""
        entry = held(self._names[index], self._shown(index))
        try:
            return typed_number(entry, self._low) if entry.strip() else None, ""
        except InputError as error:
            return None, error.message

    @property
    def entries(self) -> list[Any]:
        return [self._read(index)[0] for index in range(len(self._names))]

    @property
    def fault(self) -> str:
        return next(filter(None, (self._read(index)[1] for index in range(len(self._names)))), "")

    @property
    def unfinished(self) -> bool:
        return None in self.entries or not self._acceptable(self.entries)

    def box(self, index: int, label: str, **look: Any) -> None:
        """Draw the box of the number at `index`."""

        def edited(_: object) -> None:
            if not self.unfinished:
                self._changed(self.entries)

        shown = self._shown(index)
        link = linked(self._names[index], shown, edited, self._unfinished)
        _box(label, shown, self._read(index)[1], **link, **look)


def grid(parameter: str, numbers: Array, rows: Sequence[str], columns: Sequence[str]) -> None:
    """An editable table, kept in the URL row by row. The page says if a number is wrong."""

    def changed(entries: list[float]) -> None:
        url.put(**{parameter: ",".join(f"{value:.12g}" for value in entries)})

    boxes = NumberBoxes(parameter, numbers.ravel().tolist(), changed)
    headings = "".join(f'<p class="worded">{html.escape(heading)}</p>' for heading in columns)
    st.html(f'<div class="grid-headings">{headings}</div>')
    cells = st.container(key="grid", gap="xsmall")
    for row, title in enumerate(rows):
        with cells.container(
            horizontal=True, vertical_alignment="bottom", wrap=False, gap="xsmall"
        ):
            st.html(f'<p class="row-title">{html.escape(title)}</p>', width=56)
            for column, heading in enumerate(columns):
                label = f"{title}: {heading}"
                boxes.box(row * len(columns) + column, label, label_visibility="collapsed")
    say_fault(boxes.fault or "A cell is empty." * boxes.unfinished)
    if url.get(parameter):
        reset("Reset", parameter)
