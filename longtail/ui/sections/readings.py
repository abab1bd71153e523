"""Showing how each file was read, with every guess open to correction."""

import io
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from longtail.analysis.evaluation.result import Result
from longtail.predictions import KINDS, Comparison
from longtail.readers.models import Options, Reading
from longtail.teaching.examples import EXAMPLE_SETS, ExampleSet
from longtail.text import count, listing
from longtail.ui.controls import prior_controls
from longtail.ui.controls.widgets import markdown_safe, synced
from longtail.ui.sections import page
from longtail.ui.state import uploads, url
from longtail.ui.state.uploads import Upload
from longtail.wording.notes import doubts

ALREADY_SHOWN = ("read_as", "pooled_rows", "positive_class", "unlabelled_rows")
_OPTION_NAMES = {
    "--truth COLUMN": "'Truth column'",
    "--truth": "'Truth column'",
    "--score-class": "'Score is for'",
    "--score COLUMN": "'Score columns'",
    "--score": "'Score columns'",
    "--labels FILE": "'True classes from'",
    "--kind": "'Kind'",
    "--group": "'Group column'",
}


def in_page_words(message: str) -> str:
    """A reader's message names command-line options. Here they are the controls just below it."""
    for option, control in _OPTION_NAMES.items():
        message = message.replace(f" {option}", f" {control}")
    return message


def show_doubts(result: Result) -> None:
    for note in doubts(result):
        where = " See Your models, Correct the reading." if " --" in note.message else ""
        st.warning(markdown_safe(in_page_words(note.message) + where))


def summary(reading: Reading) -> None:
    first = reading.models[0]
    classes = first.predictions.classes
    facts = {
        "truth column": reading.truth_column,
        "score columns": listing((name for model in reading.models for name in model.columns), 4),
        "kind": listing(dict.fromkeys(model.predictions.kind for model in reading.models)),
        count(len(classes), "class", "classes"): listing(classes, 4),
        **({"positive class": first.positive} if first.positive else {}),
        "rows": f"{len(first.predictions.truth):,}, with {reading.rows_left_out:,} left out",
    }
    page.tiles(facts, small=True)
    for note in reading.notes:
        if note.code not in ALREADY_SHOWN:
            page.text(note.message)


def upload_card(upload: Upload) -> None:
    mine = uploads.library()

    def remove() -> None:
        del mine.files[upload.name]
        _refresh()

    with st.container(border=True):
        with st.container(
            horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
        ):
            st.markdown(f"**{markdown_safe(upload.name)}**")
            st.button(
                "Remove",
                key=f"remove.{upload.name}",
                on_click=remove,
                type="tertiary",
                icon=":material/close:",
            )
        if served := mine.serving(upload.name):
            page.text(f"Gives true classes or validation rows to {listing(served)}.")
            return
        problem = upload.error or mine.clashes.get(upload.name)
        if problem:
            st.error(markdown_safe(in_page_words(problem)))
        if upload.read:
            summary(upload.read.test)
        if upload.table is not None:
            with st.expander("Correct the reading", expanded=bool(problem), type="compact"):
                _corrections(upload)


def _refresh() -> None:
    uploads.library().refresh()
    uploads.show_uploads()


def _corrections(upload: Upload) -> None:
    assert upload.table is not None
    mine, options = uploads.library(), upload.options
    columns = list(dict.fromkeys(column.name for column in upload.table.columns if column.name))
    labels = mine.files.get(upload.labels_from or "")
    truth_columns = (
        [column.name for column in labels.table.columns] if labels and labels.table else columns
    )
    others = [
        name
        for name, other in mine.files.items()
        if other is not upload
        and other.table is not None
        and not (other.labels_from or other.validation_from)
    ]
    classes = upload.read.test.models[0].predictions.classes if upload.read else ()

    def option(name: str) -> Callable[[Any], None]:
        def changed(value: Any) -> None:
            if name in Options.__dataclass_fields__:
                value = tuple(value) if name == "scores" else value
                upload.options = replace(upload.options, **{name: value})
            else:
                setattr(upload, name, value)
            _refresh()

        return changed

    def menu(
        label: str, name: str, choices: Sequence[str], value: str | None, blank: str = "As guessed"
    ) -> None:
        link = synced(f"{upload.name}.{name}", value if value in choices else None, option(name))
        st.selectbox(label, choices, index=None, placeholder=blank, width=240, **link)

    with st.container(horizontal=True):
        menu("Truth column", "truth", truth_columns, options.truth)
        link = synced(f"{upload.name}.scores", list(options.scores), option("scores"))
        st.multiselect("Score columns", columns, placeholder="As guessed", width=240, **link)
        menu("Kind", "kind", KINDS, options.kind)
        if len(classes) == 2:
            menu("Positive class", "positive", classes, options.positive)
            menu("Score is for", "score_class", classes, options.score_class)
        menu("Group column", "group", columns, options.group, "Rows are independent")
        menu("True classes from", "labels_from", others, upload.labels_from, "This file")
        menu(
            "Validation rows from",
            "validation_from",
            others,
            upload.validation_from,
            "None: cross-fit",
        )


def training_facts(comparison: Comparison) -> None:
    st.subheader("How were they trained?", anchor=False)
    page.text(
        "Optional. The training counts unlock head and tail, prior adjustment and boundary shifts."
    )
    prior_controls.class_numbers(
        "counts", "Training rows of each class", comparison.classes, comparison.train_counts
    )
    names = list(comparison.models)
    chosen = [name for name in url.get_all("rebalanced") if name in names]
    st.multiselect(
        "Models that were already rebalanced",
        names,
        placeholder="None",
        help="Trained with class weights or resampling, so that their scores reflect a "
        "uniform prior.",
        **synced("rebalanced", list(dict.fromkeys(chosen)), lambda new: url.put(rebalanced=new)),
    )


def examples() -> None:
    page.text("Or try simulated examples:")
    for example in EXAMPLE_SETS:
        with st.container(horizontal=True):
            st.button(example.title, on_click=_load, args=(example,), icon=":material/play_arrow:")
            st.download_button(
                "Download",
                _archive(example),
                "longtail-examples.zip",
                "application/zip",
                key=f"download.{example.title}",
                on_click="ignore",
                type="tertiary",
                icon=":material/download:",
            )


def _load(example: ExampleSet) -> None:
    mine = uploads.library()
    for name, data in example.files().items():
        mine.add(name, data)
    mine.refresh()
    url.switch_dataset(
        uploads.UPLOADS,
        files=mine.usable,
        counts=example.train_counts,
        rebalanced=example.rebalanced,
    )


def _archive(example: ExampleSet) -> Callable[[], bytes]:
    def make() -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in example.files().items():
                archive.writestr(name, data)
        return buffer.getvalue()

    return make
