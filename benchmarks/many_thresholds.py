"""The server's memory while a visitor tries one threshold after another, with segments open."""

from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.harness import IDLE, chromium, dashboard, serving, visit
from benchmarks.prices import payments
from benchmarks.rows import Row

ROWS, CHANGES, TARGET = 200_000, 30, 200


def measure(scratch: Path) -> Iterator[Row]:
    path = scratch / "thresholds.csv"
    payments(0, ROWS).to_csv(path)
    for pace, pause in (("quick", 400), ("patient", 1500)):
        with chromium() as browser, serving(dashboard("--no-train", path), scratch) as server:
            page, process = browser.new_page(), psutil.Process(server.process.pid)
            visit(page, f"{server.url}/threshold?by=region&by=amount&open=segments")
            start = peak = process.memory_info().rss / 1e6
            for _ in range(CHANGES):
                page.get_by_role("slider", name="Threshold").press("ArrowLeft")
                page.wait_for_timeout(pause)
                peak = max(peak, process.memory_info().rss / 1e6)
            page.wait_for_selector(IDLE, timeout=120_000)
            peak = max(peak, process.memory_info().rss / 1e6)
        yield Row(
            f"{CHANGES} {pace} threshold changes, on a file of {path.stat().st_size / 1e6:.0f} MB",
            f"{peak:,.0f} MB",
            f"{start:,.0f} MB at the start",
            f"{peak - start:,.0f} MB more",
            f"≤ {TARGET} MB more",
            peak - start <= TARGET,
        )
