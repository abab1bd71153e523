"""What surrounds every page: navigation, style, the sidebar, the lesson and the training status."""

from pathlib import Path
from typing import Any

import streamlit as st

from longtail.datasets import idx
from longtail.errors import InputError
from longtail.experiments.backbones import BackboneNotHereError, NoExtraError
from longtail.experiments.source import NothingToShowError, NotTrainedError, TrainedSource
from longtail.reports import live
from longtail.teaching.steps import own_answer
from longtail.ui.controls import learners, sidebar
from longtail.ui.markup import asset, markdown_safe
from longtail.ui.script import address
from longtail.ui.sections import lesson, missing, parts, progress, ratio, settings, table_card
from longtail.ui.state import datasets, server, tabs, training, url
from longtail.ui.state.source import FilesNeededError
from longtail.ui.streamlit_internals import drop_undrawn_widgets
from longtail.views.catalogue import LESSON, PAGES
from longtail.views.page import Page, View

SIDEBAR_WIDTH = 260


def run(folder: Path) -> None:
    st.set_page_config(page_icon=live.logo(), layout="wide")
    mark = f':root {{ --mark: url("{live.logo()}"); }}'
    st.html(f"<style>{mark}{live.asset('live.css')}{asset('style.css')}</style>")
    with st.container(key="scripts"):
        st.html(f'<script src="{address("page")}"></script>', unsafe_allow_javascript=True)
    if "pages" not in st.session_state:  # even a session that starts in a lesson needs the width
        st.set_page_config(initial_sidebar_state=SIDEBAR_WIDTH)
    page, script = _navigation(folder)
    st.set_page_config(page_title=f"{page.title} · Longtail")
    if not (page.question or page.has_sidebar):
        # Streamlit keeps the last page's sidebar, though it is empty.
        st.html('<style>[data-testid="stSidebar"] { display: none; }</style>')
    if not (url.has_arrived() or st.query_params):
        _open_as_started(page)
    url.arrive(page, tabs.carry)
    # In a lesson, the room looks at the question and not at the settings.
    in_lesson = tabs.step_at(url.query()) is not None
    st.set_page_config(initial_sidebar_state="collapsed" if in_lesson else SIDEBAR_WIDTH)
    for name in ("source", "view", "panel.main", "lesson.showing", "lesson.answer", "ratio.slider"):
        # Streamlit keeps a replaced value for another run, and with it any file since removed.
        st.session_state.pop(name, None)
        st.session_state[name] = None
    try:
        _draw(page, script)
    except NotTrainedError as error:
        parts.title(page.question.text if page.question else page.title)
        ratio.alone()
        progress.wait_for(error.spec)
    except NothingToShowError as error:
        parts.title(page.title)
        st.info(markdown_safe(str(error)))
    except FilesNeededError:
        missing.files()
    except training.TableNeededError:
        if not table_card.show():
            missing.uploader()
            missing.problems()
    except idx.NotDownloadedError as error:
        missing.download(error.message)
    except (BackboneNotHereError, NoExtraError) as error:
        missing.backbone(error)
    except InputError as error:
        parts.error(error.message)
        with st.container(horizontal=True):  # one of them may be the cause
            settings.in_force(url.request())
    _training(page)
    _let_go_of_replaced_uploads()
    ratio.complete()


def _open_as_started(page: Page) -> None:
    """Give a new visitor the command's settings, and the page with the answer if they name none."""
    opening, first = server.current().settings.opening, PAGES[""]
    if not opening:
        return
    # With the data named, an address whose settings were all cleared is still not an empty one.
    data = {"dataset": datasets.usual()}
    if not server.current().settings.served:
        data |= learners.unsaid({})
    opening = {name: [value] for name, value in data.items()} | dict(opening)
    request = first.request(opening)
    if page is first and request.model is None:
        page = PAGES["ranking"]
    elif page is first and request.wants_two_sides:
        page = PAGES["threshold"]
    st.switch_page(lesson.page_for(page.path), query_params=tabs.carry(first, opening, page))


def _let_go_of_replaced_uploads() -> None:
    """The widgets of other pages would hold a removed file's scores until the session ends."""
    library = st.session_state.get("library")
    comparison = library.comparison if library else None
    if st.session_state.get("uploads.drawn") is not comparison:
        drop_undrawn_widgets()
        st.session_state.pop("uploads.drawn", None)  # or the old value is kept for another run
        st.session_state["uploads.drawn"] = comparison


def _script(page: Page, folder: Path) -> Any:
    file = folder / f"{page.script}.py"
    return st.Page(file, title=page.title, url_path=page.path or None, default=not page.path)


def _navigation(folder: Path) -> tuple[Page, Any]:
    if "pages" not in st.session_state:  # once a session, since each looks for its file
        st.session_state["pages"] = {path: _script(page, folder) for path, page in PAGES.items()}
    sections: dict[str, list[Any]] = {}
    for path, page in PAGES.items():
        sections.setdefault(page.section, []).append(st.session_state["pages"][path])
    chosen = st.navigation(sections, position="top")
    return PAGES[chosen.url_path], chosen


def _draw(page: Page, script: Any) -> None:
    number, step = tabs.step_at(url.query()) or (0, None)
    if step and page is LESSON:
        query = lesson.step_query(number) | {"reveal": url.get_all("reveal")}
        st.switch_page(lesson.page_for(step.path), query_params=query)
    with st.container(gap="xsmall"):
        on_step = step is not None and lesson.present(number, step, View(page, url.query()))
    st.session_state["lesson.showing"] = step.question if step and on_step else None
    if page.question:
        st.session_state["source"] = sidebar.choose_source(
            page, page.question.scope, progress.device_and_pause
        )
    if step and not url.flag("reveal"):
        return
    view = st.session_state["view"] = View(page, url.query(), st.session_state["source"])
    if step and on_step:
        st.session_state["lesson.answer"] = own_answer(step, view, server.current().settings.start)
    script.run()
    slider = ratio.on_page()
    if slider and slider.waits_for:
        progress.wait_for(slider.waits_for)


def _training(page: Page) -> None:
    source = st.session_state["source"]
    if not isinstance(source, TrainedSource):
        progress.ask_for_nothing()
        return
    with st.sidebar:
        try:
            progress.manage_training(page, source)
        except InputError:
            st.caption("Nothing is trained while the cache holds a newer Longtail's entries.")
