"""A card for each file, which shows how it was read and opens that to correction."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from longtail.notes import Note
from longtail.panels.panel import Tile
from longtail.readers.files import ReadFile
from longtail.readers.reading import Preview, Reading
from longtail.spelling import mention
from longtail.text import count, listing
from longtail.ui.controls import corrections, questions
from longtail.ui.markup import markdown_safe
from longtail.ui.sections import first_rows, parts
from longtail.ui.state import server, training, uploads
from longtail.ui.state.library import Upload, helpers_of
from longtail.wording.settings import TRAIN_ON_IT, for_page

ALREADY_SHOWN = ("read_as", "positive_class", "unlabelled_rows")
"""The notes that a card's tiles stand for."""


def upload_card(upload: Upload, positive: str | None, warned: Sequence[Note]) -> None:
    """Draw an upload's card: how it was read, any question, and the menus that correct it.

    `positive` is the class that every page takes as positive, and `warned` the page's own.
    """
    library = uploads.library()
    is_helper = bool(library.serving(upload.name))
    # A helper is not read for models, so only its bytes can be at fault.
    problem = upload.encoding_error if is_helper and upload.table else upload.problem
    asks = bool(upload.answers) and problem == upload.error and not is_helper
    with st.container(border=True, gap="xsmall"):
        beside_title = parts.file_title(
            upload.name, f"remove.{upload.name}", partial(uploads.forget, [upload.name])
        )
        with st.container(gap="xsmall"):
            if problem and not asks:
                st.error(markdown_safe(for_page(problem)))
            if is_helper:
                parts.text(_services(upload.name))
            preview = library.first_rows(upload)
            if upload.read:
                _account(upload.read, None if upload.clash else positive, warned)
            elif asks and problem and preview:
                _ask(upload, problem, preview)
            elif preview:
                first_rows.show(preview)
        has_models = upload.table is not None and not is_helper
        if has_models:
            with beside_title:
                _offer_training(
                    upload.name,
                    is_likely=bool(problem) and (not asks or mention("dataset") in str(problem)),
                )
        if has_models or upload.can_be_decoded_again:
            is_open = not asks and (bool(problem) or uploads.is_corrected(upload.name))
            with st.expander("Correct the reading", is_open, type="compact"):
                corrections.for_upload(upload, has_models, positive)


def _ask(upload: Upload, question: str, preview: Preview) -> None:
    with st.container(horizontal=True, gap="medium"):
        first_rows.show(preview)
        with st.container(gap="xsmall", width=questions.WIDTH):
            _, is_own, words = for_page(question).partition(f"{upload.name}: ")
            parts.text(words[0].upper() + words[1:] if is_own else for_page(question), "takeaway")
            chosen = partial(uploads.answer, upload.name)
            questions.menu(f"{upload.name}.{question}", upload.answers, chosen)


def served_cards(files: Sequence[ReadFile], positive: str | None, warned: Sequence[Note]) -> None:
    """Draw a card for each file that the command line shared. Visitors cannot correct those."""
    helpers: dict[str, Preview] = {}
    for file in files if server.shows_rows() else map(_without_rows, files):
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{markdown_safe(file.test.name)}** (shared from the command line)")
            _account(file, positive, warned)
        for preview in file.helper_previews:
            helpers.setdefault(preview.file, preview)
    for name, preview in helpers.items():
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{markdown_safe(name)}** (true classes or validation rows)")
            first_rows.show(preview)
    parts.text("Only the command that shared these files can correct their reading.")


def _without_rows(file: ReadFile) -> ReadFile:
    """Its previews keep their headers and roles."""

    def bare(preview: Preview) -> Preview:
        return replace(preview, columns=tuple(replace(c, cells=()) for c in preview.columns))

    helpers = tuple(map(bare, file.helper_previews))
    return replace(file, preview=file.preview and bare(file.preview), helper_previews=helpers)


def _offer_training(file: str, is_likely: bool) -> None:
    trains = server.current().settings.train
    st.button(
        TRAIN_ON_IT,
        f"train.{file}",
        "For a table of features and labels." if trains else "This server does not train.",
        training.train_on,
        (file,),
        type="primary" if is_likely else "tertiary",
        icon=":material/model_training:",
        disabled=not trains,
    )


def _services(helper: str) -> str:
    """What a labels or validation file gives, and to which files."""
    gifts = ("true classes", "validation rows", "the validation rows' true classes")
    receivers: dict[str, list[str]] = {}
    for file in uploads.library().serving(helper):
        for gift, giver in zip(gifts, helpers_of(uploads.options_of(file)), strict=True):
            if giver == helper:
                receivers.setdefault(gift, []).append(file)
    return " ".join(f"Gives {gift} to {listing(files)}." for gift, files in receivers.items())


def _account(file: ReadFile, positive: str | None, warned: Sequence[Note]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if file.preview:
            first_rows.show(file.preview)
        parts.tiles(_tiles(file, positive), small=True)
    for note in file.test.notes:
        if note.level == "warning":
            # The page warns only about the files whose models it shows.
            if not any(note.file in each.message and note.text in each.text for each in warned):
                st.warning(markdown_safe(for_page(note.message)))
        elif not _is_plain_to_see(note, file.preview):
            words = for_page(note.text if note.file == file.test.name else note.message)
            parts.text(words[0].upper() + words[1:])


def _is_plain_to_see(note: Note, preview: Preview | None) -> bool:
    if note.code == "unused_columns" and preview:
        return not preview.more_columns
    return note.code in ALREADY_SHOWN


def _tiles(file: ReadFile, positive: str | None) -> list[Tile]:
    reading = file.test
    models = reading.models
    classes = models[0].predictions.classes
    score_columns = dict.fromkeys(name for model in models for name in model.columns)
    scored = {model.predictions.scored_class for model in models}
    kinds = list(dict.fromkeys(model.read_as for model in models))
    row_models = [model.name for model in models if reading.schema.names("model")]
    facts = {
        "truth column": reading.truth_column,
        "prediction columns" if kinds == ["label"] else "score columns": listing(score_columns, 4),
        count(len(models), "model"): listing(row_models, 4),
        "score is for": listing(name for place, name in enumerate(classes) if place in scored),
        "kind": listing(kinds),
        count(len(classes), "class", "classes"): listing(classes, 4),
        "positive class": positive,
        _unit(reading): _sizes(reading),
    }
    if file.validation:
        facts[f"validation {_unit(file.validation)}"] = _sizes(file.validation)
    if reading.rows_left_out:
        facts["rows left out"] = f"{reading.rows_left_out:,}"
    return [Tile(label, text) for label, text in facts.items() if text]


def _unit(reading: Reading) -> str:
    roles = {use.role for use in reading.schema.uses}
    unit = "counted cases" if "count" in roles else "weighted rows" if "weight" in roles else "rows"
    return f"{unit} a model" if "model" in roles else unit


def _sizes(reading: Reading) -> str:
    """Models may differ in size. Counts add up to cases, and weights to nothing real."""
    is_counted = bool(reading.schema.names("count"))
    every = (model.predictions.cases for model in reading.models)
    sizes = (cases.class_mass.sum() if is_counted else len(cases) for cases in every)
    return listing(dict.fromkeys(f"{size:,.0f}" for size in sizes), 4, "or")
