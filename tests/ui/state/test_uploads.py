"""Uploading files and correcting their reading, in a browser."""

import re
import sys

import pytest
from browsing import answer, card, choose, click, downloaded_rule, new_page, query, settle, upload
from playwright.sync_api import expect

from benchmarks.harness import dashboard, serving, visit
from longtail.examples.files import EXAMPLE_SETS

FRAUD = EXAMPLE_SETS[0].files()
BROKEN = {"broken.csv": b"actual,p_fraud\nok,0.1\nfraud,oops\nok,0.3\n"}


def only(*names):
    return {f"{name}.csv": FRAUD[f"{name}.csv"] for name in names}


@pytest.mark.journey
def test_upload_two_files_switch_the_metric_and_download_the_rule(server, page, browser, prepared):
    files = only("forest", "rebalanced-net")
    cached = set(prepared.iterdir())
    visit(page, f"{server.url}/models")
    upload(page, files | BROKEN)
    expect(page.get_by_test_id("stAlert").last).to_contain_text(
        re.compile("broken.csv, row 3.*oops")
    )
    click(page, "See who wins, metric by metric")
    expect(answer(page)).to_contain_text(re.compile("^rebalanced-net wins on balanced accuracy"))
    click(page, "Accuracy")
    expect(page.locator("h1")).to_have_text("What does accuracy hide?")
    click(page, "Who wins")
    click(page, "F1")
    expect(answer(page)).to_contain_text("forest leads on F1")
    expect(answer(page)).to_contain_text("its own best threshold, rebalanced-net leads")
    click(page, "Best F1")
    expect(answer(page)).to_contain_text(re.compile("^rebalanced-net .* on F1"))
    rule = downloaded_rule(page)
    assert (rule["model"], rule["positive"]) == ("rebalanced-net", ["fraud"])
    assert f"{rule['threshold']:.4g}" in answer(page).inner_text()
    assert set(prepared.iterdir()) == cached

    # The same link, opened by somebody else, asks for the files and then shows the same view.
    shown, link = answer(page).inner_text(), page.evaluate("location.href")
    other = new_page(browser)
    visit(other, link)
    expect(answer(other)).to_contain_text("Upload 'forest.csv' and 'rebalanced-net.csv'")
    upload(other, files)
    expect(answer(other)).to_have_text(shown, use_inner_text=True)
    other.close()


def test_corrections_reach_every_page_and_outlive_a_reload(server, page):
    visit(page, f"{server.url}/models")
    upload(page, only("linear", "forest"))
    forest = card(page, "forest.csv")
    expect(forest).to_contain_text(re.compile(r"fraud\s*score is for"))
    forest.get_by_text("Correct the reading").click()
    choose(page, "Positive class", "ok", within=forest)
    expect(page.get_by_text("Positive: ok.")).to_be_visible()
    choose(page, "Kind", "logit", within=forest)
    settle(page)
    assert query(page)["kind.forest.csv"] == ["logit"]
    verdict = answer(page).inner_text()

    page.reload()
    expect(answer(page)).to_contain_text("Upload 'linear.csv' and 'forest.csv'")
    upload(page, only("forest"))
    expect(answer(page)).to_contain_text("Upload 'linear.csv' to see")
    assert query(page)["files"] == ["linear.csv", "forest.csv"]
    upload(page, only("linear"))
    expect(answer(page)).to_have_text(verdict, use_inner_text=True)

    click(page, "More")
    click(page, "Can the scores be trusted?")
    choose(page, "Model on this page", "forest")
    expect(answer(page)).to_contain_text("The forest model gives probabilities")
    rule = downloaded_rule(page)
    assert (rule["positive"], rule["kind"]) == (["ok"], "logit")


def test_choosing_a_threshold_opens_the_model_that_leads_now(server, page):
    visit(page, f"{server.url}/models")
    upload(page, only("linear", "forest"))
    click(page, "Choose a threshold")
    assert downloaded_rule(page)["model"] == "forest"
    page.get_by_text("Which model is best for this goal?").click()
    expect(page.get_by_text("No threshold here is tuned")).to_be_visible()
    settle(page)
    expect(page.get_by_role("button", name="Clear", exact=True)).to_have_count(0)
    click(page, "Your models")
    expect(page.locator("h1")).to_have_text("Which of your models should ship?")
    upload(page, only("rebalanced-net"))
    expect(answer(page)).to_contain_text("rebalanced-net wins")
    click(page, "Choose a threshold")
    assert downloaded_rule(page)["model"] == "rebalanced-net"


def test_a_bad_upload_leaves_the_shared_models_and_counts_go_with_their_files(page, tmp_path):
    (tmp_path / "linear.csv").write_bytes(FRAUD["linear.csv"])
    with serving(dashboard("--no-train", tmp_path / "linear.csv"), tmp_path) as running:
        visit(page, f"{running.url}/models?counts=fraud=1,ok=9&deployment=uniform")
        settle(page)
        verdict, link = answer(page).inner_text(), query(page)
        upload(page, BROKEN)
        expect(page.get_by_test_id("stAlert")).to_contain_text("oops")
        assert (answer(page).inner_text(), query(page)) == (verdict, link)

        upload(page, only("forest"))
        expect(answer(page)).to_contain_text("forest scores")
        assert "counts" not in query(page)
        for place in range(2):
            page.get_by_role("textbox").nth(place).fill("5")
            page.keyboard.press("Enter")
        expect(page.get_by_text("Clear the counts")).to_be_visible()
        card(page, "forest.csv").get_by_role("button", name="Remove").click()
        expect(answer(page)).to_have_text(verdict, use_inner_text=True)
        assert query(page) == link | {"dataset": ["files"]}
        upload(page, only("rebalanced-net"))
        expect(answer(page)).to_contain_text("rebalanced-net scores")
        assert "counts" not in query(page)


@pytest.mark.journey
def test_a_file_that_is_replaced_keeps_its_corrections_counts_and_prices(server, page):
    link = "dataset=uploads&files=forest.csv&kind.forest.csv=logit&counts=fraud=1,ok=9"
    visit(page, f"{server.url}/models?{link}&rebalanced=forest&goal=cost&miss=amount")
    upload(page, only("forest"))
    expect(answer(page)).to_contain_text("on cost")
    before = query(page)
    card(page, "forest.csv").get_by_role("button", name="Remove").click()
    expect(answer(page)).to_contain_text("Drop in")
    upload(page, {"forest.csv": FRAUD["linear.csv"]})
    expect(answer(page)).to_contain_text("on cost")
    settle(page)
    assert query(page) == before

    upload(page, only("forest"))
    expect(answer(page)).to_contain_text("forest (2)")
    assert query(page)["kind.forest (2).csv"] == ["logit"]


def test_a_page_names_its_own_controls_and_its_commands_can_be_pasted(server, page):
    visit(page, f"{server.url}/models")
    upload(page, {"two.csv": b"sex,ill,p\nm,yes,0.1\nf,no,0.8\nm,no,0.3\n"})
    expect(page.get_by_text("give them with 'True classes from'.")).to_be_in_viewport()
    choose(page, "Your answer", "Truth column: ill (no and yes)")
    expect(page.get_by_text("clearly worse than chance")).to_be_in_viewport()
    choose(page, "Your answer", "Score is for: no (yes)")
    expect(answer(page)).to_contain_text("two scores")
    click(page, "More")
    click(page, "What would help the tail?")
    expect(page.get_by_test_id("stAlert")).to_contain_text("This page trains")
    assert page.get_by_test_id("stAlert").inner_text().endswith("longtail app --dataset PATH")


# A server with room for one upload, which may make no temporary file for it.
CRAMPED = """
import tempfile
from longtail.cli import main
from longtail.ui.state import budget

budget.memory_for = lambda table: budget.VISITOR_BYTES
budget.SERVER_BYTES = budget.VISITOR_BYTES
tempfile.SpooledTemporaryFile.rollover = None
main()
"""


def test_a_large_upload_is_held_once_in_memory_until_its_room_is_needed(browser, page, tmp_path):
    large = {"large.csv": b"y,p\n" + b"0,0.25\n1,0.75\n" * 100_000}
    command = dashboard("--no-train", program=[sys.executable, "-c", CRAMPED])
    with serving(command, tmp_path) as running:
        first = new_page(browser)
        visit(first, f"{running.url}/models")
        upload(first, large)
        expect(answer(first)).to_contain_text("large scores")
        metrics = first.request.get(f"{running.url}/_stcore/metrics")
        assert metrics.ok
        assert "UploadedFileManager" not in metrics.text()

        visit(page, f"{running.url}/models")
        upload(page, only("linear"))
        expect(page.get_by_test_id("stAlert")).to_contain_text("memory for uploads is full")
        first.close()
        upload(page, only("linear"))
        expect(answer(page)).to_contain_text("linear scores")
        assert "Traceback" not in running.log


# A server that says, each time that it collects garbage, how many sets of predictions are left.
COUNTING = """
import gc
from longtail.cli import main
from longtail.predictions import Predictions
from longtail.ui.state import budget, server

def count():
    print("held:", sum(type(each) is Predictions for each in gc.get_objects()), flush=True)

budget.return_freed_memory, server.COLLECT_EVERY = count, 0.5
main()
"""


def held_now(running, page):
    reports = running.log.count("held:")
    while running.log.count("held:") < reports + 2 and running.process.poll() is None:
        page.wait_for_timeout(100)
    return int(re.findall(r"held: (\d+)", running.log)[-1])


def test_nothing_on_the_server_holds_a_removed_file(page, tmp_path):
    command = dashboard("--no-train", program=[sys.executable, "-c", COUNTING])
    with serving(command, tmp_path) as running:
        visit(page, f"{running.url}/models")
        upload(page, only("linear"))
        expect(answer(page)).to_contain_text("linear scores")
        for title in ("Threshold", "Who wins", "Prior", "Your models"):
            click(page, title)
            settle(page)
        assert held_now(running, page) > 0
        card(page, "linear.csv").get_by_role("button", name="Remove").click()
        settle(page)
        assert held_now(running, page) == 0


def test_a_closed_tabs_uploads_go_when_its_time_is_up(browser, page, tmp_path, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", "0")
    command = dashboard("--no-train", program=[sys.executable, "-c", COUNTING])
    with serving(command, tmp_path) as running:
        tab = new_page(browser)
        visit(tab, f"{running.url}/models")
        upload(tab, only("linear"))
        expect(answer(tab)).to_contain_text("linear scores")
        tab.close()
        assert any(held_now(running, page) == 0 for _ in range(20))
