"""The controls that every page with models shares."""

from collections.abc import Callable

import streamlit as st

from longtail.datasets import BUILT_IN
from longtail.experiments import links
from longtail.experiments.links import SERVED, TABLE, UPLOADS
from longtail.experiments.source import FileSource, NothingToShowError, Source, TrainedSource
from longtail.experiments.spec import Experiment
from longtail.text import count, quoted, short_names, shorten
from longtail.ui.controls import learners, remedies, widgets
from longtail.ui.markup import markdown_safe
from longtail.ui.state import datasets, server, training, uploads, url
from longtail.views.controls import remedy_picker
from longtail.views.page import Page, View
from longtail.wording.settings import for_page


def choose_source(page: Page, about_training: Callable[[TrainedSource], None]) -> Source:
    """Draw the sidebar. A link to data that is not here never falls back to other data.

    `about_training` draws the start of its Advanced section.
    """
    assert page.question
    name, scope = datasets.current(), page.question.scope
    # So that the link says what it shows on any server.
    learner = {} if name in datasets.USERS_FILES else learners.unsaid(url.query())
    if name != "shapes" or learner:
        url.put(dataset=name, **learner)
    with st.sidebar:
        _dataset_menu(name)
        source = _files() if name in (SERVED, UPLOADS) else _experiment(name)
        with st.container():
            if source.experiment:
                learners.name_if_unusual(source.experiment)
        with st.container():
            if source.experiment and page.chooses_remedies and not scope.one_model:
                remedies.usual(source.experiment)
        with st.container():
            if scope.one_model:
                _model_menu(page, source)
        if source.experiment:
            with st.expander("Advanced"):
                assert isinstance(source, TrainedSource)
                with st.container():
                    about_training(source)
                _advanced(source.experiment, page)
                if scope.one_run:
                    seeds = {str(seed): f"seed {seed}" for seed in source.experiment.seeds}
                    seed = url.choice("seed", seeds, next(iter(seeds)))
                    widgets.menu("seed", "Run to ship", seeds, seed, widgets.setter("seed"))
    data = source.experiment.dataset if source.experiment else source.chosen()
    for parameter, reason in page.unknown_classes(url.query(), data.classes).items():
        url.ignore(parameter, reason)
    return source


def _model_menu(page: Page, source: Source) -> None:
    """Unless the page has its own picker, or there is only one model."""
    changed = widgets.setter("model")
    if experiment := source.experiment:
        offered = remedy_picker(url.query(), experiment)
        if offered and not page.picker(url.query(), experiment):
            picker, shown = offered
            widgets.menu("model", picker.label, picker.options, shown, changed)
    elif len(source.names) > 1:
        names = dict(zip(source.names, short_names(source.names, 22), strict=True))
        first = View(page, url.query(), source).model or source.names[0]
        widgets.menu(
            "model", "Model on this page", names, url.choice("model", names, first), changed
        )


def _dataset_menu(name: str) -> None:
    settings, options = server.current().settings, {}
    if name == UPLOADS or datasets.uploads_left_behind():
        options[UPLOADS] = "Your uploads"
    trained = uploads.held().trained
    table = url.get("files") * (name == TABLE) or (trained.table.name if trained else "")
    if table:
        options[TABLE] = shorten(table, 40)
    if settings.served:
        options[SERVED] = "Shared models"
    if links.dataset_id(settings.start.dataset) == links.OWN:
        options[links.OWN] = shorten(settings.start.dataset.label, 40)
    # The browser knows an option by its label, so another table needs another widget.
    widgets.menu(f"dataset{table}", "Dataset", options | BUILT_IN, name, datasets.switch)


def _files() -> Source:
    comparison = uploads.comparison()
    if comparison is None:
        raise uploads.FilesNeededError
    classes = count(len(comparison.classes), "class", "classes")
    st.caption(f"{count(len(comparison.models), 'model')}, {classes}")
    return FileSource(comparison)


def _experiment(name: str) -> Source:
    start, store, _, shows_rows = training.backend()
    if name not in (*BUILT_IN, links.dataset_id(start.dataset)):
        raise NothingToShowError(
            f"This server has no dataset {quoted([name])}. Choose one in the sidebar."
        )
    experiment = links.experiment_from(url.query(), start)
    for parameter, reason in links.faults(url.query(), experiment.dataset, start).items():
        url.ignore(parameter, reason)
    names = links.chosen_remedies(url.query(), experiment)
    return TrainedSource(experiment, names, store, shows_rows)


def _advanced(experiment: Experiment, page: Page) -> None:
    dataset = experiment.dataset
    learners.choose(experiment)
    with st.container():
        if dataset.min_ratio == 1:  # other data's rare classes are rare already
            explanation = "Make other classes the rare ones, to tell rare from hard."
            widgets.toggle("shuffle", "Shuffle the tail", url.flag("shuffle"), help=explanation)
    widgets.toggle(
        "fixed_total",
        "Hold the total fixed",
        url.flag("fixed_total"),
        help="The same number of rows at every ratio, to tell imbalance from scarcity.",
    )
    with st.container():
        if page.chooses_remedies and page.question and page.question.scope.one_model:
            remedies.usual(experiment, "Remedies on offer")
    if page.chooses_remedies:
        remedies.further(experiment)
    for note in dataset.notes:
        st.caption(markdown_safe(for_page(note.message)))
