"""The menus that say how to read a file: one for each declared option. Each edits OPTION.FILE."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from longtail.readers.formats.decoding import ENCODINGS
from longtail.readers.formats.table import Column
from longtail.readers.options import OFF, OPTIONS, Options
from longtail.readers.reading import Reading
from longtail.spelling import by_name
from longtail.text import listing, sorted_classes
from longtail.ui.controls import widgets
from longtail.ui.state import uploads, url
from longtail.ui.state.library import Upload

WIDTH = 218
"""Five menus fit across a projector."""
FEW_VALUES = 12
"""While the truth is unknown, any column with so few values may be it."""


def control(
    name: str,
    file: str,
    choices: Iterable[str],
    placeholder: str,
    put: Callable[[str, url.Value], None],
) -> None:
    """Draw a reading option's menu or switch. An empty menu's `placeholder` says what holds."""
    option, parameter = OPTIONS[name], f"{name}.{file}"
    if not option.takes:
        link = widgets.linked(parameter, url.flag(parameter), partial(put, parameter))
        st.toggle(option.label, url.flag(parameter), help=option.help, **link)
        return

    chosen = list(dict.fromkeys(filter(None, url.get_all(parameter))))
    offered = {OFF: f"{OFF}: {option.off}"} if option.off else {}
    # A value that does not fit is listed too, so that it can be seen and taken back.
    offered = widgets.shortened([*offered, *(option.choices or choices), *chosen]) | offered
    look: dict[str, Any] = {"placeholder": placeholder, "width": WIDTH, "help": option.help}
    look["accept_new_options"] = option.takes in ("VALUE", "NAME")
    if option.several and option.takes != "FILE":  # on a page, each file has its own helpers

        def changed(new: list[str]) -> None:
            # `none` and any column rule each other out, and the later one stays.
            put(parameter, new[-1:] if OFF in new and option.takes == "COLUMN" else new)

        widgets.several(parameter, option.label, offered, chosen, changed, **look)
    else:
        offered = {"": "Not set"} | offered if chosen else offered
        value = chosen[-1] if chosen else None
        widgets.menu(parameter, option.label, offered, value, partial(put, parameter), **look)


def values_of(columns: Iterable[Column]) -> list[str]:
    """The columns' values as `--no-label` names them.

    A value `none` is in capitals, since in lower case it says that nothing is a marker.
    """
    values = {name for column in columns for name in column.labels.names if name}
    return [name.upper() if name == OFF else name for name in sorted_classes(values)]


def for_upload(upload: Upload, has_models: bool, positive: str | None) -> None:
    """Draw an upload's menus. One with no models, such as a labels file, has only its encoding."""
    asked = uploads.options_of(upload.name)
    reading = upload.read.test if upload.read else None
    offers = _offers(upload, reading, asked) if has_models else {}
    if upload.can_be_decoded_again:
        offers["encoding"] = list(ENCODINGS)
    found = _found(upload, reading)
    given = by_name(asked.settings())

    with st.container(
        horizontal=True, vertical_alignment="bottom", key=f"corrections-{upload.name}"
    ):
        for name in Options.declared():
            if name in offers or name in given:
                placeholder = found.get(name) or "Not set"
                control(name, upload.name, offers.get(name, ()), placeholder, uploads.correct)
        if reading and len(classes := reading.models[0].predictions.classes) == 2:
            widgets.menu(
                f"positive.{upload.name}",
                "Positive class",
                widgets.shortened(classes),
                positive,
                uploads.choose_positive,
                help="For all the files. A lone score is taken to be for this class, unless its "
                "header or 'Score is for' names the other.",
                width=WIDTH,
            )


def _offers(upload: Upload, reading: Reading | None, asked: Options) -> dict[str, list[str]]:
    """The choices of each option that has any use here."""
    library = uploads.library()
    labels = library.files.get(asked.labels[-1]) if asked.labels else None
    own = list(upload.table.columns) if upload.table else []
    theirs = list(labels.table.columns) if labels and labels.table else []
    helped = {name for other in library.files for name in library.serving(other)}
    helpers = [
        name
        for name, other in library.files.items()
        if other is not upload and other.table is not None and name not in helped
    ]
    truths = [
        column.sample
        for column in theirs or own
        if not column.is_vector and not column.fractional
        if (
            column.name == reading.truth_column
            if reading
            else column.sample.distinct_count <= FEW_VALUES
        )
    ]

    every_column = [column.name for column in (*own, *theirs)]
    offers = {
        name: every_column
        for name, option in Options.declared().items()
        if option.takes == "COLUMN"
    }
    offers |= {
        "truth": [column.name for column in theirs or own],
        "score": [column.name for column in own],
        "kind": [],
        "no_label": values_of(truths),
        "labels": helpers,
        "validation": helpers,
    }
    if asked.validation:
        offers["validation_labels"] = helpers
    if reading is None or len(reading.models[0].predictions.classes) == 2:
        offers["score_class"] = values_of(truths)
    # A reading that failed may have failed for the type of a weight.
    if reading is None or reading.schema.names("weight", "count"):
        offers["weight_kind"] = []
    return offers


def _found(upload: Upload, reading: Reading | None) -> Mapping[str, str]:
    """What the file was read with, by the option that would say so."""
    encoding = upload.table.encoding if upload.table else None
    found: dict[str, list[object]] = {"encoding": [encoding.replace("_", "-")] if encoding else []}
    if reading:
        schema, every = reading.schema, [model.predictions for model in reading.models]
        found |= {name: list(values) for name, values in by_name(schema.settings()).items()}
        found |= {
            "kind": [model.read_as for model in reading.models],
            "no_label": list(schema.no_label),
            "score_class": [p.classes[p.scored_class] for p in every if p.scored_class is not None],
            "weight_kind": ["count" if schema.names("count") else "sampling"],
        }
    return {name: listing(dict.fromkeys(values), 3) for name, values in found.items()}
