"""The menus that overrule the guesses made in reading a file. Each edits OPTION.FILE."""

import html
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from longtail.predictions import KINDS
from longtail.readers.columns.markers import likely_markers
from longtail.readers.formats.decoding import ENCODINGS
from longtail.readers.formats.table import Column
from longtail.readers.options import OFF
from longtail.readers.schema import Role
from longtail.text import listing, sorted_classes
from longtail.ui.controls import widgets
from longtail.ui.state import uploads, url
from longtail.ui.state.library import Upload
from longtail.wording.settings import READING_LABELS

WIDTH = 218
"""Five menus fit across a projector."""
FEW_VALUES = 12
"""While the truth is unknown, any column with so few values may be it."""
WEIGHT_TYPES = {"count": "count: so many cases", "sampling": "sampling: one case"}


class CorrectionMenus:
    """An empty menu says what was guessed. One that is set offers the way back to the guess."""

    def __init__(self, upload: Upload) -> None:
        self._upload = upload
        self._library = uploads.library()
        self._asked = uploads.corrections_of(upload.name)
        self._reading = upload.read.test if upload.read else None
        labels = self._library.files.get(self._asked.labels or "")
        self._own = list(upload.table.columns) if upload.table else []
        self._in_labels = list(labels.table.columns) if labels and labels.table else []

    def draw(self, has_models: bool, positive: str | None) -> None:
        """A file that is not read for models, such as a labels file, has only its encoding."""
        if has_models:
            with self._row("Truth and scores"):
                self._truth_and_scores(positive)
        with self._row("Files"):
            if has_models:
                self._other_files()
            if self._upload.can_be_decoded_again or self._asked.encoding:
                self._encoding()
        if has_models:
            with self._row("Rows"):
                self._rows()

    def _row(self, heading: str) -> DeltaGenerator:
        row = st.container(gap="xxsmall", key=f"corrections-{heading}-{self._upload.name}")
        row.html(f'<p class="heading">{html.escape(heading)}</p>')
        return row.container(horizontal=True)

    def _truth_and_scores(self, positive: str | None) -> None:
        reading = self._reading
        models = reading.models if reading else ()
        classes = models[0].predictions.classes if models else ()
        truth = [reading.truth_column] if reading else []
        scores = (name for model in models for name in model.columns)
        self._menu("truth", _titles(self._in_labels or self._own), self._guess(truth))
        self._several("score", _titles(self._own), self._guess(scores))
        self._menu("kind", widgets.shortened(KINDS), self._guess(m.read_as for m in models))
        if len(classes) == 2:
            widgets.menu(
                f"positive.{self._upload.name}",
                "Positive class",
                widgets.shortened(classes),
                positive,
                uploads.choose_positive,
                help="For all the files. A lone score is taken to be for this class, unless its "
                "header or 'Score is for' names the other.",
                width=WIDTH,
            )
        if len(classes) == 2 or self._asked.options.score_class:
            places = (model.predictions.scored_class for model in models)
            scored = [classes[place] for place in places if place is not None]
            guess = self._guess(scored) if scored else "Only for a lone score"
            self._menu("score_class", widgets.shortened(classes), guess)

    def _rows(self) -> None:
        columns = _titles([*self._own, *self._in_labels])

        def or_none(meaning: str) -> dict[str, str]:
            return {OFF: f"{OFF}: {meaning}"} | columns  # a column that is called so comes first

        weights = self._columns_for("weight", "count")
        self._menu("key", or_none("go by row order"), self._guess(self._columns_for("id")))
        self._several(
            "model_column",
            or_none("one model's rows"),
            self._guess(self._columns_for("model")),
            help="They say which model each row is from.",
        )
        self._menu(
            "split_column",
            or_none("score every row"),
            self._guess(self._columns_for("split")),
            help="It says train, validation or test.",
        )
        self._menu(
            "group",
            columns,
            "Rows are independent",
            unset="Rows are independent",
            help="Rows that share its value, such as one patient's, are not independent.",
        )
        self._no_label()
        self._menu("weight", or_none("all rows alike"), self._guess(weights))
        # A reading that failed may have failed for the type of a weight that it guessed.
        if weights or self._asked.options.weight_kind or not self._reading:
            guess = ["count" if self._columns_for("count") else "sampling"]
            self._menu(
                "weight_kind",
                WEIGHT_TYPES,
                self._guess(guess),
                help="A count stands for so many independent cases. A row with a sampling weight "
                "is still one case, so its intervals are wider.",
            )

    def _no_label(self) -> None:
        reading = self._reading
        columns = self._in_labels or self._own
        truth = [column for column in columns if reading and column.name == reading.truth_column]
        markers: list[str] = []
        if reading and truth:
            values = truth[0].labels.classes
            if any(note.code == "no_label_marker" for note in reading.notes):
                classes = reading.models[0].predictions.classes
                markers = [value for value in likely_markers(values) if value not in classes]
        else:
            samples = (column.sample for column in columns if _has_few_values(column))
            values = frozenset(value for sample in samples for value in sample.labels.classes)
        self._several(
            "no_label",
            {OFF: f"{OFF}: all are classes"} | widgets.shortened(sorted_classes(values)),
            self._guess(markers),
            help="Rows with one of these for their truth are left out. Choose, or type one.",
            accept_new_options=True,
        )

    def _other_files(self) -> None:
        files = self._library.files
        helped = {name for other in files for name in self._library.serving(other)}
        helpers = widgets.shortened(
            name
            for name, other in files.items()
            if other is not self._upload and other.table is not None and name not in helped
        )
        self._menu("labels", helpers, "This file", unset="This file")
        has_own = self._upload.read and self._upload.read.validation
        without = "This file" if has_own and not self._asked.validation else "None: cross-fit"
        self._menu("validation", helpers, without, unset="No other file")
        if self._asked.validation or self._asked.validation_labels:
            same = "The validation file"
            self._menu("validation_labels", helpers, same, unset=same)

    def _encoding(self) -> None:
        table = self._upload.table
        guess = f"Guessed: {table.encoding}" if table and table.encoding else "As guessed"
        self._menu(
            "encoding",
            widgets.shortened(ENCODINGS),
            guess.replace("_", "-"),
            help="Change it if names look wrong. Choose, or type one such as cp1253.",
            accept_new_options=True,
        )

    def _columns_for(self, *roles: Role) -> list[str]:
        found = self._reading.roles if self._reading else {}
        return [name or "the index" for name, role in found.items() if role in roles]

    def _guess(self, names: Iterable[str]) -> str:
        if self._reading is None:
            return "As guessed"
        return f"Guessed: {listing(dict.fromkeys(names), 3) or OFF}"

    def _menu(
        self,
        option: str,
        choices: Mapping[str, str],
        placeholder: str,
        unset: str = "As guessed",
        **look: Any,
    ) -> None:
        parameter = f"{option}.{self._upload.name}"
        value = url.get(parameter)
        options = {"": unset} | _including(choices, [value]) if value else choices
        widgets.menu(
            parameter,
            READING_LABELS[option],
            options,
            value or None,
            partial(uploads.correct, parameter),
            placeholder=placeholder,
            width=WIDTH,
            **look,
        )

    def _several(
        self, option: str, choices: Mapping[str, str], placeholder: str, **look: Any
    ) -> None:
        parameter = f"{option}.{self._upload.name}"
        chosen = list(dict.fromkeys(filter(None, url.get_all(parameter))))

        def changed(new: list[str]) -> None:
            # `none` and any other choice rule each other out, and the later one stays.
            uploads.correct(parameter, new[-1:] if OFF in new else new)

        widgets.several(
            parameter,
            READING_LABELS[option],
            _including(choices, chosen),
            chosen,
            changed,
            placeholder=placeholder,
            width=WIDTH,
            **look,
        )


def _titles(columns: Iterable[Column]) -> dict[str, str]:
    return widgets.shortened(column.name for column in columns)


def _including(choices: Mapping[str, str], chosen: Iterable[str]) -> dict[str, str]:
    """A value that does not fit is listed too, so that it can be seen and taken back."""
    return {**choices, **{value: value for value in chosen if value not in choices}}


def _has_few_values(column: Column) -> bool:
    if column.is_vector or column.fractional:
        return False
    return column.sample.distinct_count <= FEW_VALUES
