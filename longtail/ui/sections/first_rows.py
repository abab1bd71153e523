"""A file's first rows under each column's role, so that a wrong one is seen at once."""

import html
from collections.abc import Iterable

import streamlit as st

from longtail.readers.reading import Preview
from longtail.text import count
from longtail.ui.state import url


def show(preview: Preview) -> None:
    """Draw a file's first rows, with each column's role above it."""
    remarks = ["The columns in use come first."] if preview.reordered else []
    if preview.more_columns:
        remarks.append(f"{count(preview.more_columns, 'more column')} not shown.")
    st.html(f'{_table(preview)}<p class="aside">{" ".join(remarks)}</p>', width="content")


def _table(preview: Preview) -> str:
    """A file that could not be read has no roles, and then no column is called unused."""
    columns = preview.columns
    has_roles = any(column.role for column in columns)
    request = url.request()
    asked = dict.fromkeys(request.by, "segments") | dict.fromkeys(request.price_columns, "price")
    used = [None if c.role in ("unused", "name", "other") else c.role for c in columns]
    roles = [
        (role or asked.get(c.title, "not used")) if has_roles else ""
        for c, role in zip(columns, used, strict=True)
    ]

    def cells(tag: str, texts: Iterable[str]) -> str:
        return "".join(
            f'<{tag} class="{role.replace(" ", "-")}" title="{text}">{text}</{tag}>'
            for role, text in zip(roles, map(html.escape, texts), strict=True)
        )

    head = f'<tr class="roles">{cells("th", roles)}</tr>' if has_roles else ""
    head += f"<tr>{cells('th', (column.title for column in columns))}</tr>"
    rows = zip(*(column.cells for column in columns), strict=True)
    body = "".join(f"<tr>{cells('td', row)}</tr>" for row in rows)
    label = html.escape(f"First rows of {preview.file}")
    # With a tabindex, the arrow keys scroll a wide table.
    return (
        f'<div class="first-rows" role="region" aria-label="{label}" tabindex="0">'
        f"<table><thead>{head}</thead><tbody>{body}</tbody></table></div>"
    )
