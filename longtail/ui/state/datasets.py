"""Which data the address points at, and moving it to other data."""

import streamlit as st

from longtail.experiments import links
from longtail.ui.state import server, url

UPLOADS, SERVED = "uploads", "files"
TIED_TO_DATASET = (
    *("ratio", "shuffle", "model", "seed"),
    *("positive", "threshold", "prevalence", "assume", "tau", "deployment"),
    *("files", "counts", "rebalanced", "read_positive"),
)
"""Parameters that mean nothing, or something else, for other data."""


def usual() -> str:
    """What an address that names no dataset shows."""
    settings = server.current().settings
    return SERVED if settings.served else links.dataset_id(settings.start.dataset)


def current() -> str:
    return url.get("dataset") or usual()


def corrections() -> dict[str, list[str]]:
    """The parameters that correct a file's reading. Each is named OPTION.FILE."""
    return {name: url.get_all(name) for name in url.query() if "." in name}


def left_behind() -> dict[str, dict[str, list[str]]]:
    """What was typed in about the uploads or the shared files, kept for coming back to them."""
    kept: dict[str, dict[str, list[str]]] = st.session_state.setdefault("datasets.left", {})
    return kept


def switch(name: str, **also: url.Value) -> None:
    tied = {each: url.get_all(each) for each in TIED_TO_DATASET} | corrections()
    if current() in (UPLOADS, SERVED):
        left_behind()[current()] = tied
    restored = left_behind().pop(name, {})
    url.put(**{**dict.fromkeys(tied), **restored, "dataset": name, **also})
