"""The dashboard in a real browser, served from an installed wheel."""

import json
import re
import sys

import psutil
import pytest
from browsing import answer, choose, click, handshake, query, settle, upload
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from support import ROOT, run_cli, wait_until

from benchmarks.harness import dashboard, serving, visit
from longtail.examples.files import EXAMPLE_SETS
from longtail.version import VERSION
from longtail.views.catalogue import PAGES

HOSTILE = [
    "__background__",
    "![x](http://127.0.0.1:9/x.png)",
    "<img src=x onerror=alert(1)>",
    "고양이 :smile: a -> b -- c",
]


@pytest.mark.journey
def test_a_deep_link_opens_on_a_new_server_and_its_controls_follow_to_other_pages(server, page):
    visit(page, f"{server.url}/ranking?ratio=20&remedies=plain,post-hoc&metric=accuracy")
    expect(answer(page)).to_contain_text("on accuracy")
    click(page, "Macro F1")
    expect(answer(page)).to_contain_text("on macro F1")
    click(page, "Remedies")
    expect(page.locator("h1")).to_have_text("Which remedy works?")
    expect(answer(page)).to_contain_text("On macro F1")
    assert query(page) == {"ratio": ["20"], "remedies": ["plain,post-hoc"], "metric": ["macro_f1"]}


def test_a_redraw_never_refers_to_a_message_that_the_browser_may_have_dropped(server, page):
    received = []
    page.on("websocket", lambda ws: ws.on("framereceived", lambda frame: received.append(frame)))
    visit(page, f"{server.url}/ranking?remedies=plain,post-hoc&metric=accuracy")
    click(page, "Macro F1")
    expect(answer(page)).to_contain_text("on macro F1")
    settle(page)
    kinds = [ForwardMsg.FromString(frame).WhichOneof("type") for frame in received]
    assert kinds.count("script_finished") >= 2
    assert "ref_hash" not in kinds


@pytest.mark.journey
def test_question_answer_and_chart_fit_a_projector(server, page):
    for path in (path for path, each in PAGES.items() if each.panel):
        visit(page, f"{server.url}/{path}")
        expect(answer(page), path).to_contain_text(re.compile(r"\d|nothing|None"))
        picture = page.locator(".plot").first
        expect(picture, path).to_be_in_viewport(ratio=0.99)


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


@pytest.mark.journey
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
    verdict, shared = page.locator("#ranking .sentence"), page.locator("#shared .sentence")
    expect(verdict).to_contain_text(re.compile("^rebalanced-net wins on balanced accuracy"))
    page.get_by_role("button", name="F1", exact=True).click()
    expect(verdict).to_contain_text(
        re.compile("forest leads on F1.*On balanced accuracy, rebalanced-net led")
    )
    for _ in range(40):
        page.get_by_role("slider", name="Threshold").press("ArrowRight")
    expected = json.loads(
        run_cli(
            "report", tmp_path / "rebalanced-net.csv", "--threshold", 0.9, "--format", "json"
        ).stdout
    )
    f1 = expected["models"][0]["metrics"]["f1"]
    expect(shared).to_have_text(
        f"At a shared threshold of 0.9, rebalanced-net is first on F1 with {f1:.1%}."
    )
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator("#origin")).to_contain_text(
        re.compile(rf"on \d{{4}}-.* Longtail {VERSION}")
    )
    expect(page.locator("#origin code")).to_contain_text("--format html --output report.html")
    assert str(tmp_path) not in report.read_text(encoding="utf-8")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_failed_training_shows_in_a_lesson_whose_sidebar_is_closed(page, tmp_path):
    with serving(dashboard("--device", "cuda:99"), tmp_path / "runs") as running:
        visit(page, f"{running.url}/lesson?step=accuracy&reveal=1")
        cause = page.get_by_role("alert").filter(has_text="cuda:99 is not available")
        expect(cause).to_be_in_viewport()
        expect(page.get_by_role("button", name="Try again")).to_be_in_viewport()


def test_an_empty_cache_trains_by_itself_and_the_workers_end_with_the_server(page, tmp_path):
    options = ("--server.headless=true", "--server.port={port}")
    with serving(
        [sys.executable, "-m", "streamlit", "run", ROOT / "app.py", *options],
        tmp_path / "runs",
        tmp_path,
    ) as running:
        server = psutil.Process(running.process.pid)
        listening = {c.laddr.ip for c in server.net_connections() if c.status == "LISTEN"}
        assert listening == {"127.0.0.1"}
        assert (handshake(running, "localhost"), handshake(running, "evil.example")) == (101, 403)
        visit(page, f"{running.url}/?remedies=plain")
        expect(answer(page)).to_contain_text(
            re.compile(r"No remedy.*(is learning|model is)"), timeout=120_000
        )
        expect(answer(page)).to_contain_text("rarest classes", timeout=180_000)
        expect(page.get_by_text(re.compile(r"\d of 5 seeds so far"))).to_be_visible()

        expect(page.locator(".marks .waiting")).not_to_have_count(0)

        page.reload()
        expect(page.get_by_text(re.compile(r"\d of 5 runs ready"))).to_be_visible()
        page.get_by_text("Advanced").click()
        page.get_by_text("Pause training").click()
        expect(page.get_by_text("Resume training")).to_be_visible()
        page.reload()
        expect(page.get_by_text("Resume training")).to_be_visible()

        assert not any("libtorch" in mapped.path for mapped in server.memory_maps())
        workers = server.children()
        assert workers
        page.goto("about:blank")
        server.kill()
        wait_until(lambda: all(map(has_ended, workers)))


def test_a_dot_shows_its_image_and_the_pair_outlasts_a_reload_but_not_its_dataset(server, page):
    visit(page, f"{server.url}/features")
    choose(page, "Rare class", "4-star")
    choose(page, "Remedy", "Resample")
    settle(page)
    page.reload()
    chart, picture = page.locator(".plot").first, page.locator(".picture")
    expect(chart).to_contain_text("Resample")
    settle(page)
    places = set()
    for dot in (chart.locator(".point").first, chart.locator(".point").last):
        dot.hover(force=True)
        expect(picture).to_be_in_viewport(ratio=1)
        page.wait_for_timeout(200)
        places.add(picture.evaluate("picture => picture.style.backgroundPositionX"))
    expect(chart.locator(".hovertext")).to_have_text("4-star, training row")
    assert len(places) == 2
    page.mouse.move(0, 0)
    expect(picture).to_be_hidden()
    choose(page, "Dataset", "Upright shapes")
    settle(page)
    assert query(page) == {"dataset": ["shapes-upright"], "remedy": ["resample"]}
