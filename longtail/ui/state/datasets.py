"""Which data the address points at, and moving it to other data."""

import streamlit as st

from longtail.analysis.decisions.address import parameters_of
from longtail.experiments import links
from longtail.experiments.links import SERVED, TABLE, UPLOADS
from longtail.prices import PriceTable
from longtail.ui.state import server, url

TIED_TO_DATASET = (
    *("ratio", "shuffle", "model", "seed", "rare_class", "common_class"),
    *("positive", "threshold", "prevalence", "assume", "tau", "deployment"),
    *("files", "counts", "rebalanced", "read_positive", "by"),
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


def tied_parameters() -> list[str]:
    request = url.request()
    name_the_data = isinstance(request.cost, PriceTable) or request.price_columns
    return [*TIED_TO_DATASET, *(parameters_of("cost", url.query()) if name_the_data else ())]


def switch(name: str, **also: url.Value) -> None:
    tied = {each: url.get_all(each) for each in tied_parameters()} | corrections()
    if current() in (UPLOADS, SERVED, TABLE):
        left_behind()[current()] = tied
    restored = left_behind().pop(name, {})
    url.put(**{**dict.fromkeys(tied), **restored, "dataset": name, **also})
