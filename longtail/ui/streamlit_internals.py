"""Every use of a part of Streamlit that it does not document, each with its reason.

Streamlit's version is pinned for their sake. `tests/ui/test_streamlit_internals.py` fails when one
of them changes, or one of the ids that `assets/` selects.
"""

from collections.abc import Iterable
from typing import Any, TypeAlias, cast

from starlette.formparsers import MultiPartParser
from streamlit import config, net_util, runtime
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile
from streamlit.web import cli

Container: TypeAlias = DeltaGenerator
"""A place on a page, as `st.container` returns. The type has no public name."""


def run_command(arguments: list[str]) -> None:
    """Run the `streamlit` command in this process, which holds the files that it is to serve.

    `App.run` is public, but would look for `.streamlit/config.toml` beside the `longtail` command.
    """
    cli.main(arguments, prog_name="longtail")


def set_unless_given(option: str, value: object) -> None:
    """Set a server's option that the user has not. `st.set_option` refuses all but a client's."""
    if not config.is_manually_set(option):
        config.set_option(option, value)


def never_ask_for_public_address() -> None:
    """Keep Streamlit from asking an outside service for this machine's address.

    It does so for its banner and to judge a websocket's origin, and no option turns off both.
    """
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


def keep_uploads_off_the_disk() -> None:
    """Stop Streamlit's web server from writing a large upload to a temporary file."""
    MultiPartParser.spool_max_size = 0  # no size is too large


def take_uploads(files: Iterable[object]) -> list[tuple[str, bytes]]:
    """The name and content of each file in an uploader, which Streamlit then forgets.

    It would keep its own copy until the session ends. A file that was taken already is skipped.
    """
    context = get_script_run_ctx()
    assert context, "only a page receives files"
    stored = cast(MemoryUploadedFileManager, context.uploaded_file_mgr)
    taken = []
    for file in files:
        if isinstance(file, UploadedFile):
            taken.append((file.name, file.getvalue()))
            stored.remove_file(context.session_id, file.file_id)
    return taken


def drop_undrawn_widgets() -> None:
    """Forget the widgets that this run has not drawn.

    Streamlit keeps every one that it ever drew, with any removed upload that its callback holds.
    """
    if context := get_script_run_ctx(suppress_warning=True):
        known = context.session_state._state._new_widget_state.widget_metadata
        for widget in known.keys() - context.shared.widget_ids_this_run.snapshot():
            del known[widget]


# A session is one browser tab's, and outlasts its connection by an hour. Streamlit has no public
# way to name one, or to end one early so that its uploads make room for another visitor's.


def session_id() -> str:
    """The id of the session whose page is being drawn, or "" outside a page."""
    context = get_script_run_ctx(suppress_warning=True)
    return context.session_id if context else ""


def is_connected(session: str) -> bool:
    """Whether a session's browser tab is still there."""
    return not runtime.exists() or runtime.get_instance().is_active_session(session)


def close_if_disconnected(session: str) -> None:
    """End a session soon, from any thread, unless its tab has come back by then."""
    server = runtime.get_instance()

    def close() -> None:
        if not is_connected(session):
            server.close_session(session)

    server._get_async_objs().eventloop.call_soon_threadsafe(close)


async def drop_expired_sessions() -> None:
    """End the sessions whose time is up. Streamlit does so only when the next tab disconnects.

    It is a coroutine because only the server's event loop may end a session.
    """
    if runtime.exists():
        manager: Any = runtime.get_instance()._session_mgr
        for _, expired in manager._session_storage._cache.expire():
            expired.session.shutdown()
            expired.session.session_state.clear()  # an idle server still refers to its last session
