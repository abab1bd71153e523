"""Other learners, borrowed features and free text, on the pages."""

import pytest
from browsing import answer, choose, click, query, settle
from own_data import own, tiny_image_model, write_posts
from playwright.sync_api import expect
from support import tiny, train_here

from benchmarks.harness import dashboard, serving, visit
from longtail.experiments import backbones, links
from longtail.experiments.source import TrainedSource
from longtail.experiments.whatif import what_if_runs
from longtail.reports.site import site_page
from longtail.teaching.lessons import second_lesson
from longtail.teaching.steps import lesson_specs
from longtail.views.page import View


@pytest.mark.parametrize(
    ("link", "learner"),
    [
        ({}, "forest"),
        ({"dataset": "own", "learner": "boosting"}, "boosting"),
        ({"learner": "cnn"}, "forest"),
        ({"dataset": "digits"}, "mlp"),
        ({"dataset": "digits", "learner": "cnn"}, "cnn"),
    ],
)
def test_a_links_learner(tmp_path, link, learner):
    start = own(write_posts(tmp_path / "posts.csv"), learner="forest")
    experiment = links.experiment_from({name: [value] for name, value in link.items()}, start)
    assert experiment.learner.id == learner
    assert ("smote" in experiment.remedies) == (not experiment.learner.is_network)


@pytest.mark.slow
def test_the_second_lesson_trains_its_own_runs_and_exports(tmp_path, store, monkeypatch):
    """On the digits, which are quick, in place of the shapes."""
    monkeypatch.setattr(links, "load_dataset", lambda _: tiny("digits").dataset)
    backbone = backbones.find_backbone(str(tiny_image_model(tmp_path / "model")))
    start, lesson = tiny("digits", seeds=(0,), steps=5, offered=backbone), second_lesson()
    assert "a CNN" not in what_if_runs(start)[0]
    specs = lesson_specs(lesson, start)
    assert len({spec.counts for spec in specs if spec.learner.id != "mlp"}) == 1
    assert train_here(specs, store) == []
    experiment = links.experiment_from(lesson.steps[0].query, start)
    view = View(
        lesson.steps[0].page, lesson.steps[0].query, TrainedSource(experiment, ["plain"], store)
    )
    assert {"a CNN", "borrowed features"} <= set(view.panel.result.names)
    assert "On borrowed features, in balanced accuracy, reweighting is" in site_page(
        lesson, start, store
    )


def test_a_teammate_with_texts(browser, page, tmp_path, store, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "no models"))
    posts = write_posts(tmp_path / "posts.csv")
    posts.write_text(posts.read_text().replace("\n", "\n<b>hi</b> ").removesuffix("<b>hi</b> "))
    options = {"learner": "logistic", "folds": 3}
    train_here(own(posts, **options).specs, store)
    command = dashboard(
        "--no-train", "--dataset", posts, "--seed", 0, *(f"--{k}={v}" for k, v in options.items())
    )
    with serving(command, store.root) as server:
        visit(page, f"{server.url}/remedies")
        expect(answer(page)).to_contain_text("With each at its own best threshold")
        assert query(page)["learner"] == ["logistic"]

        visit(page, f"{server.url}/threshold?threshold=0.25")
        below, above = (page.locator(".texts:visible ul").nth(side) for side in (0, 1))
        expect(below.locator("li").first).to_contain_text("<b>hi</b> ")
        expect(above.locator("li").first).to_contain_text("<b>hi</b> ")
        page.get_by_role("slider", name="Threshold").press("End")
        expect(below.locator("li").first).to_contain_text("rude")
        expect(above).to_have_text("")

        visit(page, f"{server.url}/?open=training")
        expect(page.get_by_text("keeps no training history")).to_be_visible()
        page.get_by_text("Advanced").click()
        choose(page, "Learner", "Random forest")
        expect(page.locator("p.command")).to_contain_text("--learner forest --folds 3")
        click(page, "Borrowed")
        expect(page.get_by_text("longtail download sentence-transformers")).to_be_visible()
        settle(page)
        click(page, "Go on without them")
        expect(answer(page)).to_contain_text("With “No remedy”, the model is")
        assert "Traceback" not in server.log
