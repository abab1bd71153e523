"""Training on an uploaded table, from the browser alone."""

import gc
import re
import weakref
from functools import partial

import numpy as np
import pandas as pd
import pytest
from browsing import answer, choose, click, query, settle, upload
from playwright.sync_api import expect
from support import wait_until

from benchmarks.harness import dashboard, serving, visit
from longtail.datasets import DataOptions
from longtail.experiments.source import TrainedSource
from longtail.readers.formats.containers import RawFile, read_table
from longtail.scheduling.planning import Plan
from longtail.ui.state.library import Library
from longtail.ui.state.trained_table import TrainedTable
from longtail.views.catalogue import PAGES

TRAINED = 150_000
"""Milliseconds. Training has a low priority, and so waits for the other tests."""


def pumps():
    random = np.random.default_rng(0)
    broken = random.random(400) < 0.2
    frame = pd.DataFrame(random.normal(size=(400, 3)) * 9 + 9 * broken[:, None]).add_prefix("<b>t")
    columns = {"site": random.choice(list("abc"), 400), "repaired": broken, "failure": broken * 1}
    return frame.round(1).assign(**columns).to_csv(index=False).encode()


def test_upload_answer_choose_and_see_every_page(page, tmp_path):
    with serving(dashboard("--seed", "0", "--steps", "5"), tmp_path / "cache") as server:
        visit(page, f"{server.url}/models")
        upload(page, {"digits": pumps()})
        page.get_by_role("button", name="Train on this table").click()
        expect(answer(page)).to_contain_text("'repaired' gives a class of 'failure' away")
        choose(page, "Your answer", "Leave out: repaired (no, that is only known afterwards)")
        roles = ["number"] * 3 + ["category", "not used", "truth"]
        expect(page.locator(".first-rows .roles th")).to_have_text(roles)
        choose(page, "Learner", "Random forest")
        click(page, "Train, and compare the remedies")
        expect(page.get_by_text("Trained on cpu")).to_be_attached(timeout=TRAINED)
        expect(page.locator("body")).to_contain_text("SMOTE")
        assert query(page)["drop.digits"] == ["repaired"]
        for name in ("ranking", "prior", "threshold", ""):
            page.get_by_role("link", name=PAGES[name].title).click()
            settle(page)
            expect(page.locator(".plot").first).to_be_visible()
            assert query(page)["dataset"] == ["table"]

        click(page, "Lesson")
        click(page, "Start the lesson")
        expect(page).to_have_url(re.compile("step=accuracy"))
        click(page, "Your models")
        expect(page.locator(".first-rows .roles th")).to_have_text(roles)
        click(page, "Remedies")
        expect(page).to_have_url(re.compile("remedies.*drop.digits=repaired"))

        settle(page)
        page.reload()
        expect(answer(page)).to_contain_text("Upload 'digits' to see this")
        upload(page, {"digits": pumps()})
        expect(page.get_by_text("Trained on cpu")).to_be_attached(timeout=TRAINED)
        assert "Traceback" not in server.log
    records = (path.read_text() for path in (tmp_path / "cache").rglob("*.json"))
    assert not any("own/1" in record for record in records)


def test_training_on_a_prediction_file_by_mistake_loses_nothing(page, tmp_path):
    with serving(dashboard("--seed", "0", "--steps", "5"), tmp_path / "cache") as server:
        visit(page, f"{server.url}/models")
        upload(page, {"a.csv": b"label,score\n" + b"0,0.2\n1,0.7\n0,0.6\n" * 9})
        expect(answer(page)).to_contain_text("75.0%")
        page.get_by_role("button", name="Train on this table").click()
        click(page, "Show your uploads")
        expect(answer(page)).to_contain_text("75.0%")


def test_a_server_that_does_not_train_says_so(server, page):
    visit(page, f"{server.url}/models")
    upload(page, {"pumps.csv": pumps()})
    expect(page.get_by_role("button", name="Train on this table")).to_be_disabled()
    visit(page, f"{server.url}/ranking?dataset=table&files=pumps.csv")
    expect(answer(page)).to_contain_text("this server does not train")


@pytest.mark.slow
def test_nothing_of_a_table_outlives_its_session():
    library = Library()
    library.hold(TrainedTable(read_table(RawFile("pumps.csv", pumps()))))
    mine = library.trained
    mine.read(DataOptions(drop=("repaired",)), (0,), library)
    mine.queue.request("visitor", Plan(list(mine.start.specs)))
    wait_until(partial(mine.store.has, mine.start.specs[0].key))
    source = TrainedSource(mine.start, ["plain"], mine.store, True)
    kept = [weakref.ref(each) for each in (source.chosen(), mine.start.dataset, mine.table)]
    assert source.at_trained_ratios() and library.memory > 0
    library.clear()
    del mine, source
    wait_until(lambda: gc.collect() is None or not any(each() for each in kept))
