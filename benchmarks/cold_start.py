"""From starting the server to the first finished model on screen."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser

from benchmarks.harness import chromium, dashboard, longtail, serving
from benchmarks.rows import Row, timed, within
from benchmarks.training import ordinary_loop


def time_to_answer(browser: Browser, cache: Path, *options: str) -> float:
    page, start = browser.new_page(viewport={"width": 1280, "height": 720}), time.perf_counter()
    with serving(dashboard(*options), cache) as server:
        page.goto(server.url)
        page.get_by_text("rarest classes").wait_for(timeout=300_000)
        page.locator(".js-plotly-plot .bars").first.wait_for()
        seconds = time.perf_counter() - start
        page.close()
    return seconds


def measure(scratch: Path) -> Iterator[Row]:
    full = scratch / "standard"
    longtail(full, "train")
    cold, warm = [], []
    with chromium() as browser:
        for attempt in range(5):
            cold.append(time_to_answer(browser, scratch / f"empty-{attempt}"))
            warm.append(
                time_to_answer(browser, full, "--no-train") + timed(ordinary_loop, 0, ("plain",))
            )
    yield within("Empty cache to the first finished model", median(cold), median(warm), 1)
