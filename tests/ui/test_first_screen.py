"""What a student meets: few words, few controls, each term explained, and nothing out of reach."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import answer, new_page, settle
from PIL import Image
from playwright.sync_api import expect

from benchmarks.harness import visit
from longtail.teaching.lessons import first_lesson
from longtail.views.catalogue import PAGES
from longtail.wording.glossary import GLOSSARY

WITH_A_CHART = [path for path, page in PAGES.items() if page.panel]
# Prose is every word on the screen but those of the top bar, a chart, a formula or a control.
FIRST_SCREEN = """() => {
    const inView = (box) => box.width && box.height && box.top < innerHeight - 6 && box.right > 0;
    const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
    const TOP_BAR = "header, [data-testid=stSidebarHeader]";
    const NOT_PROSE = `${TOP_BAR}, .plot, .katex, .tiles b, .confusion b, .control, button, summary,
        [data-testid=stWidgetLabel], [data-testid=stSlider], [data-testid=stMultiSelect]`;
    const words = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const node = texts.currentNode, range = new Range();
        if (node.parentElement.closest(NOT_PROSE) || !isShown(node.parentElement)) continue;
        for (const word of node.data.matchAll(/\\S*[\\p{L}\\p{N}]\\S*/gu)) {
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            if (inView(range.getBoundingClientRect())) words.push(word[0]);
        }
    }
    const ROWS = "[class*=st-key-choices-], .st-key-grid";
    const ONE = `.options, .save, .dragging, [data-testid=stButtonGroup], [data-testid=stSelectbox],
        [data-testid=stMultiSelect], [data-testid=stSlider]`;
    const controls = new Set();
    for (const each of document.querySelectorAll("button, input, select, textarea, summary, a")) {
        const whole = each.closest(ROWS) ?? each.closest(ONE) ?? each;
        if (!each.closest(TOP_BAR) && isShown(whole) && inView(whole.getBoundingClientRect())) {
            controls.add(whole);
        }
    }
    return [words, [...controls].map((each) => each.ariaLabel || each.innerText)];
}"""
OURS = ".live, .lesson, #definition, [data-testid=stMain] :is(h1, h3, [data-testid=stHtml])"
EXPANDERS = (
    "training,confusion,images,classes,change,trade,ratio,ideas,ranks,table,hand,flip,roc,estimate"
)


@pytest.mark.parametrize("path", WITH_A_CHART)
def test_a_first_screen_has_at_most_60_words_and_8_controls(server, page, path):
    visit(page, f"{server.url}/{path}")
    settle(page)
    words, controls = page.evaluate(FIRST_SCREEN)
    assert 10 < len(words) <= 60, " ".join(words)
    assert 2 <= len(controls) <= 8, controls


def test_the_ratio_has_one_look_and_one_place(server, page):
    places = set()
    for path in (path for path, each in PAGES.items() if each.question):
        visit(page, f"{server.url}/{path}")
        settle(page)
        box = page.get_by_role("slider", name="Imbalance ratio").bounding_box()
        places.add(tuple(round(box[side]) for side in ("x", "y", "width", "height")))
        expect(page.get_by_test_id("stMainMenu")).to_be_in_viewport(ratio=1)
        expect(page.locator("p.note").first).to_contain_text("100 to 1: the commonest class has")
    assert len(places) == 1


def grave_faults(page, within):
    found = Axe().run(page, within).response["violations"]
    return [
        (fault["id"], node["html"][:200], node["failureSummary"])
        for fault in found
        if fault["impact"] in ("serious", "critical")
        for node in fault["nodes"]
    ]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_grave_fault_on_any_page(server, browser, scheme):
    page, step = new_page(browser, color_scheme=scheme), first_lesson().steps[0]
    addresses = [f"/{path}?open={EXPANDERS}" for path in PAGES]
    addresses += ["/boundary?remedy=smote", "/?dataset=odd-even", f"{step.link}&step=1"]
    for address in [*addresses, f"{step.link}&step=1&reveal=1"]:
        visit(page, server.url + address)
        settle(page)
        assert grave_faults(page, OURS) == [], address
    page.close()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_grave_fault_in_any_exported_step(exported, browser, scheme):
    page = new_page(browser, color_scheme=scheme)
    steps = [f"step={name}{more}" for name in first_lesson().names for more in ("", "&reveal=1")]
    for place in ("", "step=1&chart=1", *steps):
        page.goto(f"{exported.as_uri()}#{place}")
        page.wait_for_function("drawn === location.hash")
        assert grave_faults(page, "html") == [], place
    page.close()


def test_a_term_opens_by_pointer_key_or_tap_in_the_dashboard_and_the_export(
    server, exported, browser
):
    for address in (server.url, f"{exported.as_uri()}#step=1&reveal=1"):
        page = new_page(browser, has_touch=True)
        page.goto(address)
        if address == server.url:
            page.wait_for_selector(".plot")
            settle(page)
        term = page.locator(".tiles .term").get_by_text("balanced accuracy")
        for open_it in (term.hover, term.focus, term.tap):
            open_it()
            expect(page.get_by_role("tooltip")).to_have_text(GLOSSARY["balanced accuracy"])
            page.keyboard.press("Escape")
            expect(page.get_by_role("tooltip")).to_be_hidden()
        page.close()


def test_each_definition_is_one_sentence():
    for term, definition in GLOSSARY.items():
        assert definition.endswith(".") and not re.search(r"\. [A-Z]", definition), term


def saved(page, kind, place=0):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Save as {kind}").nth(place).click()
    return download.value.path()


def words_in(svg):
    """Its text, whichever way the lines were broken."""
    return re.sub(r"<[^>]+>|\s", "", svg.read_text(encoding="utf-8"))


def test_a_chart_is_named_by_its_sentence_and_saved_with_it_on_white(server, browser):
    page = new_page(browser, color_scheme="dark")
    visit(page, f"{server.url}/?model=post-hoc&ratio=20&open=confusion")
    settle(page)
    sentence = answer(page).inner_text()
    expect(page.get_by_role("figure", name=sentence)).to_be_visible()
    picture = Image.open(saved(page, "PNG")).convert("RGBA")
    assert picture.size == (1920, 1080) and picture.getpixel((5, 5)) == (255, 255, 255, 255)
    words = words_in(saved(page, "SVG"))
    for part in ("What does accuracy hide?", sentence, "shapes at ratio 20", "6-star"):
        assert part.replace(" ", "") in words
    assert "Wheredothemistakesgo?" in words_in(saved(page, "SVG", 1))
    page.close()


def test_every_chart_has_a_name_and_can_be_saved(server, page):
    for path in WITH_A_CHART:
        visit(page, f"{server.url}/{path}?remedies=plain,post-hoc&open={EXPANDERS}")
        settle(page)
        charts = page.locator(".chart:has(.plot)").all()
        for place, chart in enumerate(charts):
            question = chart.get_attribute("aria-label")[:15]
            assert question and question.replace(" ", "") in words_in(saved(page, "SVG", place))


def test_an_exported_chart_is_saved_as_it_stands(exported, page):
    page.goto(f"{exported.as_uri()}#step=1&reveal=1")
    page.get_by_role("slider", name="Imbalance ratio").press("ArrowLeft")
    assert "shapesatratio50" in words_in(saved(page, "SVG"))
    assert Image.open(saved(page, "PNG")).size == (1920, 1080)
