"""The dashboard in a real browser, served from an installed wheel."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import psutil
import pytest
from playwright.sync_api import expect
from support import TINY_OPTIONS, run_cli, wait_until

from benchmarks.harness import IDLE, chromium, dashboard, find_chromium, serving, visit
from longtail.teaching.examples import EXAMPLE_SETS
from longtail.teaching.lessons import load_lesson

ROOT = Path(__file__).parents[2]
HOSTILE = [
    "__background__",
    "![x](http://127.0.0.1:9/x.png)",
    "<img src=x onerror=alert(1)>",
    "고양이",
]
expect.set_options(timeout=40_000)


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        assert not os.environ.get("CI"), "CI must have Chromium"
        pytest.skip("Chromium is not on PATH, and LONGTAIL_CHROMIUM is not set")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The command of a freshly built wheel, which borrows this environment's dependencies."""
    target = tmp_path_factory.mktemp("site")
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
    ]
    subprocess.run([*pip, "--target", target, ROOT], check=True, capture_output=True)
    assert (target / "longtail/_app/.streamlit/config.toml").is_file()
    return ("env", f"PYTHONPATH={target}", str(target / "bin/longtail"))


@pytest.fixture(scope="module")
def server(browser, installed, prepared, tmp_path_factory):
    command = dashboard("--no-train", *TINY_OPTIONS, program=installed)
    with serving(command, prepared, tmp_path_factory.mktemp("elsewhere")) as running:
        yield running
        assert "Traceback" not in running.log


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 720})
    page, faults, hosts = context.new_page(), [], set()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
    yield page
    expect(page.get_by_test_id("stException")).to_have_count(0)
    context.close()
    assert not faults
    assert {host for host in hosts if not re.fullmatch(r"(127\.0\.0\.1:\d{4,5})?", host)} == set()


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


def test_a_deep_link_opens_on_a_new_server_and_its_controls_follow_to_other_pages(server, page):
    visit(page, f"{server.url}/ranking?ratio=20&remedies=plain,post-hoc&metric=accuracy")
    expect(answer(page)).to_contain_text("on accuracy")
    click(page, "Macro F1")
    expect(answer(page)).to_contain_text("on macro F1")
    click(page, "Remedies")
    expect(page.locator("h1")).to_have_text("Which remedy works?")
    expect(answer(page)).to_contain_text("On macro F1")
    assert query(page) == {"ratio": ["20"], "remedies": ["plain,post-hoc"], "metric": ["macro_f1"]}


@pytest.mark.parametrize(
    "path",
    ["", "remedies", "ranking", "prior", "threshold", "tail", "calibration", "boundary", "metrics"],
)
def test_question_answer_and_chart_fit_a_projector(server, page, path):
    visit(page, f"{server.url}/{path}")
    expect(answer(page)).to_contain_text(re.compile(r"\d|nothing|None"))
    picture = page.locator('.bars:visible, [data-testid="stPlotlyChart"]').first
    expect(picture).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize(("width", "height"), [(1920, 1080), (390, 844)])
def test_a_scaled_chart_fills_its_place_and_is_not_cropped(server, page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    visit(page, server.url)
    place, plot = page.locator(".st-key-chart-main"), page.locator(".main-svg").first
    wait_until(lambda: plot.bounding_box() == pytest.approx(place.bounding_box(), abs=2), 20)
    assert place.bounding_box()["width"] > 0.7 * width


@pytest.mark.parametrize(
    ("path", "name"), [("threshold", "threshold"), ("prior", "tau"), ("boundary", "tau")]
)
def test_numbers_follow_the_hand_and_the_link_catches_up_on_release(server, page, path, name):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    visit(page, f"{server.url}/{path}")
    slider = page.locator(".live input")
    expect(answer(page)).not_to_be_empty()
    before, box = answer(page).inner_text(), slider.bounding_box()
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + box["width"] * 0.5, middle)
    page.mouse.down()
    frames = len(sent)
    page.mouse.move(box["x"] + box["width"] * 0.35, middle, steps=5)
    dragged = answer(page).inner_text()
    assert dragged != before
    assert len(sent) == frames and name not in query(page)

    page.mouse.up()
    (released,) = wait_until(lambda: query(page).get(name))
    page.wait_for_selector(IDLE)
    slider.press("ArrowRight")
    wait_until(lambda: float(query(page)[name][0]) > float(released))
    visit(page, f"{server.url}/{path}?{name}={released}")
    expect(answer(page)).to_have_text(dragged)


def test_a_clicker_walks_the_whole_lesson_with_nothing_left_to_train(server, page):
    visit(page, f"{server.url}/lesson")
    press(page, "PageDown")
    for number, step in enumerate(load_lesson(), 1):
        expect(page.locator("p.question")).to_have_text(step.question)
        page.wait_for_selector(IDLE)
        expect(page.locator('p.answer, .live, [data-testid="stPlotlyChart"]')).to_have_count(0)
        press(page, "PageDown")
        expect(page.locator("p.takeaway").first).to_have_text(step.takeaway)
        expect(answer(page)).to_be_visible()
        page.wait_for_selector(IDLE)
        assert "{" not in answer(page).inner_text()
        expect(page.get_by_text("does not train")).to_have_count(0)
        assert query(page)["step"] == [str(number)]
        if number == 2:
            press(page, "PageUp")
            expect(page.locator("p.question")).to_have_text(step.question)
            press(page, "ArrowRight")
            expect(page.locator("p.takeaway").first).to_have_text(step.takeaway)
        press(page, "PageDown")
    expect(page.get_by_text("Start the lesson")).to_be_visible()


def test_upload_two_files_switch_the_metric_and_download_the_rule(server, page, browser, prepared):
    files = {name: data for name, data in EXAMPLE_SETS[0].files().items() if name != "linear.csv"}
    cached = set(prepared.iterdir())
    visit(page, f"{server.url}/models")
    upload(page, {**files, "broken.csv": b"actual,p_fraud\nok,0.1\nfraud,oops\nok,0.3\n"})
    expect(page.get_by_test_id("stAlert")).to_contain_text(re.compile("broken.csv, row 3.*oops"))
    click(page, "See who wins, metric by metric")
    expect(answer(page)).to_contain_text(re.compile("^rebalanced-net wins on balanced accuracy"))
    click(page, "Accuracy")
    expect(page.locator("h1")).to_have_text("What does accuracy hide?")
    click(page, "Who wins")
    click(page, "F1")
    expect(answer(page)).to_contain_text(re.compile("^forest .* on F1"))
    expect(page.get_by_text("Tuning changes the winner")).to_be_visible()
    click(page, "Best F1")
    expect(answer(page)).to_contain_text(re.compile("^rebalanced-net .* on F1"))
    page.wait_for_selector(IDLE)
    with page.expect_download() as download:
        page.get_by_text("Download the rule").click()
    rule = json.loads(download.value.path().read_text())
    assert (rule["model"], rule["positive"]) == ("rebalanced-net", ["fraud"])
    assert f"{rule['threshold']:.4g}" in answer(page).inner_text()
    assert set(prepared.iterdir()) == cached

    # The same link, opened by somebody else, asks for the files and then shows the same view.
    shown, link = answer(page).inner_text(), page.evaluate("location.href")
    other = browser.new_page()
    visit(other, link)
    expect(answer(other)).to_contain_text("Upload 'forest.csv' and 'rebalanced-net.csv'")
    upload(other, files)
    expect(answer(other)).to_have_text(shown)
    other.close()


def test_names_stay_text_on_every_page(server, page):
    rows = [
        [HOSTILE[i % 4], *(0.7 if j == (i + (i % 5 == 0)) % 4 else 0.1 for j in range(4))]
        for i in range(20)
    ]
    data = "\n".join(",".join(map(str, row)) for row in [["label", *HOSTILE], *rows]).encode()
    visit(page, f"{server.url}/models")
    upload(page, {"<b>one *x*.csv": data, "[two](x) :smile:.csv": data})
    expect(answer(page)).to_contain_text("<b>one *x* and [two](x) :smile: tie")
    for title in ("Accuracy", "Remedies", "Who wins", "Threshold"):
        click(page, title)
        expect(page.get_by_test_id("stAlert").first).to_contain_text("Too few")
        if title != "Threshold":
            for name in (HOSTILE[0], HOSTILE[2], HOSTILE[3]):
                expect(page.get_by_test_id("stAlert").first).to_contain_text(name)
        expect(page.locator('[data-testid="stMain"] img')).to_have_count(0)


def test_the_web_page_report_works_offline(page, tmp_path):
    for name, data in EXAMPLE_SETS[0].files().items():
        (tmp_path / name).write_bytes(data)
    (tmp_path / "linear.csv").rename(tmp_path / "<img src=x onerror=alert(1)>.csv")
    report = tmp_path / "report.html"
    assert (
        run_cli(
            "report", *tmp_path.glob("*.csv"), "--format", "html", "--output", report
        ).returncode
        == 0
    )
    page.context.set_offline(True)
    page.goto(report.as_uri())
    verdict = page.locator("#verdict")
    expect(verdict).to_contain_text(re.compile("^rebalanced-net wins on balanced accuracy"))
    page.get_by_role("button", name="F1", exact=True).click()
    expect(verdict).to_contain_text(re.compile("^forest"))
    for _ in range(40):
        page.locator("#threshold").press("ArrowRight")
    expected = json.loads(
        run_cli(
            "report", tmp_path / "rebalanced-net.csv", "--threshold", 0.9, "--format", "json"
        ).stdout
    )
    f1 = expected["models"][0]["metrics"]["f1"]
    expect(verdict).to_have_text(
        f"At a shared threshold of 0.9, rebalanced-net is first on F1 with {f1:.1%}."
    )
    expect(page.locator("img")).to_have_count(0)


def test_an_empty_cache_trains_by_itself_and_the_worker_ends_with_the_server(page, tmp_path):
    options = ("--server.headless=true", "--server.port={port}")
    with serving(
        [sys.executable, "-m", "streamlit", "run", ROOT / "app.py", *options],
        tmp_path / "runs",
        tmp_path,
    ) as running:
        server = psutil.Process(running.process.pid)
        listening = {c.laddr.ip for c in server.net_connections() if c.status == "LISTEN"}
        assert listening == {"127.0.0.1"}
        visit(page, f"{running.url}/?remedies=plain")
        expect(answer(page)).to_contain_text(
            re.compile(r"plain (is learning|model is)"), timeout=120_000
        )
        expect(answer(page)).to_contain_text("rarest classes", timeout=180_000)
        expect(page.get_by_text(re.compile(r"\d of 5 seeds so far"))).to_be_visible()

        page.reload()
        expect(page.get_by_text(re.compile(r"\d of 5 runs ready"))).to_be_visible()
        page.get_by_text("Pause training").click()
        expect(page.get_by_text("Resume training")).to_be_visible()
        page.reload()
        expect(page.get_by_text("Resume training")).to_be_visible()

        assert not any("libtorch" in mapped.path for mapped in server.memory_maps())
        (worker,) = server.children()
        page.goto("about:blank")
        server.kill()
        wait_until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
