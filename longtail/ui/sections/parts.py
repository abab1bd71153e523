"""The small things that a page is made of. Users' text stays text in each of them."""

import html
from collections.abc import Callable, Mapping, Sequence

import streamlit as st

from longtail.panels.panel import Sheet, Tile
from longtail.reports.data import to_csv
from longtail.text import shorten
from longtail.ui.markup import markdown_safe
from longtail.ui.state import server
from longtail.ui.streamlit_internals import Container
from longtail.wording.settings import for_another_page


def text(words: str, style: str = "aside") -> None:
    """Draw a paragraph. `style` is its CSS class."""
    st.html(f'<p class="{style}">{html.escape(words)}</p>')


def answer(sentence: str, then: str = "") -> None:
    """Draw the sentence that answers the page's question, and after it `then` in lighter type."""
    lighter = f" <span class='worded'>{html.escape(then)}</span>" if then else ""
    st.html(f'<p class="answer">{html.escape(sentence)}{lighter}</p>')


def error(message: str) -> None:
    """Show an error's message, with its settings named as controls and without any path."""
    st.error(markdown_safe(for_another_page(server.without_paths(message))))


def file_title(file: str, key: str, remove: Callable[[], None]) -> Container:
    """Draw a file's name with a button to remove it, and return the place for any other button."""
    with st.container(
        horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
    ):
        st.markdown(f"**{markdown_safe(file)}**")
        buttons = st.container(horizontal=True, vertical_alignment="center", width="content")
        others = buttons.container(width="content")
        buttons.button("Remove", key, on_click=remove, type="tertiary", icon=":material/close:")
    return others


def command(line: str) -> None:
    """Draw a command line for a narrow column, where a code block would break it at hyphens."""
    words = " ".join(f"<span>{html.escape(word)}</span>" for word in line.split())
    st.html(f'<p class="command">{words}</p>')


def tiles(numbers: Sequence[Tile], small: bool = False) -> None:
    """Draw a row of headline numbers, each above its label."""
    cells = "".join(
        f'<div><b style="--colour:{tile.colour}">{html.escape(tile.text)}</b>'
        f"<span>{html.escape(tile.label)}</span></div>"
        for tile in numbers
    )
    st.html(f'<div class="tiles{" small" * small}">{cells}</div>')


def gallery(pictures: Mapping[str, str], large: bool = False) -> None:
    """Draw captioned pictures. `pictures` holds data URLs, by caption."""
    figures = ""
    for caption, source in pictures.items():
        name = html.escape(shorten(caption, 30))
        figures += (
            f'<figure><img alt="{name}" src="{source}"><figcaption>{name}</figcaption></figure>'
        )
    st.html(f'<div class="gallery{" large" * large}">{figures}</div>')


def sheet(table: Sheet) -> None:
    """Draw a table, with a button to download its numbers if it has them unrounded."""
    if not table.shown.empty:
        cells = table.shown.to_html(border=0, index_names=False, escape=True)
        st.html(f'<div class="sheet" tabindex="0">{cells}</div>')
    if (raw := table.raw) is not None:
        st.download_button(
            "Download as CSV",
            lambda: to_csv(raw).encode("utf-8-sig"),
            table.file_name,
            "text/csv",
            f"csv.{table.file_name}",
            on_click="ignore",
        )
