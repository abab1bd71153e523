"""Streamlit's sessions, one a browser tab. A session outlasts its connection for a while."""

import asyncio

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


def close_if_disconnected(session: str) -> None:
    def close() -> None:
        if not is_connected(session):
            runtime.get_instance().close_session(session)

    if _server_loop:
        _server_loop.call_soon_threadsafe(close)
