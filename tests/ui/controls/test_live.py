"""The live renderer in the dashboard, in a browser."""

import re

import pytest
from browsing import (
    answer,
    choose,
    click,
    delay_the_server,
    drag_to,
    new_page,
    plotted,
    query,
    settle,
    smallest_chart_text,
)
from playwright.sync_api import expect
from support import wait_until

from benchmarks.harness import visit, visit_at_rest
from longtail.experiments.remedies import REMEDIES
from longtail.views.catalogue import PAGES

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}


@pytest.mark.parametrize(
    ("path", "label", "name"),
    [
        ("", "Imbalance ratio", "ratio"),
        ("remedies", "Imbalance ratio", "ratio"),
        ("threshold", "Threshold", "threshold"),
        ("prior", "τ", "tau"),
        ("boundary", "τ", "tau"),
    ],
)
def test_the_page_follows_the_hand_and_the_link_catches_up(server, page, path, label, name):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    address = f"{server.url}/{path}?remedies=plain,post-hoc"
    visit(page, address)
    settle(page)
    page.locator(".plot").evaluate("plot => { plot.mounted = true }")
    messages, seen = len(sent), [(answer(page).inner_text(), plotted(page))]
    drag_to(page, label, 0.9)
    page.mouse.down()
    for place in (0.62, 0.38):
        drag_to(page, label, place)
        seen.append((answer(page).inner_text(), plotted(page)))
    assert len(set(seen)) == 3 and seen[0][0] != seen[2][0] and seen[1][1] != seen[2][1]
    assert len(sent) == messages and name not in query(page)

    page.mouse.up()
    (released,) = wait_until(lambda: query(page).get(name))
    settle(page)
    assert (answer(page).inner_text(), plotted(page)) == seen[2]
    page.keyboard.press("ArrowRight")
    wait_until(lambda: float(query(page)[name][0]) > float(released))
    page.go_back()
    expect(answer(page)).to_have_text(seen[2][0])
    assert page.locator(".plot").evaluate("plot => plot.mounted")
    visit(page, f"{address}&{name}={released}")
    expect(answer(page)).to_have_text(seen[2][0])


def rows_on_screen(page):
    """From the top down: each row's name and its place, its bar, its dot and its text."""
    return page.locator(".plot").first.evaluate(
        """async plot => {
            await new Promise(requestAnimationFrame);
            plot.getAnimations({ subtree: true }).forEach(slide => slide.finish());
            const top = mark => mark.getBoundingClientRect().y;
            const [names, bars, dots, texts] = [
                ".ytick text", ".barlayer .point path", ".scatterlayer .point", ".textpoint"
            ].map(kind => [...plot.querySelectorAll(kind)]);
            const look = mark => [mark.getAttribute("d"), mark.getAttribute("transform"),
                ...["fill", "stroke", "opacity"].map(key => mark.style[key])];
            const axis = top(plot.querySelector(".xtick text"));
            return names.sort((a, b) => top(a) - top(b)).map((name, row) => [
                name.textContent, axis - top(name),
                look(bars[row]), look(dots[row]), texts[row].textContent,
            ]);
        }"""
    )


@pytest.mark.parametrize(("motion", "width"), [("no-preference", 390), ("reduce", 1280)])
def test_the_rankings_rows_move_whole_while_the_ratio_is_held(server, page, motion, width):
    page.emulate_media(reduced_motion=motion)
    page.set_viewport_size({"width": width, "height": 720})
    visit(page, f"{server.url}/ranking")
    settle(page)
    orders = set()
    drag_to(page, "Imbalance ratio", 0.9)
    page.mouse.down()
    for place in (0.03, 0.26, 0.5, 0.97, 0.38):
        drag_to(page, "Imbalance ratio", place)
        dragged = rows_on_screen(page)
        orders.add(tuple(name for name, *_ in dragged))
    assert len(orders) > 2 and "ratio" not in query(page)

    page.mouse.up()
    settle(page)
    visit_at_rest(page, page.url)
    fresh = rows_on_screen(page)
    assert dragged == [[name, pytest.approx(y, abs=0.5), *marks] for name, y, *marks in fresh]


def test_the_axis_keeps_up_when_a_move_gives_the_chart_more_room(server, page):
    page.set_viewport_size({"width": 1280, "height": 720})
    visit_at_rest(page, f"{server.url}/ranking?metric=tail_accuracy")
    page.evaluate(
        """() => addEventListener("input", () => {
            document.querySelector(".note").hidden = true;
        }, { once: true })"""
    )
    drawn = page.locator(".plot").first
    before = drawn.bounding_box()["height"]
    page.get_by_role("slider", name="Imbalance ratio").press("ArrowLeft")
    settle(page)
    growth = drawn.bounding_box()["height"] - before
    heights = [
        drawn.locator(part).first.get_attribute("height")
        for part in (".plotclip rect", ".nsewdrag")
    ]
    assert growth > 10 and heights[0] == heights[1]


@pytest.mark.journey
def test_a_picked_remedy_moves_the_bars_at_once_and_goes_along(server, page):
    visit(page, f"{server.url}/?remedies=plain,post-hoc")
    delay_the_server(page, 1500)
    before, marks = plotted(page), page.locator(".plot").get_by_text("━")
    expect(marks).to_have_count(0)
    page.get_by_role("button", name="Logit adjustment, after training").click()
    page.get_by_role("slider", name="Imbalance ratio").press("ArrowLeft")
    sentence = answer(page).inner_text()
    assert "after training”" in sentence and plotted(page) != before and "model" not in query(page)
    expect(marks).to_have_count(1)
    settle(page)
    assert query(page) == {"remedies": ["plain,post-hoc"], "model": ["post-hoc"], "ratio": ["50"]}
    expect(answer(page)).to_have_text(sentence)
    page.reload()
    expect(answer(page)).to_have_text(sentence)
    click(page, "Threshold")
    expect(page.get_by_role("combobox", name="Remedy")).to_have_value(re.compile("after training"))


def test_the_ratio_moves_a_page_that_does_not_follow_it_on_release(server, page):
    visit(page, f"{server.url}/prior?dataset=odd-even&remedies=plain")
    settle(page)
    before, slider = answer(page).inner_text(), page.get_by_role("slider", name="Imbalance ratio")
    slider.press("ArrowLeft")
    expect(answer(page)).to_contain_text("has not been trained for this setting")
    settle(page)
    slider.press("ArrowRight")
    expect(answer(page)).to_have_text(before)


def test_while_the_server_catches_up_only_the_small_print_fades(server, page):
    def opacity(selector):
        return page.locator(selector).first.evaluate(
            """element => {
                let seen = 1;
                for (; element; element = element.parentElement) {
                    seen *= getComputedStyle(element).opacity;
                }
                return seen;
            }"""
        )

    visit(page, f"{server.url}/?remedies=plain")
    settle(page)
    drag_to(page, "Imbalance ratio", 0.3)
    page.mouse.down()
    assert opacity(".st-key-small-print") < 0.5
    page.locator('[data-testid="stElementContainer"]:has(.live)').first.evaluate(
        "box => { box.dataset.stale = true; box.style.opacity = 0.33 }"
    )
    assert opacity(".plot") == 1
    page.mouse.up()
    wait_until(lambda: opacity(".st-key-small-print") == 1)


def test_a_stop_that_is_not_trained_is_marked_and_the_slider_stays_to_leave_it(server, page):
    visit(page, f"{server.url}/?dataset=odd-even&remedies=plain")
    settle(page)
    trained, slider = answer(page).inner_text(), page.get_by_role("slider", name="Imbalance ratio")
    expect(page.locator(".marks span:not(.waiting)")).to_have_text(["20"])
    slider.press("ArrowLeft")
    expect(slider).to_have_attribute("aria-valuetext", "10, not ready")
    expect(page.get_by_text("has not been trained for this setting")).to_be_visible()
    expect(page.locator(".plot")).to_be_hidden()
    page.keyboard.press("ArrowRight")
    settle(page)
    expect(answer(page)).to_have_text(trained)


def test_rows_slide_and_the_answer_says_what_changed(server, page):
    visit(page, f"{server.url}/ranking?remedies=plain,post-hoc&metric=accuracy")
    settle(page)
    page.locator(".plot").first.evaluate(
        """plot => {
            window.places = new Set();
            const label = () => [...plot.querySelectorAll(".ytick text")]
                .find(each => each.textContent === "No remedy");
            const frame = () => {
                places.add(Math.round(label().getBoundingClientRect().y));
                requestAnimationFrame(frame);
            };
            frame();
        }"""
    )
    click(page, "Tail accuracy")
    expect(answer(page)).to_contain_text("On accuracy, “No remedy” led, and is now 2nd of 2.")
    page.wait_for_function("places.size > 4")
    choose(page, "More metrics", "Log loss")
    expect(answer(page)).to_contain_text(re.compile("on log loss.*tail accuracy", re.IGNORECASE))
    click(page, "Uniform")
    expect(answer(page)).not_to_contain_text("tail accuracy")


def images_left_of_the_bar(page):
    """Measured all at once, since an answer from the server may replace the images."""
    return page.locator(".strip:has(i)").evaluate(
        """strip => {
            strip.getAnimations().forEach(slide => slide.finish());
            const [frame, row, image] = [strip.parentElement, strip, strip.firstChild]
                .map(element => element.getBoundingClientRect());
            return Math.round((frame.x + frame.width / 2 - row.x) / image.width);
        }"""
    )


@pytest.mark.journey
def test_the_line_stays_under_the_pointer_and_images_cross_it(server, page):
    visit(page, f"{server.url}/threshold?dataset=odd-even&remedies=plain&goal=f1")
    delay_the_server(page, 300)
    box = page.get_by_role("slider", name="Threshold").bounding_box()
    below = []
    for place in (0.1, 0.3, 0.9):
        drag_to(page, "Threshold", place)
        page.mouse.down()
        line = page.evaluate("document.querySelector('.shapelayer path').getBoundingClientRect()")
        assert line["x"] == pytest.approx(box["x"] + box["width"] * place, abs=12)
        below.append(images_left_of_the_bar(page))
        page.mouse.up()
    settle(page)
    assert below[0] < below[1] <= below[2] and "goal" not in query(page)


def test_on_a_phone_a_finger_drags_the_line_and_taps_a_remedy(server, browser):
    page = new_page(browser, **PHONE)
    visit(page, f"{server.url}/threshold?remedies=plain")
    settle(page)
    before, box = answer(page).inner_text(), page.locator(".dragging").bounding_box()
    finger = page.context.new_cdp_session(page)
    for kind, place in (("touchStart", 0.7), ("touchMove", 0.5), ("touchMove", 0.3)):
        point = {"x": box["x"] + box["width"] * place, "y": box["y"] + 90}
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    expect(answer(page)).not_to_have_text(before)
    assert "threshold" not in query(page)
    finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert float(wait_until(lambda: query(page).get("threshold"))[0]) < 0.5

    visit(page, f"{server.url}/remedies?remedies=plain,logit-loss")
    settle(page)
    page.locator(".plot .term").first.tap()
    expect(page.get_by_role("tooltip")).to_have_text(REMEDIES["logit-loss"].idea)
    page.close()


def test_a_finger_that_scrolls_from_a_slider_leaves_it_alone(server, browser):
    page = new_page(browser, **PHONE)
    visit(page, f"{server.url}/prior?remedies=plain")
    settle(page)
    before, finger = answer(page).inner_text(), page.context.new_cdp_session(page)

    def swipe(across, up):
        box = page.get_by_role("slider", name="τ").bounding_box()
        x, y = box["x"] + 0.85 * box["width"], box["y"] + box["height"] / 2
        for part in range(6):
            point = {"x": x + across * part / 5, "y": y - up * part / 5}
            touch = {"type": "touchMove" if part else "touchStart", "touchPoints": [point]}
            finger.send("Input.dispatchTouchEvent", touch)
            page.wait_for_timeout(100)  # so slow that the page does not coast
        finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        settle(page)

    swipe(0, 40)
    assert answer(page).inner_text() == before and "tau" not in query(page)
    swipe(-250, 0)
    assert float(wait_until(lambda: query(page).get("tau"))[0]) < 1
    page.close()


def test_on_a_phone_every_chart_has_readable_text_and_the_page_does_not_scroll_sideways(
    server, page
):
    page.set_viewport_size(PHONE["viewport"])
    opened = "training,confusion,classes,change,trade,ratio,ranks,roc,estimate,wrong"
    for path in (path for path, each in PAGES.items() if each.panel):
        visit(page, f"{server.url}/{path}?remedies=plain,post-hoc&open={opened}")
        settle(page)
        assert 11.99 <= smallest_chart_text(page) < 20, path
        assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390, path


def test_on_a_large_screen_the_plane_is_to_scale_and_its_text_grows(server, page):
    page.set_viewport_size({"width": 1920, "height": 1080})
    visit(page, f"{server.url}/boundary?remedy=smote")
    settle(page)
    area = page.locator(".nsewdrag").bounding_box()
    across, up = page.locator(".plot").evaluate(
        "plot => ['xaxis', 'yaxis'].map(axis => 2 * plot.layout[axis].range[1])"
    )
    assert area["width"] / across == pytest.approx(area["height"] / up, rel=0.01)
    assert smallest_chart_text(page) > 20


def test_scripts_arrive_compressed_and_plotly_only_once(server, page):
    responses = []
    page.on("response", lambda response: responses.append(response))
    visit(page, f"{server.url}/ranking?remedies=plain,post-hoc")
    settle(page)
    assert sum(response.request.sizes()["responseBodySize"] for response in responses) < 3_000_000


def test_a_remedy_with_nothing_to_replay_says_so(server, page):
    visit(page, f"{server.url}/?measure=replay&model=post-hoc")
    settle(page)
    expect(answer(page)).to_contain_text("no training of its own")
    page.get_by_role("button", name="Resample", exact=True).click()
    expect(page.get_by_text("Play").last).to_be_visible()


def test_a_replay_stops_with_its_chart_and_the_next_one_plays_its_own_frames(server, page):
    visit(page, f"{server.url}/?ratio=500&remedies=plain&open=training")
    settle(page)
    replay = page.locator(".live").nth(1)
    bars = "root => JSON.stringify(root.querySelector('.plot').data[0].y)"
    last_frame = "root => JSON.stringify(root.view.base.figure.frames.at(-1).data[0].y)"
    of_500 = replay.evaluate(last_frame)
    replay.get_by_text("Play").click(force=True)
    page.get_by_role("slider", name="Imbalance ratio").press("Home")
    wait_until(lambda: replay.evaluate(last_frame) != of_500)
    settle(page)
    start = replay.evaluate(bars)
    page.wait_for_timeout(1500)
    assert replay.evaluate(bars) == start
    replay.get_by_text("Play").click(force=True)
    wait_until(lambda: replay.evaluate(bars) == replay.evaluate(last_frame))


@pytest.mark.parametrize("path", ["?model=post-hoc", "remedies?", "prior?"])
def test_a_frame_that_redraws_only_its_traces_looks_like_one_drawn_whole(server, page, path):
    def picture():
        page.mouse.move(0, 0)
        return page.locator(".plot .cartesianlayer").first.screenshot()

    visit(page, f"{server.url}/{path}&remedies=plain,reweight,post-hoc")
    settle(page)
    for _ in range(5):
        page.locator(".live input").last.press("ArrowLeft")
    settle(page)
    moved = picture()
    page.reload()
    page.wait_for_selector(".plot")
    settle(page)
    assert picture() == moved
