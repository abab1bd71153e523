"""Which of your models should ship?"""

from collections.abc import Sequence

import streamlit as st

from longtail.experiments.links import SERVED, UPLOADS
from longtail.notes import Note
from longtail.panels import ranking
from longtail.ui.sections import (
    examples,
    lesson,
    missing,
    panels,
    parts,
    readings,
    shipping,
    training_facts,
)
from longtail.ui.state import datasets, server, uploads, url

served = server.current().settings.served
if datasets.current() not in (SERVED, UPLOADS):
    uploads.show()
if served and datasets.current() not in (SERVED, UPLOADS):
    datasets.switch(SERVED)
showing_served = served is not None and datasets.current() == SERVED
comparison = uploads.comparison()
positive = None
warned: Sequence[Note] = ()

with st.container(gap="xsmall"):
    if comparison:
        panel = ranking.which_ships(comparison, url.request())
        places = panels.show(panel)
        result, warned = panel.result, panel.warnings
        if result and result.sides and not result.sides.merged:
            positive = result.sides.positive_name
        with places.below:
            # With no model named, one-model pages open on whichever leads now.
            link = {**url.query(), "dataset": datasets.current(), "model": []}
            if st.button("See who wins, metric by metric", type="primary", on_click=url.put):
                st.switch_page(lesson.page_for("ranking"), query_params=link)
            prices_every_class = panel.request.acts_on_prices and not (result and result.sides)
            if not prices_every_class and st.button("Choose a threshold", on_click=url.put):
                st.switch_page(lesson.page_for("threshold"), query_params=link)
        shipping.folds(panel, with_prices=True)
    else:
        parts.title(ranking.which_ships.text)
        if uploads.still_needed():
            missing.ask_for_linked_files()
        else:
            parts.answer(
                "Drop in each model's predictions, with the true classes. They stay in your "
                "session and are never stored."
            )

missing.uploader()
with st.container():
    mine = uploads.library()
    waiting = datasets.left_behind().get(UPLOADS, {}).get("files") or []
    if not mine.files and not showing_served:
        examples.offer()
    for upload in list(mine.files.values()):
        if upload.name not in waiting:
            readings.upload_card(upload, positive, warned)
    if served and showing_served:
        readings.served_cards(served.files, positive, warned)
    if showing_served and waiting:
        st.button("Show your uploads", on_click=uploads.show)
    elif served and not showing_served:
        st.button("Show the shared models", on_click=datasets.switch, args=(SERVED,))
if comparison:
    training_facts.ask(comparison)
