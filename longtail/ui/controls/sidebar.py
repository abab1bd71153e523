"""The controls that every page with models shares."""

import streamlit as st

from longtail.experiments import links
from longtail.experiments.datasets import BUILT_IN, Dataset, idx
from longtail.experiments.remedies import CORE, REMEDIES
from longtail.text import count, quoted, shorten
from longtail.ui.controls import widgets
from longtail.ui.sections import page
from longtail.ui.state import server, uploads, url
from longtail.ui.state.source import FileSource, Source, TrainedSource


def choose_source(with_model: bool, with_remedies: bool) -> Source:
    """Draw the sidebar. If the link's data is not here, say so in the page and end it."""
    settings = server.current().settings
    usual = uploads.SERVED if settings.served else links.dataset_id(settings.start.dataset)
    name = url.get("dataset") or usual
    if name != "shapes":
        url.put(dataset=name)  # so that the link says what it shows on any server
    _dataset_menu(name)
    source: Source
    if name in (uploads.SERVED, uploads.UPLOADS):
        source = FileSource(uploads.view_or_ask(name))
        classes = count(len(source.comparison.classes), "class", "classes")
        st.sidebar.caption(f"{count(len(source.names), 'model')}, {classes}")
        model_slot = st.sidebar.container()
    else:
        if name not in (*BUILT_IN, links.dataset_id(settings.start.dataset)):
            page.finish(f"This server has no dataset {quoted([name])}. Choose one in the sidebar.")
        try:
            experiment = links.experiment_from(url.query(), settings.start)
        except idx.NotDownloadedError as error:
            _offer_download(name, str(error), settings.train)
            page.finish()
        dataset = experiment.dataset
        source = TrainedSource(experiment, links.chosen_remedies(url.query(), dataset))
        with st.sidebar:
            widgets.stop_slider(
                "ratio",
                "Imbalance ratio",
                dataset.stops,
                experiment.ratio,
                "{:.3g}".format,
                help="Training rows of the commonest class for each one of the rarest.",
            )
            counts = experiment.counts
            st.caption(
                f"{count(sum(counts), 'training row')}: {max(counts):,} down to "
                f"{min(counts):,} a class"
            )
            if with_remedies:
                _remedy_pills("Remedies", CORE, source.names)
            model_slot = st.container()
            advanced = st.session_state["sidebar.advanced"] = st.expander("Advanced")
            with advanced:
                _advanced(dataset, source.names, with_remedies)
    if with_model and len(source.names) > 1:
        with model_slot:
            widgets.choose(
                "model", "Model on this page", {n: n for n in source.names}, source.names[0]
            )
    return source


def _dataset_menu(name: str) -> None:
    settings, options = server.current().settings, {}
    if uploads.library().files or name == uploads.UPLOADS:
        options[uploads.UPLOADS] = "Your uploads"
    if settings.served:
        options[uploads.SERVED] = "Shared models"
    if links.dataset_id(settings.start.dataset) == links.OWN:
        options[links.OWN] = shorten(settings.start.dataset.label, 40)
    options |= BUILT_IN

    def changed(new: str) -> None:
        if new == uploads.UPLOADS:
            uploads.show_uploads()
        else:
            url.switch_dataset(new)

    link = widgets.synced("dataset", name if name in options else None, changed)
    st.sidebar.selectbox("Dataset", options, format_func=options.__getitem__, **link)


def _remedy_pills(label: str, offered: tuple[str, ...], chosen: list[str]) -> None:
    def changed(picked: list[str]) -> None:
        kept = [name for name in REMEDIES if name in (picked if name in offered else chosen)]
        url.put(remedies=None if tuple(kept) == CORE else ",".join(kept))

    link = widgets.synced(label, [name for name in chosen if name in offered], changed)
    st.pills(label, offered, selection_mode="multi", wrap=True, **link)


def _advanced(dataset: Dataset, chosen: list[str], with_remedies: bool) -> None:
    natural = dataset.min_ratio > 1
    widgets.toggle(
        "shuffle",
        "Shuffle the tail",
        disabled=natural,
        help="This data's rare classes are rare already."
        if natural
        else "Make other classes the rare ones, to tell rare from hard.",
    )
    widgets.toggle(
        "fixed_total",
        "Hold the total fixed",
        help="The same number of rows at every ratio, to tell imbalance from scarcity.",
    )
    if with_remedies:
        reasons = {
            name: remedy.unsuitable(dataset)
            for name, remedy in REMEDIES.items()
            if name not in CORE
        }
        _remedy_pills(
            "Further remedies",
            tuple(name for name, reason in reasons.items() if not reason),
            chosen,
        )
        for reason in filter(None, reasons.values()):
            st.caption(widgets.markdown_safe(reason))
    for note in dataset.notes:
        st.caption(widgets.markdown_safe(note.message))


def _offer_download(name: str, message: str, allowed: bool) -> None:
    label = idx.DOWNLOADS[name].label
    page.ask(f"{label} needs downloading")
    st.info(widgets.markdown_safe(message))
    if allowed and st.button(f"Download {label}", type="primary"):
        bar = st.progress(0.0)
        idx.download(
            name, lambda file, done, total: bar.progress(done / total if total else 0.0, file)
        )
        st.rerun()
