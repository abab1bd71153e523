"""The Longtail dashboard. Start it with `longtail`, or with `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from longtail.ui import script, shell, streamlit_internals
from longtail.ui.state import server


def main() -> None:
    """Draw one page. Streamlit calls this at each visit, and after each edit."""
    shell.run(Path(__file__).parent / "pages")


streamlit_internals.never_ask_for_public_address()
# A callable, because a plain script is skipped when a new server's first request is a deep link.
app = st.App(main, lifespan=server.lifespan, routes=script.routes(), middleware=script.middleware())
