"""What a page shows in place of its panel when its data is not here."""

import streamlit as st

from longtail.datasets import idx
from longtail.errors import InputError
from longtail.experiments.backbones import BackboneNotHereError, NoExtraError, download_backbone
from longtail.experiments.links import SERVED
from longtail.experiments.whatif import WITH_BACKBONE
from longtail.text import quoted
from longtail.ui.markup import markdown_safe
from longtail.ui.sections import parts
from longtail.ui.sections.screen import Screen
from longtail.ui.state import datasets, server, training, uploads, url
from longtail.ui.streamlit_internals import take_uploads
from longtail.views.parameters import ALSO


def uploader() -> None:
    """Draw the box that takes uploads."""
    round_ = st.session_state.setdefault("uploads.round", 0)
    key = f"uploader.{round_}"

    def received() -> None:
        files = take_uploads(st.session_state[key] or ())
        if st.session_state["uploads.round"] == round_:  # else these files were taken already
            training.receive(files)
            st.session_state["uploads.round"] += 1  # a new, empty box: the files are listed below

    st.file_uploader(
        "Prediction files, or a table to train on: CSV, TSV, xlsx, Parquet, JSON, ARFF, NPZ or NPY",
        accept_multiple_files=True,
        key=key,
        on_change=received,
    )


def ask_for_linked_files() -> None:
    """Say which of the link's files must be uploaded or corrected, and offer to go without."""
    mine, needed = uploads.library(), uploads.still_needed()
    absent = [name for name in needed if name not in mine.files]
    if absent or not needed:
        kept = " The link keeps your corrections." if datasets.corrections() else ""
        parts.answer(
            f"Upload {quoted(absent, 12) or 'your prediction files'} to see this. Uploads stay in "
            f"one browser tab's session, so a link or a reload does not carry them.{kept}"
        )
    else:
        parts.answer(
            f"Correct the reading of {quoted(needed, 12)} under Your models, or upload it again."
        )
    if needed:
        label = "Use the files I have uploaded" if mine.comparison else "Start again without them"
        st.button(label, on_click=uploads.forget, args=(needed,))


def files(screen: Screen) -> None:
    """Fill a page whose prediction files are not here."""
    screen.title("This view needs your files")
    if datasets.current() == SERVED:
        parts.answer("This link is for shared models, and this server has none. Share some with:")
        st.code("longtail app FILE...", "sh")
        return
    with st.container():
        ask_for_linked_files()
    uploader()
    problems()


def problems() -> None:
    """Show why each upload that cannot be used cannot."""
    for upload in uploads.library().files.values():
        if upload.problem and not uploads.library().serving(upload.name):
            parts.error(upload.problem)


def download(screen: Screen, message: str) -> None:
    """Fill a page whose dataset has yet to be downloaded, and offer to do that."""
    name = datasets.current()
    label = idx.DOWNLOADS[name].label
    screen.title(f"{label} needs downloading")
    st.info(markdown_safe(server.without_paths(message)))
    if server.current().settings.train and st.button(f"Download {label}", type="primary"):
        bar = st.progress(0.0)
        idx.download(
            name, lambda file, done, total: bar.progress(done / total if total else 0.0, file)
        )
        st.rerun()


def backbone(screen: Screen, error: BackboneNotHereError | NoExtraError) -> None:
    """Fill a page whose pretrained model is not here, and offer to download it.

    Only a suggested model can be missing, so no visitor chooses what is downloaded.
    """
    screen.title("Borrowed features need a pretrained model")
    st.info(markdown_safe(server.without_paths(error.message)))
    with st.container(horizontal=True):
        name = error.name if isinstance(error, BackboneNotHereError) else None
        may_download = name is not None and server.current().settings.train
        asked = may_download and st.button(f"Download {name}", type="primary")
        st.button("Go on without them", on_click=_without_borrowed_features)
    if name and asked:
        try:
            with st.spinner("Downloading from Hugging Face…", show_time=True):
                download_backbone(name)
        except InputError as failure:
            parts.error(failure.message)
        else:
            st.rerun()


def _without_borrowed_features() -> None:
    also = ",".join((ALSO.value(url.query()) or frozenset()) - {WITH_BACKBONE}) or None
    learner = None if url.flag("borrowed") else url.get("learner") or None
    url.put(borrowed="0", learner=learner, also=also)
