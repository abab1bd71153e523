"""The exported lesson, opened from disk."""

import pytest
from browsing import answer, drag_to, plotted, smallest_chart_text
from playwright.sync_api import expect
from support import run_cli

from longtail.teaching.lessons import first_lesson

LESSON = first_lesson().steps


@pytest.fixture
def site(page, exported):
    """Opens a place in it. Nothing but the one file may be asked for."""
    requests = set()
    page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
    page.context.set_offline(True)
    yield lambda place="": page.goto(f"{exported.as_uri()}#{place}")
    assert {url for url in requests if not url.startswith("data:")} == {exported.as_uri()}


@pytest.mark.journey
def test_a_clicker_walks_it_and_each_steps_control_is_live(site, page):
    site()
    for number, step in enumerate(LESSON, 1):
        page.keyboard.press("PageDown")
        expect(page.locator("p.question")).to_have_text(step.question)
        expect(page.locator(".live")).to_have_count(0)
        page.get_by_role("button", name=step.choices[0], exact=True).click()
        page.keyboard.press("ArrowRight")
        judged = "✓ Right" if step.choices[0] == step.correct else f"the answer is “{step.correct}”"
        expect(page.locator(".chosen")).to_contain_text(step.choices[0])
        expect(page.locator(".chosen")).to_contain_text(judged)
        assert page.url.endswith(f"#step={step.id}&reveal=1")
        expect(page.locator("#view .plot"), number).to_be_in_viewport(ratio=0.95)

        view = page.locator("#view")
        before = view.inner_text(), plotted(view)
        if view.get_by_role("slider").count():
            drag_to(page, view.get_by_role("slider").get_attribute("aria-label"), 0.3)
            page.mouse.down()
            assert view.inner_text() != before[0] and plotted(view) != before[1], number
            page.mouse.up()
        else:
            view.locator("[aria-pressed=false]").last.click()
            assert view.inner_text() != before[0] and plotted(view) != before[1], number
    page.keyboard.press("PageDown")
    expect(page.get_by_text("Start the lesson")).to_be_visible()
    page.go_back()
    expect(page.locator("p.takeaway")).to_contain_text(LESSON[-1].takeaway)


def test_a_moved_control_is_in_the_address_and_another_goal_brings_its_own_threshold(site, page):
    site("step=two-thresholds&reveal=1")
    expect(answer(page)).to_contain_text("precision of at least 95%")
    page.get_by_role("slider", name="Threshold").press("ArrowLeft")
    moved = answer(page).inner_text()
    page.wait_for_url("**/*threshold=*")
    page.reload()
    expect(answer(page)).to_have_text(moved)
    page.get_by_role("button", name="Strict public service").click()
    expect(answer(page)).to_contain_text("recall of at least 95%")
    assert page.url.endswith("#step=two-thresholds&reveal=1&goal=service")


def test_a_goal_goes_out_when_the_line_leaves_it_and_a_click_brings_it_back(site, page):
    site("step=two-thresholds&reveal=1")
    chosen, lit = answer(page).inner_text(), page.locator("#switch [aria-pressed=true]")
    page.get_by_role("slider", name="Threshold").press("ArrowLeft")
    expect(lit).to_have_count(0)
    page.wait_for_url("**/*threshold=*")
    page.reload()
    expect(lit).to_have_count(0)
    page.get_by_role("button", name="Permissive forum").click()
    expect(answer(page)).to_have_text(chosen)
    expect(lit).to_have_text("Permissive forum")


@pytest.mark.parametrize(("asked", "shown"), [("30", "20"), ("1e9", "500"), ("lots", "100")])
def test_a_number_in_the_address_goes_to_the_nearest_stop(site, page, asked, shown):
    site(f"step=1&reveal=1&ratio={asked}")
    expect(page.locator(".marks .now")).to_have_text(shown)


def test_a_step_names_the_settings_that_no_control_shows(site, page):
    for place, settings in {
        "step=1&reveal=1": "Shapes",
        "step=which-prior&chart=1": "Shapes at ratio 100 · Deployment prior: uniform",
        "step=only-a-boundary&reveal=1": "Shapes at ratio 100 · Best boundary",
        "step=only-a-boundary": "",
        "step=base-rate&reveal=1": "Odd or even digit at ratio 20",
    }.items():
        site(place)
        expect(page.locator("#settings")).to_have_text(settings)


@pytest.mark.parametrize(("width", "height", "form"), [(900, 560, "chart"), (390, 844, "reveal")])
def test_every_step_fits_a_slide_and_a_phone(site, page, width, height, form):
    page.set_viewport_size({"width": width, "height": height})
    for number in range(1, len(LESSON) + 1):
        site(f"step={number}&{form}=1")
        expect(page).to_have_title(LESSON[number - 1].question)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, number
        assert smallest_chart_text(page) >= 11.99, number
        if form == "chart":
            expect(page.locator("p.asked")).to_be_hidden()
            expect(page.locator("#view .plot")).to_be_in_viewport(ratio=0.99)
            assert page.locator("#view .plot").bounding_box()["height"] > 280, number
            assert page.evaluate("document.body.scrollHeight") <= height, number


def test_a_lessons_text_stays_text(page, tmp_path):
    text = "</script><!-- <img src=x onerror=alert(1)> **고양이** &amp;"
    fields = "".join(f"{key} = '{text}'\n" for key in ("question", "answer", "takeaway"))
    lesson = f"[[step]]\nlink = '/boundary'\nchoices = ['{text}', 'b']\n{fields}"
    (tmp_path / "lesson.toml").write_text(lesson, encoding="utf-8")
    run_cli("export", tmp_path / "site", "--lesson", tmp_path / "lesson.toml", check=True)
    page.goto((tmp_path / "site" / "index.html").as_uri())
    page.get_by_role("link", name=text).click()
    page.get_by_role("button", name=text).click()
    page.get_by_role("button", name="Reveal").click()
    expect(answer(page)).to_have_text(text)
    expect(page.locator("p.takeaway")).to_have_text(f"{text} You chose “{text}”.")
    expect(page.locator("img")).to_have_count(0)


LINE_STARTS = """element => {
    const text = element.firstChild, range = new Range(), starts = [];
    let top = null;
    for (let place = 0; place < text.length; place++) {
        range.setStart(text, place);
        range.setEnd(text, place + 1);
        if (text.data[place] === " ") continue;
        if (top !== null && range.getBoundingClientRect().top > top) starts.push(place);
        top = range.getBoundingClientRect().top;
    }
    return starts;
}"""


def test_a_korean_lesson_has_its_title_and_language_and_breaks_at_spaces(page, tmp_path):
    question = "정확도가 높은 분류기는 드문 클래스에서도 언제나 좋은 모델이라고 말할 수 있을까요?"
    step = f"[[step]]\nid = '경계'\nlink = '/boundary'\nquestion = '{question}'\n"
    (tmp_path / "ko.toml").write_text(f"title = '불균형'\nlang = 'ko'\n{step}", encoding="utf-8")
    run_cli("export", tmp_path / "site", "--lesson", tmp_path / "ko.toml", check=True)
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto((tmp_path / "site" / "index.html").as_uri())
    expect(page).to_have_title("불균형")
    page.get_by_role("link", name=question).click()
    starts = page.locator("p.question:lang(ko)").evaluate(LINE_STARTS)
    assert starts and all(question[place - 1] == " " for place in starts)


def test_the_line_and_the_small_print_stay_while_the_positives_share_moves(site, page):
    site("step=base-rate&reveal=1")
    recall = page.locator("#view .tiles div").filter(has_text="recall")
    precision = page.locator("#view .tiles div").filter(has_text="precision")
    start = recall.inner_text()
    for _ in range(8):
        page.get_by_role("slider", name="Threshold").press("ArrowLeft")
    page.wait_for_url("**/*threshold=*")
    dragged, precisions = recall.inner_text(), set()
    assert dragged != start
    for _ in range(4):
        page.get_by_role("slider", name="How common are positives?").press("ArrowRight")
        assert recall.inner_text() == dragged
        precisions.add(precision.inner_text())
        expect(page.locator("#view .small-print")).to_contain_text("test rows")
    assert len(precisions) == 4
