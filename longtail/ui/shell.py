"""What surrounds every page: navigation, style, the sidebar, the lesson and the training status."""

from pathlib import Path

import streamlit as st

from longtail.datasets import idx
from longtail.errors import InputError
from longtail.experiments.backbones import BackboneNotHereError, NoExtraError
from longtail.experiments.source import NothingToShowError, NotTrainedError
from longtail.parameters import Query
from longtail.reports import live
from longtail.teaching.steps import own_answer
from longtail.ui.controls import learners, sidebar
from longtail.ui.controls.live import StepText
from longtail.ui.markup import asset, markdown_safe
from longtail.ui.script import url_of
from longtail.ui.sections import lesson, missing, parts, progress, ratio, settings, table_card
from longtail.ui.sections.screen import Screen
from longtail.ui.state import datasets, server, tabs, training, uploads, url
from longtail.ui.streamlit_internals import drop_undrawn_widgets
from longtail.views.catalogue import LESSON, PAGES
from longtail.views.page import Page, View

SIDEBAR_WIDTH = 260


def run(folder: Path) -> None:
    """Draw the page that the visitor is on. `folder` has the pages' scripts."""
    st.set_page_config(page_icon=live.logo(), layout="wide")
    mark = f':root {{ --mark: url("{live.logo()}"); }}'
    st.html(f"<style>{mark}{live.asset('live.css')}{asset('style.css')}</style>")
    with st.container(key="scripts"):
        st.html(f'<script src="{url_of("page")}"></script>', unsafe_allow_javascript=True)
    if not url.has_arrived():  # even a session that starts in a lesson needs the width
        st.set_page_config(initial_sidebar_state=SIDEBAR_WIDTH)
    page, script = tabs.draw(folder)
    st.set_page_config(page_title=f"{page.title} · Longtail")
    if not (page.question or page.has_sidebar):
        # Streamlit keeps the last page's sidebar, though it is empty.
        st.html('<style>[data-testid="stSidebar"] { display: none; }</style>')
    if not (url.has_arrived() or st.query_params):
        _open_as_started(page)
    screen = _draw_or_explain(page, script, url.arrive(page, tabs.carry))
    progress.manage_training(screen)
    _let_go_of_replaced_uploads()
    if screen.ratio_slider and not screen.ratio_slider.complete:
        ratio.work_out_every_stop(screen.ratio_slider.ratios)
        url.redraw()


def _draw_or_explain(page: Page, script: st.Page, query: Query) -> Screen:
    """Draw the page, or else what it lacks. Returns the screen as far as it got."""
    screen = Screen(View(page, query))
    try:
        _draw(screen, script)
    except NotTrainedError as error:
        screen.title(page.question.text if page.question else page.title)
        ratio.alone(screen.view)
        progress.wait_for(screen.view, error.spec)
    except NothingToShowError as error:
        screen.title(page.title)
        st.info(markdown_safe(str(error)))
    except uploads.FilesNeededError:
        missing.files(screen)
    except training.TableNeededError:
        if not table_card.show(screen):
            missing.uploader()
            missing.problems()
    except idx.NotDownloadedError as error:
        missing.download(screen, error.message)
    except (BackboneNotHereError, NoExtraError) as error:
        missing.backbone(screen, error)
    except InputError as error:
        parts.error(error.message)
        with st.container(horizontal=True):  # one of them may be the cause
            settings.in_force(url.request())
    return screen


def _draw(screen: Screen, script: st.Page) -> None:
    page = screen.view.page
    number, step = tabs.step_at(screen.view.query) or (0, None)
    # In a lesson, the room looks at the question and not at the settings.
    st.set_page_config(initial_sidebar_state="collapsed" if step else SIDEBAR_WIDTH)
    if step and page is LESSON:
        tabs.go_to(step.path, lesson.step_query(number) | {"reveal": url.get_all("reveal")})
    with st.container(gap="xsmall"):
        if step and lesson.present(number, step, screen.view):
            screen.step = StepText(step.question)
    if page.question:
        source = sidebar.choose_source(page, progress.device_and_pause)
        screen.view = View(page, url.query(), source)
    if step and not url.flag("reveal"):
        return
    if step and screen.step:
        answer = own_answer(step, screen.view, server.current().settings.start)
        screen.step = StepText(step.question, answer)
    screen.run(script)
    if screen.ratio_slider and screen.ratio_slider.waits_for:
        progress.wait_for(screen.view, screen.ratio_slider.waits_for)


def _open_as_started(page: Page) -> None:
    """Give a new visitor the command's settings, and the page with the answer if they name none."""
    opening, first = server.current().settings.opening, PAGES[""]
    if not opening:
        return
    # With the data named, a URL whose settings were all cleared is still not an empty one.
    data = {"dataset": datasets.usual()}
    if not server.current().settings.served:
        data |= learners.unsaid({})
    opening = {name: [value] for name, value in data.items()} | dict(opening)
    request = first.request(opening)
    if page is first and request.model is None:
        page = PAGES["ranking"]
    elif page is first and request.wants_two_sides:
        page = PAGES["threshold"]
    tabs.go_to(page.path, tabs.carry(first, opening, page))


def _let_go_of_replaced_uploads() -> None:
    """The widgets of other pages would hold a removed file's scores until the session ends."""
    comparison = uploads.held().comparison
    if st.session_state.get("uploads.drawn") is not comparison:
        drop_undrawn_widgets()
        st.session_state.pop("uploads.drawn", None)  # or the old value is kept for another run
        st.session_state["uploads.drawn"] = comparison
