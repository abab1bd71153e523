"""How long a frame takes while a control is dragged, and what a first visit transfers."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.caches import SHORT, full_cache
from benchmarks.harness import IDLE, ONE_SLIDER, chromium, dashboard, serving, visit
from benchmarks.rows import Row, duration
from benchmarks.sliders import LIVE, PLACES, SIDEBAR, redraw_times

CONTROLS = (
    ("", "ratio"),
    ("remedies", "ratio"),
    ("threshold", "threshold"),
    ("prior", "τ"),
    ("boundary", "τ"),
    ("boundary?remedy=smote", "τ"),
)
PROJECTOR = {"width": 1280, "height": 720}
# A task that is queued from an animation frame runs once that frame has been painted.
WATCH = """() => {
    window.times = [];
    let moved = 0;
    addEventListener("pointermove", () => (moved = performance.now()), true);
    new MutationObserver(() => {
        const start = moved;
        requestAnimationFrame(() => setTimeout(() => times.push(performance.now() - start)));
    }).observe(document.querySelector(".sentence"), { childList: true });
}"""
WATCH_ROWS = """() => {
    window.times = [];
    document.querySelector(".plot").on("plotly_react", () => times.push(performance.now()));
}"""


def frame_time(page: Page, address: str) -> float:
    """From a move of the held pointer to the paint that shows its stop: the median of 54."""
    visit(page, address)
    page.wait_for_timeout(2000)
    box = page.locator(LIVE).first.bounding_box()
    assert box
    height = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + box["width"] / 2, height)
    page.mouse.down()
    page.evaluate(WATCH)
    for place in PLACES * 6:
        page.mouse.move(box["x"] + box["width"] * place, height)
        page.wait_for_timeout(150)
    times = page.evaluate("times")
    page.mouse.up()
    assert len(times) > 45, "the page did not follow the pointer"
    return float(median(times)) / 1000


def sliding_time(page: Page, address: str) -> float:
    """From one frame to the next, while the ranking's rows slide."""
    visit(page, address)
    page.wait_for_timeout(2000)
    page.evaluate(WATCH_ROWS)
    gaps = []
    for metric in ("Accuracy", "Tail accuracy") * 3:
        page.get_by_text(metric, exact=True).and_(page.locator("button *")).first.click()
        page.wait_for_timeout(3000)
        times = page.evaluate("times.splice(0)")
        gaps += [later - earlier for earlier, later in pairwise(times)]
    return float(median(gaps)) / 1000


def first_load(browser: Browser, address: str) -> float:
    """Megabytes over HTTP and the websocket, with an empty browser cache."""
    page, requests, messages = browser.new_page(viewport=PROJECTOR), [], []
    page.on("requestfinished", lambda request: requests.append(request))
    page.on("websocket", lambda socket: socket.on("framereceived", lambda m: messages.append(m)))
    visit(page, address)
    page.wait_for_selector(f"{IDLE} .main-svg")
    page.wait_for_timeout(3000)
    sizes = [request.sizes() for request in requests if request.url.startswith("http")]
    page.close()
    fetched = sum(size["responseBodySize"] + size["responseHeadersSize"] for size in sizes)
    return (fetched + sum(map(len, messages))) / 1e6


def measure(scratch: Path) -> Iterator[Row]:
    cache = full_cache(scratch)
    with chromium() as browser:
        page = browser.new_page(viewport=PROJECTOR)
        with serving(ONE_SLIDER, cache, scratch) as server:
            plain_load = first_load(browser, server.url)
            on_release = f"{duration(redraw_times(page, server.url, SIDEBAR)[1])}, on release"

        def row(work: str, seconds: float) -> Row:
            return Row(work, duration(seconds), on_release, target="< 50 ms", met=seconds < 0.05)

        with serving(dashboard("--no-train", "--steps", SHORT.steps), cache) as server:
            for path in ("", "ranking", "threshold"):
                ours = first_load(browser, f"{server.url}/{path}")
                sizes = f"{ours:.2f} MB", f"{plain_load:.2f} MB"
                yield Row(f"First load of `/{path}`", *sizes, target="< 3 MB", met=ours < 3)
            for path, name in CONTROLS:
                yield row(f"A frame of `/{path}`, {name}", frame_time(page, f"{server.url}/{path}"))
            yield row("A frame of `/ranking`, rows", sliding_time(page, f"{server.url}/ranking"))
