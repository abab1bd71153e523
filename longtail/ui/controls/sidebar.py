"""The controls that every page with models shares."""

import streamlit as st

from longtail.experiments import links
from longtail.experiments.datasets import BUILT_IN
from longtail.experiments.links import SERVED, TABLE, UPLOADS
from longtail.experiments.source import FileSource, NothingToShowError, Source, TrainedSource
from longtail.experiments.spec import Experiment
from longtail.panels.question import Scope
from longtail.text import count, quoted, short_names, shorten
from longtail.ui.controls import learners, remedies, widgets
from longtail.ui.markup import markdown_safe
from longtail.ui.state import datasets, server, training, uploads, url
from longtail.ui.state.source import FilesNeededError
from longtail.views import ratios
from longtail.views.page import Page, View
from longtail.wording.settings import for_page


def choose_source(page: Page, scope: Scope) -> Source:
    """Draw the sidebar. A link to data that is not here never falls back to other data."""
    name = datasets.current()
    # So that the link says what it shows on any server.
    learner = {} if name in (SERVED, UPLOADS, TABLE) else learners.unsaid(url.query())
    if name != "shapes" or learner:
        url.put(dataset=name, **learner)
    with st.sidebar:
        _dataset_menu(name)
        source = _files() if name in (SERVED, UPLOADS) else _experiment(name)
        with st.container():
            if source.experiment:
                learners.name_if_unusual(source.experiment)
            if source.experiment and not page.follows_ratio:
                _ratio(source.experiment)
        with st.container():
            if source.experiment and page.chooses_remedies:
                remedies.usual(source.experiment)
        with st.container():
            if scope.one_model and len(source.names) > 1:
                names = dict(zip(source.names, short_names(source.names, 22), strict=True))
                first = View(page, url.query(), source).model or source.names[0]
                model = url.choice("model", names, first)
                widgets.menu("model", "Model on this page", names, model, widgets.setter("model"))
        if source.experiment:
            with st.expander("Advanced"):
                _advanced(source.experiment, page)
                if scope.one_run:
                    seeds = {str(seed): f"seed {seed}" for seed in source.experiment.seeds}
                    seed = url.choice("seed", seeds, next(iter(seeds)))
                    widgets.menu("seed", "Run to ship", seeds, seed, widgets.setter("seed"))
    return source


def _dataset_menu(name: str) -> None:
    settings, options = server.current().settings, {}
    if name == UPLOADS or datasets.left_behind().get(UPLOADS, {}).get("files"):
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
        raise FilesNeededError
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


def _ratio(experiment: Experiment) -> None:
    widgets.stop_slider(
        "ratio",
        ratios.LABEL,
        experiment.dataset.stops,
        experiment.ratio,
        "{:.3g}".format,
        help="Training rows of the commonest class for each one of the rarest.",
    )
    counts = experiment.counts
    total = ratios.rows_text(experiment)
    st.caption(f"{total}: {max(counts):,} down to {min(counts):,} a class")


def _advanced(experiment: Experiment, page: Page) -> None:
    dataset = experiment.dataset
    learners.choose(experiment)
    natural = dataset.min_ratio > 1
    widgets.toggle(
        "shuffle",
        "Shuffle the tail",
        url.flag("shuffle") and not natural,
        disabled=natural,
        help="This data's rare classes are rare already."
        if natural
        else "Make other classes the rare ones, to tell rare from hard.",
    )
    widgets.toggle(
        "fixed_total",
        "Hold the total fixed",
        url.flag("fixed_total"),
        help="The same number of rows at every ratio, to tell imbalance from scarcity.",
    )
    if page.chooses_remedies:
        remedies.further(experiment)
    for note in dataset.notes:
        st.caption(markdown_safe(for_page(note.message)))
