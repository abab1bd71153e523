"""The card of a table to train on: how it was read, any question, and what learns from it."""

import streamlit as st

from longtail.errors import AmbiguityError
from longtail.experiments import links
from longtail.experiments.spec import Experiment
from longtail.readers.options import DataOptions
from longtail.readers.reading import preview
from longtail.spelling import by_name
from longtail.text import listing, quoted
from longtail.ui.controls import corrections, learners, questions, widgets
from longtail.ui.controls.corrections import WIDTH
from longtail.ui.markup import markdown_safe
from longtail.ui.sections import first_rows, parts
from longtail.ui.sections.screen import Screen
from longtail.ui.state import datasets, server, tabs, training, url
from longtail.ui.state.trained_table import TrainedTable
from longtail.wording.settings import for_page

TITLE = "Does a remedy help on your table?"


def show(screen: Screen) -> bool:
    """Draw the table's card, or else ask for the table. Returns whether it has been uploaded."""
    screen.title(TITLE)
    mine = training.table()
    if not server.current().settings.train:
        parts.answer("This link is for a table to train on, and this server does not train.")
    elif mine is None:
        parts.answer(
            f"Upload {quoted([url.get('files') or 'your table'])} to see this. Uploads stay in one "
            "browser tab's session, so a link or a reload does not carry them."
        )
    else:
        _card(mine)
    return mine is not None


def _card(mine: TrainedTable) -> None:
    file, problem = mine.table.name, mine.problem
    dataset = mine.start.dataset if mine.start else None
    with st.container(gap="xsmall"):
        if isinstance(problem, AmbiguityError):
            parts.answer(for_page(problem.message))
            questions.menu(
                problem.message,
                problem.answers,
                lambda said: url.put(**datasets.answered(file, said)),
            )
        elif problem:
            st.error(markdown_safe(for_page(problem.message)))
        elif mine.start:
            _go_on(links.experiment_from(url.query(), mine.start))
    with st.container(border=True, gap="xsmall"):
        parts.file_title(file, "remove.table", training.forget)
        first_rows.show(
            preview(mine.table, dataset.schema.roles if dataset and dataset.schema else {})
        )
        with st.container(gap="xsmall"):
            for note in dataset.notes if dataset else ():
                say = st.warning if note.level == "warning" else st.caption
                say(markdown_safe(for_page(note.message)))
        is_open = bool(problem) and not isinstance(problem, AmbiguityError)
        with st.expander(
            "Correct the reading", is_open or bool(datasets.corrections()), type="compact"
        ):
            _corrections(mine)
    # The button that led here may have been far down. The script runs again when its text changes.
    to_the_top = "document.querySelector('[data-testid=stMain]').scrollTo(0, 0)"
    st.html(
        f"<script>{to_the_top} /* {hash((file, str(problem)))} */</script>",
        unsafe_allow_javascript=True,
    )


def _go_on(experiment: Experiment) -> None:
    parts.answer("Choose what learns from it. Every page then shows its models.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        learners.menu(experiment, width=WIDTH)
        if st.button("Train, and compare the remedies", type="primary", on_click=url.put):
            tabs.go_to("remedies", url.query())


def _corrections(mine: TrainedTable) -> None:
    file = mine.table.name
    schema = mine.start.dataset.schema if mine.start else None
    found = by_name(schema.settings()) if schema else {}
    label = schema.column(mine.table, "truth") if schema else None
    choices = {
        "COLUMN": [column.name for column in mine.table.columns],
        "VALUE": corrections.values_of([label] if label and not label.is_vector else []),
        "K": ["2", "3", "5", "10"],
    }

    def put(parameter: str, value: url.Value) -> None:
        url.put(**{parameter: value or None})

    with st.container(horizontal=True, vertical_alignment="bottom", key=f"corrections-{file}"):
        for name, option in DataOptions.declared().items():
            placeholder = listing(found.get(name, ())) or "Not set"
            corrections.control(name, file, choices.get(option.takes, ()), placeholder, put)
        if corrected := list(datasets.corrections()):
            widgets.reset("Start again", *corrected)
