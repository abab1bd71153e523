"""`python -m benchmarks.screenshots` regenerates `docs/images`, training what the cache lacks."""

import subprocess
from pathlib import Path

from benchmarks.harness import LONGTAIL, chromium, dashboard, serving, visit
from longtail.experiments.store import default_root

IMAGES = Path(__file__).parents[1] / "docs" / "images"
PAGES = {"accuracy": "/", "ranking": "/ranking", "threshold": "/threshold?dataset=odd-even&goal=f1"}


def main() -> None:
    for dataset in ("shapes", "odd-even"):
        subprocess.run([*LONGTAIL, "train", "--dataset", dataset], check=True)
    with serving(dashboard("--no-train"), default_root()) as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        for name, address in PAGES.items():
            visit(page, server.url + address)
            page.wait_for_selector(".main-svg")
            page.wait_for_timeout(2000)  # fonts and fades
            page.screenshot(path=IMAGES / f"{name}.png")


if __name__ == "__main__":
    main()
