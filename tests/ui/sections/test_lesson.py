"""Presenting the lesson, in a browser."""

import re

import pytest
from browsing import answer, choose, click, delay_the_server, drag_to, press, query, settle
from playwright.sync_api import expect
from support import TINY_OPTIONS

from benchmarks.harness import IDLE, dashboard, serving, visit
from longtail.teaching.lessons import first_lesson

LESSON = first_lesson().steps
FEATURES, UPRIGHT, SMOTE, PRIOR = (
    first_lesson().number_at({"step": [name]})
    for name in ("features", "upright", "smote", "which-prior")
)
AFTER_PRIOR = LESSON[PRIOR]


def revealed(server, number):
    return f"{server.url}{LESSON[number - 1].link}&step={LESSON[number - 1].id}&reveal=1"


def shown(page):
    settle(page)
    return page.locator("p.asked").inner_text(), answer(page).inner_text(), query(page)


def test_a_clicker_walks_the_whole_lesson_with_nothing_left_to_train(server, page):
    visit(page, f"{server.url}/lesson")
    press(page, "PageDown")
    for number, step in enumerate(LESSON, 1):
        expect(page.locator("p.question")).to_have_text(step.question)
        page.wait_for_selector(IDLE)
        expect(page.locator("p.answer, .live")).to_have_count(0)
        press(page, "PageDown")
        expect(page.locator("p.takeaway").first).to_contain_text(step.takeaway)
        expect(answer(page)).to_be_visible()
        page.wait_for_selector(IDLE)
        assert "{" not in answer(page).inner_text()
        expect(page.locator(".plot").first, number).to_be_in_viewport(ratio=0.95)
        if step.page.follows_ratio:
            expect(page.locator(".marks .waiting")).to_have_count(0)
        expect(page.get_by_text("does not train")).to_have_count(0)
        assert query(page)["step"] == [step.id]
        if number == 2:
            press(page, "PageUp")
            expect(page.locator("p.question")).to_have_text(step.question)
            press(page, "ArrowRight")
            expect(page.locator("p.takeaway").first).to_contain_text(step.takeaway)
        press(page, "PageDown")
    expect(page.get_by_text("Start the lesson")).to_be_visible()


@pytest.mark.parametrize(("start", "presses"), [(FEATURES, 2), (SMOTE, 4)])
def test_quick_presses_all_count_and_end_on_that_steps_own_numbers(server, page, start, presses):
    visit(page, revealed(server, start + presses // 2))
    expected = shown(page)
    visit(page, revealed(server, start))
    delay_the_server(page, 400)
    for _ in range(presses):
        page.keyboard.press("PageDown")
        page.wait_for_timeout(120)
    assert shown(page) == expected


def test_a_control_drawn_late_for_one_step_is_not_taken_for_an_edit_of_the_next(server, page):
    visit(page, revealed(server, SMOTE))
    delay_the_server(page, 1500)
    page.keyboard.press("PageDown")
    page.wait_for_timeout(900)
    page.keyboard.press("PageDown")
    page.keyboard.press("PageDown")
    page.wait_for_timeout(1300)  # the server is a step ahead of what the browser has just drawn
    page.keyboard.press("PageDown")
    settle(page)
    assert query(page) == AFTER_PRIOR.query | {"step": [AFTER_PRIOR.id], "reveal": ["1"]}


@pytest.mark.parametrize("pause", [0, 280])
def test_a_slider_moved_just_before_the_next_step_leaves_that_step_clean(server, page, pause):
    visit(page, revealed(server, PRIOR))
    delay_the_server(page, 400)
    page.locator(".live input").last.press("ArrowLeft")
    page.wait_for_timeout(pause)
    page.keyboard.press("PageDown")
    expect(page.locator("p.question")).to_have_text(AFTER_PRIOR.question)
    settle(page)
    assert query(page) == AFTER_PRIOR.query | {"step": [AFTER_PRIOR.id]}


def test_the_back_button_retraces_the_steps(server, page):
    visit(page, revealed(server, UPRIGHT))
    expected = shown(page)
    click(page, "Next")
    expect(page.locator("p.question")).to_have_text(LESSON[UPRIGHT].question)
    page.go_back()
    expect(page.locator("p.takeaway").first).to_contain_text(LESSON[UPRIGHT - 1].takeaway)
    assert shown(page) == expected


def test_a_steps_words_give_way_to_other_data(server, page):
    visit(page, revealed(server, UPRIGHT))
    expect(answer(page)).to_contain_text("On upright shapes")
    page.get_by_test_id("stExpandSidebarButton").click()
    choose(page, "Dataset", "Shapes")
    expect(page.locator("p.asked")).to_have_text(f"Question {UPRIGHT} of 18 is about other data.")
    expect(answer(page)).to_contain_text("On balanced accuracy")
    expect(page.locator("p.takeaway")).to_have_count(0)
    click(page, "Return to it")
    expect(answer(page)).to_contain_text("On upright shapes")


@pytest.mark.journey
def test_a_student_sees_the_shapes_picks_an_answer_and_asks_why(server, page):
    step = LESSON[0]
    visit(page, f"{server.url}{step.link}&step=1")
    expect(page.locator(".gallery img")).to_have_count(12)
    click(page, step.choices[1])
    press(page, "ArrowRight")
    expect(page.locator(".chosen")).to_have_text(f"✓ Right: “{step.choices[1]}”.")
    expect(page.locator(".explanation")).to_be_hidden()
    click(page, "Why?")
    page.get_by_role("slider", name="Imbalance ratio").press("ArrowLeft")
    settle(page)
    expect(page.get_by_text(step.explanation)).to_be_visible()
    assert (query(page)["ratio"], query(page)["step"]) == (["50"], ["1"])


def test_a_steps_own_answer_gives_way_while_the_ratio_is_dragged(server, page):
    visit(page, revealed(server, UPRIGHT))
    settle(page)
    expect(answer(page)).to_contain_text("On upright shapes")
    drag_to(page, "Imbalance ratio", 0.3)
    page.mouse.down()
    expect(answer(page)).to_contain_text("On balanced accuracy")
    drag_to(page, "Imbalance ratio", 0.74)
    expect(answer(page)).to_contain_text("On upright shapes")


def test_a_short_link_to_a_step_keeps_its_reveal(server, page):
    visit(page, f"{server.url}/lesson?step=2&reveal=1")
    expect(page.locator("p.takeaway")).to_contain_text(LESSON[1].takeaway)


@pytest.mark.journey
def test_a_tab_leaves_the_steps_remedies_behind_and_the_lesson_keeps_its_place(server, page):
    visit(page, revealed(server, PRIOR))
    expected = shown(page)
    click(page, "Remedies")
    expect(answer(page)).to_contain_text("On balanced accuracy")
    assert query(page) == {"dataset": ["shapes"], "ratio": ["100"]}
    click(page, "Lesson")
    expect(page.get_by_text(f"Continue at question {PRIOR}")).to_be_visible()
    press(page, "PageDown")
    assert shown(page) == expected
    page.go_back()
    expect(page.get_by_text(f"Continue at question {PRIOR}")).to_be_visible()
    for _ in range(2):
        settle(page)
        page.go_back()
    assert shown(page) == expected


@pytest.mark.journey
def test_from_an_empty_cache_a_clicker_walks_the_whole_lesson_while_it_trains(page, tmp_path):
    """The command that `make run` gives. Each step is seen as it waits, and once it has results."""
    with serving(dashboard(*TINY_OPTIONS), tmp_path / "runs") as running:
        visit(page, f"{running.url}/lesson")
        for step in LESSON:
            page.wait_for_function("Boolean(window.longtailKeys)")
            page.keyboard.press("PageDown")
            expect(page.locator("p.question")).to_have_text(step.question)
            page.keyboard.press("PageDown")
            expect(page.locator("p.takeaway").first).to_contain_text(step.takeaway)
            waiting = re.compile("is learning|about to start|not trained yet|Working out", re.I)
            expect(answer(page)).not_to_contain_text(waiting, timeout=120_000)
            expect(page.locator(".plot .main-svg").first).to_be_visible()
            expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
        page.keyboard.press("PageDown")
        expect(page.get_by_text("Start the lesson")).to_be_visible()
        assert "Traceback" not in running.log


def test_the_sidebar_is_closed_in_a_lesson_even_if_it_was_opened_in_the_last(server, page):
    sidebar = page.get_by_test_id("stSidebar")
    visit(page, revealed(server, 1))
    expect(sidebar).to_have_attribute("data-collapsed", "true")
    page.get_by_test_id("stExpandSidebarButton").click()
    expect(sidebar).to_have_attribute("data-collapsed", "false")
    click(page, "Lesson")
    click(page, "Continue at question 1")
    expect(page.locator("p.takeaway").first).to_contain_text(LESSON[0].takeaway)
    expect(sidebar).to_have_attribute("data-collapsed", "true")
    click(page, "Remedies")
    expect(sidebar).to_have_attribute("data-collapsed", "false")
