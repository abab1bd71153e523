"""The dashboard's own HTML, CSS and scripts, and users' text in Streamlit's Markdown."""

import re
from functools import cache
from importlib.resources import files

# Streamlit finds emoji codes, URLs and arrows in a run of text even when it is escaped. An
# empty span ends the run and, unlike an invisible character, does not come along when copied.
_TRIGGERS = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=@)|(?<=-)(?=[->])|(?<=[<>~])(?=[-=])")
_EMPTY_SPAN = ":red[]"


@cache
def asset(name: str) -> str:
    """The text of a file in `assets/`."""
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")


def markdown_safe(text: str) -> str:
    """Any text as Markdown that Streamlit shows letter for letter, on one line."""
    runs = _TRIGGERS.split(" ".join(text.split()))
    return _EMPTY_SPAN.join(re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", run) for run in runs)
