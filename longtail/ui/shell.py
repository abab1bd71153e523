"""What surrounds every page: navigation, style, the sidebar, the lesson and the training status."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import streamlit as st

from longtail.errors import InputError
from longtail.experiments.backbones import BackboneNotHereError, NoExtraError
from longtail.experiments.datasets import idx
from longtail.experiments.source import NothingToShowError, NotTrainedError, TrainedSource
from longtail.panels.views import View
from longtail.reports import live
from longtail.teaching.options import RATIO_PAGES
from longtail.ui.controls import sidebar
from longtail.ui.markup import asset, markdown_safe
from longtail.ui.sections import lesson, missing, parts, progress, ratio, settings
from longtail.ui.state import server, sessions, url
from longtail.ui.state.source import FilesNeededError


@dataclass(frozen=True)
class Route:
    path: str
    """In the URL. The first page has none."""
    script: str
    title: str
    shows: Literal["every model", "one model", "one run", "its own runs", "no models"]
    section: str = ""


ROUTES = (
    Route("", "accuracy", "Accuracy", "one model"),
    Route("remedies", "remedies", "Remedies", "every model"),
    Route("ranking", "ranking", "Who wins", "every model"),
    Route("prior", "prior", "Prior", "one model"),
    Route("threshold", "threshold", "Threshold", "one run"),
    Route("models", "own_models", "Your models", "no models"),
    Route("lesson", "lesson", "Lesson", "no models"),
    Route("tail", "tail", "What would help the tail?", "its own runs", "More"),
    Route("calibration", "calibration", "Can the scores be trusted?", "one run", "More"),
    Route("boundary", "boundary", "Why does the boundary move?", "no models", "More"),
    Route("metrics", "metrics", "What do the metrics measure?", "no models", "More"),
)


def run(folder: Path) -> None:
    st.set_page_config(page_icon="📉", layout="wide", initial_sidebar_state=280)
    st.html(f"<style>{live.asset('live.css')}{asset('style.css')}</style>")
    route, page = _navigation(folder)
    st.set_page_config(page_title=f"{route.title} · Longtail")
    url.arrive(route.path)
    for name in ("source", "view", "panel.main", "lesson.showing", "lesson.answer", "ratio.slider"):
        # Streamlit keeps a replaced value for another run, and with it any file since removed.
        st.session_state.pop(name, None)
        st.session_state[name] = None
    try:
        _draw(route, page)
    except NotTrainedError as error:
        parts.title(route.title)
        progress.wait_for(error.spec)
    except NothingToShowError as error:
        parts.title(route.title)
        st.info(markdown_safe(str(error)))
    except FilesNeededError:
        missing.files()
    except idx.NotDownloadedError as error:
        missing.download(error.message)
    except (BackboneNotHereError, NoExtraError) as error:
        missing.backbone(error)
    except InputError as error:
        parts.error(error.message)
        with st.container(horizontal=True):  # one of them may be the cause
            settings.in_force(url.request())
    _training()
    _let_go_of_replaced_uploads()
    ratio.complete()


def _let_go_of_replaced_uploads() -> None:
    """The widgets of other pages would hold a removed file's scores until the session ends."""
    library = st.session_state.get("library")
    comparison = library.comparison if library else None
    if st.session_state.get("uploads.drawn") is not comparison:
        sessions.drop_undrawn_widgets()
        st.session_state.pop("uploads.drawn", None)  # or the old value is kept for another run
        st.session_state["uploads.drawn"] = comparison


def _page(route: Route, folder: Path) -> Any:
    script = folder / f"{route.script}.py"
    return st.Page(script, title=route.title, url_path=route.path or None, default=not route.path)


def _navigation(folder: Path) -> tuple[Route, Any]:
    if "pages" not in st.session_state:  # once a session, since each looks for its file
        st.session_state["pages"] = {route.path: _page(route, folder) for route in ROUTES}
    sections: dict[str, list[Any]] = {}
    for route in ROUTES:
        sections.setdefault(route.section, []).append(st.session_state["pages"][route.path])
    chosen = st.navigation(sections, position="top")
    return next(route for route in ROUTES if route.path == chosen.url_path), chosen


def _draw(route: Route, page: Any) -> None:
    number, step = lesson.current_step() or (0, None)
    if step and route.path == "lesson":
        query = lesson.step_query(number) | {"reveal": url.get_all("reveal")}
        st.switch_page(lesson.page_for(step.page), query_params=query)
    with st.container(gap="xsmall"):
        on_step = step is not None and lesson.present(number, step, route.path)
    st.session_state["lesson.showing"] = on_step
    if route.shows != "no models":
        st.session_state["source"] = sidebar.choose_source(
            with_ratio=route.path not in RATIO_PAGES,
            with_remedies=route.shows != "its own runs",
            with_model=route.shows in ("one model", "one run"),
            with_seed=route.shows == "one run",
        )
    if step and not url.flag("reveal"):
        return
    view = st.session_state["view"] = View(route.path, url.query(), st.session_state["source"])
    if step and on_step:
        st.session_state["lesson.answer"] = view.answer_of(step, server.current().settings.start)
    page.run()
    slider = ratio.on_page()
    if slider and slider.waits_for:
        progress.wait_for(slider.waits_for)


def _training() -> None:
    source = st.session_state["source"]
    if not isinstance(source, TrainedSource):
        progress.ask_for_nothing()
        return
    with st.sidebar:
        try:
            progress.manage_training(source)
        except InputError:
            st.caption("Nothing is trained while the cache holds a newer Longtail's entries.")
