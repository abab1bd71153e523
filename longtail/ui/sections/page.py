"""The parts of a page: a question, its answer, a few numbers, a chart, and folded details."""

import html
from collections.abc import Iterable, Mapping
from typing import NoReturn

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from longtail.predictions import Note
from longtail.reports.data import to_csv
from longtail.ui.controls.widgets import markdown_safe, synced
from longtail.ui.state import url


class Finished(Exception):
    """Ends a page early. Unlike after `st.stop`, the shell can still draw the training status."""


def finish(message: str = "") -> NoReturn:
    if message:
        st.info(markdown_safe(message))
    raise Finished


def ask(question: str) -> None:
    """In a lesson, the step's question has taken the title's place."""
    if not st.session_state.get("lesson.showing"):
        st.title(markdown_safe(question), anchor=False)


def answered_by_lesson() -> bool:
    return bool(st.session_state.get("lesson.answered"))


def answer(sentence: str) -> None:
    if not answered_by_lesson():
        text(sentence, "answer")


def text(words: str, style: str = "aside") -> None:
    st.html(f'<p class="{style}">{html.escape(words)}</p>')


def command(line: str) -> None:
    """For a narrow column, where a code block would break options at their hyphens."""
    words = " ".join(f"<span>{html.escape(word)}</span>" for word in line.split())
    st.html(f'<p class="command">{words}</p>')


def tiles(
    numbers: Mapping[str, str], colours: Mapping[str, str] | None = None, small: bool = False
) -> None:
    cells = "".join(
        f'<div><b style="color:{(colours or {}).get(label, "inherit")}">{html.escape(value)}</b>'
        f"<span>{html.escape(label)}</span></div>"
        for label, value in numbers.items()
    )
    st.html(f'<div class="tiles{" small" * small}">{cells}</div>')


def chart(figure: go.Figure, key: str) -> None:
    st.plotly_chart(figure, key=f"chart.{key}", config={"displayModeBar": False})


def warn(notes: Iterable[Note]) -> None:
    for note in notes:
        st.warning(markdown_safe(note.message))


def detail(name: str, title: str) -> DeltaGenerator | None:
    """A folded section, or None while it is closed, so that it costs nothing until asked for."""

    def opened() -> list[str]:
        return [section for section in url.get("open").split(",") if section]

    def changed(now_open: bool) -> None:
        others = [section for section in opened() if section != name]
        url.put(open=",".join([*others, name] if now_open else others) or None)

    is_open = name in opened()
    box = st.expander(title, **synced(f"open.{name}", is_open, changed))
    return box if is_open else None


def sheet(shown: pd.DataFrame) -> None:
    st.html(f'<div class="sheet">{shown.to_html(border=0, index_names=False, escape=True)}</div>')


def table(shown: pd.DataFrame, raw: pd.DataFrame, file_name: str) -> None:
    """`shown` is formatted for reading, and `raw` is what downloads."""
    sheet(shown)
    st.download_button(
        "Download as CSV",
        lambda: to_csv(raw).encode("utf-8-sig"),
        file_name,
        "text/csv",
        f"csv.{file_name}",
        on_click="ignore",
    )
