"""From an empty cache and an open first page until each stop of the ratio's slider has a model."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser

from benchmarks.harness import chromium, dashboard, longtail, serving
from benchmarks.rows import Row, timed, within

ATTEMPTS = 3


def time_to_every_stop(browser: Browser, cache: Path) -> float:
    page, start = browser.new_page(viewport={"width": 1280, "height": 720}), time.perf_counter()
    with serving(dashboard(), cache) as server:
        page.goto(server.url)
        page.locator(".marks .waiting").first.wait_for(timeout=120_000)
        all_trained = page.locator(".marks:has(*):not(:has(.waiting))")
        all_trained.wait_for(timeout=900_000)
        seconds = time.perf_counter() - start
        page.close()
    return seconds


def measure(scratch: Path) -> Iterator[Row]:
    every_stop, one_model = [], []
    with chromium() as browser:
        for attempt in range(ATTEMPTS):
            every_stop.append(time_to_every_stop(browser, scratch / f"stops-{attempt}"))
            cache = scratch / f"one-{attempt}"
            one_model.append(timed(longtail, cache, "train", "--remedy", "plain", "--seed", 0))
    work = "Empty cache until all nine stops have a model, against training one"
    yield within(work, median(every_stop), median(one_model), 8)
