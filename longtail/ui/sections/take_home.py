"""Downloads: the decision rule, and the comparison as a web page."""

import streamlit as st

from longtail.analysis.evaluation.ranking import Ranking
from longtail.analysis.evaluation.result import Result
from longtail.errors import InputError
from longtail.reports.data import to_json
from longtail.reports.rule import export_rule
from longtail.reports.webpage import html_report
from longtail.text import shorten
from longtail.ui.controls.widgets import markdown_safe
from longtail.ui.sections import page


def rule(result: Result, name: str, ranking: Ranking | None = None) -> None:
    """Buttons for the model's rule and, given a ranking, for the whole comparison."""
    document = None
    with st.container(horizontal=True, vertical_alignment="center"):
        try:
            document = export_rule(result, name)
            st.download_button(
                f"Download the rule for {markdown_safe(shorten(name, 30))}",
                to_json(document),
                "rule.json",
                "application/json",
                key="download.rule",
                on_click="ignore",
                icon=":material/download:",
            )
        except InputError as error:
            page.text(str(error))
        if ranking:
            st.download_button(
                "Download the comparison (HTML)",
                lambda: html_report(ranking),
                "longtail.html",
                "text/html",
                key="download.html",
                on_click="ignore",
                icon=":material/download:",
            )
    if document and (box := page.detail("code", "How do I apply the rule?")):
        with box:
            if result.comparison.seed_count > 1:
                page.text(f"The rule is for the network of seed {document['seed']}.")
            usage = (
                '\n\n# with open("rule.json", encoding="utf-8") as file:\n#     decisions = '
                "decide(scores, json.load(file))"
            )
            st.code(document["numpy"] + usage, "python")
