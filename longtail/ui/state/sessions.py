"""Streamlit's sessions, one a browser tab. A session outlasts its connection for a while."""

# Streamlit has no public way to free what a session no longer needs. Its version is pinned.
# ruff: noqa: SLF001

import asyncio
from typing import Any

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

_server_loop: asyncio.AbstractEventLoop | None = None


def note_server_loop() -> None:
    """Call this on the server's event loop, which is the only place to close a session."""
    global _server_loop
    _server_loop = asyncio.get_running_loop()


def current() -> str:
    context = get_script_run_ctx(suppress_warning=True)
    return context.session_id if context else ""


def is_connected(session: str) -> bool:
    return not runtime.exists() or runtime.get_instance().is_active_session(session)


def drop_expired() -> None:
    """On the event loop. Left alone, Streamlit drops them only when the next tab disconnects."""
    if runtime.exists():
        manager: Any = runtime.get_instance()._session_mgr
        for _, expired in manager._session_storage._cache.expire():
            expired.session.shutdown()
            expired.session.session_state.clear()  # an idle server still refers to its last session


def drop_undrawn_widgets() -> None:
    """Streamlit keeps every widget that it ever drew, with all that its callbacks refer to."""
    if context := get_script_run_ctx(suppress_warning=True):
        known = context.session_state._state._new_widget_state.widget_metadata
        for widget in known.keys() - context.shared.widget_ids_this_run.snapshot():
            del known[widget]


def close_if_disconnected(session: str) -> None:
    def close() -> None:
        if not is_connected(session):
            runtime.get_instance().close_session(session)

    if _server_loop:
        _server_loop.call_soon_threadsafe(close)
