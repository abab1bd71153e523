"""`python -m benchmarks.screenshots` regenerates `docs/images`, training what the cache lacks."""

import io
import subprocess
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page

from benchmarks.harness import LONGTAIL, chromium, dashboard, serving, visit_at_rest
from longtail.store.location import default_root

IMAGES = Path(__file__).parents[1] / "docs" / "images"
PAGES = {"ranking": "/ranking", "threshold": "/threshold?dataset=odd-even&remedies=plain&goal=f1"}


def film_the_ratio(page: Page) -> None:
    """A frame for each stop, with the mouse held down, and then one for each remedy."""
    stops = page.locator(".marks span").all()
    boxes = [box for stop in stops if (box := stop.bounding_box())]
    frames = []
    for box in boxes:
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        if not frames:
            page.mouse.down()
        page.wait_for_timeout(300)
        frames.append(Image.open(io.BytesIO(page.screenshot())))
    page.mouse.up()
    # It starts at the default ratio, for a reader that shows only the first frame.
    start = [stop.inner_text() for stop in stops].index("100")
    first, *rest = frames[start:] + frames[:start] + frames[start : start + 1]
    stops[start].click(force=True)
    for remedy in page.locator(".picker button").all()[1:]:
        remedy.click()
        page.wait_for_timeout(1000)
        rest.append(Image.open(io.BytesIO(page.screenshot())))
    pauses = [2500] + [700] * len(rest)
    first.save(IMAGES / "ratio.gif", save_all=True, append_images=rest, duration=pauses, loop=0)


def main() -> None:
    subprocess.run([*LONGTAIL, "prepare"], check=True)
    with serving(dashboard("--no-train"), default_root()) as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        for name, address in PAGES.items():
            visit_at_rest(page, server.url + address)
            page.screenshot(path=IMAGES / f"{name}.png")
        visit_at_rest(page, server.url)
        film_the_ratio(page)


if __name__ == "__main__":
    main()
