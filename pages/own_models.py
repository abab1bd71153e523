"""Which of your models should ship?"""

from collections.abc import Sequence

import streamlit as st

from longtail.experiments.links import SERVED, TABLE
from longtail.notes import Note
from longtail.panels import ranking
from longtail.text import quoted
from longtail.ui.sections import (
    examples,
    missing,
    panels,
    parts,
    readings,
    shipping,
    table_card,
    training_facts,
)
from longtail.ui.sections.screen import current_screen
from longtail.ui.state import datasets, server, tabs, uploads, url

screen = current_screen()
served = server.current().settings.served
if datasets.current() not in datasets.USERS_FILES:
    if uploads.held().trained:
        datasets.switch(TABLE)
    else:
        uploads.show()
if served and datasets.current() not in datasets.USERS_FILES:  # there were no uploads to show
    datasets.switch(SERVED)
showing_served = served is not None and datasets.current() == SERVED
showing_table = datasets.current() == TABLE
comparison = None if showing_table else uploads.comparison()
positive = None
warned: Sequence[Note] = ()

asking = [name for name, upload in uploads.library().files.items() if upload.answers]
with st.container(gap="xsmall"):
    if comparison:
        panel = ranking.which_ships(comparison, url.request())
        layout = panels.show(screen, panel)
        result, warned = panel.result, panel.warnings
        if result and result.binarisation and not result.binarisation.from_multiclass:
            positive = result.binarisation.positive_name
        with st.container(horizontal=True):
            # With no model named, one-model pages open on whichever leads now.
            link = {**url.query(), "dataset": [datasets.current()], "model": []}
            if st.button("See who wins, metric by metric", type="primary", on_click=url.put):
                tabs.go_to("ranking", link)
            prices_every_class = panel.request.acts_on_prices and not (
                result and result.binarisation
            )
            if not prices_every_class and st.button("Choose a threshold", on_click=url.put):
                tabs.go_to("threshold", link)
        shipping.expanders(layout, with_prices=True)
    elif showing_table:
        table_card.show(screen)
    else:
        screen.title(ranking.which_ships.text)
        if asking:
            parts.answer(f"{quoted(asking)} can be read in more than one way. Answer below.")
        elif uploads.still_needed():
            missing.ask_for_linked_files()
        else:
            parts.answer(
                "Drop in each model's predictions with the true classes, or a table to train on. "
                "They stay in your session and are never stored."
            )

missing.uploader()
with st.container():
    mine = uploads.library()
    waiting = datasets.uploads_left_behind()
    if not (mine.files or showing_served or showing_table):
        examples.offer()
    for upload in list(mine.files.values()):
        if upload.name not in (*waiting, showing_table and url.get("files")):
            readings.upload_card(upload, positive, warned)
    if served and showing_served:
        readings.served_cards(served.files, positive, warned)
    if mine.trained and not showing_table:
        st.button("Show your table to train on", on_click=datasets.switch, args=(TABLE,))
    if (showing_served or showing_table) and waiting:
        st.button("Show your uploads", on_click=uploads.show)
    elif served and not showing_served:
        st.button("Show the shared models", on_click=datasets.switch, args=(SERVED,))
if comparison:
    training_facts.ask(comparison)
