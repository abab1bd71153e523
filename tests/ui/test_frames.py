"""Every frame of every live control draws, whatever is trained and chosen."""

import json
import random
from contextlib import suppress

import pytest
from browsing import FAULTS
from support import comparison_of, simulated, tiny

from longtail.analysis.decisions.request import Request
from longtail.experiments import links
from longtail.experiments.remedies import CORE
from longtail.experiments.source import NotTrainedError, TrainedSource
from longtail.panels import ranking
from longtail.panels.panel import Frames
from longtail.reports.live import asset, compact, live_view, renderer
from longtail.store.runs import Store
from longtail.views.catalogue import PAGES
from longtail.views.controls import live_control
from longtail.views.page import View
from longtail.views.ratios import Ratios

# Draws the stops in order, and lists those whose chart on the screen is not their figure.
DRAW = """async ([view, stops]) => {
    const root = document.querySelector("#view"), wrong = [];
    for (const stop of stops) {
        Longtail.show(root, view, { stop });
        await new Promise(requestAnimationFrame);
        const figure = root.live.frames[stop].figure, plot = root.querySelector(".plot");
        const marks = (traces) => JSON.stringify(traces.map((trace) => [trace.type, trace.x]));
        const drawn = plot.data && plot.querySelector(".main-svg");
        if (figure && !(drawn && marks(plot.data) === marks(figure.data))) wrong.push(stop);
    }
    return wrong;
}"""


@pytest.fixture
def draw(page):
    page.set_content(f"<style>{asset('live.css')}</style><div id='view'></div>")
    page.add_script_tag(content=renderer())
    return lambda view, stops: page.evaluate(DRAW, [view, stops])


def partly_trained(prepared, folder, luck):
    folder.mkdir()
    share = luck.choice([0.3, 0.6, 0.9])
    for stop in tiny().at_every_stop():
        for spec in stop.specs:
            if luck.random() < (0.9 if spec.remedy == "plain" else share):
                (folder / spec.key).symlink_to(prepared / spec.key)
    return Store(folder)


def frames_of(path, luck, store):
    page, chosen = PAGES[path], luck.sample(CORE, luck.randint(1, 4))
    query = {"remedies": [",".join(chosen)], "ratio": [str(luck.choice([1, 20, 100]))]}
    query |= {"show": [luck.choice(["classes", "effects"])], "remedy": ["smote"]}
    query |= {"measure": [luck.choice(["recall", "f1", "train"])]}
    experiment = links.experiment_from(query, tiny())
    view = View(page, query, TrainedSource(experiment, chosen, store) if page.question else None)
    # The ratio's slider is there even while its own stop is not trained.
    return Ratios(view, view.source).frames() if page.follows_ratio else live_control(view).frames


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 6))]
)
@pytest.mark.journey
def test_every_frame_draws_on_a_partly_trained_cache(draw, prepared, tmp_path, seed):
    luck, drawn = random.Random(seed), 0
    store = partly_trained(prepared, tmp_path / "partly", luck)
    others = [path for path, page in PAGES.items() if page.panel and not page.follows_ratio]
    for path in luck.sample(["", "remedies", "remedies", "remedies", *luck.sample(others, 3)], 7):
        with suppress(NotTrainedError):
            view = json.loads(compact(live_view(frames_of(path, luck, store), str)))
            stops = luck.sample(range(len(view["changes"])), len(view["changes"]))
            assert draw(view, stops) == [], path
            drawn += 1
    assert drawn >= 4


@pytest.mark.journey
def test_a_chart_that_fails_recovers_on_the_next_frame(draw, page):
    frames = View(PAGES["boundary"], {}).panel.frames
    view = json.loads(compact(live_view(frames, str)))
    view["changes"][1] = {"figure": {"layout": {"margin": None}}}
    assert draw(view, [0, 1]) == [1]
    assert page.locator(".chart.failed").count() == 1 and len(FAULTS) == 1
    FAULTS.clear()
    assert draw(view, [2]) == [] and page.locator(".chart.failed").count() == 0


@pytest.mark.journey
def test_a_frame_may_come_while_its_view_is_hidden_or_after_it_has_gone(draw, page):
    """Streamlit hands a component its data late, perhaps when the page has moved on."""
    good, poor = (simulated(0, [200, 200], strength) for strength in (2.0, 0.5))
    orders = comparison_of(a=good, b=poor), comparison_of(a=poor, b=good)
    stops = [ranking.who_wins(each, Request()).as_frame(n, "") for n, each in enumerate(orders)]
    view = json.loads(compact(live_view(Frames("order", "Order", stops), str)))
    show_after = """async ([view, change, stop]) => {
        const root = (window.root ??= document.querySelector("#view"));
        change === "remove" ? root.remove() : (root.style.display = "none");
        for (const _ of "ab") await new Promise(requestAnimationFrame);
        Longtail.show(root, view, { stop });
        root.style.display = "";
    }"""
    assert draw(view, [0]) == []
    page.evaluate(show_after, [view, "hide", 1])
    page.wait_for_function("root.live.chart.layout.meta.rows[0] === 'b'", timeout=5000)
    page.evaluate(show_after, [view, "remove", 0])
    assert not page.evaluate("root.querySelector('.failed')")
