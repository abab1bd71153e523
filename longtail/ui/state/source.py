"""The models that the page being drawn is about."""

from typing import cast

import streamlit as st

from longtail.experiments.source import Source
from longtail.views.page import View


class FilesNeededError(Exception):
    """The address is about prediction files that are not here."""


def current() -> Source:
    return cast(Source, st.session_state["source"])


def view() -> View:
    return cast(View, st.session_state["view"])
