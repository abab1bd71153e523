"""Controls in a browser, with the server's answers arriving late."""

import re

import pytest
from browsing import choose, click, delay_the_server, downloaded_rule, query, settle
from playwright.sync_api import expect

from benchmarks.harness import visit


def numbers(page, parameter):
    return [float(pair.rpartition("=")[2]) for pair in query(page)[parameter][0].split(",")]


def type_into(page, boxes, entries, by, pause):
    for place, entry in enumerate(entries):
        if by == "mouse" or place == 0:
            boxes.nth(place).click()
        page.keyboard.press("Control+A")
        page.keyboard.type(str(entry), delay=60)
        if by == "tab":
            page.keyboard.press("Tab")
        page.wait_for_timeout(pause)
    if by == "mouse":
        page.keyboard.press("Enter")
    settle(page)


@pytest.mark.parametrize(("by", "pause"), [("tab", 0), ("tab", 350), ("mouse", 350)])
def test_typing_into_several_boxes_of_a_prior_in_a_row(server, page, by, pause):
    visit(page, f"{server.url}/prior?remedies=plain")
    settle(page)
    page.get_by_text("Custom").last.click()
    boxes = page.get_by_role("textbox")
    expect(boxes).to_have_count(12)
    delay_the_server(page, 300)
    type_into(page, boxes, [40, 30, 20, 10], by, pause)
    assert numbers(page, "deployment") == [40, 30, 20, 10, *[1] * 8]
    assert [boxes.nth(place).input_value() for place in range(4)] == ["40", "30", "20", "10"]


def test_typing_the_training_counts_and_then_only_zeros(server, page):
    visit(page, f"{server.url}/models")
    page.get_by_text("Birds: two models").click()
    page.get_by_text("Clear the counts").click()
    boxes = page.get_by_role("textbox")
    expect(boxes.first).to_have_value("")
    delay_the_server(page, 300)
    for entries in ([40, 30, 20, 10, 5, 2], [41, 31, 21, 11, 6, 3]):
        type_into(page, boxes, entries, "tab", 200)
        assert numbers(page, "counts") == entries
    type_into(page, boxes, [0] * 6, "tab", 0)
    expect(page.get_by_text("All the numbers are 0")).to_be_visible()


def test_typing_into_a_worked_example(server, page):
    visit(page, f"{server.url}/metrics")
    delay_the_server(page, 300)
    type_into(page, page.get_by_role("textbox"), [40, 30, 20, 10], "tab", 0)
    assert query(page)["cells_digits"] == ["40,30,20,10,8,2,10,80"]


@pytest.mark.parametrize(
    ("path", "parameter", "end"), [("prior", "tau", 1.8), ("threshold", "threshold", 0.58)]
)
def test_late_answers_undo_no_key_press(server, page, path, parameter, end):
    visit(page, f"{server.url}/{path}?remedies=plain")
    delay_the_server(page, 700)
    page.locator(".live input").last.focus()
    for _ in range(8):
        page.keyboard.press("ArrowRight")
        page.wait_for_timeout(500)
    settle(page)
    assert float(query(page)[parameter][0]) == pytest.approx(end)
    expect(page.locator(".live input").last).to_have_attribute("aria-valuetext", str(end))


def test_two_controls_in_quick_succession_both_count(server, page):
    visit(page, f"{server.url}/ranking?remedies=plain,post-hoc")
    delay_the_server(page, 700)
    page.get_by_text("Macro F1", exact=True).first.click()
    page.get_by_text("Reversed", exact=True).first.click()
    settle(page)
    assert (query(page)["metric"], query(page)["deployment"]) == (["macro_f1"], ["reversed"])


def test_the_last_positive_class_can_make_way_for_another(server, page):
    visit(page, f"{server.url}/threshold?remedies=plain&positive=6-star")
    box = page.get_by_test_id("stMultiSelect")
    box.get_by_role("combobox").press("Backspace")
    expect(page.get_by_text("until you choose another")).to_be_visible()
    expect(box).not_to_contain_text("star")
    page.keyboard.press("Escape")
    choose(page, "Positive classes", "square")
    expect(page.get_by_text("Positive: square.")).to_be_visible()


@pytest.mark.journey
def test_a_setting_follows_to_the_next_page_is_shown_there_and_can_be_cleared(server, page):
    visit(page, f"{server.url}/ranking?dataset=odd-even&remedies=plain&goal=f1")
    as_trained = downloaded_rule(page)
    click(page, "Uniform")
    from_ranking = downloaded_rule(page)
    click(page, "Threshold")
    expect(page.locator("h1")).to_have_text("Where should the threshold go?")
    assert downloaded_rule(page) == from_ranking != as_trained
    page.get_by_role("button", name="Deployment prior: uniform").click()
    assert downloaded_rule(page) == as_trained
    settle(page)  # the download reruns the page, which would put its own address back
    page.go_back()
    expect(page.get_by_role("button", name="Deployment prior: uniform")).to_be_visible()


def test_a_download_that_overtakes_a_typed_number_says_so(server, page):
    visit(page, f"{server.url}/threshold?dataset=odd-even&remedies=plain&goal=recall")
    delay_the_server(page, 300)
    page.get_by_role("textbox").fill("60")
    page.get_by_text("Download the rule").click(delay=80)
    expect(page.get_by_text("before your last change")).to_be_visible()
    assert downloaded_rule(page)["chosen"]["goal"] == "a recall of at least 60% with 95% confidence"
    expect(page.get_by_text("before your last change")).to_have_count(0)


def test_the_toy_boundarys_tau_stays_on_its_page(server, page):
    visit(page, f"{server.url}/boundary?tau=1.5&ratio=20")
    click(page, "Accuracy")
    expect(page.locator("h1")).to_have_text("What does accuracy hide?")
    settle(page)
    assert query(page) == {"ratio": ["20"]}


def test_with_two_classes_the_later_of_a_prior_and_a_prevalence_replaces_the_other(server, page):
    visit(page, f"{server.url}/ranking?dataset=odd-even&remedies=plain&prevalence=0.01&metric=f1")
    click(page, "Uniform")
    settle(page)
    assert query(page).keys() == {"dataset", "remedies", "metric", "deployment"}
    click(page, "Threshold")
    page.get_by_role("slider", name="How common are positives?").press("ArrowLeft")
    expect(page.get_by_role("button", name="Share of positives: 30%")).to_be_visible()
    assert query(page).keys() == {"dataset", "remedies", "metric", "prevalence"}


@pytest.mark.journey
def test_a_typed_prior_takes_a_decimal_comma_and_outlasts_escape_and_another_choice(server, page):
    visit(page, f"{server.url}/prior?remedies=plain&open=flip")
    settle(page)  # until then, the first "Custom" may be the deployment prior's
    click(page, "Custom")
    boxes = page.get_by_role("textbox")
    type_into(page, boxes, ["0", "0,5"], "tab", 0)
    boxes.nth(2).fill("7")
    page.keyboard.press("Escape")
    settle(page)
    click(page, "Uniform")
    expect(boxes).to_have_count(0)
    click(page, "Custom")
    expect(boxes).to_have_count(12)
    assert numbers(page, "assume")[:4] == [0, 0.5, 7, 1]

    type_into(page, boxes, ["1,250"], "tab", 0)
    expect(page.get_by_text("Is '1,250' 1250 or 1.250?")).to_be_visible()
    assert numbers(page, "assume")[0] == 0


def test_each_page_keeps_its_own_parameters_and_the_models_their_tau(server, page):
    visit(page, f"{server.url}/?measure=f1&tau=3&remedies=plain")
    click(page, "More")
    click(page, "Why does the boundary move?")
    click(page, "SMOTE")
    settle(page)
    assert query(page) == {"remedies": ["plain"], "remedy": ["smote"]}
    click(page, "Accuracy")
    settle(page)
    assert query(page) == {"measure": ["f1"], "tau": ["3"], "remedies": ["plain"]}


@pytest.mark.parametrize("link", ["", "remedies=plain,reweight,retrain-head"])
def test_remedies_that_a_learner_lacks_are_explained_and_come_back(server, page, link):
    visit(page, f"{server.url}/remedies?{link}")
    page.get_by_text("Advanced").click()
    choose(page, "Learner", "Random forest")
    expect(
        page.get_by_text(re.compile("Only a network can take .*Reweight last layer")).first
    ).to_be_visible()
    settle(page)
    click(page, "Reweight (1/n)")
    choose(page, "Learner", "MLP")
    settle(page)
    chosen = query(page)["remedies"][0].split(",")
    assert "retrain-head" in chosen and "reweight" not in chosen
