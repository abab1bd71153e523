"""How long a frame takes while a control is dragged, and what a first visit transfers."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.caches import SHORT, full_cache
from benchmarks.harness import IDLE, ONE_SLIDER, chromium, dashboard, serving, visit, visit_at_rest
from benchmarks.rows import Row, within
from benchmarks.sliders import OWN, PLACES, RATIO, SIDEBAR, redraw_times

CONTROLS = (
    ("", "ratio"),
    ("remedies", "ratio"),
    ("ranking", "ratio"),
    ("threshold", "threshold"),
    ("prior", "τ"),
    ("boundary", "τ"),
    ("boundary?remedy=smote", "τ"),
)
MOST = 0.3
"""Of the time that the baseline takes after its slider is released."""
PROJECTOR = {"width": 1280, "height": 720}
# A task that is queued from an animation frame runs once that frame has been painted.
WATCH = """() => {
    window.times = [];
    let moved = 0;
    for (const type of ["pointermove", "pointerup"]) {
        addEventListener(type, () => (moved = performance.now()), true);
    }
    new MutationObserver(() => {
        const start = moved;
        moved = 0;
        const painted = () => times.push(performance.now() - start);
        if (start) requestAnimationFrame(() => setTimeout(painted));
    }).observe(document.querySelector(".speech:not([hidden]) .sentence"), { childList: true });
}"""
WATCH_ROWS = """() => {
    window.times = [];
    const frame = () => {
        if (document.querySelector(".plot").getAnimations({ subtree: true }).length) {
            times.push(performance.now());
        }
        requestAnimationFrame(frame);
    };
    frame();
}"""


def picking_time(page: Page, address: str) -> float:
    """From a click on a remedy to the paint that shows it: the median of 21."""
    visit_at_rest(page, address)
    boxes = [box for each in page.locator(".picker button").all() if (box := each.bounding_box())]
    page.evaluate(WATCH)
    for box in boxes[::-1] * 3:
        # By the mouse, since Playwright's own click runs checks in the page.
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.wait_for_timeout(1000)
    return float(median(page.evaluate("times"))) / 1000


def frame_time(page: Page, address: str, control: str) -> float:
    """From a move of the held pointer to the paint that shows its stop: the median of 54."""
    visit_at_rest(page, address)
    box = page.locator(control).first.bounding_box()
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
    visit_at_rest(page, address)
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
            on_release = redraw_times(page, server.url, SIDEBAR)[1]

        def row(work: str, seconds: float) -> Row:
            return within(work, seconds, on_release, MOST)

        with serving(dashboard("--no-train", "--steps", SHORT.steps), cache) as server:
            for path in ("", "ranking", "threshold"):
                ours = first_load(browser, f"{server.url}/{path}")
                sizes = f"{ours:.2f} MB", f"{plain_load:.2f} MB"
                yield Row(f"First load of `/{path}`", *sizes, target="< 3 MB", met=ours < 3)
            for path, name in CONTROLS:
                control = RATIO if name == "ratio" else OWN
                seconds = frame_time(page, f"{server.url}/{path}", control)
                yield row(f"A frame of `/{path}`, {name}", seconds)
            yield row("A frame of `/`, remedy", picking_time(page, server.url))
            yield row("A frame of `/ranking`, rows", sliding_time(page, f"{server.url}/ranking"))
