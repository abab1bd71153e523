"""What the browser tests share."""

import json
import re
from urllib.parse import parse_qs, urlsplit

from benchmarks.harness import IDLE

LAG = """
const listen = WebSocket.prototype.addEventListener;
WebSocket.prototype.addEventListener = function (type, listener, ...rest) {
    const late = (event) => setTimeout(() => listener(event), window.lag ?? 0);
    return listen.call(this, type, type === "message" ? late : listener, ...rest);
};
"""


def answer(page):
    return page.locator("p.answer, p.sentence:visible").first


def query(page):
    return parse_qs(urlsplit(page.evaluate("location.href")).query, keep_blank_values=True)


def click(page, name):
    page.wait_for_selector(IDLE)
    page.locator("button, a").filter(has_text=re.compile(f"^{re.escape(name)}$")).first.click()


def press(page, key):
    page.wait_for_selector(IDLE)
    page.wait_for_function("Boolean(window.longtailKeys)")
    page.keyboard.press(key)


def upload(page, files):
    page.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "text/csv", "buffer": data} for name, data in files.items()]
    )


def delay_the_server(page, milliseconds):
    """Call before the first visit. Every answer from the server then arrives this much later."""
    page.add_init_script(f"{LAG} window.lag = {milliseconds};")


def settle(page):
    """Until the server has had nothing to say for a while."""
    quiet = 0
    while quiet < page.evaluate("window.lag ?? 0") + 500:
        page.wait_for_timeout(100)
        quiet = quiet + 100 if page.locator(IDLE).count() else 0


def choose(page, label, option, place=0):
    page.get_by_role("combobox", name=label).nth(place).click()
    page.get_by_role("option", name=option, exact=True).click()


def downloaded_rule(page):
    settle(page)
    with page.expect_download() as download:
        page.get_by_text("Download the rule").click()
    return json.loads(download.value.path().read_text())
