"""Showing how each file was read, with every guess open to correction."""

import io
import zipfile
from collections.abc import Sequence
from functools import partial

import streamlit as st

from longtail.panels.panel import Tile
from longtail.predictions import KINDS, Comparison
from longtail.readers.reading import Reading
from longtail.teaching.examples import EXAMPLE_SETS, ExampleSet
from longtail.text import count, listing, short_names
from longtail.ui.controls import priors, widgets
from longtail.ui.markup import markdown_safe
from longtail.ui.sections import parts
from longtail.ui.state import datasets, uploads, url
from longtail.ui.state.library import Upload
from longtail.wording.settings import READING_LABELS, for_page

ALREADY_SHOWN = (
    "read_as",
    "pooled_rows",
    "repeated_rows",
    "doubtful_join",
    "positive_class",
    "unlabelled_rows",
)


def _options(names: Sequence[str]) -> dict[str, str]:
    return dict(zip(names, short_names(names, 24), strict=True))


def summary(reading: Reading, positive: str | None) -> None:
    """`positive` is the class that every page takes as positive."""
    first = reading.models[0].predictions
    score_columns = (name for model in reading.models for name in model.columns)
    scored = {model.predictions.scored_class for model in reading.models}
    scored_names = [name for index, name in enumerate(first.classes) if index in scored]
    facts = {
        "truth column": reading.truth_column,
        "score columns": listing(score_columns, 4),
        "score is for": listing(scored_names),
        "kind": listing(dict.fromkeys(model.predictions.kind for model in reading.models)),
        count(len(first.classes), "class", "classes"): listing(first.classes, 4),
        "positive class": positive,
        "rows": f"{len(first.cases):,}, with {reading.rows_left_out:,} left out",
    }
    parts.tiles([Tile(label, text) for label, text in facts.items() if text], small=True)
    for note in reading.notes:
        if note.code not in ALREADY_SHOWN:
            parts.text(for_page(note.message))


def upload_card(upload: Upload, positive: str | None) -> None:
    with st.container(border=True):
        with st.container(
            horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
        ):
            st.markdown(f"**{markdown_safe(upload.name)}**")
            st.button(
                "Remove",
                key=f"remove.{upload.name}",
                on_click=uploads.forget,
                args=([upload.name],),
                type="tertiary",
                icon=":material/close:",
            )
        served = uploads.library().serving(upload.name)
        if served and upload.table is not None:
            parts.text(f"Gives true classes or validation rows to {listing(served)}.")
            return
        with st.container():
            if upload.problem:
                st.error(markdown_safe(for_page(upload.problem)))
            if upload.read:
                summary(upload.read.test, None if upload.clash else positive)
        if upload.table is not None:
            corrected = any(name.endswith(f".{upload.name}") for name in datasets.corrections())
            with st.expander(
                "Correct the reading", bool(upload.problem or corrected), type="compact"
            ):
                _corrections(upload, positive)


def _corrections(upload: Upload, positive: str | None) -> None:
    assert upload.table is not None
    files = uploads.library().files
    columns = list(dict.fromkeys(column.name for column in upload.table.columns if column.name))
    labels = files.get(uploads.corrections_of(upload.name).labels or "")
    truth_columns = [c.name for c in labels.table.columns] if labels and labels.table else columns
    helped = {name for other in files for name in uploads.library().serving(other)}
    helpers = [
        name
        for name, other in files.items()
        if other is not upload and other.table is not None and name not in helped
    ]
    classes = upload.read.test.models[0].predictions.classes if upload.read else ()

    def menu(option: str, choices: Sequence[str], blank: str = "As guessed") -> None:
        parameter = f"{option}.{upload.name}"
        value = url.get(parameter)
        # A value that does not fit is listed too, so that it can be seen and taken back.
        options = {"": blank} | _options(
            [name for name in dict.fromkeys([*choices, value]) if name]
        )
        changed = partial(uploads.correct, parameter)
        widgets.menu(parameter, READING_LABELS[option], options, value, changed, width=240)

    with st.container(horizontal=True):
        menu("truth", truth_columns)
        parameter = f"score.{upload.name}"
        chosen = list(dict.fromkeys(url.get_all(parameter)))
        widgets.several(
            parameter,
            READING_LABELS["score"],
            _options(list(dict.fromkeys([*columns, *chosen]))),
            chosen,
            partial(uploads.correct, parameter),
            placeholder="As guessed",
            width=240,
        )
        menu("kind", KINDS)
        if len(classes) == 2:
            widgets.menu(
                f"positive.{upload.name}",
                "Positive class",
                _options(classes),
                positive,
                uploads.choose_positive,
                help="For all the files. A lone score is taken to be for this class, unless its "
                "header or 'Score is for' names the other.",
                width=240,
            )
        if len(classes) == 2 or url.get(f"score_class.{upload.name}"):
            menu("score_class", classes)
        menu("group", columns, "Rows are independent")
        menu("labels", helpers, "This file")
        menu("validation", helpers, "None: cross-fit")


def training_facts(comparison: Comparison) -> None:
    st.subheader("How were they trained?", anchor=False)
    parts.text(
        "Optional. The training counts unlock head and tail, prior adjustment and boundary shifts."
    )
    priors.training_counts(comparison)
    names = list(comparison.models)
    widgets.several(
        "rebalanced",
        "Models that were already rebalanced",
        _options(names),
        [name for name in names if name in url.get_all("rebalanced")],
        widgets.setter("rebalanced"),
        placeholder="None",
        help="Trained with class weights or resampling, so that their scores reflect a "
        "uniform prior.",
    )


def examples() -> None:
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


def _archive(example: ExampleSet) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in example.files().items():
            archive.writestr(name, data)
    return buffer.getvalue()
