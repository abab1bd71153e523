"""Running commands, and driving a dashboard on loopback in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from playwright.sync_api import Browser, Page, sync_playwright

LONGTAIL = (sys.executable, "-m", "longtail")
ONE_SLIDER = (
    *(sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("one_slider.py"))),
    *("--server.port={port}", "--server.headless=true", "--server.address=127.0.0.1"),
    "--browser.gatherUsageStats=false",
)
"""The baseline page's command."""
IDLE = '[data-testid="stApp"][data-test-script-state="notRunning"]'
UNDRAWN = ".live:empty"
"""A view whose renderer is still loading."""


def longtail(cache: Path, *arguments: object) -> None:
    environment = {**os.environ, "LONGTAIL_CACHE": str(cache)}
    command = [*LONGTAIL, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)


def seed_options(seeds: Sequence[int]) -> list[object]:
    return [word for seed in seeds for word in ("--seed", seed)]


def find_chromium() -> str | None:
    names = (os.environ.get("LONGTAIL_CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, (shutil.which(name) for name in names if name)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-quic", "--disable-gpu"]
        yield playwright.chromium.launch(executable_path=find_chromium(), args=quiet)


@dataclass
class Running:
    url: str
    process: subprocess.Popen[bytes]
    log_file: IO[bytes]

    @property
    def log(self) -> str:
        return Path(self.log_file.name).read_text(errors="replace")


@contextmanager
def serving(command: Sequence[str], cache: Path, cwd: Path | None = None) -> Iterator[Running]:
    """`{port}` in the command is replaced by a free one."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(
            [str(part).replace("{port}", str(port)) for part in command],
            cwd=cwd,
            env={**os.environ, "LONGTAIL_CACHE": str(cache)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        try:
            running = Running(f"http://127.0.0.1:{port}", process, log)
            _wait_until_up(running)
            yield running
        finally:
            process.terminate()
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()


def dashboard(*options: object, program: Sequence[str] = LONGTAIL) -> list[str]:
    return [*program, "app", "--headless", "--port", "{port}", *map(str, options)]


def _wait_until_up(running: Running) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 120
    while running.process.poll() is None and time.monotonic() < deadline:
        try:
            direct.open(f"{running.url}/_stcore/health", timeout=2).close()
            return
        except OSError:
            time.sleep(0.05)
    raise RuntimeError(f"The server did not start:\n{running.log}")


def visit(page: Page, address: str) -> None:
    """Open an address and wait for its script to finish, and its charts to be drawn."""
    page.goto(address)
    page.wait_for_selector(f"{IDLE} :is(h1, p.asked)", timeout=60_000)
    page.wait_for_selector(UNDRAWN, state="detached", timeout=60_000)


def visit_at_rest(page: Page, address: str) -> None:
    """The same, and then until the ratio's other stops have arrived and nothing moves."""
    visit(page, address)
    whole = "document.querySelector('.live')?.text?.includes('Working out') === false"
    page.wait_for_function(whole, timeout=120_000)
    page.wait_for_timeout(2000)
