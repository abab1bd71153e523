"""A real browser and a dashboard served from an installed wheel, or the pages with neither."""

import os
import re
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from browsing import FAULTS, new_page
from playwright.sync_api import expect
from streamlit import config
from streamlit.testing.v1 import AppTest
from support import ROOT, TINY_OPTIONS, tiny

from benchmarks.harness import chromium, dashboard, find_chromium, serving
from longtail.teaching.lessons import first_lesson
from longtail.ui.state import server as shared

expect.set_options(timeout=40_000)


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        assert not os.environ.get("CI"), "CI must have Chromium"
        pytest.skip("Chromium is not on PATH, and LONGTAIL_CHROMIUM is not set")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The command of a freshly built wheel, which borrows this environment's dependencies."""
    target = tmp_path_factory.mktemp("site")
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
    ]
    subprocess.run([*pip, "--target", target, ROOT], check=True, capture_output=True)
    assert (target / "longtail/_app/.streamlit/config.toml").is_file()
    return ("env", f"PYTHONPATH={target}", str(target / "bin/longtail"))


@pytest.fixture(scope="session")
def server(browser, installed, prepared, tmp_path_factory):
    command = dashboard("--no-train", *TINY_OPTIONS, program=installed)
    with serving(command, prepared, tmp_path_factory.mktemp("elsewhere")) as running:
        yield running
        assert "Traceback" not in running.log


@pytest.fixture(autouse=True)
def no_page_errors():
    """Any test fails if any page that it opened had an error, even one that has since gone."""
    FAULTS.clear()
    yield
    assert not FAULTS


@pytest.fixture
def page(browser):
    page, hosts = new_page(browser), set()
    page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
    yield page
    page.close()
    assert {host for host in hosts if not re.fullmatch(r"(127\.0\.0\.1:\d{4,5})?", host)} == set()


@pytest.fixture
def serve(prepared, tmp_path, monkeypatch):
    """Starts a server that does not train, and gives a function that opens its pages."""
    # Not called `pages`, or Streamlit would run them without the shell.
    (tmp_path / "scripts").symlink_to(ROOT / "pages")
    entry = tmp_path / "entry.py"
    entry.write_text(
        "from pathlib import Path\nfrom longtail.ui import shell\n"
        "shell.run(Path(__file__).parent / 'scripts')"
    )

    def start(experiment=None, served=None, cache=prepared, show_rows=True):
        monkeypatch.setenv("LONGTAIL_CACHE", str(cache))
        shared.start(
            shared.ServerSettings(
                experiment or tiny(), served, first_lesson(), False, show_rows=show_rows
            )
        )
        config.set_option("client.showErrorDetails", "full")
        app = AppTest.from_file(entry, default_timeout=120)
        app.query_params["dataset"] = "unknown"
        app.run()

        def visit(script, **query):
            app.switch_page(f"scripts/{script}.py")
            app.query_params = {"paused": "0", **query}
            app.run()
            assert not app.exception, (script, query, app.exception[0].message)
            return app

        return visit

    yield start
    shared.stop()
