"""What surrounds every page: navigation, style, the sidebar, the lesson and the training status."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from longtail.errors import InputError
from longtail.ui.controls import sidebar, widgets
from longtail.ui.controls.live import asset
from longtail.ui.sections import lesson, page, progress
from longtail.ui.state import url
from longtail.ui.state.source import Source, TrainedSource


@dataclass(frozen=True)
class Route:
    path: str
    """In the URL. The first page has none."""
    script: str
    title: str
    section: str = ""
    models: str = "all"
    """Which models the page shows: `all`, `one`, `own` (it picks its own runs) or `none`."""


ROUTES = (
    Route("", "accuracy", "Accuracy", models="one"),
    Route("remedies", "remedies", "Remedies"),
    Route("ranking", "ranking", "Who wins"),
    Route("prior", "prior", "Prior", models="one"),
    Route("threshold", "threshold", "Threshold", models="one"),
    Route("models", "own_models", "Your models", models="none"),
    Route("lesson", "lesson", "Lesson", models="none"),
    Route("tail", "tail", "What would help the tail?", "More", models="own"),
    Route("calibration", "calibration", "Can the scores be trusted?", "More", models="one"),
    Route("boundary", "boundary", "Why does the boundary move?", "More", models="none"),
    Route("metrics", "metrics", "What do the metrics measure?", "More", models="none"),
)


def run(folder: Path) -> None:
    st.set_page_config(page_icon="📉", layout="wide", initial_sidebar_state=280)
    st.html(f"<style>{asset('style.css')}</style>")
    pages = {
        route.path: st.Page(
            folder / f"{route.script}.py",
            title=route.title,
            url_path=route.path or None,
            default=not route.path,
        )
        for route in ROUTES
    }
    sections = {
        e.section: [pages[other.path] for other in ROUTES if other.section == e.section]
        for e in ROUTES
    }
    chosen = st.navigation(sections, position="top")
    route = next(route for route in ROUTES if route.path == chosen.url_path)
    st.set_page_config(page_title=f"{route.title} · Longtail")
    widgets.start_run()
    url.carry_over(route.path)
    url.remember(route.path)

    step = lesson.current_step()
    if step and route.path == "lesson":
        st.session_state["pages"] = pages
        lesson.go_to(step[0])
    st.session_state.update(
        {"pages": pages, "lesson.showing": bool(step), "lesson.answered": False}
    )
    source: Source | None = None
    try:
        if step:
            lesson.bar(*step)
        if route.models != "none":
            source = sidebar.choose_source(
                with_model=route.models == "one", with_remedies=route.models != "own"
            )
        st.session_state["source"] = source
        if step and url.flag("reveal"):
            lesson.reveal(step[1], source)
        if not step or url.flag("reveal"):
            chosen.run()
    except page.Finished:
        pass
    except InputError as error:
        st.error(widgets.markdown_safe(str(error)))
    url.remember(route.path)
    _training(source)


def _training(source: Source | None) -> None:
    if not isinstance(source, TrainedSource):
        progress.ask_for_nothing()
        return
    with st.sidebar:
        try:
            progress.manage_training(source.experiment, source.wanted, source.on_screen)
        except InputError:
            st.caption("Nothing is trained while the cache holds a newer Longtail's entries.")
