"""Which data the URL points at, and moving it to other data."""

import streamlit as st

from longtail.analysis.decisions.query import parameters_of
from longtail.experiments import links
from longtail.experiments.links import SERVED, TABLE, UPLOADS
from longtail.prices import PriceTable
from longtail.readers.options import OPTIONS, Record
from longtail.spelling import Settings, by_name
from longtail.text import quoted
from longtail.ui.state import server, url

TIED_TO_DATASET = (
    *("ratio", "shuffle", "model", "seed", "rare_class", "common_class"),
    *("positive", "threshold", "prevalence", "assume", "tau", "deployment"),
    *("files", "counts", "rebalanced", "read_positive", "by"),
)
"""Parameters that mean nothing, or something else, for other data."""
USERS_FILES = (SERVED, UPLOADS, TABLE)
"""The datasets that Your models shows: shared or uploaded predictions, or a table to train on."""


def usual() -> str:
    """The id of the dataset that a URL shows if it names none."""
    settings = server.current().settings
    return SERVED if settings.served else links.dataset_id(settings.start.dataset)


def current() -> str:
    """The id of the dataset on show."""
    return url.get("dataset") or usual()


def corrections() -> dict[str, list[str]]:
    """The parameters that correct a file's reading. Each is named OPTION.FILE."""
    return {name: url.get_all(name) for name in url.query() if "." in name}


def options_of(record: type[Record], file: str) -> Record:
    """How the URL says to read a file. A value that its option cannot take is ignored."""
    given: dict[str, object] = {}
    for name, option in record.declared().items():
        values = list(filter(None, url.get_all(f"{name}.{file}")))
        if not values:
            continue
        last = values[-1]
        if (option.choices and last not in option.choices) or (
            option.takes == "K" and not last.isdecimal()
        ):
            url.ignore(f"{name}.{file}", f"{option.label} cannot be {quoted([last])}.")
        elif option.takes == "K":
            given[name] = int(last[:6])
        else:
            given[name] = values if option.several else last if option.takes else last == "1"
    return record.of(given)


def answered(file: str, settings: Settings) -> dict[str, url.Value]:
    """The changes to the URL that an answer makes. Repeatable options keep what they had."""
    changes: dict[str, url.Value] = {}
    for name, values in by_name(settings).items():
        before = url.get_all(f"{name}.{file}") if OPTIONS[name].several else []
        changes[f"{name}.{file}"] = [*before, *("1" if v is True else str(v) for v in values)]
    return changes


def left_behind() -> dict[str, dict[str, list[str]]]:
    """What was typed in about the uploads or the shared files, kept for coming back to them."""
    kept: dict[str, dict[str, list[str]]] = st.session_state.setdefault("datasets.left", {})
    return kept


def uploads_left_behind() -> list[str]:
    """The uploads that were on show when the visitor last moved to other data."""
    return left_behind().get(UPLOADS, {}).get("files", [])


def tied_parameters() -> list[str]:
    """The parameters that must leave the URL when the data changes."""
    request = url.request()
    name_the_data = isinstance(request.cost, PriceTable) or request.price_columns
    return [*TIED_TO_DATASET, *(parameters_of("cost", url.query()) if name_the_data else ())]


def switch(name: str, **also: url.Value) -> None:
    """Point the URL at other data, with whatever was last said about that."""
    tied = {each: url.get_all(each) for each in tied_parameters()} | corrections()
    if current() in USERS_FILES:
        left_behind()[current()] = tied
    restored = left_behind().pop(name, {})
    url.put(**{**dict.fromkeys(tied), **restored, "dataset": name, **also})
