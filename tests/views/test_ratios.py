"""A page at every stop of the ratio."""

import shutil

import pytest
from support import tiny

from longtail.experiments.source import TrainedSource
from longtail.store.runs import Store
from longtail.views.catalogue import PAGES
from longtail.views.page import View
from longtail.views.ratios import Ratios

NAMES = ("plain", "reweight")


def numbers(figure):
    return [trace["text"] for trace in figure["data"] if "text" in trace]


def at(ratio, page, store):
    source = TrainedSource(tiny(ratio=ratio, remedies=NAMES), NAMES, store)
    return View(PAGES[page], {"deployment": ["uniform"]}, source)


@pytest.mark.parametrize("page", ["remedies", "ranking"])
def test_each_frame_is_the_page_at_that_ratio_on_axes_that_stay_still(prepared, page):
    view = at(100, page, Store(prepared))
    frames = Ratios(view, view.source).frames()
    assert [frame.value for frame in frames.stops] == [1, 2, 5, 10, 20, 50, 100, 200, 500]
    for frame in frames.stops:
        panel = at(frame.value, page, view.source.store).panel
        assert frame.ready and (frame.answer, frame.tiles) == (panel.answer, panel.tiles)
        assert numbers(frame.figure) == numbers(panel.figures[0])
    assert len({str(frame.figure["layout"]["xaxis"]["range"]) for frame in frames.stops}) == 1


def test_the_first_page_has_every_ratio_for_every_remedy_with_plain_as_marks(prepared):
    view = at(100, "", Store(prepared)).setting(model="reweight")
    ratios = Ratios(view, view.source)
    frames = ratios.frames()
    assert frames.picker.options == {"plain": "No remedy", "reweight": "Reweight (1/n)"}
    assert (frames.stops[ratios.stop].pick, frames.stops[ratios.stop].value) == ("reweight", 100)
    for plain, other in zip(frames.stops[:9], frames.stops[9:], strict=True):
        shown = at(other.value, "", view.source.store).setting(model="reweight").panel
        assert other.answer == shown.answer and "“Reweight (1/n)”" in other.answer
        bars, plains = other.figure["data"][0], plain.figure["data"][0]
        assert (bars["base"] + bars["y"] / 2)[-12:] == pytest.approx(plains["y"][:12], abs=2e-4)
    assert frames.stops[6].note == (
        "100 to 1: the commonest class has 1,000 training rows, the rarest 10."
    )
    assert Ratios(view.setting(model="plain"), view.source).key == ratios.key


def test_stops_are_marked_until_all_of_the_pages_models_are_trained(prepared, store):
    def arrive(ratio, *names):
        for spec in tiny(ratio=ratio, remedies=names).specs:
            shutil.copytree(prepared / spec.key, store.root / spec.key)

    def ratios(page):
        view = at(100, page, store)
        return Ratios(view, view.source)

    arrive(100, *NAMES)
    before = ratios("remedies").key
    arrive(5, "plain")
    assert ratios("remedies").key != before
    for page, ready in (("", [5, 100, 100]), ("remedies", [100])):
        for frames in (ratios(page).current_only(), ratios(page).frames()):
            assert [frame.value for frame in frames.stops if frame.ready] == ready
    one, _, five, *_ = ratios("remedies").frames().stops
    assert (one.answer, one.figure) == ("Ratio 1 is not trained yet.", None)
    assert "Not trained yet, so not counted: “Reweight (1/n)”" in five.answer
