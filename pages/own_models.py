"""Which of your models should ship?"""

import streamlit as st

from longtail.analysis.evaluation.ranking import Ranking
from longtail.text import quoted
from longtail.ui.controls import goal_controls, widgets
from longtail.ui.sections import comparing, lesson, page, readings
from longtail.ui.state import server, uploads, url

page.ask("Which of your models should ship?")
mine, served = uploads.library(), server.current().settings.served
if mine.files and url.get("dataset") != uploads.UPLOADS:
    uploads.show_uploads()
elif served and not mine.files and url.get("dataset") not in (uploads.SERVED, uploads.UPLOADS):
    url.switch_dataset(uploads.SERVED)
dataset = url.choice("dataset", [uploads.SERVED], uploads.UPLOADS)
view, needed = uploads.file_view(dataset), uploads.still_needed()

if needed:
    page.answer(
        f"This link is about {quoted(needed, 12)}. Upload them to see it, or upload others."
    )
elif view:
    result = view.result(goal_controls.linked_side(view.comparison))
    ranking = Ranking(result, comparing.linked_metric(result).id)
    page.answer(ranking.verdict())
    if warning := comparing.tuning_warning(view, ranking):
        page.text(warning, "takeaway")
    readings.show_doubts(result)
    with st.container(horizontal=True):
        for path, label in (
            ("ranking", "See who wins, metric by metric"),
            ("threshold", "Choose a threshold"),
        ):
            if st.button(label, type="primary" if path == "ranking" else "secondary"):
                leader = {"model": [ranking.leader]} if ranking.leader else {}
                st.switch_page(lesson.page_for(path), query_params=leader | url.query())
else:
    page.answer(
        "Drop in each model's predictions, with the true classes. They stay in your session and "
        "are never stored."
    )

uploads.uploader()
if not mine.files and dataset != uploads.SERVED:
    readings.examples()
for upload in list(mine.files.values()):
    readings.upload_card(upload)
if served and dataset == uploads.SERVED:
    for file in served.files:
        with st.container(border=True):
            st.markdown(
                f"**{widgets.markdown_safe(file.test.name)}** (shared from the command line)"
            )
            readings.summary(file.test)
if view:
    readings.training_facts(view.comparison)
