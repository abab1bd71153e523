"""`longtail app` opens on the view that the report's options ask for."""

import numpy as np
import pandas as pd
import pytest
from browsing import answer, query, settle
from playwright.sync_api import expect
from support import run_main

from benchmarks.harness import dashboard, serving, visit
from longtail.analysis.decisions.query import read_query
from longtail.experiments import links
from longtail.experiments.source import FileSource
from longtail.ui import launch
from longtail.views.catalogue import PAGES
from longtail.views.page import View
from longtail.wording.verdict import verdict

FILES = ("good.csv", "poor.csv")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    is_fraud = np.arange(600) % 5 == 0
    rows = {
        "truth": np.where(is_fraud, "fraud", "ok"),
        "region": random.choice(["north", "south"], 600),
        "amount": random.integers(5, 500, 600),
    }
    for name, strength in zip(FILES, (3, 1), strict=True):
        logit = strength * (is_fraud - 0.7) + random.normal(size=600)
        scored = pd.DataFrame({**rows, "p_fraud": 1 / (1 + np.exp(-logit))})
        scored.to_csv(tmp_path / name, index=False)
    (tmp_path / "prices.csv").write_text(",ok,fraud\nok,0,20\nfraud,1,0\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def launched(monkeypatch):
    """The settings that a server would have been started with."""
    started = []
    monkeypatch.setattr(launch, "launch", lambda settings, *_: started.append(settings))
    return started


@pytest.mark.parametrize(
    "options",
    [
        "--min-recall 0.9 --by region",
        "--cost amount:20:5",
        "--cost prices.csv --cost-rows predicted",
        "--maximize f2 --positive ok --cost 5:1",
        "--tau 0.5 --train-counts ok=900,fraud=100 --metric mcc",
    ],
)
def test_the_opening_view_has_the_reports_answer(folder, launched, monkeypatch, capsys, options):
    status, report, _ = run_main(monkeypatch, capsys, "report", *FILES, *options.split())
    assert status == run_main(monkeypatch, capsys, "app", *FILES, *options.split())[0] == 0
    (settings,) = launched
    panel = View(PAGES["ranking"], settings.opening, FileSource(settings.served.comparison)).panel
    assert not panel.unused and not read_query(settings.opening).faults
    assert verdict(panel.result) in " ".join(report.split())


@pytest.mark.parametrize(
    "options",
    [
        *(
            f"good.csv poor.csv {bad}"
            for bad in ("--min-recall 2", "--by town", "--model best", "--tau 1", "--cost no.csv")
        ),
        "--dataset digits --by region",
        "--dataset digits --positive cat",
        "--dataset digits --model best",
    ],
)
def test_a_bad_option_is_refused_as_the_report_does(folder, launched, monkeypatch, capsys, options):
    refusal = run_main(monkeypatch, capsys, "app", *options.split())
    assert refusal == run_main(monkeypatch, capsys, "report", *options.split())
    assert refusal[0] == 2 and not launched


def test_an_experiment_is_checked_untrained_and_gains_the_model(launched, monkeypatch, capsys):
    digits = ("app", "--dataset", "digits")
    assert "needs --positive" in run_main(monkeypatch, capsys, *digits, "--metric", "f1")[2]
    run_main(monkeypatch, capsys, *digits)
    run_main(monkeypatch, capsys, *digits, "--model", "focal")
    usual, focal = launched
    assert usual.opening == {}
    assert "focal" in links.experiment_from(focal.opening, focal.start).remedies


def test_only_a_visitor_with_no_parameters_gets_the_settings(folder, page):
    command = dashboard(*FILES, "--min-recall", "0.9", "--by", "region", "--no-train")
    start = {"dataset": ["files"], "goal": ["recall"], "target": ["0.9"], "by": ["region"]}
    with serving(command, folder / "runs", folder) as running:
        for path, heading in (("", "Who wins"), ("/threshold", "threshold")):
            visit(page, running.url + path)
            settle(page)
            expect(page.locator("h1")).to_contain_text(heading)
            assert query(page) == start

        visit(page, running.url)
        expect(answer(page)).to_contain_text("precision")
        for setting in ("Required recall: 90%", "Segments: region"):
            settle(page)
            page.get_by_role("button", name=setting).first.click()
        settle(page)
        visit(page, page.url)
        expect(answer(page)).to_contain_text("balanced accuracy")
        assert query(page) == {"dataset": ["files"]}
        assert "Traceback" not in running.log


def test_the_settings_leave_the_servers_learner_as_it_is(tmp_path, page):
    command = dashboard("--dataset", "digits", "--learner", "forest", "--tau", "1", "--no-train")
    with serving(command, tmp_path / "runs") as running:
        visit(page, f"{running.url}/prior")
        settle(page)
        assert query(page) == {"dataset": ["digits"], "learner": ["forest"], "tau": ["1"]}
