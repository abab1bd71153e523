"""The card of a table to train on: how it was read, any question, and what learns from it."""

from functools import partial

import streamlit as st

from longtail.errors import AmbiguityError, Answer
from longtail.experiments import links
from longtail.experiments.spec import Experiment
from longtail.readers.options import OFF
from longtail.readers.reading import preview
from longtail.spelling import by_name
from longtail.text import listing, quoted, shorten
from longtail.ui.controls import learners, widgets
from longtail.ui.controls.corrections import WIDTH
from longtail.ui.markup import markdown_safe
from longtail.ui.sections import first_rows, lesson, parts
from longtail.ui.state import datasets, server, training, url
from longtail.ui.state.trained_table import TrainedTable
from longtail.wording.settings import READING_LABELS, for_page

TITLE = "Does a remedy help on your table?"


def show() -> bool:
    """False if the table has yet to be uploaded."""
    parts.title(TITLE)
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
            _ask(file, problem)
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


def _ask(file: str, question: AmbiguityError) -> None:
    parts.answer(question.message)
    answers = {repr(answer.settings): answer for answer in question.answers}
    widgets.menu(
        f"answer.{question.message}",
        "Your answer",
        {key: _label(answer) for key, answer in answers.items()},
        None,
        lambda key: training.answer(file, answers[key].settings if key else ()),
        placeholder="Choose an answer",
        width=3 * WIDTH,
    )


def _label(answer: Answer) -> str:
    ((name, values),) = by_name(answer.settings).items()
    named = listing(shorten(str(value), 30) for value in values if value is not True)
    setting = ": ".join(filter(None, (READING_LABELS[name], named)))
    return f"{setting} ({answer.comment})" if answer.comment else setting


def _go_on(experiment: Experiment) -> None:
    parts.answer("Choose what learns from it. Every page then shows its models.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        learners.menu(experiment, width=WIDTH)
        if st.button("Train, and compare the remedies", type="primary", on_click=url.put):
            st.switch_page(lesson.page_for("remedies"), query_params=dict(url.query()))


def _corrections(mine: TrainedTable) -> None:
    file = mine.table.name
    columns = widgets.shortened(column.name for column in mine.table.columns)
    schema = mine.start.dataset.schema if mine.start else None
    found = by_name(schema.settings()) if schema else {}

    def control(option: str, offered: dict[str, str], several: bool = False) -> None:
        parameter = f"{option}.{file}"
        chosen = url.get_all(parameter)
        guess = listing(found.get(option, ())) or ("As found" if option == "truth" else "Not set")
        draw = (
            partial(widgets.several, value=chosen)
            if several
            else partial(widgets.menu, value=url.get(parameter) or None)
        )
        draw(
            parameter,
            READING_LABELS[option],
            offered | {name: name for name in chosen if name not in offered},
            changed=widgets.setter(parameter),
            placeholder=guess,
            width=WIDTH,
        )

    with st.container(horizontal=True):
        control("truth", columns)
        for option in ("group", "time", "split_column"):
            control(option, {OFF: OFF} | columns)
        control("folds", {str(folds): f"{folds} folds" for folds in (2, 3, 5, 10)})
        control("drop", columns, several=True)
        control("keep", columns, several=True)
        label = schema.column(mine.table, "truth") if schema else None
        values = label.labels.names if label and not label.is_vector else ()
        control(
            "no_label",
            {OFF: "none: all are classes"}
            | {"NONE" if name == OFF else name: name for name in values if name},
            several=True,
        )
        control("text", {OFF: OFF} | columns, several=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        for option in ("resplit", "allow_resampled"):
            widgets.toggle(f"{option}.{file}", READING_LABELS[option], url.flag(f"{option}.{file}"))
        if corrected := list(datasets.corrections()):
            widgets.reset("Start again", *corrected)
