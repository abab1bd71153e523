"""From releasing a slider to the page's last change, in Chromium."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

from playwright.sync_api import Page

from benchmarks.caches import SHORT, full_cache
from benchmarks.harness import IDLE, ONE_SLIDER, chromium, dashboard, serving, visit
from benchmarks.rows import Row, duration, within
from longtail.views.catalogue import PAGES

SIDEBAR = '[data-testid="stSidebar"] [data-testid="stSlider"]'
RATIO, OWN = (
    'input[aria-label="Imbalance ratio"]',
    '.live input:not([aria-label="Imbalance ratio"])',
)
"""The ratio's slider, and a page's own live control."""
MODEL_PAGES = [page for page in PAGES.values() if page.question]
SLIDERS = [
    *((page.path, "ratio", RATIO) for page in MODEL_PAGES),
    ("prior", "τ", OWN),
    ("threshold", "threshold", OWN),
    ("boundary", "τ", OWN),
    ("boundary", "rarity", SIDEBAR),
]
PLACES = (0.14, 0.86, 0.38, 0.97, 0.26, 0.62, 0.03, 0.74, 0.5)
WATCH = """() => {
    addEventListener("pointerup", () => (window.released = performance.now()), true);
    const watcher = new MutationObserver(() => (window.changed = performance.now()));
    const content = { subtree: true, childList: true, characterData: true };
    const find = (name) => document.querySelector(`[data-testid="${name}"]`);
    watcher.observe(find("stApp"), { attributeFilter: ["data-test-script-state"] });
    watcher.observe(find("stMain"), content);
}"""
SETTLED = f"""() => changed > released && performance.now() - changed > 400
    && document.querySelector('{IDLE}')"""


def redraw_times(page: Page, address: str, slider: str) -> tuple[float, float]:
    """The median over nine stops on a first visit to each, and over two more visits."""
    visit(page, address)
    page.wait_for_timeout(2000)
    page.evaluate(WATCH)
    page.evaluate("window.changed = 0")
    seconds = []
    for place in PLACES * 3:
        box = page.locator(slider).first.bounding_box()
        assert box
        height = 0.7 if slider == SIDEBAR else 0.5
        page.mouse.move(box["x"] + box["width"] * place, box["y"] + box["height"] * height)
        page.mouse.down()
        page.mouse.up()
        page.wait_for_function(SETTLED, polling=100)
        seconds.append(page.evaluate("changed - released") / 1000)
    return median(seconds[: len(PLACES)]), median(seconds[len(PLACES) :])


def measure(scratch: Path) -> Iterator[Row]:
    cache = full_cache(scratch)
    with chromium() as browser:
        # Rows that slide would count as a redraw that has not finished.
        page = browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
        with serving(ONE_SLIDER, cache, scratch) as server:
            baseline = redraw_times(page, server.url, SIDEBAR)[1]
        for path, name, slider in SLIDERS:
            # A new server each time, so that no page gains from what another worked out.
            with serving(dashboard("--steps", SHORT.steps), cache) as server:
                first, later = redraw_times(page, f"{server.url}/{path}", slider)
            row = within(f"`/{path}`, {name}", later, baseline, 2)
            yield replace(row, ours=f"{row.ours} (first visit {duration(first)})")
