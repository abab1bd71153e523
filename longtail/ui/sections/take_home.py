"""Downloads: the decision rule, and the comparison as a web page."""

from urllib.parse import urlencode

import streamlit as st

from longtail.errors import InputError
from longtail.panels.panel import Panel
from longtail.reports.data import to_json
from longtail.reports.rule import default_model, export_rule
from longtail.reports.webpage import html_report
from longtail.text import quoted
from longtail.ui.controls import widgets
from longtail.ui.markup import markdown_safe
from longtail.ui.sections import parts
from longtail.ui.state import server, url
from longtail.wording.names import called
from longtail.wording.settings import for_page

USAGE = """import longtail
decisions = longtail.load_rule("rule.json").decide(scores{columns})"""


def downloads(panel: Panel, with_comparison: bool = False) -> None:
    """Draw the buttons that download the shipping model's rule and, if asked, the HTML report."""
    result, name = panel.result, panel.ships
    if result is None or not (name or with_comparison):
        return
    # Clicking a download also enters a number that was being typed, but too late for that file.
    version = hash(repr({name: url.get_all(name) for name in url.query() if name != "open"}))

    def clicked() -> None:
        st.session_state["download.version"] = version
        url.put()

    with st.container():
        if st.session_state.pop("download.version", version) != version:
            st.warning("That download came from before your last change. Download it again.")
    document = None
    with st.container(horizontal=True, vertical_alignment="center"):
        try:
            name = name or default_model(result)
            document = export_rule(result, name)
        except InputError as error:
            parts.text(for_page(error.message))
        else:
            label = called(result, name)
            whose = "" if result.seed is None else f", seed {result.seed}"
            whose += ", which misses the goal" * (name in result.ranking().ineligible)
            st.download_button(
                f"Download the rule for {markdown_safe(label)}{whose}",
                to_json(document),
                "rule.json",
                "application/json",
                key=f"download.rule.{version}",
                on_click=clicked,
                icon=":material/download:",
            )
        if with_comparison:
            show_rows = server.current().settings.show_rows
            link = f"/{url.page().path}?{urlencode(url.query(), doseq=True)}".rstrip("?")
            st.download_button(
                "Download the comparison (HTML)",
                lambda: html_report(result, for_page, f"the dashboard at {link}", show_rows),
                "longtail.html",
                "text/html",
                key=f"download.html.{version}",
                on_click=clicked,
                icon=":material/download:",
            )
    if document and (box := widgets.expander("code", "How do I apply the rule?")):
        by_row = result.request.acts_on_prices and result.request.price_columns
        box.code(USAGE.format(columns=", columns=prices" if by_row else ""), "python")
        layout = f"an array with a column for {quoted(document['column_classes'])}"
        if document["columns"]:
            layout = f"a data frame with {quoted(document['columns'])}, or an array of the same"
        with box:
            parts.text(
                f"The scores are {layout}. For a service without Longtail, the file's numpy key "
                "holds the function's source. To test the rule on new predictions, run: "
                "longtail check FILE --rule rule.json"
            )
