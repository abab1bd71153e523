"""What the browser tests share."""

import json
import re
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import parse_qs, urlsplit

from benchmarks.harness import IDLE

# Notes what is on its way between the page and the server, and holds each answer for `lag` ms.
WATCH_THE_SOCKET = """
window.traffic = { lag: 0, unanswered: false, held: 0, last: 0 };
const { addEventListener: listen, send } = WebSocket.prototype;
WebSocket.prototype.send = function (message) {
    traffic.unanswered = true;
    return send.call(this, message);
};
WebSocket.prototype.addEventListener = function (type, listener, ...rest) {
    const late = (event) => {
        traffic.unanswered = false;
        traffic.held += 1;
        setTimeout(() => {
            traffic.held -= 1;
            traffic.last = performance.now();
            listener(event);
        }, traffic.lag);
    };
    return listen.call(this, type, type === "message" ? late : listener, ...rest);
};
"""

# Half a second outlasts the pause that a slider makes before it sends a key press.
# Streamlit looks idle just before the rerun that brings the ratio's other stops.
SETTLED = """([idle, since]) =>
    !traffic.unanswered && !traffic.held
    && performance.now() - Math.max(since, traffic.last) > 500
    && document.querySelector(idle)
    && !document.querySelector("[data-testid=stSkeleton], .live:empty")
    && !document.querySelector(".live")?.text?.includes("Working out ratio")
    && !document.getAnimations().some((animation) => animation.effect.target.matches("details"))
"""


# Streamlit catches a script's or a component's error and draws it, so the browser reports none.
WATCH_FOR_ERRORS = """
new MutationObserver(() => {
    for (const box of document.querySelectorAll("[data-testid=stException], [role=alert]")) {
        if (box.dataset.testid === "stException" || box.textContent.includes("BidiComponent")) {
            if (!box.reported) reportError(new Error(box.textContent));
            box.reported = true;
        }
    }
}).observe(document, { childList: true, subtree: true });
"""
FAULTS = []
"""What has gone wrong on any page in the test under way."""


def new_page(browser, **options):
    page = browser.new_page(**{"viewport": {"width": 1280, "height": 720}, **options})
    page.add_init_script(WATCH_THE_SOCKET)
    page.add_init_script(WATCH_FOR_ERRORS)
    page.on("pageerror", lambda error: FAULTS.append(f"{error.message} {error.stack}"))
    page.on("dialog", lambda dialog: FAULTS.append(dialog.message))
    return page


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
    settle(page)  # until then, the box that took the last files may stand beside the new one
    page.locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "text/csv", "buffer": data} for name, data in files.items()]
    )


def delay_the_server(page, milliseconds):
    """Let the page finish. Until the next visit, every answer then arrives this much later."""
    settle(page)
    page.evaluate("lag => { traffic.lag = lag }", milliseconds)


def settle(page):
    """Until the server has answered everything, every widget has loaded and no expander moves."""
    page.wait_for_function(SETTLED, arg=[IDLE, page.evaluate("performance.now()")], polling=50)


def card(page, file):
    """By name, since the cards appear one by one and the last so far may not be the last."""
    title = page.locator("strong").get_by_text(file, exact=True)
    return title.locator("xpath=ancestor::*[@data-testid='stVerticalBlock'][1]")


def choose(page, label, option, within=None):
    """A menu shuts if anything around it scrolls, so the page must be still before it is opened."""
    menu = (within or page).get_by_role("combobox", name=label)
    settle(page)  # an expander that is still opening would carry the menu out of view again
    menu.scroll_into_view_if_needed()
    settle(page)
    menu.click()
    page.get_by_role("option", name=option, exact=True).click()


def downloaded_rule(page):
    settle(page)
    with page.expect_download() as download:
        page.get_by_text("Download the rule").click()
    return json.loads(download.value.path().read_text())


def plotted(page):
    """What the first chart has drawn, as the outlines of its bars, lines and dots."""
    marks = page.locator(".plot").first.locator(".cartesianlayer path, .shapelayer path")
    return marks.evaluate_all("paths => paths.map(path => path.getAttribute('d')).join()")


def drag_to(page, name, place):
    """Move the mouse to this share of a slider's width."""
    box = page.get_by_role("slider", name=name).bounding_box()
    page.mouse.move(box["x"] + box["width"] * place, box["y"] + box["height"] / 2, steps=3)


def smallest_chart_text(page):
    """In pixels on the screen, whatever scales it."""
    return page.locator(".main-svg text").evaluate_all(
        """texts => Math.min(...texts.filter(text => text.getBBox().width).map(text => {
            const { a, b } = text.getScreenCTM();
            return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
        }))"""
    )


def handshake(running, host):
    """The status with which a server answers a page that reached it under this name."""
    port = urlsplit(running.url).port
    headers = {
        "Host": f"{host}:{port}",
        "Origin": f"http://{host}:{port}",
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    }
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", "/_stcore/stream", headers=headers)
        return connection.getresponse().status
