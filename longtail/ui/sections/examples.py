"""Simulated prediction files, for a visitor who has brought none."""

import io
import zipfile
from functools import partial

import streamlit as st

from longtail.examples.files import EXAMPLE_SETS, ExampleSet
from longtail.ui.sections import parts
from longtail.ui.state import uploads, url


def offer() -> None:
    """Draw a button to load each set of example files, and one to download it."""
    parts.text("Or try simulated examples:")
    for example in EXAMPLE_SETS:
        with st.container(horizontal=True):
            st.button(example.title, on_click=_load, args=(example,), icon=":material/play_arrow:")
            st.download_button(
                "Download",
                partial(_archive, example),
                "longtail-examples.zip",
                "application/zip",
                key=f"download.{example.title}",
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )


def _load(example: ExampleSet) -> None:
    files = example.files()
    # A link to this same example keeps its settings. One to other files gives way.
    uploads.forget([name for name in uploads.still_needed() if name not in files])
    uploads.add(files.items())
    if not url.get("counts"):
        url.put(counts=example.train_counts, rebalanced=example.rebalanced)
    if example.link:
        url.put(**{"threshold": None, "metric": None, "shift": None, "cost": None, **example.link})


def _archive(example: ExampleSet) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in example.files().items():
            archive.writestr(name, data)
    return buffer.getvalue()
