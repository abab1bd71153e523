"""The private parts of Streamlit that Longtail uses are still there, and still needed."""

import asyncio
import re
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import pytest
import requests
import streamlit as st
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.errors import StreamlitAPIException
from streamlit.runtime import Runtime, RuntimeConfig
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_session_storage import MemorySessionStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.util import patch_config_options
from streamlit.web import bootstrap
from streamlit.web.server import server_util
from support import ROOT

from longtail.ui import streamlit_internals as internals

OURS = "\n".join(
    path.read_text(encoding="utf-8")
    for folder in ("longtail/ui", "longtail/reports/assets", "pages")
    for path in (ROOT / folder).rglob("*")
    if path.suffix in (".py", ".css", ".js")
)
# Streamlit adds the ending of `stBaseButton-primary` or `st-key-grid` as it draws.
SELECTED = sorted(set(re.findall(r"\bst[A-Z]\w+-?|st-key-|(?<=\[)data-[a-z]+", OURS)))


def run_apart(coroutine):
    """In a thread of its own, since Playwright keeps an event loop running in this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


@pytest.fixture(scope="module")
def bundle():
    scripts = (Path(st.__file__).parent / "static").rglob("*.js")
    return "".join(path.read_text(encoding="utf-8") for path in scripts)


def test_every_id_that_is_selected_is_in_streamlits_bundle(bundle):
    assert {"stMain", "stSidebarCollapsed", "data-stale"} <= set(SELECTED)
    assert [name for name in SELECTED if not re.search(rf"[\"'`]{name}[\"'`$-]", bundle)] == []


def test_a_container_has_its_type():
    assert isinstance(st.container(), internals.Container)


def test_the_command_runs_in_this_process(capsys):
    with pytest.raises(SystemExit):
        internals.run_command(["run", "--help"])
    assert re.search(r"longtail run.*--server\.headless", capsys.readouterr().out, re.DOTALL)


def test_a_servers_option_is_set_once_and_only_in_private(monkeypatch):
    option = st.config.get_config_options()["server.allowedHosts"]
    monkeypatch.setattr(option, "__dict__", dict(vars(option)))  # to restore it
    with pytest.raises(StreamlitAPIException):
        st.set_option(option.key, ["public"])
    for host in ("first", "second"):
        internals.set_unless_given(option.key, [host])
    assert st.get_option(option.key) == ["first"]


def test_a_shared_server_makes_no_outside_request(monkeypatch, capsys):
    asked = []
    monkeypatch.setattr(requests, "get", lambda url, **_: asked.append(url))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: "192.0.2.1")
    monkeypatch.setattr(net_util, "get_external_ip", net_util.get_external_ip)  # to restore it
    runpy.run_path(str(ROOT / "app.py"))
    with patch_config_options({"server.address": "0.0.0.0", "server.headless": True}):
        bootstrap._print_url(is_running_hello=False)
        assert not server_util.is_url_from_allowed_origins("http://elsewhere.example")
    assert "Network URL" in capsys.readouterr().out and not asked


def test_a_large_upload_stays_in_memory(monkeypatch):
    async def body():
        yield b'--b\r\nContent-Disposition: form-data; name="f"; filename="f"\r\n\r\n'
        yield b"x" * (2 << 20) + b"\r\n--b--\r\n"

    def is_on_disk():
        headers = Headers({"Content-Type": "multipart/form-data; boundary=b"})
        with run_apart(MultiPartParser(headers, body()).parse())["f"].file as file:
            return file._rolled

    monkeypatch.setattr(MultiPartParser, "spool_max_size", MultiPartParser.spool_max_size)
    assert is_on_disk()
    internals.keep_uploads_off_the_disk()
    assert not is_on_disk()


def test_an_upload_that_is_taken_leaves_no_copy():
    def page():
        import streamlit as st
        from streamlit.runtime.scriptrunner import get_script_run_ctx

        from longtail.ui import streamlit_internals as internals

        taken = internals.take_uploads([st.file_uploader("File")])
        stored = get_script_run_ctx().uploaded_file_mgr.file_storage[internals.session_id()]
        st.session_state["found"] = taken, len(stored)

    app = AppTest.from_function(page, default_timeout=60).run()
    app.file_uploader[0].upload("a.csv", b"y,p").run()
    assert app.session_state["found"] == ([("a.csv", b"y,p")], 0)


@pytest.mark.parametrize("drops", [True, False])
def test_a_widget_that_has_gone_is_kept_until_it_is_dropped(drops):
    def page(drops):
        import streamlit as st

        from longtail.ui import streamlit_internals as internals

        if not st.toggle("Hide"):
            st.button("Goes")
        if drops:
            internals.drop_undrawn_widgets()

    app = AppTest.from_function(page, args=(drops,), default_timeout=60).run()
    app.toggle[0].set_value(True).run()
    assert len(app._session_state._state._new_widget_state.widget_metadata) == (1 if drops else 2)


def with_a_tab_closed(monkeypatch, seconds_kept, then):
    """Runs `then` on a real server's event loop, with the session of a tab that has just closed."""

    async def serve():
        storage = MemorySessionStorage(ttl_seconds=seconds_kept)
        files = MemoryMediaFileStorage("/media"), MemoryUploadedFileManager("/upload")
        server = Runtime(RuntimeConfig(str(ROOT / "app.py"), *files, session_storage=storage))
        await server.start()
        name = server.connect_session(Mock(), {})
        session = server._session_mgr.get_session_info(name).session
        session.session_state["upload"] = "held"
        internals.close_if_disconnected(name)
        await asyncio.sleep(0)
        assert internals.is_connected(name)
        server.disconnect_session(name)
        assert not internals.is_connected(name)
        await then(session, storage)
        server.stop()
        await server.stopped

    monkeypatch.setattr(Runtime, "_instance", None)
    with patch_config_options({"server.fileWatcherType": "none"}):
        run_apart(serve())


def test_a_closed_tabs_session_can_be_ended_early(monkeypatch):
    async def then(session, storage):
        await internals.drop_expired_sessions()
        assert storage.get(session.id)
        await asyncio.to_thread(internals.close_if_disconnected, session.id)
        assert not storage.get(session.id)

    with_a_tab_closed(monkeypatch, 3600, then)


def test_an_expired_session_is_emptied(monkeypatch):
    async def then(session, storage):
        assert "upload" in session.session_state
        await internals.drop_expired_sessions()
        assert "upload" not in session.session_state

    with_a_tab_closed(monkeypatch, 0, then)
